//! Each method alone, since on small graphs the games always win the race.

use karri_refine::{Bisimulation, minimise, reachable};
use karri_testkit::naive::{self, NaiveGraph};
use karri_testkit::random;
use karri_testkit::shapes::RandomGraph;

use super::*;

/// The minimal graph. Games and the matrix, each often interrupted, must keep the very same steps.
fn by_each_method(graph: Graph) -> NaiveGraph {
    let budget = &Budget::default();
    let graph = minimise(graph, Bisimulation::Strong, budget).unwrap().graph;
    let mut games = Siblings::new(graph.rows(), budget).unwrap();
    let mut matrix = Matrix::new(graph.rows(), budget).unwrap();
    assert!((0..64).any(|power| games.advance(1 << power, 0).unwrap()));
    assert!((0..64).any(|power| matrix.advance(1 << power, 0).unwrap()));
    let [kept, same] = [games.into_rows(), matrix.into_rows()];
    (0..kept.states() as u32).for_each(|state| assert_eq!(kept.row(state), same.row(state)));
    let merged = minimise(only(graph, &kept), Bisimulation::Strong, budget).unwrap();
    NaiveGraph::from_graph(&reachable(merged.graph, budget).unwrap().0)
}

#[test]
fn each_method_agrees_with_the_definition() {
    for seed in 0..1000 {
        let graph = random::graph(seed);
        let expected = naive::minimal(&graph, naive::Relation::Simulation);
        let result = by_each_method(graph.to_graph());
        let size = |graph: &NaiveGraph| (graph.state_count(), graph.transition_count());
        assert_eq!(size(&result), size(&expected), "seed {seed}");
        assert!(naive::strongly_bisimilar(&result, &expected), "seed {seed}");
    }
}

#[test]
fn the_methods_agree_on_graphs_of_several_strips() {
    for seed in 0..60 {
        let (transitions, visible_labels) = (300 + 15 * seed, 1 + seed % 3);
        let shape = RandomGraph { states: 250, transitions, visible_labels, internal_percent: 10 };
        by_each_method(shape.graph(seed.into()));
    }
}
