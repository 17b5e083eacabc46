//! The random inputs are well formed, varied, and worth running.

use karri_data::{Domains, Rewriter};
use karri_lts::Budget;
use karri_process::{Behaviour, Interpreter, Program};
use karri_testkit::naive::{self, NaiveGraph};
use karri_testkit::{load, random};

const MAX_STATES: usize = 2000;

fn explore(program: Program) -> Option<NaiveGraph> {
    naive::explore(&Interpreter::new(program, Domains::default()), MAX_STATES)
}

/// Per hundred specifications: how many are too large, are trivial, and have a fault.
fn census(seeds: u64, write: fn(u64) -> String) -> [u64; 3] {
    let mut counts = [0; 3];
    for seed in 0..seeds {
        let Some(graph) = explore(load(&write(seed))) else {
            counts[0] += 1;
            continue;
        };
        counts[1] += u64::from(graph.state_count() < 5);
        counts[2] += u64::from(graph.has_fault());
    }
    counts.map(|count| count * 100 / seeds)
}

#[test]
fn most_specifications_are_neither_trivial_nor_huge() {
    for write in [random::lotos, random::dynamic_lotos] {
        let [large, trivial, faulty] = census(100, write);
        assert!(
            large < 30 && trivial < 20 && (4..25).contains(&faulty),
            "{large} {trivial} {faulty}"
        );
    }
}

#[test]
fn loops_and_assignments_keep_the_graph_of_the_text() {
    let mut with_loops = 0;
    for seed in (1..200).step_by(2) {
        let (text, program) = random::program(seed);
        let is_loop = |node: &karri_process::Node| matches!(node.behaviour, Behaviour::Repeat(_));
        with_loops += usize::from(program.behaviours.values().any(is_loop));
        if let (Some(rewritten), Some(plain)) = (explore(program), explore(load(&text))) {
            assert_eq!(naive::difference(&rewritten, &plain), None, "seed {seed}:\n{text}");
        }
    }
    assert!(with_loops > 50, "{with_loops}");
}

#[test]
fn the_interpreter_explains_what_it_expands() {
    for seed in 0..40 {
        for program in [random::program(seed).1, load(&random::dynamic_lotos(seed))] {
            naive::check_explanations(&Interpreter::new(program, Domains::default()), 200);
        }
    }
}

#[test]
fn a_seed_gives_one_text() {
    assert_eq!(random::lotos(7), random::lotos(7));
    assert_ne!(random::data(7).text, random::data(8).text);
}

#[test]
fn most_random_terms_have_a_value_and_some_have_none() {
    let (budget, mut values, mut faults) = (Budget::default(), 0, 0);
    for data in (0..100).map(random::data) {
        let mut rewriter = Rewriter::new(&data.signature, &budget);
        for (term, _) in &data.terms {
            match rewriter.evaluate(term, &|_| unreachable!("the term is closed")) {
                Ok(_) => values += 1,
                Err(failure) if failure.is_fault() => faults += 1,
                Err(failure) => panic!("{failure:?}"),
            }
        }
    }
    assert!(values > 2000 && faults > 50, "{values} values and {faults} faults");
}
