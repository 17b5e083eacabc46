//! Sends while an output is allowed, and follows each order in which the two may have crossed.
//!
//! An observation fails only if no order allows it. If in some order the input comes where the
//! model does not take it, the race is *lost*: ioco then lets the program do anything, even crash.

use karri_follow::Position;
use karri_lts::{Halt, Limit};
use karri_testcase::Direction;
use rand::RngExt;

use super::{Online, SLOW};
use crate::session::{Entry, step_loosely};
use crate::{Due, Expected, Reason};

/// A race that is open for more steps, or in more ways, is given up.
const LONGEST: usize = 48;
const MOST_WAYS: usize = 64;
/// How many inputs may be under way when one more is sent without need.
const MOST_UNDER_WAY: usize = 2;
/// A silence that took the whole patience counts as so many delays.
const SLOW_SILENCE: u64 = 10;

/// One order of the steps since the race began.
#[derive(Clone)]
struct Way {
    position: Position,
    due: Due,
    /// How many of the race's inputs the program has taken.
    taken: usize,
    steps: Vec<Entry>,
}

impl Online<'_, '_> {
    /// Whether one order is left, which the model and the trace then follow. `place` is the start.
    pub(super) fn race(&mut self, input: String, place: u64) -> Result<bool, Reason> {
        match self.follow_race(input, place) {
            Err(Reason::Halted(Halt::Cut(Limit::Step(_)))) => Ok(false),
            other => other,
        }
    }

    fn follow_race(&mut self, input: String, place: u64) -> Result<bool, Reason> {
        let (mut sent, start) = (vec![input], self.way(0, Vec::new())?);
        let Some(mut ways) = self.spread(vec![start], &sent)? else { return Ok(false) };
        self.session.send(&sent[0])?;
        loop {
            // It has taken every input.
            let last = ways.last().expect("a way is left");
            self.model.restore(&last.position);
            self.session.reorder(&last.steps);
            if ways.len() == 1 || ways.len() > MOST_WAYS || last.steps.len() > LONGEST {
                return Ok(ways.len() == 1);
            }
            let has_room = sent.len() - ways[0].taken <= MOST_UNDER_WAY;
            // Waiting may cost a timeout.
            let chance = if last.due == Due::Silence { 0.8 } else { 0.5 };
            if (self.session.is_silent() || has_room && self.random.random_bool(chance))
                && let Some(input) = self.choose()?
            {
                sent.push(input);
                if let Some(next) = self.spread(ways.clone(), &sent)? {
                    ways = next;
                    self.session.send(&sent[sent.len() - 1])?;
                    continue;
                }
                sent.pop();
            }
            if self.session.is_silent() {
                return Ok(false);
            }
            // The program may have read an input early, and still owe an output from before it.
            let due = ways.iter().map(|way| way.due).min().expect("a way is left");
            let output = self.session.receive(due)?;
            if output.is_none() {
                let is_slow = self.session.was_slow();
                let delays = if is_slow { SLOW_SILENCE } else { 1 };
                self.delays_left = self.delays_left.saturating_sub(delays);
                self.weigh(place, if is_slow { 1.0 / SLOW } else { 1.0 });
            }
            self.session.note(output.as_deref());
            let left = self.observe(&ways, output.as_deref(), sent.len())?;
            let Some(next) = self.spread(left, &sent)? else { return Ok(false) };
            ways = next;
        }
    }

    /// One at the model's position.
    fn way(&mut self, taken: usize, steps: Vec<Entry>) -> Result<Way, Halt> {
        Ok(Way { position: self.model.position().clone(), due: self.place()?.due, taken, steps })
    }

    /// Lets the program take the inputs that wait, and sorts the ways by how many it has.
    /// `None` if the race is lost.
    fn spread(&mut self, mut ways: Vec<Way>, sent: &[String]) -> Result<Option<Vec<Way>>, Halt> {
        let mut spread = Vec::<Way>::new();
        while let Some(way) = ways.pop() {
            if spread.iter().any(|it| it.taken == way.taken && it.position == way.position) {
                continue;
            }
            if let Some(input) = sent.get(way.taken) {
                self.model.restore(&way.position);
                if self.model.step_as(input, Direction::Input)?.is_none() {
                    return Ok(None);
                }
                let step = self.session.entry(Direction::Input, input);
                ways.push(self.way(way.taken + 1, [&way.steps[..], &[step]].concat())?);
            }
            // With no output to give, the program takes the input next.
            if way.taken == sent.len() || way.due != Due::Silence {
                spread.push(way);
            }
        }
        spread.sort_by_key(|way| way.taken);
        Ok(Some(spread))
    }

    /// The ways that allow an output or a silence. With none, the run fails.
    fn observe(
        &mut self,
        ways: &[Way],
        output: Option<&str>,
        sent: usize,
    ) -> Result<Vec<Way>, Reason> {
        let mut left = Vec::new();
        for way in ways {
            self.model.restore(&way.position);
            let step = match output {
                Some(label) => step_loosely(self.model, label)?
                    .map(|own| self.session.entry(Direction::Output, &own)),
                None => (way.taken == sent && self.model.silence()?).then_some(None),
            };
            if let Some(step) = step {
                left.push(self.way(way.taken, [&way.steps[..], &[step]].concat())?);
            }
        }
        if !left.is_empty() {
            return Ok(left);
        }
        let mut expected = Expected::default();
        for way in ways {
            self.model.restore(&way.position);
            let allowed = self.model.allowed()?;
            expected.outputs.extend(allowed.outputs);
            expected.silence |= allowed.silence && way.taken == sent;
        }
        expected.outputs.sort_unstable();
        expected.outputs.dedup();
        Err(Reason::Unexpected(expected))
    }
}
