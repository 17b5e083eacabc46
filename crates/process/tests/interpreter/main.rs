//! The interpreter on LOTOS texts, against graphs worked out from the rules of the calculus.

mod faults;
mod operators;
mod recursion;
mod rendezvous;
mod states;

use karri_data::Domains;
use karri_lts::{Budget, Halt, Limit, Model};
use karri_process::{Interpreter, Program};
use karri_source::Diagnostic;
use karri_testkit::naive::{self, NaiveGraph};

const MAX_STATES: usize = 50_000;

/// A specification around a behaviour, which may end with `where` and its processes.
fn specification(behaviour: &str) -> String {
    // A behaviour that starts with this comment exits.
    let (functionality, _) = behaviour.split_once("*)").unwrap_or(("(* noexit", ""));
    let functionality = functionality.strip_prefix("(*").unwrap_or("noexit");
    format!(
        "specification Test [a, b, c, d] : {functionality}
         library BOOLEAN, NATURAL endlib
         type Extra is Boolean, NaturalNumber
           sorts List
           opns nil (*! constructor *) : -> List
                cons (*! constructor *) : Nat, List -> List
                before, forever : Nat -> Nat
                upto : Nat -> List
           eqns forall n : Nat
             ofsort Nat before (Succ (n)) = n; forever (n) = forever (n);
             ofsort List upto (0) = nil; upto (Succ (n)) = cons (n, upto (n));
         endtype
         behaviour {behaviour} endspec"
    )
}

fn program(behaviour: &str) -> Program {
    karri_testkit::load(&specification(behaviour))
}

fn interpreter(behaviour: &str) -> Interpreter {
    Interpreter::new(program(behaviour), Domains::default())
}

#[track_caller]
fn graph(behaviour: &str) -> NaiveGraph {
    naive::explore(&interpreter(behaviour), MAX_STATES).expect("the graph is small")
}

#[track_caller]
fn check_model(model: &Interpreter, expected: &str) {
    let graph = naive::explore(model, MAX_STATES).expect("the graph is small");
    assert_eq!(naive::difference(&graph, &NaiveGraph::parse(expected)), None, "\n{graph}");
    naive::check_explanations(model, MAX_STATES);
}

/// The behaviour's graph is strongly bisimilar to the expected one.
#[track_caller]
fn check(behaviour: &str, expected: &str) {
    check_model(&interpreter(behaviour), expected);
}

/// Why the initial state halts, and the text at the place that the message names.
#[track_caller]
fn halt(behaviour: &str, budget: &Budget) -> (Halt, String) {
    let model = interpreter(behaviour);
    let halt = model.explain(&model.initial(budget).unwrap(), budget).expect_err("it halts");
    let place = match &halt {
        Halt::Fault(diagnostic) | Halt::Cut(Limit::Step(diagnostic)) => diagnostic.span(),
        Halt::Cut(_) => None,
    };
    let range = place.map_or(0..0, |span| span.start as usize..span.end as usize);
    (halt, specification(behaviour)[range].to_owned())
}

#[track_caller]
fn cut(behaviour: &str) -> (Diagnostic, String) {
    match halt(behaviour, &Budget::default()) {
        (Halt::Cut(Limit::Step(diagnostic)), place) => (*diagnostic, place),
        (other, _) => panic!("{other:?} is not a cut"),
    }
}
