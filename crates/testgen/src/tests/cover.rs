use std::collections::BTreeSet;

use karri_testcase::{SILENCE, Suite, Verdict};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ioco::{self, Suspension, is_input};

use super::{hidden, made, text};
use crate::{Aim, Options};

/// Checks each node against the model, and gives each state with the labels that are tried in it.
fn tried<'a>(suite: &'a Suite, model: &NaiveGraph) -> BTreeSet<(usize, &'a str)> {
    let model = Suspension::new(model);
    let mut open: Vec<_> = suite.tests.iter().map(|test| (test.start, model.initial())).collect();
    let (mut met, mut tried) = (BTreeSet::new(), BTreeSet::new());
    while let Some((node, states)) = open.pop() {
        if suite.verdict(node).is_some() || !met.insert((node, states.clone())) {
            continue;
        }
        let labels: BTreeSet<_> =
            suite.edges(node).iter().map(|it| text(suite, it.event)).collect();
        match labels.first().filter(|label| is_input(label)) {
            Some(send) => assert!(labels.len() == 1 && model.inputs(&states).contains(send)),
            None => assert_eq!(labels, model.out(&states)),
        }
        for edge in suite.edges(node) {
            let label = text(suite, edge.event);
            tried.extend(states.iter().map(|&state| (state, label)));
            open.push((edge.target, model.after(&states, label)));
        }
    }
    tried
}

#[track_caller]
fn check_covered(suite: &Suite, model: &NaiveGraph) {
    let (tried, suspension) = (tried(suite, model), Suspension::new(model));
    let silences = (0..model.state_count()).filter(|&state| suspension.is_quiescent(state));
    let steps = model.transitions().filter(|step| step.1 != "i").map(|step| (step.0, step.1));
    for step in steps.chain(silences.map(|state| (state, SILENCE))) {
        assert!(tried.contains(&step), "{step:?} of {model}");
    }
}

#[test]
fn a_cover_takes_every_transition_and_catches_most_mutants() {
    let (mut mutants, mut caught) = (0, 0);
    for seed in 0..120 {
        let model = hidden(&ioco::model(seed));
        let tests = made(&model, Aim::Cover, Options::default()).unwrap();
        let (suite, covered) = (&tests.suite, tests.covered.unwrap());
        check_covered(suite, &model);
        let transitions = Suspension::new(&model).automaton().0.transition_count() as u64;
        assert_eq!((covered.taken, covered.transitions), (transitions, transitions));
        let fails = |program: &NaiveGraph| {
            let verdicts = |start| ioco::verdicts(suite, start, program);
            suite.tests.iter().any(|test| verdicts(test.start).contains(&Verdict::Fail))
        };
        let Some(right) = ioco::implementation(&model, seed) else { continue };
        assert!(!fails(&right), "seed {seed}");
        for (_, mutant) in ioco::mutants(&right, &model, seed, 4) {
            (mutants, caught) = (mutants + 1, caught + usize::from(fails(&mutant)));
        }
    }
    assert!(100 * caught >= 94 * mutants, "{caught} of {mutants}");
}

#[test]
fn a_model_with_exponentially_many_sets_is_toured_itself() {
    let mut model = NaiveGraph::parse("0 -a?-> 0 -b?-> 0 -a?-> 1; 14 -x-> 0");
    (1..14).for_each(|state| {
        ["a?", "b?"].iter().for_each(|it| model.add_transition(state, it, state + 1))
    });
    let tests = made(&model, Aim::Cover, Options::default()).unwrap();
    let covered = tests.covered.unwrap();
    assert!(!covered.is_determinised && covered.taken == 30 + 14 && covered.silences == 14);
    check_covered(&tests.suite, &model);
}

#[test]
fn a_cover_without_races_always_passes_a_right_program() {
    let buffer = NaiveGraph::parse("0 -a?-> 1 -a?-> 2 -x-> 1 -x-> 0");
    let options = Options { has_no_races: true, ..Options::default() };
    let tests = made(&buffer, Aim::Cover, options).unwrap();
    assert_eq!(tests.covered.map(|it| (it.taken, it.transitions)), Some((3, 5)));
    for test in &tests.suite.tests {
        assert!(ioco::verdicts(&tests.suite, test.start, &buffer).into_iter().eq([Verdict::Pass]));
    }
}
