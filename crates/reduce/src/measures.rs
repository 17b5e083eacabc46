//! Numbers that equivalent states share, each found in linear time.
//!
//! They tell the states of a long chain or ring apart at once, where refinement or a game would
//! take a round for each.

use std::collections::VecDeque;

use karri_lts::{Budget, Columns, Label, Limit, array};
use karri_refine::components;

use crate::rows::{grouped, label_bound, reversed};

const ENDLESS: u32 = u32::MAX;

/// Per state, the greatest length of a path; then the same with the commonest label alone.
/// Steps with the `free` label are always taken and add nothing; they must form no cycle.
pub fn depths(
    rows: &Columns,
    free: Option<Label>,
    budget: &Budget,
) -> Result<[Vec<u32>; 2], Limit> {
    let counted = uses(rows).filter(|&(_, label)| Some(label) != free);
    let commonest = counted.max_by_key(|&(count, _)| count).map(|(_, label)| label);
    let is_common = |label| Some(label) == commonest || Some(label) == free;
    Ok([depth(rows, |_| true, free, budget)?, depth(rows, is_common, free, budget)?])
}

fn depth(
    rows: &Columns,
    follow: impl Fn(Label) -> bool + Copy,
    free: Option<Label>,
    budget: &Budget,
) -> Result<Vec<u32>, Limit> {
    let components = components(rows, follow, budget)?;
    let mut component = components.component;
    let mut depth = array::zeroed::<u32>(components.count)?;
    for state in grouped(components.count, &component)?.1 {
        let own = component[state as usize] as usize;
        for (label, target) in rows.successors(state).filter(|step| follow(step.0)) {
            let next = component[target as usize] as usize;
            let through = depth[next].saturating_add(u32::from(Some(label) != free));
            depth[own] = depth[own].max(if next == own { ENDLESS } else { through });
        }
    }
    component.iter_mut().for_each(|number| *number = depth[*number as usize]);
    Ok(component)
}

/// Per state, how many steps must precede one with the rarest label.
pub fn distances_to_rarest(rows: &Columns) -> Result<Vec<u32>, Limit> {
    let rarest = uses(rows).min_by_key(|&(count, _)| count).map(|(_, label)| label);
    let mut distance = array::collect(std::iter::repeat_n(ENDLESS, rows.states()))?;
    let sources = rows.iter().filter(|step| Some(step.1) == rarest);
    let mut queue: VecDeque<u32> = sources.map(|(source, ..)| source).collect();
    queue.iter().for_each(|&state| distance[state as usize] = 0);
    let reversed = reversed(rows)?;
    while let Some(state) = queue.pop_front() {
        for (_, source) in reversed.successors(state) {
            if distance[source as usize] == ENDLESS {
                distance[source as usize] = distance[state as usize] + 1;
                queue.push_back(source);
            }
        }
    }
    Ok(distance)
}

/// How many transitions have each label, in the order in which labels first occur.
fn uses(rows: &Columns) -> impl Iterator<Item = (u32, Label)> {
    let mut counts = vec![0; label_bound(rows)];
    rows.labels.iter().for_each(|label| counts[label.index()] += 1);
    let once = move |&label: &Label| (std::mem::take(&mut counts[label.index()]), label);
    rows.labels.iter().map(once).filter(|&(count, _)| count > 0)
}
