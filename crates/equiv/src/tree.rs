//! Shortest paths from one state, through the states that have been expanded.

use karri_lts::{Label, Limit, array};

use crate::NONE;
use crate::space::{Space, Step};

pub struct Tree {
    /// Nearest first.
    states: Vec<u32>,
    /// Per state, its parent and the label from there.
    parents: Vec<(u32, Label)>,
}

impl Tree {
    pub fn new(space: &Space, root: u32) -> Result<Tree, Limit> {
        let mut parents = array::collect((0..space.len()).map(|_| (NONE, Label::INTERNAL)))?;
        let (mut states, mut next) = (vec![root], 0);
        while let Some(&state) = states.get(next) {
            next += 1;
            for step in &space.steps[space.known_row(state).unwrap_or_default()] {
                if step.target != root && parents[step.target as usize].0 == NONE {
                    parents[step.target as usize] = (state, step.label);
                    states.push(step.target);
                }
            }
        }
        Ok(Tree { states, parents })
    }

    /// Each step with its source, nearest first.
    pub fn steps(&self, space: &Space) -> impl Iterator<Item = (u32, Step)> {
        self.states.iter().flat_map(|&state| {
            let row = space.known_row(state).unwrap_or_default();
            space.steps[row].iter().map(move |&step| (state, step))
        })
    }

    /// The source and label of each step on the way to a state, from the last to the first.
    pub fn back_from(&self, state: u32) -> impl Iterator<Item = (u32, Label)> {
        let parent = |state: u32| Some(self.parents[state as usize]).filter(|it| it.0 != NONE);
        std::iter::successors(parent(state), move |&(state, _)| parent(state))
    }
}
