//! The row of each node. The root is in row 0.
//!
//! The distance from the root keeps a state graph shallow, but leaves edges within a row. For a
//! small graph there are also rankings without these: the edges that go against an order of the
//! nodes are reversed, and the total length is made least.

use karri_lts::{Budget, Limit};

use super::simplex::Program;
use crate::Diagram;

/// With more edges, only the distance from the root is tried.
const MAX_RANKED_EDGES: usize = 400;
/// The same with clusters, which gain more from short edges.
const MAX_RANKED_CLUSTERED_EDGES: usize = 3000;

/// The rankings that are worth a try.
pub(super) fn candidates(diagram: &Diagram, budget: &Budget) -> Result<Vec<Vec<usize>>, Limit> {
    let breadth_first = diagram.breadth_first();
    let mut distances = vec![0; diagram.nodes.len()];
    for &(node, edge) in &breadth_first {
        distances[node] = edge.map_or(0, |edge| distances[diagram.edges[edge].from] + 1);
    }
    let mut candidates = Vec::new();
    let is_flat = diagram.clusters.is_empty();
    if diagram.edges.len() <= if is_flat { MAX_RANKED_EDGES } else { MAX_RANKED_CLUSTERED_EDGES } {
        candidates.push(shortest(diagram, &depth_first(diagram), budget)?);
        let order: Vec<usize> = breadth_first.iter().map(|&(node, _)| node).collect();
        candidates.push(shortest(diagram, &order, budget)?);
    }
    candidates.push(distances);
    candidates.iter_mut().for_each(|ranks| stack_loners(diagram, ranks));
    candidates.dedup();
    Ok(candidates)
}

/// Nodes that no edge joins to another make a block, not one long row.
fn stack_loners(diagram: &Diagram, ranks: &mut [usize]) {
    let mut is_alone: Vec<bool> = diagram.nodes.iter().map(|node| node.cluster.is_none()).collect();
    is_alone[diagram.root] = false;
    for edge in diagram.edges.iter().filter(|edge| !edge.is_loop()) {
        (is_alone[edge.from], is_alone[edge.to]) = (false, false);
    }
    let loners: Vec<usize> = (0..ranks.len()).filter(|&node| is_alone[node]).collect();
    for (rank, row) in loners.chunks(loners.len().isqrt().max(6)).enumerate() {
        row.iter().for_each(|&node| ranks[node] = rank);
    }
}

/// The root, then the nodes in reverse postorder: only edges that close a cycle go against it.
fn depth_first(diagram: &Diagram) -> Vec<usize> {
    let leaving = diagram.leaving();
    let mut seen = vec![false; diagram.nodes.len()];
    let mut order = Vec::new();
    for seed in diagram.seeds() {
        let mut stack = Vec::new();
        if !std::mem::replace(&mut seen[seed], true) {
            stack.push((seed, leaving[seed].iter()));
        }
        while let Some((node, edges)) = stack.last_mut() {
            if let Some(next) = edges.map(|&edge| diagram.edges[edge].to).find(|&to| !seen[to]) {
                seen[next] = true;
                stack.push((next, leaving[next].iter()));
            } else {
                order.extend((*node != diagram.root).then_some(*node));
                stack.pop();
            }
        }
    }
    order.push(diagram.root);
    order.reverse();
    order
}

/// The ranks with the shortest edges, among those where each edge descends in `order`.
fn shortest(diagram: &Diagram, order: &[usize], budget: &Budget) -> Result<Vec<usize>, Limit> {
    let mut places = vec![0; order.len()];
    order.iter().enumerate().for_each(|(place, &node)| places[node] = place);
    let mut program = Program::default();
    for edge in diagram.edges.iter().filter(|edge| !edge.is_loop()) {
        let (from, to) = (edge.from, edge.to);
        let (upper, lower) = if places[from] < places[to] { (from, to) } else { (to, from) };
        program.gaps.push((upper, lower, 1));
        program.pulls.push((upper, lower, 1));
    }
    program.gaps.extend(order[1..].iter().map(|&node| (diagram.root, node, 0)));
    let ranks = program.solve(vec![0; order.len()], budget)?;
    let mut used = ranks.clone();
    used.sort_unstable();
    used.dedup();
    Ok(ranks.iter().map(|rank| used.partition_point(|lower| lower < rank)).collect())
}
