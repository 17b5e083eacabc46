//! A stable sort of transitions by source, in place.
//!
//! Counting turns each source into the transition's final index. Following those indices would
//! miss the cache at every step, so transitions are first swapped into the stretch where they
//! belong, as in an American flag sort. Threads then order the stretches, each within its cache.

use std::sync::Mutex;

use karri_lts::array::Groups;
use karri_lts::{Budget, Label, Limit};

use crate::turns::{lock, on_threads};

const MAX_STRETCHES: usize = 256;
const MIN_STRETCH: usize = 1 << 15;

/// Gives, per state, the index of its first transition, and then their number.
pub fn sort_by_source(
    states: usize,
    sources: Vec<u32>,
    labels: &mut [Label],
    targets: &mut [u32],
    budget: &Budget,
) -> Result<Vec<u32>, Limit> {
    let mut groups = Groups::count(states, sources.iter().copied())?;
    let mut places = sources;
    let stretch = places.len().div_ceil(MAX_STRETCHES).max(MIN_STRETCH).next_power_of_two();
    for part in places.chunks_mut(stretch) {
        budget.poll()?;
        part.iter_mut().for_each(|place| *place = groups.place(*place) as u32);
    }
    swap_into_stretches(&mut places, labels, targets, stretch, budget)?;
    let stretches =
        places.chunks(stretch).zip(labels.chunks_mut(stretch)).zip(targets.chunks_mut(stretch));
    // Each thread has a copy of a stretch.
    let threads = budget.threads.min(stretches.len() / 8);
    let stretches = Mutex::new(stretches);
    let next_stretch = || lock(&stretches).next().filter(|_| budget.poll().is_ok());
    on_threads(threads, || {
        let mut copy = Vec::new();
        while let Some(((places, labels), targets)) = next_stretch() {
            copy.clear();
            copy.extend(labels.iter().copied().zip(targets.iter().copied()));
            for (&place, &transition) in places.iter().zip(&copy) {
                let index = place as usize & (stretch - 1);
                (labels[index], targets[index]) = transition;
            }
        }
    });
    budget.poll()?;
    Ok(groups.into_starts())
}

fn swap_into_stretches(
    places: &mut [u32],
    labels: &mut [Label],
    targets: &mut [u32],
    stretch: usize,
    budget: &Budget,
) -> Result<(), Limit> {
    // Per stretch, the transitions that may not belong there yet.
    let starts = (0..places.len()).step_by(stretch);
    let mut unsettled: Vec<_> =
        starts.map(|start| start..places.len().min(start + stretch)).collect();
    while unsettled.iter().any(|range| !range.is_empty()) {
        for turn in 0..unsettled.len() {
            budget.poll()?;
            // Each swap settles one. What comes in exchange waits for the next round, so that no
            // swap waits for the one before it.
            for index in unsettled[turn].clone() {
                let home = &mut unsettled[places[index] as usize >> stretch.trailing_zeros()].start;
                places.swap(index, *home);
                labels.swap(index, *home);
                targets.swap(index, *home);
                *home += 1;
            }
        }
    }
    Ok(())
}
