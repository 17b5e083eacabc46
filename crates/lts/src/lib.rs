//! Labelled transition systems: the [`Model`] trait, states, labels and budgets.

mod budget;
mod label;
mod model;
mod states;

pub use budget::{Budget, Limit, Progress};
pub use label::{Label, Labels};
pub use model::{Expander, ExplainedStep, Explanation, Halt, Model, Successors, UnitState};
pub use states::States;
