//! Terms, patterns and conditions.

use cranelift_entity::entity_impl;

use crate::{OperationId, Signature, SortId, Value};

/// A variable of whatever holds the term: an equation, a program or a network.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct VariableId(u32);
entity_impl!(VariableId, "variable");

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Term {
    Variable(VariableId),
    Value(Value, SortId),
    Apply(OperationId, Vec<Term>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Pattern {
    /// A variable that occurs twice on one left side must match equal values.
    Variable(VariableId),
    Constructor(OperationId, Vec<Pattern>),
}

/// Holds when both sides have the same value. The left is evaluated first.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Condition {
    pub left: Term,
    pub right: Term,
    pub sort: SortId,
}

impl Term {
    /// Applies an operation. A constructor of values gives a value, so literals stay flat.
    pub fn apply(signature: &Signature, operation: OperationId, arguments: Vec<Term>) -> Term {
        if signature.rank(operation).is_some()
            && let Some(fields) = arguments.iter().map(|term| term.value().cloned()).collect()
            && let Some(value) = Value::construct(signature, operation, fields)
        {
            return Term::Value(value, signature.operations[operation].result);
        }
        Term::Apply(operation, arguments)
    }

    pub fn value(&self) -> Option<&Value> {
        match self {
            Term::Value(value, _) => Some(value),
            _ => None,
        }
    }

    /// This term and all terms within it, from left to right.
    pub fn subterms(&self) -> impl Iterator<Item = &Term> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let term = pending.pop()?;
            if let Term::Apply(_, arguments) = term {
                pending.extend(arguments.iter().rev());
            }
            Some(term)
        })
    }

    /// Each occurrence of a variable, from left to right.
    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.subterms().filter_map(|term| match term {
            Term::Variable(variable) => Some(*variable),
            _ => None,
        })
    }

    /// Replaces each variable.
    pub fn substitute(&self, replace: &mut impl FnMut(VariableId) -> Term) -> Term {
        match self {
            Term::Variable(variable) => replace(*variable),
            Term::Value(..) => self.clone(),
            Term::Apply(operation, arguments) => crate::deep(|| {
                Term::Apply(*operation, arguments.iter().map(|t| t.substitute(replace)).collect())
            }),
        }
    }
}

impl Pattern {
    /// The term that it matches, with the same variables.
    pub fn term(&self, signature: &Signature) -> Term {
        match self {
            Pattern::Variable(variable) => Term::Variable(*variable),
            Pattern::Constructor(constructor, fields) => crate::deep(|| {
                let fields = fields.iter().map(|field| field.term(signature)).collect();
                Term::apply(signature, *constructor, fields)
            }),
        }
    }

    /// Each occurrence of a variable, from left to right.
    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Pattern::Variable(variable) => return Some(*variable),
                    Pattern::Constructor(_, fields) => pending.extend(fields.iter().rev()),
                }
            }
        })
    }

    /// Reads a pattern of a numeral sort as so many successors of a variable, or of zero.
    pub fn numeral(&self) -> (u64, Option<VariableId>) {
        let (mut successors, mut pattern) = (0, self);
        loop {
            match pattern {
                Pattern::Variable(variable) => return (successors, Some(*variable)),
                Pattern::Constructor(_, fields) if fields.is_empty() => return (successors, None),
                Pattern::Constructor(_, fields) => {
                    (successors, pattern) = (successors + 1, &fields[0])
                }
            }
        }
    }
}

impl Condition {
    pub fn variables(&self) -> impl Iterator<Item = VariableId> {
        self.left.variables().chain(self.right.variables())
    }
}
