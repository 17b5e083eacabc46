//! The ε-steps of a unit, on values of which only some are known.

use foldhash::HashSet;
use karri_data::{Arithmetic, Condition, Domains, Rewriter, SortId, Term, Value, VariableId};
use karri_lts::Budget;
use karri_network::{Network, NodeId, Step};

/// A term that takes more steps, or a value that has more parts, is not known.
const MAX_REWRITES: u64 = 2000;
const MAX_PARTS: usize = 128;
/// A run that takes more steps forgets all values, so that it ends.
const MAX_STEPS: usize = 2000;
/// The values of a choice or an open input are tried one by one if there are at most so many.
const MAX_TUPLES: u64 = 64;

/// The variables whose value is known, in order.
pub type Known = Vec<(VariableId, Value)>;

pub fn assign(known: &mut Known, variable: VariableId, value: Option<Value>) {
    match (known.binary_search_by_key(&variable, |it| it.0), value) {
        (Ok(at), Some(value)) => known[at].1 = value,
        (Ok(at), None) => drop(known.remove(at)),
        (Err(at), Some(value)) => known.insert(at, (variable, value)),
        (Err(_), None) => {}
    }
}

pub struct Runner<'a> {
    pub network: &'a Network,
    domains: &'a Domains,
    rewriter: Rewriter<'a>,
    /// If not, no value is ever known.
    pub has_values: bool,
    /// How many steps it has taken.
    pub steps: usize,
}

impl<'a> Runner<'a> {
    pub fn new(
        network: &'a Network,
        domains: &'a Domains,
        arithmetic: &'a Arithmetic,
        budget: &'a Budget,
    ) -> Self {
        let rewriter = Rewriter::new(&network.graph.signature, budget).with_arithmetic(arithmetic);
        Runner { network, domains, rewriter, has_values: true, steps: 0 }
    }

    /// A term that fails may have any value, which only adds runs.
    pub fn value(&mut self, term: &Term, known: &Known) -> Option<Value> {
        let find = |variable| known.binary_search_by_key(&variable, |it| it.0);
        if !self.has_values || term.variables().any(|variable| find(variable).is_err()) {
            return None;
        }
        self.rewriter.refuel(MAX_REWRITES);
        let value_of = |variable| known[find(variable).expect("it is known")].1.clone();
        let value = self.rewriter.evaluate(term, &value_of).ok()?;
        let is_small = value.parts().nth(MAX_PARTS).is_none();
        is_small.then_some(value)
    }

    pub fn holds(&mut self, condition: &Condition, known: &Known) -> Option<bool> {
        Some(self.value(&condition.left, known)? == self.value(&condition.right, known)?)
    }

    /// Tuples that cover all values of some sorts. Those that would make them too many are unknown.
    pub fn tuples(&self, sorts: impl Iterator<Item = SortId>) -> Vec<Vec<Option<Value>>> {
        let (signature, mut tuples) = (&self.network.graph.signature, vec![Vec::new()]);
        for sort in sorts {
            let count = self.domains.small_count(signature, &[sort]);
            let is_few = count.is_some_and(|count| count * tuples.len() as u64 <= MAX_TUPLES);
            let listed =
                (self.has_values && is_few).then(|| self.domains.small(signature, &[sort]));
            let values: Vec<_> = match listed.flatten() {
                Some(listed) => listed.iter().map(|tuple| Some(tuple[0].clone())).collect(),
                None => vec![None],
            };
            let longer = |tuple: &Vec<Option<Value>>| -> Vec<_> {
                values.iter().map(|it| tuple.iter().chain([it]).cloned().collect()).collect()
            };
            tuples = tuples.iter().flat_map(longer).collect();
        }
        tuples
    }

    /// Every way from some nodes to the first for which `is_end` holds.
    pub fn run(
        &mut self,
        mut pending: Vec<(NodeId, Known)>,
        is_end: impl Fn(NodeId) -> bool,
    ) -> Vec<(NodeId, Known)> {
        let (mut ends, mut seen) = (Vec::new(), HashSet::default());
        pending.reverse();
        while let Some((node, mut known)) = pending.pop() {
            let live = self.network.liveness.before(node);
            known.retain(|(variable, _)| seen.len() < MAX_STEPS && live.contains(variable));
            if !seen.insert((node, known.clone())) {
                continue;
            }
            self.steps += 1;
            match is_end(node) {
                true => ends.push((node, known)),
                false => pending.extend(self.step(node, known).into_iter().rev()),
            }
        }
        ends
    }

    /// What follows a node that is no action.
    pub fn step(&mut self, node: NodeId, mut known: Known) -> Vec<(NodeId, Known)> {
        let graph = &self.network.graph;
        let nexts = match graph.step(node) {
            Step::Assign { assignments, next } => {
                let values: Vec<_> =
                    assignments.iter().map(|it| self.value(&it.1, &known)).collect();
                assignments.iter().zip(values).for_each(|(it, new)| assign(&mut known, it.0, new));
                vec![*next]
            }
            Step::Branch { condition, then, otherwise } => match self.holds(condition, &known) {
                Some(holds) => vec![if holds { *then } else { *otherwise }],
                None => vec![*then, *otherwise],
            },
            Step::Sum { variables, next, .. } => {
                let tuples = self.tuples(variables.iter().map(|&it| graph.variables[it].sort));
                let chosen = |tuple: Vec<Option<Value>>| {
                    variables.iter().zip(tuple).for_each(|(&it, new)| assign(&mut known, it, new));
                    (*next, known.clone())
                };
                return tuples.into_iter().map(chosen).collect();
            }
            other => other.successors(),
        };
        nexts.into_iter().map(|next| (next, known.clone())).collect()
    }
}
