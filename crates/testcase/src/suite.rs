//! Tests, as a graph of what the tester does and observes.

use karri_lts::{Budget, Label, LabelTable, Limit};

/// `Fail` always means a breach of ioco; a purpose that was missed is `Inconclusive`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Verdict {
    Pass,
    Inconclusive,
    Fail,
}

/// One step of a tester. Labels are those of the model, in [`Suite::names`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Event {
    /// An input of the implementation. If it `races`, a right implementation may give an output
    /// first, so a runner must wait for silence before it sends.
    Send {
        label: Label,
        races: bool,
    },
    Receive(Label),
    /// Quiescence, which a runner observes by a timeout.
    Silence,
    /// Any output that the node does not list. Without it, such an output fails.
    Otherwise,
}

pub type NodeId = u32;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    pub event: Event,
    pub target: NodeId,
}

/// It starts with the implementation in its initial state.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Test {
    pub name: String,
    pub start: NodeId,
}

/// Tests that may share nodes. A complete test graph is one test that is not controllable.
///
/// A node with a verdict has no edges. At any other that does not send, an output or a silence
/// without an edge fails.
#[derive(Clone, Debug)]
pub struct Suite {
    pub names: LabelTable,
    pub tests: Vec<Test>,
    verdicts: Vec<Option<Verdict>>,
    /// Per node, the index just past its last edge.
    ends: Vec<usize>,
    edges: Vec<Edge>,
}

impl Suite {
    /// One with no test yet.
    pub fn new(names: LabelTable) -> Self {
        Suite { names, tests: vec![], verdicts: vec![], ends: vec![], edges: vec![] }
    }

    /// Nodes are numbered as they come, and an edge may lead to one that is yet to come.
    pub fn push_node(&mut self, edges: impl IntoIterator<Item = Edge>) -> NodeId {
        self.edges.extend(edges);
        self.close(None)
    }

    pub fn push_verdict(&mut self, verdict: Verdict) -> NodeId {
        self.close(Some(verdict))
    }

    fn close(&mut self, verdict: Option<Verdict>) -> NodeId {
        self.verdicts.push(verdict);
        self.ends.push(self.edges.len());
        (self.ends.len() - 1) as NodeId
    }

    pub fn nodes(&self) -> usize {
        self.ends.len()
    }

    pub fn verdict(&self, node: NodeId) -> Option<Verdict> {
        self.verdicts[node as usize]
    }

    pub fn edges(&self, node: NodeId) -> &[Edge] {
        let start = node.checked_sub(1).map_or(0, |before| self.ends[before as usize]);
        &self.edges[start..self.ends[node as usize]]
    }

    /// The nodes that some test reaches, breadth-first.
    pub fn reachable(&self, budget: &Budget) -> Result<Vec<NodeId>, Limit> {
        let mut is_met = vec![false; self.nodes()];
        let mut is_new = |node: &NodeId| !std::mem::replace(&mut is_met[*node as usize], true);
        let mut order: Vec<_> = self.tests.iter().map(|it| it.start).filter(&mut is_new).collect();
        let mut next = 0;
        while let Some(&node) = order.get(next) {
            budget.poll()?;
            order.extend(self.edges(node).iter().map(|edge| edge.target).filter(&mut is_new));
            next += 1;
        }
        Ok(order)
    }

    /// Those of every node in turn.
    pub fn all_edges(&self) -> &[Edge] {
        &self.edges
    }

    /// Whether the node has one send and nothing else, or no send.
    pub fn is_controllable(&self, node: NodeId) -> bool {
        let edges = self.edges(node);
        edges.len() == 1 || !edges.iter().any(|edge| matches!(edge.event, Event::Send { .. }))
    }
}
