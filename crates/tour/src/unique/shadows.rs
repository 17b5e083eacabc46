//! The states that plainly have no unique sequence.
//!
//! A transition is *shadowed* if another state has one with its label and an equivalent target.
//! Whatever starts with it, that state starts too. This covers dead ends, equivalent states and
//! most states with a hidden step, where a search would have to see every set to tell.

use karri_lts::{Budget, Columns, Graph, Label, Limit, array};
use karri_refine::{Bisimulation, minimise};

use super::incoming::Incoming;
use super::{Identity, UniqueSequences};

pub fn first_identities(graph: &Graph, budget: &Budget) -> Result<Vec<Identity>, Limit> {
    if graph.states() == 1 {
        return Ok(vec![Identity::Shortest(0)]);
    }
    let class = minimise(graph.clone(), Bisimulation::Branching, budget)?.class;
    let mut steps = array::with_capacity(graph.transitions())?;
    let visible = graph.rows().iter().filter(|&(_, label, _)| label != Label::INTERNAL);
    steps.extend(visible.map(|(from, label, to)| (class[to as usize], label.index() as u32, from)));
    steps.sort_unstable();
    steps.dedup();
    let mut identities = array::collect(std::iter::repeat_n(Identity::Lacking, graph.states()))?;
    for alike in steps.chunk_by(|one, other| (one.0, one.1) == (other.0, other.1)) {
        if let [(.., source)] = *alike {
            identities[source as usize] = Identity::Undecided;
        }
    }
    Ok(identities)
}

/// How many steps ahead a simulation is looked for.
const DEPTH: u32 = 6;

/// Decides those of the undecided states whose every transition another state has too, with a
/// target that simulates its own. That takes a search for each, so it comes last.
pub fn refute(
    found: &mut UniqueSequences,
    rows: &Columns,
    incoming: &Incoming,
    budget: &Budget,
) -> Result<(), Limit> {
    let mut work = 0;
    for state in 0..rows.states() as u32 {
        if found.identities[state as usize] != Identity::Undecided || work > found.bound {
            continue;
        }
        budget.poll()?;
        let mut search = Simulation { found, rows, incoming, work: &mut work };
        let mut visible = rows.row(state).filter(|&step| rows.labels[step] != Label::INTERNAL);
        if visible.all(|step| search.imitators(step, DEPTH).len() > 1) {
            found.identities[state as usize] = Identity::Lacking;
        }
    }
    Ok(())
}

struct Simulation<'a> {
    found: &'a UniqueSequences,
    rows: &'a Columns,
    incoming: &'a Incoming,
    work: &'a mut u64,
}

impl Simulation<'_> {
    /// Some states that can do whatever starts with this transition, in order. Its source is one.
    fn imitators(&mut self, step: usize, depth: u32) -> Vec<u32> {
        let (label, targets) = (self.rows.labels[step], self.above(self.rows.targets[step], depth));
        let entries = targets.iter().flat_map(|&target| self.incoming.to(target));
        let alike = entries.inspect(|_| *self.work += 1).filter(|entry| entry.label == label);
        let mut sources: Vec<_> = alike.map(|entry| entry.source).collect();
        sources.sort_unstable();
        sources.dedup();
        sources
    }

    /// Some states that simulate this one, itself among them.
    fn above(&mut self, state: u32, depth: u32) -> Vec<u32> {
        let mut common: Option<Vec<u32>> = None;
        for step in self.rows.row(state) {
            let is_hopeless = self.found.length(state).is_some()
                || common.as_ref().is_some_and(|it| it.len() == 1);
            if is_hopeless || depth == 0 || *self.work > self.found.bound {
                return vec![state];
            }
            let mut states = self.imitators(step, depth - 1);
            states.retain(|it| common.as_ref().is_none_or(|all| all.binary_search(it).is_ok()));
            common = Some(states);
        }
        common.unwrap_or_else(|| (0..self.rows.states() as u32).collect())
    }
}
