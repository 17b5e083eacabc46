//! Tours of all the transitions of a graph.
//!
//! A shortest tour is a min-cost flow that says how often to repeat each transition, and an Euler
//! path through the result (Edmonds and Johnson's directed postman). To check states as well,
//! [`UniqueSequences`] are overlapped into *stretches*, and the same flow joins those.
//!
//! Every graph here must reach all its states from the initial one.

mod flow;
mod overlap;
mod rural;
#[cfg(test)]
mod tests;
mod tour;
mod tree;
mod unique;
mod walk;

pub use tour::{Objective, Stop, Tour};
pub use tree::Tree;
pub use unique::{Identity, UniqueSequences};
pub use walk::Move;
