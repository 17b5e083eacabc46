//! What needs the whole automaton: the complete test graph, and the best choice at every node.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use fixedbitset::FixedBitSet;
use karri_lts::Lists;

use crate::automaton::{Automaton, LOST, PASS};
use crate::first_way::first_way;
use crate::plan::Plan;
use crate::search::{Search, cost};
use crate::{Finding, NONE, Options, Stop};

/// How many nodes are expanded before their targets are closed.
const BATCH: usize = 256;

/// The nodes that a breadth-first search has expanded.
pub struct Whole {
    pub start: u32,
    pub nodes: Vec<u32>,
    /// Whether it left some out.
    pub is_cut: bool,
}

impl Whole {
    /// `is_wanted` is asked once for each node and its depth, in order, whether to expand it.
    pub fn explore(
        automaton: &mut Automaton,
        mut is_wanted: impl FnMut(&Automaton, u32, u32) -> bool,
    ) -> Result<Self, Stop> {
        let mut whole = Whole { start: automaton.initial()?, nodes: Vec::new(), is_cut: false };
        let mut is_met = FixedBitSet::from_iter([PASS as usize, LOST as usize]);
        let mut meet = |automaton: &Automaton, whole: &mut Whole, node: u32, depth: u32| {
            if !is_met.contains(node as usize) {
                is_met.grow_and_insert(node as usize);
                match is_wanted(automaton, node, depth) {
                    true => whole.nodes.push(node),
                    false => whole.is_cut = true,
                }
            }
        };
        let start = whole.start;
        meet(automaton, &mut whole, start, 0);
        let (mut done, mut depth, mut level_end) = (0, 0, 0);
        while done < whole.nodes.len() {
            if done == level_end {
                (depth, level_end) = (depth + 1, whole.nodes.len());
            }
            let (batch, first_edge) = (done..level_end.min(done + BATCH), automaton.edge_count());
            done = batch.end;
            whole.nodes[batch.clone()]
                .iter()
                .try_for_each(|&node| automaton.row(node).map(drop))?;
            automaton.prepare(first_edge as u32..automaton.edge_count() as u32)?;
            for index in batch {
                for edge in automaton.edges_of(whole.nodes[index]) {
                    let target = automaton.target(edge)?;
                    meet(automaton, &mut whole, target, depth);
                }
            }
            automaton.spend(1, 8 * whole.nodes.len())?;
        }
        Ok(whole)
    }

    pub fn to_depth(automaton: &mut Automaton, most: Option<u32>) -> Result<Self, Stop> {
        Self::explore(automaton, |_, _, depth| most.is_none_or(|most| depth < most))
    }

    /// What it means if the start has no way to pass.
    pub fn failure(&self) -> Finding {
        if self.is_cut { Finding::TooDeep } else { Finding::Unreachable }
    }

    /// For each node, what `item` makes of the source and the number of each edge that enters it.
    fn entries(&self, automaton: &mut Automaton, item: fn(u32, u32) -> u32) -> Result<Lists, Stop> {
        let bytes = 8 * automaton.edge_count() + 32 * automaton.count();
        automaton.members.space.meter.passing().hold(bytes)?;
        let automaton = &*automaton;
        let edges = self.nodes.iter().flat_map(|&node| {
            automaton
                .edges_of(node)
                .map(move |edge| (automaton.known_target(edge), item(node, edge)))
        });
        Ok(Lists::new(automaton.count(), edges)?)
    }

    /// The cheapest way to pass from each node that has one.
    pub fn best_plan(&self, automaton: &mut Automaton, options: Options) -> Result<Plan, Stop> {
        let entries = self.entries(automaton, |_, edge| edge)?;
        let mut sources = vec![NONE; automaton.edge_count()];
        for &node in &self.nodes {
            automaton.edges_of(node).for_each(|edge| sources[edge as usize] = node);
        }
        let (mut plan, mut costs) = (Plan::default(), vec![u64::MAX; automaton.count()]);
        let mut open = BinaryHeap::from([Reverse((0, PASS))]);
        while let Some(Reverse((so_far, node))) = open.pop() {
            if so_far > costs[node as usize] {
                continue;
            }
            automaton.spend(1 + entries.get(node).len(), 0)?;
            for &edge in entries.get(node) {
                let source = sources[edge as usize];
                let total = so_far + u64::from(cost(automaton, source, edge, options));
                if total < costs[source as usize] {
                    costs[source as usize] = total;
                    plan.choose(source, edge);
                    open.push(Reverse((total, source)));
                }
            }
        }
        Ok(plan)
    }

    /// A shortest way to pass from each node that has one, in linear time.
    fn any_plan(&self, automaton: &mut Automaton) -> Result<Plan, Stop> {
        let sources = self.entries(automaton, |source, _| source)?;
        let (mut plan, mut queue, mut done) = (Plan::default(), vec![PASS], 0);
        while let Some(&node) = queue.get(done) {
            done += 1;
            automaton.spend(1 + sources.get(node).len(), 0)?;
            for &source in sources.get(node) {
                if !plan.has(source) {
                    let edge =
                        automaton.edges_of(source).find(|&it| automaton.known_target(it) == node);
                    plan.choose(source, edge.expect("it is a source of that node"));
                    queue.push(source);
                }
            }
        }
        Ok(plan)
    }
}

pub fn graph(automaton: &mut Automaton, options: Options) -> Result<Finding, Stop> {
    // That shows a purpose to be unreachable at a fraction of the cost of all the sets.
    if options.depth.is_none() && options.queues.is_none() {
        let start = automaton.initial()?;
        if first_way(automaton, &mut Search::new(options), start, options)?.is_none() {
            return Ok(Finding::Unreachable);
        }
    }
    let whole = Whole::to_depth(automaton, options.depth)?;
    let plan = whole.any_plan(automaton)?;
    if !plan.has(whole.start) {
        return Ok(whole.failure());
    }
    Ok(Finding::Made(Box::new(plan.tests(automaton, whole.start, true)?)))
}
