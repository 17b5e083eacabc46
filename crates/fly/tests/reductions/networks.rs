//! Partial-order reduction of random networks.

use std::collections::BTreeSet;
use std::sync::Arc;

use karri_compose::{Network, Product, REFUSAL};
use karri_explore::Ending;
use karri_fly::{Preserved, Pruned};
use karri_lts::{Budget, Columns, Graph, Label};
use karri_reduce::Relation;
use karri_testkit::naive::{self, NaiveGraph};
use karri_testkit::networks::{Features, flat, network_with, targets};
use karri_testkit::seeds;

use crate::{check_rows, explored, twin};

pub fn pruned(network: &Network, preserved: Preserved) -> Pruned {
    Pruned::new(Product::of(network.clone()), preserved, &Budget::default()).unwrap()
}

/// Gives each part so many unreachable states that no two fit in a table.
pub fn padded(mut network: Network) -> Network {
    for part in &mut network.parts {
        let (names, initial, mut rows) = Graph::clone(&part.graph).into_parts();
        (0..256).for_each(|_| rows.end_row().unwrap());
        part.graph = Arc::new(Graph::new(names, initial, rows));
    }
    network
}

fn sample(seed: u64) -> Network {
    let bit = |place: u32| seed >> place & 3 == 3;
    let features = Features { rivals: bit(1), refusals: bit(3), bound_internal_steps: bit(5) };
    let mut network = network_with(seed, features);
    // Fewer rules and fewer transitions leave more of them independent.
    if seed.is_multiple_of(3) {
        network.rules.truncate(network.rules.len() * 2 / 3);
    }
    for part in network.parts.iter_mut().filter(|_| seed % 5 < 3) {
        let (names, initial, rows) = Graph::clone(&part.graph).into_parts();
        let is_kept = |&(source, label, target): &(u32, Label, u32)| {
            source.is_multiple_of(3) || rows.successors(source).next() == Some((label, target))
        };
        let fewer = Columns::from_transitions(rows.states(), rows.iter().filter(is_kept));
        part.graph = Arc::new(Graph::new(names, initial, fewer.unwrap()));
    }
    if seed.is_multiple_of(7) {
        let exit = network.labels.intern("exit");
        let ending = network.rules.iter_mut().filter(|rule| rule.label != Label::INTERNAL);
        ending.step_by(2).for_each(|rule| rule.label = exit);
    }
    if seed.is_multiple_of(2) { network } else { padded(network) }
}

fn refusals(graph: &NaiveGraph) -> BTreeSet<&str> {
    graph.transitions().map(|it| it.1).filter(|label| label.starts_with(REFUSAL)).collect()
}

/// By the definition where that is quick, and else on the minimal graphs.
fn are_equivalent(graphs: [&NaiveGraph; 2], relation: Relation) -> bool {
    if graphs[0].state_count() <= 24 {
        return naive::are_related(graphs[0], graphs[1], twin(relation), false);
    }
    let [first, second] = graphs.map(|graph| {
        let reduced =
            karri_reduce::reduce(graph.to_graph(), relation.into(), false, &Budget::default());
        NaiveGraph::from_graph(&reduced.unwrap().graph)
    });
    naive::strongly_bisimilar(&first, &second)
}

#[test]
fn each_pruning_keeps_its_relation() {
    let relations = [
        (Preserved::DivBranching, Relation::DivBranching),
        (Preserved::Branching, Relation::Branching),
        (Preserved::Safety, Relation::Safety),
    ];
    let mut smaller = [0; 3];
    for seed in seeds(0..900) {
        let network = sample(seed);
        let whole = flat(&network);
        for ((preserved, relation), smaller) in relations.into_iter().zip(&mut smaller) {
            let model = pruned(&network, preserved);
            let reduced = explored(&model);
            assert!(are_equivalent([&whole, &reduced], relation), "seed {seed}, {relation}");
            check_rows(&model, &pruned(&network, preserved));
            *smaller += usize::from(reduced.state_count() < whole.state_count());
        }
    }
    assert!(smaller.iter().all(|&count| count > 150), "too few were reduced: {smaller:?}");
}

/// How many dead ends there are, and how many of them are deadlocks.
fn dead_ends(graph: &NaiveGraph) -> (usize, usize) {
    let is_dead = |state: &usize| graph.successors(*state).next().is_none();
    let entered = graph.transitions().filter(|it| it.1 != "exit").map(|it| it.2);
    let deadlocks: BTreeSet<_> = entered.chain([0]).filter(is_dead).collect();
    ((0..graph.state_count()).filter(is_dead).count(), deadlocks.len())
}

#[test]
fn every_deadlock_and_refusal_is_kept_and_its_trace_is_a_run() {
    let (mut smaller, mut traces) = (0, 0);
    for seed in seeds(0..2000) {
        let network = sample(seed);
        let (whole, model) = (flat(&network), pruned(&network, Preserved::Deadlocks));
        let reduced = explored(&model);
        assert_eq!(dead_ends(&reduced), dead_ends(&whole), "seed {seed}");
        assert_eq!(refusals(&reduced), refusals(&whole), "seed {seed}");
        check_rows(&model, &pruned(&network, Preserved::Deadlocks));
        smaller += usize::from(reduced.state_count() < whole.state_count());

        let Ending::Deadlock(path) = karri_explore::deadlock(&model, &Budget::default()).ending
        else {
            assert_eq!(dead_ends(&whole).1, 0, "seed {seed}");
            continue;
        };
        let product = Product::of(network.clone());
        let locals = |step: usize| -> Vec<u32> {
            let parts = 0..network.parts.len();
            parts.map(|part| product.part_state(path.states.get(step), part)).collect()
        };
        for (step, &label) in path.labels.iter().enumerate() {
            let rules = network.rules.iter().filter(|rule| rule.label == label);
            let mut reached = rules.flat_map(|rule| targets(&network, rule, &locals(step)));
            assert!(reached.any(|target| target == locals(step + 1)), "seed {seed}");
        }
        let last = locals(path.labels.len());
        assert!(network.rules.iter().all(|rule| targets(&network, rule, &last).is_empty()));
        traces += 1;
    }
    assert!(smaller > 400 && traces > 400, "{smaller} were reduced, and {traces} had a trace");
}

#[test]
fn a_refusal_is_a_fault_of_a_strict_product_exactly_if_it_is_reached() {
    use Preserved::*;
    for seed in seeds(0..300).map(|seed| 32 * seed + 24 + seed % 8) {
        let network = sample(seed);
        let is_reached = !refusals(&flat(&network)).is_empty();
        for preserved in [Deadlocks, DivBranching, Branching, Safety] {
            let model =
                Pruned::new(Product::strict(network.clone()), preserved, &Budget::default());
            let model = model.unwrap();
            assert_eq!(explored(&model).has_fault(), is_reached, "seed {seed}, {preserved:?}");
        }
    }
}
