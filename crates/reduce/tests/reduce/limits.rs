//! Results that are inherently huge stop at the budget.

use std::sync::atomic::Ordering;

use karri_lts::{Budget, Graph, Limit};
use karri_reduce::{Reduction, Relation, reduce};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::shapes::{RandomGraph, Shape};

use crate::{are_equivalent, contents, reduced, size};

/// Does `c` only if the step `distance` before was `a`, which takes 2^distance subsets to know.
fn lookback(distance: usize) -> NaiveGraph {
    let counting = (1..distance).flat_map(|state| ["a", "b"].map(|it| (state, it, state + 1)));
    let ends = [(0, "a", 0), (0, "b", 0), (0, "a", 1), (distance, "c", 0)];
    NaiveGraph::from_transitions(counting.chain(ends))
}

fn limit(graph: Graph, reduction: impl Into<Reduction>, budget: Budget) -> Option<Limit> {
    reduce(graph, reduction.into(), false, &budget).err()
}

#[test]
fn exponential_subsets_are_built_or_stopped() {
    assert_eq!(size(&reduced(lookback(10).to_graph(), Relation::Trace)), (1024, 2048 + 512));
    let few_states = Budget { max_states: 10_000, ..Budget::default() };
    assert_eq!(limit(lookback(60).to_graph(), Relation::Trace, few_states), Some(Limit::States));
    let small = Budget { max_memory: 4 << 20, ..Budget::default() };
    assert_eq!(limit(lookback(60).to_graph(), Relation::WeakTrace, small), Some(Limit::Memory));
}

#[test]
fn a_near_difference_needs_few_subsets() {
    let (first, mut second) = (lookback(60), lookback(60));
    second.add_transition(2, "d", 0);
    let budget = Budget { max_states: 100, ..Budget::default() };
    let verdict =
        are_equivalent(first.beside(&second).to_graph(), [0, 61], Relation::Trace, &budget);
    assert_eq!(verdict, Ok(false));
}

#[test]
fn memory_decides_whether_there_is_a_result_but_not_which() {
    let shape =
        RandomGraph { states: 900, transitions: 1500, visible_labels: 3, internal_percent: 30 };
    for seed in 0..4 {
        for relation in [Relation::Simulation, Relation::Safety, Relation::Observational] {
            let expected = contents(&reduced(shape.graph(seed), relation));
            for power in 16..24 {
                let budget = Budget { max_memory: 1 << power, ..Budget::default() };
                match reduce(shape.graph(seed), relation.into(), false, &budget) {
                    Ok(result) => assert_eq!(contents(&result.graph), expected, "{relation}"),
                    Err(limit) => assert!(limit == Limit::Memory && power < 23),
                }
            }
        }
    }
}

#[test]
fn quadratic_saturation_stops_at_the_memory_limit() {
    let small = Budget { max_memory: 32 << 20, ..Budget::default() };
    let graph = Shape::OptionalChain.graph(20_000);
    assert_eq!(limit(graph, Relation::TauStarA, small), Some(Limit::Memory));
}

#[test]
fn every_reduction_can_be_interrupted() {
    let budget = Budget::default();
    budget.interrupt.store(true, Ordering::Relaxed);
    for reduction in Reduction::ALL {
        let graph = Shape::Comb.graph(1000);
        assert_eq!(limit(graph, reduction, budget.clone()), Some(Limit::Interrupt), "{reduction}");
    }
}
