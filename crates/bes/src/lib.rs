//! One solver for boolean equation systems: local and global, of any alternation, with evidence.
//!
//! A [`System`] numbers its variables as it meets them, and gives an equation when asked. The
//! [`Solver`] asks breadth-first, and passes each value back to the variables that use it, as in
//! Mateescu's CAESAR_SOLVE (STTT 2006). Whenever its work has doubled, it also solves the cycles
//! that no unexpanded variable can change. So an infinite system is decided if it has a finite
//! proof, of either value. The time is linear unless least and greatest fixed points share a cycle.
//!
//! Tested against nested fixed-point iteration on random systems, with the evidence checked apart.
//!
//! ```
//! use karri_bes::{Equation, Operand, Operator, Rank, Solver, System};
//! use karri_lts::{Budget, Limit};
//!
//! /// X(n) = X(n + 1) or n = 5, for every n.
//! struct Counter;
//!
//! impl System for Counter {
//!     type Error = Limit;
//!
//!     fn equation(&mut self, n: u32, operands: &mut Vec<Operand>) -> Result<Option<Equation>, Limit> {
//!         operands.extend((n != 5).then(|| Operand::step(n + 1)));
//!         let operator = if n == 5 { Operator::And } else { Operator::Or };
//!         Ok(Some(Equation { operator, rank: Rank::least(0) }))
//!     }
//! }
//!
//! let (mut solver, budget) = (Solver::default(), Budget::default());
//! assert_eq!(solver.solve(&mut Counter, 0, u64::MAX, &budget)?, Some(true));
//! assert_eq!(solver.evidence(true, &budget)?.height(0).map(|height| height.depth), Some(5));
//! # Ok::<(), Limit>(())
//! ```

mod arena;
mod evidence;
mod review;
mod solver;
mod system;

pub use evidence::{Evidence, Height};
pub use solver::Solver;
pub use system::{Equation, MAX_VARIABLES, Operand, Operator, Rank, System};

/// No variable, edge or number.
const NONE: u32 = u32::MAX;
