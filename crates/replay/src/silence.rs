//! The step `:DELTA:` in the trace of a test, which a state takes if it may stay silent.

use std::sync::Arc;

use foldhash::HashSet;
use karri_lts::{Budget, Halt, Label, Limit, States};
use karri_testcase::{Direction, Directions, SILENCE};

use crate::walker::{Walker, own_halt};
use crate::{Claim, Trace};

/// A silence that any state takes.
const ASSUMED: &str = ":DELTA: (assumed)";

pub(crate) fn is_silence(label: &str) -> bool {
    label == SILENCE || label == ASSUMED
}

impl Trace {
    pub fn has_silence(&self) -> bool {
        self.names.find(SILENCE).is_some_and(|label| self.rows.labels.contains(&label))
    }

    /// Whether one of its file's labels is an input.
    pub fn has_input(&self, directions: &Directions) -> bool {
        let mut labels = (1..self.names.count()).map(Label::from_index);
        labels.any(|label| is_input(directions, self.names.text(label)))
    }

    /// The same, with `:DELTA:` read as silence. Unless the inputs `are_known`, only a silence that
    /// ends a path is checked: a test goes on only after one that is allowed.
    pub fn with_silence(&self, directions: &Directions, are_known: bool) -> Result<Self, Limit> {
        let mut trace = self.clone();
        if !are_known && self.line.is_some() && self.knot().is_none() {
            let assumed = Arc::make_mut(&mut trace.names).intern(ASSUMED);
            let (mut labels, silence) = (self.rows.labels.to_vec(), self.names.find(SILENCE));
            let earlier = labels.iter_mut().rev().skip(1);
            earlier.filter(|label| Some(**label) == silence).for_each(|label| *label = assumed);
            trace = Trace::line(trace.names, &labels, None, Claim::Nothing)?;
        }
        Ok(Trace { directions: Some(directions.clone()), ..trace })
    }
}

fn is_input(directions: &Directions, label: &str) -> bool {
    matches!(directions.of(label), Ok(Direction::Input))
}

/// A model with a loop on each quiescent state.
pub(crate) struct Suspended<'a> {
    pub model: &'a mut dyn Walker,
    pub directions: &'a Directions,
    pub budget: &'a Budget,
}

impl Suspended<'_> {
    fn is_quiescent(&mut self, state: &[u64]) -> Result<bool, Limit> {
        let mut open = States::default();
        self.model.targets(state, Label::INTERNAL, &mut open)?;
        if open.is_empty() {
            let menu = self.model.menu(state).map(Some).or_else(|it| own_halt(it).map(|_| None))?;
            return Ok(menu.is_some_and(|it| it.iter().all(|it| is_input(self.directions, it))));
        }
        let (mut seen, mut next) = (HashSet::<Box<[u64]>>::default(), 0);
        while next < open.len() && open.get(next) != state {
            self.budget.poll()?;
            self.budget.afford(open.len() * (16 * state.len() + 64))?;
            let source: Box<[u64]> = open.get(next).into();
            if seen.insert(source.clone()) {
                self.model.targets(&source, Label::INTERNAL, &mut open)?;
            }
            next += 1;
        }
        Ok(next < open.len())
    }
}

impl Walker for Suspended<'_> {
    fn text(&self, label: Label) -> Arc<str> {
        self.model.text(label)
    }

    fn initial(&mut self) -> Result<Vec<u64>, Halt> {
        self.model.initial()
    }

    fn targets(&mut self, state: &[u64], label: Label, targets: &mut States) -> Result<(), Limit> {
        let text = self.text(label);
        if !is_silence(&text) {
            self.model.targets(state, label, targets)?;
        } else if &*text == ASSUMED || self.is_quiescent(state)? {
            targets.push(state);
        }
        Ok(())
    }

    fn doubt(&mut self, state: &[u64], label: Label) -> Option<Halt> {
        self.model.doubt(state, label)
    }

    fn menu(&mut self, state: &[u64]) -> Result<Vec<Arc<str>>, Halt> {
        self.model.menu(state)
    }
}
