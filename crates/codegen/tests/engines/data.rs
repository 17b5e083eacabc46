//! Values at the edges of their machine forms, and the heap and stack of generated code.

use karri_codegen::NativeModel;
use karri_data::Domains;
use karri_lts::{Budget, Halt, Limit, Model};
use karri_network::Optimisations;
use karri_process::Program;
use karri_testkit::cases::{self, call_with, size};
use karri_testkit::naive::{self, NaiveGraph};

use crate::{FUSED, UNMERGED, check, check_program, compile, joined};

const TYPES: &str = "type More is Extra
    sorts Tree, Bits, Never, Maybe, Octet, Wide
    opns leaf (*! constructor *) : -> Tree
         node (*! constructor *) : Tree, Nat, Tree -> Tree
         none (*! constructor *) : -> Bits
         bit (*! constructor *) : Bool, Bits -> Bits
         again (*! constructor *) : Never -> Never
         nothing (*! constructor *) : -> Maybe
         just (*! constructor *) : Never -> Maybe
         octet (*! constructor *) : Bool, Bool, Bool, Bool, Bool, Bool, Bool, Bool -> Octet
         wide (*! constructor *) : Octet, Octet, Octet, Octet, Octet, Octet, Octet, Octet -> Wide
         all : Bool -> Octet
         turn : Wide -> Wide
         grow, bush : Nat -> Tree
         left, twice : Tree -> Tree
         snoc : Bits, Bool -> Bits
         tail : Bits -> Bits
         count : Bits -> Nat
         sum : List -> Nat
         ping, pong : Nat, List -> List
         onto : List, List -> List
         swell : List -> List
    eqns forall n, m : Nat, l, k : List, t, u : Tree, x, y : Bool, s : Bits, o1, o2, o3, o4, o5, o6, o7, o8 : Octet
      ofsort Octet all (x) = octet (x, x, x, x, x, x, x, x);
      ofsort Wide turn (wide (o1, o2, o3, o4, o5, o6, o7, o8)) = wide (o2, o3, o4, o5, o6, o7, o8, o1);
      ofsort Tree grow (0) = leaf; grow (Succ (n)) = node (grow (n), n, node (leaf, n, leaf));
        bush (0) = leaf; bush (Succ (n)) = twice (bush (n)); twice (t) = node (t, 1000000000, t);
        left (node (t, n, u)) = t;
      ofsort Bits snoc (none, x) = bit (x, none); snoc (bit (y, s), x) = bit (y, snoc (s, x));
        tail (bit (y, s)) = s;
      ofsort Nat count (none) = 0; count (bit (y, s)) = Succ (count (s));
        sum (nil) = 0; sum (cons (n, l)) = n + sum (l);
      ofsort List onto (nil, k) = k; onto (cons (n, l), k) = onto (l, cons (n, k));
        ping (0, l) = l; ping (Succ (n), l) = pong (n, onto (l, nil));
        swell (l) = swell (cons (0, l));
        pong (n, l) = ping (n, onto (l, nil));
    endtype behaviour";

fn program(behaviour: &str) -> Program {
    karri_testkit::load(&cases::specification(behaviour).replacen("behaviour", TYPES, 1))
}

fn compiled(behaviour: &str) -> NativeModel {
    let unfolded = Optimisations { constants: false, ..Optimisations::default() };
    compile(&program(behaviour), &Domains::default(), unfolded, FUSED)
}

/// A value has one state however it was made, so the graph has just the expected states.
#[track_caller]
fn check_exactly(behaviour: &str, expected: &str) {
    let program = program(behaviour);
    check_program(&program, &Domains::default(), expected);
    for tuning in [FUSED, UNMERGED] {
        let model = compile(&program, &Domains::default(), Optimisations::default(), tuning);
        assert_eq!(size(&model).0, NaiveGraph::parse(expected).state_count());
    }
}

/// States 0 to `top`, with `A` going up and `B` coming down.
fn ladder(top: usize) -> String {
    joined(top, ";", |n| format!("{n} -A-> {} -B-> {n}", n + 1))
}

#[test]
fn numerals_spill_out_of_their_fields_and_come_back() {
    let shown = joined(63, ";", |k| format!("{k} -A !{}-> {}", 1u64 << k, k + 1)) + "; 63 fault";
    let doubling = cases::program(&call_with(1, "a !n; P [a, b] (n + n)"));
    let fast = compile(&doubling, &Domains::default(), Optimisations::default(), FUSED);
    cases::check(&fast, &shown);
    check_exactly(
        "P [a, b] (0, nil, 0) where process P [a, b] (n : Nat, l : List, m : Nat) : noexit :=
           [n lt 5] -> a; P [a, b] (n + 1, cons (n, l), m + n + n + n + n + n)
           [] [n gt 0] -> [m ge 0] -> [l = upto (n)] ->
              b; P [a, b] (n - 1, upto (n - 1), m - (5 * (n - 1))) endproc",
        &ladder(5),
    );
}

#[test]
fn a_list_grows_out_of_its_register_and_of_a_short_state_and_shrinks_back() {
    check_exactly(
        "P [a, b] (none, none) where process P [a, b] (s, t : Bits) : noexit :=
           [count (s) lt 70] -> a; P [a, b] (snoc (s, true), bit (true, t))
           [] [count (t) gt 0] -> [s = t] -> b; P [a, b] (tail (s), tail (t)) endproc",
        &ladder(70),
    );
}

#[test]
fn trees_are_the_same_whether_built_or_read_from_a_state() {
    check_exactly(
        "P [a, b] (0, leaf) where process P [a, b] (n : Nat, t : Tree) : noexit :=
           [n lt 20] -> a; P [a, b] (n + 1, node (t, n, node (leaf, n, leaf)))
           [] [n gt 0] -> [t = grow (n)] -> b; P [a, b] (n - 1, left (t)) endproc",
        &ladder(20),
    );
}

#[test]
fn long_values_meet_by_value_and_not_by_address() {
    check(
        "hide a in (a !upto (40); b; stop || (a !cons (39, upto (39)); b; stop [] a !upto (41); stop))",
        "0 -i-> 1 -B-> 2",
    );
}

#[test]
fn a_finite_record_may_be_wider_than_a_word() {
    let zeros = ", all (false)".repeat(7);
    check_exactly(
        &format!(
            "let first : Wide = wide (all (true) {zeros}) in P [a, b] (first, first) where
             process P [a, b] (w, first : Wide) : noexit :=
               a; P [a, b] (turn (w), first) [] [w = first] -> b; P [a, b] (w, first) endproc"
        ),
        &(joined(8, ";", |n| format!("{n} -A-> {}", (n + 1) % 8)) + "; 0 -B-> 0"),
    );
}

#[test]
fn a_sort_may_have_a_constructor_that_makes_no_value() {
    check_exactly(
        "P [a] (nothing) where process P [a] (m : Maybe) : noexit := a !m; P [a] (m) endproc",
        "0 -A !NOTHING-> 0",
    );
}

#[test]
fn an_unused_call_still_faults_unless_its_operation_is_total() {
    let check = |term: &str, expected| {
        let behaviour = format!("let s : Bits = none in a; let unused : {term} in stop");
        check_program(&program(&behaviour), &Domains::default(), expected);
    };
    check("Bits = snoc (s, true)", "0 -A-> 1");
    check("Bits = snoc (tail (s), true)", "0 -A-> 1; 1 fault");
    check("Nat = sum (cons (9223372036854775807, upto (2)))", "0 -A-> 1; 1 fault");
}

#[test]
fn garbage_is_collected_within_a_step() {
    // Each round leaves 48 kB behind, 480 MB in all, through tail calls between two operations.
    let model = compiled("a !sum (ping (10000, upto (1000))); stop");
    let small = Budget { max_memory: 32 << 20, ..Budget::default() };
    let graph = naive::explore_within(&model, &small).expect("the first heap is enough");
    assert_eq!(naive::difference(&graph, &NaiveGraph::parse("0 -A !499500-> 1")), None);
}

#[test]
fn a_value_too_large_to_write_down_is_a_limit() {
    for behaviour in ["a !bush (60); stop", "let t : Tree = bush (60) in a; b !t; stop"] {
        let (halt, _) = cases::halt(&compiled(behaviour), behaviour, &Budget::default());
        assert!(matches!(halt, Halt::Cut(Limit::Step(_))), "{halt:?}");
    }
}

#[test]
fn heap_and_stack_grow_for_a_list_of_millions() {
    let model = compiled("let l : List = upto (1500000) in a; b !sum (l); stop");
    let expected = NaiveGraph::parse("0 -A-> 1 -B !1124999250000-> 2");
    assert_eq!(naive::difference(&cases::graph(&model), &expected), None);
    let small = Budget { max_memory: 32 << 20, ..Budget::default() };
    assert!(naive::explore_within(&model, &small).is_none());
}

#[test]
fn a_rewrite_that_builds_without_end_is_cut_by_the_size_of_its_values() {
    let model = compiled("a !swell (nil); stop");
    let budget = Budget { max_rewrites: Some(100_000_000), ..Budget::default() };
    match model.explain(&model.initial(&budget).unwrap(), &budget).unwrap_err() {
        Halt::Cut(Limit::Step(cut)) => {
            assert_eq!(cut.message, "still rewriting, with values of over 47 MiB")
        }
        other => panic!("{other:?} is not a cut"),
    }
}
