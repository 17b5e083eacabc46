//! Signatures: a hash of the (label, block) pairs that a state offers.
//!
//! With inert steps they are inductive (Blom and van de Pol, PDMC 2009). An inert step counts as
//! a pair of its target's signature. A state that offers nothing more than one such target takes
//! that signature, and any other state *founds* one. So no set is ever stored or passed up.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};

use karri_lts::{Budget, Label, Limit, array};
use rayon::prelude::*;

use crate::SHARED;
use crate::keys::{Inclusion, KeySet, key, mix};
use crate::steps::Steps;

/// How many outcomes a thread remembers. Where signatures are few, that saves each inclusion test.
const REMEMBERED: usize = 1 << 11;

pub struct Signer<'a> {
    steps: Steps<'a>,
    wide_layers: Option<&'a [Range<u32>]>,
    /// Per state, its last signature. With inert steps, each is followed by an *origin*: 0, or if
    /// the state was signed in this round, its signature's height and founder. The height is 1 more
    /// than that of any signature in it.
    records: Vec<AtomicU64>,
    /// Per thread.
    desks: Vec<Mutex<Desk>>,
    rounds: u64,
    /// The work since the budget was last polled.
    unpolled: usize,
}

#[derive(Default)]
#[repr(align(128))]
struct Desk {
    set: KeySet,
    /// Each a hash of a round and of what a state offers, and the record that it got.
    outcomes: Vec<[u64; 3]>,
}

/// Each state's last signature.
#[derive(Clone, Copy)]
pub struct Hashes<'a> {
    records: &'a [AtomicU64],
    shift: u32,
}

impl Hashes<'_> {
    #[inline(always)]
    pub fn get(self, state: u32) -> u64 {
        self.records[(state as usize) << self.shift].load(Relaxed)
    }
}

impl<'a> Signer<'a> {
    pub fn new(steps: Steps<'a>, wide_layers: Option<&'a [Range<u32>]>) -> Result<Self, Limit> {
        let records = array::zeroed(steps.states() << u32::from(wide_layers.is_some()))?;
        let desks = (0..rayon::current_num_threads()).map(|_| Mutex::default()).collect();
        Ok(Signer { steps, wide_layers, records, desks, rounds: 0, unpolled: 0 })
    }

    #[inline]
    pub fn hashes(&self) -> Hashes<'_> {
        Hashes { records: &self.records, shift: u32::from(self.wide_layers.is_some()) }
    }

    /// Signs states that are in order, and gives the work: their number and their transitions'.
    ///
    /// Each state with an inert step to one of them must be one of them.
    #[inline]
    pub fn sign(&mut self, states: &[u32], block: &[u32], budget: &Budget) -> Result<usize, Limit> {
        self.rounds += 1;
        let round = Round { steps: self.steps, records: &self.records, block, number: self.rounds };
        let mut work = 0;
        if let Some(layers) = self.wide_layers {
            let inclusion = Inclusion::default();
            let sign = |desk: &mut Desk, states: &[u32]| round.branching(desk, states, &inclusion);
            let mut rest = states;
            while let Some(&first) = rest.first() {
                let layer = layers.get(layers.partition_point(|layer| layer.end <= first));
                let is_wide = layer.is_some_and(|layer| layer.start <= first);
                let end =
                    layer.map_or(u32::MAX, |layer| if is_wide { layer.end } else { layer.start });
                let part;
                (part, rest) = rest.split_at(rest.partition_point(|&state| state < end));
                work += share(part, is_wide, &mut self.desks, sign);
            }
            states.iter().for_each(|&state| *self.records[2 * state as usize + 1].get_mut() = 0);
        } else {
            work = share(states, true, &mut self.desks, |desk, states| round.strong(desk, states));
        }
        self.unpolled += work;
        if self.unpolled >= 1 << 16 {
            self.unpolled = 0;
            budget.poll()?;
        }
        Ok(work)
    }
}

/// Signs states in order, or on all threads if they are many and independent.
#[inline(always)]
fn share(
    states: &[u32],
    are_independent: bool,
    desks: &mut [Mutex<Desk>],
    sign: impl Fn(&mut Desk, &[u32]) -> usize + Sync,
) -> usize {
    if !are_independent || states.len() < 2 * SHARED {
        return sign(desks[0].get_mut().unwrap_or_else(PoisonError::into_inner), states);
    }
    let sign_chunk = |chunk| {
        let desk = &desks[rayon::current_thread_index().unwrap_or(0)];
        sign(&mut desk.lock().unwrap_or_else(PoisonError::into_inner), chunk)
    };
    states.par_chunks(SHARED).map(sign_chunk).sum()
}

/// Ties a sum of keys to the block, so that blocks only ever split.
#[inline(always)]
fn seal(sum: u64, block: u32) -> u64 {
    mix(mix(sum) ^ u64::from(block))
}

#[derive(Clone, Copy)]
struct Round<'a> {
    steps: Steps<'a>,
    records: &'a [AtomicU64],
    block: &'a [u32],
    number: u64,
}

impl Round<'_> {
    #[inline(never)]
    fn strong(self, desk: &mut Desk, states: &[u32]) -> usize {
        let mut work = states.len();
        for (position, &state) in states.iter().enumerate() {
            self.steps.prefetch(states, position, |target| array::prefetch(self.block, target));
            let steps = self.steps.successors(state);
            work += steps.len();
            let keys = steps.map(|(label, target)| key(label, self.block[target as usize]));
            let sum = desk.set.start().fill(keys);
            self.records[state as usize].store(seal(sum, self.block[state as usize]), Relaxed);
        }
        work
    }

    #[inline(always)]
    fn record(&self, state: u32) -> &[AtomicU64; 2] {
        &self.records.as_chunks().0[state as usize]
    }

    /// Per transition, its key; and the origin of its target if it is inert, else 0.
    #[inline(always)]
    fn offers(self, state: u32) -> impl ExactSizeIterator<Item = (u64, u64)> {
        let own = self.block[state as usize];
        self.steps.successors(state).map(move |(label, target)| {
            let to = self.block[target as usize];
            let is_inert = (label == Label::INTERNAL) & (to == own);
            // Any other step reads the state's own record, which is at hand.
            let [hash, origin] = self.record(select_unpredictable(is_inert, target, state));
            let origin = select_unpredictable(is_inert, origin.load(Relaxed), 0);
            (select_unpredictable(origin == 0, key(label, to), hash.load(Relaxed)), origin)
        })
    }

    #[inline(never)]
    fn branching(self, desk: &mut Desk, states: &[u32], inclusion: &Inclusion) -> usize {
        desk.outcomes.resize(REMEMBERED, [0; 3]);
        let (mut work, salt) = (states.len(), mix(self.number));
        let keys = |state| self.offers(state).map(|(key, _)| key);
        for (position, &state) in states.iter().enumerate() {
            self.steps.prefetch(states, position, |target| {
                array::prefetch(self.block, target);
                array::prefetch(self.records, 2 * target);
            });
            let offers = self.offers(state);
            work += offers.len();
            let (mut set, mut highest) = (desk.set.start(), 0);
            let sum = set.fill(offers.map(|(key, origin)| {
                highest = highest.max(origin);
                key
            }));
            let founded = seal(sum, self.block[state as usize]);
            let outcome = &mut desk.outcomes[(founded >> 32) as usize % REMEMBERED];
            if outcome[0] != founded ^ salt {
                // Only the highest signature can hold all the others.
                let (founder, others) = (highest as u32, set.len().saturating_sub(1));
                let joins = highest != 0
                    && (others == 0
                        || inclusion.shared(&mut set, keys(state), founder, keys(founder))
                            == others);
                *outcome = if joins {
                    [founded ^ salt, self.record(founder)[0].load(Relaxed), highest]
                } else {
                    [founded ^ salt, founded, ((highest >> 32) + 1) << 32 | u64::from(state)]
                };
            }
            let [hash, origin] = self.record(state);
            hash.store(outcome[1], Relaxed);
            origin.store(outcome[2], Relaxed);
        }
        work
    }
}
