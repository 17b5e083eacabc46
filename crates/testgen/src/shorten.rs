//! Takes needless events out of a path to pass, within a bound on the work.
//!
//! Each label, then each stretch is left out in turn, with all later events that are then no longer
//! possible, if pass is still reached. The stretches shrink to single events, which is the action
//! elimination of Nakhost and Müller (2010). Last, each goes with a later one, which may undo it.

use foldhash::HashSet;
use karri_lts::Label;

use crate::automaton::{Automaton, PASS};
use crate::search::is_shunned;
use crate::{Options, Stop};

/// In all, and for the pairs.
const MAX_WORK: [u64; 2] = [4_000_000, 500_000];

/// The edges of those labels that are possible in turn from a node, if they lead to pass. Where a
/// node has just one edge, that is taken to get to the next label.
pub fn follow(
    automaton: &mut Automaton,
    mut node: u32,
    labels: &[Label],
) -> Result<Option<Vec<u32>>, Stop> {
    let mut path = Vec::new();
    for &label in labels {
        let row = automaton.row(node)?;
        automaton.spend(1, 0)?;
        if row.len() == 1 && automaton.label(row.start) != label {
            path.push(row.start);
            node = automaton.target(row.start)?;
            automaton.row(node)?;
        }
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

/// Goes on from `node`, at the place `from` of a path, with these labels instead, if that is better.
fn replace(
    automaton: &mut Automaton,
    (node, from): (u32, usize),
    labels: &[Label],
    path: &mut Vec<u32>,
    options: Options,
) -> Result<bool, Stop> {
    let Some(rest) = follow(automaton, node, labels)? else { return Ok(false) };
    let shunned = |path: &[u32]| count_shunned(automaton, node, path, options);
    let is_better = rest.len() < path.len() - from && shunned(&rest) <= shunned(&path[from..]);
    if is_better {
        path.splice(from.., rest);
    }
    Ok(is_better)
}

/// Shortens `path` in place, so that it is whole whatever ends the work.
pub fn shorten(
    automaton: &mut Automaton,
    start: u32,
    path: &mut Vec<u32>,
    options: Options,
) -> Result<(), Stop> {
    let (mut length, mut end, mut tries_pairs) = (path.len(), automaton.work + MAX_WORK[0], false);
    let labels_of = |automaton: &Automaton, path: &[u32]| -> Vec<_> {
        path.iter().map(|&edge| automaton.label(edge)).collect()
    };
    let (mut tried, half) = (HashSet::default(), automaton.work + MAX_WORK[0] / 2);
    for label in labels_of(automaton, path) {
        if automaton.work < half && tried.insert(label) {
            let mut others = labels_of(automaton, path);
            others.retain(|&it| it != label);
            automaton.spend(others.len(), 0)?;
            replace(automaton, (start, 0), &others, path, options)?;
        }
    }
    loop {
        length = (length / 4).max(1);
        let (mut node, mut next, before) = (start, 0, path.len());
        while next + length < path.len() && automaton.work < end {
            let labels = labels_of(automaton, &path[next + length..]);
            let mut is_shorter = replace(automaton, (node, next), &labels, path, options)?;
            let mut tried = HashSet::default();
            for partner in (0..labels.len()).filter(|&it| tried.insert(labels[it])) {
                if is_shorter || !tries_pairs || automaton.work >= end {
                    break;
                }
                let others = [&labels[..partner], &labels[partner + 1..]].concat();
                is_shorter = replace(automaton, (node, next), &others, path, options)?;
            }
            if !is_shorter {
                (node, next) = (automaton.known_target(path[next + length - 1]), next + length);
            }
        }
        if length == 1 && path.len() == before {
            if std::mem::replace(&mut tries_pairs, true) {
                return Ok(());
            }
            end = end.min(automaton.work + MAX_WORK[1]);
        }
    }
}
