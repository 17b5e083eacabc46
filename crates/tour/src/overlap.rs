//! Greedy overlap: each transition with a unique sequence of its target, in as few steps as come.
//!
//! A stretch starts with a transition that is not checked yet, and a unique sequence follows. Each
//! transition of that sequence is checked too, if what comes after it agrees with a unique sequence
//! of its own target; that may lengthen the stretch. Where a state has several sequences, the
//! choice is put off until the stretch gets there, and falls on an unchecked transition.
//!
//! Long sequences overlap badly, but a plain tour may hold nearly all of them already. Its own
//! sequences are then the first stretches.

use std::cmp::Reverse;

use karri_lts::{Budget, Columns, Graph, Limit, array};

use crate::unique::{Rest, checked_by};
use crate::{Move, Stop, Tour, UniqueSequences};

/// A plain tour is built on if it leaves at most one transition in so many to be checked.
const FEW: usize = 3;

/// Runs of the graph, which a tour must take whole.
#[derive(Default)]
pub struct Stretches {
    steps: Vec<u32>,
    stretches: Vec<Stretch>,
}

struct Stretch {
    from: u32,
    to: u32,
    /// The index just past its last step.
    end: usize,
}

impl Stretches {
    /// The sequences of a tour.
    fn of(tour: &Tour, graph: &Graph, budget: &Budget) -> Result<Self, Limit> {
        budget.afford(8 * tour.steps as usize + 48 * graph.transitions())?;
        let (mut steps, mut stretches) = (array::with_capacity(tour.steps as usize)?, Vec::new());
        let (from, targets) = (graph.initial_state(), &graph.rows().targets);
        for step in tour.moves().chain([Move::Reset]) {
            match step {
                Move::Step(step) => steps.push(step),
                Move::Reset => {
                    let to = steps.last().map_or(from, |&last| targets[last as usize]);
                    stretches.push(Stretch { from, to, end: steps.len() });
                }
            }
            if steps.len() % (1 << 20) == 0 {
                budget.poll()?;
            }
        }
        Ok(Stretches { steps, stretches })
    }

    /// The sequences of a plain tour and what they check, unless that is too little.
    fn to_build_on(
        plain: Tour,
        graph: &Graph,
        unique: &UniqueSequences,
        budget: &Budget,
    ) -> Result<Option<(Self, Vec<bool>)>, Limit> {
        let (rows, stretches) = (graph.rows(), Stretches::of(&plain, graph, budget)?);
        let runs = (0..plain.sequences as u32).map(|number| stretches.get(number));
        let mut is_checked = checked_by(runs, rows, unique.bound, budget)?;
        let (mut due, mut left) = (0, 0);
        for (is_checked, &target) in is_checked.iter_mut().zip(&rows.targets) {
            let is_due = unique.length(target).is_some();
            *is_checked |= !is_due;
            (due, left) = (due + usize::from(is_due), left + usize::from(!*is_checked));
        }
        Ok((left <= due / FEW).then_some((stretches, is_checked)))
    }

    pub fn overlapped(
        graph: &Graph,
        unique: &UniqueSequences,
        plain: Option<Tour>,
        max_steps: u64,
        budget: &Budget,
    ) -> Result<Self, Stop> {
        let rows = graph.rows();
        let basis = plain.map(|plain| Self::to_build_on(plain, graph, unique, budget));
        let (Stretches { steps, mut stretches }, is_checked) = match basis.transpose()?.flatten() {
            Some(basis) => basis,
            None => (Stretches::default(), array::zeroed(rows.transitions())?),
        };
        // First those that no other stretch is likely to take in, then the longest.
        let rank = |((source, _, target), step): (_, u32)| {
            (unique.after(step).is_some(), Reverse(unique.length(target)), step, source)
        };
        let mut order: Vec<_> =
            rows.iter().zip(0u32..).filter(|it| !is_checked[it.1 as usize]).map(rank).collect();
        order.sort_unstable();
        let mut overlap = Overlap {
            rows,
            unique,
            is_checked,
            cursors: rows.starts.clone(),
            steps,
            owes_check: false,
        };
        for (.., step, from) in order {
            if overlap.is_checked[step as usize] {
                continue;
            }
            let (start, to) = (overlap.steps.len(), overlap.stretch_from(step));
            let end = overlap.steps.len();
            stretches.push(Stretch { from, to, end });
            if end as u64 > max_steps {
                return Err(Stop::TooLong(end as u64));
            } else if start >> 16 != end >> 16 {
                budget.poll()?;
                budget.afford(8 * end + 48 * rows.transitions())?;
            }
        }
        Ok(Stretches { steps: overlap.steps, stretches })
    }

    pub fn steps(&self) -> u64 {
        self.steps.len() as u64
    }

    /// The first and the last state of each.
    pub fn ends(&self) -> impl Iterator<Item = (u32, u32)> + Clone {
        self.stretches.iter().map(|stretch| (stretch.from, stretch.to))
    }

    pub fn get(&self, number: u32) -> &[u32] {
        let start = number.checked_sub(1).map_or(0, |before| self.stretches[before as usize].end);
        &self.steps[start..self.stretches[number as usize].end]
    }
}

struct Overlap<'a> {
    rows: &'a Columns,
    unique: &'a UniqueSequences,
    is_checked: Vec<bool>,
    /// Per state: no earlier transition is unchecked and starts a unique sequence.
    cursors: Vec<u32>,
    steps: Vec<u32>,
    /// Some unique sequence must follow the last step.
    owes_check: bool,
}

impl Overlap<'_> {
    /// Appends a stretch, and gives its last state.
    fn stretch_from(&mut self, first: u32) -> u32 {
        let mut position = self.steps.len();
        self.steps.push(first);
        loop {
            let step = self.steps[position] as usize;
            let target = self.rows.targets[step];
            position += 1;
            self.is_checked[step] = self.is_checked[step] || self.check(target, position);
            if position == self.steps.len() {
                if !std::mem::take(&mut self.owes_check) {
                    return target;
                }
                let (opening, rest) = self.opening(target);
                self.steps.push(opening);
                self.commit(rest);
            }
        }
    }

    /// Makes a unique sequence of the state start at that position, unless other steps are there.
    fn check(&mut self, state: u32, position: usize) -> bool {
        if self.unique.first_step(state).is_none() {
            return true;
        }
        let mut rest = Rest::ANY;
        for &step in &self.steps[position..] {
            let after = match self.unique.split(rest) {
                Some((expected, after)) => (expected == step).then_some(after),
                None => self.unique.after(step),
            };
            match after {
                None => return false,
                Some(Rest::NOTHING) => return true,
                Some(after) => rest = after,
            }
        }
        let is_possible = rest == Rest::ANY || !self.owes_check;
        if is_possible {
            self.commit(rest);
        }
        is_possible
    }

    fn commit(&mut self, mut rest: Rest) {
        while let Some((step, after)) = self.unique.split(rest) {
            self.steps.push(step);
            rest = after;
        }
        self.owes_check = rest == Rest::ANY;
    }

    /// One of the state's unique sequences. Each first step is tried once while it is
    /// unchecked, and after that the shortest way out is taken, so a stretch ends.
    fn opening(&mut self, state: u32) -> (u32, Rest) {
        let (cursor, end) = (&mut self.cursors[state as usize], self.rows.row(state).end as u32);
        let mut unchecked = (*cursor..end).filter(|&step| !self.is_checked[step as usize]);
        let found = unchecked.find_map(|step| Some((step, self.unique.after(step)?)));
        *cursor = found.map_or(end, |(step, _)| step + 1);
        found.or(self.unique.first_step(state)).expect("the state has a unique sequence")
    }
}
