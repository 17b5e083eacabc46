//! Hiding and renaming, as a model that wraps a model.

use std::ops::Deref;
use std::sync::{Mutex, PoisonError};

use karri_source::Diagnostic;

use crate::{Budget, Expander, Explanation, Halt, Label, Labels, Model, States, Successors};

/// A function on labels.
pub trait Relabel: Sync {
    /// What a label of the table `old` becomes, in the table `new`.
    fn relabel(&self, label: Label, old: &Labels, new: &Labels) -> Result<Label, Diagnostic>;
}

/// A function of the texts of visible labels. To hide a label, it gives `i`.
impl<Rename: Fn(&str) -> String + Sync> Relabel for Rename {
    fn relabel(&self, label: Label, old: &Labels, new: &Labels) -> Result<Label, Diagnostic> {
        Ok(if label == Label::INTERNAL { label } else { new.intern(&self(&old.text(label))) })
    }
}

/// A model with each label replaced. The function is called once for each label.
///
/// Transitions that become equal are duplicates, which tools remove. Look for deadlocks in the
/// inner model: they are judged before `exit` is hidden.
pub struct Relabelled<Inner, Function> {
    inner: Inner,
    function: Function,
    labels: Labels,
    known: Mutex<Known>,
}

/// By inner label.
#[derive(Default)]
struct Known(Vec<Option<Label>>);

impl Known {
    #[inline]
    fn get_or_try(
        &mut self,
        label: Label,
        compute: impl FnOnce() -> Result<Label, Halt>,
    ) -> Result<Label, Halt> {
        if let Some(&Some(known)) = self.0.get(label.index()) {
            return Ok(known);
        }
        self.0.resize(self.0.len().max(label.index() + 1), None);
        Ok(*self.0[label.index()].insert(compute()?))
    }
}

impl<'a, Rename: Fn(&str) -> String + Sync> Relabelled<&'a dyn Model, Rename> {
    /// `rename` is never called for the internal action. To hide a label, give `i` for it.
    pub fn new(inner: &'a dyn Model, rename: Rename) -> Self {
        Self::into_table(inner, rename, Labels::default())
    }
}

impl<Inner: Deref<Target: Model> + Sync, Function: Relabel> Relabelled<Inner, Function> {
    /// The new labels go to `labels`, which so decides how the internal action is spelled.
    pub fn into_table(inner: Inner, function: Function, labels: Labels) -> Self {
        Self { inner, function, labels, known: Mutex::default() }
    }

    pub fn inner(&self) -> &Inner {
        &self.inner
    }

    pub fn into_parts(self) -> (Inner, Function) {
        (self.inner, self.function)
    }

    pub fn function(&self) -> &Function {
        &self.function
    }

    /// What a label of the inner model becomes.
    pub fn renamed(&self, label: Label) -> Result<Label, Halt> {
        self.known.lock().unwrap_or_else(PoisonError::into_inner).get_or_try(label, || {
            let renamed = self.function.relabel(label, self.inner.labels(), &self.labels);
            renamed.map_err(|error| Halt::Fault(Box::new(error)))
        })
    }
}

impl<Inner: Deref<Target: Model> + Sync, Function: Relabel> Model for Relabelled<Inner, Function> {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn initial(&self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        self.inner.initial(budget)
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        let inner = self.inner.expander(budget);
        Box::new(Renamer { model: self, inner, known: Known::default() })
    }

    fn explain(&self, state: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        let mut explanation = self.inner.explain(state, budget)?;
        for step in &mut explanation.steps {
            step.label = self.renamed(step.label)?;
        }
        Ok(explanation)
    }
}

struct Renamer<'a, Inner, Function> {
    model: &'a Relabelled<Inner, Function>,
    inner: Box<dyn Expander + Send + 'a>,
    /// Spares this thread the model's lock.
    known: Known,
}

impl<Inner: Deref<Target: Model> + Sync, Function: Relabel> Expander
    for Renamer<'_, Inner, Function>
{
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        self.renaming(successors, |inner, successors| inner.expand(sources, successors))
    }

    fn sample(&mut self, source: &States, dice: u64, some: &mut Successors) -> Result<(), Halt> {
        self.renaming(some, |inner, some| inner.sample(source, dice, some))
    }
}

impl<Inner: Deref<Target: Model> + Sync, Function: Relabel> Renamer<'_, Inner, Function> {
    fn renaming(
        &mut self,
        successors: &mut Successors,
        append: impl FnOnce(&mut dyn Expander, &mut Successors) -> Result<(), Halt>,
    ) -> Result<(), Halt> {
        let start = successors.labels.len();
        let outcome = append(&mut *self.inner, successors);
        successors.abandon_source();
        for (transition, label) in successors.labels.iter_mut().enumerate().skip(start) {
            match self.known.get_or_try(*label, || self.model.renamed(*label)) {
                Ok(renamed) => *label = renamed,
                Err(halt) => {
                    // The source of this transition is the one that halts.
                    let closed = successors.ends.partition_point(|&end| end <= transition);
                    successors.ends.truncate(closed);
                    return Err(halt);
                }
            }
        }
        outcome
    }
}
