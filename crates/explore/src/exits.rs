//! Termination is not deadlock: the states that, so far, only `exit` has entered.
//!
//! Such a state joins the queue, but is remembered here and not in the table. If another label
//! enters it later, the table misses it, and it joins the queue a second time, as a *revisit* that
//! no count includes. So a deadlock is simply the first place in the queue that has no successor
//! and was not entered by `exit`, and breadth-first order makes its trace a shortest one.

use hashbrown::HashTable;
use karri_lts::Limit;

use crate::store::Store;

#[derive(Default)]
pub struct Exits {
    /// The key and the place of each state that `exit` discovered.
    terminated: HashTable<(u64, usize)>,
    /// Places in the queue, in order.
    pub revisits: Vec<usize>,
}

/// `HashTable` wants entropy at both ends, and a long state's key has it only at the top.
fn spread(key: u64) -> u64 {
    key ^ key >> 35
}

impl Exits {
    pub fn is_empty(&self) -> bool {
        self.terminated.is_empty()
    }

    pub fn bytes(&self) -> u64 {
        (self.terminated.allocation_size() + 8 * self.revisits.capacity()) as u64
    }

    /// False only if `exit` discovered no state with this key.
    #[inline]
    pub fn may_hold(&self, key: u64) -> bool {
        self.terminated.find(spread(key), |entry| entry.0 == key).is_some()
    }

    /// The place that a state got when `exit` discovered it, if it did.
    pub fn place<const NUMBERED: bool>(
        &self,
        store: &Store<NUMBERED>,
        key: u64,
        state: &[u64],
    ) -> Option<usize> {
        let is_it = |entry: &(u64, usize)| entry.0 == key && store.state(entry.1) == state;
        self.terminated.find(spread(key), is_it).map(|entry| entry.1)
    }

    pub fn add_terminated(&mut self, key: u64, place: usize) -> Result<(), Limit> {
        let hash = |entry: &(u64, usize)| spread(entry.0);
        self.terminated.try_reserve(1, hash).map_err(|_| Limit::Memory)?;
        self.terminated.insert_unique(spread(key), (key, place), hash);
        Ok(())
    }

    pub fn add_revisit(&mut self, place: usize) -> Result<(), Limit> {
        self.revisits.try_reserve(1).map_err(|_| Limit::Memory)?;
        self.revisits.push(place);
        Ok(())
    }

    /// The revisits among some places.
    pub fn revisits_in(&self, places: &std::ops::Range<usize>) -> &[usize] {
        let before = |end: usize| self.revisits.partition_point(|&place| place < end);
        &self.revisits[before(places.start)..before(places.end)]
    }
}
