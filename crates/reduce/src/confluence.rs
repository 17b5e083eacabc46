//! Finds confluent internal steps (Groote and van de Pol, MFCS 2000).
//!
//! A set of internal steps is confluent if, for each `s -i-> t` in it and each other `s -b-> u`,
//! `t` has a step `b` to `u`, or to the target of a step of the set from `u`; or else `b` is
//! internal and `u -i-> t` is in the set. Such a step changes nothing that can be observed.
//!
//! One confluent step for each state is enough, so the largest set is found only as far as needed:
//! a step is checked when it is its state's first candidate, or when another's check rests on it.
//!
//! Invariant: the graph has no internal cycle and no duplicate transition.

use std::collections::VecDeque;

use karri_lts::{Budget, Columns, Limit, array};

use crate::rows::{NONE, Ranks, SortedRows, Step};

#[derive(Clone, Copy, PartialEq)]
enum Status {
    Unneeded,
    Assumed,
    Refuted,
}

/// A step of the set that must still commute with some steps beside it.
#[derive(Clone, Copy)]
struct Check {
    source: u32,
    /// Indices of steps. `other` is [`NONE`] for all of them.
    step: u32,
    other: u32,
}

struct Search {
    rows: SortedRows,
    status: Vec<Status>,
    /// Per state, the index of its first step that is not refuted.
    candidate: Vec<u32>,
    /// Per state, the step that last refuted one of its others, or [`NONE`]. It is tried first, so
    /// one that refutes all the steps of a hub does so in linear time.
    culprit: Vec<u32>,
    queue: VecDeque<Check>,
    /// Per step, a linked list of the checks that rest on it: the head, and the links.
    last_reliant: Vec<u32>,
    reliant: Vec<(Check, u32)>,
}

/// Per state, the target of its first confluent step, or [`NONE`].
pub fn confluent_successors(rows: &Columns, budget: &Budget) -> Result<Vec<u32>, Limit> {
    let held = 3 * rows.bytes() + 24 * rows.states();
    budget.afford(held)?;
    let mut search = Search {
        rows: SortedRows::new(rows, budget)?,
        status: array::collect(std::iter::repeat_n(Status::Unneeded, rows.transitions()))?,
        candidate: array::collect(rows.starts[..rows.states()].iter().copied())?,
        culprit: array::collect(std::iter::repeat_n(NONE, rows.states()))?,
        queue: VecDeque::new(),
        last_reliant: array::collect(std::iter::repeat_n(NONE, rows.transitions()))?,
        reliant: Vec::new(),
    };
    let mut work = 0;
    for state in 0..rows.states() as u32 {
        search.nominate(state);
        while let Some(check) = search.queue.pop_front() {
            work += search.run(check);
            if work > 1 << 14 {
                work = 0;
                budget.poll()?;
                budget.afford(held + 16 * (search.reliant.len() + search.queue.capacity()))?;
            }
            if search.reliant.len() + rows.transitions() >= NONE as usize {
                return Err(Limit::Memory);
            }
        }
    }
    let target = |step: usize| search.rows.steps[step].target;
    array::collect((0..rows.states() as u32).map(|it| search.chosen(it).map_or(NONE, target)))
}

impl Search {
    fn chosen(&self, state: u32) -> Option<usize> {
        let step = self.candidate[state as usize] as usize;
        (step < self.rows.indices(state).end && self.rows.steps[step].rank == Ranks::INTERNAL)
            .then_some(step)
    }

    /// Assumes the first internal step of `state` that is not refuted.
    fn nominate(&mut self, state: u32) {
        while let Some(step) = self.chosen(state) {
            if self.status[step] != Status::Refuted {
                return self.assume(state, step);
            }
            self.candidate[state as usize] += 1;
        }
    }

    fn assume(&mut self, source: u32, step: usize) {
        if self.status[step] == Status::Unneeded {
            self.status[step] = Status::Assumed;
            self.queue.push_back(Check { source, step: step as u32, other: NONE });
        }
    }

    /// Gives the number of steps that it looked at.
    fn run(&mut self, check: Check) -> usize {
        let step = check.step as usize;
        let others = match check.other {
            _ if self.status[step] == Status::Refuted => 0..0,
            NONE => self.rows.indices(check.source),
            other => other as usize..other as usize + 1,
        };
        let culprit = self.culprit[check.source as usize] as usize;
        let first = others.contains(&culprit).then_some(culprit);
        let mut work = 1;
        let failure =
            first.into_iter().chain(others.filter(|&other| other != culprit)).find(|&other| {
                work += 1;
                other != step && !self.commutes(Check { other: other as u32, ..check })
            });
        if let Some(other) = failure {
            self.culprit[check.source as usize] = other as u32;
            self.status[step] = Status::Refuted;
            let mut next = self.last_reliant[step];
            while let Some(&(check, previous)) = self.reliant.get(next as usize) {
                self.queue.push_back(check);
                next = previous;
            }
            self.nominate(check.source);
        }
        work
    }

    /// Whether two steps can meet again. If that takes a step of the set, the check rests on it.
    fn commutes(&mut self, check: Check) -> bool {
        let (rows, after) = (&self.rows, self.rows.steps[check.step as usize].target);
        let other = rows.steps[check.other as usize];
        if rows.find(after, other).is_some() {
            return true;
        }
        let internal_to = |target| rows.find(other.target, Step { rank: Ranks::INTERNAL, target });
        let is_possible = |step: &usize| self.status[*step] != Status::Refuted;
        let joining = (other.rank == Ranks::INTERNAL).then(|| internal_to(after)).flatten();
        let closing = joining.filter(is_possible).or_else(|| {
            let internal = rows.labelled(other.target, Ranks::INTERNAL);
            let mirrored = rows.labelled(after, other.rank);
            // Either side may be a hub, so the shorter is walked and the longer searched.
            if internal.len() <= mirrored.len() {
                let mirror = |step: usize| Step { target: rows.steps[step].target, ..other };
                internal.filter(is_possible).find(|&it| rows.find(after, mirror(it)).is_some())
            } else {
                mirrored.filter_map(|step| internal_to(rows.steps[step].target)).find(is_possible)
            }
        });
        let Some(closing) = closing else { return false };
        let previous =
            std::mem::replace(&mut self.last_reliant[closing], self.reliant.len() as u32);
        self.reliant.push((check, previous));
        self.assume(other.target, closing);
        true
    }
}

/// Follows each state's confluent successors to the end.
pub fn ends_of_paths(successors: &[u32]) -> Result<Vec<u32>, Limit> {
    let mut ends = array::collect(std::iter::repeat_n(NONE, successors.len()))?;
    let mut path = Vec::new();
    for mut state in 0..successors.len() {
        while ends[state] == NONE && successors[state] != NONE {
            path.push(state);
            state = successors[state] as usize;
        }
        if ends[state] == NONE {
            ends[state] = state as u32;
        }
        path.drain(..).for_each(|earlier| ends[earlier] = ends[state]);
    }
    Ok(ends)
}
