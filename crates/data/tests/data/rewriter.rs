//! Rewriting: the order of equations, failures and limits.

use std::sync::atomic::Ordering;

use karri_data::{Arithmetic, Failure, MAX_NUMBER, Rewriter, Signature, Value};
use karri_lts::{Budget, Limit};

use crate::{load, operation};

fn signature() -> Signature {
    load(
        "library NaturalNumber endlib
        type T is NaturalNumber
          sorts List
          opns nil (*! constructor *) : -> List
               cons (*! constructor *) : Nat, List -> List
               upto : Nat -> List
               grow : List -> List
               count : List -> Nat
               classify, strict, first : Nat, Nat -> Nat
               half, down, next, spin, sink, total : Nat -> Nat
          eqns forall m, n : Nat, q : List
            ofsort List
              upto (0) = nil;
              upto (Succ (n)) = cons (n, upto (n));
              grow (q) = grow (cons (0, q));
            ofsort Nat
              count (nil) = 0;
              count (cons (n, q)) = Succ (count (q));
              total (n) = count (upto (n));
              classify (n, n) = 0;
              m gt 0, half (n) = m => classify (m, Succ (n)) = Succ (0);
              classify (m, n) = Succ (Succ (0));
              first (m, n) = m;
              strict (m, n) = first (m, half (n));
              half (0) = 0;
              half (Succ (Succ (n))) = Succ (half (n));
              down (0) = 0;
              down (Succ (n)) = down (n);
              next (n) = Succ (n);
              spin (n) = spin (n);
              sink (n) = Succ (sink (n));
        endtype",
    )
}

fn call(signature: &Signature, name: &str, numbers: &[u64]) -> Result<Value, Failure> {
    let arguments = numbers.iter().copied().map(Value::Number).collect();
    Rewriter::new(signature, &Budget::default()).call(operation(signature, name), arguments)
}

#[test]
fn first_equation_whose_patterns_and_premises_hold_wins() {
    let signature = signature();
    // At (0, 2) the second premise would fail, were it evaluated.
    for (m, n, class) in [(3, 3, 0), (2, 5, 1), (3, 5, 2), (0, 2, 2), (1, 0, 2)] {
        assert_eq!(call(&signature, "classify", &[m, n]), Ok(Value::Number(class)), "{m} {n}");
    }
}

#[test]
fn unused_argument_still_fails_and_names_the_innermost_call() {
    let signature = signature();
    let failure = Failure::NoEquation(operation(&signature, "half"), vec![Value::Number(1)]);
    assert_eq!(call(&signature, "strict", &[0, 7]), Err(failure));
}

#[test]
fn numeral_never_wraps() {
    let signature = signature();
    assert_eq!(call(&signature, "next", &[MAX_NUMBER - 1]), Ok(Value::Number(MAX_NUMBER)));
    assert!(matches!(call(&signature, "next", &[MAX_NUMBER]), Err(Failure::Overflow(_))));
}

#[test]
fn list_of_a_million_items_is_built_and_counted() {
    assert_eq!(call(&signature(), "total", &[1_000_000]), Ok(Value::Number(1_000_000)));
}

#[test]
fn tail_calls_outrun_the_depth_that_stops_other_recursions() {
    let signature = signature();
    assert_eq!(call(&signature, "down", &[13_000_000]), Ok(Value::Number(0)));
    assert_eq!(
        call(&signature, "sink", &[0]),
        Err(Failure::TooDeep(operation(&signature, "sink")))
    );
}

#[test]
fn endless_rewrite_runs_out_of_fuel_and_leaves_the_rewriter_usable() {
    let signature = signature();
    let [spin, grow, down, nil] = ["spin", "grow", "down", "nil"].map(|n| operation(&signature, n));
    let budget = Budget { max_rewrites: Some(100_000), ..Budget::default() };
    let mut rewriter = Rewriter::new(&signature, &budget);
    assert_eq!(rewriter.call(spin, vec![Value::Number(0)]), Err(Failure::Endless(spin, 100_000)));
    rewriter.refuel(500);
    assert_eq!(rewriter.call(grow, vec![Value::Constant(nil)]), Err(Failure::Endless(grow, 500)));
    rewriter.refuel(10);
    assert_eq!(rewriter.call(down, vec![Value::Number(9)]), Ok(Value::Number(0)));
    assert_eq!(rewriter.call(down, vec![Value::Number(0)]), Err(Failure::Endless(down, 10)));
}

#[test]
fn interrupt_stops_a_rewrite() {
    let (signature, budget) = (signature(), Budget::default());
    budget.interrupt.store(true, Ordering::Relaxed);
    let spin = operation(&signature, "spin");
    let result = Rewriter::new(&signature, &budget).call(spin, vec![Value::Number(0)]);
    assert_eq!(result, Err(Failure::Budget(Limit::Interrupt)));
}

#[test]
fn recognised_arithmetic_takes_one_step_and_agrees_with_the_equations() {
    let signature = load("library Natural endlib");
    let (arithmetic, budget) = (Arithmetic::recognise(&signature), Budget::default());
    let quick = |id, a, b| {
        let mut rewriter = Rewriter::new(&signature, &budget).with_arithmetic(&arithmetic);
        rewriter.call(id, vec![Value::Number(a), Value::Number(b)])
    };
    for id in signature.operations.keys().filter(|id| arithmetic.get(*id).is_some()) {
        for (a, b) in (0..5).flat_map(|a| (0..5).map(move |b| (a, b))) {
            let arguments = vec![Value::Number(a), Value::Number(b)];
            assert_eq!(quick(id, a, b), Rewriter::new(&signature, &budget).call(id, arguments));
        }
    }
    let times = operation(&signature, "*");
    assert_eq!(quick(times, 1 << 31, 1 << 31), Ok(Value::Number(1 << 62)));
    assert_eq!(quick(times, 1 << 31, 1 << 32), Err(Failure::Overflow(times)));
}

#[test]
fn a_recursive_call_that_is_written_twice_is_computed_once() {
    let plain = load(
        "library Natural endlib type T is Natural opns f : Nat, Nat -> Nat  one : Nat -> Nat
         eqns forall m, n : Nat ofsort Nat
           f (0, m) = Succ (m);
           f (Succ (n), m) = f (n, f (n, m) mod 3) + (f (n, m) * f (n, f (n, m) mod 3)) mod 7;
           one (0) = 1;
           one (Succ (n)) = one (n) * one (n) endtype",
    );
    let mut shared = plain.clone();
    shared.share_repeated_calls();
    let budget = Budget::default();
    let call = |signature, name, numbers: &[u64]| {
        let arguments = numbers.iter().copied().map(Value::Number).collect();
        Rewriter::new(signature, &budget).call(operation(&plain, name), arguments).unwrap()
    };
    for (n, m) in (0..5).flat_map(|n| (0..5).map(move |m| (n, m))) {
        assert_eq!(call(&shared, "f", &[n, m]), call(&plain, "f", &[n, m]));
    }
    assert_eq!(call(&shared, "one", &[1000]), Value::Number(1));
}
