//! Groups states by signature, in a table that threads share without locks.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use karri_lts::{Limit, array};
use rayon::prelude::*;

use super::sign::Hashes;
use crate::SHARED;

/// How many states ahead a slot is fetched.
const AHEAD: usize = 16;

/// Its arrays grow to the longest list that it has met.
#[derive(Default)]
pub struct Grouper {
    /// Each is 0, or a position in the list plus 1, under as many bits of its hash as fit.
    slots: Vec<AtomicU32>,
    leaders: Vec<u32>,
}

impl Grouper {
    /// Per position in `states`, that of its *leader*: one state of all that have its signature.
    /// With it comes as much zeroed memory, which the table needs no longer.
    #[inline]
    pub fn group(
        &mut self,
        states: &[u32],
        hashes: Hashes,
    ) -> Result<(&[u32], &mut [AtomicU32]), Limit> {
        if self.slots.len() < slots_for(states.len()) {
            *self = Grouper::default();
            let room = states.len().next_power_of_two();
            *self = Grouper {
                slots: array::zeroed(slots_for(room))?,
                leaders: array::with_capacity(room)?,
            };
        }
        self.leaders.clear();
        self.leaders.resize(states.len(), 0);
        if states.len() > 1 {
            self.find_leaders(states, hashes);
        }
        let scratch = &mut self.slots[..states.len()];
        scratch.fill_with(AtomicU32::default);
        Ok((&self.leaders, scratch))
    }

    fn find_leaders(&mut self, states: &[u32], hashes: Hashes) {
        let slots = &mut self.slots[..slots_for(states.len())];
        slots.fill_with(AtomicU32::default);
        let position_mask = u32::MAX >> (states.len() as u32).leading_zeros();
        let hash_at = |position: usize| hashes.get(states[position]);
        let (slots, len) = (&*slots, slots.len());
        let home = |hash: u64| ((u128::from(hash) * len as u128) >> 64) as usize;
        let lead = |(chunk, leaders): (usize, &mut [u32])| {
            for (leader, position) in leaders.iter_mut().zip(chunk * SHARED..) {
                if position + AHEAD < states.len() {
                    array::prefetch(slots, home(hash_at(position + AHEAD)));
                }
                let hash = hash_at(position);
                let (tag, mut index) = ((hash >> 8) as u32 & !position_mask, home(hash));
                *leader = loop {
                    let mut found = slots[index].load(Relaxed);
                    if found == 0 {
                        let own = tag | (position as u32 + 1);
                        match slots[index].compare_exchange(0, own, Relaxed, Relaxed) {
                            Ok(_) => break position as u32,
                            Err(other) => found = other,
                        }
                    }
                    let other = (found & position_mask) - 1;
                    if found & !position_mask == tag && hash_at(other as usize) == hash {
                        break other;
                    }
                    index = if index + 1 == len { 0 } else { index + 1 };
                };
            }
        };
        if states.len() < 2 * SHARED {
            self.leaders.chunks_mut(SHARED).enumerate().for_each(lead);
        } else {
            self.leaders.par_chunks_mut(SHARED).enumerate().for_each(lead);
        }
    }
}

fn slots_for(states: usize) -> usize {
    states + states / 2 + 1
}
