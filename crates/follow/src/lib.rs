//! Follows visible labels through a model.
//!
//! A [`Follower`] holds the states that a model may be in after some labels and silences. Its
//! `engine` asks each state for one label, so open inputs take their values from that label. On it
//! stand `line` and `branches`, which check traces, `repairs`, which explains an invalid one, and
//! `validation`, which checks the verdicts of tests.

mod allowed;
mod branches;
mod engine;
mod fields;
mod follower;
mod line;
mod open;
mod position;
mod repairs;
mod sides;
mod spelling;
#[cfg(test)]
mod tests;
mod validation;
mod walker;

pub use allowed::Allowed;
pub use branches::Branches;
pub use engine::Subject;
pub use follower::Follower;
pub use karri_testcase::Verdict;
pub use line::{Checked, Ending, Rejection, Step, Steps, WINDOW};
pub use position::Position;
pub use repairs::{Change, Repair, Repairs};
pub use spelling::{DEADLOCK, respelled};
pub use validation::{Flaw, Mistake, Move, Validation};
