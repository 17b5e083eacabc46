//! The single changes that make an invalid trace valid, after TETRA's error hypotheses.
//!
//! A change must lie at or before the first bad step. Each is a hypothesis that follows the rest of
//! the trace; most die within a step or two, and those that meet in one position go on as one. So
//! the trace is read once, and only a window of it is kept.
//!
//! Tested against trying every single change, on random models.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use indexmap::{IndexMap, IndexSet};
use karri_lts::{Action, Halt};

use crate::engine::Offer;
use crate::line::{Step, Steps, WINDOW};
use crate::{Follower, Position, fields};

/// How far back each round looks. A round that is not the first may be given up.
const ROUNDS: [usize; 5] = [2, 16, 64, 256, WINDOW];
/// An open input with no more values has them all tried. Any other has so many guesses.
const MAX_LISTED: usize = 256;
const GUESSES: usize = 64;
/// How many steps after a change lend their values to those guesses.
const HINTS: usize = 8;
/// The positions of the window may have so many words.
const MAX_WORDS: usize = 1 << 22;
/// So many positions follow the rest of the trace, however much work that is.
const ALWAYS_FOLLOWED: usize = 4;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The step should have this label, which has the same gate.
    WrongValue(String),
    /// The step should come after the next, which has this label.
    Swapped(String),
    /// This label should come before the step.
    Missing(String),
    /// The step should not be there.
    Extra,
    /// The step should have this label, which has another gate.
    WrongAction(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Repair {
    pub step: Step,
    pub change: Change,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Repairs {
    /// The nearest to the bad step come first. No two give the same trace.
    pub found: Vec<Repair>,
    /// The number of the first step at which changes were tried.
    pub first_step: u64,
    /// Set if the trace was not read to its end: the number of the last step that was.
    pub last_step: Option<u64>,
    /// Whether some changes were not tried, or not followed to the end.
    pub is_partial: bool,
}

/// Changes, each with the index of its step, by the position that they lead to.
type Hypotheses = IndexMap<Position, Vec<(usize, Change)>, foldhash::fast::FixedState>;

struct Search<'s, 'a> {
    follower: &'s mut Follower<'a>,
    /// The window, the bad step, and a few after it.
    steps: Vec<Step>,
    bad: usize,
    /// Before each of the last steps, up to the bad one.
    positions: VecDeque<Position>,
    is_partial: bool,
}

/// `steps` lead from `start` to the first bad one, which is their last.
pub(crate) fn find(
    follower: &mut Follower,
    start: &Position,
    steps: Vec<Step>,
    rest: &mut dyn Steps,
) -> Result<Repairs, Halt> {
    let (bad, positions) = (steps.len() - 1, VecDeque::new());
    let mut search = Search { follower, steps, bad, positions, is_partial: false };
    rest.hurry();
    search.read_ahead(rest)?;
    search.retrace(start)?;
    let (mut alive, mut first) = (Hypotheses::default(), bad + 1);
    let allowance = search.follower.walker.work + 4 * search.follower.walker.patience as u64;
    for (round, reach) in ROUNDS.into_iter().enumerate() {
        let start = bad - reach.min(search.positions.len() - 1);
        let Some(more) =
            search.sweep(start..first, if round == 0 { u64::MAX } else { allowance })?
        else {
            break;
        };
        more.into_iter()
            .for_each(|(position, changes)| alive.entry(position).or_default().extend(changes));
        first = start;
    }
    let (alive, last_step) = search.follow_rest(alive, rest)?;
    let mut changes: Vec<_> = alive.into_values().flatten().collect();
    changes.sort_by_cached_key(|(at, change)| (Reverse(*at), change.key(&search.steps[*at].label)));
    let repair = |(at, change): (usize, _)| Repair { step: search.steps[at].clone(), change };
    let (found, first_step) =
        (changes.into_iter().map(repair).collect(), search.steps[first].number);
    Ok(Repairs { found, first_step, last_step, is_partial: search.is_partial })
}

impl Change {
    /// Labels that are most like the step's own come first, then short ones, so that numbers ascend.
    fn key(&self, own: &str) -> (u8, usize, usize, String) {
        let (rank, label) = match self {
            Change::WrongValue(label) => (0, &**label),
            Change::Swapped(label) => (1, &**label),
            Change::Extra => (2, ""),
            Change::Missing(label) => (3, &**label),
            Change::WrongAction(label) => (4, &**label),
        };
        (rank, if rank == 0 { fields::distance(own, label) } else { 0 }, label.len(), label.into())
    }
}

impl Search<'_, '_> {
    fn read_ahead(&mut self, rest: &mut dyn Steps) -> Result<(), Halt> {
        for number in (self.steps[self.bad].number + 1..).take(HINTS) {
            let Some((label, line)) = rest.next()? else { break };
            self.steps.push(Step { number, line, label: self.follower.spelled(label).into() });
        }
        Ok(())
    }

    fn retrace(&mut self, start: &Position) -> Result<(), Halt> {
        self.positions.push_back(start.clone());
        let mut words = start.words.len();
        for step in &self.steps[..self.bad] {
            let next =
                self.follower.after(&self.positions[self.positions.len() - 1], &step.label)?;
            words += next.words.len();
            self.positions.push_back(next);
            while self.positions.len() > 1
                && (words > MAX_WORDS || self.positions.len() > WINDOW + 1)
            {
                words -= self.positions.pop_front().map_or(0, |it| it.words.len());
            }
        }
        Ok(())
    }

    /// Before the step with that index, if the trace as it is gets there.
    fn position(&self, at: usize) -> Option<&Position> {
        self.positions.get((at + self.positions.len()).checked_sub(self.bad + 1)?)
    }

    /// `None` if the step is refused, or in doubt.
    fn after(&mut self, from: &Position, label: &str) -> Result<Option<Position>, Halt> {
        let to = self.follower.after(from, label)?;
        self.is_partial |= to.is_empty() && to.doubt.is_some();
        Ok(Some(to).filter(|to| !to.is_empty()))
    }

    /// The changes at some steps that get through all known steps. `None` if the work runs out.
    fn sweep(&mut self, changed: Range<usize>, allowance: u64) -> Result<Option<Hypotheses>, Halt> {
        // Those that await this step, the next, and the one after that.
        let mut waiting: [Hypotheses; 3] = Default::default();
        for at in changed.start..self.steps.len() {
            if changed.contains(&at) {
                self.suppose(at, &mut waiting)?;
            }
            let label = self.steps[at].label.clone();
            for (position, changes) in std::mem::take(&mut waiting[0]) {
                if self.follower.walker.work > allowance {
                    return Ok(None);
                } else if self.position(at) != Some(&position)
                    && let Some(next) = self.after(&position, &label)?
                {
                    join(&mut waiting[1], next, changes);
                }
            }
            waiting.rotate_left(1);
        }
        Ok(waiting.into_iter().next())
    }

    /// Of the changes that give one trace, only the last is made.
    fn suppose(&mut self, at: usize, waiting: &mut [Hypotheses; 3]) -> Result<(), Halt> {
        let (from, label) =
            (self.position(at).expect("it is in the window").clone(), self.steps[at].label.clone());
        let next = self.steps.get(at + 1).map(|step| step.label.clone());
        if at == self.bad || next.as_ref() != Some(&label) {
            join(&mut waiting[1], from.clone(), vec![(at, Change::Extra)]);
        }
        if let Some(next) = next.filter(|next| *next != label)
            && let Some(between) = self.after(&from, &next)?
            && let Some(to) = self.after(&between, &label)?
        {
            join(&mut waiting[2], to, vec![(at, Change::Swapped(next))]);
        }
        for other in self.alternatives(at, &from)?.into_iter().filter(|other| *other != label) {
            let Some(to) = self.after(&from, &other)? else { continue };
            join(&mut waiting[0], to.clone(), vec![(at, Change::Missing(other.clone()))]);
            let is_same_gate = Action::first_word(&other) == Action::first_word(&label);
            let change = if is_same_gate { Change::WrongValue } else { Change::WrongAction };
            join(&mut waiting[1], to, vec![(at, change(other))]);
        }
        Ok(())
    }

    /// The labels that could come in place of a step.
    fn alternatives(&mut self, at: usize, from: &Position) -> Result<IndexSet<String>, Halt> {
        let near = self.steps[at..].iter().take(HINTS).chain(&self.steps[self.bad..]);
        let hints: Vec<_> = near.clone().flat_map(|step| Action::parts(&step.label).1).collect();
        let (offers, mut labels) = (self.follower.offers(from)?, IndexSet::new());
        self.is_partial |= offers.doubts.doubt.is_some();
        for offer in offers.all {
            let walker = &self.follower.walker;
            match (self.follower.labels_of(&offer, None, MAX_LISTED)?, &offer) {
                ((_, false), Offer::Open(open)) => {
                    self.is_partial = true;
                    let guesses = open.guesses(walker.data(), &hints, GUESSES, walker.budget);
                    if open.has_shape_of(&self.steps[at].label) {
                        let others = near.clone().map(|step| &step.label).chain(&guesses);
                        labels.extend(fields::variants(
                            &self.steps[at].label,
                            others.map(|it| &**it),
                        ));
                    }
                    labels.extend(guesses);
                    self.follower.walker.work += 2 * MAX_LISTED as u64;
                }
                ((all, _), _) => labels.extend(all),
            }
        }
        Ok(labels)
    }

    /// Also gives the number of the last step, if more may follow it.
    fn follow_rest(
        &mut self,
        alive: Hypotheses,
        rest: &mut dyn Steps,
    ) -> Result<(Hypotheses, Option<u64>), Halt> {
        let (mut alive, mut number) = (alive, self.steps[self.steps.len() - 1].number);
        let allowance = self.follower.walker.work + 4 * self.follower.walker.patience as u64;
        let mut next = Hypotheses::default();
        while !alive.is_empty() {
            let Some((label, _)) = rest.next()? else {
                return Ok((alive, Some(number).filter(|_| !rest.is_whole())));
            };
            if alive.len() > ALWAYS_FOLLOWED && self.follower.walker.work > allowance {
                alive.truncate(ALWAYS_FOLLOWED);
                self.is_partial = true;
            }
            let label = self.follower.spelled(label);
            for (position, changes) in alive.drain(..) {
                self.after(&position, &label)?
                    .into_iter()
                    .zip([changes])
                    .for_each(|(to, changes)| join(&mut next, to, changes));
            }
            std::mem::swap(&mut alive, &mut next);
            number += 1;
        }
        Ok((alive, None))
    }
}

fn join(hypotheses: &mut Hypotheses, position: Position, mut changes: Vec<(usize, Change)>) {
    let known = hypotheses.entry(position).or_default();
    if known.len() < changes.len() {
        std::mem::swap(known, &mut changes);
    }
    known.append(&mut changes);
}
