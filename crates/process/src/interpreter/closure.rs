//! A behaviour with the meaning of its variables and gates, and the data steps on it.
//!
//! Calls, relabellings and hidings leave no operator behind: they only change what each gate
//! stands for. Nested ones thus compose, and tail recursion through them stays finite.

use std::rc::Rc;

use karri_data::{Condition, Failure, Rewriter, Term, Value, VariableId};

use super::Interpreter;
use crate::{Behaviour, BehaviourId, GateId};

/// What a gate stands for, as seen from the nearest enclosing parallel operator or from the root.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Port {
    pub gate: GateId,
    /// A hidden gate meets nobody further out; it is kept only to explain steps.
    pub hidden: bool,
}

/// A map, sorted by key.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Bindings<K, V>(Rc<[(K, V)]>);

pub(super) type Values = Bindings<VariableId, Value>;
pub(super) type Ports = Bindings<GateId, Port>;

impl<K: Copy + Ord, V: Clone> Bindings<K, V> {
    /// The keys must be sorted.
    pub fn new(keys: impl IntoIterator<Item = K>, mut meaning: impl FnMut(K) -> V) -> Self {
        Bindings(keys.into_iter().map(|key| (key, meaning(key))).collect())
    }

    pub fn get(&self, key: K) -> &V {
        let index = self.0.binary_search_by_key(&key, |entry| entry.0);
        &self.0[index.expect("a checked program binds all that it uses")].1
    }

    pub fn iter(&self) -> impl Iterator<Item = &(K, V)> {
        self.0.iter()
    }

    /// Binds exactly `keys`: as `changed` says, or else as before.
    pub fn update(&self, keys: &[K], changed: impl Fn(K) -> Option<V>) -> Self {
        Self::new(keys.iter().copied(), |key| changed(key).unwrap_or_else(|| self.get(key).clone()))
    }

    /// Drops all but `keys`.
    pub fn keep(&self, keys: &[K]) -> Self {
        if keys.len() == self.0.len() { self.clone() } else { self.update(keys, |_| None) }
    }
}

impl Default for Values {
    fn default() -> Self {
        Bindings(Rc::default())
    }
}

impl Values {
    pub fn evaluate(&self, term: &Term, rewriter: &mut Rewriter) -> Result<Value, Failure> {
        rewriter.evaluate(term, &|variable| self.get(variable).clone())
    }

    pub fn satisfy(&self, condition: &Condition, rewriter: &mut Rewriter) -> Result<bool, Failure> {
        rewriter.holds(condition, &|variable| self.get(variable).clone())
    }
}

impl Ports {
    /// Each gate stands for itself.
    pub fn identity(gates: &[GateId]) -> Ports {
        Ports::new(gates.iter().copied(), |gate| Port { gate, hidden: false })
    }

    /// What a port within a parallel operator that has these ports stands for outside it.
    pub fn outside(&self, port: Port) -> Port {
        if port.hidden { port } else { *self.get(port.gate) }
    }

    /// These ports, once the enclosing parallel operator, which has the `outer` ones, is gone.
    pub fn within(&self, outer: &Ports) -> Ports {
        Bindings(self.iter().map(|(gate, port)| (*gate, outer.outside(*port))).collect())
    }
}

/// It may bind more than its behaviour needs.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Closure {
    pub behaviour: BehaviourId,
    pub values: Values,
    pub ports: Ports,
}

impl Closure {
    /// Another behaviour under the same bindings.
    pub fn at(&self, behaviour: BehaviourId) -> Closure {
        Closure { behaviour, ..self.clone() }
    }
}

/// The outcome of a deterministic data step.
pub(super) enum DataStep {
    To(Closure),
    /// By a call or a repeat, the only steps that can close a cycle. The closure binds no more
    /// than it needs, so it can be compared.
    Jump(Closure),
    /// A stop or a false guard.
    Blocked,
    /// The behaviour is an action, a choice or an operator with running operands.
    NotData,
}

impl Interpreter {
    /// Goes on to `next`, with new values for the variables that `assigned` knows.
    pub(super) fn assign(
        &self,
        closure: &Closure,
        next: BehaviourId,
        assigned: impl Fn(VariableId) -> Option<Value>,
    ) -> Closure {
        let values = closure.values.update(&self.facts[next].variables, assigned);
        Closure { behaviour: next, values, ports: closure.ports.clone() }
    }

    /// Drops the bindings that the behaviour does not need.
    pub(super) fn trim(&self, closure: &Closure) -> Closure {
        let facts = &self.facts[closure.behaviour];
        Closure {
            behaviour: closure.behaviour,
            values: closure.values.keep(&facts.variables),
            ports: closure.ports.keep(&facts.gates),
        }
    }

    pub(super) fn data_step(
        &self,
        closure: &Closure,
        rewriter: &mut Rewriter,
    ) -> Result<DataStep, Failure> {
        let Closure { values, ports, .. } = closure;
        let rename = |body: BehaviourId, changed: &dyn Fn(GateId) -> Option<Port>| {
            let ports = ports.update(&self.facts[body].gates, changed);
            DataStep::To(Closure { behaviour: body, values: values.clone(), ports })
        };
        Ok(match self.behaviour(closure.behaviour) {
            Behaviour::Stop => DataStep::Blocked,
            Behaviour::Guard { condition, body } => match values.satisfy(condition, rewriter)? {
                true => DataStep::To(closure.at(*body)),
                false => DataStep::Blocked,
            },
            Behaviour::If { condition, then, otherwise } => {
                let holds = values.satisfy(condition, rewriter)?;
                DataStep::To(closure.at(if holds { *then } else { *otherwise }))
            }
            Behaviour::Assign { assignments, body } => {
                let results = assignments.iter().map(|(_, term)| values.evaluate(term, rewriter));
                let results = results.collect::<Result<Vec<_>, _>>()?;
                let targets = assignments.iter().map(|(variable, _)| variable);
                DataStep::To(self.assign(closure, *body, |v| paired(targets.clone(), &results, v)))
            }
            Behaviour::Hide { gates, body } => {
                rename(*body, &|gate| gates.contains(&gate).then_some(Port { gate, hidden: true }))
            }
            Behaviour::Relabel { inner_to_outer, body } => rename(*body, &|gate| {
                let pair = inner_to_outer.iter().find(|(inner, _)| *inner == gate);
                pair.map(|(_, outer)| *ports.get(*outer))
            }),
            Behaviour::Call { process, gates, arguments } => {
                let process = &self.program.processes[*process];
                let needed = &self.facts[process.body];
                let results = arguments.iter().map(|term| values.evaluate(term, rewriter));
                let results = results.collect::<Result<Vec<_>, _>>()?;
                DataStep::Jump(Closure {
                    behaviour: process.body,
                    values: values
                        .update(&needed.variables, |v| paired(&process.parameters, &results, v)),
                    ports: ports.update(&needed.gates, |formal| {
                        paired(&process.gates, gates, formal).map(|actual| *ports.get(actual))
                    }),
                })
            }
            Behaviour::Repeat(target) => DataStep::Jump(self.trim(&closure.at(*target))),
            Behaviour::Action(_)
            | Behaviour::Choice(_)
            | Behaviour::Sum { .. }
            | Behaviour::Parallel { .. }
            | Behaviour::Sequence { .. }
            | Behaviour::Disable { .. } => DataStep::NotData,
        })
    }
}

/// The item that has the same position in `items` as `key` has in `keys`.
pub(super) fn paired<'a, K: PartialEq + 'a, V: Clone>(
    keys: impl IntoIterator<Item = &'a K>,
    items: &[V],
    key: K,
) -> Option<V> {
    keys.into_iter().position(|other| *other == key).map(|index| items[index].clone())
}
