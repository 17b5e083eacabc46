//! Hand-written cases: a behaviour in a fixed specification, and what to expect of its model.

use karri_lts::{Budget, Halt, Limit, Model};
use karri_process::Program;

use crate::naive::{self, NaiveGraph};

const MAX_STATES: usize = 50_000;

/// A specification around a behaviour, which may end with `where` and its processes.
pub fn specification(behaviour: &str) -> String {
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

#[track_caller]
pub fn program(behaviour: &str) -> Program {
    crate::load(&specification(behaviour))
}

#[track_caller]
pub fn graph(model: &dyn Model) -> NaiveGraph {
    naive::explore(model, MAX_STATES).expect("the graph is small, and no state is cut")
}

/// The numbers of states and of transitions, with nothing minimised.
#[track_caller]
pub fn size(model: &dyn Model) -> (usize, usize) {
    let graph = graph(model);
    (graph.state_count(), graph.transition_count())
}

/// The model's graph is strongly bisimilar to the expected one, and its explanations agree.
#[track_caller]
pub fn check(model: &dyn Model, expected: &str) {
    let graph = graph(model);
    assert_eq!(naive::difference(&graph, &NaiveGraph::parse(expected)), None, "\n{graph}");
    naive::check_explanations(model, MAX_STATES);
}

/// Why the initial state halts, and the text of the behaviour at the place that the message names.
#[track_caller]
pub fn halt(model: &dyn Model, behaviour: &str, budget: &Budget) -> (Halt, String) {
    let explained = model.initial(budget).and_then(|initial| model.explain(&initial, budget));
    let halt = explained.expect_err("it halts");
    let place = match &halt {
        Halt::Fault(diagnostic) | Halt::Cut(Limit::Step(diagnostic)) => diagnostic.span(),
        Halt::Cut(_) => None,
    };
    let range = place.map_or(0..0, |span| span.start as usize..span.end as usize);
    (halt, specification(behaviour)[range].to_owned())
}

/// Calls `P`, with gates `a` and `b` and this body.
pub fn call(body: &str) -> String {
    format!("P [a, b] where process P [a, b] : noexit := {body} endproc")
}

/// The same, with a parameter `n`.
pub fn call_with(argument: u64, body: &str) -> String {
    format!("P [a, b] ({argument}) where process P [a, b] (n : Nat) : noexit := {body} endproc")
}
