//! The smallest graph that is equivalent to a given one, under each relation.

use indexmap::IndexSet;

use super::steps::{StateSet, Steps};
use super::{INTERNAL, NaiveGraph, Relation, Relation::*, classes, related};

/// The minimal form of the reachable part. It is unique, but for the numbers of its states.
pub fn minimal(graph: &NaiveGraph, relation: Relation) -> NaiveGraph {
    let graph = &graph.reachable();
    match relation {
        Strong | Branching | DivBranching => quotient(graph, relation),
        Observational | Delay => without_implied_steps(quotient(graph, relation), relation),
        Simulation => without_little_brothers(&quotient(graph, relation)).reachable(),
        Trace => minimal(&determinised(graph), Strong),
        TauStarA => minimal(&visible_steps(graph), Strong),
        Safety => minimal(&visible_steps(graph), Simulation),
        WeakTrace => minimal(&visible_steps(graph), Trace),
    }
}

fn quotient(graph: &NaiveGraph, relation: Relation) -> NaiveGraph {
    let (class, steps) = (classes(graph, relation), Steps::new(graph));
    let keeps_loop = |state| match relation {
        Strong | Simulation => true,
        DivBranching => steps.diverges(state, |other| class[other] == class[state]),
        _ => false,
    };
    let kept = graph.transitions().filter(|&(source, label, target)| {
        label != INTERNAL || class[source] != class[target] || keeps_loop(source)
    });
    NaiveGraph::from_transitions(kept.map(|(from, label, to)| (class[from], label, class[to])))
}

fn without_implied_steps(whole: NaiveGraph, relation: Relation) -> NaiveGraph {
    let mut graph = whole.clone();
    for (source, label, target) in whole.transitions() {
        graph.remove_transition(source, label, target);
        let steps = Steps::new(&graph);
        let is_implied = if relation == Delay {
            steps.delayed(source, label).any(|other| other == target)
        } else {
            steps.weak(source, label).any(|other| other == target)
        };
        if !is_implied {
            graph.add_transition(source, label, target);
        }
    }
    graph
}

/// Drops each step that has a sibling with the same label, whose target simulates its own.
fn without_little_brothers(graph: &NaiveGraph) -> NaiveGraph {
    let (below, steps) = (related(graph, Simulation, true), Steps::new(graph));
    NaiveGraph::from_transitions(graph.transitions().filter(|&(source, label, target)| {
        steps.single(source, label).all(|other| other == target || !below[target][other])
    }))
}

/// The graph of the steps `=> -a->`.
fn visible_steps(graph: &NaiveGraph) -> NaiveGraph {
    let steps = &Steps::new(graph);
    NaiveGraph::from_transitions((0..graph.state_count()).flat_map(|source| {
        steps.visible(source).map(move |(label, target)| (source, label, target))
    }))
}

fn determinised(graph: &NaiveGraph) -> NaiveGraph {
    let (steps, mut result) = (Steps::new(graph), NaiveGraph::default());
    let mut sets = IndexSet::<_>::from([StateSet::from([0])]);
    let mut source = 0;
    while let Some(set) = sets.get_index(source).cloned() {
        for (label, _) in set.iter().flat_map(|&state| graph.successors(state)) {
            let targets = set.iter().flat_map(|&state| steps.single(state, label)).collect();
            result.add_transition(source, label, sets.insert_full(targets).0);
        }
        source += 1;
    }
    result
}
