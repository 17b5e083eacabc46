//! Comparison of two stored graphs, side by side and minimised.
//!
//! If the initial states fall in one class, that is all. Otherwise the game is played on the
//! quotient. Where it runs long, it gets help: [`Levels`] explains a bisimulation, a probe looks for
//! a missing trace, and a reduction decides the question. Each of these can be far worse than
//! another, so they take turns.

use karri_lts::{Budget, Columns, Graph, Limit, Model, array};
use karri_reduce::{are_equivalent, is_included};
use karri_refine::{Quotient, minimise};

use crate::alphabet::Alphabet;
use crate::levels::Levels;
use crate::nodes::Nodes;
use crate::probe::probe;
use crate::reason::Findings;
use crate::rules::Rules;
use crate::search::{Search, different, next_allowance};
use crate::space::{Space, Stop};

use crate::{Comparison, Halted, Operand, Question, Side, without};

/// The bytes that a reduction may take, per unit of the game's allowance.
const BYTES_PER_WORK: u64 = 256;

/// A unit of the game's work takes about as long as this many of refinement.
const LEVELS_PER_WORK: u64 = 16;

/// The work that the game gets before a reason that may not be the shortest will do.
const PATIENCE: u64 = 1 << 21;

/// The bytes of the memory limit, per unit of work that may go into a reason once the verdict is
/// known. A game that would fill the memory would keep the verdict back for minutes.
const BYTES_PER_REASON_WORK: u64 = 1 << 10;

/// The least work of the game's first turn, which is enough for the graphs that people draw.
const LEAST_ALLOWANCE: u64 = 1 << 12;

/// Without `tries_pairs`, only a bisimulation is sure of an answer. Tests use it to reach the rest.
pub fn compare(
    graphs: [&Graph; 2],
    question: Question,
    tries_pairs: bool,
    budget: &Budget,
) -> Result<Comparison, Halted> {
    let rules = Rules::of(question);
    let budget = &without(budget, graphs.iter().map(|graph| graph.rows().bytes()).sum());
    let mut alphabet = Alphabet::new(graphs.map(Model::labels));
    let both = beside(graphs, &mut alphabet, budget)?;
    let Quotient { graph, class } = minimise(both, question.relation.finer_bisimulation(), budget)?;
    let class_of =
        |side: Side, state: u32| class[side.index() * graphs[0].states() + state as usize];
    let roots = Side::BOTH.map(|side| class_of(side, graphs[side.index()].initial_state()));
    if roots[0] == roots[1] {
        return Ok(Comparison::Related);
    }
    let budget = &without(budget, graph.rows().bytes() + size_of_val(&class[..]));
    let mut contest = Contest { graph: &graph, roots, question, is_different: rules.is_finest() };
    let mut nodes = Nodes::new(Space::of_graph(&graph, roots, budget)?, rules);
    let findings = match contest.run(&mut nodes, tries_pairs) {
        Ok(None) => return Ok(Comparison::Related),
        Ok(Some(findings)) => findings,
        Err(stop) if contest.is_different => return Ok(different(Err(stop))),
        Err(Stop { halt, .. }) => return Err(Halted { halt, side: None, trace: None }),
    };
    alphabet.common = graph.labels().clone();
    let operands = graphs.map(Operand::Stored);
    let is_at = &|models: &mut Nodes, state, node| {
        let class = class_of(models.space.side(state), models.space.origin(state));
        Ok(class == nodes.space.origin(node))
    };
    Ok(different(match Space::of_models(operands, alphabet, budget) {
        Ok(models) => findings.into_reason(operands, &mut Nodes::new(models, rules), is_at),
        Err(Halted { halt, .. }) => Err(Stop { halt, state: None }),
    }))
}

/// The second graph's states come after the first's. The result takes the common labels.
fn beside(graphs: [&Graph; 2], alphabet: &mut Alphabet, budget: &Budget) -> Result<Graph, Limit> {
    let [first, second] = graphs.map(Graph::rows);
    let (states, transitions) =
        (first.states() + second.states(), first.transitions() + second.transitions());
    u32::try_from(states.max(transitions) + 1).map_err(|_| Limit::Memory)?;
    budget.afford(first.bytes() + second.bytes())?;
    let mut rows = Columns {
        starts: array::with_capacity(states + 1)?,
        labels: array::with_capacity(transitions)?,
        targets: array::with_capacity(transitions)?,
    };
    for (side, own) in Side::BOTH.into_iter().zip([first, second]) {
        budget.poll()?;
        let (states, transitions) = (rows.starts.len() as u32, rows.targets.len() as u32);
        rows.starts.extend(own.starts[..own.states()].iter().map(|start| start + transitions));
        rows.labels.extend(own.labels.iter().map(|&label| alphabet.translate(side, label)));
        rows.targets.extend(own.targets.iter().map(|target| target + states));
    }
    rows.starts.push(transitions as u32);
    Ok(Graph::new(std::mem::take(&mut alphabet.common), graphs[0].initial_state(), rows))
}

/// Two distinct states of a quotient.
struct Contest<'a> {
    graph: &'a Graph,
    roots: [u32; 2],
    question: Question,
    /// Whether that much is known already.
    is_different: bool,
}

impl Contest<'_> {
    /// None if they are related.
    fn run(&mut self, nodes: &mut Nodes, tries_pairs: bool) -> Result<Option<Findings>, Stop> {
        let (rules, budget) = (nodes.rules, nodes.space.budget);
        // A game that is linear in the graph, as on deterministic ones, needs no help.
        let mut allowance =
            LEAST_ALLOWANCE + 2 * (self.graph.states() + self.graph.transitions()) as u64;
        let most_for_reason =
            (budget.max_memory / BYTES_PER_REASON_WORK).max(allowance).max(PATIENCE);
        let mut search = tries_pairs.then(|| Search::new(nodes)).transpose()?;
        // Each helper is made when it is first needed, and is then `Some(None)` if it gives up.
        let (mut levels, mut quick) = (None, (!tries_pairs).then_some(None));
        loop {
            match turn(&mut search, |search| search.advance(nodes, allowance))? {
                Some(false) => return Ok(None),
                Some(true) => {
                    self.is_different = true;
                    return search.map(|search| search.findings(nodes)).transpose();
                }
                None => {}
            }
            if self.is_different && !rules.can_swap && allowance >= most_for_reason {
                search = None;
            }
            let will_settle = allowance >= PATIENCE || search.is_none();
            if self.is_different && rules.can_swap && (will_settle || !rules.is_weak()) {
                let levels = match &mut levels {
                    Some(levels) => levels,
                    None => levels.insert(Some(Levels::new(self.graph, rules, budget)?)),
                };
                let part = |it: &mut Levels| {
                    Ok(it
                        .part(self.roots, allowance.saturating_mul(LEVELS_PER_WORK), budget)?
                        .then_some(()))
                };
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
            if !self.is_different {
                let share = allowance.saturating_mul(BYTES_PER_WORK).min(budget.max_memory / 2);
                let max_memory = if search.is_some() { share } else { budget.max_memory };
                match self.reduce(&Budget { max_memory, ..budget.clone() })? {
                    Some(true) => return Ok(None),
                    Some(false) => self.is_different = true,
                    None => {}
                }
            }
            let can_refine = self.is_different && rules.can_swap && !matches!(levels, Some(None));
            if search.is_none() && !can_refine {
                return Err(Limit::Memory.into());
            }
            allowance = next_allowance(allowance);
            if self.is_different && !rules.can_swap {
                allowance = allowance.min(most_for_reason);
            }
        }
    }

    /// Whether they are related, if a reduction can tell within the budget.
    fn reduce(&self, budget: &Budget) -> Result<Option<bool>, Limit> {
        let (graph, relation) = (self.graph.clone(), self.question.relation);
        let outcome = match self.question.is_preorder {
            true => is_included(graph, self.roots, relation, budget),
            false => are_equivalent(graph, self.roots, relation, budget).map(Some),
        };
        match outcome {
            Err(Limit::Memory | Limit::States) => Ok(None),
            outcome => outcome,
        }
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
