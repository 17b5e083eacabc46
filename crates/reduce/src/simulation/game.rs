//! Whether one state simulates another, for many such questions about one graph.
//!
//! A pair is assumed to hold until it is refuted. Each step of its lesser state relies on one
//! answer at a time, and moves to the next when that pair falls (Liu and Smolka, ICALP 1998).
//! Pairs are opened breadth first, so short refutations come early, and a pair on which nothing
//! relies any more is put aside. When no pair is left to open, those that are open support each
//! other and hold. Verdicts are kept for later questions.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use karri_lts::{Budget, Columns, Limit};

use super::summary::Summary;
use crate::rows::{NONE, SortedRows};

/// The work of looking a pair up, which is mostly cache misses.
const STEP_WORK: u64 = 32;

#[derive(Clone, Copy, PartialEq)]
enum Status {
    /// Undecided, and not needed at present.
    Idle,
    Queued,
    /// Each step has an answer, so far.
    Open,
    Holds,
    Fails,
}

struct Pair {
    /// The state to be simulated, and the one that is to simulate it.
    states: [u32; 2],
    status: Status,
    /// While it is open, its duties.
    duties: Range<u32>,
    /// The last duty that came to rely on it.
    last_reliant: u32,
    /// How many duties of open pairs rely on it.
    reliance: u32,
}

/// One step of a pair's lesser state, which the greater must answer.
#[derive(Clone, Copy)]
struct Duty {
    owner: u32,
    /// Indices of steps.
    challenge: u32,
    answer: u32,
    /// The pair of their targets, or [`NONE`] if the duty relies on nothing.
    relies_on: u32,
    /// The duty that came to rely on that pair before this one.
    previous: u32,
}

pub struct Game<'a> {
    /// Between questions, little brothers may be removed from it.
    pub rows: SortedRows,
    summaries: Vec<Summary>,
    table: HashTable<u32>,
    pairs: Vec<Pair>,
    duties: Vec<Duty>,
    /// The pairs that the present question has queued, and those of them that still wait.
    touched: Vec<u32>,
    queue: VecDeque<u32>,
    /// Pairs that fell, and pairs that are no longer needed, whose effects are yet to be drawn.
    fallen: Vec<u32>,
    released: Vec<u32>,
    /// The effort so far, in comparisons of summaries or the like.
    pub work: u64,
    /// What the caller holds meanwhile.
    pub other_bytes: usize,
    openings: usize,
    budget: &'a Budget,
}

impl<'a> Game<'a> {
    pub fn new(rows: &Columns, budget: &'a Budget) -> Result<Self, Limit> {
        let sorted = SortedRows::new(rows, budget)?;
        Ok(Game {
            summaries: Summary::of_states(rows, &sorted, budget)?,
            rows: sorted,
            table: HashTable::new(),
            pairs: Vec::new(),
            duties: Vec::new(),
            touched: Vec::new(),
            queue: VecDeque::new(),
            fallen: Vec::new(),
            released: Vec::new(),
            work: 0,
            other_bytes: 0,
            openings: 0,
            budget,
        })
    }

    pub fn summary(&self, state: u32) -> &Summary {
        &self.summaries[state as usize]
    }

    /// Whether `greater` simulates `lesser`, or nothing if the work passes `max_work` first.
    pub fn is_below(
        &mut self,
        [lesser, greater]: [u32; 2],
        max_work: u64,
    ) -> Result<Option<bool>, Limit> {
        let root = self.pair([lesser, greater]);
        self.need(root);
        while self.status(root) != Status::Fails
            && self.work <= max_work
            && let Some(pair) = self.queue.pop_front()
        {
            self.check_budget()?;
            match self.pairs[pair as usize].reliance {
                0 => self.pairs[pair as usize].status = Status::Idle,
                _ => self.open(pair),
            }
            self.draw_effects();
        }
        let verdict = match self.status(root) {
            Status::Fails => Some(false),
            _ => self.queue.is_empty().then_some(true),
        };
        for pair in self.touched.drain(..) {
            let pair = &mut self.pairs[pair as usize];
            (pair.last_reliant, pair.reliance, pair.duties) = (NONE, 0, 0..0);
            pair.status = match pair.status {
                Status::Open if verdict == Some(true) => Status::Holds,
                Status::Open | Status::Queued => Status::Idle,
                status => status,
            };
        }
        self.queue.clear();
        self.duties.clear();
        Ok(verdict)
    }

    fn check_budget(&mut self) -> Result<(), Limit> {
        self.openings += 1;
        if self.openings.is_multiple_of(1 << 8) {
            self.budget.poll()?;
        }
        // One opening adds at most a pair and a duty for each step.
        if self.pairs.len().max(self.duties.len()) + self.rows.steps.len() >= NONE as usize {
            return Err(Limit::Memory);
        }
        self.budget.afford(self.other_bytes + self.bytes())
    }

    pub fn bytes(&self) -> usize {
        let fixed = 2 * self.rows.bytes() + size_of_val(&self.summaries[..]);
        let pairs = size_of_val(&self.pairs[..]) + 16 * self.table.capacity();
        fixed + pairs + size_of_val(&self.duties[..]) + 8 * self.touched.len()
    }

    fn status(&self, pair: u32) -> Status {
        self.pairs[pair as usize].status
    }

    fn find(&self, states: [u32; 2]) -> Option<u32> {
        self.table.find(hash(states), |&pair| self.pairs[pair as usize].states == states).copied()
    }

    fn pair(&mut self, states: [u32; 2]) -> u32 {
        self.find(states).unwrap_or_else(|| {
            let (number, pairs) = (self.pairs.len() as u32, &mut self.pairs);
            let status = Status::Idle;
            pairs.push(Pair { states, status, duties: 0..0, last_reliant: NONE, reliance: 0 });
            self.table.insert_unique(hash(states), number, |&it| hash(pairs[it as usize].states));
            number
        })
    }

    /// Counts one more use of a pair, unless it is decided.
    fn need(&mut self, number: u32) -> bool {
        let pair = &mut self.pairs[number as usize];
        if pair.status == Status::Idle {
            pair.status = Status::Queued;
            self.queue.push_back(number);
            self.touched.push(number);
        }
        let is_undecided = matches!(pair.status, Status::Queued | Status::Open);
        pair.reliance += u32::from(is_undecided);
        is_undecided
    }

    fn open(&mut self, pair: u32) {
        let ([lesser, greater], start) = (self.pairs[pair as usize].states, self.duties.len());
        for challenge in self.rows.indices(lesser) {
            self.work += STEP_WORK;
            let step = self.rows.steps[challenge];
            if self.rows.find(greater, step).is_some() {
                continue;
            }
            let Some(answer) = self.answer(step.target, self.rows.labelled(greater, step.rank))
            else {
                self.duties.truncate(start);
                return self.refute(pair);
            };
            let challenge = challenge as u32;
            self.duties.push(Duty {
                owner: pair,
                challenge,
                answer,
                relies_on: NONE,
                previous: NONE,
            });
        }
        let duties = start as u32..self.duties.len() as u32;
        self.pairs[pair as usize].status = Status::Open;
        self.pairs[pair as usize].duties = duties.clone();
        duties.for_each(|duty| self.rely(duty));
    }

    /// The first of these steps whose target is not known to fall short of `lesser`.
    fn answer(&mut self, lesser: u32, mut steps: Range<usize>) -> Option<u32> {
        let summary = *self.summary(lesser);
        let answer = steps.find(|&step| {
            let greater = self.rows.steps[step].target;
            let is_plausible = summary.may_be_below(self.summary(greater));
            self.work += if is_plausible { STEP_WORK } else { 1 };
            is_plausible
                && self.find([lesser, greater]).is_none_or(|it| self.status(it) != Status::Fails)
        });
        answer.map(|step| step as u32)
    }

    fn rely(&mut self, number: u32) {
        self.work += STEP_WORK;
        let Duty { challenge, answer, .. } = self.duties[number as usize];
        let pair = self.pair([challenge, answer].map(|step| self.rows.steps[step as usize].target));
        if self.need(pair) {
            let duty = &mut self.duties[number as usize];
            duty.relies_on = pair;
            duty.previous = std::mem::replace(&mut self.pairs[pair as usize].last_reliant, number);
        }
    }

    fn refute(&mut self, pair: u32) {
        self.close(pair, Status::Fails);
        self.fallen.push(pair);
    }

    /// Ends a pair's duties.
    fn close(&mut self, pair: u32, status: Status) {
        self.pairs[pair as usize].status = status;
        for duty in std::mem::take(&mut self.pairs[pair as usize].duties) {
            let support = std::mem::replace(&mut self.duties[duty as usize].relies_on, NONE);
            if support != NONE {
                self.pairs[support as usize].reliance -= 1;
                self.released.push(support);
            }
        }
    }

    fn draw_effects(&mut self) {
        while let Some(pair) = self.fallen.pop() {
            let mut next = self.pairs[pair as usize].last_reliant;
            while next != NONE {
                let (number, duty) = (next, self.duties[next as usize]);
                next = duty.previous;
                if std::mem::replace(&mut self.duties[number as usize].relies_on, NONE) == NONE {
                    continue;
                }
                let step = self.rows.steps[duty.challenge as usize];
                let answers =
                    self.rows.labelled(self.pairs[duty.owner as usize].states[1], step.rank);
                match self.answer(step.target, duty.answer as usize + 1..answers.end) {
                    Some(answer) => {
                        self.duties[number as usize].answer = answer;
                        self.rely(number);
                    }
                    None => self.refute(duty.owner),
                }
            }
        }
        while let Some(pair) = self.released.pop() {
            if self.status(pair) == Status::Open && self.pairs[pair as usize].reliance == 0 {
                self.close(pair, Status::Idle);
            }
        }
    }
}

fn hash(states: [u32; 2]) -> u64 {
    FixedState::default().hash_one(u64::from(states[0]) << 32 | u64::from(states[1]))
}
