//! The transitions of a graph, by target.

use karri_lts::{Columns, Label, Limit, array};

#[derive(Clone, Copy)]
pub struct Entry {
    pub source: u32,
    pub label: Label,
    pub step: u32,
}

pub struct Incoming {
    starts: Vec<u32>,
    entries: Vec<Entry>,
}

impl Incoming {
    pub fn of(rows: &Columns) -> Result<Self, Limit> {
        let mut groups = array::Groups::count(rows.states(), rows.targets.iter().copied())?;
        let unset = Entry { source: 0, label: Label::INTERNAL, step: 0 };
        let mut entries = array::collect(std::iter::repeat_n(unset, rows.transitions()))?;
        for ((source, label, target), step) in rows.iter().zip(0..) {
            entries[groups.place(target)] = Entry { source, label, step };
        }
        Ok(Incoming { starts: groups.into_starts(), entries })
    }

    #[inline]
    pub fn to(&self, target: u32) -> &[Entry] {
        let target = target as usize;
        &self.entries[self.starts[target] as usize..self.starts[target + 1] as usize]
    }
}
