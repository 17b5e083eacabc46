//! Reduction of graphs modulo bisimulations, simulations and traces.
//!
//! The entry points are `reduce(Graph, Reduction, wants_classes, &Budget) -> Result<Reduced, Limit>`
//! and `are_equivalent(Graph, [u32; 2], Relation, &Budget) -> Result<bool, Limit>`, which takes
//! every relation. Preorders are decided by a search of pairs, which is `karri_equiv`'s job.

mod classes;
mod relation;

use karri_lts::Graph;

pub use classes::Classes;
pub use relation::{Reduction, Relation, RelationError};

/// A reduced graph. It has only reachable states and no duplicate transition, and starts at 0.
#[derive(Clone, Debug)]
pub struct Reduced {
    pub graph: Graph,
    pub classes: Option<Classes>,
}
