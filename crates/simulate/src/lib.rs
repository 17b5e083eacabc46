//! Step-by-step simulation, with open inputs and a tree of the paths tried.
//!
//! A [`Stepper`] is a model at source level: [`Interpreted`] for a program, and [`Explained`] for
//! any other model. A [`Session`] walks one, and remembers every path.

mod changes;
mod explained;
mod history;
mod interpreted;
mod moves;
mod processes;
mod saved;
mod search;
mod session;
mod stepper;

pub use explained::{Explained, Movers, Offers};
pub use history::{Node, NodeId};
pub use interpreted::{Changes, Evaluator, Interpreted};
pub use moves::{Input, Move, Values, listed};
pub use processes::{Item, Outline, Process};
pub use saved::{Resumed, is_saved_session};
pub use search::{Goal, Sought};
pub use session::{RandomEnd, Session, in_capitals};
pub use stepper::{Event, Given, Kind, Refusal, SourceAction, State, Step, Stepper, Wanted};
