//! Repairs against trying every single change.

use std::collections::BTreeSet;

use karri_testcase::SILENCE;
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ioco::{self, Suspension};
use karri_testkit::random::Dice;
use karri_testkit::seeds;

use super::{LABELS, check, with_follower};
use crate::{Change, Ending, Repair, Repairs, WINDOW};

fn all_changes<'a>(trace: &[&'a str]) -> Vec<Vec<&'a str>> {
    let mut all = Vec::new();
    for at in 0..trace.len() {
        let (before, after) = (&trace[..at], &trace[at + 1..]);
        all.push([before, after].concat());
        if let [next, rest @ ..] = after {
            all.push([before, &[*next, trace[at]], rest].concat());
        }
        for label in LABELS.into_iter().filter(|label| *label != SILENCE) {
            all.push([before, &[label], after].concat());
            all.push([before, &[label], &trace[at..]].concat());
        }
    }
    all
}

fn changed<'a>(trace: &[&'a str], Repair { step, change }: &'a Repair) -> Vec<&'a str> {
    let (mut trace, at) = (trace.to_vec(), step.number as usize - 1);
    match change {
        Change::WrongValue(label) | Change::WrongAction(label) => trace[at] = label,
        Change::Swapped(_) => trace.swap(at, at + 1),
        Change::Missing(label) => trace.insert(at, label),
        Change::Extra => _ = trace.remove(at),
    }
    trace
}

#[test]
fn the_changes_are_those_that_brute_force_finds() {
    let mut count = 0;
    for seed in seeds(0..250) {
        let (model, dice) = (ioco::model(seed), &mut Dice::new(seed));
        let naive = Suspension::new(&model);
        let (mut states, mut run) = (naive.initial(), Vec::new());
        for _ in 0..dice.between(1, 22) {
            let label =
                dice.any(naive.inputs(&states).into_iter().chain(naive.out(&states))).unwrap();
            states = naive.after(&states, label);
            run.push(label);
        }
        let trace = dice.pick(&all_changes(&run));
        let is_valid = |trace: &[&str]| !naive.after_trace(trace).is_empty();
        let checked = with_follower(&model, |follower| check(follower, &trace));
        let valid = (0..=trace.len()).rfind(|&end| is_valid(&trace[..end])).unwrap();
        assert_eq!(checked.steps as usize, valid, "seed {seed}");
        let Ending::Invalid(rejection) = checked.ending else {
            assert_eq!(valid, trace.len(), "seed {seed}");
            continue;
        };
        let repairs = rejection.repairs.unwrap();
        let mut found: Vec<_> = repairs.found.iter().map(|it| changed(&trace, it)).collect();
        found.sort();
        let expected: BTreeSet<_> =
            all_changes(&trace).into_iter().filter(|it| is_valid(it)).collect();
        assert_eq!(found, Vec::from_iter(expected), "seed {seed}: {trace:?}");
        assert!(!repairs.is_partial && repairs.first_step == 1, "seed {seed}");
        count += found.len();
    }
    assert!(count > 200, "{count}");
}

/// The model remembers a value for as many steps as one likes.
fn repairs_after(lead: usize, gap: usize) -> Repairs {
    let mut model = NaiveGraph::parse("0 -w-> 0; 1 -w-> 1; 2 -w-> 2");
    for (value, state) in [("A", 1), ("B", 2)] {
        model.add_transition(0, &format!("put !{value}"), state);
        model.add_transition(state, &format!("get !{value}"), 0);
    }
    let trace = [vec!["w"; lead], vec!["put !A"], vec!["w"; gap], vec!["get !B", "w"]].concat();
    let Ending::Invalid(rejection) = with_follower(&model, |it| check(it, &trace)).ending else {
        panic!()
    };
    rejection.repairs.unwrap()
}

#[test]
fn a_change_is_found_as_far_back_as_the_window_goes() {
    let is_cause = |it: &Repair| it.change == Change::WrongValue("put !B".into());
    let near = repairs_after(1500, WINDOW - 1);
    assert_eq!(
        (near.first_step, near.found.iter().find(|it| is_cause(it)).unwrap().step.number),
        (1501, 1501)
    );
    let far = repairs_after(1500, WINDOW);
    assert_eq!((far.first_step, far.found.iter().any(is_cause)), (1502, false));
}
