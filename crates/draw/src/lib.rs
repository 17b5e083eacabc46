//! Pictures of graphs.
//!
//! A [`Figure`] says what is drawn. A [`Drawing`] adds where, with the geometry of `arrange`, and
//! can be edited and [`Saved`]. It becomes a scene of `picture`, or a DOT file.

mod arrows;
mod dot;
mod drawing;
mod figure;
mod legend;
mod looks;
mod palette;
mod saved;
mod saving;
mod scene;

pub use arrows::Arrow;
pub use drawing::{Drawing, Method, Refusal};
pub use figure::{Figure, Kind, State, Step};
pub use karri_arrange::{Camera, Point, Point3};
pub use looks::{LABEL_FONT, STATE_FONT};
pub use saved::{Detour, LayoutError, Saved, SavedArrow, SavedState};
pub use scene::Accents;

/// The largest figure that is drawn.
pub const MOST_STATES: usize = 10_000;
pub const MOST_STEPS: usize = 60_000;
