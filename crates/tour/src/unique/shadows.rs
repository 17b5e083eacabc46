//! The states that plainly have no unique sequence.
//!
//! A transition is *shadowed* if another state has one with its label and an equivalent target.
//! Whatever starts with it, that state starts too. This covers dead ends, equivalent states and
//! most states with a hidden step, where a search would have to see every set to tell.

use karri_lts::{Budget, Graph, Label, Limit, array};
use karri_refine::{Bisimulation, minimise};

use super::Identity;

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
