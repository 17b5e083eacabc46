//! States as bit strings: an agent in prefix order, with only the bindings that it needs.
//!
//! The code is self-delimiting, so leaving out its trailing zero words keeps it canonical. An agent's code does
//! not depend on its surroundings, so what did not move is copied from the source state as bits.

use std::ops::Range;

use cranelift_entity::EntityRef;
use karri_data::{OperationId, SortId, Value, VariableId, deep};
use karri_lts::{BitReader, BitWriter};

use super::Interpreter;
use super::agent::{Agent, AgentId, Agents};
use super::closure::{Closure, Port, Ports, Values};
use crate::{BehaviourId, GateId};

const TAG_WIDTH: u64 = 3;
const STOP: u64 = 0;
const LEAF: u64 = 1;
const PARALLEL: u64 = 2;
const SEQUENCE: u64 = 3;
const DISABLE: u64 = 4;
const STOPPED: u64 = 5;

/// The state being expanded. Its agents are the first in the arena.
#[derive(Default)]
pub(super) struct Source<'a> {
    words: &'a [u64],
    /// Per agent, the place of its code.
    ranges: Vec<Range<u64>>,
}

impl<'a> Source<'a> {
    /// Replaces all the agents with those of a state, and gives the outermost.
    pub fn decode(&mut self, words: &'a [u64], agents: &mut Agents) -> AgentId {
        self.words = words;
        self.ranges.clear();
        agents.truncate(0);
        let bits = BitReader { words, position: 0 };
        Decoder { interpreter: agents.interpreter, bits, agents, ranges: &mut self.ranges }.agent()
    }

    pub fn agent_count(&self) -> usize {
        self.ranges.len()
    }

    pub fn holds(&self, agent: AgentId) -> bool {
        agent.index() < self.ranges.len()
    }

    pub fn encode(&self, agents: &Agents, agent: AgentId, bits: &mut BitWriter) {
        bits.clear();
        Encoder { interpreter: agents.interpreter, source: self, agents, bits }.agent(agent);
    }
}

/// The bits that tell apart `count` cases.
fn width(count: usize) -> u64 {
    count.next_power_of_two().ilog2().into()
}

impl Interpreter {
    /// What the second operand of the sequence at `rest` needs, but does not accept.
    fn kept_variables(&self, rest: BehaviourId) -> impl Iterator<Item = VariableId> {
        let sequence = self.sequence(rest);
        let needed = self.facts[sequence.second].variables.iter().copied();
        needed.filter(move |variable| !sequence.accept.contains(variable))
    }
}

struct Encoder<'a> {
    interpreter: &'a Interpreter,
    source: &'a Source<'a>,
    agents: &'a Agents<'a>,
    bits: &'a mut BitWriter,
}

impl Encoder<'_> {
    fn agent(&mut self, agent: AgentId) {
        if let Some(range) = self.source.ranges.get(agent.index()) {
            let code = BitReader { words: self.source.words, position: range.start };
            return self.bits.copy(code, range.end - range.start);
        }
        let interpreter = self.interpreter;
        match &self.agents[agent] {
            Agent::Stop(None) => self.bits.push(STOP, TAG_WIDTH),
            Agent::Stop(Some(closure)) => self.closure(STOPPED, closure),
            Agent::Leaf(closure) => self.closure(LEAF, closure),
            Agent::Parallel { operator, ports, left, right, copies } => {
                self.head(PARALLEL, *operator);
                self.ports(*operator, ports);
                copies.iter().for_each(|count| self.bits.push_numeral(count - 1));
                deep(|| [*left, *right].map(|operand| self.agent(operand)));
            }
            Agent::Sequence { first, rest } => {
                self.head(SEQUENCE, rest.behaviour);
                self.ports(interpreter.sequence(rest.behaviour).second, &rest.ports);
                for variable in interpreter.kept_variables(rest.behaviour) {
                    self.value(rest.values.get(variable));
                }
                deep(|| self.agent(*first));
            }
            Agent::Disable { body, disabler } => {
                self.bits.push(DISABLE, TAG_WIDTH);
                deep(|| [*body, *disabler].map(|operand| self.agent(operand)));
            }
        }
    }

    fn closure(&mut self, tag: u64, Closure { behaviour, values, ports }: &Closure) {
        self.head(tag, *behaviour);
        self.ports(*behaviour, ports);
        for variable in self.interpreter.facts[*behaviour].variables.iter() {
            self.value(values.get(*variable));
        }
    }

    fn head(&mut self, tag: u64, behaviour: BehaviourId) {
        let width = TAG_WIDTH + width(self.interpreter.program.behaviours.len());
        self.bits.push(tag | (behaviour.index() as u64) << TAG_WIDTH, width);
    }

    fn ports(&mut self, user: BehaviourId, ports: &Ports) {
        let width = width(self.interpreter.program.gates.len());
        for &gate in self.interpreter.facts[user].gates.iter() {
            let port = ports.get(gate);
            let (hidden, outer) = (u64::from(port.hidden), port.gate.index() as u64);
            match port.gate == gate {
                true => self.bits.push(hidden, 2),
                false => self.bits.push(hidden | 2 | outer << 2, 2 + width),
            }
        }
    }

    fn value(&mut self, value: &Value) {
        let signature = &self.interpreter.program.signature;
        for part in value.parts() {
            match part {
                Value::Number(number) => self.bits.push_numeral(*number),
                Value::Constant(constructor) | Value::Compound(constructor, _) => {
                    let sort = &signature.sorts[signature.operations[*constructor].result];
                    let rank = signature.rank(*constructor).expect("values are of constructors");
                    self.bits.push(rank as u64, width(sort.constructors.len()));
                }
            }
        }
    }
}

struct Decoder<'d, 'a> {
    interpreter: &'a Interpreter,
    bits: BitReader<'d>,
    agents: &'d mut Agents<'a>,
    ranges: &'d mut Vec<Range<u64>>,
}

impl Decoder<'_, '_> {
    fn agent(&mut self) -> AgentId {
        let (interpreter, start) = (self.interpreter, self.bits.position);
        let agent = match self.bits.take(TAG_WIDTH) {
            STOP => Agent::Stop(None),
            STOPPED => Agent::Stop(Some(self.closure())),
            LEAF => Agent::Leaf(self.closure()),
            PARALLEL => {
                let operator = self.behaviour();
                let ports = self.ports(operator);
                deep(|| Agent::Parallel {
                    operator,
                    ports,
                    copies: [(); 2].map(|()| self.bits.take_numeral() + 1),
                    left: self.agent(),
                    right: self.agent(),
                })
            }
            SEQUENCE => {
                let behaviour = self.behaviour();
                let ports = self.ports(interpreter.sequence(behaviour).second);
                let values = self.values(interpreter.kept_variables(behaviour));
                let rest = Closure { behaviour, values, ports };
                Agent::Sequence { first: deep(|| self.agent()), rest }
            }
            _ => deep(|| Agent::Disable { body: self.agent(), disabler: self.agent() }),
        };
        self.ranges.push(start..self.bits.position);
        self.agents.add(agent)
    }

    fn closure(&mut self) -> Closure {
        let behaviour = self.behaviour();
        let ports = self.ports(behaviour);
        let values = self.values(self.interpreter.facts[behaviour].variables.iter().copied());
        Closure { behaviour, values, ports }
    }

    fn behaviour(&mut self) -> BehaviourId {
        BehaviourId::new(self.bits.take(width(self.interpreter.program.behaviours.len())) as usize)
    }

    fn ports(&mut self, user: BehaviourId) -> Ports {
        let width = width(self.interpreter.program.gates.len());
        Ports::new(self.interpreter.facts[user].gates.iter().copied(), |gate| {
            let flags = self.bits.take(2);
            let gate = if flags < 2 { gate } else { GateId::new(self.bits.take(width) as usize) };
            Port { gate, hidden: flags & 1 == 1 }
        })
    }

    fn values(&mut self, variables: impl Iterator<Item = VariableId>) -> Values {
        let program = &self.interpreter.program;
        Values::new(variables, |variable| self.value(program.variables[variable].sort))
    }

    fn value(&mut self, mut sort: SortId) -> Value {
        let signature = &self.interpreter.program.signature;
        let construct = |constructor, fields| {
            Value::construct(signature, constructor, fields).expect("only numerals overflow")
        };
        // The constructors whose fields are still being read.
        let mut open: Vec<(OperationId, Vec<Value>)> = Vec::new();
        loop {
            let mut value = if signature.numeral(sort).is_some() {
                Value::Number(self.bits.take_numeral())
            } else {
                let constructors = &signature.sorts[sort].constructors;
                let constructor = constructors[self.bits.take(width(constructors.len())) as usize];
                if let Some(field) = signature.operations[constructor].parameters.first() {
                    open.push((constructor, Vec::new()));
                    sort = *field;
                    continue;
                }
                Value::Constant(constructor)
            };
            sort = loop {
                let Some((constructor, mut fields)) = open.pop() else { return value };
                fields.push(value);
                if let Some(field) = signature.operations[constructor].parameters.get(fields.len())
                {
                    open.push((constructor, fields));
                    break *field;
                }
                value = construct(constructor, fields);
            };
        }
    }
}
