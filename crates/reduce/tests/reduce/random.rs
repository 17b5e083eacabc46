//! Seeded random graphs, against the naive twins.

use std::collections::BTreeSet;

use karri_lts::{Budget, Graph, Labels, Model};
use karri_reduce::{Reduction, Relation, Verdict, inclusion, reduce};
use karri_testkit::naive::{self, INTERNAL, NaiveGraph};
use karri_testkit::random;
use karri_testkit::shapes::RandomGraph;

use crate::{are_equivalent, contents, reduced, relations, size};

const SEEDS: u64 = 250;

fn check_minimal(graph: &NaiveGraph, stored: &Graph, relation: Relation, twin: naive::Relation) {
    let (result, expected) = (reduced(stored.clone(), relation), naive::minimal(graph, twin));
    let context = format!("{relation} of\n{graph}");
    assert_eq!(size(&result), (expected.state_count(), expected.transition_count()), "{context}");
    assert_eq!(result.initial_state(), 0, "{context}");
    assert!(naive::strongly_bisimilar(&NaiveGraph::from_graph(&result), &expected), "{context}");
}

#[test]
fn result_is_the_minimal_graph_however_the_source_is_stored() {
    for seed in 0..SEEDS {
        let graph = random::graph(seed);
        let disguised = random::with_unreachable(&random::renumbered(&graph, seed), seed);
        for stored in [graph.to_graph(), random::as_in_a_file(&disguised, seed)] {
            relations().for_each(|(relation, twin)| check_minimal(&graph, &stored, relation, twin));
        }
    }
}

#[test]
fn result_is_minimal_on_larger_graphs() {
    for seed in 0..30 {
        let (visible_labels, internal_percent) = (1 + seed % 3, 15 * (seed % 5));
        let shape =
            RandomGraph { states: 40, transitions: 45 + seed, visible_labels, internal_percent };
        let stored = shape.graph(seed.into());
        let graph = NaiveGraph::from_graph(&stored);
        relations().for_each(|(relation, twin)| check_minimal(&graph, &stored, relation, twin));
    }
}

#[test]
fn reducing_twice_changes_nothing() {
    for seed in 0..SEEDS {
        let stored = random::as_in_a_file(&random::graph(seed), seed);
        for reduction in Reduction::ALL {
            let once = reduced(stored.clone(), reduction);
            let twice = reduced(once.clone(), reduction);
            assert_eq!(contents(&once), contents(&twice), "{reduction}, seed {seed}");
        }
    }
}

#[test]
fn result_depends_on_neither_label_numbers_nor_threads_nor_classes() {
    let budget = Budget { threads: 3, ..Budget::default() };
    for seed in 0..SEEDS / 6 {
        let stored = random::sized_graph(seed, 20).to_graph();
        let (names, mut rows) = (Labels::default(), stored.rows().clone());
        let renumber = |label: &mut _| *label = names.intern(&stored.labels().text(*label));
        rows.labels.iter_mut().rev().for_each(renumber);
        let other = Graph::new(names, 0, rows);
        for reduction in Reduction::ALL {
            let result = reduce(other.clone(), reduction, true, &budget).unwrap().graph;
            let expected = reduced(stored.clone(), reduction);
            assert_eq!(contents(&result), contents(&expected), "{reduction}, seed {seed}");
        }
    }
}

#[test]
fn verdicts_agree_with_the_definitions() {
    for seed in 0..SEEDS {
        let [first, second] = random::graph_pair(seed);
        let (both, other) = (first.beside(&second), first.state_count());
        for (relation, twin) in relations() {
            let expected = naive::related(&both, twin, false)[0][other];
            for states in [[0, other as u32], [other as u32, 0]] {
                let verdict = are_equivalent(both.to_graph(), states, relation, &Budget::default());
                assert_eq!(verdict, Ok(expected), "{relation} of\n{first}\nand\n{second}");
            }
        }
    }
}

#[test]
fn inclusions_agree_with_the_definitions() {
    for seed in 0..SEEDS {
        let [first, second] = random::graph_pair(seed);
        let (both, other) = (first.beside(&second), first.state_count());
        for (relation, twin) in relations() {
            let related = naive::related(&both, twin, true);
            let is_decided = !matches!(relation, Relation::Branching | Relation::DivBranching);
            for [lesser, greater] in [[0, other], [other, 0]] {
                let states = [lesser as u32, greater as u32];
                let verdict = inclusion(both.to_graph(), states, relation, &Budget::default());
                let is_right = match verdict.unwrap() {
                    Verdict::Unknown => !is_decided,
                    verdict => (verdict == Verdict::Related) == related[lesser][greater],
                };
                assert!(is_right, "{relation} of\n{first}\nand\n{second}");
            }
        }
    }
}

/// The result, and per state of it the members of its class.
fn classes(graph: &NaiveGraph, relation: Relation) -> (NaiveGraph, Vec<Vec<usize>>) {
    let result = reduce(graph.to_graph(), relation.into(), true, &Budget::default()).unwrap();
    let classes = result.classes.expect("classes were asked for");
    assert_eq!(classes.len(), result.graph.states());
    let members = |state| classes.members(state).iter().map(|&it| it as usize).collect();
    (NaiveGraph::from_graph(&result.graph), (0..classes.len() as u32).map(members).collect())
}

#[test]
fn a_class_has_the_reachable_states_that_are_equivalent_to_it() {
    for seed in 0..SEEDS {
        let graph = random::graph(seed);
        let reachable = graph.closure(0, |_| true);
        for (relation, twin) in relations().take_while(|(it, _)| *it != Relation::Trace) {
            let (result, classes) = classes(&graph, relation);
            let related = naive::related(&graph.beside(&result), twin, false);
            for (members, related) in classes.iter().zip(&related[graph.state_count()..]) {
                let mut expected: Vec<_> =
                    reachable.iter().copied().filter(|&state| related[state]).collect();
                // Safety never looks at the states that only internal steps enter.
                expected.retain(|state| relation != Relation::Safety || members.contains(state));
                assert!(!members.is_empty() && *members == expected, "{relation} of\n{graph}");
            }
        }
    }
}

#[test]
fn a_trace_class_has_the_states_that_its_traces_lead_to() {
    for seed in 0..SEEDS {
        let graph = random::graph(seed);
        for relation in [Relation::Trace, Relation::WeakTrace] {
            let (result, classes) = classes(&graph, relation);
            let is_skipped = |label: &str| relation.is_weak() && label == INTERNAL;
            let mut expected = vec![BTreeSet::new(); result.state_count()];
            expected[0].extend(graph.closure(0, is_skipped));
            let mut before = Vec::new();
            while before != expected {
                before = expected.clone();
                for (source, label, target) in result.transitions() {
                    let steps = before[source].iter().flat_map(|&state| graph.successors(state));
                    let after = steps.filter(|step| step.0 == label);
                    expected[target].extend(after.flat_map(|it| graph.closure(it.1, is_skipped)));
                }
            }
            let expected: Vec<_> = expected.into_iter().map(Vec::from_iter).collect();
            assert_eq!(classes, expected, "{relation} of\n{graph}");
        }
    }
}
