//! `.seq` files: sequences, which all start in the initial state.
//!
//! In the simple format each line is a label, and the file is a graph. In the full format a line
//! may be a pattern. One scanner reads both.

mod graph;
mod item;
mod patterns;
mod runs;
mod scanner;
mod steps;
mod write;

pub use graph::read;
pub use item::{Item, Operator, Test};
pub use patterns::{Sequence, read_patterns};
pub use runs::{Run, Runs, read_runs};
pub use scanner::{CYCLE, DEADLOCK, SEPARATOR, START};
pub use steps::{Entry, StepReader};
pub use write::{Writer, spell};
