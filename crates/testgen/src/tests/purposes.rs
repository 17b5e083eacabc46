use karri_testcase::{Event, Verdict};
use karri_testkit::naive::{NaiveGraph, Relation, are_related, difference, ioco};
use karri_testkit::random::Dice;

use super::naive::{complete_graph, random_purpose};
use super::{as_graph, hidden, made, purpose};
use crate::{Aim, Options, Tests};

const SEEDS: u64 = 300;

fn graph_of(tests: &Tests) -> NaiveGraph {
    as_graph(&tests.suite, tests.suite.tests[0].start)
}

#[test]
fn the_complete_graph_is_that_of_the_definition() {
    let mut reached = 0;
    for seed in 0..2 * SEEDS {
        let (model, aim) = (ioco::model(seed), random_purpose(seed));
        let ours = made(&model, Aim::CompleteGraph(&purpose(&aim)), Options::default());
        let expected = complete_graph(&model, &aim);
        assert_eq!(ours.is_some(), expected.is_some(), "seed {seed}");
        if let Some((ours, expected)) = ours.zip(expected) {
            assert_eq!(difference(&graph_of(&ours), &expected), None, "seed {seed}");
            reached += 1;
        }
    }
    assert!(reached > SEEDS / 2, "{reached}");
}

/// Controllable, with a way to pass from each node, and with no fail for a right program.
#[track_caller]
fn check_sound(tests: &Tests, model: &NaiveGraph, seed: u64) {
    let (suite, graph) = (&tests.suite, graph_of(tests));
    assert!((0..suite.nodes() as u32).all(|node| suite.is_controllable(node)), "seed {seed}");
    let has = |state, verdict| graph.successors(state).any(|step| step.0 == verdict);
    for state in (0..graph.state_count()).filter(|&state| !has(state, "Inconclusive")) {
        assert!(graph.closure(state, |_| true).iter().any(|&it| has(it, "Pass")), "seed {seed}");
    }
    let step =
        |state, label: &String| graph.successors(state).find(|it| it.0 == label).map(|it| it.1);
    let end = tests.way_to_pass.iter().flatten().try_fold(0, step);
    assert!(end.is_some_and(|end| has(end, "Pass")), "seed {seed}");
    if let Some(right) = ioco::implementation(&hidden(model), seed) {
        let verdicts = ioco::verdicts(suite, suite.tests[0].start, &right);
        assert!(!verdicts.contains(&Verdict::Fail), "seed {seed}");
    }
}

#[test]
fn a_test_case_is_sound_and_lies_within_the_complete_graph() {
    let mut abridged = 0;
    for seed in 0..SEEDS {
        let (model, aim) = (ioco::model(seed), random_purpose(seed));
        let effort = [0, 3, u64::MAX, u64::MAX][seed as usize % 4];
        let options = Options { prefers_sending: seed % 3 == 0, effort, ..Options::default() };
        let ours = made(&model, Aim::Test(&purpose(&aim)), options);
        let whole = complete_graph(&model, &aim);
        assert_eq!(ours.is_some(), whole.is_some(), "seed {seed}");
        let Some((ours, whole)) = ours.zip(whole) else { continue };
        check_sound(&ours, &model, seed);
        let is_within = are_related(&graph_of(&ours), &whole, Relation::Simulation, true);
        assert!(is_within || ours.is_abridged && effort < u64::MAX, "seed {seed}");
        abridged += u64::from(!is_within);
    }
    assert!(abridged > 0);
}

/// Many outputs at every step make the searches for branches dear, so the whole automaton is solved.
#[test]
fn a_test_is_exact_if_the_effort_covers_the_model() {
    for seed in 0..20 {
        let (mut model, dice) = (NaiveGraph::parse("39 -y-> 40 -x-> 41"), &mut Dice::new(seed));
        for state in 0..39 {
            model.add_transition(state, "x", state + 1);
            (0..8)
                .for_each(|it| model.add_transition(state, &format!("o{it}"), dice.between(0, 41)));
        }
        let aim = NaiveGraph::parse("0 -y-> 1 -ACCEPT-> 1");
        let options = Options { effort: 42, ..Options::default() };
        let ours = made(&model, Aim::Test(&purpose(&aim)), options).unwrap();
        assert_eq!(difference(&graph_of(&ours), &complete_graph(&model, &aim).unwrap()), None);
    }
}

#[test]
fn a_test_without_loops_has_none() {
    for seed in 0..SEEDS / 2 {
        let (model, aim) = (ioco::model(seed), purpose(&random_purpose(seed)));
        let options = Options { has_no_loops: true, ..Options::default() };
        let Some(ours) = made(&model, Aim::Test(&aim), options) else { continue };
        check_sound(&ours, &model, seed);
        let graph = graph_of(&ours);
        for (source, label, target) in graph.transitions() {
            let is_on_cycle = graph.closure(target, |_| true).contains(&source);
            assert_eq!(is_on_cycle, label == "Pass" || label == "Inconclusive", "seed {seed}");
        }
    }
}

#[test]
fn a_depth_suffices_if_a_shortest_way_fits() {
    for seed in 0..SEEDS / 2 {
        let (model, aim) = (ioco::model(seed), purpose(&random_purpose(seed)));
        let Some(whole) = made(&model, Aim::CompleteGraph(&aim), Options::default()) else {
            continue;
        };
        let shortest = whole.way_to_pass.unwrap().len() as u32;
        let within =
            |depth, aim| made(&model, aim, Options { depth: Some(depth), ..Options::default() });
        check_sound(&within(shortest, Aim::Test(&aim)).unwrap(), &model, seed);
        assert!(within(shortest, Aim::CompleteGraph(&aim)).is_some(), "seed {seed}");
        if let Some(less) = shortest.checked_sub(1) {
            assert!(
                within(less, Aim::Test(&aim)).or(within(less, Aim::CompleteGraph(&aim))).is_none()
            );
        }
    }
}

#[track_caller]
fn check_way(model: &str, aim: &str, options: Options, expected: &str, races: usize) {
    let aim = purpose(&NaiveGraph::parse(aim));
    let tests = made(&NaiveGraph::parse(model), Aim::Test(&aim), options).unwrap();
    assert_eq!(tests.way_to_pass.unwrap().join(" "), expected);
    let edges = (0..tests.suite.nodes() as u32).flat_map(|node| tests.suite.edges(node));
    assert_eq!(
        edges.filter(|it| matches!(it.event, Event::Send { races: true, .. })).count(),
        races
    );
}

#[test]
fn a_longer_way_is_taken_to_avoid_a_race() {
    let (aim, waiting) = ("0 -y-> 1 -ACCEPT-> 1", Options::default());
    let sending = Options { prefers_sending: true, ..waiting };
    let model = "0 -a?-> 1 -y-> 0; 0 -x-> 2 -b?-> 3 -a?-> 1";
    check_way(model, aim, waiting, "x b? a? y", 0);
    check_way(model, aim, sending, "a? y", 1);
    check_way("0 -x-> 0 -i-> 1 -a?-> 2 -y-> 0", aim, waiting, ":DELTA: a? y", 0);
}

#[test]
fn a_label_with_pattern_characters_matches_itself() {
    for label in ["x![1]", "x!a*b", "x!["] {
        let aim = format!("0 -{label}-> 1 -ACCEPT-> 1");
        check_way(&format!("0 -{label}-> 0"), &aim, Options::default(), label, 0);
    }
}
