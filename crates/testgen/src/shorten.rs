//! Takes needless events out of a path to pass, within a bound on the work.
//!
//! Each stretch in turn is left out, with all later events that are then no longer possible, if pass
//! is still reached. The stretches shrink to single events, which is the action elimination of
//! Nakhost and Müller (2010).

use karri_lts::Label;

use crate::automaton::{Automaton, PASS};
use crate::search::is_shunned;
use crate::{Options, Stop};

const MAX_WORK: u64 = 4_000_000;

/// The edges of those labels that are possible in turn from a node, if they lead to pass.
pub fn follow(
    automaton: &mut Automaton,
    mut node: u32,
    labels: &[Label],
) -> Result<Option<Vec<u32>>, Stop> {
    let mut path = Vec::new();
    for &label in labels {
        automaton.row(node)?;
        automaton.spend(1, 0)?;
        if let Some(edge) = automaton.edge_with(node, label) {
            path.push(edge);
            node = automaton.target(edge)?;
        }
    }
    Ok((node == PASS).then_some(path))
}

fn count_shunned(automaton: &Automaton, mut node: u32, path: &[u32], options: Options) -> usize {
    let is_it = |&&edge: &&u32| {
        let source = std::mem::replace(&mut node, automaton.known_target(edge));
        is_shunned(automaton, source, edge, options)
    };
    path.iter().filter(is_it).count()
}

/// Shortens `path` in place, so that it is whole whatever ends the work.
pub fn shorten(
    automaton: &mut Automaton,
    start: u32,
    path: &mut Vec<u32>,
    options: Options,
) -> Result<(), Stop> {
    let (mut length, end) = (path.len(), automaton.work + MAX_WORK);
    while length > 1 {
        length = (length / 4).max(1);
        let (mut node, mut next) = (start, 0);
        while next + length < path.len() && automaton.work < end {
            let labels: Vec<_> =
                path[next + length..].iter().map(|&edge| automaton.label(edge)).collect();
            let rest = follow(automaton, node, &labels)?;
            let shunned = |path: &[u32]| count_shunned(automaton, node, path, options);
            match rest.filter(|rest| shunned(rest) <= shunned(&path[next..])) {
                Some(rest) => drop(path.splice(next.., rest)),
                None => {
                    (node, next) = (automaton.known_target(path[next + length - 1]), next + length)
                }
            }
        }
    }
    Ok(())
}
