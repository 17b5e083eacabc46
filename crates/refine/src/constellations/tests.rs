//! The constellation algorithm against the definition, plain signatures, and theory.

use std::collections::{BTreeSet, HashMap};
use std::hash::Hash;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use karri_lts::{Budget, Columns, Label, Limit};
use karri_testkit::naive::{self, NaiveGraph, Relation};
use karri_testkit::random;
use karri_testkit::shapes::Shape;
use rand::seq::SliceRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use super::refine;

/// Equal items get equal numbers, in the order of the first of each.
fn numbered<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> Vec<u32> {
    let mut numbers = HashMap::new();
    let number = |item| {
        let next = numbers.len() as u32;
        *numbers.entry(item).or_insert(next)
    };
    items.into_iter().map(number).collect()
}

fn count(block: &[u32]) -> usize {
    block.iter().max().map_or(0, |&last| last as usize + 1)
}

fn refined(rows: &Columns, has_inert_steps: bool, start: &[u32], budget: &Budget) -> Vec<u32> {
    let mut block = start.to_vec();
    refine(rows, has_inert_steps, &mut block, count(start), budget).unwrap();
    let in_order = numbered(&block);
    assert_eq!(count(&block), count(&in_order), "the numbers have gaps");
    in_order
}

/// Splits by whole signatures until nothing changes. `order` has internal steps lead backwards.
fn by_signatures(rows: &Columns, has_inert_steps: bool, order: &[u32], start: &[u32]) -> Vec<u32> {
    let mut block = start.to_vec();
    loop {
        let mut signatures = vec![BTreeSet::new(); block.len()];
        for &state in order {
            let mut signature = BTreeSet::new();
            for (label, target) in rows.successors(state) {
                let stays = block[state as usize] == block[target as usize];
                if has_inert_steps && label == Label::INTERNAL && stays {
                    signature.extend(&signatures[target as usize]);
                } else {
                    signature.insert((label.index(), block[target as usize]));
                }
            }
            signatures[state as usize] = signature;
        }
        let next = numbered(block.iter().zip(signatures));
        if count(&next) == count(&block) {
            return next;
        }
        block = next;
    }
}

/// Rows with duplicates, and an order of their states in which internal steps lead backwards.
/// Each state has a few near copies, so that many are bisimilar and others differ only late.
fn random_rows(random: &mut ChaCha8Rng, most_originals: usize) -> (Columns, Vec<u32>) {
    let (originals, copies) = (random.random_range(1..=most_originals), random.random_range(1..=4));
    let (labels, internal) = (random.random_range(1..=3), random.random_range(0.3..0.95));
    let reach = [2, 6, originals][random.random_range(0..3)];
    let omitted = [0.0, 0.01, 0.2][random.random_range(0..3)];
    let mut order: Vec<u32> = (0..(originals * copies) as u32).collect();
    order.shuffle(random);
    let mut steps = Vec::new();
    for _ in 0..originals * random.random_range(1..=5) {
        let source = random.random_range(0..originals);
        let lowest = source.saturating_sub(reach);
        let (label, target) = if source > 0 && random.random_bool(internal) {
            (Label::INTERNAL, random.random_range(lowest..source))
        } else {
            let label = Label::from_index(random.random_range(1..=labels));
            (label, random.random_range(lowest..originals.min(source + reach)))
        };
        for source in source * copies..(source + 1) * copies {
            if !random.random_bool(omitted) {
                let target = target * copies + random.random_range(0..copies);
                steps.push((order[source], label, order[target]));
            }
            if source % copies > 0 && random.random_bool(0.1) {
                steps.push((order[source], Label::INTERNAL, order[source - 1]));
            }
        }
    }
    (Columns::from_transitions(order.len(), steps.iter().copied()).unwrap(), order)
}

/// Merges classes at random, into anything from one block to nearly all.
fn coarsened(random: &mut ChaCha8Rng, classes: &[u32]) -> Vec<u32> {
    let most = [1, 2, 4, 2 * count(classes)][random.random_range(0..4)];
    let merged: Vec<_> = (0..count(classes)).map(|_| random.random_range(0..most)).collect();
    numbered(classes.iter().map(|&class| merged[class as usize]))
}

fn has_internal_cycle(graph: &NaiveGraph) -> bool {
    graph.transitions().any(|(source, label, target)| {
        label == naive::INTERNAL
            && graph.closure(target, |label| label == naive::INTERNAL).contains(&source)
    })
}

#[test]
fn agrees_with_the_definition_from_any_coarser_partition() {
    for seed in 0..3000 {
        let (graph, random) = (random::graph(seed), &mut ChaCha8Rng::seed_from_u64(seed));
        for (relation, has_inert_steps) in [(Relation::Strong, false), (Relation::Branching, true)]
        {
            if has_inert_steps && has_internal_cycle(&graph) {
                continue;
            }
            let expected = numbered(naive::classes(&graph, relation));
            let start = coarsened(random, &expected);
            let found =
                refined(graph.to_graph().rows(), has_inert_steps, &start, &Budget::default());
            assert_eq!(found, expected, "seed {seed}, {relation:?}");
        }
    }
}

fn check_against_signatures(seeds: u64, most_originals: usize) {
    for seed in 0..seeds {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let (rows, order) = random_rows(random, most_originals);
        for has_inert_steps in [false, true] {
            let one_block = vec![0; order.len()];
            let expected = by_signatures(&rows, has_inert_steps, &order, &one_block);
            for start in [one_block, coarsened(random, &expected)] {
                let found = refined(&rows, has_inert_steps, &start, &Budget::default());
                assert_eq!(found, expected, "seed {seed}, inert steps: {has_inert_steps}");
            }
        }
    }
}

#[test]
fn agrees_with_plain_signatures_on_small_graphs() {
    check_against_signatures(4000, 12);
}

#[test]
fn agrees_with_plain_signatures_on_hundreds_of_states() {
    check_against_signatures(300, 200);
}

/// Two copies side by side keep every block above one state, so no work is skipped.
#[test]
fn twin_copies_of_hard_shapes_merge_in_time() {
    const SIZE: u32 = 50_000;
    for shape in Shape::ALL {
        let graph = shape.graph(SIZE);
        let states = graph.states() as u32;
        let copy = graph.rows().iter().map(|(from, label, to)| (from + states, label, to + states));
        let rows = Columns::from_transitions(2 * graph.states(), graph.rows().iter().chain(copy));
        let rows = rows.unwrap();
        for (relation, has_inert_steps) in [(Relation::Strong, false), (Relation::Branching, true)]
        {
            if has_inert_steps && shape == Shape::InternalCycle {
                continue;
            }
            // Far more than it takes, and far less than quadratic work would.
            let deadline = Some(Instant::now() + Duration::from_secs(20));
            let budget = Budget { deadline, ..Budget::default() };
            let block = refined(&rows, has_inert_steps, &vec![0; rows.states()], &budget);
            assert_eq!(count(&block), shape.minimal_size(SIZE, relation).0, "{shape:?}");
            assert_eq!(block[..graph.states()], block[graph.states()..], "{shape:?}");
        }
    }
}

#[test]
fn stops_at_the_limits() {
    let graph = Shape::OptionalChain.graph(1000);
    let run = |budget| refine(graph.rows(), true, &mut vec![0; graph.states()], 1, &budget);
    let max_memory = 3 * graph.rows().bytes() as u64;
    assert_eq!(run(Budget { max_memory, ..Budget::default() }), Err(Limit::Memory));
    let interrupted = Budget::default();
    interrupted.interrupt.store(true, Ordering::Relaxed);
    assert_eq!(run(interrupted), Err(Limit::Interrupt));
}
