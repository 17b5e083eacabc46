//! The lines of TTCN-2's behaviour trees. Indentation is sequence, and equal depth is choice.

use karri_lts::Label;
use karri_testcase::{NodeId, Verdict};

use crate::Document;
use crate::names::escaped;
use crate::sheet::Row;
use crate::steps::{Next, Observation, Step, Then, next};

#[derive(Default)]
struct Line {
    label: String,
    depth: usize,
    text: String,
    constraint: String,
    verdict: &'static str,
    comment: String,
}

struct Tree<'a> {
    document: &'a Document<'a>,
    lines: Vec<Line>,
}

impl Document<'_> {
    pub(crate) fn tree_name(&self, node: NodeId) -> String {
        format!("Step{}", self.trees.place(node).number)
    }

    /// The tree that a test starts with.
    pub(crate) fn main_tree(&self, start: NodeId) -> Vec<Row> {
        let mut tree = Tree { document: self, lines: Vec::new() };
        match next(self.suite, start) {
            Next::Node(node) if !self.trees.place(node).is_attached => tree.node(node, 0),
            Next::Node(node) => _ = tree.line(0, format!("+ {}", self.tree_name(node))),
            Next::Verdict(verdict) => tree.line(0, "[TRUE]".into()).verdict = word(verdict),
        }
        tree.rows()
    }

    /// The tree of a node that is attached.
    pub(crate) fn tree(&self, head: NodeId) -> Vec<Row> {
        let mut tree = Tree { document: self, lines: Vec::new() };
        tree.node(head, 0);
        tree.rows()
    }
}

fn word(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Pass => "PASS",
        Verdict::Inconclusive => "INCONC",
        Verdict::Fail => "FAIL",
    }
}

impl Tree<'_> {
    fn rows(self) -> Vec<Row> {
        let row = |Line { label, depth, text, constraint, verdict, comment }| {
            Row::Line(depth, vec![label, text, constraint, verdict.into(), comment])
        };
        self.lines.into_iter().map(row).collect()
    }

    fn line(&mut self, depth: usize, text: String) -> &mut Line {
        self.lines.push_mut(Line { depth, text, ..Line::default() })
    }

    fn message(&mut self, depth: usize, sign: char, label: Label, timer: &str) {
        let messages = &self.document.messages;
        let constraint = messages.constraint(label);
        let name = &messages.types[constraint.message].name;
        let line = self.line(depth, format!("PCO {sign} {name}{timer}"));
        // The constraint has the whole label, and a long one must not be repeated at each use.
        (line.constraint, line.comment) =
            (constraint.name.clone(), escaped(&format!("{:.60}", constraint.label)));
    }

    /// It recurses no deeper than a tree is high.
    fn node(&mut self, node: NodeId, depth: usize) {
        let (first, place) = (self.lines.len(), self.document.trees.place(node));
        match Step::at(self.document.suite, node) {
            Step::Now(then) => self.then(node, then, depth),
            Step::Wait(timer, branches) => {
                self.line(depth, format!("START {}", timer.name));
                let (depth, cancel) = (depth + 1, format!(" CANCEL {}", timer.name));
                for (observation, then) in branches {
                    match observation {
                        Observation::Output(label) => self.message(depth, '?', label, &cancel),
                        Observation::Otherwise => {
                            _ = self.line(depth, format!("PCO ? OTHERWISE{cancel}"))
                        }
                        Observation::Timeout => {
                            _ = self.line(depth, format!("? TIMEOUT {}", timer.name))
                        }
                    }
                    self.then(node, then, depth + 1);
                }
            }
        }
        if place.is_loop && !place.is_attached {
            self.lines[first].label = format!("L{}", place.number);
        }
    }

    fn then(&mut self, source: NodeId, Then(send, next): Then, mut depth: usize) {
        if let Some(label) = send {
            self.message(depth, '!', label, "");
            depth += 1;
        }
        let (document, trees) = (self.document, &self.document.trees);
        match next {
            Next::Verdict(verdict) => {
                self.lines.last_mut().expect("an event came first").verdict = word(verdict);
            }
            Next::Node(node) if trees.is_inline(source, node) => self.node(node, depth),
            Next::Node(node) if trees.place(node).is_attached => {
                self.line(depth, format!("+ {}", document.tree_name(node)));
            }
            Next::Node(node) => _ = self.line(depth, format!("GOTO L{}", trees.place(node).number)),
        }
    }
}
