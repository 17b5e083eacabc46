//! `par`, `disrupt` and calls: behaviours that end by an exit, which hands on what they assigned.
//!
//! With one way to end, the exit carries the variables. With several, such as a `break` out of a
//! `disrupt`, it carries one value whose constructor says which.

use std::collections::BTreeSet;

use cranelift_entity::EntitySet;
use karri_data::{OperationId, Term, VariableId};
use karri_process::{Behaviour, BehaviourId, GateId, Offer, Synchronised};
use karri_source::Span;
use karri_types::Function;

use super::processes::Lowering;
use crate::flow::{Branch, Handler, NodeId, RegionId, Step};

/// A way to end: where it goes on, if anywhere, and the variables that it sets.
pub type Way = (Option<NodeId>, Vec<VariableId>);

#[derive(Clone)]
pub struct Ends {
    ways: Vec<Way>,
    outcomes: Vec<OperationId>,
}

impl Lowering<'_, '_> {
    /// The regions around a node, from the innermost.
    fn outward(&self, node: NodeId) -> impl Iterator<Item = RegionId> {
        std::iter::successors(Some(self.flow.nodes[node].region), |&region| {
            self.flow.regions[region].outer
        })
    }

    /// Whether an exit from here would end less than the process.
    pub fn is_within_exit(&self, node: NodeId) -> bool {
        self.outward(node)
            .any(|region| self.ends[region].is_some() || self.flow.regions[region].is_branch)
    }

    /// The exit that an edge is, if it leaves a region that ends by one.
    pub fn leaving(&mut self, from: NodeId, to: NodeId) -> Option<BehaviourId> {
        let inner = self
            .outward(from)
            .find(|&region| self.ends[region].is_some() || region == self.flow.nodes[to].region)?;
        let Ends { ways, outcomes } = self.ends[inner].as_ref()?;
        let way = ways.iter().position(|way| way.0 == Some(to))?;
        let values = ways[way]
            .1
            .iter()
            .map(|&variable| (Term::Variable(variable), self.out.variables[variable].sort));
        Some(self.out.exit_by(outcomes, way, values.collect(), self.flow.nodes[from].span))
    }

    /// A behaviour, and then what each of its ways to end leads to.
    pub fn followed(
        &mut self,
        node: NodeId,
        first: Behaviour,
        outcomes: &[OperationId],
        ways: Vec<Way>,
    ) -> Behaviour {
        let span = self.flow.nodes[node].span;
        let mut onward = Vec::new();
        for (next, variables) in ways {
            let next = next.map(|next| self.edge(node, next));
            onward.push((next.unwrap_or_else(|| self.out.add(Behaviour::Stop, span)), variables));
        }
        let (accept, second) = match outcomes {
            [] => {
                let (second, accept) = onward.remove(0);
                let same: Vec<_> = accept.iter().map(|&variable| self.out.sent(variable)).collect();
                if self.out.as_exit(second) == Some(&same) {
                    return first;
                }
                (accept, second)
            }
            _ => self.dispatch(outcomes, onward, span),
        };
        Behaviour::Sequence { first: self.out.add(first, span), accept, second, silent: true }
    }

    /// A variable for an outcome, and the behaviour that goes on by it.
    fn dispatch(
        &mut self,
        outcomes: &[OperationId],
        onward: Vec<(BehaviourId, Vec<VariableId>)>,
        span: Span,
    ) -> (Vec<VariableId>, BehaviourId) {
        let sort = self.out.types.signature.operations[outcomes[0]].result;
        let (held, mut chain) = (self.out.temporary(sort, span), None);
        for (&outcome, (body, variables)) in outcomes.iter().zip(onward) {
            let mut apply = |function| {
                self.out.types.apply(function, sort, vec![Term::Variable(held)], Span::default())
            };
            let assignments = variables
                .into_iter()
                .zip(0..)
                .map(|(variable, at)| (variable, apply(Function::Project(outcome, at))))
                .collect();
            let (test, then) = (
                apply(Function::Is(outcome)),
                self.out.add(Behaviour::Assign { assignments, body }, span),
            );
            let condition = self.out.types.holds(test);
            chain = Some(chain.map_or(then, |otherwise| {
                self.out.add(Behaviour::If { condition, then, otherwise }, span)
            }));
        }
        (vec![held], chain.expect("there are several outcomes"))
    }

    /// The end of a branch, which gives its own results and accepts the others'.
    pub fn join(&mut self, node: NodeId, parallel: NodeId) -> BehaviourId {
        let span = self.flow.nodes[node].span;
        if !self.reach.passable.contains(parallel) {
            return self.out.add(Behaviour::Stop, span);
        }
        let offers = self.results[parallel].iter().map(|&variable| {
            match self.flow.written(node).contains(variable) {
                true => self.out.sent(variable),
                false => {
                    Offer::Receive(self.out.temporary(self.out.variables[variable].sort, span))
                }
            }
        });
        let offers = offers.collect();
        self.out.exit(offers, span)
    }

    /// A gate that a branch uses alone goes by another name until all have met.
    pub fn parallel(&mut self, node: NodeId, branches: &[Branch], next: NodeId) -> Behaviour {
        let span = self.flow.nodes[node].span;
        let written = branches.iter().flat_map(|branch| self.flow.written(branch.entry).iter());
        self.results[node] = written.filter(|&it| self.flow.live[next].contains(it)).collect();
        let (mut later, mut restored, mut rest) = (BTreeSet::<GateId>::new(), Vec::new(), None);
        for Branch { entry, meets, alone } in branches.iter().rev() {
            let mut left = self.edge(*entry, *entry);
            if !alone.is_empty() {
                let inner_to_outer: Vec<_> = alone
                    .iter()
                    .map(|&gate| (gate, self.out.gates.push(self.out.gates[gate].clone())))
                    .collect();
                restored.extend(inner_to_outer.iter().map(|&(gate, aside)| (aside, gate)));
                left = self.out.add(Behaviour::Relabel { inner_to_outer, body: left }, span);
            }
            let gates = Synchronised::Gates(
                meets.iter().copied().filter(|&gate| !later.insert(gate)).collect(),
            );
            rest = Some(rest.map_or(left, |right| {
                self.out.add(Behaviour::Parallel { gates, left, right }, span)
            }));
        }
        let body = rest.expect("a `par` has a branch");
        let whole = match restored.is_empty() {
            true => Behaviour::Assign { assignments: Vec::new(), body },
            false => Behaviour::Relabel { inner_to_outer: restored, body },
        };
        match self.reach.passable.contains(node) {
            true => self.followed(node, whole, &[], vec![(Some(next), self.results[node].clone())]),
            false => whole,
        }
    }

    /// The nodes outside its region at which an operand can go on.
    fn ways_out(&self, entry: NodeId) -> BTreeSet<NodeId> {
        let (flow, region) = (self.flow, self.flow.nodes[entry].region);
        let (mut found, mut pending, mut seen) = (BTreeSet::new(), vec![entry], EntitySet::new());
        while let Some(node) = pending.pop().map(|node| self.resolve(node)) {
            if !seen.insert(node) {
                continue;
            }
            // Regions are numbered as they open, and only those that enclose it can be jumped to.
            if flow.nodes[node].region < region {
                found.insert(node);
                continue;
            }
            let mut onward: Vec<_> = flow.edges(node).into_iter().map(|edge| edge.0).collect();
            match *flow.step(node) {
                Step::Call(ref call) => {
                    onward =
                        call.handlers.iter().filter_map(|&handler| self.takeover(handler)).collect()
                }
                Step::Parallel { .. } => onward.clear(),
                Step::Hazard { event, .. } | Step::Raise { event: Some(event), .. } => {
                    onward.extend(self.takeover(Handler::Formal(event)))
                }
                _ => {}
            }
            let past = flow.edges(node).pop().filter(|_| self.reach.passable.contains(node));
            pending.extend(onward.into_iter().chain(past.map(|edge| edge.0)));
        }
        found
    }

    pub fn disruption(&mut self, node: NodeId, body: NodeId, disabler: NodeId) -> Behaviour {
        let (mut targets, mut ends) = (self.ways_out(body), None);
        // If the first operand ends only as its surroundings do, the second can simply go on.
        let mut is_exit = |&target: &NodeId| {
            let onward = self.edge(node, target);
            self.out.as_exit(onward).is_some()
        };
        if !targets.iter().all(&mut is_exit) {
            targets.extend(self.ways_out(disabler));
            let mut written = self.flow.written(body).clone();
            written.union_with(self.flow.written(disabler));
            let way = |target: NodeId| {
                (Some(target), written.intersection(&self.flow.live[target]).collect())
            };
            let ways: Vec<Way> = targets.into_iter().map(way).collect();
            let sorts = ways
                .iter()
                .map(|way| {
                    way.1.iter().map(|&variable| self.out.variables[variable].sort).collect()
                })
                .collect();
            ends =
                Some(Ends { outcomes: self.out.outcomes(sorts, self.flow.nodes[node].span), ways });
        }
        let [body, disabler] = [body, disabler].map(|entry| {
            self.ends[self.flow.nodes[entry].region] = ends.clone();
            self.edge(entry, entry)
        });
        let whole = Behaviour::Disable { body, disabler };
        match ends {
            Some(Ends { ways, outcomes }) => self.followed(node, whole, &outcomes, ways),
            None => whole,
        }
    }
}
