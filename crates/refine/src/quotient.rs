//! Graphs of classes.

use karri_lts::{Budget, Graph, Label, Limit, Model};

use crate::merge::{Loops, merge_all};
use crate::steps::Steps;
use crate::{Components, Partition, components};

/// A graph whose states are the classes of another's.
#[derive(Clone, Debug)]
pub struct Quotient {
    /// It starts at state 0, and has no duplicate transition.
    pub graph: Graph,
    /// Per state of the source, its state in `graph`.
    pub class: Vec<u32>,
}

/// Gives each class the transitions of all its states, but for internal steps inside it.
pub fn quotient(graph: &Graph, partition: &Partition, budget: &Budget) -> Result<Quotient, Limit> {
    unite(graph, partition.class.clone(), partition.count, Loops::Drop, budget)
}

/// Makes one state of each internal cycle, with one internal loop if it is to keep divergence.
pub fn compress(graph: Graph, keep_divergence: bool, budget: &Budget) -> Result<Quotient, Limit> {
    let Components { component, count } =
        components(graph.rows(), |label| label == Label::INTERNAL, budget)?;
    let loops = if keep_divergence { Loops::Keep } else { Loops::Drop };
    unite(&graph, component, count, loops, budget)
}

fn unite(
    graph: &Graph,
    class: Vec<u32>,
    count: usize,
    loops: Loops,
    budget: &Budget,
) -> Result<Quotient, Limit> {
    let partition = Partition::in_order(class, count, graph.initial_state())?;
    let budget = &budget.scaled_to(graph.transitions());
    let rows = budget.in_pool(|| merge_all(Steps::of(graph.rows()), &partition, loops, budget))?;
    Ok(Quotient { graph: Graph::new(graph.labels().clone(), 0, rows), class: partition.class })
}
