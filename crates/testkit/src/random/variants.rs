//! Graphs made from another: the same one in disguise, or one that only some relations tell apart.

use karri_lts::Graph;

use super::dice::Dice;
use super::graph::{VISIBLE, draw};
use crate::naive::{self, INTERNAL, NaiveGraph};

/// Two graphs of up to about 15 states, often related under some relations and not under others.
pub fn graph_pair(seed: u64) -> [NaiveGraph; 2] {
    let dice = &mut Dice::new(seed);
    let states = dice.between(1, 9);
    let first = draw(dice, states);
    let second = if dice.percent(5) { draw(dice, states) } else { first.clone() };
    let mut pair = [first, second];
    // One law that may change the meaning, between changes that keep most of it.
    let law = dice.weighted(&LAWS);
    let mut rewrites: Vec<_> = (0..dice.between(0, 2)).map(|_| dice.weighted(&DISGUISES)).collect();
    rewrites.push(law);
    if dice.percent(25) {
        rewrites.push(dice.weighted(&LAWS));
    }
    for rewrite in dice.shuffled(&rewrites) {
        rewrite(&mut pair[dice.between(0, 1)], dice);
    }
    pair.map(|graph| permuted(&graph, dice))
}

/// The same graph, with all states but the initial one in another order.
pub fn renumbered(graph: &NaiveGraph, seed: u64) -> NaiveGraph {
    permuted(graph, &mut Dice::new(seed))
}

/// The graph, then 1 to 4 more states that may lead into it but that it does not reach.
pub fn with_unreachable(graph: &NaiveGraph, seed: u64) -> NaiveGraph {
    let dice = &mut Dice::new(seed);
    let added = dice.between(1, 4);
    let mut both = graph.beside(&draw(dice, added));
    for source in graph.state_count()..both.state_count() {
        let label = dice.pick(&[INTERNAL, "a", "unreachable"]);
        both.add_transition(source, label, dice.between(0, graph.state_count() - 1));
    }
    both
}

/// The graph as a file may have it: any state is the initial one, transitions and labels come in
/// any order, and some transitions come twice.
pub fn as_in_a_file(graph: &NaiveGraph, seed: u64) -> Graph {
    let dice = &mut Dice::new(seed);
    let number = dice.shuffled(&Vec::from_iter(0..graph.state_count()));
    let mut transitions = Vec::new();
    for (source, label, target) in graph.transitions() {
        let copies = dice.weighted(&[(9, 1), (1, 2)]);
        transitions.extend(vec![(number[source], label, number[target]); copies]);
    }
    naive::stored(graph.state_count(), number[0], &dice.shuffled(&transitions))
}

fn permuted(graph: &NaiveGraph, dice: &mut Dice) -> NaiveGraph {
    let number = [vec![0], dice.shuffled(&Vec::from_iter(1..graph.state_count()))].concat();
    let mut result = NaiveGraph::with_states(graph.state_count());
    for (source, label, target) in dice.shuffled(&Vec::from_iter(graph.transitions())) {
        result.add_transition(number[source], label, number[target]);
    }
    result
}

/// Changes a graph at a reachable place, if it has a fit one.
type Rewrite = fn(&mut NaiveGraph, &mut Dice) -> Option<()>;
type Transition = (usize, String, usize);

const DISGUISES: [(u32, Rewrite); 2] = [(3, unfold), (1, stutter)];

const LAWS: [(u32, Rewrite); 9] = [
    (2, unfold),
    (2, stutter),
    (2, diverge),
    (4, skip_internal_before),
    (4, skip_internal_after),
    (3, add_little_brother),
    (3, choose_early),
    (3, commit_silently),
    (5, mutate),
];

/// Leads a transition to a copy of its target. Keeps strong bisimulation.
fn unfold(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let step = any_transition(graph, dice)?;
    let copy = add_copy(graph, step.2, |_| true);
    remove(graph, &step);
    graph.add_transition(step.0, &step.1, copy);
    Some(())
}

/// `a.P` becomes `a.(i.P + some of P)`. Keeps branching bisimulation, with divergence.
fn stutter(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let step = any_transition(graph, dice)?;
    let pause = add_copy(graph, step.2, |_| dice.percent(30));
    remove(graph, &step);
    graph.add_transition(step.0, &step.1, pause);
    graph.add_transition(pause, INTERNAL, step.2);
    Some(())
}

/// Adds an internal cycle of one or two steps. Keeps branching bisimulation.
fn diverge(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let state = dice.any(graph.closure(0, |_| true))?;
    let other = dice.pick(&[state, graph.state_count()]);
    graph.add_transition(state, INTERNAL, other);
    graph.add_transition(other, INTERNAL, state);
    Some(())
}

/// `i.(a.P + Q)` gains `a.P`. Keeps delay bisimulation.
fn skip_internal_before(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let paths = two_step_paths(graph).into_iter();
    let ((source, ..), (_, label, target)) = dice.any(paths.filter(|path| path.0.1 == INTERNAL))?;
    graph.add_transition(source, &label, target);
    Some(())
}

/// `a.(i.P + Q)` gains `a.P`. Keeps weak bisimulation.
fn skip_internal_after(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let paths = two_step_paths(graph).into_iter();
    let ((source, label, _), (.., target)) = dice.any(paths.filter(|path| path.1.1 == INTERNAL))?;
    graph.add_transition(source, &label, target);
    Some(())
}

/// `a.(P + Q)` gains `a.P`. Keeps simulation both ways.
fn add_little_brother(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let (source, label, target) = any_transition(graph, dice)?;
    let brother = add_copy(graph, target, |_| dice.percent(50));
    graph.add_transition(source, &label, brother);
    Some(())
}

/// `a.(P + Q)` becomes `a.P + a.Q`. Keeps traces.
fn choose_early(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let steps = reachable_transitions(graph).into_iter();
    let step = dice.any(steps.filter(|step| graph.successors(step.2).count() > 1))?;
    let halves = [0, 1].map(|half| add_copy(graph, step.2, |index| index % 2 == half));
    remove(graph, &step);
    for half in halves {
        graph.add_transition(step.0, &step.1, half);
    }
    Some(())
}

/// `a.P + Q` becomes `i.a.P + Q`. Keeps tau*.a bisimulation.
fn commit_silently(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let (step, middle) = (any_transition(graph, dice)?, graph.state_count());
    remove(graph, &step);
    graph.add_transition(step.0, INTERNAL, middle);
    graph.add_transition(middle, &step.1, step.2);
    Some(())
}

/// Removes a transition, or changes its label or target, or adds one that differs so.
fn mutate(graph: &mut NaiveGraph, dice: &mut Dice) -> Option<()> {
    let step = any_transition(graph, dice)?;
    let is_removed = dice.percent(60);
    if is_removed {
        remove(graph, &step);
    }
    match dice.between(usize::from(!is_removed), 2) {
        0 => {}
        1 => graph.add_transition(step.0, dice.pick(&[INTERNAL, VISIBLE[0], VISIBLE[1]]), step.2),
        _ => graph.add_transition(step.0, &step.1, dice.between(0, graph.state_count() - 1)),
    }
    Some(())
}

fn transitions_of(graph: &NaiveGraph, state: usize) -> Vec<Transition> {
    graph.successors(state).map(|(label, target)| (state, label.to_owned(), target)).collect()
}

fn reachable_transitions(graph: &NaiveGraph) -> Vec<Transition> {
    graph.closure(0, |_| true).into_iter().flat_map(|state| transitions_of(graph, state)).collect()
}

fn any_transition(graph: &NaiveGraph, dice: &mut Dice) -> Option<Transition> {
    dice.any(reachable_transitions(graph))
}

fn two_step_paths(graph: &NaiveGraph) -> Vec<(Transition, Transition)> {
    let extend = |first: Transition| {
        transitions_of(graph, first.2).into_iter().map(move |second| (first.clone(), second))
    };
    reachable_transitions(graph).into_iter().flat_map(extend).collect()
}

/// A new state, with those transitions of `state` whose positions are kept.
fn add_copy(graph: &mut NaiveGraph, state: usize, mut keeps: impl FnMut(usize) -> bool) -> usize {
    let copy = graph.add_state();
    for (index, (_, label, target)) in transitions_of(graph, state).into_iter().enumerate() {
        if keeps(index) {
            graph.add_transition(copy, &label, target);
        }
    }
    copy
}

fn remove(graph: &mut NaiveGraph, (source, label, target): &Transition) {
    graph.remove_transition(*source, label, *target);
}
