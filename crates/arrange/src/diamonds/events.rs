//! Events: the classes of edges that are opposite sides of commuting squares.
//!
//! A square is two paths `a b` and `b a` between the same two nodes. Labels may repeat, so it only
//! counts if no third path has these labels, and if no event would then leave or enter a node twice.

use foldhash::{HashMap, HashSet};
use karri_lts::{Budget, Limit};

use crate::Diagram;

/// Only so many paths of two edges are followed from one node.
const MAX_PATHS: usize = 4096;

/// Disjoint sets of numbers.
pub(super) struct Sets(Vec<usize>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Sets((0..count).collect())
    }

    pub fn leader(&mut self, mut member: usize) -> usize {
        while self.0[member] != member {
            self.0[member] = self.0[self.0[member]];
            member = self.0[member];
        }
        member
    }

    /// Puts the set of `one` under the leader of `other`. Returns whether they were apart.
    pub fn join(&mut self, one: usize, other: usize) -> bool {
        let (one, other) = (self.leader(one), self.leader(other));
        self.0[one] = other;
        one != other
    }
}

pub(super) struct Events {
    /// The edges of each event. Both go in breadth-first order. Loops are in none.
    pub edges: Vec<Vec<usize>>,
    /// The event of each edge.
    pub of_edge: Vec<usize>,
    /// Whether each event is a side of a square.
    pub concurrent: Vec<bool>,
    /// For each square, its first node and the two that follow.
    pub corners: Vec<[usize; 3]>,
}

impl Events {
    pub fn find(diagram: &Diagram, budget: &Budget) -> Result<Self, Limit> {
        let (edges, leaving) = (&diagram.edges, diagram.leaving());
        let order = diagram.breadth_first();
        let mut classes = Classes::new(diagram);
        let mut in_square = vec![false; edges.len()];
        let (mut paths, mut corners) = (Vec::new(), Vec::new());
        for &(node, _) in &order {
            budget.poll()?;
            let pairs = leaving[node].iter().flat_map(|&first| {
                leaving[edges[first].to].iter().map(move |&second| (first, second))
            });
            paths.clear();
            paths.extend(pairs.take(MAX_PATHS).map(|(first, second)| {
                let (a, b) = (edges[first].action, edges[second].action);
                ((edges[second].to, a.min(b), a.max(b)), (edges[first].to, a), [first, second])
            }));
            paths.sort_unstable();
            paths.dedup_by_key(|&mut (corner, way, _)| (corner, way));
            for alike in paths.chunk_by(|one, other| one.0 == other.0) {
                let &[((corner, ..), one, [a, b]), (_, other, [b_first, a_last])] = alike else {
                    continue;
                };
                let commutes = edges[a].action == edges[a_last].action;
                if corner != node && one.0 != other.0 && commutes {
                    let joined = classes.join(a, a_last) & classes.join(b, b_first);
                    in_square[a] |= joined;
                    in_square[b] |= joined;
                    corners.extend(joined.then_some([node, one.0, other.0]));
                }
            }
        }
        let of_edge = vec![0; edges.len()];
        let mut events = Events { edges: Vec::new(), of_edge, concurrent: Vec::new(), corners };
        let mut numbers = HashMap::default();
        for &edge in order.iter().flat_map(|&(node, _)| &leaving[node]) {
            let event = *numbers.entry(classes.sets.leader(edge)).or_insert_with(|| {
                events.edges.push(Vec::new());
                events.concurrent.push(false);
                events.edges.len() - 1
            });
            events.edges[event].push(edge);
            events.of_edge[edge] = event;
            events.concurrent[event] |= in_square[edge];
        }
        Ok(events)
    }
}

struct Classes {
    sets: Sets,
    /// For each leader, twice the nodes that its class leaves, and 1 more for those it enters.
    ends: Vec<HashSet<usize>>,
    refused: HashSet<(usize, usize)>,
}

impl Classes {
    /// Parallel edges start as one class: they can only have one step.
    fn new(diagram: &Diagram) -> Self {
        let mut sets = Sets::new(diagram.edges.len());
        let mut firsts = HashMap::default();
        let mut ends = Vec::new();
        for (number, edge) in diagram.edges.iter().enumerate() {
            sets.join(number, *firsts.entry((edge.from, edge.to)).or_insert(number));
            ends.push(HashSet::from_iter([2 * edge.from, 2 * edge.to + 1]));
        }
        Classes { sets, ends, refused: HashSet::default() }
    }

    /// Returns whether the two edges are now in one class.
    fn join(&mut self, one: usize, other: usize) -> bool {
        let mut leaders = [self.sets.leader(one), self.sets.leader(other)];
        leaders.sort_by_key(|&leader| self.ends[leader].len());
        let [small, large] = leaders;
        if small == large {
            return true;
        }
        if self.refused.contains(&(small, large))
            || !self.ends[small].is_disjoint(&self.ends[large])
        {
            self.refused.insert((small, large));
            return false;
        }
        let moved = std::mem::take(&mut self.ends[small]);
        self.ends[large].extend(moved);
        self.sets.join(small, large)
    }
}
