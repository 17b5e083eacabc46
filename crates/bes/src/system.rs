//! What a client gives the solver.

use karri_lts::Limit;

/// Variables are numbered below this.
pub const MAX_VARIABLES: usize = 1 << 31;

/// Equations on demand. Variables should be numbered densely, as the solver indexes by them.
pub trait System {
    type Error: From<Limit>;

    /// Appends the operands of a variable's equation. The solver asks once for each variable.
    ///
    /// With `None` the variable stays unknown, and no value that is found depends on it.
    fn equation(
        &mut self,
        variable: u32,
        operands: &mut Vec<Operand>,
    ) -> Result<Option<Equation>, Self::Error>;

    /// The memory that the system holds, which counts against the solver's budget.
    fn bytes(&self) -> usize {
        0
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Equation {
    pub operator: Operator,
    pub rank: Rank,
}

/// With no operand, `And` is true and `Or` is false.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    And,
    Or,
}

impl Operator {
    /// The value that a single operand can force.
    pub fn decisive(self) -> bool {
        self == Operator::Or
    }
}

/// The block of an equation. A lower rank is an outer fixed point, and rules a cycle that it is on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rank(u16);

impl Rank {
    /// The greatest fixed point at this level of nesting. It encloses the least one of its level.
    pub const fn greatest(level: u16) -> Rank {
        assert!(level < 1 << 15, "a system has fewer than 2^15 levels");
        Rank(2 * level)
    }

    pub const fn least(level: u16) -> Rank {
        Rank(Rank::greatest(level).0 + 1)
    }

    /// Also the value of a cycle that this rank rules.
    pub fn is_greatest(self) -> bool {
        self.0.is_multiple_of(2)
    }
}

/// A variable on the right of an equation, and whether it adds one to the depth of a proof.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Operand(u32);

impl Operand {
    #[inline]
    pub fn new(variable: u32, is_step: bool) -> Operand {
        assert!((variable as usize) < MAX_VARIABLES, "a system has fewer than 2^31 variables");
        Operand(variable << 1 | u32::from(is_step))
    }

    /// One that adds to the depth, such as a transition of a model.
    #[inline]
    pub fn step(variable: u32) -> Operand {
        Operand::new(variable, true)
    }

    /// One that does not.
    #[inline]
    pub fn free(variable: u32) -> Operand {
        Operand::new(variable, false)
    }

    #[inline]
    pub fn variable(self) -> u32 {
        self.0 >> 1
    }

    #[inline]
    pub fn is_step(self) -> bool {
        self.0 & 1 == 1
    }
}
