//! Comparison of two stored graphs, side by side and minimised.
//!
//! If the initial states fall in one class, that is all. Otherwise the game is played on the
//! quotient. Where it runs long, an equivalence is left to a reduction, and the reason for a
//! bisimulation to [`Levels`]. Each of these can be far worse than another, so they take turns.

use karri_lts::{Budget, Columns, Graph, Limit, Model, array};
use karri_reduce::are_equivalent;
use karri_refine::{Quotient, minimise};

use crate::alphabet::Alphabet;
use crate::levels::Levels;
use crate::nodes::Nodes;
use crate::reason::Findings;
use crate::rules::Rules;
use crate::search::{FIRST_ALLOWANCE, Search, different, next_allowance};
use crate::space::{Space, Stop};
use crate::{Comparison, Halted, Operand, Question, Side, without};

/// The bytes that a reduction may take, per unit of the game's allowance.
const BYTES_PER_WORK: u64 = 256;

/// A unit of the game's work takes about as long as this many of refinement.
const LEVELS_PER_WORK: u64 = 16;

pub fn compare(
    graphs: [&Graph; 2],
    question: Question,
    budget: &Budget,
) -> Result<Comparison, Halted> {
    let rules = Rules::of(question);
    let budget = &without(budget, graphs.iter().map(|graph| graph.rows().bytes()).sum());
    let mut alphabet = Alphabet::new(graphs.map(Model::labels));
    let both = beside(graphs, &mut alphabet, budget)?;
    let Quotient { graph, class } = minimise(both, rules.finer_bisimulation(), budget)?;
    let class_of =
        |side: Side, state: u32| class[side.index() * graphs[0].states() + state as usize];
    let roots = Side::BOTH.map(|side| class_of(side, graphs[side.index()].initial_state()));
    if roots[0] == roots[1] {
        return Ok(Comparison::Related);
    }
    let budget = &without(budget, graph.rows().bytes() + size_of_val(&class[..]));
    let mut contest = Contest { graph: &graph, roots, question, is_different: rules.is_finest() };
    let mut nodes = Nodes::new(Space::of_graph(&graph, roots, budget)?, rules);
    let findings = match contest.run(&mut nodes) {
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
    fn run(&mut self, nodes: &mut Nodes) -> Result<Option<Findings>, Stop> {
        let (rules, budget) = (nodes.rules, nodes.space.budget);
        let mut allowance = FIRST_ALLOWANCE;
        let size = (self.graph.states() + self.graph.transitions()) as u64;
        let (mut search, mut levels) = (Some(Search::new(nodes)?), None);
        let mut can_reduce = !self.is_different;
        loop {
            match search.as_mut().map(|search| search.advance(nodes, allowance)) {
                Some(Ok(Some(false))) => return Ok(None),
                Some(Ok(Some(true))) => {
                    self.is_different = true;
                    return search.map(|search| search.findings(nodes)).transpose();
                }
                Some(Err(stop)) if stop.halt == Limit::Memory.into() => search = None,
                Some(Err(stop)) => return Err(stop),
                Some(Ok(None)) | None => {}
            }
            // A game that is linear in the graph, as on deterministic ones, needs no help.
            let needs_help = allowance >= 2 * size || search.is_none();
            if can_reduce && needs_help {
                let share =
                    search.as_ref().map_or(u64::MAX, |_| allowance.saturating_mul(BYTES_PER_WORK));
                let max_memory =
                    share.min(budget.max_memory / if search.is_some() { 2 } else { 1 });
                let budget = Budget { max_memory, ..budget.clone() };
                match are_equivalent(
                    self.graph.clone(),
                    self.roots,
                    self.question.relation,
                    &budget,
                ) {
                    Ok(true) => return Ok(None),
                    Ok(false) => (can_reduce, self.is_different) = (false, !rules.is_preorder),
                    Err(Limit::Memory | Limit::States) => {}
                    Err(limit) => return Err(limit.into()),
                }
            }
            if self.is_different && rules.can_swap && needs_help {
                let levels = match &mut levels {
                    Some(levels) => levels,
                    None => levels.insert(Levels::new(self.graph, rules, budget)?),
                };
                if levels.part(self.roots, allowance.saturating_mul(LEVELS_PER_WORK), budget)? {
                    drop(search);
                    return Findings::of_strategy(levels, nodes, !rules.is_weak()).map(Some);
                }
            } else if search.is_none() {
                return Err(Limit::Memory.into());
            }
            allowance = next_allowance(allowance);
        }
    }
}
