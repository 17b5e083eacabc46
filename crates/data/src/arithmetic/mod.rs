//! Which operations are machine arithmetic, judged by their equations and never by their names.

use foldhash::HashMap;

use crate::{OperationId, Signature};

/// A binary operation on natural numbers, with its arguments `a` and `b` in order.
///
/// Outside the region where one is proven, only the equations say what happens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Primitive {
    Add,
    Multiply,
    /// `a` to the power `b`; 1 whenever `b` is 0.
    Power,
    /// `max (a - b, 0)`.
    Monus,
    /// Proven only where `a >= b`.
    Subtract,
    Minimum,
    Maximum,
    /// Rounds down. Proven only where `b != 0`.
    Divide,
    /// Proven only where `b != 0`.
    Remainder,
    /// Gives the constant `yes` where the relation holds, and the constant `no` elsewhere.
    Compare {
        relation: Relation,
        yes: OperationId,
        no: OperationId,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    Less,
    LessOrEqual,
    Equal,
    NotEqual,
    Greater,
    GreaterOrEqual,
}

/// The operations of a signature that are proven to be primitives.
#[derive(Clone, Debug, Default)]
pub struct Arithmetic {
    verdicts: HashMap<OperationId, Option<Primitive>>,
}

impl Arithmetic {
    pub fn recognise(_signature: &Signature) -> Arithmetic {
        Arithmetic::default()
    }

    pub fn get(&self, operation: OperationId) -> Option<Primitive> {
        self.verdicts.get(&operation).copied().flatten()
    }
}
