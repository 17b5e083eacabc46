//! Takes the data steps that are sure, so that equal futures are equal agents.

use karri_data::{Failure, deep};
use karri_process::{Action, Behaviour, Channel, Offer};

use crate::agent::{Agent, Closure};
use crate::path::Path;
use crate::rules::Engine;

/// For one closure. Past that it stays as it is, and its own node does the work.
const MAX_STEPS: usize = 2000;
/// Judging a condition on unknown values takes as long as so many steps.
const STEPS_PER_FORK: usize = 50;

impl Engine<'_> {
    pub fn settle(&mut self, agent: &Agent, facts: &Path) -> Result<Agent, Failure> {
        self.rebuild(agent, facts, &mut |this, closure| {
            let settled = this.run(closure.clone(), facts, &mut { MAX_STEPS })?;
            Ok(settled.unwrap_or_else(|| Agent::Leaf(this.trim(closure))))
        })
    }

    /// Replaces each leaf, and removes the operators that are done.
    fn rebuild(
        &mut self,
        agent: &Agent,
        facts: &Path,
        leaf: &mut dyn FnMut(&mut Self, Closure) -> Result<Agent, Failure>,
    ) -> Result<Agent, Failure> {
        deep(|| {
            Ok(match agent {
                Agent::Stop => Agent::Stop,
                Agent::Leaf(closure) => leaf(self, closure.clone())?,
                Agent::Parallel(operator, operands) => {
                    let [left, right] = operands.each_ref().map(|it| self.rebuild(it, facts, leaf));
                    match [left?, right?] {
                        [Agent::Stop, Agent::Stop] => Agent::Stop,
                        operands => Agent::Parallel(operator.clone(), operands.into()),
                    }
                }
                Agent::Sequence(first, rest) => {
                    let first = self.rebuild(first, facts, leaf)?;
                    match self.enabled(&first, rest, facts)? {
                        Some(second) => leaf(self, second)?,
                        None if first == Agent::Stop => first,
                        None => Agent::Sequence(first.into(), rest.clone()),
                    }
                }
                Agent::Disable(body, disabler) => match self.rebuild(body, facts, leaf)? {
                    Agent::Stop => leaf(self, disabler.clone())?,
                    body => Agent::Disable(body.into(), disabler.clone()),
                },
            })
        })
    }

    /// `None` if the steps ran out.
    fn run(
        &mut self,
        mut closure: Closure,
        facts: &Path,
        steps: &mut usize,
    ) -> Result<Option<Agent>, Failure> {
        while *steps > 0 {
            *steps -= 1;
            if let Some(started) = self.start(&closure) {
                let settled = self.rebuild(&started, facts, &mut |this, operand| {
                    Ok(this.run(operand, facts, steps)?.unwrap_or(Agent::Stop))
                })?;
                return Ok((*steps > 0).then_some(settled));
            }
            if let Behaviour::Action(_) | Behaviour::Choice(_) | Behaviour::Sum { .. } =
                self.behaviour(closure.behaviour)
            {
                return Ok(Some(Agent::Leaf(self.trim(closure))));
            }
            self.errors.clear();
            let forks = self.forks;
            let mut ways = self.data_step(closure.clone(), facts.clone())?;
            *steps = steps.saturating_sub(STEPS_PER_FORK * (self.forks - forks));
            if !self.errors.is_empty()
                || ways.len() > 1
                || ways.iter().any(|it| it.1.len() > facts.len())
            {
                return Ok(Some(Agent::Leaf(self.trim(closure))));
            }
            let Some((next, _)) = ways.pop() else { return Ok(Some(Agent::Stop)) };
            closure = next;
        }
        Ok(None)
    }

    /// What follows a silent sequence whose first operand can only exit, and in one way.
    fn enabled(
        &mut self,
        first: &Agent,
        rest: &Closure,
        facts: &Path,
    ) -> Result<Option<Closure>, Failure> {
        let (accept, second, is_silent) = self.sequel(rest);
        let (Agent::Leaf(exit), true) = (first, is_silent) else { return Ok(None) };
        let Behaviour::Action(Action { channel: Channel::Exit, offers, predicate: None, .. }) =
            self.behaviour(exit.behaviour)
        else {
            return Ok(None);
        };
        let sent =
            offers.iter().map(|it| if let Offer::Send(term, _) = it { Some(term) } else { None });
        let Some(sent) = sent.collect() else { return Ok(None) };
        self.errors.clear();
        let values = self.evaluate(exit, sent, &mut facts.clone())?;
        let values = values
            .filter(|all| self.errors.is_empty() && !all.iter().any(|it| self.terms.is_long(it)));
        Ok(values.map(|values| second.assign(accept.iter().copied().zip(values))))
    }
}
