//! Brings the target of a transition to a normal form, so that no state comes from bookkeeping
//! and usual programs with dynamic control stay finite.
//!
//! Deterministic data steps are taken at once, and operands that have finished are removed. Each
//! rule preserves strong bisimulation and every fault. If a step fails, or there are too many, the
//! closure stays as it was: expanding that state then reports the trouble.

use karri_data::{Rewriter, Value, deep};

use super::agent::{Agent, AgentId, Agents};
use super::closure::{Closure, DataStep, Port, Ports, paired};
use super::facts::Exits;
use crate::{Action, Behaviour, BehaviourId, Channel, Offer, Synchronised};

/// What settling one closure may spend. They are small because a state may have many targets.
const MAX_STEPS: u32 = 20_000;
const MAX_REWRITES: u64 = 200_000;

pub(super) struct Settler<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    steps: u32,
    /// The side that has last taken the place of its parallel operator.
    pub lifted: Option<usize>,
}

struct GiveUp;

enum Simplified {
    Agent(AgentId),
    /// The operator is gone, and this takes its place.
    Closure(Closure),
}

impl<'r, 'a> Settler<'r, 'a> {
    pub fn new(rewriter: &'r mut Rewriter<'a>) -> Self {
        Settler { rewriter, steps: 0, lifted: None }
    }

    pub fn closure(&mut self, agents: &mut Agents, closure: Closure) -> AgentId {
        self.refill();
        let settled = self.run(agents, closure.clone());
        settled.unwrap_or_else(|GiveUp| agents.add(Agent::Leaf(closure)))
    }

    /// Adds an operator whose running operands are settled.
    pub fn operator(&mut self, agents: &mut Agents, agent: Agent) -> AgentId {
        self.refill();
        match self.simplify(agents, agent) {
            Simplified::Agent(agent) => agent,
            Simplified::Closure(closure) => self.closure(agents, closure),
        }
    }

    fn refill(&mut self) {
        (self.steps, self.lifted) = (0, None);
        self.rewriter.refuel(MAX_REWRITES);
    }

    fn run(&mut self, agents: &mut Agents, mut closure: Closure) -> Result<AgentId, GiveUp> {
        let interpreter = agents.interpreter;
        // Brent's cycle detection: compare with the closure at the last power of two.
        let (mut jumps, mut mark) = (0_u32, None);
        loop {
            self.steps += 1;
            if self.steps > MAX_STEPS {
                return Err(GiveUp);
            }
            closure = match interpreter.data_step(&closure, self.rewriter).map_err(|_| GiveUp)? {
                DataStep::Blocked => return Ok(agents.stop(closure)),
                DataStep::To(next) => next,
                DataStep::Jump(next) => {
                    if mark.as_ref() == Some(&next) {
                        return Ok(agents.stop(next));
                    }
                    jumps += 1;
                    if jumps.is_power_of_two() {
                        mark = Some(next.clone());
                    }
                    next
                }
                DataStep::NotData => match self.unfold(agents, closure)? {
                    Simplified::Agent(agent) => return Ok(agent),
                    Simplified::Closure(next) => next,
                },
            };
        }
    }

    fn unfold(&mut self, agents: &mut Agents, closure: Closure) -> Result<Simplified, GiveUp> {
        let interpreter = agents.interpreter;
        let Behaviour::Choice(branches) = interpreter.behaviour(closure.behaviour) else {
            let agent = agents.start(&closure, |agents, next| deep(|| self.run(agents, next)))?;
            return Ok(self.simplify(agents, agent));
        };
        // A choice whose guards leave one branch is a conditional.
        let mut open = None;
        for &branch in branches {
            let next = match interpreter.behaviour(branch) {
                Behaviour::Stop => continue,
                Behaviour::Guard { condition, body } => {
                    if !closure.values.satisfy(condition, self.rewriter).map_err(|_| GiveUp)? {
                        continue;
                    }
                    *body
                }
                _ => branch,
            };
            if open.replace(next).is_some() {
                return Ok(Simplified::Agent(agents.add(Agent::Leaf(closure))));
            }
        }
        Ok(match open {
            Some(behaviour) => Simplified::Closure(Closure { behaviour, ..closure }),
            None => Simplified::Agent(agents.stop(closure)),
        })
    }

    fn simplify(&mut self, agents: &mut Agents, agent: Agent) -> Simplified {
        match &agent {
            Agent::Parallel { operator, ports, left, right, copies } => {
                for (idle, other, side) in [(*left, *right, 1), (*right, *left, 0)] {
                    if copies[side] == 1
                        && is_neutral(agents, idle, agents.exits(other))
                        && !may_synchronise(agents, other, *operator)
                        && !is_worth_showing(agents, idle, other, *operator)
                    {
                        self.lifted = Some(side);
                        return Simplified::Agent(lift(agents, other, ports));
                    }
                }
                for side in 0..2 {
                    if let Some(crowd) = join_copies(agents, &agent, side) {
                        self.lifted = Some(1 - side);
                        return Simplified::Agent(agents.add(crowd));
                    }
                }
            }
            Agent::Sequence { first, rest } => {
                if agents.exits(*first) == Exits::Never {
                    return Simplified::Agent(*first);
                }
                let interpreter = agents.interpreter;
                let sequence = interpreter.sequence(rest.behaviour);
                if sequence.silent
                    && let Some(results) = self.results(agents, *first)
                {
                    let accepted = |variable| paired(sequence.accept, &results, variable);
                    return Simplified::Closure(interpreter.assign(
                        rest,
                        sequence.second,
                        accepted,
                    ));
                }
            }
            Agent::Disable { body, disabler } => {
                if let (Agent::Stop(_), Agent::Leaf(closure)) = (&agents[*body], &agents[*disabler])
                {
                    return Simplified::Closure(closure.clone());
                }
            }
            Agent::Stop(_) | Agent::Leaf(_) => {}
        }
        Simplified::Agent(agents.add(agent))
    }

    /// The values of an agent that can only exit, and in one way.
    fn results(&mut self, agents: &Agents, agent: AgentId) -> Option<Vec<Value>> {
        self.sent_on_exit(agents, agent)?.into_iter().collect()
    }

    /// The same, without a value where no branch sends one.
    fn sent_on_exit(&mut self, agents: &Agents, agent: AgentId) -> Option<Vec<Option<Value>>> {
        if let Agent::Parallel { left, right, .. } = agents[agent] {
            let mut sent = |operand| deep(|| self.sent_on_exit(agents, operand));
            let (left, right) = (sent(left)?, sent(right)?);
            let agree = |pair| match pair {
                (Some(left), Some(right)) if left != right => None,
                (left, right) => Some(Option::or(left, right)),
            };
            return (left.len() == right.len())
                .then(|| left.into_iter().zip(right).map(agree).collect())?;
        }
        let (closure, offers) = as_exit(agents, agent)?;
        let value = |offer: &Offer| match offer {
            Offer::Send(term, _) => closure.values.evaluate(term, self.rewriter).ok().map(Some),
            Offer::Receive(_) => Some(None),
        };
        offers.iter().map(value).collect()
    }
}

/// Recognises an exit without a predicate.
fn as_exit<'s>(agents: &'s Agents, agent: AgentId) -> Option<(&'s Closure, &'s [Offer])> {
    let Agent::Leaf(closure) = &agents[agent] else { return None };
    match agents.interpreter.behaviour(closure.behaviour) {
        Behaviour::Action(Action { channel: Channel::Exit, offers, predicate: None, .. }) => {
            Some((closure, offers))
        }
        _ => None,
    }
}

/// Whether an operand does nothing, and blocks none of the other operand's exits.
fn is_neutral(agents: &Agents, agent: AgentId, other: Exits) -> bool {
    match agents[agent] {
        Agent::Stop(_) => other == Exits::Never,
        _ => other < Exits::WithValues && matches!(as_exit(agents, agent), Some((_, []))),
    }
}

/// Whether an operand that has stopped or ended stays for display. One that recursion has repeated
/// goes, so that states stay finite.
fn is_worth_showing(agents: &Agents, idle: AgentId, other: AgentId, operator: BehaviourId) -> bool {
    if !agents.interpreter.keeps_stops || matches!(agents[idle], Agent::Stop(None)) {
        return false;
    }
    let mut pending = vec![other];
    while let Some(agent) = pending.pop() {
        match agents[agent] {
            Agent::Parallel { operator: inner, .. } if inner == operator => return false,
            Agent::Parallel { left, right, .. } => pending.extend([left, right]),
            Agent::Sequence { first: body, .. } | Agent::Disable { body, .. } => pending.push(body),
            Agent::Stop(_) | Agent::Leaf(_) => {}
        }
    }
    true
}

/// Turns `B ||| (B ||| C)` into two copies of `B` beside `C`, with `B` on the given side.
fn join_copies(agents: &Agents, outer: &Agent, side: usize) -> Option<Agent> {
    let interpreter = agents.interpreter;
    let &Agent::Parallel { operator, ref ports, left, right, mut copies } = outer else {
        return None;
    };
    let (member, rest) = ([left, right][side], [left, right][1 - side]);
    let &Agent::Parallel { operator: same, ports: ref inside, left, right, copies: more } =
        &agents[rest]
    else {
        return None;
    };
    let (Agent::Leaf(one), Agent::Leaf(other)) = (&agents[member], &agents[[left, right][side]])
    else {
        return None;
    };
    let is_interleaving = matches!(
        interpreter.behaviour(operator),
        Behaviour::Parallel { gates: Synchronised::Gates(gates), .. } if gates.is_empty()
    );
    // Copies that exit with values could each supply some of them.
    let may_join = same == operator
        && is_interleaving
        && copies[1 - side] == 1
        && more[1 - side] == 1
        && agents.exits(member) < Exits::WithValues
        && inside.iter().all(|(gate, port)| *port == Port { gate: *gate, hidden: false })
        && interpreter.trim(one) == interpreter.trim(other);
    copies[side] += more[side];
    may_join.then(|| Agent::Parallel { operator, ports: ports.clone(), left, right, copies })
}

/// Whether an operand may ever act on a gate on which its parallel operator synchronises.
fn may_synchronise(agents: &Agents, agent: AgentId, operator: BehaviourId) -> bool {
    let interpreter = agents.interpreter;
    let uses = |behaviour: BehaviourId, ports: &Ports| {
        interpreter.facts[behaviour].gates.iter().any(|gate| {
            let Port { gate, hidden } = *ports.get(*gate);
            !hidden && interpreter.synchronises(operator, Channel::Gate(gate))
        })
    };
    let within = |operand| deep(|| may_synchronise(agents, operand, operator));
    match &agents[agent] {
        Agent::Stop(_) => false,
        Agent::Leaf(closure) => uses(closure.behaviour, &closure.ports),
        Agent::Parallel { operator, ports, .. } => uses(*operator, ports),
        Agent::Sequence { first, rest } => {
            uses(interpreter.sequence(rest.behaviour).second, &rest.ports) || within(*first)
        }
        Agent::Disable { body, disabler } => within(*disabler) || within(*body),
    }
}

/// Takes an operand out of a parallel operator that has these ports.
fn lift(agents: &mut Agents, agent: AgentId, outer: &Ports) -> AgentId {
    let mut lifted = agents[agent].clone();
    match &mut lifted {
        Agent::Stop(_) => {}
        Agent::Leaf(Closure { ports, .. }) | Agent::Parallel { ports, .. } => {
            *ports = ports.within(outer);
        }
        Agent::Sequence { first, rest } => {
            rest.ports = rest.ports.within(outer);
            *first = deep(|| lift(agents, *first, outer));
        }
        Agent::Disable { body, disabler } => {
            *disabler = lift(agents, *disabler, outer);
            *body = deep(|| lift(agents, *body, outer));
        }
    }
    agents.add(lifted)
}
