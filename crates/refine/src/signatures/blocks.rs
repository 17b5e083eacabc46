//! The partition in the making: a block per state, and a size per block.
//!
//! When a block splits, the states that were not signed keep its number; if all were, the largest
//! group does. Only the others count as moved, which keeps long chains linear.

use karri_lts::{Limit, array};

pub struct Blocks {
    /// Per state.
    pub block: Vec<u32>,
    sizes: Vec<Size>,
    /// Per leader, the size of its group and then its block.
    tallies: Vec<u32>,
    heads: Vec<u32>,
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
        let mut blocks = Blocks {
            block: array::zeroed(states)?,
            sizes: array::with_capacity(states)?,
            tallies: array::with_capacity(states)?,
            heads: array::with_capacity(states + 1)?,
        };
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

    #[inline]
    pub fn can_split(&self, state: u32) -> bool {
        self.sizes[self.block[state as usize] as usize].states > 1
    }

    /// Splits blocks by the groups of `states`, and leaves only the moved ones in that list.
    ///
    /// Gives how many of those left a smaller part behind.
    pub fn split(&mut self, states: &mut Vec<u32>, leaders: &[u32]) -> usize {
        let Blocks { block, sizes, tallies, heads } = self;
        tallies.clear();
        tallies.resize(states.len(), 0);
        heads.clear();
        for (&leader, position) in leaders.iter().zip(0..) {
            tallies[leader as usize] += 1;
            array::push_if(heads, position, leader == position);
        }
        let old_block = |head: u32| block[states[head as usize] as usize];
        for &head in &*heads {
            let (size, tally) = (&mut sizes[old_block(head) as usize], tallies[head as usize]);
            // Two blocks could share a signature by chance, which must do no harm.
            *size = Size {
                states: size.states.saturating_sub(tally),
                largest: size.largest.max(tally),
            };
        }
        let mut majorities = 0;
        for &head in &*heads {
            let (old, tally) = (old_block(head), tallies[head as usize]);
            let size = &mut sizes[old as usize];
            if size.states == 0 && size.largest == tally {
                (*size, tallies[head as usize]) = (Size { states: tally, largest: 0 }, old);
                continue;
            }
            if size.states > 0 {
                majorities += if tally > size.states { tally as usize } else { 0 };
                size.largest = 0;
            }
            tallies[head as usize] = sizes.len() as u32;
            sizes.push(Size { states: tally, largest: 0 });
        }
        let mut moved = 0;
        for (position, &leader) in leaders.iter().enumerate() {
            let (state, new) = (states[position], tallies[leader as usize]);
            states[moved] = state;
            moved += usize::from(std::mem::replace(&mut block[state as usize], new) != new);
        }
        states.truncate(moved);
        majorities
    }
}
