//! The nodes of a test from which it can still end in another verdict than fail.

use std::collections::VecDeque;

use karri_lts::{Limit, Lists};
use karri_testcase::{Edge, NodeId, Suite, Verdict};

/// By node: the first edge of a shortest way to such a verdict.
pub fn hopes(suite: &Suite) -> Result<Vec<Option<Edge>>, Limit> {
    let nodes = 0..suite.nodes() as NodeId;
    let back = nodes
        .clone()
        .flat_map(|node| suite.edges(node).iter().map(move |edge| (edge.target, node)));
    let (sources, mut hopes) = (Lists::new(suite.nodes(), back)?, vec![None; suite.nodes()]);
    let mut queue: VecDeque<_> =
        nodes.filter(|&it| suite.verdict(it).is_some_and(|it| it != Verdict::Fail)).collect();
    while let Some(target) = queue.pop_front() {
        for &source in sources.get(target) {
            if hopes[source as usize].is_none() {
                hopes[source as usize] =
                    suite.edges(source).iter().find(|edge| edge.target == target).copied();
                queue.push_back(source);
            }
        }
    }
    Ok(hopes)
}
