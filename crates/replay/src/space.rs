//! The part of a model that has been seen. Several searches share it.

use std::ops::Range;

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::{Budget, Halt, Label, Limit, States};

use crate::walker::{Walker, own_halt};

/// With the tables that name it.
const BYTES_PER_STATE: usize = 120;

pub(crate) struct Space<'a> {
    pub walker: &'a mut dyn Walker,
    pub budget: &'a Budget,
    /// The initial one is the first.
    states: IndexSet<Box<[u64]>, RandomState>,
    /// They get a number only if they are tried.
    targets: States,
    rows: HashMap<(u32, Label), Range<usize>>,
    endings: HashMap<u32, Result<bool, Halt>>,
    words: usize,
}

impl<'a> Space<'a> {
    pub fn new(walker: &'a mut dyn Walker, budget: &'a Budget) -> Result<Self, Halt> {
        let states = IndexSet::from_iter([walker.initial()?.into()]);
        let (targets, rows, endings) = Default::default();
        Ok(Space { walker, budget, states, targets, rows, endings, words: 0 })
    }

    pub fn state(&self, number: u32) -> &[u64] {
        &self.states[number as usize]
    }

    /// Where a label leads, as indices for [`Self::target`].
    pub fn row(&mut self, state: u32, label: Label) -> Result<Range<usize>, Limit> {
        if let Some(row) = self.rows.get(&(state, label)) {
            return Ok(row.clone());
        }
        let start = self.targets.len();
        self.walker.targets(&self.states[state as usize], label, &mut self.targets)?;
        let row = start..self.targets.len();
        self.words += row.len() * (self.state(state).len() + 1);
        self.rows.insert((state, label), row.clone());
        Ok(row)
    }

    pub fn known_target(&self, index: usize) -> Option<u32> {
        self.states.get_index_of(self.targets.get(index)).map(|number| number as u32)
    }

    pub fn target(&mut self, index: usize) -> Result<u32, Limit> {
        if let Some(number) = self.known_target(index) {
            return Ok(number);
        } else if self.states.len() as u64 >= self.budget.max_states.min(u32::MAX.into()) {
            return Err(Limit::States);
        }
        Ok(self.states.insert_full(self.targets.get(index).into()).0 as u32)
    }

    pub fn doubt(&mut self, state: u32, label: Label) -> Result<Option<Halt>, Limit> {
        self.walker.doubt(&self.states[state as usize], label).map(own_halt).transpose()
    }

    /// Whether a state has no successor, unless something fails in it.
    pub fn is_dead_end(&mut self, state: u32) -> Result<Result<bool, Halt>, Limit> {
        if let Some(known) = self.endings.get(&state) {
            return Ok(known.clone());
        }
        let ending = match self.walker.menu(&self.states[state as usize]) {
            Ok(menu) => Ok(menu.is_empty()),
            Err(halt) => Err(own_halt(halt)?),
        };
        Ok(self.endings.entry(state).or_insert(ending).clone())
    }

    /// `more` is the bytes that a search holds beside this.
    pub fn poll(&self, more: usize) -> Result<(), Limit> {
        self.budget.poll()?;
        self.budget.afford(more + BYTES_PER_STATE * self.states.len() + 8 * self.words)
    }
}
