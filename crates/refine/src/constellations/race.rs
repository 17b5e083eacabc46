//! Divides a block into the states that reach a *goal* by inert steps and those that avoid all
//! goals, in time proportional to the lighter of the two parts.
//!
//! Both parts are searched backwards, from the goals and from the bottom states that are none. A
//! state is charged to its side when found, before any work on it, and the side that was charged
//! less goes next. So the first to finish is the lighter, and the other did no more work.
//!
//! The avoiding side is also charged for a goal whose inert steps all lead into that side. But the
//! split makes such a goal a bottom state, so that happens to it once.

use std::ops::Range;

use karri_lts::{Columns, Limit, array};

use super::LOOKAHEAD;
use super::blocks::Blocks;
use super::bundles::Bundles;

/// In place of a count, for a state that is known to reach a goal.
const REACHES: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Reaching,
    Avoiding,
}

#[derive(Clone, Copy)]
struct Node {
    /// How many of its inert steps lead to the avoiding side. Zero between races.
    avoiding_steps: u32,
    /// A bound on the work of searching through it, and of moving it to another block.
    weight: u32,
    /// Where its `predecessors` begin. They end where those of the next state begin.
    start: u32,
}

#[derive(Default)]
struct Backwards {
    nodes: Vec<Node>,
    /// By target, the source of each step that was inert at the start.
    predecessors: Vec<u32>,
}

impl Backwards {
    fn range(&self, state: u32) -> Range<usize> {
        self.nodes[state as usize].start as usize..self.nodes[state as usize + 1].start as usize
    }

    /// Queues `state` and returns its weight.
    #[inline]
    fn enqueue(&self, state: u32, queue: &mut Vec<u32>) -> u64 {
        let Node { weight, start, .. } = self.nodes[state as usize];
        array::prefetch(&self.predecessors, start as usize);
        queue.push(state);
        weight.into()
    }

    /// Notes that `state` reaches a goal, and queues it if that is news. Returns the charge.
    #[inline]
    fn reach(&mut self, state: u32, queue: &mut Vec<u32>) -> u64 {
        let before = std::mem::replace(&mut self.nodes[state as usize].avoiding_steps, REACHES);
        if before == REACHES { 0 } else { self.enqueue(state, queue) }
    }

    /// Prepares for a visit to the first few predecessors of a state further on in the queue.
    #[inline]
    fn look_ahead(&self, blocks: &Blocks, queue: &[u32]) {
        let Some(&state) = queue.get(LOOKAHEAD / 2) else { return };
        for &source in self.predecessors[self.range(state)].iter().take(LOOKAHEAD) {
            blocks.prefetch(source);
            array::prefetch(&self.nodes, source as usize);
        }
    }
}

#[derive(Default)]
pub(super) struct Race {
    graph: Backwards,
    counted: Vec<u32>,
    reaching: Vec<u32>,
    avoiding: Vec<u32>,
}

impl Race {
    pub(super) fn bytes(states: usize, transitions: usize) -> usize {
        (12 + size_of::<Node>()) * states + 4 * transitions
    }

    pub(super) fn new(rows: &Columns, blocks: &Blocks, bundles: &Bundles) -> Result<Self, Limit> {
        if blocks.were_all_flat() {
            return Ok(Race::default());
        }
        let (states, steps) = (blocks.states(), blocks.all_inert_steps(rows));
        let mut by_target = array::Groups::count(states, steps.clone().map(|step| step.1))?;
        let mut predecessors = array::zeroed(by_target.total())?;
        steps.for_each(|(source, target)| predecessors[by_target.place(target)] = source);
        let node = |(state, start)| {
            let degree = if state < states { bundles.degree(state as u32) } else { 0 };
            Node { avoiding_steps: 0, weight: (1 + degree).try_into().unwrap_or(u32::MAX), start }
        };
        let nodes = array::collect(by_target.into_starts().into_iter().enumerate().map(node))?;
        Ok(Race { graph: Backwards { nodes, predecessors }, ..Race::default() })
    }

    /// The source of each step into `state` that was inert at the start.
    pub(super) fn predecessors(&self, state: u32) -> &[u32] {
        &self.graph.predecessors[self.graph.range(state)]
    }

    /// Puts the lighter part of `block` in `part`, and says which it is. `goals` may repeat states,
    /// `other_bottom` may not, and `is_goal` may take as long as its state has transitions.
    pub(super) fn run(
        &mut self,
        blocks: &Blocks,
        block: u32,
        goals: impl Iterator<Item = u32>,
        other_bottom: impl Iterator<Item = u32>,
        is_goal: impl Fn(u32) -> bool,
        part: &mut Vec<u32>,
    ) -> Side {
        let Race { graph, counted, reaching, avoiding } = self;
        let (mut goals, mut other_bottom) = (goals.fuse(), other_bottom.fuse());
        let (mut reaching_charge, mut avoiding_charge) = (0, 0);
        let (mut reaching_done, mut avoiding_done, mut confirmed) = (0, 0, 0);
        let side = loop {
            if reaching_charge < avoiding_charge {
                if reaching.len() < reaching_done + LOOKAHEAD
                    && let Some(goal) = goals.next()
                {
                    reaching_charge += 1 + graph.reach(goal, reaching);
                    continue;
                }
                let Some(&state) = reaching.get(reaching_done) else { break Side::Reaching };
                graph.look_ahead(blocks, &reaching[reaching_done..]);
                reaching_done += 1;
                for index in graph.range(state) {
                    let source = graph.predecessors[index];
                    if blocks.of(source) == block {
                        reaching_charge += graph.reach(source, reaching);
                    }
                }
            } else {
                if avoiding.len() < avoiding_done + LOOKAHEAD
                    && let Some(state) = other_bottom.next()
                {
                    avoiding_charge += graph.enqueue(state, avoiding);
                    continue;
                }
                let Some(&state) = avoiding.get(avoiding_done) else { break Side::Avoiding };
                graph.look_ahead(blocks, &avoiding[avoiding_done..]);
                avoiding_done += 1;
                if !blocks.is_bottom(state) && is_goal(state) {
                    continue;
                }
                avoiding[confirmed] = state;
                confirmed += 1;
                for index in graph.range(state) {
                    let source = graph.predecessors[index];
                    let steps = &mut graph.nodes[source as usize].avoiding_steps;
                    if blocks.of(source) != block || *steps == REACHES {
                        continue;
                    }
                    if *steps == 0 {
                        counted.push(source);
                    }
                    *steps += 1;
                    if *steps == blocks.inert_steps(source) {
                        avoiding_charge += graph.enqueue(source, avoiding);
                    }
                }
            }
        };
        for &state in counted.iter().chain(&*reaching) {
            graph.nodes[state as usize].avoiding_steps = 0;
        }
        avoiding.truncate(confirmed);
        std::mem::swap(part, if side == Side::Reaching { reaching } else { avoiding });
        [counted, reaching, avoiding].into_iter().for_each(Vec::clear);
        side
    }
}
