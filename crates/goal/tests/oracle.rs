//! The steered search against a naive one, on seeded random programs and networks.

use std::collections::BTreeSet;

use indexmap::IndexSet;
use karri_codegen::NativeModel;
use karri_compose::Product;
use karri_data::Domains;
use karri_explore::Finding;
use karri_goal::{Goals, Source, Subject, reach};
use karri_labels::{Relabelling, gate};
use karri_lts::{Budget, Label, Model};
use karri_network::{Network, Optimisations};
use karri_process::{Interpreter, Program};
use karri_source::Sources;
use karri_testkit::networks::{Features, network_with};
use karri_testkit::random::{self, Dice};
use karri_testkit::{load, seeds};

const MAX_STATES: usize = 300;

/// For each state, each step's label, its label before hiding, and its target.
type Rows = Vec<Vec<(String, String, usize)>>;

/// Only a small graph without faults.
fn explore(model: &dyn Model) -> Option<(IndexSet<Vec<u64>>, Rows)> {
    let budget = Budget::default();
    let (mut states, mut rows) = (IndexSet::from([model.initial(&budget).ok()?]), Vec::new());
    while let Some(state) = states.get_index(rows.len()) {
        let steps =
            model.explain(state, &budget).ok().filter(|_| states.len() <= MAX_STATES)?.steps;
        let row = steps.into_iter().map(|step| {
            let text = model.labels().text(step.label).to_string();
            (text, step.unhidden, states.insert_full(step.target).0)
        });
        rows.push(row.collect());
    }
    Some((states, rows))
}

/// How many questions were answered with a run, and how many with none.
#[derive(Default)]
struct Tally([usize; 2]);

impl Tally {
    /// `visible` has the gates that a goal cannot be hidden under.
    fn check(&mut self, model: &dyn Model, source: Source, visible: &[&str], seed: u64) {
        let Some((states, rows)) = explore(model) else { return };
        let is_hidden = |text: &str| !visible.contains(&gate(text));
        let texts = rows.iter().flatten().flat_map(|(label, unhidden, _)| {
            [Some(&**label), Some(&**unhidden).filter(|it| is_hidden(it))].into_iter().flatten()
        });
        let texts: BTreeSet<_> = texts.flat_map(|text| [text, gate(text)]).collect();
        let is_plain = |text: &&str| !text.contains(['.', '*', '[', '\\', '$', '^']);
        let texts: Vec<_> = texts.into_iter().filter(is_plain).collect();
        let dice = &mut Dice::new(seed);
        for (wanted, avoided) in [(1, 1), (2, 0), (3, 1), (4, 0)] {
            let [wanted, avoided] = [wanted, avoided].map(|count| -> Vec<&str> {
                (0..count).filter_map(|_| dice.any(&texts).copied()).collect()
            });
            // The progress after a step, if it is allowed.
            let after = |progress: usize, (label, unhidden, _): &(String, String, usize)| {
                let fits = |goal: &&str| {
                    let text = if is_hidden(goal) && *goal != "i" { unhidden } else { label };
                    [text, gate(text)].contains(goal)
                };
                match wanted.get(progress).is_some_and(fits) {
                    true => Some(progress + 1),
                    false => (!avoided.iter().any(fits)).then_some(progress),
                }
            };
            let (mut pairs, mut next) = (IndexSet::from([(0, 0)]), 0);
            while let Some(&(state, progress)) = pairs.get_index(next) {
                pairs
                    .extend(rows[state].iter().filter_map(|it| Some((it.2, after(progress, it)?))));
                next += 1;
            }
            let is_reachable = pairs.iter().any(|pair| pair.1 == wanted.len());
            let context = format!("seed {seed}: {wanted:?} without {avoided:?}");
            match find(model, source, &wanted, &avoided) {
                Finding::Absent => assert!(!is_reachable, "{context}"),
                Finding::Found(evidence) => {
                    let number = |at| states.get_index_of(evidence.states.get(at)).unwrap();
                    let mut progress = BTreeSet::from([0]);
                    for (at, &label) in evidence.trace.iter().enumerate() {
                        let text = model.labels().text(label);
                        let steps = rows[number(at)].iter();
                        let steps = steps.filter(|it| it.0 == *text && it.2 == number(at + 1));
                        progress = (steps
                            .flat_map(|it| progress.iter().flat_map(|&p| after(p, it))))
                        .collect();
                    }
                    assert!(number(0) == 0 && progress.contains(&wanted.len()), "{context}");
                }
                other => panic!("{context}: {other:?}"),
            }
            self.0[usize::from(is_reachable)] += 1;
        }
    }

    fn check_program(&mut self, program: &Program, seed: u64) {
        let (domains, root) = (Domains::default(), &program.processes[program.root]);
        let model: Box<dyn Model> =
            match Network::within(program, &domains, Optimisations::default()) {
                Ok(network) => Box::new(NativeModel::new(network, domains.clone()).unwrap()),
                Err(_) => Box::new(Interpreter::new(program.clone(), domains.clone())),
            };
        let gates = root.gates.iter().map(|&gate| &*program.gates[gate].name);
        let visible: Vec<_> = gates.chain(["exit"]).collect();
        self.check(&*model, Source::Program(program, &domains), &visible, seed);
    }

    #[track_caller]
    fn assert_both_answers(&self) {
        assert!(self.0.iter().all(|&count| count >= 10), "{:?}", self.0);
    }
}

fn find(model: &dyn Model, source: Source, wanted: &[&str], avoided: &[&str]) -> Finding {
    let mut sources = Sources::default();
    let [wanted, avoided] = [wanted, avoided]
        .map(|texts| texts.iter().map(|&text| sources.add("goal", text)).collect::<Vec<_>>());
    let goals = Goals::parse(&sources, &wanted, &avoided, true).unwrap();
    let subject = Subject { source, plain: model, relabelling: &Relabelling::default(), model };
    reach(subject, &goals, &mut Vec::new(), &Budget::default()).unwrap().finding
}

#[test]
fn goals_of_lotos_are_found_exactly_if_a_run_has_them() {
    let mut tally = Tally::default();
    for seed in seeds(0..40) {
        let program = match seed % 8 {
            3 => load(&random::nested_lotos(seed)),
            6 => load(&random::dynamic_lotos(seed)),
            _ => random::program(seed).1,
        };
        tally.check_program(&program, seed);
    }
    tally.assert_both_answers();
}

#[test]
fn goals_of_lnt_are_found_exactly_if_a_run_has_them() {
    let mut tally = Tally::default();
    for seed in seeds(0..30) {
        let (_, loaded) = karri_lnt::load_text(&random::lnt(seed).to_string());
        tally.check_program(&loaded.specification.unwrap().program, seed);
    }
    tally.assert_both_answers();
}

#[test]
fn goals_of_networks_are_found_exactly_if_a_run_has_them() {
    let mut tally = Tally::default();
    for seed in seeds(0..150) {
        let features = Features {
            rivals: seed % 3 == 0,
            bound_internal_steps: seed % 2 == 0,
            refusals: false,
        };
        let network = network_with(seed, features);
        let names = network.labels.table().clone();
        let labels = (1..names.count()).map(Label::from_index);
        let visible: Vec<_> = labels.map(|label| gate(names.text(label))).collect();
        let product = Product::strict(network.clone()).trimmed();
        tally.check(&product, Source::Network(&network), &visible, seed);
    }
    tally.assert_both_answers();
}
