//! Every way of asking gives the naive verdict and sound evidence, on any number of threads.

use std::cell::Cell;
use std::sync::atomic::Ordering;

use karri::Budget;
use karri::explore::Rest;
use karri_logic::{Answer, Options, Subject, Verification};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::seeds;
use karri_testkit::shapes::RandomGraph;

use crate::case::*;
use crate::evidence;
use crate::probe::Probe;

#[test]
fn all_methods_agree_with_the_definitions_on_small_graphs() {
    check_verdicts(seeds(0..100).map(Case::small), &Vec::from_iter(all_options()));
}

#[test]
fn all_methods_agree_with_the_definitions_on_large_graphs() {
    check_verdicts(seeds(0..10).map(Case::large), &Vec::from_iter(all_options()));
}

#[test]
fn a_least_fixed_point_has_no_lasso_where_the_labels_cut_it_off_from_a_greatest_one() {
    let graph = NaiveGraph::parse("0 -b-> 0 -b-> 1 -b-> 2 -b-> 3");
    let formulas = [
        r#"nu X . mu Y . (< "a" > X or < true > Y or [ true ] false)"#,
        r#"mu X . nu Y . ([ "a" ] X and [ true ] Y and < true > true)"#,
    ];
    let case = Case::written(0, graph, &formulas);
    check_verdicts([case].into_iter(), &Vec::from_iter(all_options()));
}

pub fn check_verdicts(cases: impl Iterator<Item = Case>, ways: &[Options]) {
    let (drawn, judged) = (Cell::new(0), Cell::new(0));
    check_all(cases, |case| {
        let (claims, stored) = (case.claims(), case.stored());
        drawn.set(drawn.get() + case.formulas.len());
        judged.set(judged.get() + claims.len());
        let probe = Probe::new(&stored, case.seed % 4 < 2);
        let subjects =
            [("stored", Subject::Stored(&stored)), ("implicit", Subject::Implicit(&probe))];
        for (group, &options) in groups(&claims).flat_map(|it| ways.iter().map(move |o| (it, o))) {
            for (kind, subject) in subjects {
                let [one, three] = [1, 3].map(|threads| {
                    let budget = Budget { threads, ..Budget::default() };
                    ask(subject, &properties(group), options, &budget)
                });
                let way = |complaint| format!("{complaint}\n{kind}, {options:?}");
                for (claim, answer) in group.iter().zip(&one.answers) {
                    let complaint =
                        || format!("{} is {}: {}", claim.text, claim.holds, shown(answer));
                    ensure(verdict(answer) == Some(claim.holds), complaint).map_err(way)?;
                    evidence::check(claim, answer, &stored, options)
                        .map_err(|it| way(format!("{it}\n{}", complaint())))?;
                }
                let [one, three] = [one, three].map(|it| everything(&it));
                ensure(one == three, || format!("one thread: {one}\nthree: {three}"))
                    .map_err(way)?;
            }
        }
        Ok(())
    });
    assert!(judged.get() * 4 >= drawn.get() * 3, "only {judged:?} of {drawn:?} could be judged");
}

fn everything(Verification { answers, counts, labels, has_all_labels }: &Verification) -> String {
    format!("{:?}", (Vec::from_iter(answers.iter().map(shown)), counts, labels, has_all_labels))
}

/// All of it but the table of labels, whose order varies.
pub fn shown(answer: &Answer) -> String {
    let mut answer = answer.clone();
    let mut subgraph = None;
    if let Answer::Decided { evidence: Ok(Some(evidence)), .. } = &mut answer
        && let Rest::Built(graph) = &evidence.rest
    {
        subgraph = Some(Vec::from_iter(graph.rows().iter()));
        evidence.rest = Rest::Unbuilt;
    }
    format!("{answer:?}, subgraph {subgraph:?}")
}

#[test]
fn several_formulas_expand_each_state_about_once() {
    let (states, transitions) = (20_000, 80_000);
    let graph =
        RandomGraph { states, transitions, visible_labels: 3, internal_percent: 10 }.graph(1);
    let reachable = karri::explore::count(&graph, &Budget::default()).counts.states as usize;
    // Each is true of every graph, but only the whole graph can show it.
    let formulas = [
        "[ true* . tau . true* . (tau and not tau) ] false",
        "[ true* ] (< true > true or [ true ] false)",
        "[ true* . tau ] (< tau > @ or mu X . [ tau ] X)",
        "nu X . ([ true ] X and mu Y . (< true > Y or < true > @ or [ true ] false))",
    ];
    let properties = formulas.map(compile);
    for threads in [1, 3] {
        let (probe, budget) = (Probe::new(&graph, false), Budget { threads, ..Budget::default() });
        let found =
            ask(Subject::Implicit(&probe), &properties.each_ref(), Options::default(), &budget);
        assert!(found.answers.iter().all(|answer| verdict(answer) == Some(true)));
        let expansions = probe.expansions.load(Ordering::Relaxed);
        assert!(
            (reachable..reachable * 5 / 4).contains(&expansions),
            "{expansions} of {reachable}"
        );
    }
}
