//! Graphs, search and bisimulation, written from their definitions and with no regard for speed.

mod bisimulation;
mod graph;
mod search;

pub use bisimulation::{difference, minimal_size, strongly_bisimilar};
pub use graph::NaiveGraph;
pub use search::{check_explanations, explore, explore_within};
