//! Three-valued equality and pattern matching on values with holes.
//!
//! Each function adds to `needed` the holes that kept it from deciding.

use super::intervals::Interval;
use super::partial::{Hole, Partial};
use crate::{Pattern, Relation, VariableId};

/// `None` is unknown.
pub(super) type Truth = Option<bool>;

pub(super) type Bindings = Vec<Option<Partial>>;

pub(super) fn equal(left: &Partial, right: &Partial, needed: &mut Vec<Hole>) -> Truth {
    let truth = if let (Some(left), Some(right)) = (left.known(), right.known()) {
        Some(left == right)
    } else if let (Some(left), Some(right)) = (left.interval(), right.interval()) {
        left.compare(Relation::Equal, right)
    } else if let (Some(one), Some(other)) = (left.constructor(), right.constructor()) {
        let fields = left.fields().zip(right.fields());
        match one == other {
            true => crate::deep(|| all(fields.map(|(left, right)| equal(&left, &right, needed)))),
            false => Some(false),
        }
    } else {
        (is_inside(left, right) || is_inside(right, left)).then_some(false)
    };
    if truth.is_none() {
        needed.extend(left.hole().into_iter().chain(right.hole()));
    }
    truth
}

/// Whether `part` is a hole that `whole` holds under a constructor, so that it is always smaller.
fn is_inside(part: &Partial, whole: &Partial) -> bool {
    let (Partial::Unknown(_, hole @ Some(_)), Partial::Built(..)) = (part, whole) else {
        return false;
    };
    whole.holes().any(|inner| inner.hole() == *hole)
}

/// Variables under a constructor that is in doubt stay unbound.
pub(super) fn match_all(
    patterns: &[Pattern],
    values: impl Iterator<Item = Partial>,
    bindings: &mut Bindings,
    needed: &mut Vec<Hole>,
) -> Truth {
    let pairs = patterns.iter().zip(values);
    all(pairs.map(|(pattern, value)| match_one(pattern, value, bindings, needed)))
}

fn match_one(
    pattern: &Pattern,
    value: Partial,
    bindings: &mut Bindings,
    needed: &mut Vec<Hole>,
) -> Truth {
    let (expected, patterns) = match pattern {
        Pattern::Variable(variable) => return bind(*variable, value, bindings, needed),
        Pattern::Constructor(expected, patterns) => (*expected, patterns),
    };
    let truth = if let Some(interval) = value.interval() {
        let (successors, variable) = pattern.numeral();
        let successors = Interval::point(successors);
        match variable {
            None => interval.compare(Relation::Equal, successors),
            Some(variable) => {
                let rest = Partial::range(interval.lowered(successors), value.hole());
                let is_enough = interval.compare(Relation::GreaterOrEqual, successors);
                all([is_enough, bind(variable, rest, bindings, needed)])
            }
        }
    } else {
        match value.constructor() {
            Some(found) if found != expected => Some(false),
            Some(_) => crate::deep(|| match_all(patterns, value.fields(), bindings, needed)),
            None => None,
        }
    };
    if truth.is_none() {
        needed.extend(value.hole());
    }
    truth
}

fn bind(
    variable: VariableId,
    value: Partial,
    bindings: &mut Bindings,
    needed: &mut Vec<Hole>,
) -> Truth {
    match &mut bindings[variable.as_u32() as usize] {
        Some(bound) => equal(bound, &value, needed),
        unbound => {
            *unbound = Some(value);
            Some(true)
        }
    }
}

fn all(truths: impl IntoIterator<Item = Truth>) -> Truth {
    let mut conjunction = Some(true);
    for truth in truths {
        match truth {
            Some(true) => {}
            Some(false) => return Some(false),
            None => conjunction = None,
        }
    }
    conjunction
}
