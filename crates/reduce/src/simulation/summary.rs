//! A few words about each state's traces, which refute most simulations at a glance.

use karri_lts::{Budget, Columns, Limit, array};

use crate::measures::{depths, distances_to_rarest, greatest};
use crate::rows::SortedRows;

const LENGTHS: usize = 4;

/// Each part can only grow from a state to one that simulates it.
#[derive(Clone, Copy)]
pub struct Summary {
    /// Per length from 1, a Bloom filter of the traces.
    traces: [u64; LENGTHS],
    /// The depths, the nearness of the rarest label, and the greatest hash of a label in reach.
    measures: [u32; 4],
}

impl Summary {
    pub fn of_states(
        rows: &Columns,
        sorted: &SortedRows,
        budget: &Budget,
    ) -> Result<Vec<Summary>, Limit> {
        budget.afford(2 * rows.bytes() + sorted.bytes() + 72 * rows.states())?;
        let ([deepest, common], distance) =
            (depths(rows, None, budget)?, distances_to_rarest(rows)?);
        let hash = |label| sorted.ranks.of(label).wrapping_mul(0x9e37_79b9);
        let hashes = greatest(rows, |_| true, |it, next| next.unwrap_or(0).max(hash(it)), budget)?;
        let mut summaries = array::collect((0..rows.states()).map(|state| Summary {
            traces: [0; LENGTHS],
            measures: [deepest[state], common[state], !distance[state], hashes[state]],
        }))?;
        for length in 0..LENGTHS {
            budget.poll()?;
            for state in 0..rows.states() {
                let steps = sorted.row(state as u32).iter();
                summaries[state].traces[length] = steps.fold(0, |filter, step| {
                    let tails = &summaries[step.target as usize].traces;
                    let tails = length.checked_sub(1).map_or(1, |shorter| tails[shorter]);
                    // Any permutation of the bits would do. This one tells `a b` from `b a`.
                    filter | tails.swap_bytes().rotate_left(step.rank.wrapping_mul(11))
                });
            }
        }
        Ok(summaries)
    }

    /// False only if the other's state does not simulate this one's.
    #[inline]
    pub fn may_be_below(&self, other: &Summary) -> bool {
        let lacking = self.traces.iter().zip(other.traces).map(|(own, other)| own & !other);
        lacking.fold(0, |all, bits| all | bits) == 0
            && self.measures.iter().zip(other.measures).all(|(&own, other)| own <= other)
    }

    /// No smaller for a state that simulates this one's.
    pub fn size(&self) -> ([u32; 4], [u64; LENGTHS]) {
        (self.measures, self.traces)
    }
}
