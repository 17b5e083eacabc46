//! Doubly linked lists over one array. Whoever owns a list holds its first item.

use std::iter::successors;
use std::ops::{Index, IndexMut};

use bytemuck::Zeroable;
use karri_lts::{Limit, array};

/// No item has this number, so zeroed memory is a set of empty lists.
pub(super) const NONE: u32 = 0;

/// Per item: its value, and the items before and after it.
pub(super) struct Lists<T>(Vec<(T, u32, u32)>);

impl<T: Zeroable> Lists<T> {
    pub(super) fn new(items: usize) -> Result<Self, Limit> {
        array::zeroed(items).map(Lists)
    }

    /// Puts `item` before `first`, and returns the list's new first item.
    #[must_use]
    pub(super) fn push(&mut self, first: u32, item: u32) -> u32 {
        let node = &mut self.0[item as usize];
        (node.1, node.2) = (NONE, first);
        self.0[first as usize].1 = item;
        item
    }

    /// Takes `item` out of the list that begins at `first`.
    pub(super) fn remove(&mut self, first: &mut u32, item: u32) {
        let (_, before, after) = self.0[item as usize];
        self.0[after as usize].1 = before;
        *(if before == NONE { first } else { &mut self.0[before as usize].2 }) = after;
    }

    pub(super) fn prefetch(&self, item: u32) {
        array::prefetch(&self.0, item as usize);
    }

    pub(super) fn iter(&self, first: u32) -> impl Iterator<Item = u32> {
        successors(Some(first), |&item| Some(self.0[item as usize].2))
            .take_while(|&item| item != NONE)
    }
}

impl<T> Index<u32> for Lists<T> {
    type Output = T;

    fn index(&self, item: u32) -> &T {
        &self.0[item as usize].0
    }
}

impl<T> IndexMut<u32> for Lists<T> {
    fn index_mut(&mut self, item: u32) -> &mut T {
        &mut self.0[item as usize].0
    }
}
