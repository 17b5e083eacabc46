//! Graphs, search and equivalences, written from their definitions and with no regard for speed.

mod bisimulation;
mod graph;
mod relations;
mod search;
mod steps;

pub use bisimulation::{difference, minimal_size, strongly_bisimilar};
pub(crate) use graph::stored;
pub use graph::{INTERNAL, NaiveGraph};
pub use relations::{Relation, are_related, classes, related};
pub use search::{check_explanations, explore, explore_within};
