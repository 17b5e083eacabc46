//! A counting sort whose cost depends on the items alone, however many keys there could be.

use std::ops::Range;

use karri_lts::{Limit, array};

pub(super) struct Grouping {
    /// Per key; zero between sorts.
    counts: Vec<u32>,
    keys: Vec<u32>,
    unsorted: Vec<u32>,
    /// Where the groups that are not yet handed out begin, then where the last one ends.
    bounds: Vec<u32>,
}

impl Grouping {
    pub(super) fn new(keys: usize) -> Result<Self, Limit> {
        let counts = array::zeroed(keys)?;
        Ok(Grouping { counts, keys: Vec::new(), unsorted: Vec::new(), bounds: Vec::new() })
    }

    /// Brings items with equal keys together.
    #[inline]
    pub(super) fn sort(&mut self, items: &mut [u32], key_of: impl Fn(u32) -> u32) {
        self.bounds.clear();
        let Some((&first, others)) = items.split_first() else { return };
        self.bounds.push(0);
        if others.iter().all(|&item| key_of(item) == key_of(first)) {
            return self.bounds.push(items.len() as u32);
        }
        for &item in &*items {
            let key = key_of(item);
            if self.counts[key as usize] == 0 {
                self.keys.push(key);
            }
            self.counts[key as usize] += 1;
        }
        let mut total = 0;
        for &key in &self.keys {
            total += std::mem::replace(&mut self.counts[key as usize], total);
            self.bounds.push(total);
        }
        self.unsorted.extend_from_slice(items);
        for item in self.unsorted.drain(..) {
            let next = &mut self.counts[key_of(item) as usize];
            items[*next as usize] = item;
            *next += 1;
        }
        self.keys.drain(..).for_each(|key| self.counts[key as usize] = 0);
    }

    /// The place of one more group among the sorted items.
    #[inline]
    pub(super) fn next_group(&mut self) -> Option<Range<usize>> {
        let end = self.bounds.pop()?;
        Some(*self.bounds.last()? as usize..end as usize)
    }
}
