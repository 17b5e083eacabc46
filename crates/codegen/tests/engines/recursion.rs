//! Unguarded recursion with static control.

use karri_lts::{Budget, Halt, Limit};
use karri_testkit::cases::{call, call_with, halt};

use crate::{check, check_large, engines};

#[test]
fn unguarded_tail_recursion_means_its_least_fixed_point() {
    check(&call("P [a, b]"), "");
    check(&call("P [a, b] [] a; stop"), "0 -A-> 1");
    check(&call("a; stop [] P [b, a]"), "0 -A-> 1; 0 -B-> 1");
    check(&call("a; stop [] hide h in P [b, h]"), "0 -A-> 1; 0 -B-> 1; 0 -i-> 1");
    check(&call("a; stop [> P [a, b]"), "0 -A-> 0");
    check(
        &call_with(1, "a !n; stop [] [n lt 3] -> P [a, b] (n + 1)"),
        "0 -A !1-> 1; 0 -A !2-> 1; 0 -A !3-> 1",
    );
}

#[test]
fn a_silent_loop_may_change_data_and_come_back() {
    check(&call_with(0, "P [a, b] ((n + 1) mod 7)"), "");
    check(
        &call_with(
            0,
            "(exit ((n + 1) mod 3) [] a !n; stop) >> (*! atomic *) accept m : Nat in P [a, b] (m)",
        ),
        "0 -A !0-> 1; 0 -A !1-> 1; 0 -A !2-> 1",
    );
}

#[test]
fn a_long_silent_chain_needs_no_stack() {
    check_large(
        &call_with(100_000, "[n = 0] -> a; stop [] [n gt 0] -> P [a, b] (before (n))"),
        "0 -A-> 1",
    );
    let silent =
        "[n = 0] -> a; stop [] [n gt 0] -> ((exit [] exit) >> (*! atomic *) P [a, b] (before (n)))";
    check_large(&call_with(100_000, silent), "0 -A-> 1");
}

#[test]
fn a_recursion_that_never_repeats_is_cut() {
    let budget = Budget { max_rewrites: Some(10_000), ..Budget::default() };
    for body in ["P [a, b] (Succ (n))", "a !n; stop [] P [a, b] (Succ (n))"] {
        let behaviour = call_with(0, body);
        for model in engines(&behaviour) {
            assert!(matches!(halt(&*model, &behaviour, &budget).0, Halt::Cut(Limit::Step(_))));
        }
    }
}
