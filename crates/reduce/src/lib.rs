//! Reduction of graphs modulo bisimulations, simulations and traces.
//!
//! [`reduce`] gives the smallest equivalent graph, and [`are_equivalent`] compares two states by
//! the same passes. Preorders are decided by a search of pairs, which is `karri_equiv`'s job.
//! Both are tested against `karri_testkit::naive` on random graphs.

mod classes;
mod closure;
mod confluence;
mod implied;
mod measures;
mod plans;
mod relation;
mod rows;
mod saturation;
mod sets;
mod simulation;
mod stage;
mod subsets;
mod traces;
mod weak;

use karri_lts::{Budget, Graph, Label, Limit, array};

pub use classes::Classes;
pub use relation::{Reduction, Relation, RelationError};

use rows::NONE;
use stage::Stage;

/// A reduced graph. It has only reachable states and no duplicate transition, and starts at 0.
#[derive(Clone, Debug)]
pub struct Reduced {
    pub graph: Graph,
    pub classes: Option<Classes>,
}

/// Reduces the reachable part of a graph. Reducing the result again changes nothing.
pub fn reduce(
    graph: Graph,
    reduction: Reduction,
    wants_classes: bool,
    budget: &Budget,
) -> Result<Reduced, Limit> {
    let run = |graph, followed| Stage { graph, followed, budget }.reachable()?.reduce(reduction);
    if !wants_classes {
        return Ok(Reduced { graph: run(graph, Vec::new())?.graph, classes: None });
    }
    if let Reduction::Modulo(relation @ (Relation::Trace | Relation::WeakTrace)) = reduction {
        budget.afford(2 * graph.rows().bytes())?;
        let result = run(graph.clone(), Vec::new())?.graph;
        let mut pairs = traces::companions(&graph, &result, relation.is_weak(), budget)?;
        pairs.sort_unstable_by_key(|&(_, member)| member);
        let classes = Classes::new(result.states(), pairs.iter().copied())?;
        return Ok(Reduced { graph: result, classes: Some(classes) });
    }
    let everyone = array::collect(0..graph.states() as u32)?;
    let Stage { graph, followed, .. } = run(graph, everyone)?;
    let pairs = followed.iter().copied().zip(0..).filter(|&(state, _)| state != NONE);
    Ok(Reduced { classes: Some(Classes::new(graph.states(), pairs)?), graph })
}

/// Whether two states of a graph are equivalent. It stops at the first pass that can tell.
pub fn are_equivalent(
    graph: Graph,
    states: [u32; 2],
    relation: Relation,
    budget: &Budget,
) -> Result<bool, Limit> {
    let is_merged = |stage: &Stage| stage.followed[0] == stage.followed[1];
    let mut stage = Stage { graph, followed: states.to_vec(), budget };
    stage = stage.minimise(relation.finer_bisimulation())?;
    if is_merged(&stage) || stage.is_settled(relation) {
        return Ok(is_merged(&stage));
    }
    if let Relation::Observational | Relation::Delay | Relation::TauStarA = relation {
        return Ok(is_merged(&stage.merge_weak_classes(relation)?));
    }
    stage.graph = with_root(stage.graph, &stage.followed)?;
    stage = stage.reachable()?;
    if let Relation::Simulation | Relation::Safety = relation {
        return Ok(is_merged(&stage.modulo_simulation(relation)?));
    }
    let (_, verdict) = stage.search_subsets(relation, |subsets, stage, max_work| {
        traces::have_same_traces(subsets, [stage.followed[0], stage.followed[1]], max_work)
    })?;
    Ok(verdict)
}

/// Adds an initial state with a visible label of its own to each of `states`, so that no pass
/// drops them.
fn with_root(graph: Graph, states: &[u32]) -> Result<Graph, Limit> {
    let (names, _, mut rows) = graph.into_parts();
    let labels = (0..).map(|number: u32| names.intern(&number.to_string()));
    for (label, &state) in labels.filter(|&label| label != Label::INTERNAL).zip(states) {
        rows.push(label, state);
    }
    rows.end_row()?;
    Ok(Graph::new(names, rows.states() as u32 - 1, rows))
}
