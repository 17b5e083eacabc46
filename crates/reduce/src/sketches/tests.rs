//! Colours against the classes of the definitions.

use std::collections::BTreeSet;

use karri_refine::{Bisimulation, compress, minimise};
use karri_testkit::naive::{self, NaiveGraph};
use karri_testkit::random;
use karri_testkit::shapes::RandomGraph;

use super::*;

const RELATIONS: [(Relation, naive::Relation); 3] = [
    (Relation::Observational, naive::Relation::Observational),
    (Relation::Delay, naive::Relation::Delay),
    (Relation::TauStarA, naive::Relation::TauStarA),
];

#[test]
fn equivalent_states_share_a_colour() {
    let budget = &Budget::default();
    for seed in 0..500 {
        let graph = compress(random::graph(seed).to_graph(), false, budget).unwrap().graph;
        for (relation, twin) in RELATIONS {
            let colours = colours(graph.rows(), relation, budget).unwrap();
            let related = naive::related(&NaiveGraph::from_graph(&graph), twin, false);
            for (own, related) in colours.iter().zip(related) {
                let mut others = colours.iter().zip(related);
                assert!(others.all(|(other, is_related)| !is_related || other == own), "{seed}");
            }
        }
    }
}

#[test]
fn most_states_of_a_random_graph_get_their_own() {
    let budget = &Budget::default();
    let shape =
        RandomGraph { states: 5000, transitions: 20_000, visible_labels: 4, internal_percent: 10 };
    let graph = minimise(shape.graph(0), Bisimulation::Branching, budget).unwrap().graph;
    for (relation, _) in RELATIONS {
        let distinct = BTreeSet::from_iter(colours(graph.rows(), relation, budget).unwrap());
        assert!(distinct.len() > graph.states() * 9 / 10, "{relation}");
    }
}
