//! Seeded random formulas, graphs and classes, against the plain tableau.

use std::ops::ControlFlow;

use karri_explore::{Part, Proof, Stages, Step, occurring_labels, stages};
use karri_logic::{Judge, Question, Subject};
use karri_ltl::{Claim, Fairness};
use karri_lts::{Budget, Columns, Graph, Model};
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ltl::{self, Class, Formula};
use karri_testkit::random;

use crate::refutation;

struct Case {
    naive: NaiveGraph,
    graph: Graph,
    formula: Formula,
    classes: Vec<Class>,
    claim: Claim,
    holds: bool,
    description: String,
}

impl Case {
    fn new(seed: u64, naive: NaiveGraph) -> Case {
        let (formula, classes) = (random::ltl::formula(seed), random::ltl::classes(seed));
        Case::of(naive, formula, classes)
    }

    fn of(naive: NaiveGraph, formula: Formula, classes: Vec<Class>) -> Case {
        let kind = |class: &Class| if class.is_strong { Fairness::Strong } else { Fairness::Weak };
        let patterns: Vec<_> = classes.iter().map(|class| (kind(class), class.pattern)).collect();
        Case {
            graph: naive.to_graph(),
            claim: crate::claim(&formula.to_string(), &patterns),
            holds: ltl::holds(&naive, &formula, &classes),
            description: format!("{formula} with {patterns:?} on\n{naive}"),
            naive,
            formula,
            classes,
        }
    }

    /// Whether there was a verdict. It must be the twin's, with a run that the twin accepts.
    fn check(&self, part: Part) -> bool {
        let Some((holds, proof)) = self.claim.judge(part, &Budget::default()).unwrap() else {
            return false;
        };
        assert_eq!(holds, self.holds, "{}", self.description);
        assert_eq!(holds, proof.is_none());
        proof.into_iter().for_each(|proof| self.check_run(proof));
        true
    }

    fn check_run(&self, proof: Proof) {
        let names = self.graph.labels().table();
        let step = |it: &Step| (it.source as usize, names.text(it.label), it.target as usize);
        let [trace, cycle] =
            [&proof.trace, &proof.cycle].map(|it| Vec::from_iter(it.iter().map(step)));
        let is_refuted =
            ltl::is_refuted_by(&self.naive, &self.formula, &self.classes, [&trace, &cycle]);
        assert!(is_refuted, "{trace:?} then {cycle:?} for {}", self.description);
        let row = |state| self.graph.successors(state);
        proof.clone().replayed(0, row, &self.graph, &Budget::default()).expect("it is a run");
    }

    fn check_whole(&self) {
        assert!(self.check(Part::whole(&self.graph, &occurring_labels(&self.graph))));
    }
}

#[test]
fn the_automaton_agrees_with_the_tableau() {
    let mut holding = 0;
    for seed in 0..2000 {
        let case = Case::new(seed, random::graph(seed + 1));
        case.check_whole();
        holding += usize::from(case.holds);
    }
    assert!((500..1500).contains(&holding), "{holding}");
}

/// Most random cases have a short refutation, or none even without fairness. These do not.
#[test]
fn fairness_agrees_with_the_tableau_where_it_matters() {
    let (mut proved, mut refuted) = (0, 0);
    for seed in 0..6000u64 {
        let mut naive = random::sized_graph(seed, 2 + seed as usize % 7);
        for state in 0..naive.state_count() {
            let label = ["a", "b", "c", "d", "i"][(seed as usize / 7 + state * state) % 5];
            naive.add_transition(state, label, (state + 1) % naive.state_count());
        }
        let (formula, classes) = (random::ltl::formula(seed + 1), random::ltl::classes(seed));
        let (claim, graph) = (crate::claim(&formula.to_string(), &[]), naive.to_graph());
        let unfair =
            claim.judge(Part::whole(&graph, &occurring_labels(&graph)), &Budget::default());
        if unfair.unwrap().unwrap().1.is_some_and(|proof| !proof.cycle.is_empty()) {
            let case = Case::of(naive, formula, classes);
            case.check_whole();
            *(if case.holds { &mut proved } else { &mut refuted }) += 1;
        }
    }
    assert!(proved > 100 && refuted > 100, "{proved} and {refuted}");
}

#[test]
fn a_verdict_on_a_part_is_that_on_the_whole() {
    let mut early = [0; 2];
    for seed in 10_000..11_000 {
        let case = Case::new(seed, random::graph(seed + 1));
        let mut rows = Columns::default();
        for state in 0..case.graph.states() as u32 {
            let mut labels = occurring_labels(&case.graph);
            labels.retain(|label| rows.labels.contains(label));
            let part = Part { rows: &rows, depth: 0, ..Part::whole(&case.graph, &labels) };
            early[usize::from(case.holds)] += usize::from(case.check(part));
            case.graph.successors(state).for_each(|(label, target)| rows.push(label, target));
            rows.end_row().unwrap();
        }
    }
    assert!(early.iter().all(|&count| count > 500), "{early:?}");
}

#[test]
fn every_stage_of_a_growing_graph_agrees_with_the_last() {
    let (budget, mut early) = (Budget::default(), 0);
    for seed in 0..150 {
        let graph = random::sized_graph(seed, 3000).to_graph();
        let claim =
            crate::claim(&random::ltl::formula(seed).to_string(), &[(Fairness::Strong, "a")]);
        let mut verdicts = Vec::new();
        stages(&graph, &budget, Stages::Growing, &mut |part| {
            verdicts.push(claim.judge(part, &budget).unwrap().map(|(holds, _)| holds));
            ControlFlow::Continue(())
        });
        let last = verdicts.pop().flatten().expect("the whole graph decides it");
        assert!(!verdicts.contains(&Some(!last)), "seed {seed}");
        early += usize::from(verdicts.contains(&Some(last)));
    }
    assert!(early > 50, "{early}");
}

#[test]
fn safety_on_the_fly_agrees_with_the_tableau_and_is_as_short_as_the_automaton() {
    let (budget, mut lowered) = (Budget::default(), 0);
    for seed in 20_000..22_000 {
        let case = Case::new(seed, random::graph(seed + 1));
        let is_lowered = matches!(case.claim.question(), Question::Property(_));
        let labels = occurring_labels(&case.graph);
        let judged = case.claim.judge(Part::whole(&case.graph, &labels), &budget).unwrap().unwrap();
        for subject in [Subject::Stored(&case.graph), Subject::Implicit(&case.graph)] {
            let run = refutation(&case.claim, subject, &budget).unwrap();
            assert_eq!(run.is_none(), case.holds, "{}", case.description);
            if let (Some(run), Some(proof), true) = (run, &judged.1, is_lowered) {
                let state = |index| run.states.get(index)[0] as u32;
                let step = |(at, &label)| Step { source: state(at), label, target: state(at + 1) };
                let trace = run.trace.iter().enumerate().map(step).collect();
                case.check_run(Proof { trace, ..Proof::default() });
                // The automaton takes a step even out of a state that is itself at fault.
                let spare = usize::from(case.description.contains("enabled"));
                let lengths = run.trace.len()..=run.trace.len() + spare;
                assert!(lengths.contains(&proof.trace.len()), "{}", case.description);
            }
        }
        lowered += usize::from(is_lowered);
    }
    assert!(lowered > 400, "{lowered}");
}
