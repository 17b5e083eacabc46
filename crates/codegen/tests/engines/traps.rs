//! The places where a compiler of process calculi is most likely to go wrong.

use karri_data::{Domains, VariableId};
use karri_process::{Behaviour, Offer};
use karri_testkit::cases::{call, call_with, program};

use crate::{check, check_program};

/// As [`check`], but what binds `again` assigns `x` instead, which LOTOS cannot say.
#[track_caller]
fn check_assigning(behaviour: &str, expected: &str) {
    let mut program = program(behaviour);
    let [again, x] = ["again", "x"].map(|name| {
        program.variables.iter().find(|(_, variable)| variable.name == name).unwrap().0
    });
    for node in program.behaviours.values_mut() {
        let bound: Option<&mut VariableId> = match &mut node.behaviour {
            Behaviour::Assign { assignments, .. } => assignments.last_mut().map(|pair| &mut pair.0),
            Behaviour::Action(action) => match action.offers.last_mut() {
                Some(Offer::Receive(variable)) => Some(variable),
                _ => None,
            },
            _ => None,
        };
        bound.into_iter().filter(|bound| **bound == again).for_each(|bound| *bound = x);
    }
    check_program(&program, &Domains::default(), expected);
}

#[test]
fn an_epsilon_step_never_commits_alone() {
    check(
        "(a; stop [] (b; stop ||| c; stop)) ||| d; stop",
        "0 -A-> 1; 0 -B-> 2 -C-> 1; 0 -C-> 3 -B-> 1
         4 -A-> 5; 4 -B-> 6 -C-> 5; 4 -C-> 7 -B-> 5
         0 -D-> 4; 1 -D-> 5; 2 -D-> 6; 3 -D-> 7",
    );
    check("a; stop [] (b; stop || c; stop)", "0 -A-> 1");
    check("a; stop [> (b; stop || c; stop)", "0 -A-> 1");
}

#[test]
fn epsilon_steps_of_several_partners_commit_together() {
    check(
        "(b; stop [] (a; stop || a; stop)) |[a]| (c; stop [] (a; stop || a; stop))",
        "0 -A-> 3; 0 -B-> 1 -C-> 3; 0 -C-> 2 -B-> 3",
    );
    check(
        "((exit ||| exit) >> (*! atomic *) a; stop) || ((exit [> b; exit) >> (*! atomic *) a; stop)",
        "0 -A-> 1",
    );
}

#[test]
fn an_epsilon_step_works_on_a_private_copy_of_the_variables() {
    check(
        &call_with(0, "a !n; stop [] [n lt 1] -> P [a, b] (n + 1) [] b !n; stop"),
        "0 -A !0-> 1; 0 -A !1-> 1; 0 -B !0-> 1; 0 -B !1-> 1",
    );
}

#[test]
fn an_epsilon_step_runs_early_only_if_it_removes_no_alternative() {
    check("a; choice x : Bool [] b !x; stop", "0 -A-> 1 -B !TRUE-> 2; 1 -B !FALSE-> 2");
    check("a; ([true] -> b; stop [] [true] -> c; stop)", "0 -A-> 1 -B-> 2; 1 -C-> 2");
}

#[test]
fn a_loop_within_a_step_is_detected() {
    check(&format!("a; {}", call_with(0, "P [a, b] ((n + 1) mod 1000)")), "0 -A-> 1");
    check(&call_with(0, "[n = 2] -> a; stop [] P [a, b] ((n + 1) mod 5)"), "0 -A-> 1");
}

#[test]
fn a_silent_end_of_a_disabled_body_offers_both_the_disabler_and_the_sequel() {
    check(
        "(a; exit [> b; exit) >> (*! atomic *) c; stop",
        "0 -A-> 1 -B-> 2 -C-> 3; 0 -B-> 2; 1 -C-> 3",
    );
}

#[test]
fn a_variable_is_reset_only_when_it_is_dead_in_every_unit() {
    check(
        "c ?x : Bool; (a !x; stop ||| b !x; stop)",
        "0 -C !TRUE-> 1 -A !TRUE-> 2 -B !TRUE-> 7; 1 -B !TRUE-> 3 -A !TRUE-> 7
         0 -C !FALSE-> 4 -A !FALSE-> 5 -B !FALSE-> 7; 4 -B !FALSE-> 6 -A !FALSE-> 7",
    );
}

#[test]
fn a_pending_disabler_keeps_its_variables() {
    check(
        "a ?x : Bool; (b; stop [> c !x; stop)",
        "0 -A !TRUE-> 1 -B-> 2 -C !TRUE-> 5; 1 -C !TRUE-> 5
         0 -A !FALSE-> 3 -B-> 4 -C !FALSE-> 5; 3 -C !FALSE-> 5",
    );
}

#[test]
fn parameters_are_assigned_simultaneously() {
    check(
        "P [a] (1, 2) where process P [g] (x, y : Nat) : noexit := g !x; P [g] (y, x) endproc",
        "0 -A !1-> 1 -A !2-> 0",
    );
}

#[test]
fn a_copy_does_not_follow_a_later_change_of_its_original() {
    let copied = "a ?x : Nat [x lt 1]; let copy : Nat = x in";
    check_assigning(
        &format!("{copied} let again : Nat = x + 1 in b !copy !x; stop"),
        "0 -A !0-> 1 -B !0 !1-> 2",
    );
    check_assigning(
        &format!("{copied} b !x ?again : Nat [x = copy + 1]; stop"),
        "0 -A !0-> 1 -B !0 !1-> 2",
    );
}

#[test]
fn futures_that_pass_on_their_variables_differently_are_not_shared() {
    let inputs = "?x : Nat ?y : Nat [(x eq 0) and (y eq 1)]";
    check(
        &format!("a {inputs}; c !x; d !x !y; stop [] b {inputs}; c !x; d !y !x; stop"),
        "0 -A !0 !1-> 1 -C !0-> 2 -D !0 !1-> 5; 0 -B !0 !1-> 3 -C !0-> 4 -D !1 !0-> 5",
    );
}

#[test]
fn no_optimisation_removes_a_fault() {
    check("a ?x : Nat [x lt 1]; let unused : Nat = before (x) in b; stop", "0 -A !0-> 1; 1 fault");
    check("stop || [before (0) = 0] -> b; stop", "0 fault");
    check("hide h in h !before (0); stop", "0 fault");
    check("a; let unused : Nat = Succ (9223372036854775807) in stop", "0 -A-> 1; 1 fault");
    check("a; stop [] ((exit ||| exit) >> (*! atomic *) [before (0) = 0] -> stop)", "0 fault");
}

#[test]
fn no_optimisation_adds_a_fault() {
    check("a ?x : Nat [x lt 1]; [x gt 0] -> b !before (0); stop", "0 -A !0-> 1");
    check("stop || a; [before (0) = 0] -> stop", "");
    check(
        "a ?x : Bool; stop [] [false] -> [before (0) = 0] -> stop",
        "0 -A !TRUE-> 1; 0 -A !FALSE-> 1",
    );
}

#[test]
fn one_gate_passed_twice_does_not_meet_itself() {
    check("Q [a, a] where process Q [x, y] : noexit := x; stop || y; stop endproc", "");
}

#[test]
fn each_round_of_a_recursion_hides_a_gate_of_its_own() {
    check(&call("hide h in (a; P [h, a] [] (b; stop || h; stop))"), "0 -A-> 1 -i-> 1");
}
