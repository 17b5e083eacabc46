//! Graphs, search, equivalences and logic, written from their definitions with no regard for speed.

mod bisimulation;
mod data;
mod graph;
pub mod ioco;
pub mod lnt;
mod logic;
pub mod ltl;
mod minimal;
mod relations;
mod search;
mod steps;

pub use bisimulation::{difference, minimal_size, strongly_bisimilar};
pub(crate) use graph::stored;
pub use graph::{INTERNAL, NaiveGraph};
pub use logic::{holds, holds_within, satisfying};
pub use minimal::minimal;
pub use relations::{Relation, are_related, classes, related};
pub use search::{check_explanations, explore, explore_within};
