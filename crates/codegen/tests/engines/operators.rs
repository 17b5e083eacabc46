//! Each operator's rules.

use crate::check;

#[test]
fn an_internal_step_resolves_a_choice() {
    check("a; stop [] i; b; stop", "0 -A-> 2; 0 -i-> 1 -B-> 2");
}

#[test]
fn internal_steps_never_synchronise() {
    check("i; a; stop || i; a; stop", "0 -i-> 1 -i-> 2 -A-> 3");
    check("(hide a in a; b; stop) |[a]| a; stop", "0 -i-> 1 -B-> 2");
}

#[test]
fn both_sides_exit_together() {
    check("(* exit *) a; exit ||| exit", "0 -A-> 1 -exit-> 2");
    check("a; exit ||| stop", "0 -A-> 1");
    check(
        "(* exit (Nat, Bool) *) exit (1, any Bool) ||| exit (any Nat, true)",
        "0 -exit !1 !TRUE-> 1",
    );
    check("(* exit (Nat) *) exit (1) ||| exit (2)", "");
}

#[test]
fn enabling_is_an_internal_step_that_passes_values() {
    check(
        "let n : Nat = 2 in (exit (any Bool) >> accept x : Bool in a !x !n; stop)",
        "0 -i-> 1 -A !TRUE !2-> 3; 0 -i-> 2 -A !FALSE !2-> 3",
    );
}

#[test]
fn a_silent_enabling_commits_only_with_the_next_action() {
    check("(exit [] a; stop) >> (*! atomic *) b; stop", "0 -A-> 1; 0 -B-> 1");
}

#[test]
fn an_exit_ends_the_disabler() {
    check("(* exit *) a; exit [> b; stop", "0 -A-> 1 -exit-> 2; 0 -B-> 2; 1 -B-> 2");
    check("(* exit *) a; stop [> exit", "0 -A-> 1 -exit-> 2; 0 -exit-> 2");
}

#[test]
fn variables_are_bound_simultaneously() {
    check(
        "let x : Nat = 1, y : Nat = 2 in let x : Nat = y, y : Nat = x in a !x !y; stop",
        "0 -A !2 !1-> 1",
    );
}

#[test]
fn relabelling_comes_after_synchronisation() {
    check(
        "Q [a, a] where process Q [x, y] : noexit := x; y; stop |[x]| x; y; stop endproc",
        "0 -A-> 1 -A-> 2 -A-> 3",
    );
}

#[test]
fn a_hidden_gate_captures_no_actual_gate() {
    check(
        "P [a, b] where process P [x, y] : noexit := hide h in x; P [h, x] [] y; stop endproc",
        "0 -A-> 1 -i-> 2 -i-> 2; 0 -B-> 3; 1 -A-> 3; 2 -i-> 3",
    );
}

#[test]
fn choice_and_par_range_over_gates() {
    check("choice g in [a, b] [] g; g; stop", "0 -A-> 1 -A-> 3; 0 -B-> 2 -B-> 3");
    check("par g in [a, b] |[c]| g; c; stop", "0 -A-> 1 -B-> 3 -C-> 4; 0 -B-> 2 -A-> 3");
}

#[test]
fn guards_bound_a_choice_over_numbers() {
    let two = "0 -A !0-> 1; 0 -A !1-> 1";
    check("choice n : Nat [] [n lt 2] -> a !n; stop", two);
    check("choice n : Nat [] a !n [n lt 2]; stop", two);
    check("choice n : Nat [] ([n = 0] -> a !n; stop [] stop [] [n = 1] -> a !n; stop)", two);
    check("choice n : Nat [] hide b in let m : Nat = Succ (n) in [m lt 3] -> a !n; stop", two);
    check(
        "let top : Nat = 2 in choice n : Nat [] choice x : Bool [] [x] -> [n lt top] -> a !n; stop",
        two,
    );
    check("choice n : Nat [] a ?x : Bool [x and (n lt 2)]; stop", "0 fault");
    check("choice n : Nat [] ([n lt 2] -> a; stop [] b; stop)", "0 fault");
}
