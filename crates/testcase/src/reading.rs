//! A graph as a suite, in any dialect.

use std::collections::{HashMap, HashSet};

use karri_lts::{Action, Budget, Graph, Halt, Label, Model};
use karri_source::{Diagnostic, Span};

use crate::meaning::{Meaning, Vocabulary, no_verdict};
use crate::{Directions, Edge, Event, NodeId, Suite, Test, Verdict};

/// How many of the last steps to a mistake its message shows.
const SHOWN_STEPS: usize = 12;

const UNMET: NodeId = NodeId::MAX;

#[derive(Clone, Copy)]
enum Node {
    State(u32),
    Verdict(Verdict),
}

/// A source, a label and a target.
type Step = (u32, Label, u32);

/// What a state does that no test can, a way out, and the step that shows it.
struct Mistake(String, &'static str, Option<Step>);

impl Suite {
    /// Reads a test, which then has this `name`, or a suite. `directions` are needed unless the
    /// labels have theirs, and must then agree with those. `place` tells where a step is written.
    ///
    /// An internal step before a verdict is refused: the caller removes those that decide nothing.
    pub fn from_graph(
        graph: &Graph,
        name: &str,
        directions: Option<&Directions>,
        place: impl FnOnce(Step) -> Option<Span>,
        budget: &Budget,
    ) -> Result<Self, Halt> {
        let fault = |error: Diagnostic| Halt::Fault(error.into());
        let Vocabulary { names, meanings, .. } =
            Vocabulary::of(graph, directions).map_err(fault)?;
        let mut reader = Reader {
            graph,
            meanings,
            numbers: vec![UNMET; graph.states()],
            verdicts: [UNMET; 3],
            nodes: Vec::new(),
            parents: vec![None; graph.states()],
        };
        let mut suite = Suite::new(names);
        let mut outcome = reader.tests(name).map(|tests| suite.tests = tests);
        while let Some(&node) = reader.nodes.get(suite.nodes()).filter(|_| outcome.is_ok()) {
            budget.poll()?;
            match node {
                Node::Verdict(verdict) => _ = suite.push_verdict(verdict),
                Node::State(state) => {
                    outcome = reader.edges(state).map(|edges| _ = suite.push_node(edges));
                }
            }
        }
        if let Err((state, Mistake(what, help, step))) = outcome {
            let error = Diagnostic::error(format!("{}, {what}", reader.way_to(state))).help(help);
            let entry = reader.parents[state as usize].map(|(source, it)| (source, it, state));
            let span = step.or(entry).and_then(place);
            return Err(fault(span.into_iter().fold(error, |error, span| error.at(span, ""))));
        }
        if reader.verdicts == [UNMET; 3] { Err(fault(no_verdict())) } else { Ok(suite) }
    }
}

struct Reader<'a> {
    graph: &'a Graph,
    meanings: Vec<Meaning>,
    /// Per state, its node.
    numbers: Vec<NodeId>,
    /// All states of one verdict are one node.
    verdicts: [NodeId; 3],
    nodes: Vec<Node>,
    /// Per state, the step that first led to it.
    parents: Vec<Option<(u32, Label)>>,
}

type Read<T> = Result<T, (u32, Mistake)>;

impl Reader<'_> {
    fn meaning(&self, label: Label) -> &Meaning {
        &self.meanings[label.index()]
    }

    fn text(&self, label: Label) -> String {
        format!("`{:.200}`", self.graph.labels().text(label))
    }

    fn tests(&mut self, name: &str) -> Read<Vec<Test>> {
        let (graph, root) = (self.graph, self.graph.initial_state());
        let mut tests = Vec::new();
        for (label, target) in graph.successors(root) {
            if let Meaning::Test(name) = self.meaning(label) {
                tests.push(Test { name: name.clone(), start: self.follow(root, label, target)? });
            }
        }
        if tests.is_empty() {
            tests.push(Test { name: name.into(), start: self.node(root)? });
        } else if tests.len() != graph.successors(root).len() {
            let what = "it both lists tests and takes steps".into();
            let other =
                graph.successors(root).find(|it| !matches!(self.meaning(it.0), Meaning::Test(_)));
            let help = "give those steps a `:TEST: name` of their own";
            return Err((root, Mistake(what, help, other.map(|(it, target)| (root, it, target)))));
        }
        Ok(tests)
    }

    fn follow(&mut self, source: u32, label: Label, target: u32) -> Read<NodeId> {
        if self.numbers[target as usize] == UNMET && target != self.graph.initial_state() {
            self.parents[target as usize] = Some((source, label));
        }
        self.node(target)
    }

    fn node(&mut self, state: u32) -> Read<NodeId> {
        if self.numbers[state as usize] == UNMET {
            self.numbers[state as usize] = match self.verdict(state)? {
                Some(verdict) => self.verdict_node(verdict),
                None => self.add(Node::State(state)),
            };
        }
        Ok(self.numbers[state as usize])
    }

    fn verdict_node(&mut self, verdict: Verdict) -> NodeId {
        if self.verdicts[verdict as usize] == UNMET {
            self.verdicts[verdict as usize] = self.add(Node::Verdict(verdict));
        }
        self.verdicts[verdict as usize]
    }

    fn add(&mut self, node: Node) -> NodeId {
        self.nodes.push(node);
        (self.nodes.len() - 1) as NodeId
    }

    /// The verdict that a state gives. A postamble is left out, as every test starts afresh.
    fn verdict(&self, state: u32) -> Read<Option<Verdict>> {
        let verdict_of = |label| match *self.meaning(label) {
            Meaning::Verdict { verdict, is_provisional } => Some((verdict, is_provisional)),
            _ => None,
        };
        let mut steps = self.graph.successors(state);
        let Some((given, (verdict, is_provisional))) =
            steps.find_map(|(label, _)| Some((label, verdict_of(label)?)))
        else {
            return Ok(None);
        };
        let agrees = |label| verdict_of(label).is_some_and(|other| other.0 == verdict);
        let is_rival = |label| !agrees(label) && (!is_provisional || verdict_of(label).is_some());
        if let Some((other, target)) = self.graph.successors(state).find(|step| is_rival(step.0)) {
            let what = format!("it may give {} or do {}", self.text(given), self.text(other));
            let help = "put each verdict on a branch of its own";
            return Err((state, Mistake(what, help, Some((state, other, target)))));
        }
        let (mut stack, mut met) = (vec![state], HashSet::new());
        while let Some(next) = stack.pop().filter(|_| !is_provisional) {
            for (label, target) in self.graph.successors(next) {
                let is_exit = || Action::read(&self.graph.labels().text(label)).is_exit();
                if !(agrees(label) || label == Label::INTERNAL || is_exit()) {
                    let what =
                        format!("it gives {}, then does {}", self.text(given), self.text(label));
                    let help = "end the branch at its verdict";
                    return Err((state, Mistake(what, help, Some((next, label, target)))));
                }
                // One that has its node has been checked from there on.
                let is_checked = self.numbers[target as usize] != UNMET
                    && self.numbers[target as usize] == self.verdicts[verdict as usize];
                if target != state && !is_checked && met.insert(target) {
                    stack.push(target);
                }
            }
        }
        Ok(Some(verdict))
    }

    fn edges(&mut self, state: u32) -> Read<Vec<Edge>> {
        let (graph, mut edges, mut targets) = (self.graph, Vec::new(), HashMap::new());
        for (label, target) in graph.successors(state) {
            let step = Some((state, label, target));
            let mistake = |what: String, help| Err((state, Mistake(what, help, step)));
            let (event, target) = match *self.meaning(label) {
                Meaning::Event(event, Some(verdict)) => (event, self.verdict_node(verdict)),
                Meaning::Event(event, None) => (event, self.follow(state, label, target)?),
                Meaning::Test(_) => {
                    let what = format!("it has {}", self.text(label));
                    return mistake(what, "only the initial state of a suite names tests");
                }
                Meaning::Verdict { .. } | Meaning::Nothing => {
                    let help = "a test is deterministic; for a timeout, use the gate `DELTA`";
                    return mistake("it chooses by an internal step".into(), help);
                }
            };
            let key = match event {
                Event::Send { label, .. } => Event::Send { label, races: false },
                other => other,
            };
            match targets.insert(key, target) {
                None => edges.push(Edge { event, target }),
                Some(other) if other == target => {}
                Some(_) => {
                    let what = format!("{} leads two ways", self.text(label));
                    return mistake(what, "a test is deterministic: join those branches");
                }
            }
        }
        if edges.is_empty() {
            let help = "end each branch with `PASS`, `FAIL` or `INCONCLUSIVE`";
            return Err((state, Mistake("it ends without a verdict".into(), help, None)));
        }
        Ok(edges)
    }

    fn way_to(&self, state: u32) -> String {
        let steps = std::iter::successors(self.parents[state as usize], |&(source, _)| {
            self.parents[source as usize]
        });
        let mut shown: Vec<_> = steps.take(SHOWN_STEPS + 1).map(|it| self.text(it.1)).collect();
        if let Some(earliest) = shown.get_mut(SHOWN_STEPS) {
            *earliest = "...".into();
        }
        shown.reverse();
        if shown.is_empty() { "at its start".into() } else { format!("after {}", shown.join(", ")) }
    }
}
