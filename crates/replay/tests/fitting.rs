//! The search against the definitions, on random graphs and traces.

use std::collections::BTreeSet;
use std::sync::Arc;

use karri_lts::{Budget, Halt, LabelTable, Model};
use karri_replay::{Claim, Ending, Guide, Replay, Replayer, Trace, Unmet};
use karri_simulate::Explained;
use karri_testkit::naive::{NaiveGraph, Relation, are_related};
use karri_testkit::random::{self, Dice};
use karri_testkit::seeds;

type Set = BTreeSet<usize>;

fn line(labels: &[&str], cycle_start: Option<usize>, claim: Claim) -> Trace {
    let mut names = LabelTable::with_internal("i");
    let labels: Vec<_> = labels.iter().map(|it| names.intern(it)).collect();
    Trace::line(Arc::new(names), &labels, cycle_start, claim).unwrap()
}

fn replay_within(
    model: impl Model + Send,
    trace: &Trace,
    is_exact: bool,
    budget: &Budget,
) -> Result<Replay, Halt> {
    let stepper = Explained { model, movers: None, offers: |_, _| Vec::new() };
    let (guide, sources) = (Guide::Same(&stepper.model), Arc::default());
    Replayer { stepper: &stepper, guide, sources, is_exact, budget }.replay(trace)
}

/// Also checks that each step is a transition of the graph.
fn replay(graph: &NaiveGraph, trace: &Trace, is_exact: bool) -> Replay {
    let replay = replay_within(graph.to_graph(), trace, is_exact, &Budget::default()).unwrap();
    let state = |point: usize| replay.states.get(point)[0] as usize;
    for (index, (step, link)) in replay.steps.iter().zip(&replay.links).enumerate() {
        let target = state(index + 1);
        assert!(graph.successors(state(link.from as usize)).any(|it| it == (&*step.label, target)));
        assert!(link.rejoins.is_none_or(|point| state(point as usize) == target));
    }
    replay
}

fn closed(graph: &NaiveGraph, states: Set, is_weak: bool) -> Set {
    states.into_iter().flat_map(|it| graph.closure(it, |label| is_weak && label == "i")).collect()
}

fn after(graph: &NaiveGraph, states: &Set, label: &str, is_weak: bool) -> Set {
    if is_weak && label == "i" {
        return states.clone();
    }
    let steps = states.iter().flat_map(|&it| graph.successors(it)).filter(|it| it.0 == label);
    closed(graph, steps.map(|it| it.1).collect(), is_weak)
}

/// The index of the first step that no run takes, and the states before it.
fn first_impossible(graph: &NaiveGraph, labels: &[&str], is_weak: bool) -> (Option<usize>, Set) {
    let mut states = closed(graph, Set::from([0]), is_weak);
    for (index, label) in labels.iter().enumerate() {
        match after(graph, &states, label, is_weak) {
            next if next.is_empty() => return (Some(index), states),
            next => states = next,
        }
    }
    (None, states)
}

/// The labels of a random walk, often with a few of them changed, added or dropped.
fn mutated_walk<'a>(graph: &'a NaiveGraph, dice: &mut Dice) -> Vec<&'a str> {
    let (mut labels, mut state) = (Vec::new(), 0);
    for _ in 0..dice.between(0, 9) {
        let Some((label, target)) = dice.any(graph.successors(state)) else { break };
        labels.push(label);
        state = target;
    }
    while dice.percent(45) {
        let at = dice.between(0, labels.len());
        let removed = at..(at + dice.between(0, 1)).min(labels.len());
        labels.splice(
            removed,
            dice.any(graph.transitions().map(|it| it.1)).filter(|_| dice.percent(70)),
        );
    }
    labels
}

#[test]
fn a_path_is_refused_exactly_where_no_run_goes_on() {
    let mut counts = [0; 3];
    for seed in seeds(0..1500) {
        let (graph, mut dice) = (random::graph(seed), Dice::new(seed));
        let labels = mutated_walk(&graph, &mut dice);
        let claim = dice.pick(&[Claim::Nothing, Claim::MaybeEither, Claim::DeadEnd]);
        let is_dead = |state: &usize| graph.successors(*state).next().is_none();
        let fits = |(step, states): &(Option<usize>, Set)| {
            step.is_none() && (claim != Claim::DeadEnd || states.iter().any(is_dead))
        };
        let exact = first_impossible(&graph, &labels, false);
        for is_exact in [true, false] {
            let is_weak = !is_exact && !fits(&exact);
            let expected = first_impossible(&graph, &labels, is_weak);
            let found = replay(&graph, &line(&labels, None, claim), is_exact);
            assert_eq!(found.ending.fits(), fits(&expected), "seed {seed}");
            if let Ending::Misfit(misfit) = &found.ending {
                assert_eq!(misfit.taken, expected.0.unwrap_or(labels.len()), "seed {seed}");
                assert_eq!(matches!(misfit.unmet, Unmet::Claim(_)), expected.0.is_none());
                let possible =
                    expected.1.iter().flat_map(|&it| graph.successors(it)).map(|it| it.0);
                let named: BTreeSet<_> = misfit.possible.iter().map(|it| &**it).collect();
                assert_eq!(named, possible.collect(), "seed {seed}");
                counts[0] += 1;
                continue;
            }
            let kept = |label: &&str| !is_weak || *label != "i";
            let shown = found.steps.iter().map(|it| &*it.label).filter(kept);
            assert!(shown.eq(labels.iter().copied().filter(kept)) && found.is_weak == is_weak);
            if claim == Claim::DeadEnd || claim == Claim::MaybeEither && !is_weak {
                assert_eq!(
                    found.ending == Ending::DeadEnd,
                    expected.1.iter().any(is_dead),
                    "seed {seed}"
                );
            }
            counts[1 + usize::from(is_weak)] += 1;
        }
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn a_lasso_fits_exactly_if_its_cycle_can_go_on_for_ever() {
    let mut counts = [0; 3];
    for seed in seeds(0..1500) {
        let (graph, mut dice) = (random::graph(seed), Dice::new(seed));
        let labels = mutated_walk(&graph, &mut dice);
        let Some(start) = dice.any(labels.len().saturating_sub(3)..labels.len()) else { continue };
        let (stem, cycle) = labels.split_at(start);
        // With more rounds than states, a run passes one of them twice.
        let unrolled = [stem, &cycle.repeat(graph.state_count() + 1)].concat();
        let trace = line(&labels, Some(start), Claim::Nothing);
        let found = replay(&graph, &trace, true);
        let taken =
            if let Ending::Misfit(misfit) = &found.ending { Some(misfit.taken) } else { None };
        assert_eq!(taken, first_impossible(&graph, &unrolled, false).0, "seed {seed}");

        let round =
            |state| cycle.iter().fold(Set::from([state]), |set, it| after(&graph, &set, it, false));
        let (missed, knots) = first_impossible(&graph, stem, false);
        let closes_at_once =
            missed.is_none() && knots.into_iter().any(|it| round(it).contains(&it));
        let is_as_written = found.cycle_start() == Some(start) && found.steps.len() == labels.len();
        assert_eq!(is_as_written, closes_at_once, "seed {seed}");
        counts[usize::from(taken.is_none()) + usize::from(closes_at_once)] += 1;

        let (missed, states) = first_impossible(&graph, &unrolled, true);
        let is_silent = |&state: &usize| diverges(&graph, state);
        let expected =
            missed.is_none() && (cycle.iter().any(|it| *it != "i") || states.iter().any(is_silent));
        let found = replay(&graph, &trace, false);
        assert_eq!(
            (found.ending.fits(), found.cycle_start().is_some()),
            (expected, expected),
            "seed {seed}"
        );
    }
    assert!(counts.iter().all(|&count| count > 20), "{counts:?}");
}

fn diverges(graph: &NaiveGraph, state: usize) -> bool {
    !(0..graph.state_count())
        .fold(Set::from([state]), |set, _| after(graph, &set, "i", false))
        .is_empty()
}

#[test]
fn a_graph_fits_exactly_if_the_model_simulates_it() {
    let mut counts = [0; 2];
    for seed in seeds(0..600) {
        let [trace, model] = random::graph_pair(seed);
        let graph = Trace::of_graph(&trace.to_graph()).unwrap();
        let fits = replay(&model, &graph, true).ending.fits();
        assert_eq!(fits, are_related(&trace, &model, Relation::Simulation, true), "seed {seed}");
        counts[usize::from(fits)] += 1;

        let is_safe = are_related(&trace, &model, Relation::Safety, true);
        let has_cycle = (0..trace.state_count()).any(|it| diverges(&trace, it));
        let fits = replay(&model, &graph, false).ending.fits();
        assert!(fits == is_safe || has_cycle && !fits, "seed {seed}");
    }
    assert!(counts.iter().all(|&count| count > 50), "{counts:?}");
}
