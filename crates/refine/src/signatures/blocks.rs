//! The partition in the making: a block per state, and a size per block.
//!
//! When a block splits, the states that were not signed keep its number; if all were, the largest
//! group does. Only the others count as moved, which keeps long chains linear.

use std::sync::atomic::AtomicU32;

use karri_lts::{Limit, array};

pub struct Blocks {
    /// Per state.
    pub block: Vec<u32>,
    sizes: Vec<Size>,
}

#[derive(Clone, Copy)]
struct Size {
    states: u32,
    /// During a split, the size of the largest group. Else 0.
    largest: u32,
}

impl Blocks {
    /// One block of all states.
    pub fn new(states: usize) -> Result<Self, Limit> {
        let mut blocks =
            Blocks { block: array::zeroed(states)?, sizes: array::with_capacity(states)? };
        blocks.unite();
        Ok(blocks)
    }

    /// Goes back to one block.
    pub fn unite(&mut self) {
        self.block.fill(0);
        self.sizes.clear();
        self.sizes.push(Size { states: self.block.len() as u32, largest: 0 });
    }

    pub fn count(&self) -> usize {
        self.sizes.len()
    }

    /// The size of the state's block.
    #[inline]
    pub fn size_of(&self, state: u32) -> u32 {
        self.sizes[self.block[state as usize] as usize].states
    }

    pub fn least_size(&self) -> u32 {
        self.sizes.iter().map(|size| size.states.max(1)).min().unwrap_or(1)
    }

    /// Splits blocks by the groups of `states`, and leaves only the moved ones in that list.
    ///
    /// Gives how many of those left a smaller part behind. `tallies` is zeroed memory, to hold
    /// the size and then the block of each leader's group.
    #[inline]
    pub fn split(
        &mut self,
        states: &mut Vec<u32>,
        leaders: &[u32],
        tallies: &mut [AtomicU32],
    ) -> usize {
        let Blocks { block, sizes } = self;
        leaders.iter().for_each(|&leader| *tallies[leader as usize].get_mut() += 1);
        for (&state, tally) in states.iter().zip(tallies.iter_mut().map(AtomicU32::get_mut)) {
            if *tally > 0 {
                let size = &mut sizes[block[state as usize] as usize];
                // Two blocks may share a signature by chance, which must do no harm.
                size.states = size.states.saturating_sub(*tally);
                size.largest = size.largest.max(*tally);
            }
        }
        let mut needless = 0;
        for (&state, tally) in states.iter().zip(tallies.iter_mut().map(AtomicU32::get_mut)) {
            if *tally == 0 {
                continue;
            }
            let (old, group) = (block[state as usize], Size { states: *tally, largest: 0 });
            let size = &mut sizes[old as usize];
            if size.states == 0 && size.largest == group.states {
                (*size, *tally) = (group, old);
                continue;
            }
            if size.states > 0 {
                needless += if group.states > size.states { group.states as usize } else { 0 };
                size.largest = 0;
            }
            *tally = sizes.len() as u32;
            sizes.push(group);
        }
        let mut moved = 0;
        for (position, &leader) in leaders.iter().enumerate() {
            let (state, new) = (states[position], *tallies[leader as usize].get_mut());
            states[moved] = state;
            moved += usize::from(std::mem::replace(&mut block[state as usize], new) != new);
        }
        states.truncate(moved);
        needless
    }
}
