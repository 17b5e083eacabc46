//! Numbers sorted sets of members.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;
use karri_lts::Limit;
use karri_reduce::Meter;

use crate::NONE;

/// An entry of the table, while it doubles.
const BYTES_PER_ENTRY: usize = 32;

pub struct Sets {
    starts: Vec<u32>,
    members: Vec<u32>,
    /// By member, the set of that one alone, as most sets are.
    singles: Vec<u32>,
    /// The others, each with half of its hash.
    table: HashTable<[u32; 2]>,
    hasher: RandomState,
}

fn spread(half: u32) -> u64 {
    u64::from(half) << 32 | u64::from(half)
}

impl Sets {
    /// The first numbers are reserved, for sets without members.
    pub fn new(reserved: usize) -> Self {
        let (members, singles, table, hasher) = Default::default();
        Sets { starts: vec![0; reserved + 1], members, singles, table, hasher }
    }

    #[inline]
    pub fn get(&self, set: u32) -> &[u32] {
        &self.members[self.starts[set as usize] as usize..self.starts[set as usize + 1] as usize]
    }

    #[inline]
    pub fn single(&self, member: u32) -> Option<u32> {
        self.singles.get(member as usize).copied().filter(|&set| set != NONE)
    }

    pub fn intern(&mut self, set: &[u32], meter: &mut Meter) -> Result<u32, Limit> {
        let number = self.starts.len() as u32 - 1;
        if let [member] = *set {
            if let Some(known) = self.single(member) {
                return Ok(known);
            }
            self.singles.resize(self.singles.len().max(member as usize + 1), NONE);
            self.singles[member as usize] = number;
        } else {
            let half = self.hasher.hash_one(set) as u32;
            let is_it = |entry: &[u32; 2]| entry[0] == half && self.get(entry[1]) == set;
            if let Some(entry) = self.table.find(spread(half), is_it) {
                return Ok(entry[1]);
            }
            meter.hold(BYTES_PER_ENTRY)?;
            self.table.insert_unique(spread(half), [half, number], |entry| spread(entry[0]));
        }
        meter.extend(&mut self.members, set.iter().copied())?;
        meter.extend(&mut self.starts, [self.members.len() as u32].into_iter())?;
        Ok(number)
    }
}
