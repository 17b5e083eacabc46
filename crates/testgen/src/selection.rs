//! One controllable test, from as little of the automaton as will do.
//!
//! First comes a way to pass. Each other output along it opens a *branch*, for which a search finds
//! a way to pass or back into the test, or shows that there is none. Where those searches go over
//! the same ground too often, one search backwards through the whole automaton takes over. If that
//! is too large as well, the test keeps its nearest branches, and the others are inconclusive.

use karri_lts::{Halt, Limit};

use crate::automaton::{Automaton, Bound, PASS};
use crate::complete::Whole;
use crate::first_way::first_way;
use crate::plan::Plan;
use crate::search::{Manner, Progress, Search};
use crate::shorten::shorten;
use crate::{Finding, Options, Stop, Tests};

/// The work for which the search for a branch takes only the cheapest edges.
const CAREFUL_WORK: u64 = 500;
/// For each state of the effort: the sets, the work on branches, and the work on the whole.
const SETS: u64 = 4;
const WORK: [u64; 2] = [6, 80];
/// How many nodes an abridged test keeps, beside its first way.
const COMPACT_NODES: usize = 1000;

/// Whether a smaller test may be had, where the work ended so.
fn is_for_size(stop: &Stop) -> bool {
    matches!(stop, Stop::Spent | Stop::Halted(Halt::Cut(Limit::States | Limit::Memory), _))
}

struct Selection<'s, 'a> {
    automaton: &'s mut Automaton<'a>,
    options: Options,
    search: Search,
    plan: Plan,
    /// The nodes of the plan as they came, each with its depth.
    nodes: Vec<(u32, u32)>,
    /// How many of them an abridged test keeps. Their choices lead to no later one.
    compact: usize,
    first_way: usize,
    /// Whether a limit was met, after which the automaton must not grow.
    is_exhausted: bool,
}

pub fn test(automaton: &mut Automaton, options: Options) -> Result<Finding, Stop> {
    let (start, search, plan) = (automaton.initial()?, Search::new(options), Plan::default());
    let (nodes, compact, first_way, is_exhausted) = Default::default();
    let mut selection =
        Selection { automaton, options, search, plan, nodes, compact, first_way, is_exhausted };
    let (mut plan, is_abridged) = match selection.first_way(start)? {
        Some(path) => selection.grown(start, &path)?,
        None if selection.search.is_cut => {
            // A node may have been met first on a longer path than its shortest.
            let whole = Whole::to_depth(automaton, options.depth)?;
            let plan = whole.best_plan(automaton, options)?;
            if !plan.has(start) {
                return Ok(whole.failure());
            }
            (plan, false)
        }
        None => return Ok(Finding::Unreachable),
    };
    if options.has_no_loops {
        plan.cut_loops(automaton, start);
    }
    Ok(Finding::Made(Box::new(Tests { is_abridged, ..plan.tests(automaton, start, false)? })))
}

impl Selection<'_, '_> {
    fn first_way(&mut self, start: u32) -> Result<Option<Vec<u32>>, Stop> {
        let Selection { automaton, search, options, .. } = self;
        let Some(mut path) = first_way(automaton, search, start, *options)? else {
            return Ok(None);
        };
        if !search.frontier.is_steered {
            return Ok(Some(path));
        }
        match self.improve(start, &mut path) {
            Err(stop) if is_for_size(&stop) => self.is_exhausted = true,
            outcome => outcome?,
        }
        Ok(Some(path))
    }

    fn improve(&mut self, start: u32, path: &mut Vec<u32>) -> Result<(), Stop> {
        let Selection { automaton, search, plan, options, .. } = self;
        search.start(automaton, start, 0, Manner::KnownOnly);
        if let Progress::Found(cheapest) = search.run(automaton, plan, u64::MAX)? {
            *path = cheapest;
        }
        shorten(automaton, start, path, *options)
    }

    /// Where a path meets a node twice, its later choice stands.
    fn add(&mut self, mut node: u32, depth: u32, path: &[u32]) {
        for (&edge, depth) in path.iter().zip(depth..) {
            if !self.plan.has(node) {
                self.nodes.push((node, depth));
            }
            self.plan.choose(node, edge);
            node = self.automaton.known_target(edge);
        }
        if self.nodes.len() <= self.first_way + COMPACT_NODES {
            self.compact = self.nodes.len();
        }
    }

    /// The plan with its branches, and whether some are left out.
    fn grown(mut self, start: u32, path: &[u32]) -> Result<(Plan, bool), Stop> {
        self.first_way = path.len();
        self.add(start, 0, path);
        let Selection { options: options @ Options { effort, .. }, .. } = self;
        let (sets, work) = (self.automaton.count() as u64, self.automaton.work);
        // A first way that took more than the effort must not leave its branches without any.
        let states = self.automaton.members.space.states() as u64;
        let states = effort.max(states.saturating_add(effort / 4));
        let bound = |work_per_state: u64| Bound {
            states,
            sets: sets.saturating_add(effort.saturating_mul(SETS)),
            work: work.saturating_add(effort.saturating_mul(work_per_state)),
        };
        self.automaton.bound = bound(WORK[0]);
        let mut outcome =
            if self.is_exhausted { Err(Limit::Memory.into()) } else { self.add_branches() };
        if matches!(outcome, Err(Stop::Spent)) && self.automaton.work > self.automaton.bound.work {
            self.automaton.bound = bound(WORK[1]);
            outcome = Whole::to_depth(self.automaton, options.depth).and_then(|whole| {
                self.automaton.bound = Bound::NONE;
                whole.best_plan(self.automaton, options).map(|plan| self.plan = plan)
            });
        }
        match outcome {
            Ok(()) => Ok((self.plan, false)),
            Err(stop) if is_for_size(&stop) => {
                self.nodes[self.compact..].iter().for_each(|&(node, _)| self.plan.forget(node));
                let is_abridged = self.has_open_branch();
                Ok((self.plan, is_abridged))
            }
            Err(stop) => Err(stop),
        }
    }

    fn is_settled(&self, node: u32) -> bool {
        node == PASS || self.plan.has(node) || self.search.is_hopeless.contains(node as usize)
    }

    fn has_open_branch(&self) -> bool {
        let nodes = self.nodes[..self.compact].iter();
        let mut edges = nodes.flat_map(|&(node, _)| self.plan.edges(self.automaton, node));
        edges.any(|edge| !self.is_settled(self.automaton.known_target(edge)))
    }

    fn add_branches(&mut self) -> Result<(), Stop> {
        let mut done = 0;
        while let Some(&(node, depth)) = self.nodes.get(done) {
            done += 1;
            for edge in self.plan.edges(self.automaton, node) {
                let branch = self.automaton.target(edge)?;
                if self.is_settled(branch) {
                    continue;
                }
                self.search.start(
                    self.automaton,
                    branch,
                    depth + 1,
                    Manner::SteeredAfter(CAREFUL_WORK),
                );
                if let Progress::Found(path) =
                    self.search.run(self.automaton, &self.plan, u64::MAX)?
                {
                    self.add(branch, depth + 1, &path);
                }
            }
        }
        Ok(())
    }
}
