//! Runs of random programs, against their compiled models.

use std::collections::BTreeSet;

use karri::explore::Rest;
use karri::replay::{Claim, Ending, Fitting, Traces};
use karri::simulation::{State, Stepper, Wanted};
use karri::{Budget, End, Evidence, Loader, Model, Outcome, Report, States};
use karri_testkit::random::{self, Dice};
use karri_testkit::seeds;

use crate::Folder;

/// Whether two states have the same real labels, to some depth.
fn are_alike(
    model: &dyn Model,
    compiled: &[u64],
    stepper: &dyn Stepper,
    state: &State,
    depth: usize,
) -> bool {
    let budget = Budget::default();
    let Some(own) = model.explain(compiled, &budget).ok().filter(|_| depth > 0) else {
        return true;
    };
    let labels: BTreeSet<_> = own.steps.iter().map(|it| &it.unhidden).collect();
    labels.into_iter().all(|label| {
        let theirs = stepper.steps(state, Wanted::Unhidden(label), &budget).unwrap();
        own.steps.iter().filter(|it| it.unhidden == *label).all(|step| {
            theirs.iter().any(|it| are_alike(model, &step.target, stepper, &it.target, depth - 1))
        })
    })
}

#[test]
fn runs_of_random_programs_are_explained_as_they_were_and_replay() {
    let (folder, loader, budget) = (Folder::new(), Loader::default(), Budget::default());
    // In the last program, two steps differ only in what comes two steps later.
    for seed in seeds(0..23).chain([196]) {
        let (name, text) = match seed % 4 {
            0 => ("m.lotos", random::lotos(seed)),
            1 => ("m.lotos", random::nested_lotos(seed)),
            2 => ("m.lotos", random::dynamic_lotos(seed)),
            _ => ("random.lnt", random::lnt(seed).to_string()),
        };
        folder.write(name, text);
        let (opened, mut dice) = (loader.open(&folder.path(name)).unwrap(), Dice::new(seed));
        let (model, mut states, mut labels) = (opened.model(), States::default(), Vec::new());
        let Ok(initial) = model.initial(&budget) else { continue };
        states.push(&initial);
        let length = dice.between(1, 10);
        let end = loop {
            let Ok(state) = model.explain(states.get(labels.len()), &budget) else {
                break End::Halt;
            };
            let Some(step) = dice.any(state.steps) else { break End::DeadEnd };
            if labels.len() == length {
                break End::Ordinary;
            }
            states.push(&step.target);
            labels.push(model.labels().text(step.label));
        };

        let (trace, cycle, internal, rest) =
            (labels.clone(), Vec::new(), "i".into(), Rest::Nothing);
        let evidence = Evidence {
            trace,
            cycle,
            internal,
            states: states.clone(),
            is_shortest: false,
            end,
            rest,
            subgraph_states: Default::default(),
            replay: None,
        };
        let found = Report { evidence: vec![evidence], ..Report::default() };
        let report = loader.explain(loader.open(&folder.path(name)).unwrap(), &budget, |_| found);
        let replay = report.evidence[0].replay.as_ref().unwrap_or_else(|| panic!("seed {seed}"));
        let (stepper, last) = (opened.stepper(), State::from(replay.states.get(labels.len())));
        assert!(are_alike(model, states.get(labels.len()), &*stepper, &last, 2), "seed {seed}");
        assert_eq!(replay.ending == Ending::DeadEnd, end == End::DeadEnd, "seed {seed}");
        for (index, step) in replay.steps.iter().enumerate() {
            // Two hidden steps between the same states are one transition.
            let twins = model.explain(states.get(index), &budget).unwrap().steps;
            assert!(
                twins
                    .iter()
                    .any(|it| it.target == states.get(index + 1) && *it.unhidden == *step.unhidden),
                "seed {seed}"
            );
        }

        let claim = match end {
            End::Ordinary => Claim::Nothing,
            End::DeadEnd => Claim::DeadEnd,
            End::Halt => Claim::Fault,
        };
        let mut traces = Traces::default();
        traces.add(&labels, &[], "i", claim).unwrap();
        let report = loader.replay(&opened, &traces, Fitting::Exact, &budget);
        assert_eq!(
            (report.outcome, report.trace),
            (Outcome::Holds, Some(labels.clone())),
            "seed {seed}"
        );

        let (Some(at), Some(other)) = (dice.any(0..labels.len()), dice.any(labels.clone())) else {
            continue;
        };
        labels[at] = other;
        let mut traces = Traces::default();
        traces.add(&labels, &[], "i", Claim::Nothing).unwrap();
        let ending =
            loader.replay(&opened, &traces, Fitting::Exact, &budget).replays.remove(0).ending;
        let taken = if let Ending::Misfit(misfit) = &ending { misfit.taken } else { labels.len() };
        if let Some(expected) = steps_taken(model, &labels) {
            assert!(
                taken == expected && !matches!(ending, Ending::Halted(_)),
                "seed {seed}: {ending:?}"
            );
        }
    }
}

/// How many labels some run of the model does, by sets of states. None if one of them is faulty.
fn steps_taken(model: &dyn Model, labels: &[std::sync::Arc<str>]) -> Option<usize> {
    let mut states = BTreeSet::from([model.initial(&Budget::default()).ok()?]);
    for (index, label) in labels.iter().enumerate() {
        for state in std::mem::take(&mut states) {
            let steps = model.explain(&state, &Budget::default()).ok()?.steps.into_iter();
            states.extend(
                steps.filter(|it| model.labels().text(it.label) == *label).map(|it| it.target),
            );
        }
        if states.is_empty() {
            return Some(index);
        }
    }
    Some(labels.len())
}
