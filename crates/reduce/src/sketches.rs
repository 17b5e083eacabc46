//! A colour per state that weakly bisimilar states share, from rounds of linear time.
//!
//! A round is one of signature refinement, but a set of weak steps is known only by its greatest
//! element under each of a few hashes (Broder, SEQUENCES 1997). That takes constant space, and
//! tells most unequal sets apart. The exact refinement is left with the states that look alike.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use karri_lts::{Budget, Columns, Label, Limit, array};

use crate::Relation;
use crate::measures::{depths, successors_first};
use crate::rows::{Ranks, internal_successors};

/// Rounds go on while they raise the colours, or lower the states in excess of them, by one in so
/// many. So their number is logarithmic.
const LEAST_GAIN: usize = 8;

#[derive(Clone, Copy, Hash)]
struct Sketch([i16; 8]);

impl Sketch {
    const EMPTY: Sketch = Sketch([i16::MIN; 8]);

    fn of(element: u64) -> Sketch {
        let words = [0, 1].map(|seed| FixedState::with_seed(seed).hash_one(element));
        Sketch(std::array::from_fn(|lane| (words[lane / 4] >> (16 * (lane % 4))) as i16))
    }

    fn union(self, other: Sketch) -> Sketch {
        Sketch(std::array::from_fn(|lane| self.0[lane].max(other.0[lane])))
    }

    /// Of the pairs of an element from each. It distributes over unions, as it is monotonic.
    fn product(self, other: Sketch) -> Sketch {
        Sketch(std::array::from_fn(|lane| (self.0[lane] >> 1) + (other.0[lane] >> 1)))
    }
}

/// The graph must have no internal cycle. Colours are numbered along the internal steps, so that
/// what those reach is mostly runs of numbers.
pub fn colours(rows: &Columns, relation: Relation, budget: &Budget) -> Result<Vec<u32>, Limit> {
    budget.afford(2 * rows.bytes() + 60 * rows.states())?;
    let order = successors_first(rows, |label| label == Label::INTERNAL, budget)?;
    let hashes = hashes(rows, &order, relation, budget)?;
    let hashes = order.iter().map(|&state| hashes[state as usize]);
    let mut places = array::collect(hashes.zip(0..order.len() as u32))?;
    places.sort_unstable();
    let mut colours = array::zeroed(rows.states())?;
    for alike in places.chunk_by(|left, right| left.0 == right.0) {
        alike.iter().for_each(|&(_, place)| colours[order[place as usize] as usize] = alike[0].1);
    }
    Ok(colours)
}

fn hashes(
    rows: &Columns,
    order: &[u32],
    relation: Relation,
    budget: &Budget,
) -> Result<Vec<u64>, Limit> {
    let states = rows.states();
    // Depths settle a chain, which would take a round per state.
    let [deepest, common] = depths(rows, Some(Label::INTERNAL), budget)?;
    let joined = |(high, low)| u64::from(high) << 32 | u64::from(low);
    let mut colours = array::collect(deepest.into_iter().zip(common).map(joined))?;
    let mut count = count_distinct(&colours)?;
    if states - count <= states / 1024 {
        return Ok(colours);
    }
    let mut internal_steps = Vec::new();
    for &source in order {
        internal_steps.extend(internal_successors(rows, source).map(|target| (source, target)));
    }
    let inherit = |sketches: &mut [Sketch]| {
        for &(source, target) in &internal_steps {
            sketches[source as usize] = sketches[source as usize].union(sketches[target as usize]);
        }
    };
    let ranks = Ranks::new(rows);
    let mut targets = array::collect(std::iter::repeat_n(Sketch::EMPTY, states))?;
    let mut offers = array::collect(std::iter::repeat_n(Sketch::EMPTY, states))?;
    while count < states {
        budget.poll()?;
        targets.iter_mut().zip(&colours).for_each(|(it, &colour)| *it = Sketch::of(colour));
        if relation == Relation::Observational {
            inherit(&mut targets);
        }
        for (state, offer) in (0..).zip(&mut offers) {
            let visible = rows.successors(state).filter(|step| step.0 != Label::INTERNAL);
            *offer = visible.fold(Sketch::EMPTY, |all, (label, target)| {
                let label = Sketch::of((count as u64) << 32 | u64::from(ranks.of(label)));
                all.union(label.product(targets[target as usize]))
            });
        }
        inherit(&mut offers);
        // The targets now stand for what internal steps reach, if the relation sees that.
        if relation == Relation::Delay {
            inherit(&mut targets);
        }
        for (colour, sketches) in colours.iter_mut().zip(targets.iter().zip(&offers)) {
            *colour = FixedState::default().hash_one((*colour, sketches));
        }
        let before = std::mem::replace(&mut count, count_distinct(&colours)?);
        if count.saturating_sub(before) <= before.min(states - before) / LEAST_GAIN {
            break;
        }
    }
    Ok(colours)
}

fn count_distinct(colours: &[u64]) -> Result<usize, Limit> {
    let mut sorted = array::collect(colours.iter().copied())?;
    sorted.sort_unstable();
    Ok(sorted.chunk_by(u64::eq).count())
}

#[cfg(test)]
mod tests;
