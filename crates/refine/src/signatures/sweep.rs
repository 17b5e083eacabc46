//! One pass that does the work of many rounds.
//!
//! A round carries a difference back by one step, so a queue or a counter takes a round per place.
//! A sweep goes backwards, breadth first, from the ends and the rarest states, and signs each level
//! with the new colours of the level before. A colour so tells all shortest paths to those seeds.
//!
//! Equivalent states are equally far from any set of blocks, internal steps not counted if they
//! can be inert. So they share a level, and still get one colour.

use karri_lts::Limit;

use super::Refinement;
use crate::keys::mix;

/// Whether the blocks would still be large after another round at the last one's pace.
pub fn is_worthwhile(blocks_before: usize, blocks: usize, states: usize) -> bool {
    blocks.saturating_mul(blocks) / blocks_before < states / 8
}

impl Refinement<'_> {
    /// Signs and lists all states, and makes one block of them for the signatures to split.
    pub(super) fn sweep(&mut self) -> Result<usize, Limit> {
        self.states.clear();
        // The index is not kept, as grouping all states comes next.
        let sources = &self.sources.take().map_or_else(|| self.index_sources(), Ok)?;
        let Refinement { steps, signer, blocks, marks, states, budget, .. } = self;
        let (mut left, mut level, mut work) = (steps.states(), 0u64, 0);
        let mut rare = blocks.least_size();
        while left > 0 {
            // An unmarked state still has its block for a colour.
            for state in 0..steps.states() as u32 {
                if !marks.contains(state) {
                    marks.add_if(
                        state,
                        blocks.size_of(state) <= rare || steps.row(state).is_empty(),
                    );
                }
            }
            rare = rare.saturating_mul(8);
            let colours = &mut blocks.block;
            loop {
                marks.close(sources, |_, _| true);
                marks.take(states);
                if states.is_empty() {
                    break;
                }
                (left, level) = (left - states.len(), level + 1);
                if self.has_inert_steps {
                    // No step to another level may look inert.
                    for &state in &*states {
                        let colour = &mut colours[state as usize];
                        *colour = (mix(level << 32 | u64::from(*colour)) >> 32) as u32;
                    }
                }
                work += signer.sign(states, colours, budget)?;
                for (position, &state) in states.iter().enumerate() {
                    sources.prefetch(states, position);
                    let hash = signer.hashes().get(state);
                    colours[state as usize] = (mix(hash ^ level) >> 32) as u32;
                    sources.visible(state).iter().for_each(|&source| marks.add_if(source, true));
                }
            }
        }
        states.extend(0..steps.states() as u32);
        marks.remove(states);
        blocks.unite();
        Ok(work)
    }
}
