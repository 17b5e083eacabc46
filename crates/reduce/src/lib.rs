//! Reduction of graphs modulo bisimulations, simulations and traces.
//!
//! [`reduce`] gives the smallest equivalent graph, and [`are_equivalent`] and [`is_included`]
//! compare two states by the same passes.
//! All are tested against `karri_testkit::naive` on random graphs.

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
mod sketches;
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
    // With a label of its own from the root, no pass drops either state.
    stage.graph = with_root(stage.graph, &[(0, stage.followed[0]), (1, stage.followed[1])])?;
    stage = stage.reachable()?;
    if let Relation::Simulation | Relation::Safety = relation {
        return Ok(is_merged(&stage.modulo_simulation(relation)?));
    }
    let (_, verdict) = stage.search_subsets(relation, |subsets, stage, max_work| {
        traces::have_same_traces(subsets, [stage.followed[0], stage.followed[1]], max_work)
    })?;
    Ok(verdict)
}

/// Whether the first of two states is included in the second. None for the branching relations,
/// whose preorders no reduction decides.
pub fn is_included(
    graph: Graph,
    [lesser, greater]: [u32; 2],
    relation: Relation,
    budget: &Budget,
) -> Result<Option<bool>, Limit> {
    let mutual_inclusion = match relation {
        Relation::Branching | Relation::DivBranching => return Ok(None),
        Relation::Strong | Relation::Simulation => Relation::Simulation,
        Relation::Trace | Relation::WeakTrace => relation,
        Relation::Observational | Relation::Delay | Relation::TauStarA | Relation::Safety => {
            Relation::Safety
        }
    };
    // It is included if a choice of both adds nothing to the second alone.
    let roots = [0, 1].map(|offset| graph.states() as u32 + offset);
    let graph = with_root(graph, &[(0, lesser), (0, greater)])?;
    are_equivalent(with_root(graph, &[(0, greater)])?, roots, mutual_inclusion, budget).map(Some)
}

/// Adds an initial state with these steps. Each number stands for a visible label.
fn with_root(graph: Graph, steps: &[(usize, u32)]) -> Result<Graph, Limit> {
    let (names, _, mut rows) = graph.into_parts();
    for &(number, target) in steps {
        let labels = (0..).map(|text: u32| names.intern(&text.to_string()));
        let label = labels.filter(|&label| label != Label::INTERNAL).nth(number);
        rows.push(label.expect("only one text is internal"), target);
    }
    rows.end_row()?;
    Ok(Graph::new(names, rows.states() as u32 - 1, rows))
}
