//! Recognised list operations, and their near misses.

use karri_data::ListOperation::{self, *};
use karri_data::ListOperations;

use crate::{load, operation};

#[track_caller]
fn check(profile: &str, equations: &str, expected: Option<ListOperation>) {
    let result = profile.rsplit(' ').next().unwrap();
    let signature = load(&format!(
        "library Natural endlib
        type T is Natural sorts L
          opns cons (*! constructor *) : Nat, L -> L   nil (*! constructor *) : -> L
               f : {profile}
          eqns forall x, y, n : Nat, q, r : L ofsort {result} {equations};
        endtype"
    ));
    let found = ListOperations::recognise(&signature).get(operation(&signature, "f"));
    assert_eq!(found, expected, "{equations}");
}

#[test]
fn length_adds_one_for_each_item() {
    for (step, expected) in [
        ("Succ (f (q))", Some(Length)),
        ("1 + f (q)", Some(Length)),
        ("f (q) + Succ (0)", Some(Length)),
        ("x + f (q)", None),
        ("2 + f (q)", None),
        ("1 * f (q)", None),
        ("Succ (f (cons (x, q)))", None),
    ] {
        check("L -> Nat", &format!("f (nil) = 0; f (cons (x, q)) = {step}"), expected);
    }
    check("L -> Nat", "f (cons (x, q)) = Succ (f (q)); f (q) = 0", Some(Length));
    check("L -> Nat", "f (q) = 0; f (cons (x, q)) = Succ (f (q))", None);
    check("L -> Nat", "f (nil) = 1; f (cons (x, q)) = Succ (f (q))", None);
    check("L -> Nat", "f (nil) = 0; f (cons (0, q)) = 0; f (cons (x, q)) = Succ (f (q))", None);
}

#[test]
fn append_and_concatenate_copy_their_list() {
    let step = "f (cons (x, q), y) = cons (x, f (q, y))";
    let append = format!("f (nil, y) = cons (y, nil); {step}");
    check("L, Nat -> L", &append, Some(Append { list: 0, item: 1 }));
    check("L, Nat -> L", &format!("f (cons (x, q), x) = cons (x, q); {append}"), None);
    check("L, Nat -> L", &format!("x lt y => f (cons (x, q), y) = q; {append}"), None);
    check("L, Nat -> L", &format!("f (nil, y) = nil; {step}"), None);
    let flipped = "f (y, cons (x, q)) = cons (x, f (y, q)); f (x, nil) = cons (x, nil)";
    check("Nat, L -> L", flipped, Some(Append { list: 1, item: 0 }));
    check(
        "L, L -> L",
        "f (nil, r) = r; f (cons (x, q), r) = cons (x, f (q, r))",
        Some(Concatenate),
    );
    check("L, L -> L", "f (nil, r) = r; f (cons (x, q), r) = cons (x, f (r, q))", None);
    check("L, L -> L", "f (r, nil) = r; f (r, cons (x, q)) = cons (x, f (r, q))", None);
}

#[test]
fn nth_and_drop_count_from_zero_whatever_they_do_past_the_end() {
    let step = "f (cons (x, q), Succ (n)) = f (q, n)";
    let nth = format!("f (cons (x, q), 0) = x; {step}");
    check("L, Nat -> Nat", &format!("f (nil, n) = 7; {nth}"), Some(Nth { list: 0, index: 1 }));
    check("L, Nat -> Nat", &format!("f (cons (x, q), Succ (0)) = x; {step}"), None);
    let flipped = "f (Succ (n), cons (x, q)) = f (n, q); f (n, q) = q";
    check("Nat, L -> L", flipped, Some(Drop { list: 1, count: 0 }));
    check("L, Nat -> L", &format!("f (q, 0) = q; {step}"), Some(Drop { list: 0, count: 1 }));
    check("L, Nat -> L", &format!("f (cons (x, q), 0) = cons (x, q); {step}"), None);
    check("L, Nat -> L", &format!("f (cons (x, q), 0) = q; f (nil, n) = nil; {step}"), None);
}
