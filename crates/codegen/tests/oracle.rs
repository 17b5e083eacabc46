//! The compiler against the interpreter and the plain rewriter, on seeded random inputs.
//!
//! `KARRI_SEEDS=1000..5000` tries other seeds than the usual few hundred.

use std::ops::Range;

use karri_codegen::{NativeModel, Tuning};
use karri_data::{Domains, Rewriter};
use karri_lts::Budget;
use karri_network::{Network, Optimisations};
use karri_process::{Interpreter, Program};
use karri_testkit::{naive, random};

const MAX_STATES: usize = 3000;
/// Without resetting, dead variables multiply the states.
const MAX_UNOPTIMISED_STATES: usize = 30_000;

fn seeds(usual: Range<u64>) -> Range<u64> {
    let Ok(text) = std::env::var("KARRI_SEEDS") else { return usual };
    let (start, end) = text.split_once("..").expect("a range");
    start.parse().expect("a number")..end.parse().expect("a number")
}

fn compile(program: &Program, optimisations: Optimisations, tuning: Tuning) -> NativeModel {
    let network = Network::build(program, optimisations).expect("its control is static");
    NativeModel::tuned(network, Domains::default(), tuning).expect("this machine runs native code")
}

/// Each optimisation in turn is off alone, or on alone; or all are on, or off.
fn optimisations(seed: u64) -> Optimisations {
    let on = |index: u64| (seed % 7 == index) == (seed % 14 >= 7);
    Optimisations {
        constants: on(0),
        unused_variables: on(1),
        reset_variables: on(2),
        eager_steps: on(3),
        share_places: on(4),
        dead_actions: on(5),
    }
}

#[test]
fn compiler_and_interpreter_give_bisimilar_graphs() {
    let (mut compared, mut tried) = (0, 0);
    for seed in seeds(0..280) {
        let (text, program) = random::program(seed);
        let interpreter = Interpreter::new(program.clone(), Domains::default());
        tried += 3;
        let Some(expected) = naive::explore(&interpreter, MAX_STATES) else { continue };
        let fused = Tuning { fuse_after: 0, ..Tuning::default() };
        let unmerged = Tuning { max_merged: 0, ..Tuning::default() };
        for (optimisations, tuning) in [
            (Optimisations::default(), fused),
            (Optimisations::default(), unmerged),
            (optimisations(seed / 2), Tuning { max_merged: 4, fuse_after: 2 }),
        ] {
            let model = compile(&program, optimisations, tuning);
            let context = format!("seed {seed}, {optimisations:?}, {tuning:?}\n{text}");
            match naive::explore(&model, MAX_UNOPTIMISED_STATES) {
                Some(graph) => assert_eq!(naive::difference(&graph, &expected), None, "{context}"),
                None if optimisations.reset_variables => panic!("no graph for {context}"),
                None => continue,
            }
            compared += 1;
        }
    }
    assert!(compared * 10 > tried * 8, "only {compared} of {tried} were small enough");
}

/// `explain` always takes the matcher, so this also compares it with plain and fused transitions.
#[test]
fn every_way_to_fire_gives_the_same_successors_in_the_same_order() {
    for seed in seeds(1000..1080) {
        let tuning = Tuning { fuse_after: 0, ..Tuning::default() };
        naive::check_explanations(
            &compile(&random::program(seed).1, Optimisations::default(), tuning),
            200,
        );
    }
}

#[test]
fn dynamic_control_is_refused_and_the_rest_compiles_right() {
    let mut refused = 0;
    for seed in seeds(0..40) {
        let program = karri_testkit::load(&random::dynamic_lotos(seed));
        let Ok(network) = Network::build(&program, Optimisations::default()) else {
            refused += 1;
            continue;
        };
        let compiled = NativeModel::new(network, Domains::default()).unwrap();
        if let Some(expected) =
            naive::explore(&Interpreter::new(program, Domains::default()), MAX_STATES)
        {
            let graph = naive::explore(&compiled, MAX_UNOPTIMISED_STATES).expect("it is small");
            assert_eq!(naive::difference(&graph, &expected), None, "seed {seed}");
        }
    }
    assert!(refused >= 10, "only {refused} were refused");
}

#[test]
fn native_code_and_the_rewriter_give_the_same_normal_forms() {
    let budget = Budget::default();
    for seed in seeds(0..60) {
        let data = random::data(seed);
        for (index, (term, sort)) in data.terms.iter().enumerate() {
            let expected =
                Rewriter::new(&data.signature, &budget).evaluate(term, &|_| unreachable!());
            let native = karri_codegen::evaluate(&data.signature, term, *sort, &budget).unwrap();
            assert_eq!(native, expected, "seed {seed}, term {index}\n{}", data.text);
        }
    }
}
