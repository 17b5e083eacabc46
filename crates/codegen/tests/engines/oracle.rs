//! The compiler against the interpreter and the plain rewriter, on seeded random inputs.
//!
//! `KARRI_SEEDS=1000..5000` tries other seeds than the usual few hundred.

use karri_codegen::{NativeModel, Tuning};
use karri_data::{Domains, Rewriter};
use karri_lts::Budget;
use karri_network::{Network, Optimisations};
use karri_process::Interpreter;
use karri_testkit::{cases, naive, random, seeds};

use crate::{FUSED, MIXED, UNMERGED, compile, optimisations};

const MAX_STATES: usize = 3000;
/// Without resetting, dead variables multiply the states.
const MAX_UNOPTIMISED_STATES: usize = 30_000;

#[test]
fn compiler_and_interpreter_give_bisimilar_graphs() {
    let (mut compared, mut tried) = (0, 0);
    for seed in seeds(0..120) {
        let (text, program) = random::program(seed);
        let interpreter = Interpreter::new(program.clone(), Domains::default());
        tried += 3;
        let Some(expected) = naive::explore(&interpreter, MAX_STATES) else { continue };
        for (optimisations, tuning) in [
            (Optimisations::default(), FUSED),
            (Optimisations::default(), UNMERGED),
            (optimisations(seed / 2), MIXED),
        ] {
            let model = compile(&program, &Domains::default(), optimisations, tuning);
            let context = format!("seed {seed}, {optimisations:?}, {tuning:?}\n{text}");
            // With dead variables reset the graph is finite, if much larger without the other passes.
            let room = if optimisations.reset_variables { 30 } else { 1 };
            match naive::explore(&model, room * MAX_UNOPTIMISED_STATES) {
                Some(graph) => assert_eq!(naive::difference(&graph, &expected), None, "{context}"),
                None if optimisations.reset_variables => panic!("no graph for {context}"),
                None => continue,
            }
            compared += 1;
        }
    }
    assert!(compared * 10 > tried * 8, "only {compared} of {tried} were small enough");
}

#[test]
fn many_epsilon_steps_at_once_give_bisimilar_graphs() {
    let (mut compared, mut tried) = (0, 0);
    for seed in seeds(0..90) {
        let (text, domains) = (random::nested_lotos(seed), Domains::default());
        let program = karri_testkit::load(&text);
        tried += 1;
        let interpreter = Interpreter::new(program.clone(), domains.clone());
        let Some(expected) = naive::explore(&interpreter, MAX_STATES) else { continue };
        let tuning = if seed % 3 == 0 { UNMERGED } else { Tuning::default() };
        let model = compile(&program, &domains, optimisations(seed), tuning);
        let graph = naive::explore(&model, MAX_UNOPTIMISED_STATES).expect("it is small");
        assert_eq!(naive::difference(&graph, &expected), None, "seed {seed}\n{text}");
        compared += 1;
    }
    assert!(compared * 10 > tried * 8, "only {compared} of {tried} were small enough");
}

/// `explain` always takes the matcher, so this also compares it with plain and fused transitions.
#[test]
fn every_way_to_fire_gives_the_same_successors_in_the_same_order() {
    for seed in seeds(1000..1050) {
        naive::check_explanations(
            &compile(
                &random::program(seed).1,
                &Domains::default(),
                Optimisations::default(),
                FUSED,
            ),
            200,
        );
    }
}

#[test]
fn dynamic_control_is_refused_and_the_rest_compiles_right() {
    let mut refused = 0;
    for seed in seeds(0..40) {
        let program = karri_testkit::load(&random::dynamic_lotos(seed));
        let Ok(network) = Network::within(&program, &Domains::default(), Optimisations::default())
        else {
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

#[test]
fn values_of_any_sort_come_back_from_a_state() {
    let unfolded = Optimisations { constants: false, ..Optimisations::default() };
    for seed in seeds(100..130) {
        let (text, domains) = (random::data(seed).storing, Domains::default());
        let program = karri_testkit::load(&text);
        let expected = cases::graph(&Interpreter::new(program.clone(), domains.clone()));
        let graph = cases::graph(&compile(&program, &domains, unfolded, FUSED));
        assert_eq!(naive::difference(&graph, &expected), None, "seed {seed}\n{text}");
    }
}
