//! The model's states, numbered as they are met, each with its row once that is asked for.

use std::ops::Range;

use karri_explore::{Counts, Explorer, path_through};
use karri_lts::{Budget, Halt, Label, Limit};
use karri_reduce::Meter;

use crate::sight::{Seen, Sight};
use crate::{NONE, Purpose, Stop, Subject};

/// How many states are expanded at once.
const BATCH: usize = 256;
/// What the explorer holds for a state of a few words.
const BYTES_PER_STATE: usize = 48;

/// Where in the list of steps a state's internal ones start, then its visible ones, and their end.
#[derive(Clone, Copy)]
struct Row([u32; 3]);

const UNKNOWN: Row = Row([NONE; 3]);
const DUE: Row = Row([0; 3]);

pub struct Space<'a> {
    budget: &'a Budget,
    explorer: Explorer<'a>,
    pub sight: Sight<'a>,
    pub meter: Meter,
    /// What a sweep has explored, and whether that was every state.
    pub swept: Counts,
    pub is_swept_whole: bool,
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
        let (swept, is_swept_whole, steps, expanded, due, targets) = Default::default();
        Ok(Space {
            budget,
            explorer: Explorer::new(subject.model, budget)?,
            sight: Sight::new(subject, purpose),
            meter: Meter::new(budget.clone()),
            rows: vec![UNKNOWN],
            swept,
            is_swept_whole,
            steps,
            expanded,
            due,
            targets,
        })
    }

    /// Of the larger search.
    pub fn counts(&self) -> Counts {
        std::cmp::max_by_key(self.swept, self.explorer.counts(), |counts| counts.states)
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
        self.is_swept_whole || self.expanded == self.rows.len()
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
        (self.sight.seen(label).expect("a row's labels have been seen"), target)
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

    /// Expands a state, if it has been met.
    pub fn visit(&mut self, state: &[u64]) -> Result<(), Stop> {
        self.explorer.find(state).into_iter().for_each(|state| self.want(state));
        self.expand()
    }

    fn expand_batch(&mut self, sources: &[u32]) -> Result<(), Stop> {
        self.explorer.expand(sources, true, &mut self.targets).map_err(|(halt, source)| {
            let source = halt.blames_state().then_some(source);
            Stop::Halted(halt, source)
        })?;
        for &label in &self.explorer.successors().labels[..self.targets.len()] {
            self.sight.see(label)?;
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
                if self.sight.seen(label).is_some_and(|it| it.shown == Label::INTERNAL) {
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

    /// The labels of a path from the initial state, as reports show them.
    pub fn trace_to(&self, state: u32) -> Option<Vec<String>> {
        let (states, Sight { subject, names, .. }) = (self.explorer.states_to(state), &self.sight);
        let path = path_through(states, |_, _| true, subject.model, self.budget).ok()?;
        let shown =
            |label| subject.shown(label, names).ok().map(|it| names.table().shown(it).into());
        path.labels.into_iter().map(shown).collect()
    }
}
