//! Propagation of constants and copies, and guards decided at compile time.
//!
//! A copy is tracked only while both variables are live, which is when it saves bits in a state.
//! A term whose evaluation fails, or takes long, is left for the run.

use std::collections::BTreeMap;

use foldhash::HashMap;
use karri_data::{Signature, Term, VariableId, deep};

use crate::{Graph, Liveness, NodeId, Step, dataflow};

/// What each variable is known to equal: a value, or another variable of its unit.
type Facts = BTreeMap<VariableId, Term>;

pub fn propagate(graph: &mut Graph, liveness: &Liveness) {
    let mut folder = Folder { signature: &graph.signature, calls: HashMap::default() };
    let facts = dataflow::solve(
        [(graph.units[Graph::ROOT].entry, Facts::new())],
        |node, before| {
            let step = folder.simplify(graph.step(node), before);
            let after = facts_after(graph, &step, before);
            let entries = graph.children(node).iter().map(|&child| graph.units[child].entry);
            let successors = step.successors().into_iter().chain(entries);
            successors.map(|next| (next, live_facts(&after, liveness, next))).collect()
        },
        |known, arriving| {
            let count = known.len();
            known.retain(|variable, term| arriving.get(variable) == Some(term));
            known.len() < count
        },
    );
    for (node, before) in facts {
        graph.nodes[node].step = folder.simplify(&graph.nodes[node].step, &before);
    }
}

fn facts_after(graph: &Graph, step: &Step, before: &Facts) -> Facts {
    let writes = step.writes();
    let overwritten = |term: &Term| term.variables().any(|variable| writes.contains(&variable));
    let mut after = before.clone();
    after.retain(|variable, term| !writes.contains(variable) && !overwritten(term));
    if let Step::Assign { assignments, .. } = step {
        for (variable, term) in assignments {
            let known = match term {
                Term::Value(..) => true,
                Term::Variable(other) => {
                    graph.variables[*other].unit == graph.variables[*variable].unit
                        && !overwritten(term)
                }
                Term::Apply(..) => false,
            };
            if known {
                after.insert(*variable, term.clone());
            }
        }
    }
    after
}

fn live_facts(facts: &Facts, liveness: &Liveness, node: NodeId) -> Facts {
    let live = liveness.before(node);
    let mut facts = facts.clone();
    facts.retain(|variable, term| {
        live.contains(variable) && term.variables().all(|other| live.contains(&other))
    });
    facts
}

struct Folder<'a> {
    signature: &'a Signature,
    /// Each closed call met so far, and what it folds to.
    calls: HashMap<Term, Term>,
}

impl Folder<'_> {
    fn simplify(&mut self, step: &Step, facts: &Facts) -> Step {
        let writes = step.writes();
        let mut step = step.clone();
        step.rewrite_terms(|term, after_writes| {
            let stale = |variable: VariableId| after_writes && writes.contains(&variable);
            self.fold(&term.substitute(&mut |variable| match facts.get(&variable) {
                Some(known) if !stale(variable) && !known.variables().any(stale) => known.clone(),
                _ => Term::Variable(variable),
            }))
        });
        if let Step::Branch { condition, then, otherwise } = &step
            && let (Some(left), Some(right)) = (condition.left.value(), condition.right.value())
        {
            return Step::skip(if left == right { *then } else { *otherwise });
        }
        step
    }

    fn fold(&mut self, term: &Term) -> Term {
        let Term::Apply(operation, arguments) = term else { return term.clone() };
        let arguments: Vec<Term> = deep(|| arguments.iter().map(|term| self.fold(term)).collect());
        let closed = arguments.iter().all(|argument| argument.value().is_some());
        let call = Term::apply(self.signature, *operation, arguments);
        if !closed || call.value().is_some() {
            return call;
        }
        let signature = self.signature;
        self.calls.entry(call).or_insert_with_key(|call| call.folded(signature)).clone()
    }
}
