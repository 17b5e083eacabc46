//! A test as a choice at each of its nodes: the edge by which it hopes to get nearer to pass.
//!
//! If that edge is a send, the node has no other. Otherwise it has all its receptions.

use std::ops::Range;

use fixedbitset::FixedBitSet;
use karri_lts::Limit;
use karri_testcase::{Edge, Suite, Test, Verdict};

use crate::automaton::{Automaton, LOST, PASS};
use crate::{NONE, Stop, Tests};

/// Following the choices from any node leads to pass.
#[derive(Default)]
pub struct Plan {
    choices: Vec<u32>,
    /// The receptions that are inconclusive, as they would close a loop.
    is_cut: FixedBitSet,
}

impl Plan {
    #[inline]
    pub fn has(&self, node: u32) -> bool {
        node == PASS || self.choices.get(node as usize).is_some_and(|&edge| edge != NONE)
    }

    #[inline]
    pub fn choose(&mut self, node: u32, edge: u32) {
        self.choices.resize(self.choices.len().max(node as usize + 1), NONE);
        self.choices[node as usize] = edge;
    }

    pub fn forget(&mut self, node: u32) {
        self.choose(node, NONE);
    }

    /// The edges that the test has at one of its nodes.
    pub fn edges(&self, automaton: &Automaton, node: u32) -> Range<u32> {
        let choice = self.choices[node as usize];
        if automaton.is_send(node, choice) {
            choice..choice + 1
        } else {
            automaton.receptions(node)
        }
    }

    fn way_to_pass(&self, automaton: &Automaton, start: u32) -> Vec<String> {
        let choice = |node: u32| (node != PASS).then(|| self.choices[node as usize]);
        let edges = std::iter::successors(choice(start), |&it| choice(automaton.known_target(it)));
        edges.map(|edge| automaton.text(edge)).collect()
    }

    /// Cuts the edges back of a depth-first search that takes each choice first, and so keeps the
    /// way to pass. Then drops the nodes that have none left.
    pub fn cut_loops(&mut self, automaton: &Automaton, start: u32) {
        let [mut is_met, mut is_open] =
            [(); 2].map(|()| FixedBitSet::with_capacity(automaton.count()));
        self.is_cut.grow(automaton.edge_count());
        is_met.insert(PASS as usize);
        let (mut path, mut next) = (Vec::new(), Some(start));
        loop {
            if let Some(node) = next.take().filter(|&it| self.has(it) && !is_met.put(it as usize)) {
                is_open.insert(node as usize);
                let choice = self.choices[node as usize];
                path.push((node, std::iter::once(choice).chain(self.edges(automaton, node))));
            }
            let Some((node, edges)) = path.last_mut() else { return };
            if let Some(edge) = edges.next() {
                let target = automaton.known_target(edge);
                self.is_cut.set(edge as usize, is_open.contains(target as usize));
                next = Some(target);
                continue;
            }
            let node = *node;
            let leads_on = |&edge: &u32| {
                !self.is_cut.contains(edge as usize) && self.has(automaton.known_target(edge))
            };
            let mut edges =
                std::iter::once(self.choices[node as usize]).chain(self.edges(automaton, node));
            self.choices[node as usize] = edges.find(leads_on).unwrap_or(NONE);
            is_open.remove(node as usize);
            path.pop();
        }
    }

    /// The test or, if it `is_complete`, the graph with every edge between the plan's nodes.
    pub fn tests(
        &self,
        automaton: &mut Automaton,
        start: u32,
        is_complete: bool,
    ) -> Result<Tests, Stop> {
        let mut suite = Suite::new(automaton.members.space.sight.names.table().clone());
        let mut numbers = vec![NONE; automaton.count()];
        numbers[PASS as usize] = suite.push_verdict(Verdict::Pass);
        numbers[LOST as usize] = suite.push_verdict(Verdict::Inconclusive);
        let mut order = vec![PASS, LOST];
        let mut number = |node: u32, order: &mut Vec<u32>| {
            if numbers[node as usize] == NONE {
                numbers[node as usize] = order.len() as u32;
                order.push(node);
            }
            numbers[node as usize]
        };
        suite.tests.push(Test { name: "test".into(), start: number(start, &mut order) });
        let mut edges = Vec::new();
        while let Some(&node) = order.get(suite.nodes()) {
            let all =
                if is_complete { automaton.edges_of(node) } else { self.edges(automaton, node) };
            for edge in all {
                let target = automaton.known_target(edge);
                let is_kept = self.has(target) && !self.is_cut.contains(edge as usize);
                if is_kept || !automaton.is_send(node, edge) {
                    let target = number(if is_kept { target } else { LOST }, &mut order);
                    edges.push(Edge { event: automaton.event(node, edge), target });
                }
            }
            charge(automaton, edges.len(), is_complete)?;
            suite.push_node(edges.drain(..));
        }
        let way_to_pass = Some(self.way_to_pass(automaton, start));
        Ok(Tests { suite, way_to_pass, is_abridged: false, covered: None })
    }
}

/// One test is written even where the search has used up the memory, as it is smaller.
fn charge(automaton: &mut Automaton, edges: usize, holds_memory: bool) -> Result<(), Limit> {
    let meter = &mut automaton.members.space.meter;
    if holds_memory {
        meter.hold(24 + edges * size_of::<Edge>())?;
        return meter.work(1 + edges, 0);
    }
    Ok(())
}
