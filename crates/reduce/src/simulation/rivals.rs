//! Which siblings may simulate each other, when there are too many to try every pair.
//!
//! A sibling's rivals are those that share its least common short trace.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::quality::FixedState;
use karri_lts::{Budget, Limit};

use crate::rows::{SortedRows, Step};

const LONGEST_TRACE: usize = 16;

/// How many pairs of summaries can be compared in the time that indexing one step takes.
const PAIRS_PER_STEP: usize = 32;

pub struct Rivals {
    /// Increasing runs of the siblings' places.
    places: Vec<u32>,
    /// Per sibling, its run, which has its own place in it.
    runs: Vec<Range<usize>>,
}

impl Rivals {
    pub fn new(siblings: &[Step], rows: &SortedRows, budget: &Budget) -> Result<Self, Limit> {
        let count = siblings.len();
        let mut rivals =
            Rivals { places: (0..count as u32).collect(), runs: vec![0..count; count] };
        // The hash of a trace, a sibling that has it, and where it leads. Two traces with one hash
        // only add rivals.
        let mut ends: Vec<_> =
            siblings.iter().zip(0..).map(|(it, at)| (0, at, it.target)).collect();
        let mut spent = 0;
        for _ in 0..LONGEST_TRACE {
            let steps: usize = ends.iter().map(|end| rows.row(end.2).len()).sum();
            let pairs: usize = rivals.runs.iter().map(|run| run.len() - 1).sum();
            spent += steps + count;
            if PAIRS_PER_STEP * spent >= pairs || spent > 4 * rows.steps.len() + 64 * count {
                break;
            }
            budget.afford(2 * rows.bytes() + 36 * spent)?;
            budget.poll()?;
            let longer = ends.iter().flat_map(|&(trace, place, state): &(u64, u32, u32)| {
                let hash = move |rank| FixedState::default().hash_one((trace, rank));
                rows.row(state).iter().map(move |step| (hash(step.rank), place, step.target))
            });
            ends = longer.collect();
            ends.sort_unstable();
            ends.dedup();
            for sharers in ends.chunk_by(|left, right| left.0 == right.0) {
                rivals.narrow(sharers.chunk_by(|left, right| left.1 == right.1).map(|it| it[0].1));
            }
        }
        Ok(rivals)
    }

    /// Takes in the places of all siblings that have some trace.
    fn narrow(&mut self, sharers: impl Iterator<Item = u32>) {
        let start = self.places.len();
        self.places.extend(sharers);
        let run = start..self.places.len();
        for &place in &self.places[start..] {
            if run.len() < self.runs[place as usize].len() {
                self.runs[place as usize] = run.clone();
            }
        }
    }

    /// The places of a sibling's rivals: those before it, and those after.
    pub fn around(&self, place: u32) -> (&[u32], &[u32]) {
        let run = &self.places[self.runs[place as usize].clone()];
        let own = run.partition_point(|&other| other < place);
        (&run[..own], &run[own + 1..])
    }
}
