//! The follower against the definitions, on random graphs.

mod programs;
mod repairs;
mod validation;

use karri_lts::{Budget, Halt};
use karri_testcase::{Directions, SILENCE};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ioco::{self, Suspension};
use karri_testkit::random::Dice;
use karri_testkit::seeds;

use crate::{Branches, Checked, Ending, Follower, Steps};

const LABELS: [&str; 7] = ["a?", "b?", "c?", "x", "y", "z", SILENCE];

struct Given<'a>(std::slice::Iter<'a, &'a str>);

impl Steps for Given<'_> {
    fn next(&mut self) -> Result<Option<(&str, Option<usize>)>, Halt> {
        Ok(self.0.next().map(|label| (*label, None)))
    }
}

fn check(follower: &mut Follower, trace: &[&str]) -> Checked {
    follower.check(&mut Given(trace.iter()), true, &mut |_| {})
}

fn with_follower<T>(model: &NaiveGraph, work: impl FnOnce(&mut Follower) -> T) -> T {
    let (graph, budget) = (model.to_graph(), Budget::default());
    work(&mut Follower::of_model(&graph, &Directions::default(), &budget).unwrap())
}

#[test]
fn steps_and_what_is_allowed_agree_with_the_suspension_automaton() {
    for seed in seeds(0..150) {
        let (model, dice) =
            (ioco::sized_model(seed, 12, ioco::Shape::Divergent), &mut Dice::new(seed));
        let naive = Suspension::new(&model);
        with_follower(&model, |follower| {
            let mut states = naive.initial();
            for _ in 0..30 {
                let (allowed, out) = (follower.allowed().unwrap(), naive.out(&states));
                assert!(allowed.inputs.iter().eq(naive.inputs(&states)), "seed {seed}");
                assert!(
                    allowed.outputs.iter().eq(out.iter().filter(|it| **it != SILENCE)),
                    "seed {seed}"
                );
                assert_eq!(allowed.silence, out.contains(SILENCE), "seed {seed}");
                let input = follower.random_input(seed).unwrap();
                assert!(input.map_or(allowed.inputs.is_empty(), |it| allowed.inputs.contains(&it)));

                let label = dice.pick(&LABELS);
                let after = naive.after(&states, label);
                assert_eq!(follower.step(label), Ok(!after.is_empty()), "seed {seed}");
                states = if after.is_empty() { states } else { after };
            }
        });
    }
}

#[test]
fn a_state_with_many_labels_answers_the_same_once_it_is_indexed() {
    let mut model = NaiveGraph::parse("0 -i-> 2 -deep-> 0; 1 -back-> 0");
    (0..100).for_each(|it| model.add_transition(0, &format!("l{it}"), it % 2));
    with_follower(&model, |follower| {
        assert!(matches!(
            check(follower, &["l0", "l4", "l7", "back", "deep", "l98"]).ending,
            Ending::Valid
        ));
        assert_eq!(check(follower, &["l0", "l7", "l8"]).steps, 2);
    });
}

#[test]
fn a_long_walk_is_followed_whether_its_steps_repeat_or_not() {
    let (mut model, length) = (NaiveGraph::parse("0 -x-> 0"), 10_000);
    (0..length).for_each(|it| model.add_transition(it, "y", (it + 1) % length));
    let trace = [vec!["y"; length], vec!["x"; length], vec!["y"; length + 1], vec!["x"]].concat();
    with_follower(&model, |follower| {
        assert_eq!(follower.check(&mut Given(trace.iter()), false, &mut |_| {}).steps, 30_001);
    });
}

#[test]
fn a_graph_is_valid_if_all_its_traces_are_the_models() {
    let mut verdicts = [0; 2];
    for seed in seeds(0..200) {
        let (model, dice) = (ioco::model(seed), &mut Dice::new(seed));
        let mut trace = model.clone();
        let [source, target] = [(); 2].map(|()| dice.between(0, model.state_count() - 1));
        trace.add_transition(source, dice.pick(&["i", "x", "a?"]), target);

        let (naive, own) = (Suspension::new(&model), Suspension::new(&trace));
        let mut pairs = indexmap::IndexSet::from([(own.initial(), naive.initial())]);
        let mut at = 0;
        while let Some((left, right)) = pairs.get_index(at).cloned() {
            let next = LABELS[..6].iter().map(|it| (own.after(&left, it), naive.after(&right, it)));
            pairs.extend(next.filter(|pair| !pair.0.is_empty()));
            at += 1;
        }
        let is_valid = pairs.iter().all(|pair| !pair.1.is_empty());
        verdicts[usize::from(is_valid)] += 1;

        let (graph, mut prefix) = (trace.to_graph(), Vec::new());
        let keep = &mut |label: Option<&str>| match label {
            Some(label) => prefix.push(label.to_string()),
            None => prefix.clear(),
        };
        let branches = Branches { model: &graph, ends_silently: false };
        match with_follower(&model, |it| it.check_branches(branches, keep).unwrap())
            .map(|it| it.ending)
        {
            Some(Ending::Invalid(rejection)) => {
                assert!(!naive.after_trace(&prefix).is_empty(), "seed {seed}");
                prefix.push(rejection.step.label);
                assert!(naive.after_trace(&prefix).is_empty(), "seed {seed}");
                assert!(!own.after_trace(&prefix).is_empty(), "seed {seed}");
            }
            other => {
                assert!(is_valid && matches!(other, None | Some(Ending::Valid)), "seed {seed}")
            }
        }
    }
    assert!(verdicts.iter().all(|&count| count > 20), "{verdicts:?}");
}
