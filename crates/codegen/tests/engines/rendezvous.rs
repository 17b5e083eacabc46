//! Matching, passing and negotiating values.

use karri_testkit::cases::{graph, program};

use crate::{check, check_program, engines, joined, naturals};

#[test]
fn offers_must_agree_in_count_sort_and_value() {
    check("a !1; stop || (a !2; b; stop [] a !true; stop [] a !1 !1; stop [] a; stop)", "");
    check("a !1; stop || (a !2; stop [] a ?x : Bool; stop [] a !1; stop)", "0 -A !1-> 1");
}

#[test]
fn values_pass_in_both_directions() {
    check(
        "a !1 ?x : Nat; b !x; stop |[a]| a ?y : Nat !2; c !y; stop",
        "0 -A !1 !2-> 1 -B !2-> 2 -C !1-> 4; 1 -C !1-> 3 -B !2-> 4",
    );
}

#[test]
fn inputs_negotiate_under_all_predicates() {
    check(
        "a ?x : Nat [x gt 1]; stop || a ?y : Nat; stop || a ?z : Nat [z lt 4]; stop",
        "0 -A !2-> 1; 0 -A !3-> 1",
    );
    check(
        "a ?x : Nat ?y : Nat [y lt x]; stop || a !2 ?z : Nat; stop",
        "0 -A !2 !0-> 1; 0 -A !2 !1-> 1",
    );
}

#[test]
fn a_hidden_input_still_takes_each_value() {
    check("hide a in a ?x : Bool; b !x; stop", "0 -i-> 1 -B !TRUE-> 3; 0 -i-> 2 -B !FALSE-> 3");
}

#[test]
fn a_range_limits_open_inputs_but_not_what_a_partner_sends() {
    let program = program("a ?x : Nat; b ?y : Nat; stop |[a]| a !7; stop");
    check_program(&program, &naturals(&program, 1, 2), "0 -A !7-> 1 -B !1-> 2; 1 -B !2-> 2");
}

#[test]
fn a_range_and_a_guard_bound_a_value_together() {
    let program = program("a ?x : Nat [x lt 5]; choice y : Nat [] [y le x] -> b !y; stop");
    // The second range is too large to list, so it is narrowed.
    for high in [9, 1 << 40] {
        let expected = "0 -A !3-> 1 -B !3-> 3; 0 -A !4-> 2 -B !3-> 3; 2 -B !4-> 3";
        check_program(&program, &naturals(&program, 3, high), expected);
    }
}

#[test]
fn a_value_that_only_a_superset_has_causes_no_fault() {
    check(
        "a ?x : Nat [x lt 2]; choice y : Nat [] let z : Nat = x - y in [(y lt 3) and (y le x)] -> b !z; stop",
        "0 -A !0-> 1 -B !0-> 3; 0 -A !1-> 2 -B !0-> 3; 2 -B !1-> 3",
    );
}

#[test]
fn forty_partners_with_three_offers_each_meet_at_once() {
    let partner = |n| format!("(a !0; stop [] a !{}; stop [] a !{}; stop)", 1 + n % 4, 5 + n % 5);
    check(&joined(40, " |[a]| ", partner), "0 -A !0-> 1");
}

#[test]
fn wide_choices_meet_without_trying_every_pair() {
    let side = "(choice n : Nat [] [n lt 100] -> choice m : Nat [] [m lt 100] -> a !n !m; stop)";
    for model in engines(&format!("{side} |[a]| ({side} [] a ?x : Nat !0; b; stop)")) {
        assert_eq!(graph(&*model).successors(0).count(), 100 * 100 + 100);
    }
}
