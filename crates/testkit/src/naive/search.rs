//! Breadth-first search of a model, one state at a time.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::{Budget, Halt, Model, States, Successors};

use super::NaiveGraph;

/// The graph of a model; `None` if it has more than `max_states` states, or if a state is cut.
pub fn explore(model: &dyn Model, max_states: usize) -> Option<NaiveGraph> {
    explore_within(model, &Budget { max_states: max_states as u64, ..Budget::default() })
}

/// As [`explore`], under a budget of the caller's.
pub fn explore_within(model: &dyn Model, budget: &Budget) -> Option<NaiveGraph> {
    search(model, budget, |_, _| {})
}

/// Panics unless `explain` agrees with the expander on every state, or on the first ones of a
/// model that has more than `max_states`.
pub fn check_explanations(model: &dyn Model, max_states: usize) {
    let budget = Budget { max_states: max_states as u64, ..Budget::default() };
    search(model, &budget, |state, expanded| match (model.explain(state, &budget), expanded) {
        (Ok(explanation), Ok(successors)) => {
            let text = |label| model.labels().text(label);
            let explained = explanation.steps.iter().map(|s| (text(s.label), &s.target[..]));
            let labels = successors.labels.iter().map(|label| text(*label));
            assert_eq!(
                explained.collect::<Vec<_>>(),
                labels.zip(successors.targets.iter()).collect::<Vec<_>>(),
                "`explain` and the expander differ on {state:?}"
            );
            for step in &explanation.steps {
                let label = text(step.label);
                assert!(&*label == "i" || *label == step.unhidden, "{label} is not {step:?}");
                assert!(!step.actions.is_empty(), "nobody takes part in {step:?}");
                let is_known = |(unit, _): &(usize, _)| *unit < explanation.units.len();
                assert!(step.actions.iter().all(is_known), "{step:?} names an unknown unit");
            }
        }
        (Err(Halt::Fault(_)), Err(Halt::Fault(_))) | (Err(Halt::Cut(_)), Err(Halt::Cut(_))) => {}
        (explained, expanded) => {
            panic!("{state:?} is explained as {explained:?}, not {expanded:?}")
        }
    });
}

/// Shows `inspect` each state with its expansion.
fn search(
    model: &dyn Model,
    budget: &Budget,
    mut inspect: impl FnMut(&[u64], Result<&Successors, &Halt>),
) -> Option<NaiveGraph> {
    let (mut graph, mut states) = (NaiveGraph::default(), IndexSet::<_, RandomState>::default());
    match model.initial(budget) {
        Ok(initial) => drop(states.insert(initial)),
        Err(Halt::Fault(_)) => graph.mark_faulty(0),
        Err(Halt::Cut(_)) => return None,
    }
    let mut expander = model.expander(budget);
    let (mut sources, mut successors) = (States::default(), Successors::default());
    let mut source = 0;
    while let Some(state) = states.get_index(source) {
        sources.clear();
        sources.push(state);
        successors.clear();
        let outcome = expander.expand(&sources, &mut successors);
        inspect(state, outcome.as_ref().map(|()| &successors));
        match outcome {
            Ok(()) => {
                for (label, target) in successors.labels.iter().zip(successors.targets.iter()) {
                    let known = states.get_index_of(target);
                    let target = known.unwrap_or_else(|| states.insert_full(target.to_vec()).0);
                    graph.add_transition(source, &model.labels().text(*label), target);
                }
            }
            Err(Halt::Fault(_)) => graph.mark_faulty(source),
            Err(Halt::Cut(_)) => return None,
        }
        if states.len() as u64 > budget.max_states {
            return None;
        }
        source += 1;
    }
    Some(graph)
}
