//! Where a model may be after the steps so far.

use std::borrow::Cow;
use std::collections::VecDeque;

use karri_lts::{Budget, Halt, Labels, Model};
use karri_testcase::{Direction, Directions};

use crate::engine::Subject;
use crate::position::{Position, Words};
use crate::spelling::{DEADLOCK, SILENCE, respelled};
use crate::walker::{Reach, Walker};

/// Once internal steps have proved endless, a step first searches so many states.
const NEAR: usize = 32;
/// How many steps it may then go back to search further, and how many words it keeps for each.
const MAX_BACK: usize = 64;
const MAX_KEPT_WORDS: usize = 1 << 14;

/// The set of states that a model may be in after some visible labels and silences.
///
/// A step is refused only if the model surely lacks it. Where a fault or a limit may hide it, that is
/// the error; a step that is found in spite of them is taken.
pub struct Follower<'a> {
    pub(crate) walker: Walker<'a>,
    is_in_capitals: bool,
    /// Those of a model that is no program.
    names: Option<&'a Labels>,
    has_judged_silence: bool,
    initial: Position,
    position: Position,
    next: Position,
    /// While the position is cut: the last steps, each with the position before it.
    past: VecDeque<(Position, String)>,
}

impl<'a> Follower<'a> {
    /// It starts in the initial state.
    pub fn new(
        subject: Subject<'a>,
        directions: &Directions,
        budget: &'a Budget,
    ) -> Result<Self, Halt> {
        let names =
            if let Subject::Model { model, .. } = &subject { Some(model.labels()) } else { None };
        let mut walker = Walker::new(subject, directions.clone(), budget)?;
        let (initial, (next, past)) = (walker.initial()?, Default::default());
        Ok(Follower {
            walker,
            is_in_capitals: false,
            has_judged_silence: false,
            names,
            position: initial.clone(),
            initial,
            next,
            past,
        })
    }

    pub fn of_model(
        model: &'a dyn Model,
        directions: &Directions,
        budget: &'a Budget,
    ) -> Result<Self, Halt> {
        Self::new(Subject::Model { model, is_finite: false }, directions, budget)
    }

    /// Whether labels are [`respelled`] before they are sought.
    pub fn in_capitals(self, is_in_capitals: bool) -> Self {
        Follower { is_in_capitals, ..self }
    }

    /// A label as the model would show it.
    #[inline]
    pub fn spelled<'t>(&self, label: &'t str) -> Cow<'t, str> {
        if self.is_in_capitals { respelled(label) } else { label.into() }
    }

    pub fn direction(&mut self, label: &str) -> Result<Direction, Halt> {
        self.walker.direction(&self.spelled(label))
    }

    /// Whether a graph has this very label, in any state.
    pub fn has_label(&self, label: &str) -> bool {
        self.names.is_some_and(|names| names.find(label).is_some())
    }

    /// The labels whose direction was asked for lately, in no order.
    pub fn met(&self) -> impl Iterator<Item = &str> {
        self.walker.sides.met()
    }

    /// Whether a step has claimed silence.
    pub fn has_judged_silence(&self) -> bool {
        self.has_judged_silence
    }

    pub fn position(&self) -> &Position {
        &self.position
    }

    pub fn restore(&mut self, position: &Position) {
        self.position.clone_from(position);
        self.past.clear();
    }

    /// Goes back to the initial state.
    pub fn reset(&mut self) {
        self.restore(&self.initial.clone());
    }

    /// Takes a visible label, [`SILENCE`] or [`DEADLOCK`]. If the model refuses it,
    /// or on an error, it stays where it was.
    pub fn step(&mut self, label: &str) -> Result<bool, Halt> {
        self.step_as_spelled(&self.spelled(label))
    }

    /// As [`Self::step`], for a label that must go one way. It gives the model's own spelling.
    pub fn step_as(&mut self, label: &str, way: Direction) -> Result<Option<String>, Halt> {
        let label = self.spelled(label);
        let is_label = ![SILENCE, DEADLOCK].contains(&&*label);
        let fits =
            is_label && self.walker.direction(&label)? == way && self.step_as_spelled(&label)?;
        Ok(fits.then(|| label.into()))
    }

    pub fn silence(&mut self) -> Result<bool, Halt> {
        self.step_as_spelled(SILENCE)
    }

    #[inline]
    pub(crate) fn step_as_spelled(&mut self, label: &str) -> Result<bool, Halt> {
        self.has_judged_silence |= label == SILENCE;
        self.walker.advance(&self.position, label, reach(&self.position), &mut self.next)?;
        if self.next.is_empty() && !(self.next.is_cut && self.search_further(label)?) {
            return self.next.certain().map(|()| false);
        }
        if self.next.is_cut {
            self.past.push_back((nearest(&self.position), label.into()));
            self.past.drain(..self.past.len().saturating_sub(MAX_BACK));
        }
        std::mem::swap(&mut self.position, &mut self.next);
        Ok(true)
    }

    /// The position after a step, which is empty if that is refused or in doubt.
    pub(crate) fn after(&mut self, from: &Position, step: &str) -> Result<Position, Halt> {
        let mut to = Position::default();
        self.walker.advance(from, step, reach(from), &mut to)?;
        Ok(to)
    }

    /// Takes the last steps again, with ever more internal ones, until the label can follow.
    #[cold]
    fn search_further(&mut self, label: &str) -> Result<bool, Halt> {
        let (horizon, mut most) = (self.walker.horizon, NEAR);
        while most < horizon {
            most = horizon.min(most * 8);
            let (mut back, allowance) = (0, self.walker.work + 4 * horizon as u64);
            while self.walker.work < allowance {
                if self.retry(back, label, Reach::Near(most))? {
                    return Ok(true);
                } else if back == self.past.len() {
                    break;
                }
                back = (2 * back).clamp(1, self.past.len());
            }
        }
        Ok(false)
    }

    fn retry(&mut self, back: usize, label: &str, reach: Reach) -> Result<bool, Halt> {
        let first = self.past.len() - back;
        let start = self.past.get(first).map_or(&self.position, |past| &past.0);
        let mut position =
            Position { words: start.words.clone(), is_cut: true, doubt: self.next.doubt.clone() };
        let mut passed = Vec::new();
        for (_, step) in self.past.range(first..) {
            let mut next = Position::default();
            self.walker.advance(&position, step, reach, &mut next)?;
            passed.push(nearest(&std::mem::replace(&mut position, next)));
        }
        self.walker.advance(&position, label, reach, &mut self.next)?;
        if self.next.is_empty() {
            return Ok(false);
        }
        self.past.range_mut(first..).zip(passed).for_each(|(past, new)| past.0 = new);
        self.position = position;
        Ok(true)
    }
}

#[inline]
pub(crate) fn reach(position: &Position) -> Reach {
    if position.is_cut { Reach::Near(NEAR) } else { Reach::Whole }
}

/// Its first states.
fn nearest(position: &Position) -> Position {
    let mut kept =
        Position { words: Words::default(), doubt: position.doubt.clone(), is_cut: true };
    for state in position.states() {
        kept.push(state);
        if kept.words.len() > MAX_KEPT_WORDS {
            break;
        }
    }
    kept
}
