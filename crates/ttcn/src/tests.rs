//! The written behaviour is run by plain interpreters, in step with the suite.

mod running;

use std::collections::HashSet;

use karri_lts::{Budget, LabelTable};
use karri_testcase::{Edge, Event, NodeId, Suite, Test, Verdict};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{Document, Notation};
use running::{Machine, Module, Offered, Tester};

const NOTATIONS: [Notation; 3] = [Notation::Tables, Notation::Machine, Notation::Module];

fn written(suite: &Suite, notation: Notation) -> String {
    let mut bytes = Vec::new();
    let document = Document::new(suite, "module", &Budget::default()).unwrap();
    document.write(notation, &mut bytes).unwrap();
    String::from_utf8(bytes).unwrap()
}

fn with_verdicts(mut suite: Suite, starts: &[NodeId]) -> Suite {
    for verdict in [Verdict::Pass, Verdict::Inconclusive, Verdict::Fail] {
        suite.push_verdict(verdict);
    }
    suite.tests = starts.iter().map(|&start| Test { name: "type".into(), start }).collect();
    suite
}

/// Mostly a long way on, with edges to anywhere, so that trees are cut and loops leave them.
fn random_suite(seed: u64) -> Suite {
    let mut random = ChaCha8Rng::seed_from_u64(seed);
    let mut names = LabelTable::with_internal("i");
    let [a, x, y] = ["a", "x", "y"].map(|text| names.intern(text));
    let heard = [Event::Receive(x), Event::Receive(y), Event::Silence, Event::Otherwise];
    let (mut suite, nodes) = (Suite::new(names), random.random_range(1..40));
    for node in 0..nodes {
        let count = *[0, 0, 1, 1, 1, 1, 2, 3].choose(&mut random).unwrap();
        let mut events: Vec<_> = heard.sample(&mut random, count).copied().collect();
        if events.is_empty() {
            events.push(Event::Send { label: a, races: random.random() });
        }
        suite.push_node(events.into_iter().enumerate().map(|(index, event)| {
            let is_next = index == 0 && random.random_bool(0.95);
            Edge {
                event,
                target: if is_next { node + 1 } else { random.random_range(0..nodes + 3) },
            }
        }));
    }
    let starts: Vec<_> = (0..=seed % 3).map(|_| random.random_range(0..=nodes)).collect();
    with_verdicts(suite, &starts)
}

/// Follows every edge of a test in the text, and each verdict that the graph leaves implicit.
fn check<T: Tester>(tester: &T, suite: &Suite, test: usize) {
    let (mut stack, mut met) =
        (vec![(suite.tests[test].start, tester.start(test))], HashSet::new());
    while let Some((node, state)) = stack.pop() {
        if !met.insert((node, state.clone())) {
            continue;
        }
        let (mut offered, edges) = (tester.offered(&state), suite.edges(node));
        if let Some(verdict) = suite.verdict(node) {
            assert_eq!(offered, Offered::Verdict(verdict));
            continue;
        }
        let gives = |state: &T::State, verdict| tester.offered(state) == Offered::Verdict(verdict);
        if let Event::Send { races, .. } = edges[0].event {
            if races {
                let Offered::Wait(timer, ways) = offered else { panic!("it must wait") };
                assert_eq!((&*timer, &*ways[0].0, &*ways[1].0), ("TNOAC", "otherwise", "timeout"));
                assert!(gives(&ways[0].1, Verdict::Inconclusive));
                offered = tester.offered(&ways[1].1);
            }
            let Offered::Send(constraint, next) = offered else { panic!("it must send") };
            assert_eq!(constraint, "c_a");
            stack.push((edges[0].target, next));
            continue;
        }
        let Offered::Wait(timer, ways) = offered else { panic!("it must wait") };
        assert_eq!(timer == "TNOAC", edges.iter().any(|edge| edge.event == Event::Silence));
        for output in ["x", "y", "z", "timeout"] {
            let listed = |event| edges.iter().find(|edge| Some(edge.event) == event);
            let (edge, own, other) = match output {
                "timeout" => (listed(Some(Event::Silence)), output.into(), output),
                _ => {
                    let edge = listed(suite.names.find(output).map(Event::Receive));
                    (edge.or(listed(Some(Event::Otherwise))), format!("c_{output}"), "otherwise")
                }
            };
            let (_, next) = ways.iter().find(|way| way.0 == own || way.0 == other).unwrap();
            match edge {
                Some(edge) => stack.push((edge.target, next.clone())),
                None => assert!(gives(next, Verdict::Fail)),
            }
        }
    }
}

#[test]
fn trees_and_modules_behave_as_their_graph() {
    for seed in 0..200 {
        let suite = random_suite(seed);
        let [machine, module] = [Notation::Machine, Notation::Module].map(|it| written(&suite, it));
        let (machine, module) = (Machine::read(&machine), Module::read(&module));
        for test in 0..suite.tests.len() {
            check(&machine, &suite, test);
            check(&module, &suite, test);
        }
    }
}

/// At each node, every label leads to the next. Each test starts one node later.
fn ladder(labels: &[&str], nodes: NodeId, tests: NodeId) -> Suite {
    let mut names = LabelTable::with_internal("i");
    let events: Vec<_> = labels.iter().map(|text| Event::Receive(names.intern(text))).collect();
    let mut suite = Suite::new(names);
    for target in 1..=nodes {
        suite.push_node(events.iter().map(|&event| Edge { event, target }));
    }
    with_verdicts(suite, &Vec::from_iter(0..tests))
}

#[test]
fn the_text_is_linear_in_a_deep_a_branching_and_a_shared_graph() {
    for (labels, is_shared) in [(&["x"][..], false), (&["x", "y"], false), (&["x"], true)] {
        for notation in NOTATIONS {
            let size = |nodes| {
                written(&ladder(labels, nodes, if is_shared { nodes } else { 1 }), notation).len()
            };
            assert!(size(300) < 11 * size(30), "{labels:?} {notation:?}");
        }
    }
}

#[test]
fn offers_get_the_narrowest_type_that_keeps_them_apart() {
    let labels = [
        "A !3 !TRUE !TEA !\"x\" !1",
        "A !-99999999999999999999 !FALSE !tea !\"é\\\"\" !ONE",
        "B(1)",
        "B !01",
    ];
    let text = written(&ladder(&labels, 1, 1), Notation::Module);
    for expected in [
        "type enumerated Enum_A_p3 { e_TEA_2, e_tea }",
        "M_A { integer p1, boolean p2, Enum_A_p3 p3, universal charstring p4, universal charstring p5 }",
        r#"{ p1 := 3, p2 := true, p3 := e_TEA_2, p4 := "x", p5 := "1" }"#,
        r#"{ p1 := -99999999999999999999, p2 := false, p3 := e_tea, p4 := "" & char(0, 0, 0, 233) & """", p5"#,
        "template M_B_01 c_B_01 := {};",
        "template M_B_1 c_B_1 := {};",
    ] {
        assert!(text.contains(expected), "{expected}\n{text}");
    }
}

#[test]
fn hostile_labels_stay_text_and_tables_stay_aligned() {
    let labels = [
        "type",
        "TYPE",
        "a-b",
        "a_b",
        "a_b_2",
        "é",
        "è",
        "*/ x /*",
        "a\n$End_Suite |",
        "q !\"*/\"",
    ];
    let suite = ladder(&labels, 1, 2);
    let [tables, machine, module] = NOTATIONS.map(|notation| written(&suite, notation));
    assert!(tables.is_ascii() && machine.is_ascii() && module.is_ascii());
    let words = module.lines().filter_map(|line| line.strip_prefix("template ")?.split(' ').nth(1));
    assert_eq!(words.map(str::to_lowercase).collect::<HashSet<_>>().len(), labels.len());
    for line in machine.lines() {
        let marks = (line.matches("/*").count(), line.matches("*/").count());
        assert!(line.matches('$').count() <= 1 && [(0, 0), (1, 1)].contains(&marks), "{line}");
    }
    for table in tables.split("\n\n").filter(|it| it.starts_with('+')) {
        assert_eq!(table.lines().map(str::len).collect::<HashSet<_>>().len(), 1, "{table}");
    }
}

#[test]
fn a_choice_between_sends_is_refused() {
    let mut names = LabelTable::with_internal("i");
    let sends = ["a", "b"].map(|text| Event::Send { label: names.intern(text), races: false });
    let mut suite = Suite::new(names);
    suite.push_node(sends.map(|event| Edge { event, target: 1 }));
    assert!(Document::new(&with_verdicts(suite, &[0]), "x", &Budget::default()).is_err());
}
