//! A graph as an implementation behind two queues, which needs no process and no clock.

use std::collections::VecDeque;

use karri_lts::{Graph, Label, Model};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Due, Implementation, Stop};

/// It chooses at random, runs ahead of the tester at times, and ignores an input that it lacks.
pub struct Simulated<'a> {
    graph: &'a Graph,
    is_input: fn(&str) -> bool,
    state: u32,
    inputs: VecDeque<Option<Label>>,
    outputs: VecDeque<Label>,
    random: ChaCha8Rng,
}

impl<'a> Simulated<'a> {
    pub fn new(graph: &'a Graph, is_input: fn(&str) -> bool, seed: u64) -> Self {
        let (state, random) = (graph.initial_state(), ChaCha8Rng::seed_from_u64(seed));
        let (inputs, outputs) = Default::default();
        Simulated { graph, is_input, state, inputs, outputs, random }
    }

    /// Whether it could take a step.
    fn step(&mut self) -> bool {
        let next = self.inputs.front().copied();
        let is_own =
            |label| label == Label::INTERNAL || !(self.is_input)(&self.graph.labels().text(label));
        let steps = self.graph.successors(self.state);
        let steps: Vec<_> = steps.filter(|it| is_own(it.0) || next == Some(Some(it.0))).collect();
        let Some(&(label, target)) = steps.choose(&mut self.random) else {
            return self.inputs.pop_front().is_some();
        };
        if next == Some(Some(label)) {
            self.inputs.pop_front();
        } else if label != Label::INTERNAL {
            self.outputs.push_back(label);
        }
        self.state = target;
        true
    }
}

impl Implementation for Simulated<'_> {
    fn send(&mut self, label: &str) -> Result<(), Stop> {
        self.inputs.push_back(self.graph.labels().find(label));
        while self.random.random() && self.step() {}
        Ok(())
    }

    fn restart(&mut self) -> Result<(), Stop> {
        self.state = self.graph.initial_state();
        (self.inputs, self.outputs) = Default::default();
        Ok(())
    }

    fn receive(&mut self, _: Due) -> Result<Option<String>, Stop> {
        // So many internal steps have gone round a cycle, and it is silent there.
        let mut left = 16 * self.graph.states() * (1 + self.inputs.len());
        while self.outputs.is_empty() && left > 0 && self.step() {
            left -= 1;
        }
        Ok(self.outputs.pop_front().map(|label| self.graph.labels().text(label).to_string()))
    }
}
