//! What is known about open inputs before they are enumerated.

use crate::{Condition, Term, VariableId};

/// Conditions under `and` and `or`. `All([])` is true and `Any([])` is false.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Constraint {
    Holds(Condition),
    All(Vec<Constraint>),
    Any(Vec<Constraint>),
}

impl Constraint {
    /// Replaces each variable.
    pub fn substitute(&self, replace: &mut impl FnMut(VariableId) -> Term) -> Constraint {
        let mut each = |parts: &[Constraint]| {
            crate::deep(|| parts.iter().map(|part| part.substitute(replace)).collect())
        };
        match self {
            Constraint::All(parts) => Constraint::All(each(parts)),
            Constraint::Any(parts) => Constraint::Any(each(parts)),
            Constraint::Holds(Condition { left, right, sort }) => Constraint::Holds(Condition {
                left: left.substitute(replace),
                right: right.substitute(replace),
                sort: *sort,
            }),
        }
    }

    /// Its variables in ascending order, each once.
    pub fn variables(&self) -> Vec<VariableId> {
        let mut variables: Vec<_> = self.conditions().flat_map(Condition::variables).collect();
        variables.sort_unstable();
        variables.dedup();
        variables
    }

    /// Each condition, from left to right.
    pub fn conditions(&self) -> impl Iterator<Item = &Condition> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            loop {
                match pending.pop()? {
                    Constraint::Holds(condition) => return Some(condition),
                    Constraint::All(parts) | Constraint::Any(parts) => {
                        pending.extend(parts.iter().rev());
                    }
                }
            }
        })
    }
}
