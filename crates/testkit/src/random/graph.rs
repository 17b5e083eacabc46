//! Small random graphs, of every kind that an algorithm on graphs may treat apart.

use super::dice::Dice;
use crate::naive::{INTERNAL, NaiveGraph};

pub(super) const VISIBLE: [&str; 4] = ["a", "b", "c", "d"];

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Any,
    Acyclic,
    /// Only visible steps go back, so no state diverges.
    Convergent,
    /// Steps are short, so paths are long and cycles are many and small.
    Banded,
    /// A state has each label at most once.
    Deterministic,
}

/// A graph of 1 to 12 states over `i` and `a` to `d`. Some have unreachable states.
pub fn graph(seed: u64) -> NaiveGraph {
    let dice = &mut Dice::new(seed);
    let states = dice.between(1, 12);
    draw(dice, states)
}

/// As [`graph`], with that many states.
pub fn sized_graph(seed: u64, states: usize) -> NaiveGraph {
    draw(&mut Dice::new(seed), states.max(1))
}

pub(super) fn draw(dice: &mut Dice, states: usize) -> NaiveGraph {
    use Kind::*;
    let kind =
        dice.weighted(&[(4, Any), (3, Acyclic), (3, Convergent), (3, Banded), (2, Deterministic)]);
    let visible = &VISIBLE[..dice.weighted(&[(3, 1), (4, 2), (2, 3), (1, 4)])];
    let internal_share = dice.weighted(&[(3, 0), (4, 15), (6, 35), (6, 55), (3, 80), (1, 100)]);
    let reach = if kind == Banded { 2 } else { states };

    let mut graph = NaiveGraph::with_states(states);
    let mut add = |dice: &mut Dice, source: usize, target: usize| {
        let label = if dice.percent(internal_share) { INTERNAL } else { dice.pick(visible) };
        let is_allowed = match kind {
            Any | Banded => true,
            Acyclic => source < target,
            Convergent => source < target || label != INTERNAL,
            Deterministic => graph.successors(source).all(|step| step.0 != label),
        };
        if is_allowed {
            graph.add_transition(source, label, target);
        }
    };
    if dice.percent(80) {
        for target in 1..states {
            let span = if kind == Deterministic { 2 } else { reach };
            let source = dice.between(target.saturating_sub(span), target - 1);
            add(dice, source, target);
        }
    }
    let most = states * dice.weighted(&[(4, 1), (3, 2), (1, 4)]);
    for _ in 0..dice.between(most / 4, most) {
        let source = dice.between(0, states - 1);
        let target = dice.between(source.saturating_sub(reach), (source + reach).min(states - 1));
        add(dice, source, target);
    }
    graph
}
