//! Why a verdict is so: a trace, a lasso or a subgraph of the model.

use std::sync::Arc;

use karri_lts::{Budget, Graph, Halt, Label, Model, States, array};

use crate::Path;
use crate::replay::{has_successors, replay_line, replay_subgraph};

/// A transition between numbered states.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub source: u32,
    pub label: Label,
    pub target: u32,
}

/// What a proof needs beside its trace and its cycle.
#[derive(Clone, Debug, Default)]
pub enum Rest<Built> {
    #[default]
    Nothing,
    /// More, but it may be large and nobody asked for it.
    Unbuilt,
    /// The whole proof, with the trace and the cycle.
    Built(Built),
}

/// Evidence in the numbers of a graph, before it is replayed.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    /// From the initial state.
    pub trace: Vec<Step>,
    /// From the end of the trace back to it. Empty if there is none.
    pub cycle: Vec<Step>,
    pub is_shortest: bool,
    pub rest: Rest<Vec<Step>>,
}

/// Evidence that has been replayed against the model.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    pub trace: Vec<Label>,
    pub cycle: Vec<Label>,
    /// The initial state, then the one after each label of the trace and of the cycle.
    pub states: States,
    /// Whether the trace is known to be a shortest one for its purpose.
    pub is_shortest: bool,
    /// Whether the last state has no successor.
    pub ends_in_dead_end: bool,
    /// A subgraph has its states in the order in which the proof meets them, from 0.
    pub rest: Rest<Arc<Graph>>,
    /// The model's state for each of those, if they are at most a few thousand.
    pub subgraph_states: States,
}

impl Evidence {
    /// Of a path that a search has replayed.
    pub fn of_path(path: Path, is_shortest: bool, model: &dyn Model, budget: &Budget) -> Self {
        let Path { states, labels: trace } = path;
        let ends_in_dead_end = has_successors(model, states.get(trace.len()), budget) == Ok(false);
        Evidence { trace, states, is_shortest, ends_in_dead_end, ..Evidence::default() }
    }
}

impl Proof {
    /// Checks every step against a fresh expander.
    ///
    /// `row` gives the transitions of each source, in the model's order. Duplicates do not matter.
    pub fn replayed<Row: Iterator<Item = (Label, u32)>>(
        self,
        initial: u32,
        row: impl Fn(u32) -> Row,
        model: &dyn Model,
        budget: &Budget,
    ) -> Result<Evidence, Halt> {
        let states = replay_line(model, initial, [&self.trace, &self.cycle], &row, budget)?;
        let labels = |steps: &[Step]| array::collect(steps.iter().map(|step| step.label));
        let mut subgraph_states = States::default();
        let rest = match &self.rest {
            Rest::Nothing => Rest::Nothing,
            Rest::Unbuilt => Rest::Unbuilt,
            Rest::Built(branches) => {
                let steps = self.trace.iter().chain(&self.cycle).chain(branches);
                let subgraph;
                (subgraph, subgraph_states) = replay_subgraph(model, initial, steps, row, budget)?;
                Rest::Built(Arc::new(subgraph))
            }
        };
        let last = states.get(states.len() - 1);
        Ok(Evidence {
            trace: labels(&self.trace)?,
            cycle: labels(&self.cycle)?,
            ends_in_dead_end: has_successors(model, last, budget) == Ok(false),
            states,
            is_shortest: self.is_shortest,
            rest,
            subgraph_states,
        })
    }
}
