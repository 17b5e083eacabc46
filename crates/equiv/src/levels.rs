//! A strategy for a bisimulation, from the history of a partition refinement.
//!
//! On two large graphs a search of pairs may meet most of them. Refining in rounds costs a scan
//! of the graph per round instead, and the round that parts two states is how soon the challenger
//! wins from them (Cleaveland, CAV 1990; Martens and Groote, CONCUR 2023).
//!
//! Invariant: the graph is a quotient, so its only internal cycles are loops if the relation is weak.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use karri_bes::Height;
use karri_lts::{Budget, Graph, Label, Limit, array};
use karri_refine::components;

use crate::answers::Answer;
use crate::nodes::Nodes;
use crate::rules::{Answering, Challenge, Position, Rules};
use crate::space::Stop;
use crate::strategy::Strategy;
use crate::{NONE, Side};

/// A block keeps its number for one of its parts. The others are its children.
#[derive(Clone, Copy)]
struct Block {
    parent: u32,
    birth: u32,
}

pub struct Levels<'a> {
    graph: &'a Graph,
    rules: Rules,
    /// The states, each after those that its hidden steps lead to.
    order: Vec<u32>,
    block_of: Vec<u32>,
    blocks: Vec<Block>,
    round: u32,
    work: u64,
}

/// A sorted set per state, of labels with blocks.
struct Sets {
    items: Vec<u64>,
    ranges: Vec<Range<usize>>,
}

impl Sets {
    fn of(&self, state: u32) -> &[u64] {
        &self.items[self.ranges[state as usize].clone()]
    }
}

fn item(label: Label, block: u32) -> u64 {
    (label.index() as u64) << 32 | u64::from(block)
}

impl<'a> Levels<'a> {
    pub fn new(graph: &'a Graph, rules: Rules, budget: &Budget) -> Result<Self, Limit> {
        let component = components(graph.rows(), |label| rules.skips(label), budget)?.component;
        let mut order = array::collect(0..graph.states() as u32)?;
        order.sort_unstable_by_key(|&state| component[state as usize]);
        let (block_of, blocks) = (array::zeroed(order.len())?, vec![Block { parent: 0, birth: 0 }]);
        Ok(Levels { graph, rules, order, block_of, blocks, round: 0, work: 0 })
    }

    /// Refines until two states that differ are apart. False if the work reaches `allowance` first.
    pub fn part(
        &mut self,
        [one, other]: [u32; 2],
        allowance: u64,
        budget: &Budget,
    ) -> Result<bool, Limit> {
        while self.block_of[one as usize] == self.block_of[other as usize] {
            let Some(signatures) = self.signatures(allowance, budget)? else { return Ok(false) };
            self.round += 1;
            let mut is_kept = vec![false; self.blocks.len()];
            let mut parts = HashMap::default();
            for (state, block) in (0..).zip(&mut self.block_of) {
                let parent = *block;
                *block = *parts.entry((parent, signatures.of(state))).or_insert_with(|| {
                    if !std::mem::replace(&mut is_kept[parent as usize], true) {
                        return parent;
                    }
                    self.blocks.push(Block { parent, birth: self.round });
                    self.blocks.len() as u32 - 1
                });
            }
        }
        Ok(true)
    }

    fn signatures(&mut self, allowance: u64, budget: &Budget) -> Result<Option<Sets>, Limit> {
        let (graph, rules, block_of) = (self.graph, self.rules, &self.block_of);
        let block = |state: u32| block_of[state as usize];
        // Each state's own items, and those of the states that it inherits from.
        let mut gather = |own: &dyn Fn(u32, &mut Vec<u64>)| -> Result<Option<Sets>, Limit> {
            let mut sets = Sets { items: Vec::new(), ranges: vec![0..0; block_of.len()] };
            let mut set = Vec::new();
            for &state in &self.order {
                own(state, &mut set);
                for (label, target) in graph.successors(state) {
                    let is_inert =
                        rules.answering != Answering::Branching || block(state) == block(target);
                    if rules.skips(label) && is_inert {
                        set.extend_from_slice(sets.of(target));
                    }
                }
                let before = self.work;
                self.work += 1 + set.len() as u64;
                if before >> 14 != self.work >> 14 {
                    budget.poll()?;
                    budget.afford(32 * sets.items.len() + 96 * block_of.len())?;
                }
                if self.work > allowance {
                    return Ok(None);
                }
                set.sort_unstable();
                set.dedup();
                sets.ranges[state as usize] = sets.items.len()..sets.items.len() + set.len();
                sets.items.append(&mut set);
            }
            Ok(Some(sets))
        };
        let mut reached = None;
        if rules.answering == Answering::Weak {
            let Some(sets) = gather(&|state, set| set.push(block(state).into()))? else {
                return Ok(None);
            };
            reached = Some(sets);
        }
        gather(&|state, set| {
            if matches!(rules.answering, Answering::Weak | Answering::Delay) {
                set.push(item(Label::INTERNAL, block(state)));
            }
            for (label, target) in graph.successors(state) {
                if !rules.skips(label) {
                    match &reached {
                        Some(reached) => {
                            set.extend(reached.of(target).iter().map(|&it| item(label, it as u32)))
                        }
                        None => set.push(item(label, block(target))),
                    }
                } else if rules.sees_divergence && target == state {
                    set.push(item(label, NONE));
                } else if rules.answering == Answering::Branching && block(target) != block(state) {
                    set.push(item(label, block(target)));
                }
            }
        })
    }

    /// The block that a node was in after a round.
    fn block_after(&self, nodes: &Nodes, node: u32, round: u32) -> u32 {
        let mut block = self.block_of[nodes.space.origin(node) as usize];
        while self.blocks[block as usize].birth > round {
            block = self.blocks[block as usize].parent;
        }
        block
    }
}

impl Strategy for Levels<'_> {
    /// The round that parted the two nodes.
    fn height(&self, nodes: &Nodes, position: Position) -> Option<Height> {
        let mut pair = position.nodes.map(|node| self.block_after(nodes, node, self.round));
        let mut round = None;
        while pair[0] != pair[1] {
            pair.sort_unstable();
            let Block { parent, birth } = self.blocks[pair[1] as usize];
            (pair[1], round) = (parent, Some(birth));
        }
        round.map(|depth| Height { depth, order: 0 })
    }

    /// Of those that had no match a round earlier, the one with the fewest answers.
    fn challenge(&self, nodes: &mut Nodes, position: Position) -> Result<Challenge, Stop> {
        let round = self.height(nodes, position).expect("the position is won").depth - 1;
        let blocks = |nodes: &Nodes, answer: &Answer| {
            let is_branching = self.rules.answering == Answering::Branching;
            let before = is_branching.then(|| self.block_after(nodes, answer.source, round));
            (before, self.block_after(nodes, answer.target, round))
        };
        let offers = [nodes.offers(position.nodes[0])?, nodes.offers(position.nodes[1])?];
        let answers = |nodes: &mut Nodes, side: Side, label: Option<Label>| {
            let found = match label.filter(|&label| !self.rules.skips(label)) {
                Some(shown) => {
                    let sources = offers[side.index()].get(&shown).into_iter().flatten();
                    nodes.answers_from(sources.copied(), label)
                }
                None => nodes.answers(position.nodes[side.index()], label),
            };
            found.map(Option::unwrap_or_default)
        };
        let is_answered = !matches!(self.rules.answering, Answering::Strong | Answering::Leading);
        let mut best: Option<(usize, Challenge)> = None;
        for side in position.challengers() {
            let labels =
                offers[side.index()].keys().copied().chain(is_answered.then_some(Label::INTERNAL));
            for label in labels.map(Some).chain(self.rules.sees_divergence.then_some(None)) {
                nodes.space.budget.poll()?;
                // Before the first round, all targets are alike.
                if round == 0
                    && label.is_some_and(|it| offers[side.other().index()].contains_key(&it))
                {
                    continue;
                }
                let theirs = answers(nodes, side.other(), label)?;
                if best.is_some_and(|(fewest, _)| fewest <= theirs.len()) {
                    continue;
                }
                let matched: HashSet<_> = theirs.iter().map(|it| blocks(nodes, it)).collect();
                let mut ours = answers(nodes, side, label)?.into_iter();
                if let Some(ours) = ours.find(|it| !matched.contains(&blocks(nodes, it))) {
                    let is_weak = self.rules.answering == Answering::Weak;
                    let source = if is_weak { position.nodes[side.index()] } else { ours.source };
                    best = Some((
                        theirs.len(),
                        Challenge { side, source, label, target: ours.target },
                    ));
                }
            }
        }
        Ok(best.expect("signatures that differ have a step that the other lacks").1)
    }
}
