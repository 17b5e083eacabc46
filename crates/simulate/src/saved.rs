//! A session as text: the whole tree, and the current point.
//!
//! It holds labels and no state, so it outlasts a new version of karri and an edit of the model.

use std::io::{self, Write};

use foldhash::HashMap;
use karri_lts::{Action, Budget, Halt, Limit};
use karri_source::{Diagnostic, Sources, Span};

use crate::{Given, Kind, NodeId, Refusal, Session, State, Step, Wanted, listed};

const HEADER: &str = "karri simulation";
const VERSION: u64 = 1;
const MAX_WARNINGS: usize = 20;

/// What became of a saved session.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Resumed {
    /// How many of its steps fit the model.
    pub kept: usize,
    /// How many do not, or follow one that does not.
    pub dropped: usize,
    /// Whether its current point fits. If not, the session is at the last node before it that does.
    pub is_at_saved_point: bool,
}

/// A line that adds a node.
struct Saved<'a> {
    line: Line<'a>,
    /// The index of its parent's line, from 1; 0 is the start.
    parent: usize,
    is_choice: bool,
    label: String,
    /// Which of the steps with that label it is, from 1, and how many there were.
    rank: (usize, usize),
}

#[derive(Clone, Copy)]
struct Line<'a> {
    number: usize,
    text: &'a str,
}

impl Line<'_> {
    fn span(self, name: &str, sources: &mut Sources) -> Span {
        let file = sources.add_excerpt(name, self.text, self.number);
        Span { file, start: 0, end: self.text.len() as u32 }
    }
}

impl Session {
    /// Writes what [`Self::resume`] reads. `Ok(Err(_))` is a limit that came first.
    pub fn write(&self, out: &mut dyn Write, budget: &Budget) -> io::Result<Result<(), Limit>> {
        self.write_from(0, out, budget)
    }

    /// The same without the lines of the nodes before `first`, of which the header is the start's.
    pub fn write_from(
        &self,
        first: NodeId,
        out: &mut dyn Write,
        budget: &Budget,
    ) -> io::Result<Result<(), Limit>> {
        if first == 0 {
            writeln!(out, "{HEADER} {VERSION}")?;
        }
        let mut ranks = HashMap::default();
        for node in (first.max(1)..self.history.len()).map(|id| self.history.node(id)) {
            let (parent, event) = node.from.expect("only the start has no parent");
            let (source, is_choice) = (self.history.node(parent), event.kind == Kind::Choice);
            let key = (source.first_visit, std::ptr::from_ref(event), node.first_visit);
            let (rank, count) = *ranks.entry(key).or_insert_with(|| {
                let steps = self.alternatives(source.state, is_choice, &event.unhidden, budget);
                let steps = steps.unwrap_or_default();
                let rank =
                    steps.iter().position(|it| it.event == *event && it.target == *node.state);
                (rank.unwrap_or(0) + 1, steps.len())
            });
            if let Err(limit) = budget.poll() {
                return Ok(Err(limit));
            }
            write!(out, "{} {} {parent} ", if is_choice { "choice" } else { "step" }, node.id)?;
            serde_json::to_writer(&mut *out, &*event.unhidden)?;
            if count > 1 { writeln!(out, " {rank}/{count}") } else { writeln!(out) }?;
        }
        writeln!(out, "at {}", self.here).map(Ok)
    }

    fn alternatives(
        &self,
        state: &State,
        is_choice: bool,
        label: &str,
        budget: &Budget,
    ) -> Result<Vec<Step>, Halt> {
        if !is_choice {
            return self.stepper().steps(state, Wanted::Unhidden(label), budget);
        }
        let (values, mut steps) = (Action::parts(label).1.collect::<Vec<_>>(), Vec::new());
        for entry in self.stepper().moves(state, budget)? {
            if entry.event.kind == Kind::Choice {
                match self.stepper().take(state, entry.id, Given::Texts(&values), budget) {
                    Ok(step) => steps.push(step),
                    Err(Refusal::Mistake(_)) => {}
                    Err(Refusal::Halt(halt)) => return Err(halt),
                }
            }
        }
        Ok(steps)
    }

    /// Adds the paths of a saved session to this one, as far as they fit, and goes to its current
    /// point. It gives a warning for each place where they do not. The lines that
    /// messages quote are added to `sources`, under `name`.
    pub fn resume(
        &mut self,
        (name, text): (&str, &str),
        sources: &mut Sources,
        budget: &Budget,
    ) -> Result<(Resumed, Vec<Diagnostic>), Refusal> {
        let (lines, at) =
            parse(text).map_err(|(line, error)| error.at(line.span(name, sources), ""))?;
        // For each line, its node or else the last before it that fits.
        let (mut nodes, mut warnings) = (vec![Ok::<NodeId, NodeId>(0)], Vec::new());
        for saved in &lines {
            let Ok(parent) = nodes[saved.parent] else {
                nodes.push(nodes[saved.parent]);
                continue;
            };
            self.afford(budget)?;
            let (step, doubt) = self.fit(parent, saved, budget)?;
            if let Some(doubt) = doubt.filter(|_| warnings.len() < MAX_WARNINGS) {
                warnings.push(doubt.at(saved.line.span(name, sources), ""));
            }
            nodes.push(step.map(|step| self.history.enter(parent, step)).ok_or(parent));
        }
        let dropped = nodes.iter().filter(|node| node.is_err()).count();
        let (Ok(here) | Err(here)) = nodes[at];
        self.here = here;
        let (kept, is_at_saved_point) = (lines.len() - dropped, nodes[at].is_ok());
        Ok((Resumed { kept, dropped, is_at_saved_point }, warnings))
    }

    /// The step of a line, and a warning unless it is surely the one that was saved.
    fn fit(
        &self,
        parent: NodeId,
        Saved { is_choice, label, rank: (rank, count), .. }: &Saved,
        budget: &Budget,
    ) -> Result<(Option<Step>, Option<Diagnostic>), Halt> {
        let source = self.history.node(parent);
        let mut steps = match self.alternatives(source.state, *is_choice, label, budget) {
            Err(halt) if !halt.blames_state() => return Err(halt),
            steps => steps.unwrap_or_default(),
        };
        let (found, number) = (steps.len(), source.steps + 1);
        if found > 0 {
            let taken = found.min(*rank);
            let doubt = (found != *count).then(|| {
                let message = format!("step {number} was one of {count} with the label `{label}`, and now there are {found}");
                Diagnostic::warning(message).help(format!("number {taken} of them was taken"))
            });
            return Ok((Some(steps.swap_remove(taken - 1)), doubt));
        }
        let moves = self.stepper().moves(source.state, budget).unwrap_or_default();
        let possible =
            listed(moves.iter().map(|it| &it.event.unhidden)).unwrap_or("no move".into());
        let message = format!(
            "step {number}, `{label}`, no longer fits; it is left out with all that follows it"
        );
        Ok((
            None,
            Some(Diagnostic::warning(message).help(format!("node {parent} now has {possible}"))),
        ))
    }
}

/// Those that are neither blank nor comments.
fn lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    let end = if text.contains('\n') { '\n' } else { '\r' };
    let lines = text.trim_start_matches('\u{feff}').split(end).zip(1..);
    let lines = lines.map(|(text, number)| Line { number, text: text.trim() });
    lines.filter(|line| !line.text.is_empty() && !line.text.starts_with('#'))
}

fn version(header: Line) -> Option<u64> {
    let words = header.text.split_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    words.strip_prefix(HEADER)?.trim().parse().ok()
}

/// Whether a text starts as a saved session of any version does.
pub fn is_saved_session(text: &str) -> bool {
    lines(text).next().and_then(version).is_some()
}

/// The lines that add nodes, and the index from 1 of the current one.
fn parse(text: &str) -> Result<(Vec<Saved<'_>>, usize), (Line<'_>, Diagnostic)> {
    let mut lines = lines(text);
    let mut last = lines.next().unwrap_or(Line { number: 1, text: "" });
    match version(last) {
        Some(VERSION) => {}
        Some(version) => {
            let message = format!(
                "this is a simulation of version {version}, and karri reads version {VERSION}"
            );
            return Err((last, Diagnostic::error(message).help("resume it with a newer karri")));
        }
        _ => {
            let help = format!("one starts with `{HEADER} {VERSION}`");
            return Err((last, Diagnostic::error("this is not a saved simulation").help(help)));
        }
    }
    let (mut saved, mut indices, mut at) = (Vec::new(), HashMap::from_iter([(0_u64, 0)]), None);
    for line in lines {
        last = line;
        let error = |message: &str| (line, Diagnostic::error(message));
        let (head, tail) = line.text.split_at(line.text.find('"').unwrap_or(line.text.len()));
        let head = head.to_ascii_lowercase();
        let number = |word: &str| word.parse().map_err(|_| error("expected the number of a node"));
        let known = |word| {
            indices.get(&number(word)?).copied().ok_or_else(|| error("no line above has this node"))
        };
        match head.split_whitespace().collect::<Vec<_>>()[..] {
            ["at", node] if at.is_none() && tail.is_empty() => at = Some(known(node)?),
            [kind @ ("step" | "choice"), node, parent] => {
                let (node, parent) = (number(node)?, known(parent)?);
                let (label, rank) = label_and_rank(tail).ok_or_else(|| {
                    error("expected a label in quotes, and then nothing or a rank such as `2/3`")
                })?;
                saved.push(Saved { line, parent, is_choice: kind == "choice", label, rank });
                if indices.insert(node, saved.len()).is_some() {
                    return Err(error("a line above has the same node"));
                }
            }
            _ => return Err(error("expected `step NODE PARENT \"LABEL\"`, or one `at NODE`")),
        }
    }
    let cut_short = || (last, Diagnostic::error("the file ends before its line `at NODE`"));
    Ok((saved, at.ok_or_else(cut_short)?))
}

fn label_and_rank(text: &str) -> Option<(String, (usize, usize))> {
    let (label, rank) = text.split_at(text.rfind('"')? + 1);
    let (rank, count) = if rank.is_empty() { ("1", "1") } else { rank.trim().split_once('/')? };
    let (rank, count) = (rank.parse().ok()?, count.parse().ok()?);
    (1..=count).contains(&rank).then_some((serde_json::from_str(label).ok()?, (rank, count)))
}
