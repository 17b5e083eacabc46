//! The run that wins a game, or the one that gets furthest.

use std::sync::Arc;

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::{Halt, Label, Limit};

use super::{Answer, DOUBTFUL, Duty, Game};
use crate::run::{Fit, Run};
use crate::{Ending, Misfit, Unmet};

impl Game<'_, '_> {
    pub fn into_fit(mut self) -> Result<Fit, Limit> {
        let mut run = Run::from(self.space.state(0));
        let ending = match self.pairs[0].refuted_by {
            Some(duty) => self.follow_refutation(duty, &mut run)?,
            None => {
                self.follow_answers(&mut run);
                if self.trace.branches() || self.trace.knot().is_some() {
                    Ending::Ordinary
                } else {
                    Ending::of(self.space.walker, run.last())?
                }
            }
        };
        Ok(Fit { run, ending, is_weak: self.rules.is_weak })
    }

    /// Adds the steps of an answer after the point `at`, and gives the point that they reach.
    fn take(&self, duty: &Duty, answer: Answer, mut at: u32, run: &mut Run) -> u32 {
        let source = |index: &u32| Some(duty.reached[*index as usize].1);
        let silent = std::iter::successors(Some(answer.from), source).take_while(|&it| it > 0);
        for index in silent.collect::<Vec<_>>().into_iter().rev() {
            at = run.push(at, Label::INTERNAL, self.space.state(duty.reached[index as usize].0));
        }
        match duty.step.zip(answer.pair) {
            Some((step, pair)) if !self.is_skipped(step) => run.push(
                at,
                self.label(step),
                self.space.state(self.pairs[pair as usize].pair.state),
            ),
            _ => at,
        }
    }

    fn follow_answers(&self, run: &mut Run) {
        let duties = |pair: u32, at: u32| {
            let next = self.pairs.get(pair as usize + 1);
            let end = next.map_or(self.duties.len(), |it| it.first_duty as usize);
            self.duties[self.pairs[pair as usize].first_duty as usize..end]
                .iter()
                .rev()
                .map(move |it| (it, at))
        };
        let (mut points, mut pending) =
            (vec![None; self.pairs.len()], Vec::from_iter(duties(0, 0)));
        points[0] = Some(0);
        while let Some((duty, start)) = pending.pop() {
            let at = self.take(duty, duty.answer, start, run);
            let Some(pair) = duty.answer.pair else { continue };
            match points[pair as usize] {
                None => {
                    points[pair as usize] = Some(at);
                    pending.extend(duties(pair, at));
                }
                Some(point) if at > 0 && point != at => {
                    run.links[at as usize - 1].rejoins = Some(point)
                }
                Some(_) => {}
            }
        }
    }

    fn follow_refutation(&mut self, mut id: u32, run: &mut Run) -> Result<Ending, Limit> {
        let (mut at, mut taken) = (0, 0);
        let (Duty { step, pair, .. }, height, state) = loop {
            let duty = &self.duties[id as usize];
            let (height, answer) = duty.furthest;
            at = self.take(duty, answer, at, run);
            match answer.pair.and_then(|it| self.pairs[it as usize].refuted_by) {
                Some(next) => (id, taken) = (next, taken + 1),
                None => break (duty, height, duty.reached[answer.from as usize].0),
            }
        };
        let (step, node) = (*step, self.pairs[*pair as usize].pair.node);
        if height == DOUBTFUL {
            let halt = match step {
                Some(step) => self.space.doubt(state, self.label(step))?,
                None => self.space.is_dead_end(state)?.err(),
            };
            let halt = halt.or(self.space.doubt(state, Label::INTERNAL)?);
            return Ok(Ending::Halted(halt.expect("a state halts each time")));
        }
        let unmet = step.map_or(Unmet::Claim(self.trace.claim()), |step| Unmet::Step {
            node,
            label: self.space.walker.text(self.label(step)),
        });
        let possible = self.possible(id)?;
        Ok(Ending::Misfit(Box::new(Misfit { taken, unmet, possible, line: None, limit: None })))
    }

    /// The labels of the states that a duty has reached. If it comes before any cycle or branch,
    /// then of all the states that the trace may have reached there.
    fn possible(&mut self, id: u32) -> Result<Vec<Arc<str>>, Limit> {
        let alike = (0..self.duties.len() as u32).filter(|&it| self.owner(it) == self.owner(id));
        let states = alike.flat_map(|it| &self.duties[it as usize].reached).map(|it| it.0);
        let mut labels = IndexSet::<_, RandomState>::default();
        for state in states.collect::<Vec<_>>() {
            self.space.poll(0)?;
            let state = self.space.state(state).to_vec();
            match self.space.walker.menu(&state) {
                Ok(menu) => labels.extend(menu),
                Err(Halt::Cut(limit)) => return Err(limit),
                Err(Halt::Fault(_)) => {}
            }
        }
        Ok(labels.into_iter().collect())
    }
}
