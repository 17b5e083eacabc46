//! Long and deep texts, on a test thread's small stack.

use karri_lotos::{MAX_MESSAGES, MAX_NESTING, MAX_TYPES};

use crate::support::{Project, specification};

const LONG: usize = 100_000;

fn with_naturals(behaviour: &str) -> Project {
    specification("library NATURAL endlib", behaviour)
}

#[track_caller]
fn refused_once(project: Project, message: &str) {
    let messages: Vec<_> =
        project.load().1.diagnostics.into_iter().map(|error| error.message).collect();
    assert!(matches!(&messages[..], [only] if only.contains(message)), "{messages:?}");
}

#[test]
fn long_lists_of_actions_and_operands_are_accepted() {
    for piece in [
        "a; ",
        "a ?x : Nat; [x lt 3] -> ",
        "a; stop [] ",
        "a; stop ||| ",
        "a; exit >> ",
        "a; stop [> ",
    ] {
        let program = with_naturals(&(piece.repeat(LONG) + "stop")).accepted().program;
        assert!(program.behaviours.len() > LONG);
    }
}

#[test]
fn nesting_is_accepted_up_to_the_limit_and_refused_beyond() {
    for (before, open, inner, close, after) in [
        ("", "(", "stop", ")", ""),
        ("", "hide a in a; ", "stop", "", ""),
        ("a !", "(", "0", ")", "; stop"),
        ("a !", "min (0, ", "0", ")", "; stop"),
        ("a !", "", "0", " + 1", "; stop"),
        ("stop ", "where process P : noexit := stop ", "", " endproc", ""),
        (
            "stop where type T is Natural opns f : Nat -> Nat eqns forall n : Nat ofsort Nat f (",
            "Succ (",
            "n",
            ")",
            ") = n endtype",
        ),
    ] {
        let nested = |depth| {
            with_naturals(&format!(
                "{before}{}{inner}{}{after}",
                open.repeat(depth),
                close.repeat(depth)
            ))
        };
        nested(MAX_NESTING - 1).accepted();
        refused_once(nested(200_000), "nests more than");
    }
}

#[test]
fn overloading_does_not_take_exponential_time() {
    let types = "type T is sorts X, Y, Z opns c : -> X c : -> Y z : -> Z
                 f : X, Z -> X  f : Y, Z -> Y endtype";
    let term = format!("{}c{} of Y", "f (".repeat(2000), ", z)".repeat(2000));
    assert_eq!(specification(types, "stop").value(&term).matches('F').count(), 2000);
}

#[test]
fn long_chains_of_types_are_accepted_up_to_the_limit() {
    let chain = |count: usize| {
        let links: String =
            (1..count).map(|k| format!("type T{k} is T{} endtype\n", k + 1)).collect();
        specification(
            &format!("{links} type T{count} is sorts S opns c : -> S endtype"),
            "a !c; stop",
        )
    };
    assert_eq!(chain(MAX_TYPES).traces(), "A !C");
    refused_once(chain(MAX_TYPES + 1), "types");
}

#[test]
fn copies_that_double_are_refused() {
    let constants = Vec::from_iter((0..100).map(|k| format!("c{k}"))).join(" (*! constructor *), ");
    let premises = vec!["x = x"; 1000].join(", ");
    let mut types = format!(
        "type T0 is sorts S opns {constants} : -> S f : S -> S eqns forall x : S ofsort S {premises} => f (x) = x endtype"
    );
    for k in 0..60 {
        types += &format!(
            " type R{k} is T{k} renamedby sortnames S for S endtype type T{} is T{k}, R{k} endtype",
            k + 1
        );
    }
    refused_once(specification(&types, "stop"), "copies of types");
}

#[test]
fn too_many_combinations_of_gates_are_refused() {
    let gates = Vec::from_iter((0..70).map(|k| format!("g{k}"))).join(", ");
    refused_once(specification("", &format!("choice {gates} in [a, b] [] stop")), "combinations");
}

#[test]
fn messages_are_capped_and_sorted() {
    let actions: String = (0..LONG).map(|k| format!("g{k};\n")).collect();
    let errors = specification("", &(actions + "stop")).load().1.diagnostics;
    assert_eq!(errors.len(), MAX_MESSAGES + 1);
    assert!(errors.is_sorted_by_key(|error| error.span()));
    assert!(
        errors[0].message.contains("`g0`")
            && errors[MAX_MESSAGES].message.contains("more messages")
    );
}
