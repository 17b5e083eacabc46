//! The one data-flow solver. An analysis gives its facts and how they flow along edges.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use foldhash::{HashMap, HashSet};

use crate::NodeId;

/// Spreads facts from `seeds` until none changes. Nodes that no fact reaches are left out.
///
/// `flow` gives what a node's fact implies for its neighbours, in whichever direction the analysis
/// runs. `join` merges an arriving fact into a node's own, and tells whether that changed it.
pub fn solve<Fact>(
    seeds: impl IntoIterator<Item = (NodeId, Fact)>,
    mut flow: impl FnMut(NodeId, &Fact) -> Vec<(NodeId, Fact)>,
    mut join: impl FnMut(&mut Fact, Fact) -> bool,
) -> HashMap<NodeId, Fact> {
    let (mut facts, mut queue, mut queued) =
        (HashMap::default(), VecDeque::new(), HashSet::default());
    let mut arriving: Vec<_> = seeds.into_iter().collect();
    loop {
        for (node, fact) in arriving {
            let changed = match facts.entry(node) {
                Entry::Occupied(known) => join(known.into_mut(), fact),
                Entry::Vacant(unknown) => {
                    unknown.insert(fact);
                    true
                }
            };
            if changed && queued.insert(node) {
                queue.push_back(node);
            }
        }
        let Some(node) = queue.pop_front() else { return facts };
        queued.remove(&node);
        arriving = flow(node, &facts[&node]);
    }
}
