//! The model's states, numbered as they are met, each with its row once that is asked for.

use std::ops::Range;

use karri_explore::{Counts, Explorer, path_through};
use karri_lts::{Budget, Halt, Label, Labels, Limit, Relabel};
use karri_reduce::Meter;
use karri_testcase::Direction;

use crate::tracker::Tracker;
use crate::{NONE, Purpose, Stop, Subject};

/// How many states are expanded at once.
const BATCH: usize = 256;
/// What the explorer holds for a state of a few words.
const BYTES_PER_STATE: usize = 48;

/// What a label of the model is to the tester and to the purpose.
#[derive(Clone, Copy)]
pub struct Seen {
    /// In [`Space::names`].
    pub shown: Label,
    pub is_input: bool,
    pub class: u32,
}

/// Where in the list of steps a state's internal ones start, then its visible ones, and their end.
#[derive(Clone, Copy)]
struct Row([u32; 3]);

const UNKNOWN: Row = Row([NONE; 3]);
const DUE: Row = Row([0; 3]);

pub struct Space<'a> {
    subject: Subject<'a>,
    budget: &'a Budget,
    explorer: Explorer<'a>,
    pub tracker: Tracker<'a>,
    pub meter: Meter,
    /// The labels after hiding and renaming. One thread numbers them, so they have an order.
    pub names: Labels,
    /// By label of `names`.
    is_input: Vec<Option<bool>>,
    /// By label of the model.
    seen: Vec<Option<Seen>>,
    rows: Vec<Row>,
    steps: Vec<(Label, u32)>,
    expanded: usize,
    due: Vec<u32>,
    targets: Vec<u32>,
}

impl<'a> Space<'a> {
    pub fn new(
        subject: Subject<'a>,
        purpose: &'a Purpose,
        budget: &'a Budget,
    ) -> Result<Self, Halt> {
        let (is_input, seen, steps, expanded, due, targets) = Default::default();
        Ok(Space {
            subject,
            budget,
            explorer: Explorer::new(subject.model, budget)?,
            tracker: Tracker::new(purpose),
            meter: Meter::new(budget.clone()),
            names: Labels::with_internal(subject.internal),
            rows: vec![UNKNOWN],
            is_input,
            seen,
            steps,
            expanded,
            due,
            targets,
        })
    }

    pub fn counts(&self) -> Counts {
        self.explorer.counts()
    }

    /// How many have been met.
    pub fn states(&self) -> usize {
        self.rows.len()
    }

    /// One more than the largest number of a step.
    pub fn step_count(&self) -> usize {
        self.steps.len()
    }

    pub fn has_seen_all(&self) -> bool {
        self.expanded == self.rows.len()
    }

    pub fn has_internal_steps(&self) -> bool {
        self.seen.iter().flatten().any(|seen| seen.shown == Label::INTERNAL)
    }

    /// Of a label of [`Self::names`] that has been met.
    #[inline]
    pub fn is_input(&self, shown: Label) -> bool {
        self.is_input.get(shown.index()) == Some(&Some(true))
    }

    /// Of a state that has been expanded.
    #[inline]
    pub fn internal_steps(&self, state: u32) -> Range<usize> {
        let Row([start, end, _]) = self.rows[state as usize];
        start as usize..end as usize
    }

    #[inline]
    pub fn visible_steps(&self, state: u32) -> Range<usize> {
        let Row([_, start, end]) = self.rows[state as usize];
        start as usize..end as usize
    }

    #[inline]
    pub fn step(&self, index: usize) -> (Seen, u32) {
        let (label, target) = self.steps[index];
        (self.seen[label.index()].expect("a row's labels have been seen"), target)
    }

    /// Notes that the next [`Self::expand`] is to give this state a row.
    #[inline]
    pub fn want(&mut self, state: u32) {
        let row = &mut self.rows[state as usize];
        if row.0[0] == NONE {
            *row = DUE;
            self.due.push(state);
        }
    }

    /// After an error, only the rows of earlier calls may be read.
    #[inline]
    pub fn expand(&mut self) -> Result<(), Stop> {
        if self.due.is_empty() {
            return Ok(());
        }
        let mut due = std::mem::take(&mut self.due);
        due.chunks(BATCH).try_for_each(|sources| self.expand_batch(sources))?;
        due.clear();
        self.due = due;
        Ok(())
    }

    fn expand_batch(&mut self, sources: &[u32]) -> Result<(), Stop> {
        self.explorer.expand(sources, true, &mut self.targets).map_err(|(halt, source)| {
            let source = halt.blames_state().then_some(source);
            Stop::Halted(halt, source)
        })?;
        for transition in 0..self.targets.len() {
            let label = self.explorer.successors().labels[transition];
            if !matches!(self.seen.get(label.index()), Some(Some(_))) {
                self.see(label)?;
            }
        }
        let new = self.explorer.counts().states as usize - self.rows.len();
        self.meter.hold(BYTES_PER_STATE * new + 8 * self.targets.len())?;
        self.meter.extend(&mut self.rows, std::iter::repeat_n(UNKNOWN, new))?;
        if self.steps.len() + self.targets.len() >= NONE as usize {
            return Err(Limit::Memory.into());
        }
        self.steps.try_reserve(self.targets.len()).map_err(|_| Limit::Memory)?;
        let (successors, mut start) = (self.explorer.successors(), 0);
        for (&source, &end) in sources.iter().zip(&successors.ends) {
            let (first, mut visible) = (self.steps.len(), self.steps.len());
            for transition in std::mem::replace(&mut start, end)..end {
                let (label, last) = (successors.labels[transition], self.steps.len());
                self.steps.push((label, self.targets[transition]));
                if self.seen[label.index()].is_some_and(|it| it.shown == Label::INTERNAL) {
                    self.steps.swap(visible, last);
                    visible += 1;
                }
            }
            self.rows[source as usize] =
                Row([first, visible, self.steps.len()].map(|it| it as u32));
        }
        self.expanded += sources.len();
        Ok(())
    }

    fn shown(&self, label: Label) -> Result<Label, Stop> {
        let Subject { model, hidden_mark, relabelling, .. } = self.subject;
        let is_hidden = model.labels().text(label).starts_with(hidden_mark);
        let label = if is_hidden { Label::INTERNAL } else { label };
        Ok(relabelling.relabel(label, model.labels(), &self.names)?)
    }

    #[cold]
    fn see(&mut self, label: Label) -> Result<(), Stop> {
        let (Subject { model, hidden_mark, directions, .. }, shown) =
            (self.subject, self.shown(label)?);
        let is_input = self.meter.slot(&mut self.is_input, shown.index() as u32, None)?;
        if is_input.is_none() && shown != Label::INTERNAL {
            *is_input = Some(directions.of(&self.names.text(shown))? == Direction::Input);
        }
        let is_input = *is_input == Some(true);
        let patterns = &self.tracker.purpose.patterns;
        let class =
            self.tracker.class(patterns.matching(label, model.labels(), Some(hidden_mark))?);
        *self.meter.slot(&mut self.seen, label.index() as u32, None)? =
            Some(Seen { shown, is_input, class });
        Ok(())
    }

    /// The labels of a path from the initial state, as reports show them.
    pub fn trace_to(&self, state: u32) -> Option<Vec<String>> {
        let states = self.explorer.states_to(state);
        let path = path_through(states, |_, _| true, self.subject.model, self.budget).ok()?;
        let shown = |label| self.shown(label).ok().map(|it| self.names.table().shown(it).into());
        path.labels.into_iter().map(shown).collect()
    }
}
