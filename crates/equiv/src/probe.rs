//! A quick look for a missing trace in a finite graph. One refutes every relation.
//!
//! The commonest difference is a label that only one model has. The probe then follows one path to
//! it, at a linear cost however many sets of states the full search would meet on the way.

use foldhash::HashSet;

use crate::nodes::Nodes;
use crate::space::Stop;
use crate::traces::{Scope, Traces};
use crate::tree::Tree;

pub fn probe(nodes: &mut Nodes) -> Result<Traces, Stop> {
    let scope = way_to_lone_label(nodes)?.map_or(Scope::Once, Scope::Along);
    Traces::new(nodes, scope)
}

/// The nodes on a shortest path to a label that the other model has nowhere.
fn way_to_lone_label(nodes: &mut Nodes) -> Result<Option<HashSet<u32>>, Stop> {
    let mut state = 0;
    while state < nodes.space.len() as u32 {
        nodes.space.row(state)?;
        state += 1;
    }
    let [first, second] = nodes.space.initial.map(|root| Tree::new(&nodes.space, root));
    let trees = [first?, second?];
    for side in nodes.opening()?.challengers() {
        let [ours, theirs] = [side, side.other()].map(|side| &trees[side.index()]);
        let known: HashSet<_> = theirs.steps(&nodes.space).map(|(_, step)| step.label).collect();
        let is_lone = |label| !nodes.rules.skips(label) && !known.contains(&label);
        let found = ours.steps(&nodes.space).find(|(_, step)| is_lone(step.label));
        if let Some((last, _)) = found {
            let states = ours.back_from(last).map(|(state, _)| state).chain([last]);
            return states.map(|state| nodes.node(state)).collect::<Result<_, _>>().map(Some);
        }
    }
    Ok(None)
}
