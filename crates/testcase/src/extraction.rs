//! Test cases that together make every choice of a complete test graph.
//!
//! Each node has a *usual* choice, on a shortest way to pass. A test follows a *spine* to a choice
//! that no test has made, takes other new ones as it meets them, and is usual wherever an output
//! leads it off. The spine is a copy, so a choice that leads back to its own node is no trap.

use std::collections::{HashMap, HashSet};

use karri_lts::{Budget, Limit};

use crate::{Edge, Event, NodeId, Suite, Test, Verdict, Ways};

/// A node, and the index of one of its edges.
type Step = (NodeId, usize);

/// Gives the test cases of a complete graph, one at a time. None, if it cannot pass.
pub struct Extraction<'a> {
    graph: &'a Suite,
    start: NodeId,
    /// Per node, its edge on a shortest way to pass. A verdict has none.
    usual: Vec<Option<usize>>,
    /// Per node, the step that leads to it on a shortest way from the start.
    parents: Vec<Option<Step>>,
    /// The choices at the nodes that have several, the deepest last.
    choices: Vec<Step>,
    /// Per node, those of its choices that a spine may still take.
    open: HashMap<NodeId, Vec<usize>>,
    made: HashSet<(NodeId, Option<usize>)>,
    count: usize,
}

fn is_send(edge: &Edge) -> bool {
    matches!(edge.event, Event::Send { .. })
}

impl<'a> Extraction<'a> {
    pub fn new(graph: &'a Suite, start: NodeId, budget: &Budget) -> Result<Self, Limit> {
        let ways = Ways::to(&[Verdict::Pass], graph, budget)?;
        let mut extraction = Extraction {
            graph,
            start,
            usual: (0..graph.nodes() as NodeId).map(|node| ways.first(node)).collect(),
            parents: vec![None; graph.nodes()],
            choices: Vec::new(),
            open: HashMap::new(),
            made: HashSet::new(),
            count: 0,
        };
        let (mut queue, mut next) = (vec![start], 0);
        while let Some(&node) = queue.get(next) {
            budget.poll()?;
            next += 1;
            let (mut options, mut listens) = (Vec::new(), false);
            for (index, edge) in graph.edges(node).iter().enumerate() {
                let is_idle = edge.target == node && edge.event == Event::Silence;
                if is_idle || !extraction.can_pass(edge.target) {
                    continue;
                }
                // All receptions together are one choice.
                if is_send(edge) || !std::mem::replace(&mut listens, true) {
                    options.push(index);
                }
                let parent = &mut extraction.parents[edge.target as usize];
                if parent.is_none() && edge.target != start {
                    *parent = Some((node, index));
                    queue.push(edge.target);
                }
            }
            if options.len() > 1 {
                extraction.choices.extend(options.iter().rev().map(|&index| (node, index)));
                extraction.open.insert(node, options);
            }
        }
        Ok(extraction)
    }

    /// How many choices no test has been asked for yet.
    pub fn choices(&self) -> usize {
        self.choices.len()
    }

    fn can_pass(&self, node: NodeId) -> bool {
        self.usual[node as usize].is_some() || self.graph.verdict(node) == Some(Verdict::Pass)
    }

    /// A send, or else listening.
    fn choice(&self, (node, index): Step) -> (NodeId, Option<usize>) {
        (node, is_send(&self.graph.edges(node)[index]).then_some(index))
    }

    pub fn next_test(&mut self, budget: &Budget) -> Result<Option<Suite>, Limit> {
        let mut aim = self.choices.pop();
        while aim.is_some_and(|step| self.made.contains(&self.choice(step))) {
            aim = self.choices.pop();
        }
        if aim.is_none() && (self.count > 0 || !self.can_pass(self.start)) {
            return Ok(None);
        }
        self.count += 1;
        let spine = self.spine(aim, budget)?;
        self.test(&spine, budget).map(Some)
    }

    fn spine(&mut self, aim: Option<Step>, budget: &Budget) -> Result<Vec<Step>, Limit> {
        let mut spine: Vec<_> =
            std::iter::successors(aim, |&(node, _)| self.parents[node as usize]).collect();
        spine.reverse();
        for &step in &spine {
            self.made.insert(self.choice(step));
        }
        let target = |(node, index): Step| self.graph.edges(node)[index].target;
        let mut node = spine.last().map_or(self.start, |&step| target(step));
        while let Some(usual) = self.usual[node as usize] {
            budget.poll()?;
            let mut open = self.open.remove(&node).unwrap_or_default();
            let mut options = std::iter::from_fn(|| open.pop());
            let new = options.find(|&index| !self.made.contains(&self.choice((node, index))));
            if !open.is_empty() {
                self.open.insert(node, open);
            }
            let step = *spine.push_mut((node, new.unwrap_or(usual)));
            self.made.insert(self.choice(step));
            node = target(step);
        }
        // Usual steps at its end need no copy.
        while spine.pop_if(|step| self.usual[step.0 as usize] == Some(step.1)).is_some() {}
        Ok(spine)
    }

    fn test(&mut self, spine: &[Step], budget: &Budget) -> Result<Suite, Limit> {
        let (graph, mut suite) = (self.graph, Suite::new(self.graph.names.clone()));
        suite.tests.push(Test { name: self.count.to_string(), start: 0 });
        let (mut nodes, mut numbers): (Vec<_>, _) =
            (spine.iter().map(|step| step.0).collect(), HashMap::new());
        if spine.is_empty() {
            nodes.push(self.start);
            numbers.insert(self.start, 0);
        }
        while let Some(&node) = nodes.get(suite.nodes()) {
            budget.poll()?;
            if let Some(verdict) = graph.verdict(node) {
                suite.push_verdict(verdict);
                continue;
            }
            let place = suite.nodes();
            let taken = spine.get(place).map(|step| step.1).or(self.usual[node as usize]);
            let taken = taken.unwrap_or(0);
            let (_, send) = self.choice((node, taken));
            self.made.insert((node, send));
            let edges = graph.edges(node).iter().enumerate();
            let kept = edges.filter(|(index, edge)| send.map_or(!is_send(edge), |it| it == *index));
            suite.push_node(kept.map(|(index, edge)| {
                let new = || {
                    nodes.push(edge.target);
                    nodes.len() as NodeId - 1
                };
                let target = match index == taken && place + 1 < spine.len() {
                    true => place as NodeId + 1,
                    false => *numbers.entry(edge.target).or_insert_with(new),
                };
                Edge { target, ..*edge }
            }));
        }
        Ok(suite)
    }
}
