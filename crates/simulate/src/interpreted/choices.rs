//! What a choice over values ranges over.
//!
//! A menu lists its values while they are few, so that only real moves show. Otherwise the choice is
//! an entry of its own. The values given to it are kept beside the state, and commit nothing.

use std::cell::{Cell, RefCell};

use karri_data::SortId;
use karri_lts::{Action, Budget, Halt, Relabel};
use karri_process::{Tuples, ValueChoice};

use super::Interpreted;
use super::menu::Menu;
use crate::State;

/// How many values the choices of a state may list in all.
const MAX_INSTANCES: usize = 20_000;
/// How many one of them may list: the first of these that keeps the state within that.
const MAX_LISTED: [usize; 3] = [4096, 16, 1];

/// What becomes of a choice that has too many values.
#[derive(Clone, Copy)]
pub(super) enum Unlisted<'a> {
    /// It takes the values in this label, and a few others.
    Guessed(&'a str),
    /// Past so many values it takes none, and is added to the list.
    Open(usize, &'a RefCell<Vec<ValueChoice>>),
}

impl<Function: Relabel> Interpreted<Function> {
    pub(super) fn choice_sorts(&self, choice: &ValueChoice) -> Vec<SortId> {
        choice.variables.iter().map(|&it| self.program().variables[it].sort).collect()
    }

    pub(super) fn choose(
        &self,
        state: &State,
        choice: ValueChoice,
        unlisted: Unlisted,
        budget: &Budget,
    ) -> Result<Tuples, Halt> {
        if let Some((_, values)) = state.chosen.iter().find(|it| it.0 == choice.place) {
            return Ok([values.clone()].into());
        }
        let (sorts, constraint) = (self.choice_sorts(&choice), &choice.constraint);
        match unlisted {
            Unlisted::Guessed(label) => {
                let offers: Vec<_> = Action::parts(label).1.collect();
                self.all_or_some(&sorts, constraint, &offers, budget)
            }
            Unlisted::Open(most, open) => {
                let listed = self.listed(&sorts, constraint, budget)?.filter(|it| it.len() <= most);
                open.borrow_mut().extend(listed.is_none().then_some(choice));
                Ok(listed.unwrap_or_default())
            }
        }
    }

    pub(super) fn in_menu<T, Error: From<Halt>>(
        &self,
        state: &State,
        budget: &Budget,
        work: impl FnOnce(&mut Menu<Function>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        for most in MAX_LISTED {
            let (open, instances) = (RefCell::default(), Cell::new(0));
            let is_too_large = || most > 1 && instances.get() > MAX_INSTANCES;
            let chooser = &mut |choice| {
                if is_too_large() {
                    return Ok(Tuples::default());
                }
                let tuples = self.choose(state, choice, Unlisted::Open(most, &open), budget)?;
                instances.set(instances.get() + tuples.len());
                Ok(tuples)
            };
            let situation = self.interpreter().situation(state.words(), chooser, budget)?;
            if !is_too_large() {
                return work(&mut Menu::new(self, situation, open.take(), budget));
            }
        }
        unreachable!("the last way is never too large")
    }
}
