//! Replays of labels alone.

use std::collections::HashMap;
use std::sync::Arc;

use karri_lts::{Graph, Model};
use karri_replay::{Ending, Link, Replay, Step};

use crate::Evidence;

fn unexplained(label: Arc<str>) -> Arc<Step> {
    Arc::new(Step { unhidden: label.clone(), label, ..Step::default() })
}

fn replay(steps: Vec<Arc<Step>>, links: Vec<Link>) -> Replay {
    let (states, processes, sources) = Default::default();
    Replay { steps, links, states, is_weak: false, ending: Ending::Ordinary, processes, sources }
}

pub(super) fn of_path(Evidence { trace, cycle, .. }: &Evidence) -> Replay {
    let steps: Vec<_> = trace.iter().chain(cycle).cloned().map(unexplained).collect();
    let mut links: Vec<_> =
        (0..steps.len() as u32).map(|from| Link { from, rejoins: None }).collect();
    if let Some(last) = links.last_mut().filter(|_| !cycle.is_empty()) {
        last.rejoins = Some(trace.len() as u32);
    }
    replay(steps, links)
}

/// Depth first, so that each branch is told in one piece.
pub(super) fn of_graph(graph: &Graph) -> Replay {
    let (mut steps, mut links) = (Vec::new(), Vec::new());
    let mut points = HashMap::from([(graph.initial_state(), 0)]);
    let mut pending = vec![(0, graph.successors(graph.initial_state()))];
    while let Some((from, row)) = pending.last_mut() {
        let Some((label, target)) = row.next() else {
            pending.pop();
            continue;
        };
        steps.push(unexplained(graph.labels().text(label)));
        links.push(Link { from: *from, rejoins: points.get(&target).copied() });
        if let std::collections::hash_map::Entry::Vacant(point) = points.entry(target) {
            pending.push((*point.insert(links.len() as u32), graph.successors(target)));
        }
    }
    replay(steps, links)
}
