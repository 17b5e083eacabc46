//! What only the interpreter does, against graphs worked out from the rules of the calculus.
//!
//! The cases that the compiler runs too are in `codegen/tests/engines`.

mod recursion;

use karri_data::Domains;
use karri_lts::{Budget, Halt, Limit};
use karri_process::Interpreter;
use karri_source::Diagnostic;
use karri_testkit::cases;

fn interpreter(behaviour: &str) -> Interpreter {
    Interpreter::new(cases::program(behaviour), Domains::default())
}

#[track_caller]
fn check(behaviour: &str, expected: &str) {
    cases::check(&interpreter(behaviour), expected);
}

#[track_caller]
fn cut(behaviour: &str) -> (Diagnostic, String) {
    match cases::halt(&interpreter(behaviour), behaviour, &Budget::default()) {
        (Halt::Cut(Limit::Step(diagnostic)), place) => (*diagnostic, place),
        (other, _) => panic!("{other:?} is not a cut"),
    }
}
