//! Replays of labels alone.

use std::sync::Arc;

use karri_lts::{Graph, Model};
use karri_replay::{Ending, Link, Replay, Step, depth_first};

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

pub(super) fn of_graph(graph: &Graph) -> Replay {
    let told = |(link, label, _)| (unexplained(graph.labels().text(label)), link);
    let (steps, links) = depth_first(graph).into_iter().map(told).unzip();
    replay(steps, links)
}
