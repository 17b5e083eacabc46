//! Trace and weak trace equivalence, on the graph of [`Subsets`].
//!
//! Both searches give up after a given amount of work, so that the caller can shrink the graph
//! before it pays for more.

use std::iter::{once, successors};

use foldhash::{HashMap, HashSet};
use karri_lts::{Budget, Columns, Graph, Label, Limit};

use crate::Verdict;
use crate::rows::{Ranks, Step};
use crate::subsets::Subsets;

/// The deterministic graph with the traces of `initial`, which starts at 0.
pub fn determinise(
    subsets: &mut Subsets,
    initial: u32,
    max_work: usize,
) -> Result<Option<Columns>, Limit> {
    subsets.subset(&[initial])?;
    let (mut result, mut row) = (Columns::default(), Vec::new());
    while result.states() < subsets.count() {
        if subsets.work > max_work {
            return Ok(None);
        }
        subsets.expand(result.states() as u32, &mut row)?;
        row.iter().for_each(|step| result.push(subsets.rows.ranks.label(step.rank), step.target));
        result.end_row()?;
        subsets.check_budget(result.bytes())?;
    }
    Ok(Some(result))
}

/// Whether two states have the same traces (Hopcroft and Karp, 1971).
///
/// It stops at the first difference, and does not go on from subsets that are already taken to be
/// equivalent, such as equal ones.
pub fn compare(
    subsets: &mut Subsets,
    states: [u32; 2],
    max_work: usize,
) -> Result<Option<Verdict>, Limit> {
    let [first, second] = states.map(|state| subsets.subset(&[state]));
    // Pairs of subsets. Each has the place of the pair that it came from, and the label from there.
    let mut queue = vec![([first?, second?], 0, Ranks::INTERNAL)];
    let (mut parents, mut rows) = (Vec::new(), [Vec::new(), Vec::new()]);
    for place in 0.. {
        let Some(&(pair, ..)) = queue.get(place) else { break };
        parents.extend(parents.len() as u32..subsets.count() as u32);
        let [first, second] = pair.map(|subset| leader(&mut parents, subset));
        if first == second {
            continue;
        }
        if subsets.work > max_work {
            return Ok(None);
        }
        parents[first.max(second) as usize] = first.min(second);
        subsets.expand(pair[0], &mut rows[0])?;
        subsets.expand(pair[1], &mut rows[1])?;
        if let Some(lone) = lone_rank(&rows) {
            let places = successors(Some(place), |&place| Some(queue[place].1));
            let ranks = places.take_while(|&place| place > 0).map(|place| queue[place].2);
            let mut trace: Vec<_> =
                once(lone).chain(ranks).map(|rank| subsets.rows.ranks.label(rank)).collect();
            trace.reverse();
            return Ok(Some(Verdict::LoneTrace(trace)));
        }
        let steps = rows[0].iter().zip(&rows[1]);
        queue.extend(steps.map(|(left, right)| ([left.target, right.target], place, left.rank)));
        subsets.check_budget(4 * parents.len() + 2 * size_of_val(&queue[..]))?;
    }
    Ok(Some(Verdict::Related))
}

/// The first rank that only one of two sorted rows has.
fn lone_rank(rows: &[Vec<Step>; 2]) -> Option<u32> {
    let common = rows[0].iter().zip(&rows[1]).take_while(|it| it.0.rank == it.1.rank).count();
    rows.iter().filter_map(|row| row.get(common)).map(|step| step.rank).min()
}

fn leader(parents: &mut [u32], mut subset: u32) -> u32 {
    while parents[subset as usize] != subset {
        parents[subset as usize] = parents[parents[subset as usize] as usize];
        subset = parents[subset as usize];
    }
    subset
}

/// Each state of `result` with each state of `source` that one trace leads to in both.
///
/// `result` is deterministic and has the traces of `source`, or its visible ones.
pub fn companions(
    source: &Graph,
    result: &Graph,
    is_weak: bool,
    budget: &Budget,
) -> Result<Vec<(u32, u32)>, Limit> {
    let held = source.rows().bytes() + 5 * result.rows().bytes();
    budget.afford(held)?;
    let steps = result.rows().iter().map(|(state, label, target)| ((state, label), target));
    let steps: HashMap<(u32, Label), u32> = steps.collect();
    let mut pairs = vec![(result.initial_state(), source.initial_state())];
    let mut met: HashSet<_> = pairs.iter().copied().collect();
    let mut next = 0;
    while let Some(&(state, member)) = pairs.get(next) {
        next += 1;
        for (label, target) in source.successors(member) {
            let is_skipped = is_weak && label == Label::INTERNAL;
            let pair = (if is_skipped { state } else { steps[&(state, label)] }, target);
            if met.insert(pair) {
                pairs.push(pair);
            }
        }
        if next.is_multiple_of(1 << 10) {
            budget.poll()?;
            budget.afford(held + 8 * pairs.len() + 27 * met.capacity())?;
        }
    }
    u32::try_from(pairs.len()).map_err(|_| Limit::Memory)?;
    Ok(pairs)
}
