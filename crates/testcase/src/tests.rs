use std::collections::{BTreeMap, BTreeSet, HashSet};

use karri_labels::Matching;
use karri_lts::{Budget, Columns, Graph, Halt, LabelTable, Labels};
use karri_source::Sources;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::*;

/// From `source label target` on each line.
fn graph(text: &str) -> Graph {
    let names = Labels::default();
    let steps = text.lines().map(str::trim).filter(|line| !line.is_empty()).map(|line| {
        let (source, rest) = line.split_once(' ').unwrap();
        let (label, target) = rest.rsplit_once(' ').unwrap();
        (source.parse().unwrap(), names.intern(label), target.parse().unwrap())
    });
    let steps: Vec<(u32, _, u32)> = steps.collect();
    let states = 1 + steps.iter().map(|it| it.0.max(it.2)).max().unwrap_or(0) as usize;
    Graph::new(names, 0, Columns::from_transitions(states, steps.into_iter()).unwrap())
}

fn inputs(patterns: &str) -> Directions {
    let mut sources = Sources::default();
    let file = sources.add("x.io", format!("input\n{patterns}"));
    Directions::parse(&sources, file, Matching::GateOrTotal).unwrap()
}

fn read(graph: &Graph, directions: Option<&Directions>) -> Result<Suite, String> {
    Suite::from_graph(graph, "t", directions, |_| None, &Budget::default()).map_err(|halt| {
        match halt {
            Halt::Fault(error) => error.message,
            Halt::Cut(_) => unreachable!(),
        }
    })
}

/// Each run of up to `depth` events, with the verdict that ends it.
fn runs(suite: &Suite, node: NodeId, depth: usize) -> BTreeSet<String> {
    match suite.verdict(node) {
        Some(verdict) => [format!("{verdict:?}")].into(),
        None if depth == 0 => ["...".into()].into(),
        None => (suite.edges(node).iter())
            .flat_map(|edge| {
                let rests = runs(suite, edge.target, depth - 1).into_iter();
                rests.map(|rest| format!("{} > {rest}", suite.event_text(edge.event)))
            })
            .collect(),
    }
}

fn all_runs(suite: &Suite) -> Vec<BTreeSet<String>> {
    suite.tests.iter().map(|test| runs(suite, test.start, 4)).collect()
}

/// The first half of `labels` are inputs. Nodes may offer any choice.
fn random_suite(seed: u64, labels: &[&str], tests: usize) -> Suite {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut names = LabelTable::with_internal("tau");
    let mut events = vec![Event::Silence, Event::Otherwise];
    events.extend(labels.iter().enumerate().map(|(index, text)| match names.intern(text) {
        label if 2 * index < labels.len() => {
            Event::Send { label, races: index == 0 || seed & 1 == 0 }
        }
        label => Event::Receive(label),
    }));
    let (mut suite, nodes) = (Suite::new(names), random.random_range(1..7));
    for node in 0..nodes {
        let count = random.random_range(1..4);
        let chosen: Vec<_> = events.sample(&mut random, count).copied().collect();
        // The first edge leads on, so that every test has a verdict.
        suite.push_node(chosen.into_iter().enumerate().map(|(index, event)| {
            let target = if index == 0 { node + 1 } else { random.random_range(0..nodes + 3) };
            Edge { event, target }
        }));
    }
    for verdict in [Verdict::Pass, Verdict::Inconclusive, Verdict::Fail] {
        suite.push_verdict(verdict);
    }
    suite.tests = (0..tests)
        .map(|test| Test { name: format!("{test}; INPUT"), start: random.random_range(0..=nodes) })
        .collect();
    suite
}

const LOOKALIKES: [&str; 10] = [
    ":PASS:",
    "a; INPUT",
    ":TEST: x",
    "i",
    "PASS",
    ":DELTA:",
    "b; OUTPUT (RACE)",
    "LOCK",
    "c ",
    "d; INPUT (PASS)",
];

#[test]
fn karris_dialect_keeps_every_label_apart_from_its_markers() {
    for seed in 0..300 {
        let suite = random_suite(seed, &LOOKALIKES, 1 + seed as usize % 3);
        let written = suite.to_graph(Dialect::Karri, &Budget::default()).unwrap();
        assert!(is_test(&written), "seed {seed}");
        assert_eq!(all_runs(&read(&written, None).unwrap()), all_runs(&suite), "seed {seed}");
    }
}

#[test]
fn other_dialects_come_back_with_racing_sends() {
    for (seed, dialect) in (0..300).zip([Dialect::Tgv, Dialect::Testor].into_iter().cycle()) {
        let suite = random_suite(2 * seed, &["LOCK", "a !1", "PASS", "x (2; 3)"], 1);
        let written = suite.to_graph(dialect, &Budget::default()).unwrap();
        let again = read(&written, Some(&inputs("LOCK\na"))).unwrap();
        assert_eq!(all_runs(&again), all_runs(&suite), "seed {seed}");
    }
}

#[test]
fn a_label_that_a_dialect_would_misread_is_refused() {
    for (dialect, label) in
        [(Dialect::Tgv, "LOCK"), (Dialect::Testor, ":PASS:"), (Dialect::Testor, "a; INPUT")]
    {
        let suite = read(&graph(&format!("0 {label}; INPUT 1\n1 :PASS: 1")), None).unwrap();
        assert!(suite.to_graph(dialect, &Budget::default()).is_err(), "{label}");
    }
}

#[test]
fn each_dialect_spells_the_same_test() {
    let expected =
        ["a; OUTPUT (RACE) > :DELTA: > Inconclusive", "a; OUTPUT (RACE) > x; INPUT > Pass"];
    for text in [
        "0 a; OUTPUT (RACE) 1\n1 x; INPUT 2\n1 :DELTA: 3\n2 :PASS: 2\n3 :INCONCLUSIVE: 3",
        "0 a 1\n1 x 2\n1 :DELTA: 3\n2 :PASS: 2\n3 :INCONCLUSIVE: 3",
        "0 a ; OUTPUT 1\n1 x;INPUT (PASS) 2\n1 OUTPUTLOCK; INPUT INCONCLUSIVE 3\n2 a; OUTPUT 3",
        "0 a; OUTPUT 1\n1 x; INPUT 2\n1 LOCK 3\n2 (PASS) 2\n2 a; OUTPUT 4\n3 INCONCLUSIVE 3\n4 PASS 4",
        "0 a 1\n1 x 2\n1 Delta 3\n2 pass 4\n3 Inconclusive 5\n4 i 5\n5 exit 6",
    ] {
        let suite = read(&graph(text), Some(&inputs("a"))).unwrap();
        assert_eq!(Vec::from_iter(runs(&suite, suite.tests[0].start, 9)), expected, "{text}");
    }
}

#[test]
fn a_malformed_test_is_refused_with_the_way_to_its_mistake() {
    for (text, expected) in [
        ("0 a? 1\n1 x 2\n1 x 3\n2 PASS 2\n3 FAIL 3", "after `a?`, `x` leads two ways"),
        ("0 a? 1\n1 x 2\n1 y 3\n2 PASS 2", "after `a?`, `y`, it ends without a verdict"),
        ("0 i 1\n0 a? 1\n1 PASS 1", "at its start, it chooses by an internal step"),
        ("0 a? 1\n1 PASS 1\n1 FAIL 1", "after `a?`, it may give `PASS` or do `FAIL`"),
        ("0 a? 1\n1 PASS 2\n2 x 3", "after `a?`, it gives `PASS`, then does `x`"),
        ("0 a 1\n1 PASS 1", "nothing says whether `a` is sent or received"),
        ("0 a; OUTPUT 1\n1 x 2\n2 :PASS: 2", "nothing says whether `x` is sent or received"),
        ("0 a; OUTPUT 1\n1 a; INPUT 2\n2 :PASS: 2", "it both sends and receives `a`"),
        ("0 a; OUTPUT 1\n1 :TEST: b 2\n2 :PASS: 2", "after `a; OUTPUT`, it has `:TEST: b`"),
    ] {
        assert_eq!(read(&graph(text), None).unwrap_err(), expected);
    }
    let error = read(&graph("0 a; INPUT 1\n1 :PASS: 1"), Some(&inputs("a"))).unwrap_err();
    assert!(error.starts_with("it receives `a`, which the given directions make an input"));
}

#[test]
fn a_model_that_goes_on_after_its_gate_pass_is_no_test() {
    assert!(is_test(&graph("0 a 1\n1 PASS 2\n2 exit 3")));
    assert!(!is_test(&graph("0 a 1\n1 PASS 0")));
    assert!(!is_test(&graph("0 a 1\n1 FAIL 2")));
}

#[test]
fn any_graph_is_read_or_refused_and_what_is_read_can_be_stored() {
    let words =
        [":PASS:", "(PASS)", "fail", "i", "exit", "a?", "x", ":TEST: t", ";", "; INPUT", "*"];
    let suffixes = ["", "", "; INPUT", "; OUTPUT", "; INPUT PASS", " é"];
    let mut accepted = 0;
    for seed in 0..3000 {
        let random = &mut ChaCha8Rng::seed_from_u64(seed);
        let mut line = |_| {
            let [source, target] = [(); 2].map(|()| random.random_range(0..3));
            let (word, suffix) = (words.choose(random).unwrap(), suffixes.choose(random).unwrap());
            format!("{source} {word}{suffix} {target}\n")
        };
        if let Ok(suite) = read(&graph(&(0..=seed % 5).map(&mut line).collect::<String>()), None) {
            let stored = suite.to_graph(Dialect::Karri, &Budget::default()).unwrap();
            assert_eq!(all_runs(&read(&stored, None).unwrap()), all_runs(&suite), "seed {seed}");
            accepted += 1;
        }
    }
    assert!(accepted > 100);
}

fn can_pass(suite: &Suite, node: NodeId) -> bool {
    let mut from = suite.clone();
    from.tests = vec![Test { name: String::new(), start: node }];
    let nodes = from.reachable(&Budget::default()).unwrap();
    nodes.into_iter().any(|node| suite.verdict(node) == Some(Verdict::Pass))
}

#[test]
fn extracted_tests_lie_within_the_graph_and_take_every_edge_that_can_pass() {
    let budget = Budget::default();
    for seed in 0..400 {
        let whole = random_suite(seed, &["a", "b", "c", "x", "y"], 1);
        let start = whole.tests[0].start;
        let mut extraction = Extraction::new(&whole, start, &budget).unwrap();
        let mut taken = HashSet::new();
        while let Some(test) = extraction.next_test(&budget).unwrap() {
            let (mut stack, mut origins) = (vec![(0, start)], BTreeMap::new());
            while let Some((node, origin)) = stack.pop() {
                if let Some(before) = origins.insert(node, origin) {
                    assert_eq!(before, origin, "seed {seed}");
                    continue;
                }
                assert!(test.is_controllable(node), "seed {seed}");
                assert_eq!(test.verdict(node), whole.verdict(origin), "seed {seed}");
                assert_eq!(can_pass(&test, node), can_pass(&whole, origin), "seed {seed}");
                let heard = |suite: &Suite, node| {
                    suite
                        .edges(node)
                        .iter()
                        .filter(|it| !matches!(it.event, Event::Send { .. }))
                        .count()
                };
                assert!([0, heard(&whole, origin)].contains(&heard(&test, node)), "seed {seed}");
                for edge in test.edges(node) {
                    let same =
                        whole.edges(origin).iter().find(|it| it.event == edge.event).unwrap();
                    taken.insert((origin, edge.event));
                    stack.push((edge.target, same.target));
                }
            }
        }
        for node in whole.reachable(&budget).unwrap() {
            for edge in whole.edges(node).iter().filter(|it| can_pass(&whole, it.target)) {
                let is_idle = edge.event == Event::Silence && edge.target == node;
                assert!(is_idle || taken.contains(&(node, edge.event)), "seed {seed}");
            }
        }
    }
}
