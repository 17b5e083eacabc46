//! Recognised arithmetic: textbook definitions are accepted, and whatever is accepted is right.

use karri_data::Primitive::{self, *};
use karri_data::Relation::{self, *};
use karri_data::{Arithmetic, OperationId, Rewriter, Signature, Value};
use karri_lts::Budget;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::{load, operation};

/// Definitions of `f`, with words spaced for mutation.
const NUMBERS: &[(Primitive, &str)] = &[
    (Add, "f ( m , z ) = m ; f ( m , s ( n ) ) = s ( f ( m , n ) )"),
    (Add, "f ( z , n ) = n ; f ( s ( m ) , n ) = f ( m , s ( n ) )"),
    (Add, "f ( m , s ( n ) ) = f ( s ( m ) , n ) ; f ( m , n ) = m"),
    (Add, "f ( m , z ) = m ; f ( m , s ( n ) ) = s ( f ( n , m ) )"),
    (Multiply, "f ( m , z ) = z ; f ( m , s ( n ) ) = plus ( m , f ( m , n ) )"),
    (
        Multiply,
        "f ( z , n ) = z ; f ( s ( z ) , n ) = n ; f ( s ( m ) , n ) = plus ( f ( m , n ) , n )",
    ),
    (Power, "f ( m , z ) = one ; f ( m , s ( n ) ) = times ( m , f ( m , n ) )"),
    (
        Power,
        "f ( m , z ) = s ( z ) ; f ( z , n ) = z ; f ( m , s ( n ) ) = times ( f ( m , n ) , m )",
    ),
    (Monus, "f ( m , z ) = m ; f ( z , s ( n ) ) = z ; f ( s ( m ) , s ( n ) ) = f ( m , n )"),
    (Monus, "f ( m , z ) = m ; f ( m , s ( n ) ) = pred ( f ( m , n ) )"),
    (Monus, "f ( m , z ) = m ; f ( m , s ( n ) ) = f ( pred ( m ) , n )"),
    (Subtract, "f ( m , z ) = m ; f ( s ( m ) , s ( n ) ) = f ( m , n )"),
    (Subtract, "f ( m , m ) = z ; lt ( m , n ) = no => f ( s ( m ) , n ) = s ( f ( m , n ) )"),
    (Minimum, "f ( s ( m ) , s ( n ) ) = s ( f ( m , n ) ) ; f ( m , n ) = z"),
    (Minimum, "lt ( m , n ) = yes => f ( m , n ) = m ; lt ( m , n ) = no => f ( m , n ) = n"),
    (Maximum, "f ( m , n ) = plus ( minus ( m , n ) , n )"),
    (Maximum, "f ( m , n ) = pick ( lt ( m , n ) , n , m )"),
    (Maximum, "lt ( m , n ) = yes => f ( m , n ) = f ( n , m ) ; f ( m , n ) = m"),
    (
        Divide,
        "lt ( m , n ) = yes => f ( m , n ) = z ; f ( m , n ) = s ( f ( minus ( m , n ) , n ) )",
    ),
    (
        Divide,
        "f ( z , n ) = z ; f ( n , n ) = one ; lt ( m , n ) = yes => f ( m , n ) = z ; \
              lt ( z , n ) = yes => f ( m , n ) = plus ( one , f ( minus ( m , n ) , n ) )",
    ),
    (Remainder, "lt ( m , n ) = no => f ( m , n ) = f ( minus ( m , n ) , n ) ; f ( m , n ) = m"),
    (Remainder, "f ( m , n ) = minus ( m , times ( quotient ( m , n ) , n ) )"),
];

/// Definitions of `r`, which may lean on `t`.
const RELATIONS: &[(Relation, &str)] = &[
    (Equal, "r ( m , m ) = yes ; r ( m , n ) = no"),
    (Equal, "r ( z , z ) = yes ; r ( s ( m ) , s ( n ) ) = r ( m , n ) ; r ( m , n ) = no"),
    (NotEqual, "m = n => r ( m , n ) = no ; r ( m , n ) = yes"),
    (NotEqual, "r ( m , n ) = either ( lt ( m , n ) , lt ( n , m ) )"),
    (Less, "r ( m , z ) = no ; r ( z , n ) = yes ; r ( s ( m ) , s ( n ) ) = r ( m , n )"),
    (
        Less,
        "r ( m , z ) = no ; r ( m , s ( n ) ) = t ( m , n ) ; t ( z , n ) = yes ; t ( s ( m ) , n ) = r ( m , n )",
    ),
    (LessOrEqual, "r ( m , n ) = neg ( lt ( n , m ) )"),
    (
        LessOrEqual,
        "r ( m , n ) = either ( lt ( m , n ) , t ( m , n ) ) ; t ( m , m ) = yes ; t ( m , n ) = no",
    ),
    (LessOrEqual, "minus ( m , n ) = z => r ( m , n ) = yes ; r ( m , n ) = no"),
    (Greater, "r ( z , n ) = no ; r ( s ( m ) , n ) = neg ( r ( n , m ) )"),
    (GreaterOrEqual, "r ( m , n ) = lt ( n , s ( m ) )"),
];

fn types(numbers: &str, relations: &str) -> String {
    format!(
        "type N is sorts N, B
          opns z (*! constructor *) : -> N   s (*! constructor *) : N -> N
               no (*! constructor *), yes (*! constructor *) : -> B
               r, t, lt : N, N -> B
               f, plus, times, minus, quotient : N, N -> N
               one : -> N   pred : N -> N   pick : B, N, N -> N
               neg : B -> B   either : B, B -> B
          eqns forall m, n : N, b : B
            ofsort N {numbers}
              one = s (z);  pred (z) = z;  pred (s (n)) = n;
              pick (yes, m, n) = m;  pick (no, m, n) = n;
              plus (z, n) = n;  plus (s (m), n) = s (plus (m, n));
              times (z, n) = z;  times (s (m), n) = plus (n, times (m, n));
              minus (s (m), s (n)) = minus (m, n);  minus (m, z) = m;  minus (m, n) = z;
              lt (m, n) = yes => quotient (m, n) = z;  quotient (m, n) = s (quotient (minus (m, n), n));
            ofsort B {relations}
              neg (yes) = no;  neg (no) = yes;  either (yes, b) = yes;  either (no, b) = b;
              lt (m, z) = no;  lt (z, n) = yes;  lt (s (m), s (n)) = lt (m, n);
        endtype"
    )
}

fn holds(relation: Relation, a: u64, b: u64) -> bool {
    match relation {
        Less => a < b,
        LessOrEqual => a <= b,
        Equal => a == b,
        NotEqual => a != b,
        Greater => a > b,
        GreaterOrEqual => a >= b,
    }
}

fn meaning(primitive: Primitive, a: u64, b: u64) -> Option<Value> {
    Some(Value::Number(match primitive {
        Add => a + b,
        Multiply => a * b,
        Power => Some(a.pow(b as u32)).filter(|power| *power < 300)?,
        Monus => a.saturating_sub(b),
        Subtract => a.checked_sub(b)?,
        Minimum => a.min(b),
        Maximum => a.max(b),
        Divide => a.checked_div(b)?,
        Remainder => a.checked_rem(b)?,
        Compare { relation, yes, no } => {
            return Some(Value::Constant(if holds(relation, a, b) { yes } else { no }));
        }
    }))
}

/// What an operation is recognised as, after a check of that against plain rewriting.
fn checked(signature: &Signature, operation: OperationId, text: &str) -> Option<Primitive> {
    let (primitive, budget) = (Arithmetic::recognise(signature).get(operation)?, Budget::default());
    for (a, b) in (0..100).map(|i| (i / 10, i % 10)) {
        if let Some(expected) = meaning(primitive, a, b) {
            let arguments = vec![Value::Number(a), Value::Number(b)];
            let found = Rewriter::new(signature, &budget).call(operation, arguments);
            assert_eq!(found, Ok(expected), "{primitive:?} at {a}, {b}: {text}");
        }
    }
    Some(primitive)
}

#[test]
fn textbook_definitions_are_recognised() {
    for (primitive, equations) in NUMBERS {
        let signature = load(&types(&format!("{equations};"), ""));
        let found = checked(&signature, operation(&signature, "f"), equations);
        assert_eq!(found, Some(*primitive), "{equations}");
    }
    for (relation, equations) in RELATIONS {
        let signature = load(&types("", &format!("{equations};")));
        let [r, yes, no] = ["r", "yes", "no"].map(|name| operation(&signature, name));
        let wordings = [
            Some(Compare { relation: *relation, yes, no }),
            Some(Compare { relation: relation.negated(), yes: no, no: yes }),
        ];
        assert!(wordings.contains(&checked(&signature, r, equations)), "{equations}");
    }
}

#[test]
fn built_in_libraries_are_recognised() {
    for (library, count) in [("NaturalNumber", 9), ("Natural", 20), ("X_NATURAL", 20)] {
        let signature = load(&format!("library {library} endlib"));
        let nat = crate::sort(&signature, "Nat");
        let binary = signature.operations.iter().filter(|(_, operation)| {
            operation.parameters == [nat, nat] && !["gcd", "scm"].contains(&&*operation.name)
        });
        let binary: Vec<_> = binary.collect();
        assert!(binary.len() >= count, "{library}");
        for (id, operation) in binary {
            assert!(checked(&signature, id, library).is_some(), "{library}: {}", operation.name);
        }
    }
}

#[test]
fn definitions_that_pass_every_small_sample_are_still_rejected() {
    let forty = format!("{}z{}", "s (".repeat(40), ")".repeat(40));
    let add = NUMBERS[0].1;
    for equations in [
        format!("f ({forty}, n) = z; {add};"),
        format!("m = {forty} => f (m, n) = f (m, n); {add};"),
        format!("times (m, n) = {forty}, n = s (m) => f (m, n) = z; f (m, {forty}) = m; {add};"),
        // Each call descends in some order, but together they loop.
        "f (z, z) = z; f (s (z), z) = f (z, s (z)); f (z, s (z)) = f (s (z), z); f (m, n) = plus (m, n);".to_owned(),
    ] {
        let signature = load(&types(&equations, ""));
        assert_eq!(Arithmetic::recognise(&signature).get(operation(&signature, "f")), None, "{equations}");
    }
}

/// Replaces a word by a similar one, or drops, swaps or borrows an equation.
fn mutate(random: &mut ChaCha8Rng, equations: &str, others: &[&str]) -> String {
    const SIMILAR: &[(&[&str], &[&str])] = &[
        (
            &["m", "n", "z", "one"],
            &["m", "n", "z", "s ( m )", "s ( n )", "s ( z )", "s ( s ( z ) )"],
        ),
        (&["plus", "times", "minus", "quotient"], &["plus", "times", "minus", "quotient", "f"]),
        (&["s", "pred"], &["", "s", "pred"]),
        (&["yes", "no"], &["yes", "no"]),
        (&["lt", "t"], &["lt", "r"]),
    ];
    let mut equations: Vec<_> = equations.split(';').collect();
    let [one, other] = [(); 2].map(|_| random.random_range(0..equations.len()));
    match random.random_range(0..8) {
        0 if equations.len() > 1 => drop(equations.remove(one)),
        1 => equations.swap(one, other),
        2 | 3 => {
            let borrowed: Vec<_> = others.choose(random).unwrap().split(';').collect();
            equations.insert(one, borrowed.choose(random).unwrap());
        }
        _ => loop {
            let text = equations.join(" ; ");
            let mut words: Vec<_> = text.split_whitespace().collect();
            let index = random.random_range(0..words.len());
            if let Some((_, similar)) =
                SIMILAR.iter().find(|(from, _)| from.contains(&words[index]))
            {
                words[index] = similar.choose(random).unwrap();
                return words.join(" ");
            }
        },
    }
    equations.join(" ; ")
}

#[test]
fn near_misses_are_rejected_or_still_right() {
    let mut random = ChaCha8Rng::seed_from_u64(2);
    let numbers: Vec<_> = NUMBERS.iter().map(|(_, equations)| *equations).collect();
    let relations: Vec<_> = RELATIONS.iter().map(|(_, equations)| *equations).collect();
    let (mut accepted, mut rejected) = (0, 0);
    for round in 0..4000 {
        let (name, family) = if round % 3 == 0 { ("r", &relations) } else { ("f", &numbers) };
        let mut equations = family.choose(&mut random).unwrap().to_string();
        for _ in 0..random.random_range(1..3) {
            equations = mutate(&mut random, &equations, family);
        }
        equations.push(';');
        let text = if name == "f" { types(&equations, "") } else { types("", &equations) };
        // Some mutants are not well formed.
        let Ok(signature) = crate::try_load(&text) else { continue };
        match checked(&signature, operation(&signature, name), &equations) {
            Some(_) => accepted += 1,
            None => rejected += 1,
        }
    }
    assert!(accepted > 300 && rejected > 1000, "{accepted} accepted, {rejected} rejected");
}
