//! Compares two states of one graph, by the passes of a reduction.

use karri_lts::{Budget, Graph, Label, Limit};

use crate::stage::Stage;
use crate::{Relation, traces};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    Related,
    Different,
    /// A shortest trace that only one of them has, without the labels that the relation hides.
    LoneTrace(Vec<Label>),
    /// No reduction can tell.
    Unknown,
}

/// Whether two states are equivalent, which is never unknown. It stops at the first pass that can
/// tell.
pub fn equivalence(
    graph: Graph,
    states: [u32; 2],
    relation: Relation,
    budget: &Budget,
) -> Result<Verdict, Limit> {
    let verdict = |stage: &Stage| match stage.followed[0] == stage.followed[1] {
        true => Verdict::Related,
        false => Verdict::Different,
    };
    let mut stage = Stage { graph, followed: states.to_vec(), budget };
    stage = stage.minimise(relation.finer_bisimulation())?;
    let wants_trace = matches!(relation, Relation::Trace | Relation::WeakTrace);
    if verdict(&stage) == Verdict::Related || !wants_trace && stage.is_settled(relation) {
        return Ok(verdict(&stage));
    }
    if let Relation::Observational | Relation::Delay | Relation::TauStarA = relation {
        return Ok(verdict(&stage.merge_weak_classes(relation)?));
    }
    // With a label of its own from the root, no pass drops either state.
    stage.graph = with_root(stage.graph, &[(0, stage.followed[0]), (1, stage.followed[1])])?;
    stage = stage.reachable()?;
    if !wants_trace {
        return Ok(verdict(&stage.modulo_simulation(relation)?));
    }
    let (_, verdict) = stage.search_subsets(relation, |subsets, stage, max_work| {
        traces::compare(subsets, [stage.followed[0], stage.followed[1]], max_work)
    })?;
    Ok(verdict)
}

/// Whether the first of two states is included in the second. The branching preorders are finer
/// than that of safety, so they can only be refuted.
pub fn inclusion(
    graph: Graph,
    [lesser, greater]: [u32; 2],
    relation: Relation,
    budget: &Budget,
) -> Result<Verdict, Limit> {
    let mutual_inclusion = match relation {
        Relation::Trace | Relation::WeakTrace => relation,
        _ if relation.is_weak() => Relation::Safety,
        _ => Relation::Simulation,
    };
    // It is included if a choice of both adds nothing to the second alone.
    let roots = [0, 1].map(|offset| graph.states() as u32 + offset);
    let graph = with_root(with_root(graph, &[(0, lesser), (0, greater)])?, &[(0, greater)])?;
    let is_branching = matches!(relation, Relation::Branching | Relation::DivBranching);
    Ok(match equivalence(graph, roots, mutual_inclusion, budget)? {
        Verdict::Related if is_branching => Verdict::Unknown,
        Verdict::LoneTrace(mut from_root) => Verdict::LoneTrace(from_root.split_off(1)),
        verdict => verdict,
    })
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
