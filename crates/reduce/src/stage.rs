//! A graph on its way through the passes of a reduction, and where chosen states have gone.

use karri_lts::{Budget, Graph, Limit, array};
use karri_refine::{Bisimulation, Partition, Quotient};

use crate::rows::NONE;

pub struct Stage<'a> {
    pub graph: Graph,
    /// The present number of each state that is being followed, or [`NONE`] if it was dropped.
    pub followed: Vec<u32>,
    pub budget: &'a Budget,
}

impl Stage<'_> {
    pub fn size(&self) -> usize {
        self.graph.states() + self.graph.transitions()
    }

    /// Applies a pass that also gives each state's new number, or [`NONE`].
    pub fn renumber(
        mut self,
        pass: impl FnOnce(Graph, &Budget) -> Result<(Graph, Vec<u32>), Limit>,
    ) -> Result<Self, Limit> {
        let (graph, image) = pass(self.graph, self.budget)?;
        let kept = self.followed.iter_mut().filter(|state| **state != NONE);
        kept.for_each(|state| *state = image[*state as usize]);
        Ok(Stage { graph, ..self })
    }

    /// Applies a pass that keeps the numbers of states.
    pub fn rewrite(
        self,
        pass: impl FnOnce(Graph, &Budget) -> Result<Graph, Limit>,
    ) -> Result<Self, Limit> {
        Ok(Stage { graph: pass(self.graph, self.budget)?, ..self })
    }

    pub fn reachable(self) -> Result<Self, Limit> {
        let states = self.graph.states();
        match karri_refine::reachable(self.graph, self.budget)? {
            (graph, Some(kept)) if !self.followed.is_empty() => {
                let mut image = array::collect(std::iter::repeat_n(NONE, states))?;
                kept.into_iter().zip(0..).for_each(|(old, new)| image[old as usize] = new);
                Stage { graph, ..self }.renumber(|graph, _| Ok((graph, image)))
            }
            (graph, _) => Ok(Stage { graph, ..self }),
        }
    }

    pub fn minimise(self, relation: Bisimulation) -> Result<Self, Limit> {
        self.renumber(|graph, budget| karri_refine::minimise(graph, relation, budget).map(parts))
    }

    pub fn compress(self, keep_divergence: bool) -> Result<Self, Limit> {
        self.renumber(|graph, budget| {
            karri_refine::compress(graph, keep_divergence, budget).map(parts)
        })
    }

    /// Merges each class, without its inert steps. The graph must be a quotient already.
    pub fn merge(self, partition: &Partition) -> Result<Self, Limit> {
        if partition.count == self.graph.states() {
            return Ok(self);
        }
        self.renumber(|graph, budget| karri_refine::quotient(&graph, partition, budget).map(parts))
    }
}

fn parts(quotient: Quotient) -> (Graph, Vec<u32>) {
    (quotient.graph, quotient.class)
}
