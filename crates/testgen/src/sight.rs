//! What each label of the model is to the tester and to the purpose.

use karri_lts::{Label, Labels, Relabel};
use karri_source::Diagnostic;
use karri_testcase::Direction;

use crate::tracker::Tracker;
use crate::{Purpose, Subject};

#[derive(Clone, Copy)]
pub struct Seen {
    /// In [`Sight::names`].
    pub shown: Label,
    pub is_input: bool,
    pub class: u32,
}

impl Subject<'_> {
    /// A label of the model after all hiding and renaming, in `names`.
    pub(crate) fn shown(&self, label: Label, names: &Labels) -> Result<Label, Diagnostic> {
        let is_hidden = self.model.labels().text(label).starts_with(self.hidden_mark);
        let label = if is_hidden { Label::INTERNAL } else { label };
        self.relabelling.relabel(label, self.model.labels(), names)
    }
}

pub struct Sight<'a> {
    pub subject: Subject<'a>,
    pub tracker: Tracker<'a>,
    /// The labels after hiding and renaming. One thread numbers them, so they have an order.
    pub names: Labels,
    /// By label of `names`.
    is_input: Vec<Option<bool>>,
    /// By label of the model.
    seen: Vec<Option<Seen>>,
}

fn slot<T: Clone>(list: &mut Vec<Option<T>>, label: Label) -> &mut Option<T> {
    list.resize(list.len().max(label.index() + 1), None);
    &mut list[label.index()]
}

impl<'a> Sight<'a> {
    pub fn new(subject: Subject<'a>, purpose: &'a Purpose) -> Self {
        let (tracker, names) = (Tracker::new(purpose), Labels::with_internal(subject.internal));
        Sight { subject, tracker, names, is_input: Vec::new(), seen: Vec::new() }
    }

    pub fn has_internal_steps(&self) -> bool {
        self.seen.iter().flatten().any(|seen| seen.shown == Label::INTERNAL)
    }

    /// Of a label of [`Self::names`] that has been met.
    #[inline]
    pub fn is_input(&self, shown: Label) -> bool {
        self.is_input.get(shown.index()) == Some(&Some(true))
    }

    /// Of a label of the model, if it has been met.
    #[inline]
    pub fn seen(&self, label: Label) -> Option<Seen> {
        *self.seen.get(label.index())?
    }

    #[inline]
    pub fn see(&mut self, label: Label) -> Result<Seen, Diagnostic> {
        match self.seen(label) {
            Some(seen) => Ok(seen),
            None => self.meet(label),
        }
    }

    #[cold]
    fn meet(&mut self, label: Label) -> Result<Seen, Diagnostic> {
        let Subject { model, hidden_mark, directions, .. } = self.subject;
        let shown = self.subject.shown(label, &self.names)?;
        let is_input = slot(&mut self.is_input, shown);
        if is_input.is_none() && shown != Label::INTERNAL {
            *is_input = Some(directions.of(&self.names.text(shown))? == Direction::Input);
        }
        let patterns =
            self.tracker.purpose.patterns.matching(label, model.labels(), Some(hidden_mark))?;
        let seen =
            Seen { shown, is_input: *is_input == Some(true), class: self.tracker.class(patterns) };
        Ok(*slot(&mut self.seen, label).insert(seen))
    }
}
