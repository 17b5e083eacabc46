//! Seeded models and purposes, against the definitions.

mod cover;
mod large;
mod naive;
mod purposes;
mod queues;
mod sweep;

use std::collections::BTreeSet;

use karri_labels::{Excerpt, Matching, Pattern, Relabelling, Selection, Step};
use karri_lts::{Budget, Model};
use karri_source::Sources;
use karri_testcase::{Directions, Event, NodeId, SILENCE, Suite};
use karri_testkit::naive::NaiveGraph;

use crate::{Aim, Finding, Generation, Options, Purpose, Subject, Tests, Vocabulary, generate};

/// The label that every test here hides.
const HIDDEN: &str = "z";

fn purpose(graph: &NaiveGraph) -> Purpose {
    let mut sources = Sources::default();
    let place = |text: &str| {
        let file = sources.add("purpose", text);
        sources.whole(file)
    };
    let vocabulary = Vocabulary { visible: None, hidden: &BTreeSet::new(), labels: None };
    Purpose::new(&graph.to_graph(), "purpose", place, vocabulary).unwrap()
}

fn run(model: &dyn Model, aim: Aim, options: Options, budget: &Budget) -> Generation {
    with_subject(model, |subject| generate(subject, aim, options, budget))
}

fn with_subject<T>(model: &dyn Model, to: impl FnOnce(Subject) -> T) -> T {
    let mut sources = Sources::default();
    let file = sources.add("hide", HIDDEN);
    let patterns = vec![Pattern::new(Excerpt::whole(&sources, file), Matching::Total).unwrap()];
    let steps = vec![Step::Hide(Selection { patterns, is_all_but: false })];
    let (relabelling, directions) =
        (&Relabelling { steps, ..Relabelling::default() }, &Directions::default());
    to(Subject { model, hidden_mark: "\0", relabelling, internal: "i", directions })
}

fn made(model: &NaiveGraph, aim: Aim, options: Options) -> Option<Tests> {
    match run(&model.to_graph(), aim, options, &Budget::default()).finding {
        Finding::Made(tests) => Some(*tests),
        Finding::Unreachable | Finding::TooDeep => None,
        Finding::Halted(halt, _) => panic!("{halt:?}"),
    }
}

/// The model as the tester sees it.
fn hidden(model: &NaiveGraph) -> NaiveGraph {
    let shown = |label| if label == HIDDEN { "i" } else { label };
    NaiveGraph::from_transitions(model.transitions().map(|(from, it, to)| (from, shown(it), to)))
}

fn text(suite: &Suite, event: Event) -> &str {
    match event {
        Event::Send { label, .. } | Event::Receive(label) => suite.names.text(label),
        Event::Silence => SILENCE,
        Event::Otherwise => panic!("a generated test names each output"),
    }
}

/// One test as a graph, with loops `Pass` and `Inconclusive`.
fn as_graph(suite: &Suite, start: NodeId) -> NaiveGraph {
    let (mut nodes, mut graph) = (indexmap::IndexSet::from([start]), NaiveGraph::default());
    let mut source = 0;
    while let Some(&node) = nodes.get_index(source) {
        if let Some(verdict) = suite.verdict(node) {
            graph.add_transition(source, &format!("{verdict:?}"), source);
        }
        for edge in suite.edges(node) {
            graph.add_transition(source, text(suite, edge.event), nodes.insert_full(edge.target).0);
        }
        source += 1;
    }
    graph
}
