//! What generators, validators and runners of tests share.
//!
//! A [`Suite`] holds tests as one graph of a tester's events. [`Directions`] tell which labels the
//! tester sends. A suite is stored as a graph, in the spellings of some [`Dialect`].

mod directions;
mod extraction;
mod meaning;
mod reading;
mod spelling;
mod suite;
mod ways;
mod writing;

#[cfg(test)]
mod tests;

pub use directions::{Direction, Directions};
pub use extraction::Extraction;
pub use meaning::is_test;
pub use spelling::{Dialect, SILENCE};
pub use suite::{Edge, Event, NodeId, Suite, Test, Verdict};
pub use ways::Ways;
