//! Large graphs whose minimal sizes follow from theory. A quadratic pass would take minutes.

use karri_lts::{Budget, Columns, Graph, Labels};
use karri_reduce::{Reduction, Relation};
use karri_testkit::shapes::Shape;

use crate::{are_equivalent, reduced, relations, size};

const N: u32 = 30_000;
const SIZE: usize = N as usize;

/// The graph of the transitions that `steps` gives for each number below [`N`], and of `more`.
fn graph<const STEPS: usize>(
    steps: impl Fn(u32) -> [(u32, String, u32); STEPS],
    more: &[(u32, String, u32)],
) -> Graph {
    let names = Labels::default();
    let all = (0..N).flat_map(steps).chain(more.iter().cloned());
    let all: Vec<_> = all.map(|(from, label, to)| (from, names.intern(&label), to)).collect();
    let states = all.iter().map(|step| step.0.max(step.2) as usize + 1).max().unwrap();
    Graph::new(names, 0, Columns::from_transitions(states, all.iter().copied()).unwrap())
}

fn step(source: u32, label: impl ToString, target: u32) -> (u32, String, u32) {
    (source, label.to_string(), target)
}

fn check(graph: &Graph, relations: &[Relation], expected: (usize, usize)) {
    for &relation in relations {
        assert_eq!(size(&reduced(graph.clone(), relation)), expected, "{relation}");
    }
}

#[test]
fn standard_shapes_have_their_minimal_sizes() {
    for shape in Shape::ALL {
        for (relation, twin) in relations() {
            let is_quadratic = shape == Shape::OptionalChain && relation == Relation::TauStarA;
            let n = if is_quadratic { 600 } else { N / 10 };
            let result = reduced(shape.graph(n), relation);
            assert_eq!(size(&result), shape.minimal_size(n, twin), "{relation} of {shape:?}");
        }
    }
}

#[test]
fn confluence_flattens_a_ladder() {
    assert_eq!(size(&reduced(Shape::Ladder.graph(N), Reduction::TauConfluence)), (SIZE + 1, SIZE));
}

#[test]
fn confluence_flattens_a_star_whose_arms_meet() {
    let star = graph(|k| [step(0, "i", k + 2), step(k + 2, "i", 1)], &[]);
    assert_eq!(size(&reduced(star, Reduction::TauConfluence)), (1, 0));
}

#[test]
fn confluence_is_quick_where_one_step_refutes_all_the_arms_of_a_star() {
    let star = graph(|k| [step(0, "i", k + 2), step(k + 2, "i", 1)], &[step(0, "a", 1)]);
    assert_eq!(size(&reduced(star, Reduction::TauConfluence)), (2, 2));
}

#[test]
fn confluence_is_quick_where_each_round_frees_one_step() {
    let steps = |k: u32| match k % 2 {
        0 => [step(k, "i", k + 1), step(k, "a", 0)],
        _ => [step(k, "i", k + 1), step(k, "i", N.min(k + 3))],
    };
    let chain = graph(steps, &[step(N, "a", 0)]);
    assert_eq!(size(&reduced(chain, Reduction::TauConfluence)), (1, 1));
}

#[test]
fn internal_chain_with_alternating_exits() {
    let end = N + 1;
    let chain = graph(|k| [step(k, "i", k + 1), step(k, k % 2, end)], &[]);
    check(&chain, &[Relation::Observational, Relation::Delay], (3, 4));
    check(&chain, &[Relation::TauStarA, Relation::Safety, Relation::WeakTrace], (2, 2));
}

#[test]
fn internal_chain_with_exits_into_a_chain() {
    let steps = |k| [step(k, "i", k + 1), step(k, "a", N + 1 + k), step(N + 1 + k, "b", N + 2 + k)];
    let chain = graph(steps, &[]);
    check(&chain, &[Relation::Observational, Relation::Delay], (2 * SIZE + 1, 3 * SIZE));
    check(&chain, &[Relation::TauStarA], (SIZE + 2, 2 * SIZE));
    check(&chain, &[Relation::Safety, Relation::WeakTrace], (SIZE + 2, SIZE + 1));
}

#[test]
fn internal_chain_with_exits_into_a_ring() {
    let ring = |k| step(N + 1 + k, if k == 0 { 2 } else { k % 2 }, N + 1 + (k + 1) % N);
    let chain = graph(|k| [step(k, "i", k + 1), step(k, "a", N + 1 + k), ring(k)], &[]);
    check(&chain, &[Relation::Observational, Relation::Delay], (2 * SIZE + 1, 3 * SIZE));
    check(&chain, &[Relation::TauStarA], (SIZE + 1, 2 * SIZE));
}

#[test]
fn ring_whose_steps_are_optional() {
    let ring = graph(|k| [step(k, "i", k + 1), step(k, "a", k + 1)], &[step(N, "b", 0)]);
    check(&ring, &[Relation::Observational, Relation::Delay], (SIZE + 1, 2 * SIZE + 1));
    check(&ring, &[Relation::Safety, Relation::WeakTrace], (SIZE + 1, 2 * SIZE + 1));
}

#[test]
fn chain_with_shortcuts() {
    let shortcuts: Vec<_> = (0..N / 10).map(|k| step(10 * k, "a", 10 * k + 2)).collect();
    let chain = graph(|k| [step(k, "a", k + 1)], &shortcuts);
    check(&chain, &[Relation::Simulation, Relation::Trace], (SIZE + 1, SIZE));
    // With a last step of its own, no distance to it is like another.
    let ring = graph(|k| [step(k, "a", k + 1)], &[&shortcuts[..], &[step(N, "b", 0)]].concat());
    check(&ring, &[Relation::Simulation], (SIZE + 1, SIZE + SIZE / 10 + 1));
}

#[test]
fn star_whose_arms_differ_late() {
    let arm = |k| [step(0, "a", k + 2), step(k + 2, "b", N + k + 2), step(N + k + 2, k, 1)];
    check(&graph(arm, &[]), &[Relation::Simulation], (2 * SIZE + 2, 3 * SIZE));
}

#[test]
fn optional_steps_hide_nothing_from_safety_and_weak_traces() {
    let plain = N + 1;
    let steps = |k| [step(k, "i", k + 1), step(k, "a", k + 1), step(plain + k, "a", plain + k + 1)];
    let chains = graph(steps, &[]);
    for (relation, other, expected) in [
        (Relation::Safety, plain, true),
        (Relation::Safety, plain + 1, false),
        (Relation::WeakTrace, plain, true),
        (Relation::WeakTrace, plain + 1, false),
        (Relation::TauStarA, plain, false),
        (Relation::Observational, plain, false),
    ] {
        let verdict = are_equivalent(chains.clone(), [0, other], relation, &Budget::default());
        assert_eq!(verdict, Ok(expected), "{relation} with {other}");
    }
}
