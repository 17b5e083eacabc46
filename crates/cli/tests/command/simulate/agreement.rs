//! All that can be simulated, with every value of every input, is strongly bisimilar to the generated
//! graph. So each simulated path is a path of the graph, and each of its paths can be simulated.

use std::collections::HashMap;

use karri::simulation::{Kind, Move, NodeId, Refusal, Simulation, Step, Wanted};
use karri::{Budget, Halt, LabelChange, Loader};
use karri_testkit::naive::{self, NaiveGraph};
use karri_testkit::{random, seeds};

use crate::Folder;

const MAX_STATES: usize = 150;

/// One for each tuple of its inputs, typed in.
fn steps_of(simulation: &Simulation, entry: &Move, budget: &Budget) -> Vec<Result<Step, Refusal>> {
    let mut values = simulation.values(entry, usize::MAX, budget).unwrap();
    if entry.inputs.is_empty() || entry.fault.is_some() {
        values.tuples = vec![Vec::new()];
    }
    let step = |tuple: &Vec<String>| {
        simulation.preview(entry, &tuple.iter().map(String::as_str).collect::<Vec<_>>(), budget)
    };
    values.tuples.iter().map(step).collect()
}

/// `None` if it has many more states than the graph.
fn simulated_graph(mut simulation: Simulation, budget: &Budget) -> Option<NaiveGraph> {
    let (mut graph, mut numbers) = (NaiveGraph::default(), HashMap::<NodeId, _>::from([(0, 0)]));
    let mut pending = vec![(0, 0)];
    while let Some((node, source)) = pending.pop() {
        simulation.go_to(node).unwrap();
        for entry in simulation.moves(budget).unwrap() {
            simulation.go_to(node).unwrap();
            for step in steps_of(&simulation, &entry, budget) {
                simulation.go_to(node).unwrap();
                let step = match step {
                    Err(Refusal::Halt(Halt::Fault(_))) => {
                        graph.mark_faulty(source);
                        continue;
                    }
                    step => step.unwrap(),
                };
                let event = step.event.clone();
                if event.kind == Kind::Choice {
                    simulation.follow([step]);
                    pending.push((simulation.here().id, source));
                    continue;
                }
                for wanted in [Wanted::Label(&event.label), Wanted::Unhidden(&event.unhidden)] {
                    let found = simulation.stepper().steps(simulation.state(), wanted, budget);
                    assert!(found.unwrap().contains(&step), "{wanted:?}");
                }
                simulation.follow([step]);
                let target =
                    *numbers.entry(simulation.here().first_visit).or_insert_with_key(|&node| {
                        pending.push((node, graph.add_state()));
                        graph.state_count() - 1
                    });
                graph.add_transition(source, &event.label, target);
            }
        }
        if graph.state_count() > 4 * MAX_STATES {
            return None;
        }
    }
    Some(graph)
}

fn check(name: &str, usual: std::ops::Range<u64>, text: impl Fn(u64) -> String) {
    let (folder, budget, mut compared) = (Folder::new(), Budget::default(), 0);
    for seed in seeds(usual.clone()) {
        let text = text(seed);
        folder.write(name, &text);
        let changes = Vec::from_iter((seed % 3 == 0).then(|| LabelChange::hide("[AG].*[1E]")));
        let Ok(model) = Loader { changes, ..Loader::default() }.open(&folder.path(name)) else {
            continue;
        };
        let expected = naive::explore(model.model(), MAX_STATES);
        let Some(expected) =
            expected.filter(|it| !it.has_fault() && it.transition_count() < 4 * MAX_STATES)
        else {
            continue;
        };
        let Some(graph) = simulated_graph(model.simulate(seed, &budget).unwrap(), &budget) else {
            continue;
        };
        assert_eq!(naive::difference(&graph, &expected), None, "seed {seed}\n{text}");
        compared += 1;
    }
    assert!(3 * compared > usual.count(), "only {compared} were compared");
}

#[test]
fn random_lotos_simulates_as_it_generates() {
    check("m.lotos", 0..20, random::lotos);
    check("m.lotos", 0..10, random::dynamic_lotos);
}

#[test]
fn random_lnt_simulates_as_it_generates() {
    check("main.lnt", 0..20, |seed| random::lnt(seed).to_string());
}

#[test]
fn a_simulation_moves_to_another_thread() {
    let folder = Folder::of(&[("link.aut", crate::LINK)]);
    let graph = Loader::default().open(&folder.path("link.aut")).unwrap();
    let own = NaiveGraph::from_transitions([(0, "PUT", 0)]).to_graph();
    for model in [graph, karri::Opened::new(Box::new(own))] {
        let mut simulation = model.simulate(0, &Budget::default()).unwrap();
        let step = move || simulation.random(1, &Budget::default()).map(|_| simulation.trace());
        assert_eq!(std::thread::spawn(step).join().unwrap().unwrap().join(" "), "PUT");
    }
}
