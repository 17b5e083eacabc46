//! Whether a model can do all that a trace does.
//!
//! A *pair* is a node of the trace and a state of the model. Each step from its node is a *duty*,
//! which one step of the model must answer. A pair is taken to be good until one of its duties runs
//! out of answers; the duties that chose it then try their next. This is the local algorithm for
//! greatest fixed points of Liu and Smolka (1998). On a path it is a depth-first search that never
//! tries a pair twice, so the time is linear in the pairs that are met.
//!
//! Tested against the sets of states that each beginning of a trace reaches.

mod answers;
mod prospects;
mod reading;

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};
use karri_lts::{Label, Limit};

use crate::space::Space;
use crate::{Claim, Trace};

/// The height of a refutation that rests on a state whose steps are not all known.
const DOUBTFUL: u32 = u32::MAX;
const BYTES_PER_WORK: usize = 200;

/// What a run must do, beside the steps of the trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rules {
    /// The model may take any internal steps, and need not take the trace's.
    pub is_weak: bool,
    /// A preference for an end is a claim, and a cycle closes after one round.
    pub is_choosy: bool,
    /// Before any cycle, a state is tried only at the first step that reaches it. That overlooks
    /// runs, but no shortest one, and costs no more than the search that found it.
    pub is_shortest: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Pair {
    node: u32,
    state: u32,
    /// Where the cycle began, if it must end there.
    anchor: u32,
}

struct Standing {
    pair: Pair,
    /// Those that follow it are its other duties.
    first_duty: u32,
    /// The duty that has no answer.
    refuted_by: Option<u32>,
    /// The last of the duties that chose it.
    watcher: Option<u32>,
}

struct Duty {
    pair: u32,
    /// `None` for the claim at the end.
    step: Option<u32>,
    /// The pair's state, then those that internal steps reach, each with the index of its source.
    reached: Vec<(u32, u32)>,
    /// The index of the state to go on with, and how many of its steps were tried.
    cursor: (u32, u32),
    /// The current one. Once none is left, the one that got furthest.
    answer: Answer,
    furthest: (u32, Answer),
    previous_watcher: Option<u32>,
}

#[derive(Clone, Copy, Default)]
struct Answer {
    /// An index in `reached`.
    from: u32,
    pair: Option<u32>,
}

pub(crate) struct Game<'g, 'a> {
    trace: &'g Trace,
    space: &'g mut Space<'a>,
    rules: Rules,
    numbers: HashMap<Pair, u32>,
    pairs: Vec<Standing>,
    duties: Vec<Duty>,
    pending: VecDeque<u32>,
    /// The states in `reached`, by [`Self::owner`].
    seen: HashSet<(u64, u32)>,
    /// By state: the first step that reaches it.
    depths: HashMap<u32, u32>,
    is_divergent: Vec<bool>,
    is_visited: Vec<bool>,
    work: usize,
    /// The work at which it gives up. Each new node adds a little, up to `allowance` ahead.
    deadline: usize,
    allowance: usize,
}

/// Why a game has no result.
pub(crate) enum Stop {
    Tired,
    Cut(Limit),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Stop::Cut(limit)
    }
}

impl<'g, 'a> Game<'g, 'a> {
    pub fn play(
        trace: &'g Trace,
        space: &'g mut Space<'a>,
        rules: Rules,
        allowance: usize,
    ) -> Result<Self, Stop> {
        let is_divergent = if rules.is_weak { trace.divergent()? } else { Vec::new() };
        let is_visited = vec![false; trace.rows.states()];
        let (numbers, pairs, duties, pending, seen, depths) = Default::default();
        let mut game = Game {
            trace,
            space,
            rules,
            numbers,
            pairs,
            duties,
            pending,
            seen,
            depths,
            is_divergent,
            is_visited,
            work: 0,
            deadline: allowance,
            allowance,
        };
        if rules.is_shortest {
            game.find_depths()?;
        }
        game.number(Pair { node: trace.initial, state: 0, anchor: 0 })?;
        while game.is_won()
            && let Some(duty) = game.pending.pop_front()
        {
            game.settle(duty)?;
        }
        Ok(game)
    }

    pub fn is_won(&self) -> bool {
        self.pairs[0].refuted_by.is_none()
    }

    fn spend(&mut self) -> Result<(), Stop> {
        self.work += 1;
        if self.work > self.deadline {
            return Err(Stop::Tired);
        } else if self.work >= u32::MAX as usize || self.duties.len() >= u32::MAX as usize {
            return Err(Limit::States.into());
        }
        Ok(self.space.poll(self.work * BYTES_PER_WORK)?)
    }

    fn find_depths(&mut self) -> Result<(), Stop> {
        let mut layer = vec![0];
        self.depths.insert(0, 0);
        for step in 0..self.trace.stem() {
            for state in std::mem::take(&mut layer) {
                self.spend()?;
                for index in self.space.row(state, self.label(step))? {
                    let target = self.space.target(index)?;
                    if let Entry::Vacant(new) = self.depths.entry(target) {
                        new.insert(step + 1);
                        layer.push(target);
                    }
                }
            }
        }
        self.deadline = self.work.saturating_add(self.allowance);
        Ok(())
    }

    fn label(&self, step: u32) -> Label {
        self.trace.rows.labels[step as usize]
    }

    /// Whether the model stays where it is. It must move only along a cycle of internal steps.
    fn is_skipped(&self, step: u32) -> bool {
        self.rules.is_weak
            && self.label(step) == Label::INTERNAL
            && !self.is_divergent[self.trace.rows.targets[step as usize] as usize]
    }

    fn has_claim_at(&self, node: u32) -> bool {
        let claim = self.trace.claim();
        node == self.trace.stem()
            && claim != Claim::Nothing
            && (!claim.is_preference() || self.rules.is_choosy)
    }

    fn number(&mut self, pair: Pair) -> Result<u32, Stop> {
        let (next, first_duty) = (self.pairs.len() as u32, self.duties.len() as u32);
        let number = *self.numbers.entry(pair).or_insert(next);
        if number < next {
            return Ok(number);
        }
        if !std::mem::replace(&mut self.is_visited[pair.node as usize], true) {
            self.deadline =
                self.deadline.saturating_add(2).min(self.work.saturating_add(self.allowance));
        }
        self.spend()?;
        self.pairs.push(Standing { pair, first_duty, refuted_by: None, watcher: None });
        let steps = self.trace.rows.row(pair.node).map(|step| Some(step as u32));
        for step in steps.chain(self.has_claim_at(pair.node).then_some(None)) {
            self.pending.push_back(self.duties.len() as u32);
            let (reached, (cursor, answer, furthest)) = (vec![(pair.state, 0)], Default::default());
            let previous_watcher = None;
            self.duties.push(Duty {
                pair: number,
                step,
                reached,
                cursor,
                answer,
                furthest,
                previous_watcher,
            });
        }
        Ok(number)
    }

    /// Gives a duty an answer that still stands, or refutes its pair.
    fn settle(&mut self, id: u32) -> Result<(), Stop> {
        let own = self.duties[id as usize].pair as usize;
        if self.pairs[own].refuted_by.is_some() {
            return Ok(());
        }
        loop {
            let Duty { answer, .. } = self.duties[id as usize];
            if let Some(refutation) = answer.pair.and_then(|it| self.pairs[it as usize].refuted_by)
            {
                self.note(
                    id,
                    self.duties[refutation as usize].furthest.0.saturating_add(1),
                    answer,
                );
            }
            let Some(answer) = self.next_answer(id)? else { break };
            self.duties[id as usize].answer = answer;
            let Some(chosen) = answer.pair.map(|it| &mut self.pairs[it as usize]) else {
                return Ok(());
            };
            if chosen.refuted_by.is_none() {
                self.duties[id as usize].previous_watcher = chosen.watcher.replace(id);
                return Ok(());
            }
        }
        self.pairs[own].refuted_by = Some(id);
        let before = |watcher: &u32| self.duties[*watcher as usize].previous_watcher;
        for watcher in std::iter::successors(self.pairs[own].watcher, before) {
            self.pending.push_front(watcher);
        }
        Ok(())
    }

    /// Keeps an answer that failed, if no other got as far.
    fn note(&mut self, id: u32, height: u32, answer: Answer) {
        let furthest = &mut self.duties[id as usize].furthest;
        if height > furthest.0 {
            *furthest = (height, answer);
        }
    }
}
