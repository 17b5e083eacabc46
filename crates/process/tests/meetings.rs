//! The warning for a rendezvous that can never happen.

use std::collections::HashSet;

use karri_data::Domains;
use karri_lts::{Budget, Model};
use karri_process::{Interpreter, Program};
use karri_source::{Sources, Span};
use karri_testkit::{cases, load, random, seeds};

fn sources(text: &str) -> Sources {
    let mut sources = Sources::default();
    sources.add("m.lotos", text);
    sources
}

/// Each warning's places, as their texts and captions.
fn warnings(behaviour: &str) -> Vec<Vec<(String, String)>> {
    let text = cases::specification(behaviour);
    let place = |(span, caption): (Span, String)| {
        (text[span.start as usize..span.end as usize].to_owned(), caption)
    };
    let warnings = load(&text).lonely_actions(&sources(&text)).into_iter();
    warnings.map(|warning| warning.places.into_iter().map(place).collect()).collect()
}

#[track_caller]
fn check(behaviour: &str, lonely: &[&str]) {
    let found: Vec<_> = warnings(behaviour).into_iter().map(|mut it| it.remove(0).0).collect();
    assert_eq!(found, lonely);
}

#[test]
fn partners_need_the_gate_the_sorts_and_the_constants() {
    check("a; b; stop |[a, b]| a; stop", &["b"]);
    check("a; b; stop || a; stop", &["b"]);
    check("a; b; stop |[a]| a; stop", &[]);
    check(
        "a !0; stop |[a]| a !true; a ?x : Nat ?y : Nat; a ?z : Nat; stop",
        &["a !true", "a ?x : Nat ?y : Nat"],
    );
    check("a !(1 + 1); a !3; stop |[a]| a !2; stop", &["a !3"]);
    check("b ?x : Nat; a !x !0; stop |[a]| a !1 ?y : Nat; a !1 !1; stop", &["a !1 !1"]);
    check("a; stop || hide a in a; b; stop", &["a", "b"]);
}

#[test]
fn the_operator_and_the_nearest_miss_are_named() {
    let places = &warnings("a !0 !1; stop |[a]| a !0; a !1 !2; a !0 !2; stop")[0];
    let texts: Vec<_> = places.iter().map(|place| place.0.as_str()).collect();
    assert_eq!(texts, ["a !0 !1", "|[a]|", "a !0 !2"]);
    assert_eq!(places[0].1, "it has `1` as offer 2");
    assert!(places[2].1.ends_with("has `2` as offer 2"));
}

#[test]
fn an_action_is_lonely_only_if_it_is_so_in_every_call() {
    let with = |calls| format!("{calls} where process P [g, h] : noexit := g !1; P [g, h] endproc");
    check(&with("P [a, b] |[a]| a ?x : Nat; a !0; stop"), &["a !0"]);
    check(&with("P [a, b] |[a]| b; stop"), &["g !1"]);
    check(&with("(P [a, b] ||| P [c, b]) |[a]| b; stop"), &[]);
    check(&with("P [a, b] |[b]| b; stop"), &["b"]);
    let swapping = "P [a, b] |[a]| c; stop where process P [g, h] : noexit := g; P [h, g] endproc";
    check(swapping, &[]);
    check("(choice g in [a, b] [] g; stop) |[a]| c; stop", &[]);
    check("(choice g in [a, b] [] g; stop) |[a, b]| c; stop", &["g"]);
}

#[test]
fn a_process_that_nothing_calls_is_checked() {
    let process = "process P [g, h] : noexit := g; P [g, h] [] (g !0; stop |[g]| h; stop) endproc";
    check(&format!("stop where {process}"), &["g !0"]);
}

#[test]
fn blocking_on_purpose_gets_no_warning() {
    check("a; b; stop |[b]| stop", &[]);
    check("a; b; stop |[b]| i; stop", &["b"]);
    check("a; b; stop |[b]| Never [b] where process Never [g] : noexit := stop endproc", &[]);
}

#[test]
fn a_long_chain_of_operators_is_checked() {
    let gates: Vec<_> = (0..=2000).map(|at| format!("g{at}")).collect();
    let link = |at: usize| format!("g{at} !0; g{0} !0; stop |[g{0}]|", at + 1);
    let chain: String = (0..2000).map(link).collect();
    check(&format!("hide {} in {chain} g2000 ?x : Nat; g2000; stop", gates.join(", ")), &["g2000"]);
}

/// The actions that fire from the first states.
fn fired(program: Program) -> HashSet<Span> {
    let (model, budget) = (Interpreter::new(program, Domains::default()), Budget::default());
    let mut states: Vec<_> = model.initial(&budget).into_iter().collect();
    let (mut seen, mut fired, mut next) = (HashSet::new(), HashSet::new(), 0);
    while next < states.len().min(60) {
        for step in model.explain(&states[next], &budget).unwrap_or_default().steps {
            fired.extend(step.actions.iter().map(|action| action.1));
            states.extend(Some(step.target).filter(|target| seen.insert(target.clone())));
        }
        next += 1;
    }
    fired
}

#[test]
fn no_action_that_is_warned_of_ever_fires() {
    let mut warned = 0;
    for seed in seeds(0..200) {
        let (text, program) = match seed % 4 {
            2 => Some(random::nested_lotos(seed)),
            3 => Some(random::dynamic_lotos(seed)),
            _ => None,
        }
        .map_or_else(|| random::program(seed), |text| (text.clone(), load(&text)));
        let warnings = program.lonely_actions(&sources(&text));
        let fired = if warnings.is_empty() { HashSet::new() } else { fired(program) };
        for warning in warnings {
            assert!(!fired.contains(&warning.span().unwrap()), "seed {seed}: {warning:?}\n{text}");
            warned += 1;
        }
    }
    assert!(warned > 50, "only {warned} warnings");
}
