//! Surveys and relabelling of stored graphs, against their definitions.

use std::collections::{BTreeMap, BTreeSet};

use karri_explore::{Counts, Ending, LabelUse, Reach, Survey, deadlock, relabel};
use karri_lts::{Budget, Columns, Graph, Label, Labels, Model};
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

type Step = (u32, String, u32);

/// Some rows are long, and many have duplicates.
fn random_graph(seed: u64) -> Graph {
    let (random, names) = (&mut ChaCha8Rng::seed_from_u64(seed), Labels::default());
    let labels = ["i", "b", "exit !1", "a"].map(|text| names.intern(text));
    let (states, mut rows) = (random.random_range(1..9), Columns::default());
    for _ in 0..states {
        for _ in 0..[0, 0, 1, 1, 2, 2, 4, 20][random.random_range(0..8)] {
            rows.push(labels[random.random_range(0..4)], random.random_range(0..states));
        }
        rows.end_row().unwrap();
    }
    Graph::new(names, random.random_range(0..states), rows)
}

fn steps(graph: &Graph) -> Vec<Step> {
    let text = |label| graph.labels().text(label).to_string();
    graph.rows().iter().map(|(source, label, target)| (source, text(label), target)).collect()
}

/// The states that one or more steps lead to.
fn after<'a>(start: u32, steps: impl Iterator<Item = &'a Step> + Clone) -> BTreeSet<u32> {
    let mut found = BTreeSet::new();
    let is_new = |found: &BTreeSet<u32>, step: &Step| {
        (step.0 == start || found.contains(&step.0)) && !found.contains(&step.2)
    };
    while let Some(step) = steps.clone().find(|step| is_new(&found, step)) {
        found.insert(step.2);
    }
    found
}

fn naive_survey(graph: &Graph) -> Survey {
    let (steps, initial, states) = (steps(graph), graph.initial_state(), 0..graph.states() as u32);
    let reachable = &after(initial, steps.iter()) | &BTreeSet::from([initial]);
    let leaving = |state: u32| steps.iter().filter(|step| step.0 == state).count() as u64;
    let enters = |step: &&Step| reachable.contains(&step.0) && step.1 != "exit !1";
    let entered: BTreeSet<_> =
        steps.iter().filter(enters).map(|it| it.2).chain([initial]).collect();
    let internal = steps.iter().filter(|step| step.1 == "i");
    let mut labels = BTreeMap::<&str, Vec<&Step>>::new();
    steps.iter().for_each(|step| labels.entry(&step.1).or_default().push(step));
    let label_use = |(text, steps): (&str, Vec<&Step>)| LabelUse {
        text: text.into(),
        transitions: steps.len() as u64,
        is_deterministic: steps.iter().all(|a| steps.iter().all(|b| a.0 != b.0 || a.2 == b.2)),
    };
    let branching = states.clone().map(leaving);
    Survey {
        initial_state: initial,
        unreachable_states: (states.len() - reachable.len()) as u64,
        duplicate_transitions: (steps.len() - BTreeSet::from_iter(&steps).len()) as u64,
        internal_transitions: internal.clone().count() as u64,
        deadlocks: entered.into_iter().filter(|&state| leaving(state) == 0).count() as u64,
        states_without_successors: branching.clone().filter(|&count| count == 0).count() as u64,
        branching: [branching.clone().min().unwrap(), branching.max().unwrap()],
        states_on_internal_cycles: states
            .filter(|&state| after(state, internal.clone()).contains(&state))
            .count() as u64,
        labels: labels.into_iter().map(label_use).collect(),
    }
}

#[test]
fn a_survey_agrees_with_the_definitions_and_with_the_search() {
    let budget = Budget::default();
    for seed in 0..2000 {
        let graph = random_graph(seed);
        let survey = Survey::of(&graph, Reach::of(&graph, &budget).unwrap(), &budget).unwrap();
        assert_eq!(survey, naive_survey(&graph), "seed {seed}");
        assert_eq!(Counts::of(&graph).labels, survey.labels.len() as u64, "seed {seed}");
        let is_stuck = matches!(deadlock(&graph, &budget).ending, Ending::Deadlock(_));
        assert_eq!(survey.deadlocks > 0, is_stuck, "seed {seed}");
    }
}

#[test]
fn relabelling_keeps_the_first_of_equal_transitions() {
    let renamed = |text: &str| if text == "a" { "i".to_string() } else { text.to_string() };
    let rename =
        |label: Label, old: &Labels, new: &Labels| Ok(new.intern(&renamed(&old.text(label))));
    for seed in 0..2000 {
        let graph = random_graph(seed);
        let (mut expected, mut seen) = (steps(&graph), BTreeSet::new());
        expected.iter_mut().for_each(|step| step.1 = renamed(&step.1));
        expected.retain(|step| seen.insert(step.clone()));
        let (result, _) =
            relabel(graph.clone(), Labels::default(), rename, &Budget::default()).unwrap();
        assert_eq!(steps(&result), expected, "seed {seed}");
        assert_eq!(result.initial_state(), graph.initial_state());
    }
}
