//! The closed forms of the shapes' minimal sizes, against the naive twins.

use karri_lts::Label;
use karri_testkit::naive::{NaiveGraph, Relation, minimal};
use karri_testkit::shapes::{RandomGraph, Shape};

#[test]
fn closed_forms_give_the_minimal_sizes() {
    for (shape, size) in Shape::ALL.into_iter().flat_map(|shape| (2..10).map(move |n| (shape, n))) {
        let stored = shape.graph(size);
        let graph = NaiveGraph::from_graph(&stored).reachable();
        assert_eq!(graph.state_count(), stored.states(), "{shape:?} {size}");
        assert_eq!(graph.transition_count(), stored.transitions(), "{shape:?} {size}");
        for relation in Relation::ALL {
            let least = minimal(&graph, relation);
            let found = (least.state_count(), least.transition_count());
            assert_eq!(shape.minimal_size(size, relation), found, "{shape:?} {size} {relation:?}");
        }
    }
}

#[test]
fn a_random_graph_has_the_size_and_labels_that_were_asked_for() {
    let wanted =
        RandomGraph { states: 500, transitions: 2000, visible_labels: 3, internal_percent: 25 };
    let graph = wanted.graph(1);
    assert_eq!((graph.states(), graph.transitions()), (500, 2000));
    assert_eq!(NaiveGraph::from_graph(&graph).reachable().state_count(), 500);
    let internal = graph.rows().labels.iter().filter(|&&label| label == Label::INTERNAL).count();
    assert!((400..600).contains(&internal), "{internal}");
    assert_eq!(graph.rows(), wanted.graph(1).rows());
    assert_ne!(graph.rows(), wanted.graph(2).rows());
}
