//! Strong and branching bisimulation in O(m log n), whatever the graph.
//!
//! Blocks are grouped in *constellations*, and are kept stable for those: if some state of a block
//! has a step with a given label into a given constellation, then so has each *bottom* state, one
//! with no inert step. Internal steps inside a constellation are exempt. Each turn makes one block
//! a constellation of its own and restores stability. Once all are, the blocks are a bisimulation.
//! The idea is Paige and Tarjan's (1987), as Jansen, Groote, Keiren and Wijs (TACAS 2020) and
//! Groote and Jansen (CONCUR 2025) carry it over to branching bisimulation.
//!
//! Here constellations are not stored. When a block splits, its lighter part gets a new number and
//! awaits a turn. So a constellation is one block that has had its turn, with the parts that left
//! it since and have not. New bottom states are sorted by signature, rather than checked against
//! one splitter after another.
//!
//! Each piece of work is paid for by the transitions of a lighter part, or by those of a state
//! that becomes a bottom state, which it does once.
//!
//! Tested against the definition on small graphs, and against plain signatures on larger ones.

mod blocks;
mod bundles;
mod grouping;
mod lists;
mod race;
mod settling;
mod slices;
mod splitting;
#[cfg(test)]
mod tests;
mod turns;

use karri_lts::{Budget, Columns, Limit};

use blocks::Blocks;
use bundles::Bundles;
use grouping::Grouping;
use settling::Signatures;
use splitting::Splitter;
use turns::Turns;

/// How many states ahead memory is fetched, so that cache misses overlap.
const LOOKAHEAD: usize = 8;

/// Refines `block`, whose numbers are all those below `blocks`, to the coarsest bisimulation within
/// it, numbered densely. With `has_inert_steps` that is branching bisimulation, and internal steps
/// must form no cycle.
pub(crate) fn refine(
    rows: &Columns,
    has_inert_steps: bool,
    block: &mut [u32],
    blocks: usize,
    budget: &Budget,
) -> Result<(), Limit> {
    let states = rows.states();
    if blocks == states {
        return Ok(());
    }
    let mut held = rows.bytes() + Blocks::BYTES_PER_STATE * states;
    budget.afford(held)?;
    let partition = Blocks::new(rows, has_inert_steps, block, blocks)?;
    let largest = (0..blocks as u32).max_by_key(|&block| partition.size(block));

    let rows_that_matter = (0..states as u32).filter(|&state| !partition.is_alone(state));
    let transitions = rows_that_matter.map(|state| rows.row(state).len()).sum();
    let labels = rows.labels.iter().map(|label| label.index() + 1).max().unwrap_or(0);
    held += Bundles::bytes(states, transitions) + Splitter::bytes(&partition, transitions);
    // Two groupings, the lists that they sort, and the turns.
    held += 12 * labels + 20 * states + 8 * transitions;
    budget.afford(held)?;

    let bundles = Bundles::new(rows, has_inert_steps, &partition, budget)?;
    let mut arrivals = bundles.all_but_home(states)?;
    let mut refiner = Refiner {
        splitter: Splitter::new(rows, partition, bundles, budget)?,
        by_label: Grouping::new(labels)?,
        by_block: Grouping::new(states)?,
        signatures: Signatures::default(),
    };
    refiner.restore_stability(&mut arrivals)?;
    // No later list is likely to be as long as the first.
    (arrivals, refiner.by_label, refiner.by_block) =
        (Vec::new(), Grouping::new(labels)?, Grouping::new(states)?);

    let mut departures = Vec::new();
    let (mut turns, mut known) = (Turns::default(), 0);
    loop {
        let partition = &refiner.splitter.blocks;
        if partition.count() == states {
            return Ok(());
        }
        for block in (known..partition.count() as u32).filter(|&block| Some(block) != largest) {
            turns.push(block, partition.size(block));
        }
        known = partition.count() as u32;
        let Some(turn) = turns.pop() else { return Ok(()) };
        refiner.splitter.detach(turn, &mut arrivals, &mut departures)?;
        refiner.split_each_block(&mut departures)?;
        refiner.restore_stability(&mut arrivals)?;
    }
}

struct Refiner<'a> {
    splitter: Splitter<'a>,
    by_label: Grouping,
    by_block: Grouping,
    signatures: Signatures,
}

impl Refiner<'_> {
    /// Makes all blocks stable, given the bundles that enter a new constellation.
    fn restore_stability(&mut self, arrivals: &mut [u32]) -> Result<(), Limit> {
        let bundles = &self.splitter.bundles;
        self.by_label.sort(arrivals, |bundle| bundles.label(bundle));
        while let Some(group) = self.by_label.next_group() {
            self.split_each_block(&mut arrivals[group])?;
        }
        self.signatures.settle(&mut self.splitter)
    }

    /// Splits the blocks that these bundles leave. They share a label and a new constellation.
    fn split_each_block(&mut self, arrivals: &mut [u32]) -> Result<(), Limit> {
        let Splitter { blocks, bundles, .. } = &self.splitter;
        self.by_block.sort(arrivals, |bundle| blocks.of(bundles.source(bundle)));
        while let Some(group) = self.by_block.next_group() {
            self.splitter.split_by_arrivals(&arrivals[group])?;
        }
        Ok(())
    }
}
