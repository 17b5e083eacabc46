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
        self.map_terms(&mut |term| term.substitute(replace))
    }

    /// Replaces each side of each condition.
    pub(crate) fn map_terms(&self, replace: &mut impl FnMut(&Term) -> Term) -> Constraint {
        let mut each = |parts: &[Constraint]| {
            crate::deep(|| parts.iter().map(|part| part.map_terms(replace)).collect())
        };
        match self {
            Constraint::All(parts) => Constraint::All(each(parts)),
            Constraint::Any(parts) => Constraint::Any(each(parts)),
            Constraint::Holds(Condition { left, right, sort }) => Constraint::Holds(Condition {
                left: replace(left),
                right: replace(right),
                sort: *sort,
            }),
        }
    }

    /// How many variables, operations and parts of values it holds.
    pub fn size(&self) -> u64 {
        let sides = self.conditions().flat_map(|condition| [&condition.left, &condition.right]);
        let terms = sides.flat_map(Term::subterms);
        terms.map(|term| term.value().map_or(1, |value| value.parts().count() as u64)).sum()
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
