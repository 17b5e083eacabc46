//! Seeded models over `a?` to `c?`, `x` to `z` and `i`, with right and wrong implementations.

use super::{SILENCE, Suspension, conforms, is_input, is_output};
use crate::naive::{INTERNAL, NaiveGraph};
use crate::random::Dice;

const INPUTS: [&str; 3] = ["a?", "b?", "c?"];
const OUTPUTS: [&str; 3] = ["x", "y", "z"];

/// In each, a state may have several outputs, and inputs beside them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// No internal step, and a state has each label at most once.
    Deterministic,
    /// With internal steps, but no cycle of them.
    Nondeterministic,
    Divergent,
}

/// What a mutant does wrong, at one transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    WrongOutput,
    MissingOutput,
    ExtraOutput,
    WrongTarget,
}

/// A model of any shape with 1 to 8 states, all reachable. A few have dead ends.
pub fn model(seed: u64) -> NaiveGraph {
    use Shape::*;
    let dice = &mut Dice::new(!seed);
    let shape = dice.weighted(&[(2, Deterministic), (3, Nondeterministic), (1, Divergent)]);
    sized_model(seed, dice.between(1, 8), shape)
}

/// As [`model`], with that many states and that shape.
pub fn sized_model(seed: u64, states: usize, shape: Shape) -> NaiveGraph {
    let dice = &mut Dice::new(seed);
    let mut graph = NaiveGraph::with_states(states);
    let input_shares: Vec<u32> =
        (0..states).map(|_| dice.weighted(&[(5, 100), (4, 0), (2, 50)])).collect();
    let mut add = |dice: &mut Dice, source: usize, target: usize| {
        let share = input_shares[source];
        let may_hide = shape == Shape::Divergent || source < target && share < 100;
        let label = match shape != Shape::Deterministic && may_hide && dice.percent(30) {
            true => INTERNAL,
            false if dice.percent(share) => dice.pick(&INPUTS),
            false => dice.pick(&OUTPUTS),
        };
        let is_allowed =
            shape != Shape::Deterministic || graph.successors(source).all(|step| step.0 != label);
        if is_allowed {
            graph.add_transition(source, label, target);
        }
        is_allowed
    };
    for target in 1..states {
        loop {
            let source = dice.between(target.saturating_sub(3), target - 1);
            if add(dice, source, target) {
                break;
            }
        }
    }
    for (source, &share) in input_shares.iter().enumerate() {
        let count = if dice.percent(4) { 0 } else { dice.between(1, 1 + share as usize / 50) };
        for _ in 0..count {
            let target = dice.between(0, states - 1);
            add(dice, source, target);
        }
    }
    graph
}

/// One that conforms, and takes each of the model's inputs in every state. A deterministic model
/// always has one. Of the others, a few have none, or none that is found.
pub fn implementation(model: &NaiveGraph, seed: u64) -> Option<NaiveGraph> {
    let dice = &mut Dice::new(seed);
    let candidates = (0..12).map(|attempt| match attempt % 3 {
        2 => completed(determinised(model, dice), model, dice),
        _ => completed(pruned(model, dice), model, dice),
    });
    candidates.into_iter().find(|candidate| conforms(candidate, model))
}

/// The model without some of its choices.
fn pruned(model: &NaiveGraph, dice: &mut Dice) -> NaiveGraph {
    let mut graph = model.clone();
    for (source, label, target) in model.transitions().filter(|step| !is_input(step.1)) {
        if graph.successors(source).filter(|step| !is_input(step.0)).count() > 1 && dice.percent(25)
        {
            graph.remove_transition(source, label, target);
        }
    }
    graph
}

/// The suspension automaton, which falls silent only where it has no output.
fn determinised(model: &NaiveGraph, dice: &mut Dice) -> NaiveGraph {
    let (automaton, _) = Suspension::new(model).automaton();
    let steps = automaton.transitions().filter(|step| step.1 != SILENCE);
    pruned(&NaiveGraph::from_transitions(steps), dice)
}

/// An input that a state lacks is ignored, or leads where it does from another state.
fn completed(mut graph: NaiveGraph, model: &NaiveGraph, dice: &mut Dice) -> NaiveGraph {
    let inputs: std::collections::BTreeSet<_> =
        model.transitions().map(|step| step.1).filter(|label| is_input(label)).collect();
    let before = graph.clone();
    for state in 0..before.state_count() {
        let near = before.closure(state, |label| label == INTERNAL);
        for &input in &inputs {
            if before.successors(state).any(|step| step.0 == input) {
                continue;
            }
            let steps = || before.transitions().filter(|step| step.1 == input);
            let own = dice.any(steps().filter(|step| near.contains(&step.0)));
            let step = own.or_else(|| dice.any(steps()).filter(|_| dice.percent(60)));
            graph.add_transition(state, input, step.map_or(state, |step| step.2));
        }
    }
    graph.reachable()
}

/// Up to `count` variants of the implementation, each with one fault, that do not conform.
pub fn mutants(
    implementation: &NaiveGraph,
    model: &NaiveGraph,
    seed: u64,
    count: usize,
) -> Vec<(Fault, NaiveGraph)> {
    use Fault::*;
    let dice = &mut Dice::new(seed);
    let faults = [WrongOutput, MissingOutput, ExtraOutput, WrongTarget];
    let mut found = Vec::new();
    for &fault in faults.iter().cycle().take(count) {
        let tries = (0..8).filter_map(|_| mutated(implementation, fault, dice));
        found.extend(tries.into_iter().find(|it| !conforms(it, model)).map(|it| (fault, it)));
    }
    found
}

fn mutated(original: &NaiveGraph, fault: Fault, dice: &mut Dice) -> Option<NaiveGraph> {
    let is_anywhere = matches!(fault, Fault::ExtraOutput | Fault::WrongTarget);
    let (source, label, target) =
        dice.any(original.transitions().filter(|step| is_anywhere || is_output(step.1)))?;
    let mut graph = original.clone();
    graph.remove_transition(source, label, target);
    match fault {
        Fault::WrongOutput => graph.add_transition(source, dice.pick(&OUTPUTS), target),
        Fault::MissingOutput => graph.add_transition(source, INTERNAL, target),
        Fault::WrongTarget => {
            graph.add_transition(source, label, dice.between(0, original.state_count() - 1));
        }
        Fault::ExtraOutput => {
            let between = graph.add_state();
            graph.add_transition(source, label, between);
            graph.add_transition(between, dice.pick(&OUTPUTS), target);
            for (input, next) in original.successors(target).filter(|step| is_input(step.0)) {
                graph.add_transition(between, input, next);
            }
        }
    }
    Some(graph)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearly_every_model_has_an_implementation_and_mutants() {
        let (mut implemented, mut mutated) = (0, 0);
        for seed in 0..60 {
            let model = model(seed);
            assert_eq!(model.reachable().state_count(), model.state_count());
            let Some(right) = implementation(&model, seed) else { continue };
            implemented += 1;
            mutated += mutants(&right, &model, seed, 4).len();
        }
        assert!(implemented >= 54 && mutated >= 150, "{implemented}, {mutated}");
    }
}
