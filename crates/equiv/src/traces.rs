//! Trace inclusion, by a search of a node of one model against a set of nodes of the other.
//!
//! A pair is skipped if one with the same node and a subset came before (De Wulf, Doyen, Henzinger
//! and Raskin, CAV 2006). The search goes by the number of labels seen, so the trace that it finds
//! is a shortest one. For an equivalence, both inclusions share the queue.

use std::collections::VecDeque;

use foldhash::HashSet;
use karri_lts::{Label, Limit};

use crate::nodes::Nodes;
use crate::sets::{PARTIAL, Sets};
use crate::space::Stop;
use crate::strategy::{Play, pass, track_of};
use crate::walk::Mark;
use crate::{NONE, Side};

/// How many sets a node is compared with. Past them, only an equal set saves a visit.
const ANTICHAIN: usize = 16;

/// Which pairs are visited. Only all of them prove an inclusion, or that a trace is a shortest one.
#[derive(Default, PartialEq, Eq)]
pub enum Scope {
    #[default]
    Whole,
    /// Each node with its first set.
    Once,
    /// The same, for these nodes alone.
    Along(HashSet<u32>),
}

#[derive(Clone, Copy)]
struct Pair {
    side: Side,
    node: u32,
    set: u32,
    parent: u32,
    label: Label,
    /// The previous pair in this side's and node's antichain.
    elder: u32,
}

#[derive(Default)]
pub struct Traces {
    scope: Scope,
    sets: Sets,
    pairs: Vec<Pair>,
    /// Per node and side, the last pair of its antichain.
    youngest: Vec<[u32; 2]>,
    others: HashSet<(Side, u32, u32)>,
    level: VecDeque<Pair>,
    next_level: Vec<Pair>,
    /// The pair whose set cannot follow a label.
    failure: Option<(u32, Label)>,
    is_in_doubt: bool,
    visits: u64,
}

impl Traces {
    pub fn new(nodes: &mut Nodes, scope: Scope) -> Result<Traces, Stop> {
        let mut traces = Traces { is_in_doubt: scope != Scope::Whole, scope, ..Traces::default() };
        let opening = nodes.opening()?;
        for side in opening.challengers() {
            let set = traces.sets.closure(nodes, vec![opening.defender(side)], false)?;
            let (node, label) = (opening.nodes[side.index()], Label::INTERNAL);
            traces.level.push_back(Pair { side, node, set, parent: NONE, label, elder: NONE });
        }
        Ok(traces)
    }

    /// Whether the traces differ, if that is found before the work reaches `allowance`.
    pub fn advance(&mut self, nodes: &mut Nodes, allowance: u64) -> Result<Option<bool>, Stop> {
        let mut next_poll = 0;
        while self.failure.is_none() && self.work() < allowance {
            if self.level.is_empty() {
                self.level.extend(self.next_level.drain(..));
            }
            let Some(pair) = self.level.pop_front() else {
                return Ok((!self.is_in_doubt).then_some(false));
            };
            if self.work() >= next_poll {
                next_poll = self.work() + (1 << 12);
                nodes.space.budget.poll()?;
                nodes.space.budget.afford(2 * (self.bytes() + nodes.bytes()))?;
            }
            if let Some(index) = self.admit(pair)? {
                self.expand(nodes, index)?;
            }
        }
        Ok(self.failure.map(|_| true))
    }

    /// The trace that was found, on both sides.
    pub fn play(&self, nodes: &mut Nodes) -> Result<Play, Stop> {
        let (last, ability) = self.failure.expect("the traces differ");
        let pair = |index: u32| self.pairs.get(index as usize);
        let line: Vec<_> = std::iter::successors(pair(last), |it| pair(it.parent)).collect();
        let able = line[0].side;
        let mut play = Play { tracks: Default::default(), able, ability: Some(ability) };
        for pair in line.into_iter().rev() {
            let track = &mut play.tracks[able.index()];
            let is_shown = pair.parent != NONE && !nodes.rules.skips(pair.label);
            track.extend(is_shown.then_some(Mark::Take(pair.label)));
            pass(track, pair.node);
        }
        let labels: Vec<_> = play.labels().collect();
        let track = track_of(able.other(), &labels, nodes)?;
        play.tracks[able.other().index()] = track.expect("its set had a member");
        Ok(play)
    }

    fn work(&self) -> u64 {
        self.visits + self.sets.work
    }

    fn bytes(&self) -> usize {
        let pairs = self.pairs.len() + self.level.len() + self.next_level.len();
        let tables = 16 * self.others.len() + 8 * self.youngest.len();
        size_of::<Pair>() * pairs + tables + self.sets.bytes()
    }

    /// Numbers a pair, unless an earlier one fails wherever it does.
    fn admit(&mut self, mut pair: Pair) -> Result<Option<u32>, Limit> {
        self.visits += 1;
        let set = self.sets.members(pair.set);
        let has = |node: &u32| set.binary_search(node).is_ok();
        let is_astray = matches!(&self.scope, Scope::Along(way) if !way.contains(&pair.node));
        if is_astray || has(&pair.node) {
            return Ok(None);
        }
        if self.youngest.len() <= pair.node as usize {
            self.youngest.resize(pair.node as usize + 1, [NONE; 2]);
        }
        let youngest = &mut self.youngest[pair.node as usize][pair.side.index()];
        let (mut elder, mut count) = (*youngest, 0);
        while let Some(earlier) = self.pairs.get(elder as usize) {
            let subset = self.sets.members(earlier.set);
            if self.scope != Scope::Whole
                || earlier.set == pair.set
                || subset.len() < set.len() && subset.iter().all(has)
            {
                return Ok(None);
            }
            (elder, count) = (earlier.elder, count + 1);
        }
        let index = u32::try_from(self.pairs.len()).ok().filter(|&index| index < NONE);
        let index = index.ok_or(Limit::Memory)?;
        if count < ANTICHAIN {
            pair.elder = std::mem::replace(youngest, index);
        } else if !self.others.insert((pair.side, pair.node, pair.set)) {
            return Ok(None);
        }
        self.pairs.push(pair);
        Ok(Some(index))
    }

    fn expand(&mut self, nodes: &mut Nodes, parent: u32) -> Result<(), Stop> {
        let Pair { side, node: source, set: from, .. } = self.pairs[parent as usize];
        for step in nodes.row(source)? {
            let label = nodes.label(step);
            let is_hidden = nodes.rules.skips(label);
            let set = if is_hidden { from } else { self.sets.after(nodes, from, label)? };
            match self.sets.members(set) {
                [] => {
                    self.failure = Some((parent, label));
                    break;
                }
                [PARTIAL] => self.is_in_doubt = true,
                _ => {
                    let pair =
                        Pair { side, node: nodes.target(step)?, set, parent, label, elder: NONE };
                    // Hidden steps that may have no end must not hold up the next level.
                    if is_hidden && !nodes.is_open(source) {
                        self.level.push_back(pair);
                    } else {
                        self.next_level.push(pair);
                    }
                }
            }
        }
        Ok(())
    }
}
