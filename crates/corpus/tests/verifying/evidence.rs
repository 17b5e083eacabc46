//! Evidence is part of the model, explains the verdict alone, and is short where it should be.

use std::collections::BTreeSet;

use karri::explore::{Evidence, Rest};
use karri::{Budget, Graph, Label, Model, Relation};
use karri_equiv::{Comparison, Operand};
use karri_logic::{Answer, Options, Subject};
use karri_testkit::mcl::Formula;
use karri_testkit::naive::NaiveGraph;
use karri_testkit::{random, seeds};

use crate::case::*;
use crate::probe::Probe;

pub fn check(claim: &Claim, answer: &Answer, model: &Graph, options: Options) -> Checked {
    let Answer::Decided { evidence: Ok(evidence), .. } = answer else {
        return Err("a limit came before the evidence".into());
    };
    let Some(evidence) = evidence else {
        return ensure(!options.wants_subgraph, || "there is no evidence".into());
    };
    if !evidence.states.is_empty() || !evidence.trace.is_empty() || !evidence.cycle.is_empty() {
        check_run(evidence, model)?;
    }
    let alone = match &evidence.rest {
        Rest::Nothing => unrolled(evidence, model),
        Rest::Unbuilt => return ensure(!options.wants_subgraph, || "no subgraph is built".into()),
        Rest::Built(subgraph) => {
            ensure(is_simulated(subgraph, model), || "the model lacks the subgraph".into())?;
            NaiveGraph::from_graph(subgraph)
        }
    };
    let verdict = naive_verdict(&alone, claim.formula);
    ensure(verdict != Some(!claim.holds), || "the evidence alone has the other verdict".into())
}

fn check_run(evidence: &Evidence, model: &Graph) -> Checked {
    let Evidence { trace, cycle, .. } = evidence;
    let states = Vec::from_iter(evidence.states.iter().map(|state| state[0] as u32));
    ensure(states.len() == trace.len() + cycle.len() + 1, || "states are missing".into())?;
    let last = states[states.len() - 1];
    let mut steps = states.windows(2).zip(trace.iter().chain(cycle));
    let is_run = states[0] == model.initial_state()
        && steps.all(|(ends, &label)| model.successors(ends[0]).any(|it| it == (label, ends[1])))
        && states[trace.len()] == last;
    ensure(is_run, || "the evidence is not a run of the model".into())?;
    let is_dead_end = model.successors(last).len() == 0;
    ensure(evidence.ends_in_dead_end == is_dead_end, || "it is wrong on the dead end".into())
}

/// A state for each place in the trace and the cycle.
fn unrolled(Evidence { trace, cycle, .. }: &Evidence, model: &Graph) -> NaiveGraph {
    let end = trace.len() + cycle.len();
    let step = |(place, &label): (usize, &Label)| {
        let next = if place + 1 == end { trace.len() } else { place + 1 };
        (place, model.labels().text(label), next)
    };
    NaiveGraph::from_transitions(trace.iter().chain(cycle).enumerate().map(step))
}

fn is_simulated(part: &Graph, whole: &Graph) -> bool {
    let (relation, method) = (Relation::Simulation, karri::Method::Auto);
    let question = karri::Question { relation, is_preorder: true, method };
    let operands = [part, whole].map(Operand::Stored);
    karri_equiv::compare(operands, question, &Budget::default()) == Comparison::Related
}

/// The acyclic graph of all paths with fewer than `length` steps, unless it is large.
fn shorter_paths(graph: &NaiveGraph, length: usize) -> Option<NaiveGraph> {
    let (mut paths, mut level, mut first) = (NaiveGraph::default(), vec![0], 0);
    for _ in 1..length {
        let targets = level.iter().flat_map(|&state| graph.successors(state).map(|step| step.1));
        let next = Vec::from_iter(BTreeSet::from_iter(targets));
        for (index, &state) in level.iter().enumerate() {
            for (label, target) in graph.successors(state) {
                let target = first + level.len() + next.binary_search(&target).expect("it is next");
                paths.add_transition(first + index, label, target);
            }
        }
        (first, level) = (first + level.len(), next);
        if first > 30_000 {
            return None;
        }
    }
    Some(paths)
}

#[test]
fn a_path_that_decides_a_formula_matches_it_and_is_a_shortest_one() {
    let cases = seeds(0..200).map(|seed| {
        let case = if seed % 25 == 0 { Case::large(seed / 25) } else { Case::small(seed) };
        let formulas = (2 * seed..2 * seed + 2).map(|seed| {
            let is_box = seed % 2 == 0;
            (seed, random::path_formula(seed).modality(is_box, Some(Formula::truth(!is_box))))
        });
        Case { formulas: formulas.collect(), ..case }
    });
    check_all(cases, |case| {
        let (claims, stored) = (case.claims(), case.stored());
        for subject in [Subject::Stored(&stored), Subject::Implicit(&Probe::new(&stored, false))] {
            for (group, options) in
                groups(&claims).flat_map(|it| all_options().map(move |o| (it, o)))
            {
                let found = ask(subject, &properties(group), options, &Budget::default());
                for (claim, answer) in group.iter().zip(&found.answers) {
                    check_shortest(claim, answer, &case.graph, &stored)
                        .map_err(|complaint| format!("{complaint}: {}, {options:?}", claim.text))?;
                }
            }
        }
        Ok(())
    });
}

fn check_shortest(claim: &Claim, answer: &Answer, graph: &NaiveGraph, model: &Graph) -> Checked {
    let Formula::Modality { is_box, path, .. } = claim.formula else { unreachable!() };
    ensure(verdict(answer) == Some(claim.holds), || "the verdict is wrong".into())?;
    if claim.holds == *is_box {
        return Ok(());
    }
    let Answer::Decided { evidence: Ok(Some(evidence)), .. } = answer else {
        return Err("there is no trace".into());
    };
    check_run(evidence, model)?;
    let is_trace = evidence.cycle.is_empty() && !matches!(evidence.rest, Rest::Unbuilt);
    ensure(is_trace && evidence.is_shortest, || format!("{evidence:?} is not a shortest trace"))?;
    let to_the_end = path.clone().diamond(Formula::truth(true).boxed(Formula::truth(false)));
    let matches = naive_verdict(&unrolled(evidence, model), &to_the_end);
    ensure(matches != Some(false), || format!("{:?} does not match", evidence.trace))?;
    let shorter = shorter_paths(graph, evidence.trace.len()).filter(|_| !evidence.trace.is_empty());
    let is_beaten = shorter.and_then(|paths| naive_verdict(&paths, claim.formula));
    ensure(is_beaten != Some(claim.holds), || format!("{:?} is too long", evidence.trace))
}
