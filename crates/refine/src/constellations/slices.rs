//! The bundles of a block, in *slices*: those with one label and one target constellation.
//!
//! A slice tells which states of a block can do something without a look at the others. Only a
//! block with inert steps or with new bottom states needs that; the rest are not *tracked*, and
//! what is recorded for their bundles is stale.
//!
//! Invariant: no slice is empty. In a tracked block each bundle is in a slice, but for home
//! bundles. During a turn, an arrival stays with what it was cut from until it is dealt with.

use fixedbitset::FixedBitSet;
use karri_lts::{Limit, array};

use super::lists::{Lists, NONE};

#[derive(Clone, Copy)]
struct Slice {
    first_bundle: u32,
    /// While bundles move, the slice that takes this one's.
    twin: u32,
}

// SAFETY: all of its fields are integers.
unsafe impl bytemuck::Zeroable for Slice {}

pub(super) struct Slices {
    /// Per bundle, its slice.
    bundles: Lists<u32>,
    slices: Lists<Slice>,
    /// Per block.
    first_slice: Vec<u32>,
    tracked: FixedBitSet,
    /// The list of slices to use again, and the highest number used so far.
    first_free: u32,
    highest: u32,
    twinned: Vec<u32>,
}

impl Slices {
    pub(super) fn bytes(blocks: usize, bundles: usize) -> usize {
        5 * blocks + (24 + size_of::<Slice>()) * bundles
    }

    pub(super) fn new(blocks: usize, bundles: usize) -> Result<Self, Limit> {
        Ok(Slices {
            bundles: Lists::new(bundles)?,
            slices: Lists::new(bundles + 1)?,
            first_slice: array::zeroed(blocks)?,
            tracked: FixedBitSet::with_capacity(blocks),
            first_free: NONE,
            highest: NONE,
            twinned: Vec::new(),
        })
    }

    pub(super) fn is_tracked(&self, block: u32) -> bool {
        self.tracked.contains(block as usize)
    }

    pub(super) fn track(&mut self, block: u32) {
        self.tracked.insert(block as usize);
    }

    pub(super) fn stop_tracking(&mut self, block: u32) {
        self.tracked.remove(block as usize);
        while self.first_slice[block as usize] != NONE {
            self.free(block, self.first_slice[block as usize]);
        }
    }

    pub(super) fn holding(&self, bundle: u32) -> Option<u32> {
        Some(self.bundles[bundle]).filter(|&slice| slice != NONE)
    }

    pub(super) fn prefetch(&self, bundle: u32) {
        self.bundles.prefetch(bundle);
    }

    pub(super) fn of(&self, block: u32) -> impl Iterator<Item = u32> {
        self.slices.iter(self.first_slice[block as usize])
    }

    pub(super) fn members(&self, slice: u32) -> impl Iterator<Item = u32> {
        self.bundles.iter(self.slices[slice].first_bundle)
    }

    /// Puts a new bundle in the slice of the one that it was cut from.
    pub(super) fn add_beside(&mut self, old: u32, new: u32) {
        if let Some(slice) = self.holding(old) {
            self.add(slice, new);
        }
    }

    /// Gives bundles of `block`, all from one slice or from none, a slice of their own. Returns
    /// the old slice, if anything remains of it.
    pub(super) fn separate(&mut self, block: u32, bundles: &[u32]) -> Option<u32> {
        let old = self.holding(bundles[0]);
        if let Some(old) = old {
            // Counting stops early, so that a long slice costs no more than the bundles.
            self.members(old).nth(bundles.len())?;
            bundles.iter().for_each(|&bundle| self.remove(block, old, bundle));
        }
        let new = self.allocate(block);
        bundles.iter().for_each(|&bundle| self.add(new, bundle));
        old
    }

    /// Moves the bundles of states that have left block `from` for block `to`.
    pub(super) fn carry(&mut self, from: u32, to: u32, bundles: impl Iterator<Item = u32>) {
        let is_tracked = self.is_tracked(to);
        for bundle in bundles {
            let Some(old) = self.holding(bundle) else { continue };
            if is_tracked && self.slices[old].twin == NONE {
                self.slices[old].twin = self.allocate(to);
                self.twinned.push(old);
            }
            let twin = self.slices[old].twin;
            self.remove(from, old, bundle);
            if is_tracked {
                self.add(twin, bundle);
            }
        }
        self.twinned.drain(..).for_each(|slice| self.slices[slice].twin = NONE);
    }

    fn add(&mut self, slice: u32, bundle: u32) {
        self.bundles[bundle] = slice;
        let first = &mut self.slices[slice].first_bundle;
        *first = self.bundles.push(*first, bundle);
    }

    fn remove(&mut self, block: u32, slice: u32, bundle: u32) {
        self.bundles.remove(&mut self.slices[slice].first_bundle, bundle);
        if self.slices[slice].first_bundle == NONE {
            self.free(block, slice);
        }
    }

    fn allocate(&mut self, block: u32) -> u32 {
        let mut slice = self.first_free;
        if slice == NONE {
            self.highest += 1;
            slice = self.highest;
        } else {
            self.slices.remove(&mut self.first_free, slice);
        }
        self.slices[slice] = Slice { first_bundle: NONE, twin: NONE };
        let first = &mut self.first_slice[block as usize];
        *first = self.slices.push(*first, slice);
        slice
    }

    fn free(&mut self, block: u32, slice: u32) {
        self.slices.remove(&mut self.first_slice[block as usize], slice);
        self.first_free = self.slices.push(self.first_free, slice);
    }
}
