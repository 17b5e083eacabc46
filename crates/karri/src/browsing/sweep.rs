//! A breadth-first search that can be paused, so that no request waits for more than it needs.
//!
//! It numbers states as `generate` does. Where that stops at a run-time error, this goes on with
//! the next state.

use std::ops::Range;
use std::time::{Duration, Instant};

use karri_explore::Explorer;
use karri_lts::{Budget, Expander, Explanation, Halt, Labels, Limit, Model};

/// Few enough that a slow engine notices the time.
const BATCH: u32 = 64;

/// How far a search may go before it gives up.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Effort {
    /// In all, with those of earlier requests.
    pub states: u64,
    pub time: Duration,
}

impl Effort {
    /// For what the user did not ask for, and must not notice.
    pub const MOMENT: Effort = Effort { states: 1_000_000, time: Duration::from_millis(100) };
    /// For what has a lesser answer to fall back on.
    pub const TRACE: Effort = Effort { time: Duration::from_secs(5), ..Effort::SEARCH };
    pub const SEARCH: Effort = Effort { states: 20_000_000, time: Duration::from_secs(60) };
}

pub(crate) struct Sweep<'a> {
    pub explorer: Explorer<'a>,
    /// The first state that was not expanded.
    next: u32,
    targets: Vec<u32>,
}

impl<'a> Sweep<'a> {
    pub fn new(model: &'a dyn Model, budget: &'a Budget) -> Result<Self, Halt> {
        Ok(Sweep { explorer: Explorer::new(model, budget)?, next: 0, targets: Vec::new() })
    }

    pub fn is_over(&self) -> bool {
        u64::from(self.next) == self.explorer.counts().states
    }

    /// Goes on until `look` finds something, or else to the last state. `look` is also given the
    /// states that were just expanded, whose transitions the explorer holds.
    pub fn until<T>(
        &mut self,
        effort: Effort,
        mut look: impl FnMut(&Explorer, Range<u32>) -> Option<T>,
    ) -> Result<Option<T>, Limit> {
        let (started, mut expanded) = (Instant::now(), 0..0);
        loop {
            let found = look(&self.explorer, expanded);
            if found.is_some() || self.is_over() {
                return Ok(found);
            } else if self.explorer.counts().states > effort.states {
                return Err(Limit::States);
            } else if started.elapsed() > effort.time {
                return Err(Limit::Time);
            }
            expanded = self.advance()?;
        }
    }

    fn advance(&mut self) -> Result<Range<u32>, Limit> {
        let first = self.next;
        let end = first.saturating_add(BATCH).min(self.explorer.counts().states as u32);
        let sources: Vec<u32> = (first..end).collect();
        match self.explorer.expand(&sources, true, &mut self.targets) {
            Ok(()) => {
                self.next = end;
                Ok(first..end)
            }
            Err((Halt::Fault(_) | Halt::Cut(Limit::Step(_)), faulty)) => {
                self.next = faulty + 1;
                Ok(first..faulty)
            }
            Err((Halt::Cut(limit), unfinished)) => {
                self.next = unfinished;
                Err(limit)
            }
        }
    }
}

/// A model with another initial state.
pub(crate) struct Restarted<'a> {
    pub model: &'a dyn Model,
    pub start: &'a [u64],
}

impl Model for Restarted<'_> {
    fn labels(&self) -> &Labels {
        self.model.labels()
    }

    fn initial(&self, _: &Budget) -> Result<Vec<u64>, Halt> {
        Ok(self.start.to_vec())
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        self.model.expander(budget)
    }

    fn explain(&self, state: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        self.model.explain(state, budget)
    }
}
