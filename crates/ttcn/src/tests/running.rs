//! Interpreters of the TTCN that is written. They panic at a jump that its standard forbids.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use karri_testcase::Verdict;

#[derive(Debug, PartialEq)]
pub enum Offered<State> {
    Verdict(Verdict),
    Send(String, State),
    /// A timer, and the ways on: a constraint, `otherwise` or `timeout`.
    Wait(String, Vec<(String, State)>),
}

pub trait Tester {
    type State: Clone + Debug + Eq + Hash;

    fn start(&self, test: usize) -> Self::State;
    fn offered(&self, state: &Self::State) -> Offered<Self::State>;
}

fn verdict(word: &str) -> Verdict {
    match &*word.to_lowercase() {
        "pass" => Verdict::Pass,
        "inconc" => Verdict::Inconclusive,
        "fail" => Verdict::Fail,
        other => panic!("`{other}` is no verdict"),
    }
}

#[derive(Default)]
struct Line<'a> {
    label: &'a str,
    depth: usize,
    text: &'a str,
    constraint: &'a str,
    verdict: &'a str,
    /// The number of its table, and the name of its tree if it has one.
    table: usize,
    tree: &'a str,
}

/// TTCN-2 MP.
#[derive(Default)]
pub struct Machine<'a> {
    lines: Vec<Line<'a>>,
    starts: Vec<usize>,
    /// Per name, its first line and whether it is local.
    trees: HashMap<&'a str, (usize, bool)>,
}

impl<'a> Machine<'a> {
    pub fn read(text: &'a str) -> Self {
        let (mut machine, mut table, mut tree) = (Machine::default(), 0, "");
        for line in text.lines().skip_while(|&line| line != "$DynamicPart") {
            let (keyword, value) = line.split_once(' ').unwrap_or((line, ""));
            let next = machine.lines.len();
            match (keyword, machine.lines.last_mut()) {
                ("$Begin_TestCase" | "$Begin_TestStep", _) => (table, tree) = (table + 1, ""),
                ("$TestCaseId", _) => machine.starts.push(next),
                ("$Header" | "$TestStepId", _) => {
                    tree = value;
                    assert!(machine.trees.insert(value, (next, keyword == "$Header")).is_none());
                }
                ("$LabelId", _) => {
                    machine.lines.push(Line { label: value, table, tree, ..Line::default() });
                }
                ("$Line", Some(line)) => {
                    let (depth, text) = value[1..].split_once("] ").unwrap();
                    (line.depth, line.text) = (depth.parse().unwrap(), text);
                }
                ("$Cref", Some(line)) => line.constraint = value,
                ("$VerdictId", Some(line)) => line.verdict = value,
                _ => {}
            }
        }
        machine
    }

    fn after(&self, index: usize) -> Result<usize, Verdict> {
        let line = &self.lines[index];
        if !line.verdict.is_empty() {
            return Err(verdict(line.verdict));
        }
        assert_eq!(self.lines[index + 1].depth, line.depth + 1);
        Ok(index + 1)
    }

    fn ancestor(&self, index: usize, label: &str) -> usize {
        let mut at = index;
        while self.lines[at].label != label {
            let depth = self.lines[at].depth.checked_sub(1).expect("a GOTO leads to an ancestor");
            at = (0..at).rfind(|&it| self.lines[it].depth == depth).unwrap();
        }
        assert!(self.lines[at].depth > 0 || self.lines[at].tree.is_empty());
        at
    }
}

impl Tester for Machine<'_> {
    type State = Result<usize, Verdict>;

    fn start(&self, test: usize) -> Self::State {
        Ok(self.starts[test])
    }

    fn offered(&self, state: &Self::State) -> Offered<Self::State> {
        let index = match *state {
            Ok(index) => index,
            Err(verdict) => return Offered::Verdict(verdict),
        };
        let line = &self.lines[index];
        match line.text.split(' ').collect::<Vec<_>>()[..] {
            ["[TRUE]"] => self.offered(&self.after(index)),
            ["GOTO", label] => self.offered(&Ok(self.ancestor(index, label))),
            ["+", name] => {
                let (first, is_local) = self.trees[name];
                assert!(!is_local || self.lines[first].table == line.table);
                self.offered(&Ok(first))
            }
            ["PCO", "!", _] => Offered::Send(line.constraint.into(), self.after(index)),
            ["START", timer] => {
                let below = self.lines.iter().enumerate().skip(index + 1);
                let below = below.take_while(|it| it.1.depth > line.depth);
                let ways = below.filter(|it| it.1.depth == line.depth + 1).map(|(index, way)| {
                    assert_eq!(way.text.rsplit(' ').next(), Some(timer));
                    let name = match way.text.split(' ').collect::<Vec<_>>()[..] {
                        ["?", "TIMEOUT", _] => "timeout",
                        ["PCO", "?", "OTHERWISE", "CANCEL", _] => "otherwise",
                        ["PCO", "?", _, "CANCEL", _] => way.constraint,
                        _ => panic!("`{}` is no reception", way.text),
                    };
                    (name.into(), self.after(index))
                });
                Offered::Wait(timer.into(), ways.collect())
            }
            _ => panic!("`{}` is no statement", line.text),
        }
    }
}

/// TTCN-3, as its words.
pub struct Module<'a>(Vec<&'a str>);

impl<'a> Module<'a> {
    pub fn read(text: &'a str) -> Self {
        let lines = text.lines().map(|line| line.split("//").next().unwrap());
        Module(
            lines
                .flat_map(|it| it.split([' ', ';', '(', ')']))
                .filter(|it| !it.is_empty())
                .collect(),
        )
    }

    fn find(&self, from: usize, words: &[&str]) -> usize {
        from + self.0[from..].windows(words.len()).position(|it| it == words).unwrap()
    }

    fn label(&self, at: usize, name: &str) -> usize {
        let is_head = |index: &usize| ["testcase", "function", "control"].contains(&self.0[*index]);
        let found = self.find((0..at).rfind(is_head).unwrap(), &["label", name]);
        assert!(found < (at..).find(is_head).unwrap(), "a `goto` stays in its function");
        found
    }

    /// Just past the `alt` that this word is in.
    fn end_of_alt(&self, at: usize) -> usize {
        self.find(at, &["}", "}"]) + 2
    }
}

impl Tester for Module<'_> {
    type State = usize;

    fn start(&self, test: usize) -> usize {
        (0..self.0.len()).filter(|&it| self.0[it] == "system:pco").nth(test).unwrap() + 1
    }

    fn offered(&self, &at: &usize) -> Offered<usize> {
        match self.0[at..] {
            ["setverdict", word, "stop", ..] => Offered::Verdict(verdict(word)),
            ["pco.send", constraint, ..] => Offered::Send(constraint.into(), at + 2),
            ["label", ..] => self.offered(&(at + 2)),
            ["goto", name, ..] => self.offered(&self.label(at, name)),
            ["goOnAt", entry, "stop", ..] => {
                self.offered(&(self.find(at, &["==", entry, "{"]) + 3))
            }
            ["}", ..] => self.offered(&self.end_of_alt(at)),
            [start, "alt", "{", ..] => {
                let timer = start.strip_suffix(".start").unwrap();
                let ways = (at..self.end_of_alt(at)).filter(|&it| self.0[it] == "[]").map(|way| {
                    let (name, word, length) = match self.0[way + 1..] {
                        ["pco.receive", "{", stop, ..] => ("otherwise", stop, 4),
                        ["pco.receive", name, "{", stop, ..] => (name, stop, 5),
                        [timeout, "{", ..] => ("timeout", timeout, 3),
                        _ => panic!("an alternative has no guard"),
                    };
                    assert_eq!(word.split('.').next(), Some(timer));
                    (name.into(), way + length)
                });
                Offered::Wait(timer.into(), ways.collect())
            }
            _ => panic!("`{}` is no statement", self.0[at]),
        }
    }
}
