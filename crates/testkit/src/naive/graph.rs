//! An explicit graph with texts for labels, and its written form.

use std::collections::BTreeSet;
use std::fmt;

use indexmap::IndexSet;
use karri_lts::{Columns, Graph, Label, Labels, Model};

/// The text of the internal action.
pub const INTERNAL: &str = "i";

/// State 0 is the initial one. A faulty state has no transition, but is not a deadlock.
///
/// It is written as items between semicolons or line ends: `0 -PUT !1-> 1 -i-> 0; 1 -A-> 2; 2 fault`.
#[derive(Clone, Debug)]
pub struct NaiveGraph {
    labels: IndexSet<String>,
    states: Vec<State>,
}

#[derive(Clone, Debug, Default)]
struct State {
    is_faulty: bool,
    /// Each a label and a target, sorted and distinct.
    transitions: Vec<(usize, usize)>,
}

impl Default for NaiveGraph {
    /// One state, with no transition.
    fn default() -> Self {
        NaiveGraph { labels: IndexSet::new(), states: vec![State::default()] }
    }
}

impl NaiveGraph {
    /// That many states, and at least one, with no transition.
    pub fn with_states(count: usize) -> NaiveGraph {
        NaiveGraph { labels: IndexSet::new(), states: vec![State::default(); count.max(1)] }
    }

    /// States keep their numbers, except that the initial one and 0 trade theirs. The internal
    /// action becomes `i` however it was spelt, and a visible `i` becomes `visible i`.
    pub fn from_graph(stored: &Graph) -> NaiveGraph {
        let number = |state: u32| match state {
            _ if state == stored.initial_state() => 0,
            0 => stored.initial_state() as usize,
            _ => state as usize,
        };
        let mut graph = NaiveGraph::with_states(stored.states());
        for (source, label, target) in stored.rows().iter() {
            let text = stored.labels().text(label);
            let text = match &*text {
                _ if label == Label::INTERNAL => INTERNAL,
                INTERNAL => "visible i",
                text => text,
            };
            graph.add_transition(number(source), text, number(target));
        }
        graph
    }

    /// The same states and transitions. A faulty state becomes a deadlock.
    pub fn to_graph(&self) -> Graph {
        let transitions: Vec<_> = self.transitions().collect();
        stored(self.state_count(), 0, &transitions)
    }

    /// From sources, labels and targets. Duplicates are dropped.
    pub fn from_transitions(
        transitions: impl IntoIterator<Item = (usize, impl AsRef<str>, usize)>,
    ) -> NaiveGraph {
        let mut graph = NaiveGraph::default();
        for (source, label, target) in transitions {
            graph.add_transition(source, label.as_ref(), target);
        }
        graph
    }

    /// Reads the written form, and panics on any other text.
    pub fn parse(text: &str) -> NaiveGraph {
        let number = |text: &str| match text.trim().parse::<usize>() {
            Ok(number) => number,
            Err(_) => panic!("`{text}` is not a state number"),
        };
        let mut graph = NaiveGraph::default();
        for item in text.split([';', '\n']).map(str::trim).filter(|item| !item.is_empty()) {
            if let Some(state) = item.strip_suffix(" fault") {
                graph.mark_faulty(number(state));
                continue;
            }
            let mut open = None;
            for piece in item.split("->") {
                let (state, label) = piece.split_once(" -").unzip();
                let state = number(state.unwrap_or(piece));
                if let Some((source, label)) = open {
                    graph.add_transition(source, label, state);
                }
                open = label.map(|label| (state, label));
            }
            assert!(open.is_none(), "`{item}` has a label with no target");
        }
        graph
    }

    pub fn add_transition(&mut self, source: usize, label: &str, target: usize) {
        let known = self.labels.get_index_of(label);
        let label = known.unwrap_or_else(|| self.labels.insert_full(label.to_owned()).0);
        self.state(target);
        let transitions = &mut self.state(source).transitions;
        if let Err(index) = transitions.binary_search(&(label, target)) {
            transitions.insert(index, (label, target));
        }
    }

    pub fn remove_transition(&mut self, source: usize, label: &str, target: usize) {
        let label = self.labels.get_index_of(label);
        self.states[source].transitions.retain(|step| (Some(step.0), step.1) != (label, target));
    }

    /// The number of a new state, which has no transition.
    pub fn add_state(&mut self) -> usize {
        self.states.push(State::default());
        self.states.len() - 1
    }

    pub fn mark_faulty(&mut self, state: usize) {
        self.state(state).is_faulty = true;
    }

    fn state(&mut self, state: usize) -> &mut State {
        if state >= self.states.len() {
            self.states.resize_with(state + 1, State::default);
        }
        &mut self.states[state]
    }

    pub fn state_count(&self) -> usize {
        self.states.len()
    }

    pub fn transition_count(&self) -> usize {
        self.states.iter().map(|state| state.transitions.len()).sum()
    }

    pub fn is_faulty(&self, state: usize) -> bool {
        self.states[state].is_faulty
    }

    pub fn has_fault(&self) -> bool {
        self.states.iter().any(|state| state.is_faulty)
    }

    /// The labels and targets of a state's transitions.
    pub fn successors(&self, state: usize) -> impl Iterator<Item = (&str, usize)> {
        self.numbered_successors(state).map(|(label, target)| (self.labels[label].as_str(), target))
    }

    /// The source, label and target of every transition.
    pub fn transitions(&self) -> impl Iterator<Item = (usize, &str, usize)> {
        (0..self.state_count()).flat_map(|source| {
            self.successors(source).map(move |(label, target)| (source, label, target))
        })
    }

    /// The states that paths of the chosen labels reach from `state`, itself included, in order.
    pub fn closure(&self, state: usize, follows: impl Fn(&str) -> bool) -> Vec<usize> {
        let (mut reached, mut open) = (BTreeSet::from([state]), vec![state]);
        while let Some(source) = open.pop() {
            let steps = self.successors(source).filter(|(label, _)| follows(label));
            open.extend(steps.map(|(_, target)| target).filter(|&target| reached.insert(target)));
        }
        reached.into_iter().collect()
    }

    /// The part that the initial state reaches, in the same order.
    pub fn reachable(&self) -> NaiveGraph {
        let kept = self.closure(0, |_| true);
        let number = |state| kept.binary_search(&state).expect("a successor is reachable");
        let mut graph = NaiveGraph::with_states(kept.len());
        for (source, &state) in kept.iter().enumerate() {
            graph.state(source).is_faulty = self.is_faulty(state);
            for (label, target) in self.successors(state) {
                graph.add_transition(source, label, number(target));
            }
        }
        graph
    }

    pub(super) fn numbered_successors(&self, state: usize) -> impl Iterator<Item = (usize, usize)> {
        self.states[state].transitions.iter().copied()
    }

    /// This graph, with the other's states numbered after its own.
    pub fn beside(&self, other: &NaiveGraph) -> NaiveGraph {
        let (mut both, offset) = (self.clone(), self.state_count());
        for state in 0..other.state_count() {
            both.state(offset + state).is_faulty = other.is_faulty(state);
            for (label, target) in other.successors(state) {
                both.add_transition(offset + state, label, offset + target);
            }
        }
        both
    }
}

/// A stored graph with these transitions, duplicates included, and each state's in this order.
pub(crate) fn stored(states: usize, initial: usize, transitions: &[(usize, &str, usize)]) -> Graph {
    let names = Labels::default();
    let numbered = transitions.iter();
    let numbered = numbered.map(|&(from, label, to)| (from as u32, names.intern(label), to as u32));
    let rows = Columns::from_transitions(states, numbered).expect("a test's graph fits in memory");
    Graph::new(names, initial as u32, rows)
}

impl fmt::Display for NaiveGraph {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for state in 0..self.state_count() {
            if self.is_faulty(state) {
                writeln!(out, "{state} fault")?;
            }
            for (label, target) in self.successors(state) {
                writeln!(out, "{state} -{label}-> {target}")?;
            }
        }
        Ok(())
    }
}
