//! Runs against the naive ioco, with implementations behind queues.

use std::collections::BTreeSet;

use karri_follow::Follower;
use karri_lts::{Budget, Graph, LabelTable};
use karri_testcase::{Directions, Edge, Event, SILENCE, Suite, Test, Verdict};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ioco::{self, Suspension, is_input};
use karri_testkit::seeds;

use crate::{Player, Reason, Run, Simulated, Step, online, write_junit};

fn test_online(model: &Graph, implementation: &NaiveGraph, seed: u64, steps: u64) -> Run {
    let (budget, directions) = (Budget::default(), Directions::default());
    let mut model = Follower::of_model(model, &directions, &budget).unwrap();
    let graph = implementation.to_graph();
    online(&mut model, &mut Simulated::new(&graph, is_input, seed), seed, steps, &budget)
}

/// Runs the first test.
fn play(suite: &Suite, implementation: &NaiveGraph, model: Option<&NaiveGraph>, seed: u64) -> Run {
    let (budget, directions) = (Budget::default(), Directions::default());
    let (graph, model) = (implementation.to_graph(), model.map(NaiveGraph::to_graph));
    let mut model = model.as_ref().map(|it| Follower::of_model(it, &directions, &budget).unwrap());
    let implementation = &mut Simulated::new(&graph, is_input, seed);
    Player::new(suite, 5, &budget).unwrap().run(&suite.tests[0], implementation, model.as_mut())
}

/// A tester's graph. A send ends in `?`, or in `??` if it races; `*` is any other output. A node
/// without edges passes, but for 9, which is inconclusive.
fn suite(graph: &NaiveGraph) -> Suite {
    let mut suite = Suite::new(LabelTable::with_internal("i"));
    suite.tests.push(Test { name: "t".into(), start: 0 });
    for node in 0..graph.state_count() {
        let edges = graph.successors(node).map(|(text, target)| {
            let races = text.ends_with("??");
            let label = suite.names.intern(&text[..text.len() - usize::from(races)]);
            let event = match text {
                SILENCE => Event::Silence,
                "*" => Event::Otherwise,
                _ if is_input(text) => Event::Send { label, races },
                _ => Event::Receive(label),
            };
            Edge { event, target: target as u32 }
        });
        match edges.collect::<Vec<_>>() {
            edges if !edges.is_empty() => suite.push_node(edges),
            _ => suite.push_verdict(if node == 9 { Verdict::Inconclusive } else { Verdict::Pass }),
        };
    }
    suite
}

/// Every way to one state of the suspension automaton.
fn complete_graph(model: &NaiveGraph, seed: u64) -> Suite {
    let (automaton, _) = Suspension::new(model).automaton();
    let goal = seed as usize % automaton.state_count();
    let steps = automaton.transitions().filter(|step| step.0 != goal);
    let mut graph = NaiveGraph::with_states(automaton.state_count());
    for (source, label, target) in steps {
        let has_output = |step: (&str, _)| !is_input(step.0) && step.0 != SILENCE;
        let races = is_input(label) && automaton.successors(source).any(has_output);
        graph.add_transition(source, &format!("{label}{}", if races { "?" } else { "" }), target);
    }
    suite(&graph)
}

#[track_caller]
fn check(test: &str, implementation: &str, model: Option<&str>, message: &str) {
    let [test, implementation] = [test, implementation].map(NaiveGraph::parse);
    let run = play(&suite(&test), &implementation, model.map(NaiveGraph::parse).as_ref(), 0);
    assert_eq!(run.message(), message);
}

#[test]
fn no_kind_of_run_fails_an_implementation_that_conforms() {
    let mut verdicts = BTreeSet::new();
    for seed in seeds(0..150) {
        let model = ioco::model(seed);
        let Some(right) = ioco::implementation(&model, seed) else { continue };
        let run = test_online(&model.to_graph(), &right, seed, 200);
        assert_eq!(run.reason, Reason::Passed, "seed {seed}: {:?}", run.trace);
        let suite = complete_graph(&model, seed);
        for judge in [None, Some(&model)] {
            let run = play(&suite, &right, judge, seed);
            assert_ne!(run.verdict(), Some(Verdict::Fail), "seed {seed}: {:?}", run.trace);
            verdicts.insert(run.verdict());
        }
    }
    assert_eq!(verdicts, [Some(Verdict::Pass), Some(Verdict::Inconclusive)].into());
}

#[test]
fn online_runs_catch_most_mutants_and_blame_the_first_step_that_the_model_lacks() {
    let (mut all, mut caught) = (0, 0);
    for seed in seeds(0..60) {
        let model = ioco::model(seed);
        let Some(right) = ioco::implementation(&model, seed) else { continue };
        for (_, mutant) in ioco::mutants(&right, &model, seed, 4) {
            let run = test_online(&model.to_graph(), &mutant, seed, 100);
            all += 1;
            let Reason::Unexpected(expected) = &run.reason else { continue };
            caught += 1;
            let labels: Vec<_> = run.trace.iter().map(Step::label).collect();
            let (suspension, (last, before)) =
                (Suspension::new(&model), labels.split_last().unwrap());
            let allowed = suspension.out(&suspension.after_trace(before));
            let told = expected.outputs.iter().map(String::as_str);
            // In a race, other orders allow more.
            let told: BTreeSet<_> = told.chain(expected.silence.then_some(SILENCE)).collect();
            assert!(!allowed.is_empty() && allowed.is_subset(&told), "seed {seed}");
            assert!(!told.contains(last), "seed {seed}");
        }
    }
    assert!(caught * 10 > all * 6, "{caught} of {all}");
}

#[test]
fn online_runs_send_while_an_output_is_due_and_judge_nothing_after_a_lost_race() {
    let model = NaiveGraph::parse("0 -ask-> 1 -late-> 0; 1 -a?-> 2 -x-> 0").to_graph();
    let run = |rest: &str, seed| {
        let program = format!("0 -ask-> 1 -late-> 0 -a?-> 3 -chaos-> 3; 1 -a?-> 2 {rest}");
        test_online(&model, &NaiveGraph::parse(&program), seed, 1000)
    };
    for seed in 0..10 {
        assert_eq!(run("-x-> 0", seed).reason, Reason::Passed);
        let wrong = run("-y-> 0", seed);
        assert_eq!(wrong.message(), "expected `late` or `x`, but got `y`");
        assert_eq!(wrong.trace.last().map(Step::label), Some("y"));
    }
}

#[test]
fn online_runs_start_again_where_the_model_ends_or_traps_them() {
    for end in ["", "; 1 -a?-> 1"] {
        let model = format!("0 -a?-> 1; 0 -b?-> 1; 0 -c?-> 2 -x-> 1{end}");
        let wrong = NaiveGraph::parse(&model.replace('x', "y"));
        for seed in 0..10 {
            let run = test_online(&NaiveGraph::parse(&model).to_graph(), &wrong, seed, 1000);
            assert_eq!(run.last_steps(9).last().unwrap(), "received y", "seed {seed}");
        }
    }
}

#[test]
fn an_echo_of_an_input_is_no_output() {
    let model = NaiveGraph::parse("0 -a?-> 0").to_graph();
    let (budget, directions) = (Budget::default(), Directions::default());
    let mut follower = Follower::of_model(&model, &directions, &budget).unwrap();
    let run = online(&mut follower, &mut Simulated::new(&model, |_| false, 0), 0, 9, &budget);
    assert_eq!(run.message(), "expected silence, but got `a?`");
}

#[test]
fn a_test_fails_what_it_does_not_list() {
    let test = "0 -a?-> 1 -X !1-> 2; 1 -y-> 9";
    check(test, "0 -a?-> 1 -x!1-> 2", None, "passed");
    check(test, "0 -a?-> 1 -\"X !1\"-> 2", None, "passed");
    check(test, "0 -a?-> 1 -y-> 2", None, "after `y` the test cannot reach pass");
    check(test, "0 -a?-> 1 -X !2-> 2", None, "expected `X !1` or `y`, but got `X !2`");
    check(test, "0 -a?-> 1", None, "expected `X !1` or `y`, but got silence");
}

#[test]
fn a_send_that_races_waits_for_silence() {
    let (test, model) = ("0 -a??-> 1 -x-> 2", "0 -a?-> 1 -x-> 2; 0 -y-> 2; 0 -i-> 3 -a?-> 1");
    check(test, "0 -a?-> 1 -x-> 2", None, "passed");
    check(test, "0 -y-> 2", Some(model), "`y` came before the test could send");
    check(test, "0 -z-> 2", None, "`z` came before the test could send");
    check(test, "0 -z-> 2", Some(model), "expected `y` or silence, but got `z`");
}

#[test]
fn a_model_overrules_a_wrong_test() {
    let (test, model) = ("0 -a?-> 1 -x-> 2", "0 -a?-> 1 -y-> 2");
    check(test, model, Some(model), "the test fails at `y`, but the model allows that");
    check(test, test, Some(model), "expected `y`, but got `x`");
    check(
        test,
        test,
        Some("0 -b?-> 0"),
        "the test would send `a?`, which the model does not allow",
    );
}

#[test]
fn a_complete_graph_is_steered_to_pass_and_its_loops_are_bounded() {
    let test = "0 -a?-> 0 -:DELTA:-> 0 -b?-> 1 -x-> 0; 0 -c?-> 1 -y-> 2";
    check(test, "0 -b?-> 1 -x-> 0 -c?-> 2 -y-> 0", None, "passed");
    check(test, "0 -b?-> 1 -x-> 0 -c?-> 1", None, "the program keeps the test in a loop");
    let waiting = suite(&NaiveGraph::parse("0 -:DELTA:-> 0 -x-> 1"));
    let run = play(&waiting, &NaiveGraph::default(), None, 0);
    assert_eq!((run.reason, run.length), (Reason::Looped, 1));
}

#[test]
fn any_text_stays_text_in_junit() {
    let test = suite(&NaiveGraph::parse("0 -x-> 1"));
    let mut run = play(&test, &NaiveGraph::parse("0 -<\"&\u{1}\u{ffff}]]>y-> 1"), None, 0);
    run.remains.errors = "\0</system-err>".into();
    let mut xml = Vec::new();
    write_junit(&mut xml, "a&b", &[run]).unwrap();
    let xml = String::from_utf8(xml).unwrap();
    assert!(xml.contains(r#"name="a&amp;b" tests="1" failures="1" errors="0""#), "{xml}");
    assert!(xml.contains(r">received &lt;&quot;&amp;\u{1}\u{ffff}]]&gt;y</failure>"), "{xml}");
    assert!(xml.contains(r"<system-err>\u{0}&lt;/system-err&gt;</system-err>"), "{xml}");
}
