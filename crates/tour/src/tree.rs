//! Shortest paths from the initial state.

use karri_lts::{Graph, Limit, array};

pub struct Tree {
    order: Vec<u32>,
    /// Per state, the source and the index of the step that leads to it.
    parents: Vec<Option<(u32, u32)>>,
}

impl Tree {
    pub fn of(graph: &Graph) -> Result<Self, Limit> {
        let (rows, initial) = (graph.rows(), graph.initial_state());
        let mut parents = array::collect(std::iter::repeat_n(None, rows.states()))?;
        let (mut order, mut next) = (vec![initial], 0);
        while let Some(&source) = order.get(next) {
            next += 1;
            for step in rows.row(source) {
                let target = rows.targets[step];
                if target != initial && parents[target as usize].is_none() {
                    parents[target as usize] = Some((source, step as u32));
                    order.push(target);
                }
            }
        }
        Ok(Tree { order, parents })
    }

    /// The states, the nearest first.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The source and the index of each step on the path to a state, the last first.
    pub fn way_back(&self, state: u32) -> impl Iterator<Item = (u32, u32)> {
        std::iter::successors(self.parents[state as usize], |step| self.parents[step.0 as usize])
    }
}
