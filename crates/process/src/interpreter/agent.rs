//! Agents: the terms that states stand for, made of closures and the operators still running.
//!
//! They live in an arena that lasts for one expansion, so a successor shares with its source all
//! that did not move, and nothing recurses to free them.

use std::ops::Index;

use cranelift_entity::{EntityRef, PrimaryMap, entity_impl};

use super::Interpreter;
use super::closure::{Closure, Ports};
use super::facts::Exits;
use crate::{Behaviour, BehaviourId};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct AgentId(u32);
entity_impl!(AgentId, "agent");

#[derive(Clone, Debug)]
pub(super) enum Agent {
    /// With the place where it stopped, if the interpreter keeps those.
    Stop(Option<Closure>),
    Leaf(Closure),
    /// The operands name gates as the operator's text does, and `ports` renames them only after
    /// they have met.
    Parallel {
        operator: BehaviourId,
        ports: Ports,
        left: AgentId,
        right: AgentId,
        /// How many interleaved copies each operand stands for. Only one of them ever moves, as
        /// the others would reach the same agents in another order. So a model that starts the same
        /// process without end has small states.
        copies: [u64; 2],
    },
    /// `rest` is at the [`Behaviour::Sequence`], and binds what its second operand needs.
    Sequence {
        first: AgentId,
        rest: Closure,
    },
    /// `disabler` is a leaf.
    Disable {
        body: AgentId,
        disabler: AgentId,
    },
}

pub(super) struct Agents<'a> {
    pub interpreter: &'a Interpreter,
    arena: PrimaryMap<AgentId, (Agent, Exits)>,
}

impl<'a> Agents<'a> {
    pub fn new(interpreter: &'a Interpreter) -> Self {
        Agents { interpreter, arena: PrimaryMap::new() }
    }

    pub fn add(&mut self, agent: Agent) -> AgentId {
        let facts = &self.interpreter.facts;
        let exits = match &agent {
            Agent::Stop(_) => Exits::Never,
            Agent::Leaf(closure) => Exits::of(&facts[closure.behaviour]),
            Agent::Parallel { left, right, .. } => self.exits(*left).together(self.exits(*right)),
            Agent::Sequence { first, rest } => self
                .exits(*first)
                .then(Exits::of(&facts[self.interpreter.sequence(rest.behaviour).second])),
            Agent::Disable { body, disabler } => self.exits(*body).max(self.exits(*disabler)),
        };
        self.arena.push((agent, exits))
    }

    pub fn stop(&mut self, place: Closure) -> AgentId {
        self.add(Agent::Stop(self.interpreter.keeps_stops.then_some(place)))
    }

    pub fn exits(&self, agent: AgentId) -> Exits {
        self.arena[agent].1
    }

    pub fn len(&self) -> usize {
        self.arena.len()
    }

    /// Keeps the first `len` agents.
    pub fn truncate(&mut self, len: usize) {
        let mut agents: Vec<_> = std::mem::take(&mut self.arena).into();
        agents.truncate(len);
        self.arena = agents.into();
    }

    /// The leaves among the first `len` agents, and the stops that have a place.
    pub fn leaves(&self, len: usize) -> impl Iterator<Item = (AgentId, &Closure)> {
        (0..len).map(AgentId::new).filter_map(|id| match &self[id] {
            Agent::Leaf(closure) | Agent::Stop(Some(closure)) => Some((id, closure)),
            _ => None,
        })
    }

    /// Starts a parallel, sequence or disable operator, making its running operands by `operand`.
    pub fn start<E>(
        &mut self,
        closure: &Closure,
        mut operand: impl FnMut(&mut Self, Closure) -> Result<AgentId, E>,
    ) -> Result<Agent, E> {
        let interpreter = self.interpreter;
        Ok(match interpreter.behaviour(closure.behaviour) {
            Behaviour::Parallel { left, right, .. } => {
                let gates = &interpreter.facts[closure.behaviour].gates;
                let inside = Closure { ports: Ports::identity(gates), ..closure.clone() };
                Agent::Parallel {
                    operator: closure.behaviour,
                    ports: closure.ports.keep(gates),
                    left: operand(self, inside.at(*left))?,
                    right: operand(self, inside.at(*right))?,
                    copies: [1, 1],
                }
            }
            Behaviour::Sequence { first, .. } => {
                Agent::Sequence { first: operand(self, closure.at(*first))?, rest: closure.clone() }
            }
            Behaviour::Disable { body, disabler } => Agent::Disable {
                body: operand(self, closure.at(*body))?,
                disabler: self.add(Agent::Leaf(closure.at(*disabler))),
            },
            _ => Agent::Leaf(closure.clone()),
        })
    }
}

impl Index<AgentId> for Agents<'_> {
    type Output = Agent;

    fn index(&self, agent: AgentId) -> &Agent {
        &self.arena[agent].0
    }
}
