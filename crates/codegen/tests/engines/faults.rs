//! When a failed evaluation counts, and what is said of it.

use std::sync::atomic::Ordering;

use karri_lts::{Budget, Halt, Limit, Model};
use karri_network::Optimisations;
use karri_testkit::cases::{halt, program};

use crate::{FUSED, check, compile, engines, naturals};

#[test]
fn a_failing_data_step_makes_the_target_faulty() {
    let expected = "0 -A-> 1; 1 fault";
    check("a; [before (0) = 0] -> b; stop", expected);
    check("a; let unused : Nat = before (0) in stop", expected);
    check("a; P (before (0)) where process P (unused : Nat) : noexit := stop endproc", expected);
    check("a; (b; stop [] [before (0) = 0] -> stop)", expected);
    check("a; (b; stop [> [before (0) = 0] -> stop)", expected);
    check("a; (stop || [before (0) = 0] -> b; stop)", expected);
    check("a; exit (before (0)) >> (*! atomic *) accept n : Nat in stop", expected);
    check("a; choice n : Nat [] b; stop", expected);
}

#[test]
fn what_follows_an_enabling_step_fails_only_after_it() {
    check("exit >> [before (0) = 0] -> stop", "0 -i-> 1; 1 fault");
}

#[test]
fn a_failing_offer_counts_only_when_all_partners_are_ready() {
    check("a !before (0); stop |[a]| b; a ?x : Nat; stop", "0 -B-> 1; 1 fault");
    check("a !before (0); stop |[a]| a !true; stop", "");
    check("exit (before (0)) ||| stop", "");
    check("(hide a in a !before (0); stop) || stop", "0 fault");
}

#[test]
fn a_refuted_rendezvous_has_no_fault() {
    check("a !before (0) !1; stop || a !0 !2; stop", "");
    check("a !before (0); stop || a !1; stop || a !2; stop", "");
    check("a !1 [before (0) = 0]; stop || a ?x : Nat [x = 2]; stop", "");
    check("a !before (0); stop || a ?x : Nat [x = 2]; stop || a !1; stop", "");
    check(
        "a ?x : Nat [before (x) lt 1]; stop || a ?y : Nat [(y gt 0) and (y lt 3)]; stop",
        "0 -A !1-> 1",
    );
    check("a !before (0) ?x : Bool; stop || a !1 ?y : Bool [y and not (y)]; stop", "");
}

#[test]
fn a_predicate_cannot_refute_a_value_that_failed() {
    check("a !before (0); stop || a ?x : Nat [false]; stop", "0 fault");
    check("a !before (0); stop || a !1; stop", "0 fault");
}

#[test]
fn an_unbounded_input_is_a_fault_only_of_a_complete_rendezvous() {
    check("a ?x : Nat; stop |[a]| b; a ?y : Nat; stop", "0 -B-> 1; 1 fault");
    check("a ?x : Nat !1; stop || a ?y : Nat !2; stop", "");
}

#[test]
fn a_missing_equation_is_named_with_its_step() {
    let behaviour = "b; stop ||| a !before (0); c; stop";
    for model in engines(behaviour) {
        let (halt, place) = halt(&*model, behaviour, &Budget::default());
        let Halt::Fault(diagnostic) = halt else { panic!("{halt:?}") };
        assert_eq!(diagnostic.message, "no equation applies to `before (0)`");
        assert_eq!(place, "a !before (0)");
    }
}

#[test]
fn an_endless_rewrite_cuts_the_state_that_needs_it() {
    let budget = Budget { max_rewrites: Some(10_000), ..Budget::default() };
    for model in engines("a; (b; stop [] [forever (0) = 0] -> stop)") {
        let steps = model.explain(&model.initial(&budget).unwrap(), &budget).unwrap().steps;
        assert!(matches!(model.explain(&steps[0].target, &budget), Err(Halt::Cut(Limit::Step(_)))));
    }
}

#[test]
fn an_endless_rewrite_counts_even_if_its_value_is_unused() {
    let budget = Budget { max_rewrites: Some(10_000), ..Budget::default() };
    let behaviour = "let unused : Nat = forever (0) in a; stop";
    for model in engines(behaviour) {
        assert!(matches!(halt(&*model, behaviour, &budget).0, Halt::Cut(Limit::Step(_))));
    }
}

#[test]
fn a_wide_state_heeds_the_budget() {
    let wide = "a ?x : Nat ?y : Nat [(x lt 90) and (y lt 90)]; stop";
    let small = Budget { max_memory: 100_000, ..Budget::default() };
    for model in engines(wide) {
        assert_eq!(halt(&*model, wide, &small).0, Halt::Cut(Limit::Memory));
        let budget = Budget::default();
        let initial = model.initial(&budget).unwrap();
        budget.interrupt.store(true, Ordering::Relaxed);
        assert_eq!(model.explain(&initial, &budget), Err(Halt::Cut(Limit::Interrupt)));
    }
}

#[test]
fn an_enumeration_that_accepts_nothing_heeds_the_budget() {
    let program = program("a ?x : Nat [x gt 5000]; stop");
    let model = compile(&program, &naturals(&program, 0, 5000), Optimisations::default(), FUSED);
    let budget = Budget::default();
    let initial = model.initial(&budget).unwrap();
    budget.interrupt.store(true, Ordering::Relaxed);
    assert_eq!(model.explain(&initial, &budget), Err(Halt::Cut(Limit::Interrupt)));
}
