//! The arrows that the relations are defined with: `-b->` is one step, and `=>` is any number of
//! internal ones.

use std::collections::BTreeSet;

use super::{INTERNAL, NaiveGraph};

pub(super) type StateSet = BTreeSet<usize>;

pub(super) struct Steps<'a> {
    pub graph: &'a NaiveGraph,
    silent: Vec<Vec<usize>>,
}

impl<'a> Steps<'a> {
    pub fn new(graph: &'a NaiveGraph) -> Self {
        let states = 0..graph.state_count();
        let silent = states.map(|state| graph.closure(state, |label| label == INTERNAL));
        Steps { graph, silent: silent.collect() }
    }

    /// `state =>`
    pub fn silent(&self, state: usize) -> impl Iterator<Item = usize> {
        self.silent[state].iter().copied()
    }

    /// `state -label->`
    pub fn single(&self, state: usize, label: &str) -> impl Iterator<Item = usize> {
        self.graph.successors(state).filter(move |step| step.0 == label).map(|step| step.1)
    }

    /// `state => -label->`
    pub fn delayed(&self, state: usize, label: &str) -> impl Iterator<Item = usize> {
        self.silent(state).flat_map(move |before| self.single(before, label))
    }

    /// `state => -label-> =>`
    pub fn weak(&self, state: usize, label: &str) -> impl Iterator<Item = usize> {
        self.delayed(state, label).flat_map(|after| self.silent(after))
    }

    /// The label and target of each `state => -a->`, for a visible `a`.
    pub fn visible(&self, state: usize) -> impl Iterator<Item = (&str, usize)> {
        let steps = self.silent(state).flat_map(|before| self.graph.successors(before));
        steps.filter(|(label, _)| *label != INTERNAL)
    }

    pub fn is_on_internal_cycle(&self, state: usize) -> bool {
        self.delayed(state, INTERNAL).any(|target| target == state)
    }

    /// Whether an endless path of internal steps starts at `state` and never leaves `within`.
    pub fn diverges(&self, state: usize, within: impl Fn(usize) -> bool) -> bool {
        let mut left: StateSet = self.silent(state).filter(|&other| within(other)).collect();
        while let Some(&stuck) =
            left.iter().find(|&&from| self.single(from, INTERNAL).all(|to| !left.contains(&to)))
        {
            left.remove(&stuck);
        }
        left.contains(&state)
    }
}
