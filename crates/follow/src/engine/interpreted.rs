//! A program that cannot be compiled.

use std::cell::OnceCell;
use std::sync::Arc;

use foldhash::HashMap;
use karri_codegen::Role;
use karri_data::{Constraint, Failure, SortId, Value};
use karri_lts::{Action, Budget, Halt, Model};
use karri_process::{Channel, Participant, Rendezvous, Situation, Tuples, ValueChoice};

use super::view::View;
use super::wish::Wish;
use super::{Data, Engine, Found, GUESSES, Offer};
use crate::open::Open;

pub struct Interpreting<'a> {
    wish: Wish<'a>,
    view: View<'a>,
    /// By channel, with and without offers.
    roles: HashMap<(Channel, bool), (Role, Arc<str>)>,
}

/// Gives the values of what the label does not fill.
struct Ranges<'a> {
    data: &'a Data,
    label: String,
    budget: &'a Budget,
    doubt: OnceCell<Halt>,
}

impl Ranges<'_> {
    fn of(
        &self,
        sorts: &[SortId],
        constraint: &Constraint,
        by: Participant,
    ) -> Result<Tuples, Halt> {
        let (program, domains) =
            (self.data.interpreter().program(), self.data.interpreter().domains());
        domains.candidates(&program.signature, sorts, constraint, self.budget).or_else(|failure| {
            let halt = failure.halt(&program.signature, program.behaviours[by.behaviour].span);
            if !matches!(failure, Failure::Unbounded(_) | Failure::TooMany(_)) {
                return Err(halt);
            }
            self.doubt.get_or_init(|| halt);
            let offers: Vec<_> = Action::parts(&self.label).1.collect();
            Ok(self.data.guessed((sorts, constraint), &offers, GUESSES, self.budget).into())
        })
    }
}

impl<'a> Interpreting<'a> {
    pub fn new(wish: Wish<'a>, view: View<'a>) -> Self {
        Interpreting { wish, view, roles: HashMap::default() }
    }

    fn meet(
        &mut self,
        situation: &mut Situation,
        (id, rendezvous): (usize, Rendezvous),
        ranges: &Ranges,
        found: &mut Found,
    ) -> Result<(), Halt> {
        let Rendezvous { channel, is_hidden, offers, inputs, constraint, participants } =
            rendezvous;
        let program = ranges.data.interpreter().program();
        let (gate, has_offers) = (program.channel_name(channel), !offers.is_empty());
        let (role, shown) = match is_hidden || channel == Channel::Internal {
            true => (Role::Hidden, Arc::default()),
            false => (self.roles.entry((channel, has_offers)))
                .or_insert_with(|| self.view.role(gate, has_offers))
                .clone(),
        };
        let sorts: Vec<_> = inputs.iter().map(|input| offers[input.0].0).collect();
        let has_failed = offers.iter().filter(|it| it.1.is_none()).count() > inputs.len();
        let tuples: Tuples = match (role, self.wish.text()) {
            (Role::Steered, Some(_))
                if *shown != *self.wish.gate() || offers.len() != self.wish.width() =>
            {
                return Ok(());
            }
            _ if inputs.is_empty() => [Vec::new()].into(),
            (Role::Steered, Some(_)) => {
                let values =
                    inputs.iter().zip(&sorts).map(|(it, &sort)| self.wish.value(it.0, sort));
                values.collect::<Option<Vec<Value>>>().into_iter().collect()
            }
            (Role::Steered, None) if !has_failed => {
                let names = inputs.iter().map(|it| program.variables[it.1].name.clone()).collect();
                let open = Open { gate: shown, offers, names, constraint };
                found.offers.push(Offer::Open(open.into()));
                return Ok(());
            }
            _ => ranges.of(&sorts, &constraint, participants[0])?,
        };
        for tuple in tuples.iter() {
            let Some(values) = situation.fill(id, tuple)? else { continue };
            let label = match role {
                Role::Hidden => self.view.internal.clone(),
                _ => self.view.shown(program.signature.label(gate, &values))?,
            };
            let is_needed = label.as_deref().is_none_or(|label| Some(label) == self.wish.text());
            let target = if is_needed { situation.target(id, values)? } else { Vec::new() };
            found.add(label.as_ref(), self.wish.text(), &target);
        }
        Ok(())
    }
}

impl Engine for Interpreting<'_> {
    fn initial(&mut self) -> Result<Vec<u64>, Halt> {
        self.wish.data.interpreter().initial(self.wish.budget)
    }

    fn seek(&mut self, label: Option<&str>) {
        self.wish.set(label);
    }

    fn expand(&mut self, state: &[u64], found: &mut Found) -> Result<(), Halt> {
        let (data, budget) = (&self.wish.data.clone(), self.wish.budget);
        let label = self.wish.text().unwrap_or_default().into();
        let (ranges, interpreter) =
            (Ranges { data, label, budget, doubt: OnceCell::new() }, data.interpreter());
        let chooser = &mut |choice: ValueChoice| {
            let sorts = choice.variables.iter().map(|&it| interpreter.program().variables[it].sort);
            ranges.of(&sorts.collect::<Vec<_>>(), &choice.constraint, choice.by)
        };
        let mut situation = interpreter.situation(state, chooser, budget)?;
        if let Some((_, fault)) = situation.faults().next() {
            return Err(Halt::Fault(fault.clone().into()));
        }
        for rendezvous in situation.rendezvous().enumerate().collect::<Vec<_>>() {
            self.meet(&mut situation, rendezvous, &ranges, found)?;
        }
        found.doubt = ranges.doubt.get().cloned();
        Ok(())
    }
}
