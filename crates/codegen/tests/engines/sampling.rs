//! Samples and noted actions against whole expansions, on seeded random programs.

use std::collections::{BTreeSet, HashSet};

use karri_codegen::NativeModel;
use karri_data::Domains;
use karri_lts::{Budget, Label, Model, States, Successors};
use karri_network::{Network, Optimisations};
use karri_process::{Behaviour, Interpreter};
use karri_testkit::{random, seeds};

use crate::{FUSED, MIXED, UNMERGED, compile};

fn steps(successors: &Successors) -> impl Iterator<Item = (Label, Vec<u64>)> {
    successors.labels.iter().copied().zip(successors.targets.iter().map(<[u64]>::to_vec))
}

/// Calls `visit` on each state that has no fault. `false` if there are more than `most`, or a fault.
fn each_state(model: &dyn Model, most: usize, mut visit: impl FnMut(&States, &Successors)) -> bool {
    let budget = Budget::default();
    let Ok(initial) = model.initial(&budget) else { return false };
    let (mut seen, mut pending) = (HashSet::from([initial.clone()]), vec![initial]);
    let mut expander = model.expander(&budget);
    while let Some(state) = pending.pop() {
        let (mut source, mut all) = (States::default(), Successors::default());
        source.push(&state);
        if expander.expand(&source, &mut all).is_err() {
            return false;
        }
        visit(&source, &all);
        pending.extend(steps(&all).map(|step| step.1).filter(|target| seen.insert(target.clone())));
        if seen.len() > most {
            return false;
        }
    }
    true
}

#[test]
fn samples_give_every_successor_and_no_other() {
    let (budget, mut partial) = (Budget::default(), 0);
    for seed in seeds(0..60) {
        let text = if seed % 4 == 0 { random::nested_lotos(seed) } else { random::lotos(seed) };
        let (program, tuning) =
            (karri_testkit::load(&text), [FUSED, UNMERGED, MIXED][seed as usize % 3]);
        let model = compile(&program, &Domains::default(), Optimisations::default(), tuning);
        let (mut sampler, mut dice) = (model.expander(&budget), 0u64);
        each_state(&model, 100, |source, all| {
            let all: HashSet<_> = steps(all).collect();
            let mut missing = all.clone();
            for attempt in 0.. {
                let mut some = Successors::default();
                dice = dice.wrapping_add(0x9e37_79b9_7f4a_7c15);
                sampler.sample(source, dice, &mut some).unwrap();
                assert_eq!(some.labels.is_empty(), all.is_empty(), "seed {seed}\n{text}");
                partial += usize::from(some.labels.len() < all.len());
                for step in steps(&some) {
                    assert!(all.contains(&step), "seed {seed}\n{text}");
                    missing.remove(&step);
                }
                if missing.is_empty() && attempt > 4 {
                    break;
                }
                assert!(attempt < 100_000, "a step is never drawn: seed {seed}\n{text}");
            }
        });
    }
    assert!(partial > 1000, "only {partial} samples left anything out");
}

#[test]
fn the_noted_actions_are_those_that_the_interpreter_fires() {
    let (budget, mut with_unfired) = (Budget::default(), 0);
    for seed in seeds(0..60) {
        let text = if seed % 4 == 0 { random::nested_lotos(seed) } else { random::lotos(seed) };
        // An exit that is no step cannot be seen to fire.
        let program = karri_testkit::load(&text.replace("(*! atomic *)", ""));

        let actions =
            program.behaviours.values().filter(|it| matches!(it.behaviour, Behaviour::Action(_)));
        let actions: BTreeSet<_> = actions.map(|node| node.span).collect();
        let (interpreter, mut expected) = (
            Interpreter::new(program.clone(), Domains::default()).with_places_of_stops(),
            BTreeSet::new(),
        );
        if !each_state(&interpreter, 500, |source, _| {
            let steps = interpreter.explain(source.get(0), &budget).unwrap().steps;
            expected.extend(steps.into_iter().flat_map(|step| step.actions).map(|action| action.1));
        }) {
            continue;
        }
        let optimisations = Optimisations { share_places: false, ..Optimisations::default() };
        let network = Network::within(&program, &Domains::default(), optimisations).unwrap();
        let model = NativeModel::noting_actions(network, Domains::default()).unwrap();
        assert!(each_state(&model, usize::MAX, |_, _| {}));
        let noted = model.fired().unwrap().actions().filter(|span| actions.contains(span));
        assert_eq!(noted.collect::<BTreeSet<_>>(), expected, "seed {seed}\n{text}");
        with_unfired += usize::from(expected != actions);
    }
    assert!(with_unfired > 10, "only {with_unfired} programs had an action that never fires");
}
