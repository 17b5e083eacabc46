//! What generators, validators and runners of tests share.
//!
//! A [`Suite`] holds tests as one graph of a tester's events. [`Directions`] tell which labels the
//! tester sends.

mod directions;
mod suite;

pub use directions::{Direction, Directions};
pub use suite::{Edge, Event, NodeId, Suite, Test, Verdict};
