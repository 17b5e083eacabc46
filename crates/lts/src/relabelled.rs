//! Hiding and renaming, as a model that wraps a model.

use crate::{Budget, Expander, Explanation, Halt, Label, Labels, Model, States, Successors};

/// A model with each label replaced by a function of its text. To hide a label, give `i` for it.
///
/// Transitions that become equal are duplicates, which tools remove. Look for deadlocks in the
/// inner model: they are judged before `exit` is hidden.
pub struct Relabelled<'a, Rename> {
    inner: &'a dyn Model,
    rename: Rename,
    labels: Labels,
}

impl<'a, Rename: Fn(&str) -> String + Sync> Relabelled<'a, Rename> {
    /// `rename` is called once for each label on each thread, and never for `i`.
    pub fn new(inner: &'a dyn Model, rename: Rename) -> Self {
        Self { inner, rename, labels: Labels::default() }
    }

    fn renamed(&self, label: Label) -> Label {
        match label {
            Label::INTERNAL => label,
            _ => self.labels.intern(&(self.rename)(&self.inner.labels().text(label))),
        }
    }
}

impl<Rename: Fn(&str) -> String + Sync> Model for Relabelled<'_, Rename> {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn initial(&self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        self.inner.initial(budget)
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        Box::new(Renamer { model: self, inner: self.inner.expander(budget), known: Vec::new() })
    }

    fn explain(&self, state: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        let mut explanation = self.inner.explain(state, budget)?;
        explanation.steps.iter_mut().for_each(|step| step.label = self.renamed(step.label));
        Ok(explanation)
    }
}

struct Renamer<'a, Rename> {
    model: &'a Relabelled<'a, Rename>,
    inner: Box<dyn Expander + Send + 'a>,
    /// By inner label.
    known: Vec<Option<Label>>,
}

impl<Rename: Fn(&str) -> String + Sync> Expander for Renamer<'_, Rename> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        let start = successors.labels.len();
        let outcome = self.inner.expand(sources, successors);
        for label in &mut successors.labels[start..] {
            if self.known.len() <= label.index() {
                self.known.resize(label.index() + 1, None);
            }
            *label = *self.known[label.index()].get_or_insert_with(|| self.model.renamed(*label));
        }
        outcome
    }
}
