//! The compiler's Petri net (Garavel and Sifakis, 1990), and its pictures.
//!
//! The compiler keeps its net structured: a tree of units, and trees of the actions that can meet.
//! [`Net::of`] multiplies those out into places and transitions. Where the paper gives a disable a
//! transition for each marking of its body, one transition here empties the body's unit.
//!
//! Tested by playing the token game of random programs against the interpreter.

mod arcs;
mod build;
mod captions;
mod dot;
mod meetings;
mod moves;
mod net;
mod rows;
mod scene;
mod tracks;
mod units;

pub use net::{Kind, Net, Part, Place, Transition, Unit};

/// The most that a net may have.
pub const MOST_TRANSITIONS: usize = 2000;

/// A net has more than [`MOST_TRANSITIONS`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TooLarge;
