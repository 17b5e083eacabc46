//! Reductions and verdicts, against naive twins and against theory.

mod internal_steps;
mod limits;
mod names;
mod random;
mod shapes;

use karri_lts::{Budget, Graph, Limit, Model};
use karri_reduce::{Reduction, Relation, Verdict, equivalence, reduce};
use karri_testkit::naive;

/// Each relation, with its naive twin.
fn relations() -> impl Iterator<Item = (Relation, naive::Relation)> {
    Relation::ALL.into_iter().zip(naive::Relation::ALL)
}

fn reduced(graph: Graph, reduction: impl Into<Reduction>) -> Graph {
    reduce(graph, reduction.into(), false, &Budget::default()).expect("there is no limit").graph
}

fn are_equivalent(
    graph: Graph,
    states: [u32; 2],
    relation: Relation,
    budget: &Budget,
) -> Result<bool, Limit> {
    Ok(equivalence(graph, states, relation, budget)? == Verdict::Related)
}

fn size(graph: &Graph) -> (usize, usize) {
    (graph.states(), graph.transitions())
}

/// All that a file would hold, in its order.
fn contents(graph: &Graph) -> (u32, usize, Vec<(u32, String, u32)>) {
    let text = |label| graph.labels().text(label).to_string();
    let transitions = graph.rows().iter().map(|(from, label, to)| (from, text(label), to));
    (graph.initial_state(), graph.states(), transitions.collect())
}
