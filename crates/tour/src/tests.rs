//! Tours against brute force and against their prices; unique sequences against their definition.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap, HashSet};

use karri_lts::{Budget, Columns, Graph, Label, Labels, Model};
use karri_testkit::random::Dice;
use karri_testkit::seeds;
use karri_testkit::shapes::{RandomGraph, Shape};

use crate::flow::Network;
use crate::unique::checked_by;
use crate::{Identity, Move, Objective, Stop, Tour, UniqueSequences};

fn random(seed: u64, most_states: usize, most_more: usize, internal_percent: u32) -> Graph {
    let mut dice = Dice::new(seed);
    let states = dice.between(1, most_states) as u32;
    let transitions = states - 1 + dice.between(0, most_more) as u32;
    let visible_labels = dice.between(1, 4) as u32;
    RandomGraph { states, transitions, visible_labels, internal_percent }.graph(seed)
}

fn graph(states: u32, steps: impl Iterator<Item = (u32, &'static str, u32)>) -> Graph {
    let names = Labels::default();
    let steps: Vec<_> = steps.map(|(from, label, to)| (from, names.intern(label), to)).collect();
    Graph::new(names, 0, Columns::from_transitions(states as usize, steps.into_iter()).unwrap())
}

fn objectives() -> impl Iterator<Item = Objective> {
    let costs = [None, Some(0), Some(1), Some(3), Some(u64::MAX >> 8)];
    costs
        .into_iter()
        .flat_map(|reset_cost| [false, true].map(|closed| Objective { closed, reset_cost }))
}

/// The sequences of a tour, which must be runs that take every transition, as many as it says.
fn sequences(graph: &Graph, tour: &Tour, objective: Objective) -> Vec<Vec<usize>> {
    let (mut sequences, mut state) = (vec![vec![]], graph.initial_state());
    for step in tour.moves() {
        let Move::Step(step) = step else {
            sequences.push(vec![]);
            state = graph.initial_state();
            continue;
        };
        assert!(graph.rows().row(state).contains(&(step as usize)));
        state = graph.rows().targets[step as usize];
        sequences.last_mut().unwrap().push(step as usize);
    }
    let steps = sequences.concat();
    assert_eq!((steps.len() as u64, sequences.len() as u64), (tour.steps, tour.sequences));
    assert_eq!(steps.iter().collect::<HashSet<_>>().len(), graph.transitions());
    assert!(steps.is_empty() || sequences.iter().all(|sequence| !sequence.is_empty()));
    let ends_by_reset = tour.resets == tour.sequences;
    assert!(ends_by_reset || tour.resets + 1 == tour.sequences);
    assert!(if objective.closed { ends_by_reset || state == 0 } else { !ends_by_reset });
    sequences
}

/// Dijkstra's search over a state and the set of the transitions taken.
fn least_cost(graph: &Graph, closed: bool, reset_cost: u64) -> u64 {
    let (mut queue, all) = (BinaryHeap::from([Reverse((0, 0, 0))]), (1 << graph.transitions()) - 1);
    let mut is_seen = vec![vec![false; all + 1]; graph.states()];
    loop {
        let Reverse((cost, state, taken)) = queue.pop().unwrap();
        if taken == all && (state == 0 || !closed) {
            return cost;
        } else if !std::mem::replace(&mut is_seen[state as usize][taken], true) {
            queue.push(Reverse((cost + reset_cost, 0, taken)));
            let next = |step: usize| (cost + 1, graph.rows().targets[step], taken | 1 << step);
            queue.extend(graph.rows().row(state).map(next).map(Reverse));
        }
    }
}

#[test]
fn tours_are_as_short_as_brute_force_finds() {
    for seed in seeds(0..150) {
        let graph = random(seed, 5, 5, 20);
        for objective in objectives() {
            let tour = Tour::shortest(&graph, objective, u64::MAX, &Budget::default()).unwrap();
            sequences(&graph, &tour, objective);
            let reset_cost = objective.reset_cost.unwrap_or(1000);
            let least = least_cost(&graph, objective.closed, reset_cost);
            assert_eq!(tour.steps + tour.resets * reset_cost, least, "seed {seed}, {objective:?}");
        }
    }
}

/// By duality, a flow is optimal if prices exist under which no arc gains and no used arc loses.
fn check_prices(graph: &Graph, reset_cost: u64) {
    let hub = graph.states();
    let steps = graph.rows().iter().map(|(from, _, to)| (from as usize, to as usize, 1));
    let mut excess = vec![0; hub + 1];
    for (from, to, _) in steps.clone().chain([(hub, 0, 0)]) {
        excess[from] -= 1;
        excess[to] += 1;
    }
    let budget = Budget::default();
    let mut network = Network::new(graph.rows(), 0, reset_cost, &excess, &budget).unwrap();
    network.solve(&budget).unwrap();
    let prices = network.prices();
    let arcs =
        steps.chain((0..hub).map(|from| (from, hub, 0))).chain([(hub, 0, reset_cost as i64)]);
    for ((from, to, cost), flow) in arcs.zip(network.flows()) {
        let loss = cost + prices[to] - prices[from];
        assert!(loss == 0 || loss > 0 && flow == 0);
        excess[from] -= flow as i64;
        excess[to] += flow as i64;
    }
    assert!(excess.iter().all(|&excess| excess == 0));
}

#[test]
fn flows_come_with_prices_that_prove_them_optimal() {
    let falling_back = |seed| {
        let mut dice = Dice::new(seed);
        let mut back = move |from: u32| dice.between(0, from as usize) as u32;
        graph(1001, (0..1000).flat_map(|k| [(k, "a", k + 1), (k + 1, "b", back(k))]))
    };
    let graphs = seeds(0..12).map(|seed| random(seed, 600, 1200, 0));
    // These stall, and so scale.
    let graphs = graphs.chain(seeds(0..3).map(falling_back));
    for graph in graphs.chain(Shape::ALL.map(|shape| shape.graph(100))) {
        [0, 2, graph.states() as u64].into_iter().for_each(|cost| check_prices(&graph, cost));
    }
}

#[test]
fn length_is_known_without_a_walk() {
    // The step back from state k needs k steps to get there.
    let n = 20_000;
    let counter = graph(n + 1, (0..n).flat_map(|k| [(k, "up", k + 1), (k + 1, "clear", 0)]));
    let closed = Objective { closed: true, reset_cost: None };
    let stop = Tour::shortest(&counter, closed, 1000, &Budget::default()).err();
    assert_eq!(stop, Some(Stop::TooLong((1..=u64::from(n)).map(|k| k + 1).sum())));
}

/// Pairs of a state that starts some sequence, and a state where that may end.
type Runs = BTreeSet<(u32, u32)>;

fn after(graph: &Graph, runs: &Runs, label: Label) -> Runs {
    let step = |runs: &Runs, label| -> Runs {
        let steps =
            runs.iter().flat_map(|&(start, at)| graph.successors(at).map(move |it| (start, it)));
        steps.filter(|(_, step)| step.0 == label).map(|(start, step)| (start, step.1)).collect()
    };
    let mut runs = step(runs, label);
    loop {
        let more = step(&runs, Label::INTERNAL);
        if more.is_subset(&runs) {
            return runs;
        }
        runs.extend(more);
    }
}

fn all_starts(graph: &Graph) -> Runs {
    (0..graph.states() as u32).map(|state| (state, state)).collect()
}

fn is_unique(runs: &Runs, state: u32) -> bool {
    !runs.is_empty() && runs.iter().all(|run| run.0 == state)
}

fn shortest_unique(graph: &Graph, state: u32) -> Option<u32> {
    let (mut level, mut seen) = (vec![all_starts(graph)], HashSet::new());
    for length in 0.. {
        if level.is_empty() || level.iter().any(|runs| is_unique(runs, state)) {
            return (!level.is_empty()).then_some(length);
        }
        let labels = (1..graph.labels().count()).map(Label::from_index);
        let next = level.iter().flat_map(|runs| labels.clone().map(|it| after(graph, runs, it)));
        // Where another start has reached a state, the same run from this one tells nothing.
        let has_hope = |runs: &Runs| {
            let is_alone = |at| runs.iter().all(|run| run.1 != at || run.0 == state);
            runs.iter().any(|run| run.0 == state && is_alone(run.1))
        };
        level = next.filter(|runs| has_hope(runs) && seen.insert(runs.clone())).collect();
    }
    unreachable!()
}

/// How many labels of the steps it takes to tell that they started in that state.
fn labels_to_identify(graph: &Graph, state: u32, steps: &[usize]) -> Option<u32> {
    let labels = steps.iter().map(|&step| graph.rows().labels[step]);
    let (mut runs, mut labels) = (all_starts(graph), labels.filter(|&it| it != Label::INTERNAL));
    let mut length = 0;
    while !is_unique(&runs, state) {
        (runs, length) = (after(graph, &runs, labels.next()?), length + 1);
    }
    Some(length)
}

fn check_states(graph: &Graph, bound: u64, objective: Objective) -> (Tour, Vec<Identity>) {
    let budget = Budget::default();
    let unique = UniqueSequences::search(graph, bound, &budget).unwrap();
    let tour = Tour::checking(graph, &unique, objective, u64::MAX, &budget).unwrap();
    let is_exact = !unique.identities().iter().any(|it| matches!(it, Identity::Found(_)));
    let mut checked = HashSet::new();
    for sequence in sequences(graph, &tour, objective) {
        for (place, &step) in sequence.iter().enumerate() {
            let target = graph.rows().targets[step];
            let length = || labels_to_identify(graph, target, &sequence[place + 1..]);
            let is_checked = || match unique.identities()[target as usize] {
                Identity::Shortest(least) if is_exact => length() == Some(least),
                Identity::Shortest(_) | Identity::Found(_) => length().is_some(),
                Identity::Lacking | Identity::Undecided => true,
            };
            if !checked.contains(&step) && is_checked() {
                checked.insert(step);
            }
        }
    }
    assert_eq!(checked.len(), graph.transitions());
    (tour, unique.identities().to_vec())
}

#[test]
fn each_transition_is_followed_by_a_unique_sequence_of_its_target() {
    let mut kinds = HashSet::new();
    for (seed, objective) in seeds(0..250).zip(objectives().collect::<Vec<_>>().into_iter().cycle())
    {
        let graph = random(seed, 7, 10, if seed % 3 == 0 { 20 } else { 0 });
        let (_, exact) = check_states(&graph, u64::MAX, objective);
        let (_, bounded) = check_states(&graph, seed % 24, objective);
        for (state, (&exact, &bounded)) in (0..).zip(exact.iter().zip(&bounded)) {
            let least = shortest_unique(&graph, state);
            assert_eq!(exact, least.map_or(Identity::Lacking, Identity::Shortest), "seed {seed}");
            match bounded {
                Identity::Found(length) => assert!(length >= least.unwrap()),
                Identity::Undecided => {}
                _ => assert_eq!(bounded, exact, "seed {seed}"),
            }
            kinds.insert(std::mem::discriminant(&bounded));
        }
    }
    assert_eq!(kinds.len(), 4);
}

#[test]
fn what_a_run_checks_is_read_off_backwards() {
    for seed in seeds(0..150) {
        let (graph, budget) = (random(seed, 7, 12, 20), Budget::default());
        let tour = Tour::shortest(&graph, Objective::default(), u64::MAX, &budget).unwrap();
        let (rows, runs) = (graph.rows(), sequences(&graph, &tour, Objective::default()));
        let mut expected = vec![false; graph.transitions()];
        for run in &runs {
            for (place, &step) in run.iter().enumerate() {
                let length = labels_to_identify(&graph, rows.targets[step], &run[place + 1..]);
                expected[step] |= length.is_some();
            }
        }
        let narrow = |run: &Vec<usize>| run.iter().map(|&step| step as u32).collect();
        let runs: Vec<Vec<u32>> = runs.iter().map(narrow).collect();
        let found = checked_by(runs.iter().map(Vec::as_slice), rows, u64::MAX, &budget).unwrap();
        assert_eq!(found, expected, "seed {seed}");
    }
}

#[test]
fn state_that_another_simulates_has_none_even_past_the_bound() {
    // State 1 is below state 2, since 3 is below 4. The ring keeps the search busy.
    let steps = [(0, "p", 1), (0, "q", 2), (1, "a", 3), (2, "a", 4), (3, "b", 5), (4, "b", 5)];
    let ring = (0..40).map(|k| (5 + k, if k == 0 { "d" } else { "c" }, 5 + (k + 1) % 40));
    let graph = graph(45, steps.into_iter().chain([(4, "e", 0)]).chain(ring));
    let (_, identities) = check_states(&graph, 20, Objective::default());
    assert!(identities[1] == Identity::Lacking && identities.contains(&Identity::Undecided));
}

#[test]
fn sequences_of_a_ring_overlap_in_two_turns() {
    let ring = graph(40, (0..40).map(|k| (k, if k == 0 { "b" } else { "a" }, (k + 1) % 40)));
    for bound in [40, 100, u64::MAX] {
        let (tour, identities) = check_states(&ring, bound, Objective::default());
        assert!(!identities.contains(&Identity::Undecided));
        assert!(tour.sequences == 1 && tour.steps <= 2 * 40, "{}", tour.steps);
    }
}

#[test]
fn past_the_exact_pass_a_queue_is_checked_in_about_one_tour() {
    // State k holds the bits of k + 1 after the leading one.
    let puts = (1..128).flat_map(|k| [(k - 1, "put 0", 2 * k - 1), (k - 1, "put 1", 2 * k)]);
    let get = |k: u32| {
        let top = 1 << (k.ilog2() - 1);
        (k - 1, if k & top == 0 { "get 0" } else { "get 1" }, (k % top + top) - 1)
    };
    let queue = graph(255, puts.chain((2..256).map(get)));
    let (tour, _) = check_states(&queue, 3000, Objective::default());
    assert!(tour.steps < 6 * queue.transitions() as u64 / 5, "{}", tour.steps);
}

#[test]
fn transitions_with_labels_of_their_own_check_each_other() {
    let (chain, budget) = (Shape::DistinctChain.graph(30), Budget::default());
    let unique = UniqueSequences::search(&chain, u64::MAX, &budget).unwrap();
    let tour = Tour::checking(&chain, &unique, Objective::default(), u64::MAX, &budget).unwrap();
    assert_eq!((tour.steps, tour.sequences), (30, 1));
}
