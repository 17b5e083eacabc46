//! A path from one node to pass, or to a node that the test already has.
//!
//! A send that races is *shunned*: such edges are tried only once the others are used up, or have
//! long brought no progress. A reception costs as much as it has alternatives, since the test must
//! go on after each of them.

use fixedbitset::FixedBitSet;

use crate::automaton::{Automaton, LOST};
use crate::frontier::{Frontier, Lead};
use crate::plan::Plan;
use crate::{NONE, Options, Stop};

/// The work without progress in the purpose after which shunned edges are first tried. A purpose that
/// needs one such edge often needs many, so each further wait is shorter, down to the second figure.
const PATIENCE: [u64; 2] = [400_000, 5_000];
/// What such an edge adds to the cost of a path.
pub const SHUNNED_COST: u32 = 1 << 10;

/// The edges that a test would rather not take.
pub fn is_shunned(automaton: &Automaton, node: u32, edge: u32, options: Options) -> bool {
    match options.prefers_sending {
        true => {
            !automaton.is_send(node, edge)
                && automaton.is_send(node, automaton.edges_of(node).start)
        }
        false => automaton.races(node, edge),
    }
}

pub fn cost(automaton: &Automaton, node: u32, edge: u32, options: Options) -> u32 {
    if options.depth.is_some() {
        return 1;
    }
    let own =
        if automaton.is_send(node, edge) { 1 } else { automaton.receptions(node).len() as u32 };
    own + if is_shunned(automaton, node, edge, options) { SHUNNED_COST } else { 0 }
}

pub enum Progress {
    /// The edges of a path.
    Found(Vec<u32>),
    /// There is none, or none within the depth if [`Search::is_cut`].
    Absent,
    Paused,
}

/// How a search picks its edges.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Manner {
    /// The cheapest for so much work, and then by all orders of the [`Frontier`].
    SteeredAfter(u64),
    /// The cheapest, among the nodes that are already expanded.
    KnownOnly,
}

pub struct Search {
    options: Options,
    manner: Manner,
    pub frontier: Frontier,
    visited: Vec<u32>,
    is_visited: FixedBitSet,
    /// The nodes from which no path leads to pass.
    pub is_hopeless: FixedBitSet,
    /// The node to visit next, its lead, and its depth.
    due: Option<(u32, u32, u32)>,
    /// The automaton's work at the start, and when there was last progress.
    started: u64,
    progressed: u64,
    patience: u64,
    /// That of the edge which was furthest in the purpose.
    pub least_distance: u32,
    pub is_cut: bool,
}

impl Search {
    pub fn new(options: Options) -> Self {
        let mut is_hopeless = FixedBitSet::new();
        is_hopeless.grow_and_insert(LOST as usize);
        let (frontier, visited, is_visited, due, is_cut) = Default::default();
        let (manner, started, progressed, least_distance) = (Manner::KnownOnly, 0, 0, NONE);
        Search {
            options,
            manner,
            frontier,
            visited,
            is_visited,
            is_hopeless,
            due,
            started,
            progressed,
            patience: PATIENCE[0],
            least_distance,
            is_cut,
        }
    }

    /// Begins anew, at a node that lies `depth` events after the start of the test.
    pub fn start(&mut self, automaton: &Automaton, node: u32, depth: u32, manner: Manner) {
        self.frontier.clear();
        self.patience = PATIENCE[0];
        self.visited.drain(..).for_each(|node| self.is_visited.remove(node as usize));
        (self.manner, self.due, self.is_cut) = (manner, Some((node, NONE, depth)), false);
        (self.started, self.progressed, self.least_distance) =
            (automaton.work, automaton.work, NONE);
    }

    /// Goes on until the automaton's work reaches `pause`.
    pub fn run(
        &mut self,
        automaton: &mut Automaton,
        plan: &Plan,
        pause: u64,
    ) -> Result<Progress, Stop> {
        while automaton.work < pause {
            let Some((node, lead, depth)) =
                self.due.take().map_or_else(|| self.next(automaton), |it| Ok(Some(it)))?
            else {
                if !self.is_cut && self.manner != Manner::KnownOnly {
                    self.visited
                        .iter()
                        .for_each(|&it| self.is_hopeless.grow_and_insert(it as usize));
                }
                return Ok(Progress::Absent);
            };
            if plan.has(node) {
                return Ok(Progress::Found(self.path(lead)));
            }
            self.visit(automaton, plan, node, lead, depth)?;
        }
        Ok(Progress::Paused)
    }

    fn path(&self, last: u32) -> Vec<u32> {
        let lead = |number: u32| self.frontier.leads.get(number as usize);
        let leads = std::iter::successors(lead(last), |it| lead(it.before));
        let mut edges: Vec<_> = leads.map(|lead| lead.edge).collect();
        edges.reverse();
        edges
    }

    fn next(&mut self, automaton: &mut Automaton) -> Result<Option<(u32, u32, u32)>, Stop> {
        if let Manner::SteeredAfter(work) = self.manner {
            if !self.frontier.is_steered && automaton.work - self.started > work {
                self.frontier.steer();
            }
            if automaton.work - self.progressed > self.patience {
                self.patience = PATIENCE[1].max(self.patience / 4);
                self.frontier.release();
                self.progressed = automaton.work;
            }
        }
        let Search { frontier, is_visited, is_hopeless, .. } = self;
        let is_open =
            |it: u32| !is_visited.contains(it as usize) && !is_hopeless.contains(it as usize);
        loop {
            let Some(number) =
                frontier.take(automaton, |lead| is_open(automaton.known_target(lead.edge)))
            else {
                if frontier.release() {
                    continue;
                }
                return Ok(None);
            };
            let Lead { edge, depth, distance, .. } = frontier.leads[number as usize];
            if distance < self.least_distance {
                (self.least_distance, self.progressed) = (distance, automaton.work);
            }
            let node = automaton.target(edge)?;
            if is_open(node) {
                return Ok(Some((node, number, depth)));
            }
        }
    }

    fn visit(
        &mut self,
        automaton: &mut Automaton,
        plan: &Plan,
        node: u32,
        before: u32,
        depth: u32,
    ) -> Result<(), Stop> {
        self.is_visited.grow_and_insert(node as usize);
        self.visited.push(node);
        if self.options.depth.is_some_and(|most| depth >= most) {
            self.is_cut = true;
            return Ok(());
        }
        let is_known_only = self.manner == Manner::KnownOnly;
        let edges = if is_known_only { automaton.edges_of(node) } else { automaton.row(node)? };
        automaton.spend(1 + edges.len(), self.frontier.bytes())?;
        let so_far = self.frontier.leads.get(before as usize).map_or(0, |lead| lead.cost);
        for edge in edges {
            let target = automaton.known_target(edge);
            if self.is_visited.contains(target as usize) || is_known_only && target == NONE {
                continue;
            }
            let is_shunned = is_shunned(automaton, node, edge, self.options);
            let cost = so_far.saturating_add(cost(automaton, node, edge, self.options));
            let (label, distance) = (automaton.label(edge), automaton.distance(edge));
            let number = self.frontier.leads.len() as u32;
            self.frontier
                .add(Lead { edge, label, before, depth: depth + 1, cost, distance }, is_shunned);
            // A dear last step would else wait for all cheaper paths, of which there may be millions.
            if plan.has(target) && !is_shunned {
                self.due = Some((target, number, depth + 1));
                break;
            }
        }
        Ok(())
    }
}
