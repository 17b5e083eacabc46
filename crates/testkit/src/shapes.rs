//! Graphs of any size that are hard for some algorithm, and whose minimal sizes follow from theory.

use karri_lts::{Columns, Graph, Label, Labels};

use crate::naive::Relation;
use crate::random::Dice;

/// A kind of graph with a size `n` of at least 2. It starts at state 0, reaches all its states and
/// has no duplicate transition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// `n` steps `a`.
    Chain,
    /// `n` steps, each with a label of its own.
    DistinctChain,
    /// `n` internal steps.
    InternalChain,
    /// `n` steps: `i`, `a`, `i`, `a` and so on.
    AlternatingChain,
    /// `n` steps, each of which is both `i` and `a`. Its minimal tau*.a graph is quadratic.
    OptionalChain,
    /// Two chains of `n` steps `a`, with internal rungs from the first to the second.
    Ladder,
    /// `n` internal steps, with a tooth of its own label beside each.
    Comb,
    /// The largest full binary tree of at most `n` leaves, with steps `a` and `b`.
    Tree,
    /// A binary tree of internal steps, whose `n` leaves each have a step with a label of its own.
    InternalTree,
    /// A cycle of `n` internal steps, with an exit `a` from each state and `b` from the first.
    InternalCycle,
    /// A hub with `n` steps `a`. Each arm returns by a label of its own.
    Star,
    /// A [`Star`](Self::Star) whose hub has internal steps.
    InternalStar,
}

use Shape::*;

impl Shape {
    pub const ALL: [Shape; 12] = [
        Chain,
        DistinctChain,
        InternalChain,
        AlternatingChain,
        OptionalChain,
        Ladder,
        Comb,
        Tree,
        InternalTree,
        InternalCycle,
        Star,
        InternalStar,
    ];

    pub fn graph(self, n: u32) -> Graph {
        assert!(n >= 2, "a shape has a size of at least 2");
        let names = Labels::default();
        let (i, a, b) = (Label::INTERNAL, names.intern("a"), names.intern("b"));
        let own = |number: u32| names.intern(&format!("c !{number}"));
        let mut steps = Vec::new();
        for k in 0..n {
            match self {
                Chain => steps.push((k, a, k + 1)),
                DistinctChain => steps.push((k, own(k), k + 1)),
                InternalChain => steps.push((k, i, k + 1)),
                AlternatingChain => steps.push((k, [i, a][k as usize % 2], k + 1)),
                OptionalChain => steps.extend([(k, i, k + 1), (k, a, k + 1)]),
                Ladder => {
                    steps.extend([2 * k, 2 * k + 1].map(|rail| (rail, a, rail + 2)));
                    steps.push((2 * k, i, 2 * k + 1));
                }
                Comb => steps.extend([(2 * k, own(k), 2 * k + 1), (2 * k, i, 2 * k + 2)]),
                Tree if k + 1 < 1 << n.ilog2() => {
                    steps.extend([(k, a, 2 * k + 1), (k, b, 2 * k + 2)]);
                }
                Tree => {}
                InternalTree => {
                    if k + 1 < n {
                        steps.extend([(k, i, 2 * k + 1), (k, i, 2 * k + 2)]);
                    }
                    steps.push((n - 1 + k, own(k), 2 * n - 1));
                }
                InternalCycle => steps.extend([(k, i, (k + 1) % n), (k, a, n)]),
                Star => steps.extend([(0, a, k + 1), (k + 1, own(k), 0)]),
                InternalStar => steps.extend([(0, i, k + 1), (k + 1, own(k), 0)]),
            }
        }
        match self {
            Ladder => steps.push((2 * n, i, 2 * n + 1)),
            InternalCycle => steps.push((0, b, n)),
            _ => {}
        }
        build(names, &steps)
    }

    /// The numbers of states and of transitions of the minimal graph.
    pub fn minimal_size(self, n: u32, relation: Relation) -> (usize, usize) {
        use Relation::*;
        let n = n as usize;
        let sees_internal = matches!(relation, Strong | Simulation | Trace);
        let has_no_internal = matches!(relation, TauStarA | Safety | WeakTrace);
        let (depth, uneven_depth) = (n.ilog2() as usize, (2 * n - 1).ilog2() as usize);
        match (self, relation) {
            (Chain | DistinctChain, _) => (n + 1, n),
            (InternalChain | AlternatingChain, _) if sees_internal => (n + 1, n),
            (InternalChain, _) => (1, 0),
            (AlternatingChain, _) => (n / 2 + 1, n / 2),
            (OptionalChain, TauStarA) => (n + 1, n * (n + 1) / 2),
            (OptionalChain, Safety | WeakTrace) => (n + 1, n),
            (Ladder, _) if sees_internal => (2 * n + 2, 3 * n + 1),
            (Ladder, _) => (n + 1, n),
            (Comb | InternalTree, _) if has_no_internal => (2, n),
            (Tree, _) => (depth + 1, 2 * depth),
            (InternalTree, Trace) => (uneven_depth + 2, uneven_depth + n),
            (InternalTree, _) => (2 * n, 3 * n - 2),
            (InternalCycle, _) if sees_internal => (n + 1, 2 * n + 1),
            (InternalCycle, DivBranching) => (2, 3),
            (InternalCycle, _) => (2, 2),
            (InternalStar, _) if has_no_internal => (1, n),
            (Star | InternalStar, Trace | WeakTrace) => (2, n + 1),
            (OptionalChain | Comb | Star | InternalStar, _) => (n + 1, 2 * n),
        }
    }
}

/// A seeded random graph that reaches all its states. A transition may occur twice.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RandomGraph {
    pub states: u32,
    /// No fewer than it takes to reach every state.
    pub transitions: u32,
    pub visible_labels: u32,
    pub internal_percent: u32,
}

impl RandomGraph {
    pub fn graph(self, seed: u64) -> Graph {
        assert!(self.transitions + 1 >= self.states, "{self:?} cannot reach all its states");
        let (names, mut dice) = (Labels::default(), Dice::new(seed));
        let visible = (0..self.visible_labels).map(|number| names.intern(&format!("c !{number}")));
        let visible: Vec<_> = visible.collect();
        let step = |number: u32| {
            let is_internal = dice.percent(self.internal_percent);
            let label = if is_internal { Label::INTERNAL } else { dice.pick(&visible) };
            let mut below = |end: u32| dice.between(0, end as usize - 1) as u32;
            // The first transitions make a spanning tree.
            if number < self.states {
                (below(number), label, number)
            } else {
                (below(self.states), label, below(self.states))
            }
        };
        let steps: Vec<_> = (1..=self.transitions).map(step).collect();
        build(names, &steps)
    }
}

fn build(names: Labels, steps: &[(u32, Label, u32)]) -> Graph {
    let states = steps.iter().map(|step| step.2 as usize).max().unwrap_or(0) + 1;
    let rows = Columns::from_transitions(states, steps.iter().copied());
    Graph::new(names, 0, rows.expect("a test's graph fits in memory"))
}
