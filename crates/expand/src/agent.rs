//! Running behaviours, whose variables hold terms. Each of those is known to have a value.

use std::collections::BTreeMap;
use std::rc::Rc;

use karri_data::{Term, VariableId, deep};
use karri_process::{BehaviourId, Bound, GateId, Port, Program, Running, StateTree, Usage};

/// A behaviour with the meaning of its variables and gates. It may bind more than it needs.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Closure {
    pub behaviour: BehaviourId,
    pub values: Rc<BTreeMap<VariableId, Term>>,
    pub ports: Rc<BTreeMap<GateId, Port>>,
}

impl Closure {
    pub fn at(&self, behaviour: BehaviourId) -> Closure {
        Closure { behaviour, ..self.clone() }
    }

    pub fn value(&self, variable: VariableId) -> Term {
        self.values[&variable].clone()
    }

    pub fn assign(mut self, values: impl IntoIterator<Item = (VariableId, Term)>) -> Closure {
        values
            .into_iter()
            .for_each(|(to, term)| _ = Rc::make_mut(&mut self.values).insert(to, term));
        self
    }

    pub fn connect(mut self, ports: impl IntoIterator<Item = (GateId, Port)>) -> Closure {
        Rc::make_mut(&mut self.ports).extend(ports);
        self
    }

    fn map(&self, change: &mut dyn FnMut(VariableId, &Term) -> Term) -> Closure {
        let values = self.values.iter().map(|(&it, term)| (it, change(it, term)));
        Closure { values: Rc::new(values.collect()), ..self.clone() }
    }

    /// Keeps the bindings that are in use.
    pub fn trim(mut self, Usage { variables, gates, .. }: &Usage) -> Closure {
        keep(&mut self.values, variables);
        keep(&mut self.ports, gates);
        self
    }
}

fn keep<K: Ord + Clone, V: Clone>(map: &mut Rc<BTreeMap<K, V>>, keys: &[K]) {
    let is_kept = |key: &K| keys.binary_search(key).is_ok();
    if !map.keys().all(is_kept) {
        Rc::make_mut(map).retain(|key, _| is_kept(key));
    }
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Agent {
    Stop,
    Leaf(Closure),
    /// The operands name gates as the operator's text does. Its ports rename them once they have met.
    Parallel(Closure, Rc<[Agent; 2]>),
    /// The closure is at the operator, and binds what its second operand needs.
    Sequence(Rc<Agent>, Closure),
    /// A body and its disabler.
    Disable(Rc<Agent>, Closure),
}

impl Agent {
    /// A state of the interpreter.
    pub fn of(program: &Program, state: &StateTree) -> Agent {
        let closure = |Bound { behaviour, values, gates }: &Bound| {
            let values = values.iter().map(|(variable, value)| {
                (*variable, Term::Value(value.clone(), program.variables[*variable].sort))
            });
            let ports = Rc::new(gates.iter().copied().collect());
            Closure { behaviour: *behaviour, values: Rc::new(values.collect()), ports }
        };
        let mut agents = Vec::<Agent>::new();
        for node in &state.nodes {
            agents.push(match *node {
                Running::Stop(_) => Agent::Stop,
                Running::At(ref bound) => Agent::Leaf(closure(bound)),
                Running::Parallel { operator, ref gates, left, right, copies } => {
                    let outer = closure(&Bound {
                        behaviour: operator,
                        values: vec![],
                        gates: gates.clone(),
                    });
                    let inner = outer.clone().connect(gates.iter().map(|it| itself(it.0)));
                    let operands = [(left, copies[0]), (right, copies[1])]
                        .map(|(operand, count)| copied(&agents[operand], count, &inner));
                    Agent::Parallel(outer, operands.into())
                }
                Running::Sequence { first, ref rest } => {
                    Agent::Sequence(agents[first].clone().into(), closure(rest))
                }
                Running::Disable { body, disabler } => match &agents[disabler] {
                    Agent::Leaf(disabler) => {
                        Agent::Disable(agents[body].clone().into(), disabler.clone())
                    }
                    _ => agents[body].clone(),
                },
            });
        }
        agents.pop().unwrap_or(Agent::Stop)
    }

    /// Replaces the term of each variable, from left to right.
    pub fn map(&self, change: &mut dyn FnMut(VariableId, &Term) -> Term) -> Agent {
        deep(|| match self {
            Agent::Stop => Agent::Stop,
            Agent::Leaf(leaf) => Agent::Leaf(leaf.map(change)),
            Agent::Parallel(operator, operands) => Agent::Parallel(
                operator.clone(),
                operands.each_ref().map(|it| it.map(change)).into(),
            ),
            Agent::Sequence(first, rest) => {
                Agent::Sequence(first.map(change).into(), rest.map(change))
            }
            Agent::Disable(body, disabler) => {
                Agent::Disable(body.map(change).into(), disabler.map(change))
            }
        })
    }
}

/// A gate that stands for itself.
pub fn itself(gate: GateId) -> (GateId, Port) {
    (gate, Port { gate, hidden: false })
}

fn copied(agent: &Agent, count: u64, interleaving: &Closure) -> Agent {
    if count < 2 {
        return agent.clone();
    }
    let halves = [count / 2, count - count / 2].map(|half| copied(agent, half, interleaving));
    Agent::Parallel(interleaving.clone(), halves.into())
}
