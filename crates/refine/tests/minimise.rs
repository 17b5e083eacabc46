//! Minimisation and its passes, against the definitions and theory.

use std::collections::BTreeSet;

use karri_lts::{Budget, Graph, Label, Limit};
use karri_refine::{Bisimulation, components, compress, minimise, reachable};
use karri_testkit::naive::{self, NaiveGraph, Relation};
use karri_testkit::random;
use karri_testkit::shapes::{RandomGraph, Shape};

const RELATIONS: [(Bisimulation, Relation); 3] = [
    (Bisimulation::Strong, Relation::Strong),
    (Bisimulation::Branching, Relation::Branching),
    (Bisimulation::DivBranching, Relation::DivBranching),
];

fn threads(threads: usize) -> Budget {
    Budget { threads, ..Budget::default() }
}

fn size(graph: &Graph) -> (usize, usize) {
    (graph.states(), graph.transitions())
}

#[test]
fn classes_and_quotients_agree_with_the_definitions() {
    for seed in 0..1500 {
        let source = random::graph(seed);
        for (bisimulation, relation) in RELATIONS {
            let case = format!("seed {seed}, {relation:?}");
            let result = minimise(source.to_graph(), bisimulation, &threads(1)).unwrap();
            let class: Vec<_> = result.class.iter().map(|&class| class as usize).collect();
            assert_eq!(class, naive::classes(&source, relation), "{case}");
            let quotient = NaiveGraph::from_graph(&result.graph);
            assert!(naive::are_related(&source, &quotient, relation, false), "{case}");
            let again = minimise(result.graph.clone(), bisimulation, &threads(1)).unwrap();
            assert_eq!(again.graph.rows(), result.graph.rows(), "{case}");
            let least = naive::minimal(&source, relation);
            let (part, _) = reachable(result.graph, &threads(1)).unwrap();
            assert_eq!(size(&part), (least.state_count(), least.transition_count()), "{case}");
        }
    }
}

#[test]
fn shapes_have_their_minimal_sizes() {
    const SIZE: u32 = 40_000;
    for shape in Shape::ALL {
        for (bisimulation, relation) in RELATIONS {
            let result = minimise(shape.graph(SIZE), bisimulation, &threads(2)).unwrap();
            assert_eq!(size(&result.graph), shape.minimal_size(SIZE, relation), "{shape:?}");
        }
    }
}

/// One loop aside rules out the pass for graphs without cycles, and adds one class.
#[test]
fn shapes_beside_a_loop_have_their_minimal_sizes() {
    const SIZE: u32 = 40_000;
    for shape in Shape::ALL {
        let (names, initial, mut rows) = shape.graph(SIZE).into_parts();
        rows.push(names.intern("loop"), rows.states() as u32);
        rows.end_row().unwrap();
        let graph = Graph::new(names, initial, rows);
        for (bisimulation, relation) in RELATIONS {
            let result = minimise(graph.clone(), bisimulation, &threads(2)).unwrap();
            let (states, transitions) = shape.minimal_size(SIZE, relation);
            assert_eq!(size(&result.graph), (states + 1, transitions + 1), "{shape:?}");
        }
    }
}

#[test]
fn threads_change_nothing() {
    for (seed, internal_percent) in [(1, 20), (2, 50), (3, 90)] {
        let shape = RandomGraph {
            states: 60_000,
            transitions: 130_000,
            visible_labels: 1,
            internal_percent,
        };
        for (bisimulation, _) in RELATIONS {
            let [one, three] = [1, 3]
                .map(|count| minimise(shape.graph(seed), bisimulation, &threads(count)).unwrap());
            assert!(one.class == three.class && one.graph.rows() == three.graph.rows());
        }
    }
}

#[test]
fn the_initial_class_comes_first() {
    let (names, _, rows) =
        NaiveGraph::parse("0 -a-> 1; 2 -b-> 0; 3 -a-> 1").to_graph().into_parts();
    let result = minimise(Graph::new(names, 2, rows), Bisimulation::Strong, &threads(1)).unwrap();
    assert_eq!(result.class, [1, 2, 0, 1]);
}

#[test]
fn components_are_the_states_that_reach_each_other() {
    for seed in 0..1500 {
        let source = random::sized_graph(seed, 2 + seed as usize % 30);
        let is_internal = |label| label == Label::INTERNAL;
        let found = components(source.to_graph().rows(), is_internal, &threads(1)).unwrap();
        let states = 0..source.state_count();
        let closures: Vec<_> = states
            .clone()
            .map(|state| source.closure(state, |label| label == naive::INTERNAL))
            .collect();
        for (from, to) in states.flat_map(|from| closures[from].iter().map(move |&to| (from, to))) {
            let order = found.component[from].cmp(&found.component[to]);
            assert!(order.is_ge() && order.is_eq() == closures[to].contains(&from), "seed {seed}");
        }
        let distinct: BTreeSet<BTreeSet<_>> =
            closures.iter().map(|closure| closure.iter().collect()).collect();
        assert_eq!(found.count, distinct.len(), "seed {seed}");
    }
}

#[test]
fn compression_keeps_a_loop_only_for_divergence() {
    let source = NaiveGraph::parse("0 -i-> 1 -i-> 0; 1 -a-> 2 -i-> 3; 0 -a-> 2");
    for (keeps, transitions) in [(false, 2), (true, 3)] {
        let result = compress(source.to_graph(), keeps, &threads(1)).unwrap();
        assert_eq!((result.class, result.graph.transitions()), (vec![0, 0, 1, 2], transitions));
    }
}

#[test]
fn the_reachable_part_keeps_its_order_and_its_rows() {
    for seed in 0..1500 {
        let source = random::graph(seed);
        let initial = seed as usize % source.state_count();
        let (names, _, rows) = source.to_graph().into_parts();
        let graph = Graph::new(names, initial as u32, rows.clone());
        let (part, kept) = reachable(graph, &threads(1)).unwrap();
        let kept = kept.unwrap_or_else(|| (0..rows.states() as u32).collect());
        let mut expected = source.closure(initial, |_| true);
        expected.sort_unstable();
        assert!(kept.iter().map(|&old| old as usize).eq(expected), "seed {seed}");
        assert_eq!(kept[part.initial_state() as usize] as usize, initial);
        for (&old, new) in kept.iter().zip(0..) {
            let steps = part.successors(new).map(|(label, target)| (label, kept[target as usize]));
            assert!(steps.eq(rows.successors(old)), "seed {seed}");
        }
    }
}

#[test]
fn a_limit_gives_no_graph() {
    let graph = Shape::Ladder.graph(100_000);
    let small = Budget { max_memory: graph.rows().bytes() as u64, ..threads(1) };
    let late = Budget { deadline: Some(std::time::Instant::now()), ..threads(1) };
    for (bisimulation, _) in RELATIONS {
        assert_eq!(minimise(graph.clone(), bisimulation, &small).err(), Some(Limit::Memory));
        assert_eq!(minimise(graph.clone(), bisimulation, &late).err(), Some(Limit::Time));
    }
}
