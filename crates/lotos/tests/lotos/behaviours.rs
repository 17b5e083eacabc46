//! Each operator, its precedence and its scoping, against traces worked out from the rules.

use crate::support::{specification, text};

#[track_caller]
fn check(behaviour: &str, traces: &str) {
    assert_eq!(specification("library NATURAL endlib", behaviour).traces(), traces);
}

#[test]
fn operators_bind_from_prefix_to_enabling() {
    check("a; b; stop [] c; stop", "A; B | C");
    check("[false] -> a; stop [] b; stop", "B");
    check("a; stop [] b; stop ||| c; stop", "A; C | B; C | C; A | C; B");
    check("a; stop || a; stop [> b; stop", "A; B | B");
    check("a; exit [> b; exit >> c; stop", "A; B; i; C | A; i; C | B; i; C");
}

#[test]
fn parallel_operators_group_to_the_right() {
    check("a; stop |[a]| a; stop ||| a; stop", "A");
    check("a; stop ||| a; stop |[a]| a; stop", "A; A");
}

#[test]
fn binders_reach_as_far_right_as_they_can() {
    check("a; hide a in a; stop [] b; stop", "A; B | A; i");
    check("(hide a in a; stop) [] a; stop", "A | i");
    check("let x : Nat = 1 in a !x; exit >> b !x; stop", "A !1; i; B !1");
}

#[test]
fn a_bracket_after_a_name_is_a_predicate_or_a_gate_list() {
    let p = "where process P [g] : noexit := g; stop endproc";
    check(&format!("a [true]; P [b] {p}"), "A; B");
    check(&format!("P [a]|||P [a]|[a]|[true]->P[a]||P[a] {p}"), "A; A");
}

#[test]
fn let_binds_simultaneously() {
    check(
        "let x : Nat = 1, y, z : Nat = 2 in let x : Nat = y, y : Nat = x in a !x !y !z; stop",
        "A !2 !1 !2",
    );
}

#[test]
fn offers_do_not_see_their_neighbours() {
    check("let x : Nat = 7 in a ?x : Nat !x [x lt 2]; b !x; stop", "A !0 !7; B !0 | A !1 !7; B !1");
    check("a ?x, y : Bool !3 ?z : Bool [(x and not (y)) and z]; stop", "A !TRUE !FALSE !3 !TRUE");
}

#[test]
fn choice_and_par_range_over_values_and_gates() {
    check("choice x, y : Bool [] [x = y] -> a !x; stop", "A !FALSE | A !TRUE");
    check("choice g in [a, b], h in [c] [] g; h; stop", "A; C | B; C");
    check("choice g, h in [a, b] [] g; h; stop", "A; A | A; B | B; A | B; B");
    check("par g in [a, b] |[c]| g; c; stop", "A; B; C | B; A; C");
}

#[test]
fn relabelling_comes_after_synchronisation() {
    check("choice g in [a] [] (g; stop || a; stop)", "");
}

#[test]
fn exits_meet_and_pass_values() {
    check(
        "exit (1, any Bool) ||| exit (any Nat, true) >> accept n : Nat, t : Bool in a !n !t; exit",
        "i; A !1 !TRUE; exit",
    );
    check(
        "exit (1) >> accept x : Nat in exit (2) >> accept y : Nat in a !x !y; stop",
        "i; i; A !1 !2",
    );
    check("a; exit >> (*! atomic *) b; exit (*! ATOMIC *) >> c; stop", "A; B; C");
}

#[test]
fn an_exit_takes_its_sorts_from_what_accepts_it() {
    let project =
        specification("library INTEGER endlib", "exit (1) >> accept x : Int in a !x; stop");
    assert_eq!(project.traces(), "i; A !+1");
}

#[test]
fn what_never_exits_fits_any_functionality() {
    check("P [a] >> b; stop where process P [g] : exit := g; stop endproc", "A");
    check("P where process P : noexit := exit ||| stop endproc", "");
}

#[test]
fn inner_definitions_hide_outer_ones() {
    check(
        "P [a] [] Q [b] where
         type Outer is sorts T opns c : -> T endtype
         process P [g] : noexit := g !c; Q [g] where
           type Inner is sorts T opns d, c : -> T eqns ofsort T c = d endtype
           process Q [g] : noexit := g ?x : T; R [g] endproc
         endproc
         process Q [g] : noexit := g ?x : T; stop endproc
         process R [g] : noexit := g; stop endproc",
        "A !D; A !D; A | B !C",
    );
}

#[test]
fn i_is_reserved_only_as_a_gate() {
    check("let i : Nat = 3 in i; a !i; stop", "i; A !3");
}

#[test]
fn a_root_names_any_process_with_or_without_gates() {
    let project = text(
        "specification S [a] (n : Nat) : noexit library NATURAL endlib behaviour a !n; stop where
         process P [x, y] (n : Nat) : noexit := x !n; y; stop where
           process Inner [z] : exit := z; exit endproc
         endproc endspec",
    );
    assert_eq!(project.root("P [put, get] (12)").traces(), "PUT !12; GET");
    assert_eq!(project.root("p [g, g] (2 + 3)").traces(), "G !5; G");
    assert_eq!(project.root("P (0)").traces(), "X !0; Y");
    assert_eq!(project.root("Inner").traces(), "Z; exit");
    assert_eq!(project.root("S (4)").traces(), "A !4");
}
