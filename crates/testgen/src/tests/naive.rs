//! The complete test graph by the steps of its definition, and random purposes.

use karri_testcase::SILENCE;
use karri_testkit::naive::NaiveGraph;
use karri_testkit::naive::ioco::{States, Suspension};
use karri_testkit::random::Dice;

use super::HIDDEN;

/// It may be nondeterministic, and name hidden steps or silence. Its last state but one accepts.
pub fn random_purpose(seed: u64) -> NaiveGraph {
    let dice = &mut Dice::new(seed ^ 0x5eed);
    let (accepting, mut graph) = (dice.between(1, 3), NaiveGraph::default());
    let visible = ["a?", "b?", "c?", "x", "y", ".?", "[xy]"];
    for state in 0..accepting {
        let label = match dice.percent(20) {
            true => dice.pick(&[HIDDEN, "i", SILENCE]),
            false => dice.pick(&visible),
        };
        graph.add_transition(state, label, state + 1);
        if dice.percent(40) {
            let label = if dice.percent(25) { "*" } else { dice.pick(&visible) };
            graph.add_transition(state, label, dice.between(0, accepting + 1));
        }
    }
    graph.add_transition(accepting, "ACCEPT", accepting);
    graph.add_transition(accepting + 1, "REFUSE", accepting + 1);
    graph
}

fn has(purpose: &NaiveGraph, state: usize, marker: &str) -> bool {
    purpose.successors(state).any(|step| step.0 == marker)
}

fn after(purpose: &NaiveGraph, state: usize, label: &str) -> Vec<usize> {
    let matches = |pattern: &str| match pattern {
        ".?" => label.len() == 2 && label.ends_with('?'),
        "[xy]" => label == "x" || label == "y",
        _ => pattern == label,
    };
    let targets = |is_it: &dyn Fn(&str) -> bool| -> Vec<_> {
        purpose.successors(state).filter(|step| is_it(step.0)).map(|step| step.1).collect()
    };
    let otherwise = targets(&|pattern| pattern == "*" && label != SILENCE);
    [targets(&matches), otherwise].into_iter().find(|it| !it.is_empty()).unwrap_or(vec![state])
}

/// None if the purpose cannot be reached.
pub fn complete_graph(model: &NaiveGraph, purpose: &NaiveGraph) -> Option<NaiveGraph> {
    let width = purpose.state_count();
    let mut product = NaiveGraph::with_states(model.state_count() * width);
    for (source, label, target) in model.transitions() {
        let is_open = |&aim: &usize| !has(purpose, aim, "ACCEPT") && !has(purpose, aim, "REFUSE");
        for aim in (0..width).filter(is_open) {
            for next in after(purpose, aim, label) {
                let shown = if label == HIDDEN { "i" } else { label };
                product.add_transition(source * width + aim, shown, target * width + next);
            }
        }
    }
    let product = &product;
    let suspension = Suspension::new(product);
    let step = |set: &States, label: &str| -> States {
        let reached = suspension.after(set, label);
        if label != SILENCE {
            return reached;
        }
        let moved = reached.into_iter().flat_map(|pair| {
            let aims = after(purpose, pair % width, SILENCE);
            aims.into_iter().map(move |aim| pair / width * width + aim)
        });
        moved.flat_map(|pair| product.closure(pair, |label| label == "i")).collect()
    };
    let any = |set: &States, marker| set.iter().any(|pair| has(purpose, pair % width, marker));
    let (mut sets, mut steps) = (indexmap::IndexSet::from([suspension.initial()]), Vec::new());
    let (mut source, mut live) = (0, States::new());
    while let Some(set) = sets.get_index(source).cloned() {
        if !any(&set, "REFUSE") && any(&set, "ACCEPT") {
            live.insert(source);
            steps.push((source, "Pass", source, false));
        } else if !any(&set, "REFUSE") {
            for (labels, is_input) in
                [(suspension.inputs(&set), true), (suspension.out(&set), false)]
            {
                for label in labels {
                    steps.push((source, label, sets.insert_full(step(&set, label)).0, is_input));
                }
            }
        }
        source += 1;
    }
    while let Some(step) = steps.iter().find(|it| live.contains(&it.2) && !live.contains(&it.0)) {
        live.insert(step.0);
    }
    let lost = sets.len();
    let kept = steps.iter().filter(|it| live.contains(&it.0) && (live.contains(&it.2) || !it.3));
    let kept = kept.map(|it| (it.0, it.1, if live.contains(&it.2) { it.2 } else { lost }));
    let graph = NaiveGraph::from_transitions(kept.chain([(lost, "Inconclusive", lost)]));
    live.contains(&0).then(|| graph.reachable())
}
