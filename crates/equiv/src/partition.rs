//! Comparison of two stored graphs, side by side and minimised.
//!
//! If the initial states fall in one class, that is all. Otherwise a [`Contest`] goes on in the
//! quotient, and its findings are carried back to the two graphs.

use karri_lts::{Budget, Columns, Graph, Limit, Model, array};
use karri_refine::{Quotient, minimise};

use crate::alphabet::Alphabet;
use crate::contest::Contest;
use crate::nodes::Nodes;
use crate::rules::Rules;
use crate::search::different;
use crate::space::{Space, Stop};
use crate::{Comparison, Halted, Operand, Question, Side, without};

/// Without `tries_pairs`, there is no game. Tests use that to reach its helpers.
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
