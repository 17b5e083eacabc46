//! A state as plain data, for tools that show it or go on from it.

use cranelift_entity::EntityRef;
use karri_data::{Value, VariableId};

use super::Interpreter;
use super::agent::{Agent, AgentId, Agents};
use super::closure::{Closure, Port};
use super::code::Source;
use crate::{BehaviourId, GateId};

/// The operators that still run in a state, and the behaviours under them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StateTree {
    /// Operands come before their operator, from left to right, and the root is last.
    pub nodes: Vec<Running>,
}

/// Its operands are indices in [`StateTree::nodes`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Running {
    /// With the place where it stopped, if the interpreter keeps those.
    Stop(Option<Bound>),
    At(Bound),
    /// The operands name gates as the operator's text does. `gates` renames them only after they
    /// have met, and never a port that is hidden.
    Parallel {
        operator: BehaviourId,
        gates: Vec<(GateId, Port)>,
        left: usize,
        right: usize,
        /// How many interleaved copies each operand stands for.
        copies: [u64; 2],
    },
    /// `rest` is at the sequence, and binds what its second operand needs but does not accept.
    Sequence {
        first: usize,
        rest: Bound,
    },
    Disable {
        body: usize,
        disabler: usize,
    },
}

/// A behaviour, with the variables that it may read and the gates that it may act on, both sorted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Bound {
    pub behaviour: BehaviourId,
    pub values: Vec<(VariableId, Value)>,
    pub gates: Vec<(GateId, Port)>,
}

impl From<&Closure> for Bound {
    fn from(Closure { behaviour, values, ports }: &Closure) -> Self {
        let (values, gates) = (values.iter().cloned().collect(), ports.iter().copied().collect());
        Bound { behaviour: *behaviour, values, gates }
    }
}

impl StateTree {
    /// The sequential processes, in the order of the units' numbers, and whether each has stopped.
    pub fn units(&self) -> impl Iterator<Item = (&Bound, bool)> {
        self.nodes.iter().filter_map(|node| match node {
            Running::At(bound) => Some((bound, false)),
            Running::Stop(Some(bound)) => Some((bound, true)),
            _ => None,
        })
    }
}

impl Interpreter {
    pub fn tree(&self, state: &[u64]) -> StateTree {
        let mut agents = Agents::new(self);
        Source::default().decode(state, &mut agents);
        let node = |index| match &agents[AgentId::new(index)] {
            Agent::Stop(place) => Running::Stop(place.as_ref().map(Bound::from)),
            Agent::Leaf(closure) => Running::At(closure.into()),
            Agent::Parallel { operator, ports, left, right, copies } => Running::Parallel {
                operator: *operator,
                gates: ports.iter().copied().collect(),
                left: left.index(),
                right: right.index(),
                copies: *copies,
            },
            Agent::Sequence { first, rest } => {
                Running::Sequence { first: first.index(), rest: rest.into() }
            }
            Agent::Disable { body, disabler } => {
                Running::Disable { body: body.index(), disabler: disabler.index() }
            }
        };
        StateTree { nodes: (0..agents.len()).map(node).collect() }
    }
}
