//! Tests through queues, against a model that runs behind two real ones.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;

use karri_testcase::{Event, NodeId, SILENCE, Suite};
use karri_testkit::naive::ioco::{self, is_input, is_output};
use karri_testkit::naive::{NaiveGraph, difference};

use super::naive::random_purpose;
use super::{as_graph, hidden, made, purpose, text};
use crate::{Aim, Options};

/// How far the model is followed ahead of the tester. That leaves runs out, and blocks nothing.
const LEAD: usize = 4;
const EVENTS: usize = 5;

/// A state, the inputs that it has not read, and the outputs that the tester has not.
type World<'a> = (usize, Vec<&'a str>, Vec<&'a str>);

fn moves<'a>(model: &'a NaiveGraph, (state, inputs, outputs): &World<'a>) -> Vec<World<'a>> {
    let step = |(label, target): (&'a str, usize)| match label {
        _ if is_output(label) => Some((target, inputs.clone(), [&outputs[..], &[label]].concat())),
        _ if is_input(label) => {
            Some((target, inputs.strip_prefix(&[label])?.into(), outputs.clone()))
        }
        _ => Some((target, inputs.clone(), outputs.clone())),
    };
    model.successors(*state).filter_map(step).collect()
}

fn check<'a>(
    suite: &'a Suite,
    node: NodeId,
    model: &'a NaiveGraph,
    mut open: Vec<World<'a>>,
    left: usize,
) {
    let mut worlds = BTreeSet::new();
    while let Some(world) = open.pop() {
        if world.2.len() <= LEAD && worlds.insert(world.clone()) {
            open.extend(moves(model, &world));
        }
    }
    let diverges = |state| {
        let mut next = model.successors(state).filter(|step| step.0 == "i");
        next.any(|step| model.closure(step.1, |label| label == "i").contains(&state))
    };
    let shows = |world: &World<'a>| {
        let is_silent = || moves(model, world).is_empty() || diverges(world.0);
        world.2.first().copied().or_else(|| is_silent().then_some(SILENCE))
    };
    let edges = suite.edges(node);
    // There a program would read an input that the model does not specify.
    let is_stuck = |(state, inputs, outputs): &World<'a>| {
        let mut steps = model
            .closure(*state, |label| label == "i")
            .into_iter()
            .flat_map(|it| model.successors(it));
        let goes_on = |label| is_output(label) || label == inputs[0];
        outputs.is_empty() && !inputs.is_empty() && !steps.any(|step| goes_on(step.0))
    };
    assert!(edges.is_empty() || !worlds.iter().any(is_stuck));
    let receptions = edges.iter().filter(|edge| !matches!(edge.event, Event::Send { .. }));
    let expected: BTreeSet<_> = receptions.map(|edge| text(suite, edge.event)).collect();
    if !expected.is_empty() {
        assert_eq!(expected, worlds.iter().filter_map(shows).collect());
    }
    for edge in edges.iter().filter(|_| left > 0) {
        let label = text(suite, edge.event);
        let after = worlds.iter().cloned().filter_map(|mut world| {
            match edge.event {
                Event::Send { races, .. } => (!races).then(|| world.1.push(label)).unwrap(),
                _ if shows(&world) != Some(label) => return None,
                Event::Silence => {}
                _ => _ = world.2.remove(0),
            }
            Some(world)
        });
        check(suite, edge.target, model, after.collect(), left - 1);
    }
}

fn through(capacity: usize) -> Options {
    Options { queues: NonZeroUsize::new(capacity), ..Options::default() }
}

#[test]
fn tests_allow_just_what_a_model_does_behind_queues_without_a_bound() {
    for seed in 0..120 {
        let (model, aim) = (ioco::model(seed), purpose(&random_purpose(seed)));
        let aim = [Aim::CompleteGraph(&aim), Aim::Test(&aim), Aim::Cover][seed as usize % 3];
        let Some(tests) = made(&model, aim, through(1 + seed as usize % 2)) else { continue };
        for test in tests.suite.tests.iter().take(3) {
            check(&tests.suite, test.start, &hidden(&model), vec![(0, vec![], vec![])], EVENTS);
        }
    }
}

#[test]
fn inputs_overtake_outputs_as_far_as_the_queue_has_room() {
    let buffer = NaiveGraph::parse("0 -a?-> 1 -x-> 0");
    let twice =
        purpose(&NaiveGraph::parse("0 -a?-> 1 -a?-> 2 -x-> 3 -ACCEPT-> 3; 1 -x-> 4 -REFUSE-> 4"));
    let way = |capacity| made(&buffer, Aim::Test(&twice), through(capacity))?.way_to_pass;
    assert_eq!(
        [0, 1, 2].map(|it| way(it).map(|way| way.join(" "))),
        [None, None, Some("a? a? x".into())]
    );
}

#[test]
fn a_test_ends_where_an_input_comes_too_late() {
    let model = NaiveGraph::parse("0 -a?-> 1 -y-> 0; 0 -x-> 2 -b?-> 0");
    let aim = purpose(&NaiveGraph::parse("0 -a?-> 1 -y-> 2 -ACCEPT-> 2"));
    let suite = made(&model, Aim::Test(&aim), through(1)).unwrap().suite;
    let expected = "0 -a?-> 1 -y-> 2 -Pass-> 2; 1 -x-> 3 -Inconclusive-> 3";
    assert_eq!(
        difference(&as_graph(&suite, suite.tests[0].start), &NaiveGraph::parse(expected)),
        None
    );
}

#[test]
fn a_cover_tells_if_the_queues_are_too_short_for_a_transition() {
    let model = NaiveGraph::parse("0 -a?-> 1 -x-> 0; 1 -b?-> 0");
    let is_partial =
        |it| made(&model, Aim::Cover, through(it)).unwrap().covered.unwrap().is_partial;
    assert_eq!([0, 1, 2].map(is_partial), [false, true, false]);
}
