//! A search for given actions, steered by a static distance. `docs/searching.md` is its manual.
//!
//! `pursuit` pairs each state with the number of goals that it has reached, and `search` looks for
//! a pair that has them all. `steering` orders the states by the distance of a `guide`. That is
//! one in a `relaxation`, which `units` builds for a compiled program and `parts` for a network of
//! graphs, or one in the `text` of an interpreted program. `shorten` then drops needless steps.
//!
//! Tested against a naive search, on random programs and networks.

mod guide;
mod judge;
mod parts;
mod pursuit;
mod relaxation;
mod reveal;
mod search;
mod shorten;
mod steering;
mod subject;
mod target;
mod text;
mod units;

pub use judge::Gates;
pub use reveal::MARK as HIDDEN_MARK;
pub use subject::{Source, Subject, gates, reach, revealed};
pub use target::Goals;
