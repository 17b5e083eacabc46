//! Decides and explains a question about two distinct states of a quotient.
//!
//! Where the game runs long, it gets help: [`Levels`] explains a bisimulation, a probe looks for a
//! missing trace, and a reduction decides the question. Each of these can be far worse than
//! another, so they take turns.

use karri_lts::{Budget, Graph, Label, Limit};
use karri_reduce::{Relation, Verdict, equivalence, inclusion};

use crate::Question;
use crate::levels::Levels;
use crate::nodes::Nodes;
use crate::probe::probe;
use crate::reason::Findings;
use crate::search::{Search, next_allowance};
use crate::space::Stop;
use crate::strategy::Play;

/// The least work of the game's first turn, which is enough for the graphs that people draw.
const LEAST_ALLOWANCE: u64 = 1 << 12;

/// The work that the game gets before a reason that may not be the shortest will do.
const PATIENCE: u64 = 1 << 21;

/// A unit of the game's work takes about as long as this many of refinement.
const LEVELS_PER_WORK: u64 = 16;

/// The bytes that a reduction may take per unit of the game's allowance: for the verdict, and for
/// a missing trace once the verdict is known.
const VERDICT_BYTES_PER_WORK: u64 = 256;
const TRACE_BYTES_PER_WORK: u64 = 64;

/// Once the verdict is known, the game gets a unit of work per so many bytes of the memory limit.
/// One that filled the memory would keep the verdict back for minutes.
const LIMIT_BYTES_PER_WORK: u64 = 1 << 10;

pub struct Contest<'a> {
    pub graph: &'a Graph,
    pub roots: [u32; 2],
    pub question: Question,
    /// Whether that much is known already.
    pub is_different: bool,
}

impl Contest<'_> {
    /// None if they are related.
    pub fn run(&mut self, nodes: &mut Nodes, tries_pairs: bool) -> Result<Option<Findings>, Stop> {
        let (rules, budget) = (nodes.rules, nodes.space.budget);
        // A game that is linear in the graph, as on deterministic ones, needs no help.
        let mut allowance =
            LEAST_ALLOWANCE + 2 * (self.graph.states() + self.graph.transitions()) as u64;
        let most_for_reason =
            (budget.max_memory / LIMIT_BYTES_PER_WORK).max(allowance).max(PATIENCE);
        let mut search = tries_pairs.then(|| Search::new(nodes)).transpose()?;
        // Each helper is made when it is first needed, and is then `Some(None)` if it gives up.
        let (mut levels, mut quick) = (None, (!tries_pairs).then_some(None));
        let (mut can_reduce, mut may_lack_trace) = (true, !rules.can_swap);
        loop {
            let is_limited = self.is_different && !rules.can_swap;
            allowance = if is_limited { allowance.min(most_for_reason) } else { allowance };
            match turn(&mut search, |search| search.advance(nodes, allowance))? {
                Some(false) => return Ok(None),
                Some(true) => {
                    self.is_different = true;
                    return search.map(|search| search.findings(nodes)).transpose();
                }
                None if is_limited && allowance == most_for_reason => search = None,
                None => {}
            }
            let will_settle = allowance >= PATIENCE || search.is_none();
            if self.is_different && rules.can_swap && (will_settle || !rules.is_weak()) {
                let levels = match &mut levels {
                    Some(levels) => levels,
                    None => levels.insert(Some(Levels::new(self.graph, rules, budget)?)),
                };
                let work = allowance.saturating_mul(LEVELS_PER_WORK);
                let part = |it: &mut Levels| Ok(it.part(self.roots, work, budget)?.then_some(()));
                if let (Some(()), Some(levels)) = (turn(levels, part)?, levels) {
                    drop((search, quick));
                    return Findings::of_strategy(levels, nodes, !rules.is_weak()).map(Some);
                }
            }
            // With no game left, the probe may as well run to its end.
            let reach = if search.is_some() { allowance } else { u64::MAX };
            let quick = match &mut quick {
                Some(quick) => quick,
                None => quick.insert(Some(probe(nodes)?)),
            };
            if let (Some(true), Some(quick)) = (turn(quick, |it| it.advance(nodes, reach))?, quick)
            {
                self.is_different = true;
                if will_settle {
                    let play = quick.play(nodes)?;
                    let is_shortest = play.labels().next().is_none();
                    return Findings::of_trace(play, nodes, is_shortest).map(Some);
                }
            }
            if can_reduce && !self.is_different {
                let share =
                    search.as_ref().map(|_| allowance.saturating_mul(VERDICT_BYTES_PER_WORK));
                match self.reduce(self.question.relation, share, budget)? {
                    Some(Verdict::Related) => return Ok(None),
                    Some(Verdict::LoneTrace(trace)) => return self.explain(&trace, nodes),
                    Some(Verdict::Different) => self.is_different = true,
                    Some(Verdict::Unknown) => can_reduce = false,
                    None => {}
                }
            }
            if may_lack_trace && self.is_different && will_settle {
                let traces = if rules.is_weak() { Relation::WeakTrace } else { Relation::Trace };
                let share = allowance.max(PATIENCE).saturating_mul(TRACE_BYTES_PER_WORK);
                match self.reduce(traces, Some(share), budget)? {
                    Some(Verdict::LoneTrace(trace)) => return self.explain(&trace, nodes),
                    verdict => may_lack_trace = verdict.is_none(),
                }
            }
            let can_refine = self.is_different && rules.can_swap && !matches!(levels, Some(None));
            if search.is_none() && !can_refine {
                return Err(Limit::Memory.into());
            }
            let pause = if allowance < PATIENCE { PATIENCE } else { u64::MAX };
            allowance = next_allowance(allowance).min(pause);
        }
    }

    /// The verdict of a reduction, unless it takes more than its share of the memory, or all.
    fn reduce(
        &self,
        relation: Relation,
        share: Option<u64>,
        budget: &Budget,
    ) -> Result<Option<Verdict>, Limit> {
        let max_memory = share.map_or(budget.max_memory, |it| it.min(budget.max_memory / 2));
        let decide = if self.question.is_preorder { inclusion } else { equivalence };
        let budget = &Budget { max_memory, ..budget.clone() };
        match decide(self.graph.clone(), self.roots, relation, budget) {
            Err(Limit::Memory | Limit::States) => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    /// By a shortest trace that only one has. Unless traces alone count, a choice may come sooner.
    fn explain(&mut self, trace: &[Label], nodes: &mut Nodes) -> Result<Option<Findings>, Stop> {
        self.is_different = true;
        let (play, is_shortest) = (Play::of_lone_trace(trace, nodes)?, nodes.rules.is_linear);
        Findings::of_trace(play, nodes, is_shortest).map(Some)
    }
}

/// Gives a contestant its turn. One that runs out of memory leaves the others to go on.
fn turn<C, T>(
    contestant: &mut Option<C>,
    work: impl FnOnce(&mut C) -> Result<Option<T>, Stop>,
) -> Result<Option<T>, Stop> {
    match contestant.as_mut().map_or(Ok(None), work) {
        Err(stop) if stop.halt == Limit::Memory.into() => {
            *contestant = None;
            Ok(None)
        }
        outcome => outcome,
    }
}
