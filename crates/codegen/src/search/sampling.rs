//! One step at random, without computing the others.
//!
//! Rows are drawn until one fires, and only the places of its moves are searched. Anything unusual,
//! such as a failure or a state without successors, is left to the whole expansion.

use std::ops::Range;

use foldhash::HashMap;
use karri_lts::Successors;

use super::{Outcome, QUICK_REWRITES, Worker};
use crate::compiled::Compiled;
use crate::plan::Row;

#[derive(Default)]
pub struct Sampling {
    /// Set while a state is sampled.
    dice: Option<u64>,
    /// Per transition, the rows that search the places of its moves.
    searches: Vec<Vec<usize>>,
    untried: Vec<u32>,
}

impl Sampling {
    /// A number below `count`, while a state is sampled.
    #[inline(always)]
    pub fn roll(&mut self, count: usize) -> Option<usize> {
        // The seed is fresh for each state, so Knuth's congruential generator is enough.
        let dice = self.dice.as_mut()?;
        *dice = dice.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        Some(((u128::from(*dice) * count as u128) >> 64) as usize)
    }

    /// All of a range, or one of it while a state is sampled.
    #[inline(always)]
    pub fn among(&mut self, all: Range<usize>) -> Range<usize> {
        match self.roll(all.len()) {
            Some(offset) => all.start + offset..all.end.min(all.start + offset + 1),
            None => all,
        }
    }
}

fn searches(Compiled { plan, network, .. }: &Compiled) -> Vec<Vec<usize>> {
    let rows = plan.rows.iter().enumerate().filter_map(|(index, row)| match row {
        Row::Search(place, _) => Some((*place, index)),
        Row::Transition(_) => None,
    });
    let rows: HashMap<_, _> = rows.collect();
    let of_moves = plan.transitions.iter().map(|transition| {
        let places = transition.moves.iter().map(|&id| network.moves[id].place);
        let mut found: Vec<_> = places.filter_map(|place| rows.get(&place).copied()).collect();
        found.dedup();
        found
    });
    of_moves.collect()
}

impl Worker<'_> {
    /// Tells whether it found a successor. If not, it has added nothing.
    pub(super) fn sample_quickly(
        &mut self,
        state: &[u64],
        dice: u64,
        some: &mut Successors,
    ) -> bool {
        if let [.., _, 0] = state {
            return false;
        }
        if self.sampling.searches.is_empty() {
            self.sampling.searches = searches(self.compiled);
        }
        self.context.adopt_stack();
        self.context.begin_state(QUICK_REWRITES);
        self.enumerations.forget_if_large();
        let start = some.labels.len();
        self.sampling.dice = Some(dice);
        let is_found = self.draw_rows(state, some).is_ok() && some.labels.len() > start;
        self.sampling.dice = None;
        if is_found {
            some.end_source();
        } else {
            some.abandon_source();
            self.closure.clear();
        }
        is_found
    }

    #[inline(always)]
    fn draw_rows(&mut self, state: &[u64], some: &mut Successors) -> Outcome {
        let (plan, start) = (&self.compiled.plan, some.labels.len());
        self.enter_world(state)?;
        self.sampling.untried.clear();
        for &word in &self.enabled_words {
            let mut rows = self.enabled[word];
            while rows != 0 {
                let row = 64 * word + rows.trailing_zeros() as usize;
                rows &= rows - 1;
                if !plan.searches.contains(&row) {
                    self.sampling.untried.push(row as u32);
                }
            }
        }
        while some.labels.len() == start && !self.sampling.untried.is_empty() {
            let drawn = self.sampling.roll(self.sampling.untried.len()).unwrap_or(0);
            let row = self.sampling.untried.swap_remove(drawn) as usize;
            self.fire_row(row, some)?;
            if self.closure.is_started() {
                // The private worlds take the place of this one, so no other row can be drawn.
                self.sampling.dice = None;
                return self.expand_silent_worlds(some);
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn fire_row(&mut self, row: usize, some: &mut Successors) -> Outcome {
        let plan = &self.compiled.plan;
        if let Some(plain) = plan.plain.get(row) {
            self.fire_plain(plain, some);
            return Ok(());
        }
        let Row::Transition(index) = plan.rows[row] else { return Ok(()) };
        for position in 0..self.sampling.searches[index].len() {
            let search = self.sampling.searches[index][position];
            if self.is_enabled(row)
                && self.is_enabled(search)
                && let Row::Search(place, cache) = &plan.rows[search]
            {
                self.disable(search);
                self.search(*place, cache)?;
            }
        }
        let transition = &plan.transitions[index];
        match self.lanes[row] {
            _ if !self.is_enabled(row) => Ok(()),
            Some(fused) => self.fire_fused(fused, some),
            None if !transition.wide => self.fire_merged(index, some),
            None => {
                let start = some.labels.len();
                self.fire_wide(index, some)?;
                if some.labels.len() == start {
                    (0..transition.moves.len())
                        .for_each(|at| self.disable(transition.first_row + at));
                }
                Ok(())
            }
        }
    }

    #[inline(always)]
    fn is_enabled(&self, row: usize) -> bool {
        self.enabled[row / 64] >> (row % 64) & 1 == 1
    }

    #[inline(always)]
    fn disable(&mut self, row: usize) {
        self.enabled[row / 64] &= !(1 << (row % 64));
    }
}
