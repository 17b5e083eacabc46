//! Unguarded recursion, and recursion that has no static control.

use karri_lts::{Budget, Model};
use karri_testkit::cases::{call, call_with, graph};
use karri_testkit::naive;

use crate::{check, cut, interpreter};

fn call_exiting(body: &str) -> String {
    format!("(* exit *) P [a, b] where process P [a, b] : exit := {body} endproc")
}

#[test]
fn a_recursion_that_never_repeats_is_cut_at_its_call() {
    let (diagnostic, place) = cut(&call_with(0, "a !n; stop [] P [a, b] (Succ (n))"));
    assert!(diagnostic.message.starts_with("unguarded recursion: `P` keeps"), "{diagnostic:?}");
    assert_eq!(place, "P [a, b] (Succ (n))");
    let growing = "P (nil) where process P (l : List) : noexit := P (cons (0, l)) endproc";
    assert_eq!(cut(growing).1, "P (cons (0, l))");
}

#[test]
fn unguarded_recursion_through_an_operand_is_cut_by_name() {
    let message = |behaviour: String| cut(&behaviour).0.message;
    assert!(message(call("a; stop ||| P [a, b]")).contains("through a parallel operator"));
    assert!(message(call("a; stop [] (P [b, a] ||| b; stop)")).contains("through a parallel"));
    assert!(
        message(call_with(0, "P [a, b] (Succ (n)) ||| a; stop")).contains("through a parallel")
    );
    assert!(message(call_exiting("a; exit [] (P [a, b] >> b; exit)")).contains("left of `>>`"));
    let silent = "exit [] (P [a, b] >> (*! atomic *) b; exit)";
    assert!(message(call_exiting(silent)).contains("left of `>>`"));
    assert!(message(call("P [a, b] [> a; stop")).contains("left of `[>`"));
}

#[test]
fn a_cycle_is_cut_even_if_another_branch_has_already_entered_its_sequel() {
    let (diagnostic, _) =
        cut("(* exit *) P [a] (0) [] P [a] (1) where process P [a] (n : Nat) : exit :=
        (exit [] [n = 1] -> P [a] (n)) >> (*! atomic *) a; exit endproc");
    assert!(diagnostic.message.contains("left of `>>`"));
}

#[test]
fn unguarded_recursion_through_an_operand_that_cannot_move_loses_nothing() {
    check(&call("a; stop [] (P [a, b] || b; stop)"), "0 -A-> 1");
    check(&call("P [a, b] ||| P [b, a]"), "");
}

#[test]
fn a_guard_may_end_recursion_through_a_parallel_operator() {
    let tree = graph(&interpreter(&call_with(
        3,
        "[n = 0] -> a; stop [] [n gt 0] -> (P [a, b] (n - 1) ||| P [a, b] (n - 1))",
    )));
    // Eight independent actions with one label.
    assert_eq!(naive::minimal_size(&tree), (9, 8));
}

#[test]
fn finished_operands_leave_no_trace() {
    check(&call("a; (stop ||| P [b, a])"), "0 -A-> 1 -B-> 0");
    check(&call_exiting("a; (P [a, b] ||| exit) [] exit"), "0 -A-> 0 -exit-> 1");
    check(&call_exiting("a; (stop ||| P [a, b]) [] exit"), "0 -A-> 1 -A-> 1; 0 -exit-> 2");
    check(&call_exiting("a; (P [a, b] >> b; exit)"), "0 -A-> 0");
    check(&call("hide h in (a; h; stop |[h]| h; P [b, a])"), "0 -A-> 1 -i-> 2 -B-> 3 -i-> 0");
}

#[test]
fn a_stopped_operand_still_blocks_its_gates() {
    check(&call("b; stop [] a; (stop |[b]| (a; stop [] b; stop))"), "0 -B-> 2; 0 -A-> 1 -A-> 2");
}

#[test]
fn a_server_that_spawns_a_bounded_number_of_workers_is_finite() {
    check(
        "Server [a, b] || Limit [a, b] (0) where
         process Server [a, b] : noexit := a; (b; stop ||| Server [a, b]) endproc
         process Limit [a, b] (n : Nat) : noexit :=
           [n lt 3] -> a; Limit [a, b] (n + 1) [] [n gt 0] -> b; Limit [a, b] (n - 1) endproc",
        "0 -A-> 1 -A-> 2 -A-> 3 -B-> 2 -B-> 1 -B-> 0",
    );
}

#[test]
fn recursion_on_the_left_of_an_enabling_is_a_stack() {
    check(
        "(* exit *) P [a, b] (2) where process P [a, b] (n : Nat) : exit :=
           [n = 0] -> exit [] [n gt 0] -> a; (P [a, b] (n - 1) >> b !n; exit) endproc",
        "0 -A-> 1 -A-> 2 -i-> 3 -B !1-> 4 -i-> 5 -B !2-> 6 -exit-> 7",
    );
}

#[test]
fn thousands_of_nested_operators_fit_a_small_stack() {
    let nest = |operator: &str| {
        let body =
            format!("[n = 0] -> a; b; stop [] [n gt 0] -> (P [a, b] (before (n)) {operator})");
        call_with(20_000, &body)
    };
    let run = move || {
        check(&nest("|| a; b; stop"), "0 -A-> 1 -B-> 2");
        check(&nest("[> [false] -> stop"), "0 -A-> 1 -B-> 2");
        let (model, budget) = (interpreter(&nest("|| a; b; stop")), Budget::default());
        let steps = model.explain(&model.initial(&budget).unwrap(), &budget).unwrap().steps;
        assert_eq!(steps[0].actions.len(), 20_001);
    };
    std::thread::Builder::new().stack_size(512 << 10).spawn(run).unwrap().join().unwrap();
}

#[test]
fn copies_of_a_process_behave_as_the_processes_written_out() {
    for worker in
        ["b; a; stop", "(b; exit [] i; a; exit)", "b ?x : Bool; a !x; exit", "(exit [] b; stop)"]
    {
        for start in ["a; (W ||| REST)", "a; (REST ||| W)"] {
            let start = start.replace('W', worker);
            let spawner = format!(
                "[n = 0] -> exit [] [n gt 0] -> {}",
                start.replace("REST", "Q [a, b] (n - 1)")
            );
            let written_out =
                (0..4).fold("exit".to_string(), |rest, _| start.replace("REST", &rest));
            let [counted, plain] = [spawner, written_out].map(|body| {
                let process = format!("process Q [a, b] (n : Nat) : exit := {body} endproc");
                graph(&interpreter(&format!("(Q [a, b] (4) >> c; stop) where {process}")))
            });
            assert_eq!(naive::difference(&counted, &plain), None, "{start}");
            assert!(counted.state_count() <= plain.state_count());
        }
    }
}

#[test]
fn starting_the_same_process_without_end_keeps_states_small() {
    let (model, budget) = (interpreter(&call("a; (b; stop ||| P [a, b])")), Budget::default());
    let mut state = model.initial(&budget).unwrap();
    for started in 0..1000 {
        let steps = model.explain(&state, &budget).unwrap().steps;
        assert_eq!((steps.len(), state.len()), (1 + started.min(1), 1));
        state = steps.into_iter().find(|step| step.unhidden == "A").unwrap().target;
    }
}
