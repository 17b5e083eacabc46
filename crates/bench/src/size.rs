//! The size of a graph, and the checks that make a time worth reporting.

use std::cmp::Ordering;
use std::fmt;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::family::Instance;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub struct Size {
    pub states: u64,
    pub transitions: u64,
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} states and {} transitions", self.states, self.transitions)
    }
}

impl Size {
    pub fn check_against_theory(self, instance: Instance) -> Result<()> {
        let family = instance.family;
        for (form, found, what) in [
            (family.states, self.states, "states"),
            (family.transitions, self.transitions, "transitions"),
        ] {
            let expected = form.map_or(found, |form| form(instance.size));
            ensure!(found == expected, "{instance} has {expected} {what}, but karri found {found}");
        }
        Ok(())
    }

    /// karri may merge states that have the same future, but must never have more than SPIN.
    pub fn check_against_spin(self, instance: Instance, spin: Size) -> Result<()> {
        let family = instance.family;
        let (states, transitions) =
            (compare(self.states, spin.states), compare(self.transitions, spin.transitions));
        let agrees = match states {
            Ordering::Equal if family.distinct_steps => transitions.is_eq(),
            Ordering::Equal => transitions.is_le(),
            // A closed form counts states of which no two can be merged.
            Ordering::Less => family.states.is_none() && transitions.is_le(),
            Ordering::Greater => false,
        };
        ensure!(agrees, "{instance}: karri found {self}, but SPIN found {spin}");
        Ok(())
    }
}

/// SPIN rounds its counts to eight digits.
fn compare(exact: u64, spin: u64) -> Ordering {
    let rounding = if spin < 100_000_000 { 0 } else { spin / 10_000_000 };
    if exact.abs_diff(spin) <= rounding { Ordering::Equal } else { exact.cmp(&spin) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn size((states, transitions): (u64, u64)) -> Size {
        Size { states, transitions }
    }

    fn agrees(instance: &str, karri: (u64, u64), spin: (u64, u64)) -> bool {
        size(karri).check_against_spin(instance.parse().unwrap(), size(spin)).is_ok()
    }

    #[test]
    fn karri_may_be_smaller_than_spin_but_not_larger() {
        assert!(agrees("filter:3", (10, 20), (10, 20)));
        assert!(agrees("filter:3", (9, 18), (10, 20)));
        assert!(!agrees("filter:3", (11, 20), (10, 20)));
        assert!(!agrees("filter:3", (9, 21), (10, 20)));
        assert!(!agrees("chain:3", (9, 18), (10, 20)));
    }

    #[test]
    fn only_counts_that_spin_rounds_may_differ() {
        assert!(agrees("filter:3", (10, 123_456_784), (10, 123_456_780)));
        assert!(!agrees("filter:3", (10, 12_345_679), (10, 12_345_678)));
    }

    #[test]
    fn equal_states_need_equal_transitions_unless_spin_counts_duplicates() {
        assert!(!agrees("filter:3", (10, 19), (10, 20)));
        assert!(agrees("window:1", (10, 19), (10, 20)));
    }

    #[test]
    fn closed_forms_must_be_met_exactly() {
        let check = |found| size(found).check_against_theory("chain:5".parse().unwrap());
        assert!(check((1024, 2304)).is_ok());
        assert!(check((1023, 2304)).is_err());
        assert!(check((1024, 2305)).is_err());
    }
}
