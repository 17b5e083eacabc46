//! Many lists of states, in one array.

use std::ops::Range;

use crate::{Limit, array};

/// A list for each number from 0.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// From pairs of a number below `count` and an item. Each list keeps the order of the pairs.
    pub fn new(
        count: usize,
        pairs: impl Iterator<Item = (u32, u32)> + Clone,
    ) -> Result<Self, Limit> {
        Self::counted_by(count, pairs.clone().map(|(number, _)| number), pairs)
    }

    /// As [`new`](Self::new), where the `numbers` alone are faster to list than the pairs.
    pub fn counted_by(
        count: usize,
        numbers: impl Iterator<Item = u32>,
        pairs: impl Iterator<Item = (u32, u32)>,
    ) -> Result<Self, Limit> {
        let mut groups = array::Groups::count(count, numbers)?;
        let mut items = array::zeroed(groups.total())?;
        pairs.for_each(|(number, item)| items[groups.place(number)] = item);
        Ok(Lists { starts: groups.into_starts(), items })
    }

    /// How many lists there are.
    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u32] {
        &self.items[self.range(number)]
    }

    /// The lists, one after the other.
    pub fn all(&self) -> &[u32] {
        &self.items
    }

    pub fn into_all(self) -> Vec<u32> {
        self.items
    }

    /// Where in [`all`](Self::all) a list is.
    #[inline]
    pub fn range(&self, number: u32) -> Range<usize> {
        self.starts[number as usize] as usize..self.starts[number as usize + 1] as usize
    }

    /// Starts to fetch where one list starts, and the start of another that is needed sooner.
    #[inline(always)]
    pub fn prefetch(&self, later: u32, sooner: u32) {
        array::prefetch(&self.starts, later as usize);
        array::prefetch(&self.items, self.starts[sooner as usize] as usize);
    }
}
