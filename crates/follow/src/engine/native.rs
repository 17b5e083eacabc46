//! A compiled program.

use std::sync::Arc;

use foldhash::HashMap;
use karri_codegen::{Guesser, Met, NativeModel, Role, Steered};
use karri_data::{SortId, Value};
use karri_lts::{Action, Halt, Label, Model};

use super::view::{Shown, View};
use super::wish::Wish;
use super::{Engine, Found, GUESSES, Offer};
use crate::open::Open;

pub struct Native<'a> {
    model: &'a NativeModel,
    steered: Steered<'a>,
    wish: Wish<'a>,
    view: View<'a>,
    /// By rendezvous: its own gate, and the one that it shows.
    gates: Vec<(&'a str, Arc<str>)>,
    /// By gate, the rendezvous that run only when they are wanted.
    of_gate: HashMap<Arc<str>, Vec<(usize, &'a [SortId])>>,
    /// By label of the model's table, which only those without variables enter.
    shown: Vec<Option<Shown>>,
    values: Vec<Option<Value>>,
}

impl<'a> Native<'a> {
    pub fn new(model: &'a NativeModel, wish: Wish<'a>, view: View<'a>) -> Result<Self, Halt> {
        let (mut roles, mut gates, mut of_gate) = (vec![], vec![], HashMap::<_, Vec<_>>::default());
        for (index, (gate, sorts)) in model.rendezvous().enumerate() {
            let (role, shown) = match gate {
                Some(gate) => view.role(gate, !sorts.is_empty()),
                None => (Role::Hidden, "".into()),
            };
            if role == Role::Steered {
                of_gate.entry(shown.clone()).or_default().push((index, sorts));
            }
            roles.push(role);
            gates.push((gate.unwrap_or_default(), shown));
        }
        let (data, budget) = (wish.data.clone(), wish.budget);
        let guesser: Guesser = Box::new(move |sorts, constraint, label| {
            let offers: Vec<_> = Action::parts(label).1.collect();
            data.guessed((sorts, constraint), &offers, GUESSES, budget)
        });
        let steered = model.steered(&roles, guesser, budget)?;
        let shown = vec![Some(view.internal.clone())];
        Ok(Native { model, steered, wish, view, gates, of_gate, shown, values: Vec::new() })
    }
}

impl Engine for Native<'_> {
    fn initial(&mut self) -> Result<Vec<u64>, Halt> {
        self.steered.initial()
    }

    fn seek(&mut self, label: Option<&str>) {
        self.steered.seek(label);
        self.wish.set(label);
        for &(index, sorts) in self.of_gate.get(self.wish.gate()).into_iter().flatten() {
            if sorts.len() == self.wish.width() {
                self.values.clear();
                self.values
                    .extend(sorts.iter().enumerate().map(|(at, &it)| self.wish.value(at, it)));
                self.steered.want(index, &self.values);
            }
        }
    }

    fn expand(&mut self, state: &[u64], found: &mut Found) -> Result<(), Halt> {
        let Native { model, steered, wish, view, gates, shown, .. } = self;
        let doubts = steered.expand(state, |met, target| {
            match met {
                Met::Wanted => found.wanted.push(target),
                Met::Known(label) => {
                    found.add(known(shown, label, model, view)?.as_ref(), wish.text(), target)
                }
                Met::Valued(rendezvous, values) => {
                    let label = view.shown(wish.signature.label(gates[rendezvous].0, values))?;
                    found.add(label.as_ref(), wish.text(), target);
                }
            }
            Ok(())
        })?;
        (found.doubt, found.unlisted) = (doubts.of_targets, doubts.of_labels);
        if wish.text().is_none() {
            found.offers.extend(steered.opens().map(|open| {
                let karri_codegen::Open { rendezvous, offers, names, constraint } = open;
                let gate = gates[rendezvous].1.clone();
                Offer::Open(Box::new(Open { gate, offers, names, constraint }))
            }));
        }
        Ok(())
    }
}

#[inline]
fn known<'s>(
    shown: &'s mut Vec<Option<Shown>>,
    label: Label,
    model: &NativeModel,
    view: &mut View,
) -> Result<&'s Shown, Halt> {
    if shown.len() <= label.index() {
        shown.resize(label.index() + 1, None);
    }
    match &mut shown[label.index()] {
        Some(known) => Ok(known),
        unknown => Ok(unknown.insert(view.shown(model.labels().text(label).to_string())?)),
    }
}
