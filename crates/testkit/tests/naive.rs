//! The naive twins, on graphs whose answers are in every textbook.

use karri_testkit::naive::{NaiveGraph, difference, minimal_size, strongly_bisimilar};

fn differ(left: &str, right: &str) -> Option<String> {
    let (left, right) = (NaiveGraph::parse(left), NaiveGraph::parse(right));
    let found = difference(&left, &right);
    assert_eq!(found.is_none(), strongly_bisimilar(&left, &right));
    found
}

#[test]
fn an_unrolled_loop_is_bisimilar_to_the_loop() {
    assert_eq!(differ("0 -A-> 0", "0 -A-> 1 -A-> 2 -A-> 1"), None);
}

#[test]
fn the_moment_of_a_choice_matters() {
    let found = differ("0 -A-> 1 -B-> 2; 1 -C-> 2", "0 -A-> 1 -B-> 3; 0 -A-> 2 -C-> 3");
    assert_eq!(found.unwrap(), r#"after ["A"], only the first graph can do `C`"#);
}

#[test]
fn a_fault_is_not_a_deadlock() {
    let found = differ("0 -A-> 1", "0 -A-> 1; 1 fault");
    assert_eq!(found.unwrap(), r#"after ["A"], only the second graph is faulty"#);
    assert!(differ("", "0 fault").is_some());
    assert_eq!(differ("0 fault", "0 fault"), None);
}

#[test]
fn a_ring_shrinks_to_its_period() {
    let ring = (0..60).map(|state| (state, ["A", "A", "B"][state % 3], (state + 1) % 60));
    assert_eq!(minimal_size(&NaiveGraph::from_transitions(ring)), (3, 3));
}

#[test]
fn the_written_form_reads_back_without_duplicates() {
    let graph =
        NaiveGraph::parse("0 -G !-1 !P (2, RED)-> 1 -i-> 0; 1 -i-> 0\n1 -exit-> 2; 2 fault");
    assert_eq!(graph.to_string(), "0 -G !-1 !P (2, RED)-> 1\n1 -i-> 0\n1 -exit-> 2\n2 fault\n");
}
