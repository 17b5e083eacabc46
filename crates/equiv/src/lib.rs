//! Comparison of two models.

mod comparison;
mod question;

pub use comparison::{Ability, Cause, Comparison, Halted, NoFormula, Reason, Side};
pub use question::{Method, Operand, Question, UnknownMethod};

/// A longer formula is left out of a [`Reason`].
pub const MAX_FORMULA_BYTES: usize = 1 << 16;
