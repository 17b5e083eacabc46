//! The shortest ways through a suite to some verdicts.

use karri_lts::{Budget, Limit, Lists};

use crate::{Edge, NodeId, Suite, Verdict};

const NEVER: u32 = u32::MAX;

pub struct Ways<'a> {
    suite: &'a Suite,
    distances: Vec<u32>,
}

impl<'a> Ways<'a> {
    pub fn to(ends: &[Verdict], suite: &'a Suite, budget: &Budget) -> Result<Self, Limit> {
        let nodes = 0..suite.nodes() as NodeId;
        let entries = |node| suite.edges(node).iter().map(move |edge| (edge.target, node));
        let sources = Lists::new(suite.nodes(), nodes.clone().flat_map(entries))?;
        let is_end = |&node: &NodeId| suite.verdict(node).is_some_and(|it| ends.contains(&it));
        let (mut queue, mut next): (Vec<_>, _) = (nodes.filter(is_end).collect(), 0);
        let mut distances = vec![NEVER; suite.nodes()];
        queue.iter().for_each(|&node| distances[node as usize] = 0);
        while let Some(&node) = queue.get(next) {
            budget.poll()?;
            next += 1;
            for &source in sources.get(node) {
                if distances[source as usize] == NEVER {
                    distances[source as usize] = distances[node as usize] + 1;
                    queue.push(source);
                }
            }
        }
        Ok(Ways { suite, distances })
    }

    /// In edges. It is `u32::MAX` where there is no way.
    pub fn distance(&self, node: NodeId) -> u32 {
        self.distances[node as usize]
    }

    pub fn exists(&self, node: NodeId) -> bool {
        self.distance(node) != NEVER
    }

    /// The index of the edge that starts a shortest way. A verdict has none.
    pub fn first(&self, node: NodeId) -> Option<usize> {
        self.suite.edges(node).iter().position(|it| self.distance(it.target) < self.distance(node))
    }

    /// The edges of a shortest way.
    pub fn from(&self, node: NodeId) -> impl Iterator<Item = Edge> {
        let edge = |node| Some(self.suite.edges(node)[self.first(node)?]);
        std::iter::successors(edge(node), move |before| edge(before.target))
    }
}
