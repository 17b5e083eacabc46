//! Follows visible labels through a model.
//!
//! A [`Follower`] holds the states that a model may be in after some labels and silences. Its
//! `engine` asks each state for one label, so open inputs take their values from that label.

mod allowed;
mod engine;
mod follower;
mod open;
mod position;
mod spelling;
mod walker;

pub use allowed::Allowed;
pub use engine::Subject;
pub use follower::Follower;
pub use position::Position;
pub use spelling::{DEADLOCK, respelled};
