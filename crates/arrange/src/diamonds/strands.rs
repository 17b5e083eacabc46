//! A spanning forest of whole events, and the strands that these form.
//!
//! Events join the forest one by one, with all their edges. In a product of processes it is then
//! made of a spanning tree of each, so the edges that close cycles form parallelograms too.

use super::events::{Events, Sets};
use crate::{Diagram, Edge};

/// Only so many of the events of one node are kept in distinct directions.
const MAX_RIVALS: usize = 32;

/// Events that follow each other in one direction.
#[derive(PartialEq)]
pub(super) struct Strand {
    /// That of its first event.
    pub action: u32,
    pub concurrent: bool,
    /// The strands that leave a node that it leaves.
    pub rivals: Vec<usize>,
    /// The nodes whose place is known once this strand and those before it have their steps.
    /// A parent comes before its children.
    pub branches: Vec<Branch>,
}

/// How a node hangs from its parent.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Branch {
    pub node: usize,
    pub parent: usize,
    pub strand: usize,
    /// 1 if the edge goes from the parent, or else -1.
    pub sign: i32,
}

#[derive(PartialEq)]
pub(super) struct Forest {
    /// Each tree after the first hangs from the root by a strand of its own.
    pub strands: Vec<Strand>,
}

impl Forest {
    /// With `squares_first`, what is concurrent with nothing only joins what is still apart.
    pub fn new(diagram: &Diagram, events: &Events, squares_first: bool) -> Self {
        let count = diagram.nodes.len();
        let rivals = rivals(diagram, events);
        let mut found_by = vec![None; count];
        for (node, edge) in diagram.breadth_first() {
            found_by[node] = edge.map(|edge| events.of_edge[edge]);
        }
        let (mut trees, mut around) = (Sets::new(count), vec![Vec::new(); count]);
        let mut strands: Vec<Strand> = Vec::new();
        let mut strand_of: Vec<Option<usize>> = vec![None; events.edges.len()];
        let mut continued = vec![false; events.edges.len()];
        let mut order: Vec<usize> = (0..events.edges.len()).collect();
        order.sort_by_key(|&event| squares_first && !events.concurrent[event]);
        let mut spanning: Vec<Vec<&Edge>> = vec![Vec::new(); order.len()];
        for event in order {
            let edges = events.edges[event].iter().map(|&edge| &diagram.edges[edge]);
            spanning[event].extend(edges.filter(|edge| trees.join(edge.from, edge.to)));
        }
        for (event, spanning) in spanning.into_iter().enumerate() {
            let Some(first) = spanning.first() else { continue };
            let concurrent = events.concurrent[event];
            let before = found_by[first.from].filter(|&before| {
                !continued[before]
                    && strand_of[before].is_some()
                    && events.concurrent[before] == concurrent
                    && rivals[event].iter().all(|&rival| strand_of[rival] != strand_of[before])
            });
            before.inspect(|&before| continued[before] = true);
            let strand = before.and_then(|before| strand_of[before]).unwrap_or_else(|| {
                strands.push(Strand::new(first.action, concurrent));
                strands.len() - 1
            });
            strand_of[event] = Some(strand);
            for edge in spanning {
                around[edge.from].push(Branch {
                    node: edge.to,
                    parent: edge.from,
                    strand,
                    sign: 1,
                });
                around[edge.to].push(Branch { node: edge.from, parent: edge.to, strand, sign: -1 });
            }
        }
        for (event, rivals) in rivals.iter().enumerate() {
            let Some(strand) = strand_of[event] else { continue };
            strands[strand].rivals.extend(rivals.iter().filter_map(|&rival| strand_of[rival]));
        }
        for node in (0..count).filter(|&node| trees.join(node, diagram.root)) {
            let (parent, strand) = (diagram.root, strands.len());
            around[parent].push(Branch { node, parent, strand, sign: 1 });
            strands.push(Strand::new(u32::MAX, false));
        }
        let mut stack: Vec<(Branch, usize)> =
            around[diagram.root].iter().map(|&at| (at, 0)).collect();
        while let Some((branch, known)) = stack.pop() {
            let known = known.max(branch.strand);
            strands[known].branches.push(branch);
            let children = around[branch.node].iter().filter(|child| child.node != branch.parent);
            stack.extend(children.map(|&child| (child, known)));
        }
        Forest { strands }
    }
}

impl Strand {
    fn new(action: u32, concurrent: bool) -> Self {
        Strand { action, concurrent, rivals: Vec::new(), branches: Vec::new() }
    }
}

/// For each event, the others that leave a node that it leaves.
fn rivals(diagram: &Diagram, events: &Events) -> Vec<Vec<usize>> {
    let mut rivals = vec![Vec::new(); events.edges.len()];
    for edges in diagram.leaving() {
        let mut here: Vec<usize> = edges.iter().map(|&edge| events.of_edge[edge]).collect();
        here.sort_unstable();
        here.dedup();
        here.truncate(MAX_RIVALS);
        for &event in &here {
            rivals[event].extend(here.iter().filter(|&&other| other != event));
        }
    }
    for list in &mut rivals {
        list.sort_unstable();
        list.dedup();
    }
    rivals
}
