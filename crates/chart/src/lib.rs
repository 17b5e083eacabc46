//! Message sequence charts.
//!
//! A [`Chart`] is plain data that any tool may fill. [`Run`] fills one from a replay, and
//! [`Chart::pages`] draws it. Each step is a group with the tag `step`, and its number from 1.

mod columns;
mod lineage;
mod model;
mod page;
mod rows;
mod run;

pub use lineage::Moment;
pub use model::{Chart, End, Lifeline, Party, Role, Step};
pub use run::Run;

/// The processes of a run past so many share one lifeline.
pub const MOST_LIFELINES: usize = 200;
