//! Cutting a graph into shallow trees, so that each node is written once.
//!
//! TTCN-2 lets a `GOTO` lead only to an ancestor in its own tree. Any other edge that is not one of
//! the depth-first search *attaches* its target, which then heads a tree. So does a node with too
//! much below it, as indentation would otherwise grow with the length of a test.

use karri_lts::{Budget, Limit};
use karri_testcase::{NodeId, Suite};

use crate::steps::Step;

/// In nodes.
const MAX_HEIGHT: u8 = 10;

#[derive(Clone, Copy, Default)]
pub(crate) struct Place {
    /// From 1, in the order of the search; 0 until it is met.
    pub number: u32,
    /// Whether other trees call it by its name.
    pub is_attached: bool,
    /// Whether an edge leads back to it.
    pub is_loop: bool,
    /// Whether several tests reach it.
    pub is_shared: bool,
    is_finished: bool,
    height: u8,
}

pub(crate) struct Trees {
    places: Vec<Place>,
    /// Per test, the nodes without a verdict that only it reaches, in the order of the search.
    pub own: Vec<Vec<NodeId>>,
    pub shared: Vec<NodeId>,
}

impl Trees {
    pub fn of(suite: &Suite, budget: &Budget) -> Result<Self, Limit> {
        let places = vec![Place::default(); suite.nodes()];
        let mut trees = Trees { places, own: Vec::new(), shared: Vec::new() };
        let (mut finished, mut count) = (Vec::new(), 0);
        for test in &suite.tests {
            let met = trees.search(suite, test.start, count, &mut finished, budget)?;
            count += met.len() as u32;
            trees.own.push(met);
        }
        trees.places.iter_mut().for_each(|place| place.is_finished = false);
        for node in finished {
            budget.poll()?;
            trees.finish(suite, node);
        }
        for nodes in &mut trees.own {
            trees
                .shared
                .extend(nodes.extract_if(.., |node| trees.places[*node as usize].is_shared));
        }
        Ok(trees)
    }

    pub fn place(&self, node: NodeId) -> &Place {
        &self.places[node as usize]
    }

    /// Whether this edge is the one under which its target is written.
    pub fn is_inline(&self, source: NodeId, target: NodeId) -> bool {
        !self.place(target).is_attached && self.place(target).number > self.place(source).number
    }

    /// Gives the nodes that are new. Earlier tests have met `before` nodes.
    fn search(
        &mut self,
        suite: &Suite,
        start: NodeId,
        before: u32,
        finished: &mut Vec<NodeId>,
        budget: &Budget,
    ) -> Result<Vec<NodeId>, Limit> {
        let mut met = Vec::new();
        let mut stack = vec![(start, false)];
        while let Some((node, is_leaving)) = stack.pop().filter(|it| suite.verdict(it.0).is_none())
        {
            budget.poll()?;
            let place = &mut self.places[node as usize];
            if is_leaving {
                place.is_finished = true;
                finished.push(node);
            } else if place.number == 0 {
                met.push(node);
                place.number = before + met.len() as u32;
                stack.push((node, true));
                stack.extend(targets(suite, node).into_iter().rev().map(|target| (target, false)));
            } else if !place.is_finished {
                place.is_loop = true;
            } else {
                place.is_attached = true;
                if place.number <= before {
                    self.share(suite, node);
                }
            }
        }
        Ok(met)
    }

    fn share(&mut self, suite: &Suite, node: NodeId) {
        let mut stack = vec![node];
        while let Some(node) = stack.pop() {
            if !std::mem::replace(&mut self.places[node as usize].is_shared, true) {
                stack.extend(targets(suite, node));
            }
        }
    }

    /// Decides whether a node heads a tree, once that is known of all below it.
    fn finish(&mut self, suite: &Suite, node: NodeId) {
        let below = targets(suite, node).into_iter().filter(|&it| self.is_inline(node, it));
        let height = 1 + below.map(|it| self.place(it).height).max().unwrap_or(0);
        let place = &mut self.places[node as usize];
        (place.height, place.is_finished) = (height, true);
        place.is_attached |= height == MAX_HEIGHT;
        // A loop that leaves this tree cannot be a `GOTO`.
        let mut stack = Vec::from_iter(place.is_attached.then_some(node));
        while let Some(source) = stack.pop() {
            for target in targets(suite, source) {
                if self.is_inline(source, target) {
                    stack.push(target);
                } else if !self.place(target).is_finished {
                    self.places[target as usize].is_attached = true;
                }
            }
        }
    }
}

fn targets(suite: &Suite, node: NodeId) -> Vec<NodeId> {
    Step::at(suite, node).targets()
}
