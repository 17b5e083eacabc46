//! Tests an [`Implementation`]: by a [`Player`] of a suite, or [`online`] from a model.
//!
//! Neither knows of time or processes. A [`Program`] is the implementation that does, and a
//! [`Simulated`] graph is one that answers at once.
//!
//! Both assume queues between the two sides. An input may cross an output there, so a player waits
//! for silence before it sends, and an online run follows both orders. An implementation that
//! conforms never fails.

mod implementation;
mod junit;
mod online;
mod player;
#[cfg(unix)]
mod program;
mod run;
mod session;
mod simulated;
#[cfg(test)]
mod tests;

pub use implementation::{Due, Implementation, Mishap, Remains, Stop, Timing};
pub use junit::write_junit;
pub use online::online;
pub use player::{Exercise, Player};
#[cfg(unix)]
pub use program::Program;
pub use run::{Expected, Reason, Run, Step, printable};
pub use simulated::Simulated;
