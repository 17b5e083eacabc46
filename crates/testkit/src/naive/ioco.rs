//! Input-output conformance (Tretmans, 1996), and what a test says of an implementation.
//!
//! A label with `?` in its first word is an input, and any other visible one is an output. A state
//! is quiescent if it has no output and no internal step, or lies on an internal cycle. Each such
//! state gets a loop [`SILENCE`], which counts as an output.
//!
//! An implementation never refuses an input: it ignores one that it cannot take.

mod random;

use std::collections::BTreeSet;

use karri_testcase::{Event, NodeId, Suite, Verdict};

use super::steps::Steps;
use super::{INTERNAL, NaiveGraph};

pub use random::{Fault, Shape, implementation, model, mutants, sized_model};

pub const SILENCE: &str = ":DELTA:";

pub type States = BTreeSet<usize>;

pub fn is_input(label: &str) -> bool {
    label.split([' ', '!']).next().is_some_and(|word| word.contains('?'))
}

/// Neither an input nor internal.
pub fn is_output(label: &str) -> bool {
    label != INTERNAL && !is_input(label)
}

/// A graph, as one sees it who also observes silence.
pub struct Suspension<'a>(Steps<'a>);

impl<'a> Suspension<'a> {
    pub fn new(graph: &'a NaiveGraph) -> Self {
        Suspension(Steps::new(graph))
    }

    /// The states after the empty trace.
    pub fn initial(&self) -> States {
        self.0.silent(0).collect()
    }

    pub fn is_quiescent(&self, state: usize) -> bool {
        self.0.graph.successors(state).all(|(label, _)| is_input(label))
            || self.0.is_on_internal_cycle(state)
    }

    /// The states after one more visible label, or [`SILENCE`]. Empty if none allows it.
    pub fn after(&self, states: &States, label: &str) -> States {
        let states = states.iter().copied();
        if label == SILENCE {
            let quiescent = states.filter(|&state| self.is_quiescent(state));
            return quiescent.flat_map(|state| self.0.silent(state)).collect();
        }
        states.flat_map(|state| self.0.weak(state, label)).collect()
    }

    /// Empty unless it is a suspension trace.
    pub fn after_trace(&self, trace: &[impl AsRef<str>]) -> States {
        trace.iter().fold(self.initial(), |states, label| self.after(&states, label.as_ref()))
    }

    /// The outputs of these states, with [`SILENCE`] if one is quiescent.
    pub fn out(&self, states: &States) -> BTreeSet<&'a str> {
        let is_silent = states.iter().any(|&state| self.is_quiescent(state));
        let outputs = self.labels(states).filter(|label| is_output(label));
        outputs.chain(is_silent.then_some(SILENCE)).collect()
    }

    pub fn inputs(&self, states: &States) -> BTreeSet<&'a str> {
        self.labels(states).filter(|label| is_input(label)).collect()
    }

    fn labels(&self, states: &States) -> impl Iterator<Item = &'a str> {
        let graph: &'a NaiveGraph = self.0.graph;
        states.iter().flat_map(move |&state| graph.successors(state).map(|step| step.0))
    }

    /// The deterministic graph of the suspension traces, and the set that each state stands for.
    pub fn automaton(&self) -> (NaiveGraph, Vec<States>) {
        let mut sets = indexmap::IndexSet::from([self.initial()]);
        let (mut graph, mut source) = (NaiveGraph::default(), 0);
        while let Some(states) = sets.get_index(source).cloned() {
            for label in self.inputs(&states).into_iter().chain(self.out(&states)) {
                graph.add_transition(source, label, sets.insert_full(self.after(&states, label)).0);
            }
            source += 1;
        }
        (graph, sets.into_iter().collect())
    }

    /// As [`Self::after`], for an implementation: a state ignores an input that it cannot take.
    pub fn after_accepting(&self, states: &States, label: &str) -> States {
        let refuses = |state: &usize| is_input(label) && self.0.weak(*state, label).count() == 0;
        let mut after = self.after(states, label);
        after.extend(states.iter().copied().filter(refuses));
        after
    }
}

/// `implementation ioco model`.
pub fn conforms(implementation: &NaiveGraph, model: &NaiveGraph) -> bool {
    breach(implementation, model).is_none()
}

/// A shortest suspension trace of the model, and then an output or a silence that only the
/// implementation has.
pub fn breach(implementation: &NaiveGraph, model: &NaiveGraph) -> Option<Vec<String>> {
    let (implementation, model) = (Suspension::new(implementation), Suspension::new(model));
    let start = (implementation.initial(), model.initial());
    let mut seen = BTreeSet::from([start.clone()]);
    let mut open = std::collections::VecDeque::from([(start, Vec::new())]);
    while let Some(((own, allowed), trace)) = open.pop_front() {
        for label in implementation.out(&own).into_iter().chain(model.inputs(&allowed)) {
            let pair = (implementation.after_accepting(&own, label), model.after(&allowed, label));
            let trace = [&trace[..], &[label.to_owned()]].concat();
            if pair.1.is_empty() {
                return Some(trace);
            }
            if seen.insert(pair.clone()) {
                open.push_back((pair, trace));
            }
        }
    }
    None
}

/// The verdicts of all runs of the test at `start`, with every choice of either side, and with no
/// delay between the two. A run that never ends has none.
///
/// Where a test sends, an output without an edge is inconclusive if a send races, and otherwise
/// is not looked at.
pub fn verdicts(suite: &Suite, start: NodeId, implementation: &NaiveGraph) -> BTreeSet<Verdict> {
    let implementation = Suspension::new(implementation);
    let mut open = vec![(start, implementation.initial())];
    let (mut seen, mut verdicts) = (BTreeSet::new(), BTreeSet::new());
    while let Some((node, states)) = open.pop() {
        if let Some(verdict) = suite.verdict(node) {
            verdicts.insert(verdict);
            continue;
        }
        if !seen.insert((node, states.clone())) {
            continue;
        }
        let mut unlisted = Some(Verdict::Fail);
        for edge in suite.edges(node) {
            if let Event::Send { label, races } = edge.event {
                let after = implementation.after_accepting(&states, suite.names.text(label));
                open.push((edge.target, after));
                let races = races || unlisted == Some(Verdict::Inconclusive);
                unlisted = races.then_some(Verdict::Inconclusive);
            }
        }
        for output in implementation.out(&states) {
            let find = |event| suite.edges(node).iter().find(|edge| edge.event == event);
            let edge = match suite.names.find(output) {
                _ if output == SILENCE => find(Event::Silence),
                label => label.and_then(|it| find(Event::Receive(it))).or(find(Event::Otherwise)),
            };
            match edge {
                Some(edge) => open.push((edge.target, implementation.after(&states, output))),
                None if output == SILENCE && unlisted != Some(Verdict::Fail) => {}
                None => verdicts.extend(unlisted),
            }
        }
    }
    verdicts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[track_caller]
    fn check(implementation: &str, model: &str, expected: Option<&str>) {
        let found = breach(&NaiveGraph::parse(implementation), &NaiveGraph::parse(model));
        assert_eq!(found.map(|trace| trace.join(" ")).as_deref(), expected);
    }

    #[test]
    fn an_implementation_may_choose_among_outputs_and_do_anything_after_other_inputs() {
        let model = "0 -a?-> 1 -x-> 2; 1 -y-> 2";
        check("0 -a?-> 1 -x-> 2; 0 -b?-> 3 -z-> 3", model, None);
        check("0 -a?-> 1 -z-> 2", model, Some("a? z"));
        check("0 -b?-> 0", model, Some("a? :DELTA:"));
        check("0 -a?-> 1 -i-> 1 -x-> 2", model, Some("a? :DELTA:"));
    }

    #[test]
    fn silence_tells_states_apart() {
        let start = "0 -a?-> 1 -x-> 2; 1 -a?-> 1; 0 -a?-> 3 -a?-> 4 -y-> 2; 4 -a?-> 2 -a?-> 2";
        check(&format!("{start}; 4 -x-> 2"), start, Some("a? :DELTA: a? x"));
        check(start, &format!("{start}; 4 -x-> 2"), None);
    }
}
