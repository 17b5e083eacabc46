//! What a state can do after internal steps, in terms of blocks of states.
//!
//! Each answer is the union of those of the state's internal successors and its own steps. It is
//! worked out on demand, shared through [`Sets`], and kept until a state that it names moves.
//!
//! Invariant: the graph has no internal cycle.

use karri_lts::{Budget, Columns, Label, Limit, array};
use karri_refine::components;

use crate::rows::internal_successors;
use crate::sets::{Set, Sets};

/// Not known, and neither is any answer that depends on it.
const STALE: Set = Set::MAX;
/// Dropped to save memory. It has not changed, so those that depend on it are still right.
const FORGOTTEN: Set = Set::MAX - 1;

/// Where a visible step may have internal steps around it.
#[derive(Clone, Copy, PartialEq)]
pub enum Padding {
    Before,
    BeforeAndAfter,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Question {
    /// The set of blocks that zero or more internal steps lead to.
    Drift,
    /// The map from each visible label's index to the blocks that it leads to, with padding.
    Offers,
}

pub struct Closure<'a> {
    pub sets: Sets<'a>,
    /// Per state. Changes must be followed by [`invalidate`](Self::invalidate).
    pub block: Vec<u32>,
    rows: &'a Columns,
    padding: Padding,
    /// Per question and state.
    answers: [Vec<Set>; 2],
    /// How many answers were worked out and steps read, as a measure of effort.
    steps_read: u64,
    stack: Vec<u32>,
    parts: Vec<Set>,
    own_steps: Vec<(u32, Set)>,
}

impl<'a> Closure<'a> {
    pub fn new(
        rows: &'a Columns,
        block: Vec<u32>,
        padding: Padding,
        other_bytes: usize,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let bytes = other_bytes + rows.bytes() + 16 * rows.states();
        budget.afford(bytes)?;
        let stale = || array::collect(std::iter::repeat_n(STALE, rows.states()));
        Ok(Closure {
            sets: Sets::new(bytes, budget),
            block,
            rows,
            padding,
            answers: [stale()?, stale()?],
            steps_read: 0,
            stack: Vec::new(),
            parts: Vec::new(),
            own_steps: Vec::new(),
        })
    }

    /// With a block per state, numbered so that internal steps lead to higher numbers.
    pub fn of_states(
        rows: &'a Columns,
        padding: Padding,
        other_bytes: usize,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let mut block = components(rows, |label| label == Label::INTERNAL, budget)?.component;
        block.iter_mut().for_each(|number| *number = rows.states() as u32 - 1 - *number);
        Closure::new(rows, block, padding, other_bytes, budget)
    }

    pub fn work(&self) -> u64 {
        self.steps_read + self.sets.work
    }

    pub fn answer(&mut self, question: Question, state: u32) -> Result<Set, Limit> {
        let known = self.answers[question as usize][state as usize];
        if known < FORGOTTEN {
            return Ok(known);
        }
        let floor = self.stack.len();
        self.stack.push(state);
        while let Some(&top) = self.stack[floor..].last() {
            let (answers, height) = (&self.answers[question as usize], self.stack.len());
            if answers[top as usize] < FORGOTTEN {
                self.stack.pop();
                continue;
            }
            let successors = internal_successors(self.rows, top);
            self.stack.extend(successors.filter(|&next| answers[next as usize] >= FORGOTTEN));
            if self.stack.len() == height {
                self.answers[question as usize][top as usize] = self.combine(question, top)?;
            }
        }
        Ok(self.answers[question as usize][state as usize])
    }

    /// `covered`, with every block that `state` reaches by internal steps, if it has such steps.
    pub fn cover(&mut self, covered: Set, state: u32) -> Result<Set, Limit> {
        if internal_successors(self.rows, state).next().is_none() {
            return Ok(covered);
        }
        let drift = self.answer(Question::Drift, state)?;
        self.sets.union(covered, drift)
    }

    /// The answer for a state, once its internal successors have theirs.
    fn combine(&mut self, question: Question, state: u32) -> Result<Set, Limit> {
        self.steps_read += 1 + self.rows.row(state).len() as u64;
        // Offers ask about drift meanwhile, which takes the lists that are left here.
        let mut own_steps = std::mem::take(&mut self.own_steps);
        if question == Question::Drift {
            self.parts.push(self.sets.singleton(self.block[state as usize])?);
        } else {
            for (label, target) in self.rows.successors(state) {
                let blocks = match self.padding {
                    _ if label == Label::INTERNAL => continue,
                    Padding::Before => self.sets.singleton(self.block[target as usize])?,
                    Padding::BeforeAndAfter => self.answer(Question::Drift, target)?,
                };
                own_steps.push((label.index() as u32, blocks));
            }
        }
        let answers = &self.answers[question as usize];
        self.parts.extend(internal_successors(self.rows, state).map(|next| answers[next as usize]));
        let answer = self.sets.union_all(&mut self.parts, &mut own_steps);
        self.own_steps = own_steps;
        answer
    }

    /// Drops the answers that name the old block of `moved`, and reports the states that had them.
    /// It stops at answers that were dropped before and not asked for since.
    pub fn invalidate(&mut self, moved: u32, reversed: &Columns, mut report: impl FnMut(u32)) {
        let visible_predecessors = |state| {
            let steps = reversed.successors(state).filter(|step| step.0 != Label::INTERNAL);
            steps.map(|(_, source)| source)
        };
        let mut offering = Vec::new();
        if self.padding == Padding::Before {
            offering.extend(visible_predecessors(moved));
        }
        self.stack.push(moved);
        for question in [Question::Drift, Question::Offers] {
            while let Some(state) = self.stack.pop() {
                let answer = &mut self.answers[question as usize][state as usize];
                if std::mem::replace(answer, STALE) != STALE {
                    report(state);
                    self.stack.extend(internal_successors(reversed, state));
                    if question == Question::Drift && self.padding == Padding::BeforeAndAfter {
                        offering.extend(visible_predecessors(state));
                    }
                }
            }
            self.stack.append(&mut offering);
        }
    }

    /// Frees all sets. Answers are worked out again when they are next needed.
    pub fn forget(&mut self) {
        self.sets.clear();
        self.answers.iter_mut().flatten().for_each(|answer| *answer = FORGOTTEN.max(*answer));
    }
}
