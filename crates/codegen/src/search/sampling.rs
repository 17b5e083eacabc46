//! One step at random, without computing the others.
//!
//! Rows are drawn until one fires, and a place is searched only once that is needed. Anything unusual,
//! such as a failure or a state without successors, is left to the whole expansion.

use std::ops::Range;

use foldhash::HashMap;
use karri_lts::Successors;

use super::tree::Set;
use super::{Outcome, QUICK_REWRITES, Worker};
use crate::compiled::Compiled;
use crate::plan::Row;

/// How often a choice over values is made at random before all its values are tried.
const GUESSES: usize = 8;

#[derive(Default)]
pub struct Sampling {
    /// Set while a state is sampled.
    dice: Option<u64>,
    /// Whether a choice over values takes just one of them.
    is_guessing: bool,
    /// Per transition, the rows that search the places of its moves.
    searches: Vec<Vec<usize>>,
    /// Per word of rows.
    kinds: Vec<Kinds>,
    /// Per enabled word, the rows that may still be drawn.
    untried: Vec<u64>,
    /// The enabled words before a guess.
    saved: Vec<u64>,
}

#[derive(Clone, Copy, Default)]
struct Kinds {
    merged: u64,
    wide: u64,
    /// Those that make no choice over values.
    simple_searches: u64,
}

#[inline(always)]
pub fn below(count: usize, dice: u64) -> usize {
    ((u128::from(dice) * count as u128) >> 64) as usize
}

impl Sampling {
    fn new(Compiled { plan, network, .. }: &Compiled) -> Self {
        let (mut of_place, mut kinds) =
            (HashMap::default(), vec![Kinds::default(); plan.filter.word_count()]);
        for (at, row) in plan.rows.iter().enumerate() {
            let (kinds, bit) = (&mut kinds[at / 64], 1 << (at % 64));
            match *row {
                Row::Search(place, _) => {
                    of_place.insert(place, at);
                    if network.closures[place].moves.iter().all(|&id| !network.moves[id].branches) {
                        kinds.simple_searches |= bit;
                    }
                }
                Row::Transition(index) if plan.transitions[index].wide => kinds.wide |= bit,
                Row::Transition(_) => kinds.merged |= bit,
            }
        }
        let searches = plan.transitions.iter().map(|transition| {
            let places = transition.moves.iter().map(|&id| network.moves[id].place);
            let mut rows: Vec<_> =
                places.filter_map(|place| of_place.get(&place).copied()).collect();
            rows.dedup();
            rows
        });
        Sampling { searches: searches.collect(), kinds, ..Self::default() }
    }

    #[inline(always)]
    pub fn is_on(&self) -> bool {
        self.dice.is_some()
    }

    #[inline(always)]
    fn throw(&mut self) -> Option<u64> {
        // The seed is fresh for each state, so Knuth's congruential generator is enough.
        let dice = self.dice.as_mut()?;
        *dice = dice.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        Some(*dice)
    }

    /// Set if a choice over values is to take one at random.
    #[inline(always)]
    pub fn value_dice(&mut self) -> Option<u64> {
        if self.is_guessing { self.throw() } else { None }
    }

    /// A number below `count`, while a state is sampled.
    #[inline(always)]
    pub fn roll(&mut self, count: usize) -> Option<usize> {
        Some(below(count, self.throw()?))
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
            self.sampling = Sampling::new(self.compiled);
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
        self.enter_world(state)?;
        self.list_rows();
        let mut has_missed = false;
        while let Some(row) = self.draw_row() {
            if self.try_row(row, some)? {
                break;
            }
            if !std::mem::replace(&mut has_missed, true) {
                self.search_all_simple_places()?;
            }
        }
        // The private worlds take the place of this one, so no other row can be drawn after them.
        self.sampling.dice = None;
        if self.closure.is_started() { self.expand_silent_worlds(some) } else { Ok(()) }
    }

    /// Where many rows are not ready, that is quicker than to find it out draw by draw.
    #[inline(always)]
    fn search_all_simple_places(&mut self) -> Outcome {
        for position in 0..self.enabled_words.len() {
            let word = self.enabled_words[position];
            let rows = self.enabled[word] & self.sampling.kinds[word].simple_searches;
            rows.members().try_for_each(|bit| self.search_once(64 * word + bit as usize))?;
        }
        Ok(())
    }

    #[inline(always)]
    fn search_once(&mut self, row: usize) -> Outcome {
        let Row::Search(place, cache) = &self.compiled.plan.rows[row] else { return Ok(()) };
        self.enabled[row / 64] &= !(1 << (row % 64));
        self.search(*place, cache)
    }

    /// A wide transition has a row for each move, but only the first stands for it.
    #[inline(always)]
    fn list_rows(&mut self) {
        let (plan, mut next_row) = (&self.compiled.plan, 0usize);
        self.sampling.untried.clear();
        for &word in &self.enabled_words {
            let Kinds { merged, wide, .. } = self.sampling.kinds[word];
            let (mut rows, mut wide) = (merged & self.enabled[word], wide & self.enabled[word]);
            loop {
                wide &= u64::MAX.unbounded_shl(next_row.saturating_sub(64 * word) as u32);
                let bit = wide.trailing_zeros() as usize;
                let (1.., Some(&Row::Transition(index))) = (wide, plan.rows.get(64 * word + bit))
                else {
                    break;
                };
                rows |= 1 << bit;
                next_row = plan.transitions[index].first_row + plan.transitions[index].moves.len();
            }
            self.sampling.untried.push(rows);
        }
    }

    #[inline(always)]
    fn draw_row(&mut self) -> Option<usize> {
        let mut count = 0;
        for (rows, &word) in self.sampling.untried.iter_mut().zip(&self.enabled_words) {
            *rows &= self.enabled[word] | self.sampling.kinds[word].wide;
            count += rows.count_ones() as usize;
        }
        let mut rank = self.sampling.roll(count)?;
        for (rows, &word) in self.sampling.untried.iter_mut().zip(&self.enabled_words) {
            if let Some(later) = rank.checked_sub(rows.count_ones() as usize) {
                rank = later;
                continue;
            }
            let bit = (0..rank).fold(*rows, |rest, _| rest & (rest - 1)).trailing_zeros();
            *rows ^= 1 << bit;
            return Some(64 * word + bit as usize);
        }
        None
    }

    /// Tells whether it fired.
    #[inline(always)]
    fn try_row(&mut self, row: usize, some: &mut Successors) -> Outcome<bool> {
        let plan = &self.compiled.plan;
        if let Some(plain) = plan.plain.get(row) {
            self.fire_plain(plain, some);
            return Ok(true);
        }
        let Row::Transition(index) = plan.rows[row] else { return Ok(false) };
        Ok(plan.transitions[index].branches && self.guess(index, some)?
            || self.search_and_fire(index, some)?)
    }

    /// What a search drops after a wrong guess may be ready all the same, so that is undone.
    #[inline(never)]
    fn guess(&mut self, index: usize, some: &mut Successors) -> Outcome<bool> {
        if !self.sampling.searches[index].iter().any(|&search| self.is_enabled(search)) {
            return Ok(false);
        }
        self.sampling.saved.clear();
        self.sampling.saved.extend(self.enabled_words.iter().map(|&word| self.enabled[word]));
        for _ in 0..GUESSES {
            self.sampling.is_guessing = true;
            let has_fired = self.search_and_fire(index, some);
            self.sampling.is_guessing = false;
            if has_fired? {
                return Ok(true);
            }
            let words = self.enabled_words.iter().zip(&self.sampling.saved);
            words.for_each(|(&word, &rows)| self.enabled[word] = rows);
        }
        Ok(false)
    }

    #[inline(always)]
    fn search_and_fire(&mut self, index: usize, some: &mut Successors) -> Outcome<bool> {
        let (plan, start) = (&self.compiled.plan, some.labels.len());
        let transition = &plan.transitions[index];
        for position in 0..self.sampling.searches[index].len() {
            let search = self.sampling.searches[index][position];
            if self.is_enabled(search) {
                self.search_once(search)?;
                if !transition.wide && !self.is_enabled(transition.first_row) {
                    return Ok(false);
                }
            }
        }
        match self.lanes[transition.first_row] {
            Some(fused) => self.fire_fused(fused, some)?,
            None if transition.wide => self.fire_wide(index, some)?,
            None => self.fire_merged(index, some)?,
        }
        Ok(some.labels.len() > start || self.closure.is_started())
    }

    #[inline(always)]
    fn is_enabled(&self, row: usize) -> bool {
        self.enabled[row / 64] >> (row % 64) & 1 == 1
    }
}
