//! Finds the transitions that repeat an earlier label and target of the same source.
//!
//! Each transition stamps one cell of a small filter with its source. Two that are equal stamp
//! the same cell, so a source none of whose transitions finds its own stamp has no duplicate.
//! The few other sources are checked exactly, in time linear in their transitions.

use karri_lts::{Label, Successors};

const CELLS: usize = 1 << 13;

pub struct Duplicates {
    /// Stamps wrap around; a stale one costs an exact check and nothing else.
    cells: Box<[u16; CELLS]>,
    stamp: u16,
    /// Per transition, 1 if it is the first of its source.
    starts: Vec<u8>,
    /// The exact check's table of transitions.
    slots: Vec<usize>,
    /// The indices of the duplicates, in order.
    pub found: Vec<usize>,
}

impl Duplicates {
    pub fn new() -> Self {
        let cells = Box::new([0; CELLS]);
        Self { cells, stamp: 0, starts: Vec::new(), slots: Vec::new(), found: Vec::new() }
    }

    /// Fills `found`, given the key of each target.
    pub fn find(&mut self, successors: &Successors, keys: &[u64]) {
        let Successors { labels, ends, .. } = successors;
        self.found.clear();
        if labels.len() < 2 {
            return;
        }
        self.starts.clear();
        self.starts.resize(labels.len() + 1, 0);
        self.starts[0] = 1;
        ends.iter().for_each(|&end| self.starts[end] = 1);
        let mut next = 0;
        while let Some(suspect) = self.next_suspect(&labels[next..], &keys[next..], next) {
            let inside = |start: &&u8| **start == 0;
            let start = suspect - self.starts[..=suspect].iter().rev().take_while(inside).count();
            next = suspect + 1 + self.starts[suspect + 1..].iter().take_while(inside).count();
            self.check_exactly(successors, keys, start..next);
        }
    }

    /// One flat loop over all sources, as a loop per source would mispredict each one's end.
    fn next_suspect(&mut self, labels: &[Label], keys: &[u64], first: usize) -> Option<usize> {
        let mut stamp = self.stamp;
        let mut transitions = labels.iter().zip(keys).zip(&self.starts[first..]);
        let suspect = transitions.position(|((label, key), &start)| {
            stamp = stamp.wrapping_add(start.into());
            let cell = &mut self.cells[((key >> 51) as usize ^ label.index()) % CELLS];
            std::mem::replace(cell, stamp) == stamp
        });
        self.stamp = stamp;
        suspect.map(|position| first + position)
    }

    fn check_exactly(&mut self, all: &Successors, keys: &[u64], row: std::ops::Range<usize>) {
        const FREE: usize = usize::MAX;
        let len = (4 * row.len()).next_power_of_two();
        self.slots.clear();
        self.slots.resize(len, FREE);
        for index in row {
            let (label, key) = (all.labels[index], keys[index]);
            let hash = key ^ (label.index() as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15);
            let mut slot = (hash >> (64 - len.trailing_zeros())) as usize;
            loop {
                let other = self.slots[slot];
                if other == FREE {
                    break self.slots[slot] = index;
                }
                if (keys[other], all.labels[other]) == (key, label)
                    && all.targets.get(other) == all.targets.get(index)
                {
                    break self.found.push(index);
                }
                slot = (slot + 1) & (len - 1);
            }
        }
    }

    /// How many of the transitions before `end` are not duplicates.
    pub fn distinct_before(&self, end: usize) -> usize {
        end - self.found.partition_point(|&index| index < end)
    }

    /// Drops the duplicates' entries from a list that has one per transition.
    pub fn remove_from<T>(&self, entries: &mut Vec<T>) {
        let (mut found, mut indices) = (self.found.iter().copied().peekable(), 0..);
        entries.retain(|_| indices.next().and_then(|index| found.next_if_eq(&index)).is_none());
    }
}
