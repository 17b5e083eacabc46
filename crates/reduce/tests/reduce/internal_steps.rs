//! The three reductions that only remove internal steps.

use std::collections::BTreeSet;

use karri_lts::Budget;
use karri_reduce::{Reduction, reduce};
use karri_testkit::naive::{self, INTERNAL, NaiveGraph};
use karri_testkit::random;

use crate::{reduced, size};

fn check(reduction: Reduction, source: &str, expected: &str) {
    let result = reduced(NaiveGraph::parse(source).to_graph(), reduction);
    let expected = NaiveGraph::parse(expected);
    assert_eq!(size(&result), (expected.state_count(), expected.transition_count()));
    assert!(naive::strongly_bisimilar(&NaiveGraph::from_graph(&result), &expected));
}

#[test]
fn compression_collapses_cycles_and_nothing_else() {
    let source = "0 -i-> 1 -i-> 0 -a-> 2 -i-> 3; 1 -a-> 4";
    check(Reduction::TauCompression, source, "0 -a-> 1 -i-> 2; 0 -a-> 3");
    check(Reduction::TauDivergence, source, "0 -i-> 0 -a-> 1 -i-> 2; 0 -a-> 3");
}

#[test]
fn confluence_closes_a_diamond_and_keeps_a_choice() {
    check(Reduction::TauConfluence, "0 -i-> 1 -a-> 3; 0 -a-> 2 -i-> 3", "0 -a-> 1");
    let choice = "0 -i-> 1 -a-> 2; 0 -b-> 2";
    check(Reduction::TauConfluence, choice, choice);
}

#[test]
fn confluence_closes_a_diamond_that_an_earlier_round_made() {
    check(Reduction::TauConfluence, "0 -i-> 1 -a-> 4; 0 -a-> 2 -i-> 3 -i-> 4", "0 -a-> 1");
}

/// The largest confluent set of internal steps, from the definition.
fn confluent(graph: &NaiveGraph) -> BTreeSet<(usize, usize)> {
    let internal = graph.transitions().filter(|step| step.1 == INTERNAL);
    let mut set: BTreeSet<_> = internal.map(|(source, _, target)| (source, target)).collect();
    loop {
        let before = set.clone();
        let joins = |from, to| from == to || before.contains(&(from, to));
        set.retain(|&(source, target)| {
            graph.successors(source).all(|(label, other)| {
                (label == INTERNAL && joins(other, target))
                    || graph.successors(target).any(|step| step.0 == label && joins(other, step.1))
            })
        });
        if set == before {
            return set;
        }
    }
}

#[test]
fn results_are_equivalent_and_leave_nothing_to_remove() {
    for seed in 0..1500 {
        let graph = random::graph(seed);
        let on_cycle = |graph: &NaiveGraph, source, target| {
            graph.closure(target, |label| label == INTERNAL).contains(&source)
        };
        for (reduction, kept) in [
            (Reduction::TauCompression, naive::Relation::Branching),
            (Reduction::TauDivergence, naive::Relation::DivBranching),
            (Reduction::TauConfluence, naive::Relation::Branching),
        ] {
            let context = format!("{reduction} of\n{graph}");
            let reduced = reduce(graph.to_graph(), reduction, true, &Budget::default()).unwrap();
            let (result, classes) =
                (NaiveGraph::from_graph(&reduced.graph), reduced.classes.unwrap());
            let related = naive::related(&graph.beside(&result), kept, false);
            assert!(classes.members(0).contains(&0), "{context}");
            for (state, related) in (0..).zip(&related[graph.state_count()..]) {
                let members = classes.members(state);
                assert!(members.iter().all(|&member| related[member as usize]), "{context}");
            }
            for (source, _, target) in result.transitions().filter(|step| step.1 == INTERNAL) {
                let is_mark = reduction == Reduction::TauDivergence && source == target;
                assert!(is_mark || !on_cycle(&result, source, target), "{context}");
            }
            assert_eq!(result.reachable().state_count(), result.state_count(), "{context}");
            if reduction == Reduction::TauConfluence {
                assert_eq!(confluent(&result), BTreeSet::new(), "{context}");
            }
        }
    }
}
