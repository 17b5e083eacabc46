//! The examples do what their comments and their README say.

use std::collections::BTreeSet;
use std::fs;

use karri::{
    Budget, LabelChange, Loader, Method, Opened, Outcome, Outputs, Question, Relation, Report,
};
use karri_corpus::{graph, in_checkout, open};
use karri_testkit::naive::NaiveGraph;

fn example(file: &str) -> Opened {
    open(&in_checkout("examples").join(file))
}

fn deadlock(file: &str) -> Report {
    example(file).deadlock(&Budget::default(), Outputs::default())
}

fn labels(graph: &NaiveGraph) -> BTreeSet<&str> {
    let steps = (0..graph.state_count()).flat_map(|state| graph.successors(state));
    steps.map(|(label, _)| label).collect()
}

#[test]
fn every_example_has_no_warning_and_the_verdict_in_the_readme() {
    let readme = fs::read_to_string(in_checkout("examples/README.md")).unwrap();
    let names = fs::read_dir(in_checkout("examples")).unwrap();
    let names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let files: Vec<_> = names.filter(|name| name.ends_with(".lotos")).collect();
    assert_eq!(files.len(), readme.matches("\n| `").count(), "one row for each example");
    for file in files {
        let row = readme.lines().find(|line| line.starts_with(&format!("| `{file}`"))).unwrap();
        let claim = if row.ends_with("| yes |") { Outcome::Fails } else { Outcome::Holds };
        let report = deadlock(&file);
        assert!(report.diagnostics.is_empty(), "{file}: {:#?}", report.diagnostics);
        assert_eq!(report.outcome, claim, "{file}: {:?}", report.trace);
    }
}

#[test]
fn the_clerks_deadlock_with_one_account_each() {
    let mut trace = deadlock("bank.lotos").trace.unwrap();
    trace.sort();
    let story = |alice, bob| {
        format!("LOCK !ALICE !{alice}, LOCK !BOB !{bob}, ORDER !ALICE !{alice}, ORDER !BOB !{bob}")
    };
    let stories = [story("CHECKING", "SAVINGS"), story("SAVINGS", "CHECKING")];
    assert!(stories.contains(&trace.join(", ")), "{trace:?}");
}

#[test]
fn the_parallel_sum_has_one_result() {
    let graph = graph(&example("fork-join.lotos"));
    let exits: Vec<_> = labels(&graph).into_iter().filter(|l| l.starts_with("exit")).collect();
    assert_eq!(exits, ["exit !15"]);
}

#[test]
fn a_connection_can_end_in_every_way() {
    let graph = graph(&example("connection.lotos"));
    let labels = labels(&graph);
    for label in [
        "LISTENER !DATA_INDICATION !IMAGE",
        "CALLER !RELEASE_CONFIRM",
        "CALLER !RELEASE_INDICATION !REFUSED",
        "CALLER !RELEASE_INDICATION !NO_ANSWER",
        "LISTENER !RELEASE_INDICATION !BY_USER",
        "LISTENER !RELEASE_INDICATION !NO_ANSWER",
    ] {
        assert!(labels.contains(label), "{label} is not in {labels:#?}");
    }
}

#[test]
fn the_alternating_bit_protocol_is_branching_bisimilar_to_its_service() {
    assert_implements(&graph(&example("abp.lotos")), &graph(&example("abp-service.lotos")));
}

#[test]
fn the_sliding_window_is_branching_bisimilar_to_a_queue() {
    let from = |root: &str| {
        let loader = Loader { root: Some(root.to_string()), ..Loader::default() };
        graph(&loader.open(&in_checkout("examples/sliding-window.lotos")).unwrap())
    };
    assert_implements(&from("Protocol [PUT, GET] (2, 1)"), &from("Service [PUT, GET] (2, nil)"));
}

#[test]
fn without_its_bit_the_protocol_delivers_a_message_twice() {
    let (folder, budget) = (in_checkout("examples"), Budget::default());
    let rules = ["stop-and-wait.ren", "service.hid"];
    let changes = rules.map(|file| LabelChange::of_file(&folder.join(file)).unwrap()).into();
    let [protocol, service] =
        ["stop-and-wait.lotos", "abp-service.lotos"].map(|it| folder.join(it));
    let loader = Loader { changes, ..Loader::default() };
    let [protocol, service] = loader.open_pair([&protocol, &service], [None; 2], &budget).unwrap();
    let question =
        Question { relation: Relation::Branching, is_preorder: false, method: Method::Auto };
    let report = protocol.compare(service, question, &budget, Outputs::default());
    assert!(report.outcome == Outcome::Fails && report.diagnostics.is_empty());
    let story = |m| format!("PUT !{m}, i, GET !{m}, i, i, GET !{m}");
    assert!(["RED", "GREEN", "BLUE"].map(story).contains(&report.trace.unwrap().join(", ")));
}

/// The service is deterministic and has no internal step. So the pairs that the same visible trace
/// reaches are a branching bisimulation iff, in each, the protocol can do after internal steps just
/// what the service can do at once.
fn assert_implements(protocol: &NaiveGraph, service: &NaiveGraph) {
    let pairs = reachable((0, 0), |(state, promise)| {
        let follow = |label| match label {
            "i" => promise,
            _ => service.successors(promise).find(|step| step.0 == label).expect(label).1,
        };
        protocol.successors(state).map(|(label, target)| (target, follow(label))).collect()
    });
    assert_eq!(pairs.len(), protocol.state_count());
    for (state, promise) in pairs {
        let silent = reachable(state, |state| {
            protocol.successors(state).filter(|step| step.0 == "i").map(|step| step.1).collect()
        });
        let steps = silent.into_iter().flat_map(|state| protocol.successors(state));
        let offered: BTreeSet<_> = steps.map(|step| step.0).filter(|&label| label != "i").collect();
        assert_eq!(offered, service.successors(promise).map(|step| step.0).collect());
    }
}

fn reachable<T: Copy + Ord>(start: T, next: impl Fn(T) -> Vec<T>) -> BTreeSet<T> {
    let (mut seen, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(item) = pending.pop() {
        pending.extend(next(item).into_iter().filter(|&found| seen.insert(found)));
    }
    seen
}
