//! Strong bisimulation by plain signature refinement. Faulty states are equivalent to each other
//! and to no other state.

use foldhash::HashMap;

use super::NaiveGraph;

/// Per state, the number of its block. Blocks are numbered in the order of their first states.
type Partition = Vec<usize>;

/// Whether the initial states are strongly bisimilar.
pub fn strongly_bisimilar(left: &NaiveGraph, right: &NaiveGraph) -> bool {
    refinements(&left.beside(right)).all(|blocks| blocks[0] == blocks[left.state_count()])
}

/// The numbers of states and of transitions of the quotient by strong bisimulation.
pub fn minimal_size(graph: &NaiveGraph) -> (usize, usize) {
    let blocks = refinements(graph).last().expect("there is a first partition");
    let (mut states, mut transitions) = (0, 0);
    for (state, &block) in blocks.iter().enumerate() {
        if block == states {
            states += 1;
            transitions += signature(graph, &blocks, state).len();
        }
    }
    (states, transitions)
}

/// If two graphs are not strongly bisimilar, a path that both can take to states that visibly
/// differ, in words.
pub fn difference(left: &NaiveGraph, right: &NaiveGraph) -> Option<String> {
    if strongly_bisimilar(left, right) {
        return None;
    }
    let (both, offset) = (left.beside(right), left.state_count());
    let together: Vec<_> = refinements(&both).take_while(|b| b[0] == b[offset]).collect();
    let (mut pair, mut path) = ([0, offset], Vec::new());
    // Each step leads to a pair that an earlier round tells apart.
    while let Some(blocks) = together.iter().rfind(|blocks| blocks[pair[0]] == blocks[pair[1]]) {
        let answers = |side: usize, label| {
            both.successors(pair[1 - side]).filter(move |(other, _)| *other == label)
        };
        let moves = [0, 1].map(|side| both.successors(pair[side]).map(move |step| (side, step)));
        let (side, (label, target)) =
            moves.into_iter().flatten().find(|&(side, (label, to))| {
                answers(side, label).all(|(_, answer)| blocks[answer] != blocks[to])
            })?;
        let Some((_, answer)) = answers(side, label).next() else {
            return Some(format!("after {path:?}, only the {} can do `{label}`", name(side)));
        };
        path.push(label);
        (pair[side], pair[1 - side]) = (target, answer);
    }
    let faulty = name(usize::from(both.is_faulty(pair[1])));
    Some(format!("after {path:?}, only the {faulty} is faulty"))
}

fn name(side: usize) -> &'static str {
    ["first graph", "second graph"][side]
}

/// Ever finer partitions, of which the last is strong bisimulation.
fn refinements(graph: &NaiveGraph) -> impl Iterator<Item = Partition> {
    let states = || 0..graph.state_count();
    let first = number(states().map(|state| graph.is_faulty(state)));
    std::iter::successors(Some(first), move |blocks| {
        let finer = number(states().map(|state| (blocks[state], signature(graph, blocks, state))));
        (finer != *blocks).then_some(finer)
    })
}

/// The labels and blocks that a state can reach in one step.
fn signature(graph: &NaiveGraph, blocks: &Partition, state: usize) -> Vec<(usize, usize)> {
    let successors = graph.numbered_successors(state);
    let mut pairs: Vec<_> = successors.map(|(label, target)| (label, blocks[target])).collect();
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

pub(super) fn number<K: Eq + std::hash::Hash>(keys: impl Iterator<Item = K>) -> Partition {
    let mut numbers = HashMap::default();
    let block = |key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    };
    keys.map(block).collect()
}
