//! Signatures: a hash of the (label, block) pairs that a state offers.
//!
//! With inert steps they are inductive (Blom and van de Pol, PDMC 2009). An inert step counts as
//! a pair of its target's signature. A state that offers nothing more than one such target takes
//! that signature, and any other state *founds* one. So no set is ever stored or passed up.

use std::hint::select_unpredictable;
use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use karri_lts::{Budget, Label, Limit, array};
use rayon::prelude::*;

use crate::SHARED;
use crate::keys::{Inclusion, KeySet, key, mix};
use crate::steps::Steps;

pub struct Signer<'a> {
    table: Table<'a>,
    wide_layers: Option<&'a [Range<u32>]>,
    set: KeySet,
    /// The work since the budget was last polled.
    unpolled: usize,
}

struct Table<'a> {
    steps: Steps<'a>,
    /// Per state, its last signature.
    hashes: Vec<AtomicU64>,
    /// Per state that was signed in this round, its signature's height and founder; else 0. The
    /// height is 1 more than that of any signature in it.
    origins: Vec<AtomicU64>,
}

impl<'a> Signer<'a> {
    pub fn new(steps: Steps<'a>, wide_layers: Option<&'a [Range<u32>]>) -> Result<Self, Limit> {
        let hashes = array::zeroed(steps.states())?;
        let origins = array::zeroed(if wide_layers.is_some() { steps.states() } else { 0 })?;
        Ok(Signer {
            table: Table { steps, hashes, origins },
            wide_layers,
            set: KeySet::default(),
            unpolled: 0,
        })
    }

    #[inline]
    pub fn hashes(&self) -> &[AtomicU64] {
        &self.table.hashes
    }

    /// Signs states that are in order, and gives the work: their number and their transitions'.
    ///
    /// Each state with an inert step to one of them must be one of them.
    #[inline]
    pub fn sign(&mut self, states: &[u32], block: &[u32], budget: &Budget) -> Result<usize, Limit> {
        let work = states.len() + self.sign_all(states, block);
        self.unpolled += work;
        if self.unpolled >= 1 << 16 {
            self.unpolled = 0;
            budget.poll()?;
        }
        Ok(work)
    }

    #[inline]
    fn sign_all(&mut self, states: &[u32], block: &[u32]) -> usize {
        let table = &self.table;
        let Some(layers) = self.wide_layers else {
            let sign = |set: &mut KeySet, state| table.sign_strong(set, state, block);
            return table.run(states, true, &mut self.set, sign);
        };
        let inclusion = Inclusion::default();
        let sign = |set: &mut KeySet, state| table.sign_branching(set, state, block, &inclusion);
        let (mut rest, mut transitions) = (states, 0);
        while let Some(&first) = rest.first() {
            let layer = layers.get(layers.partition_point(|layer| layer.end <= first));
            let is_wide = layer.is_some_and(|layer| layer.start <= first);
            let end = layer.map_or(u32::MAX, |layer| if is_wide { layer.end } else { layer.start });
            let part;
            (part, rest) = rest.split_at(rest.partition_point(|&state| state < end));
            transitions += table.run(part, is_wide, &mut self.set, sign);
        }
        states.iter().for_each(|&state| table.origins[state as usize].store(0, Relaxed));
        transitions
    }
}

/// Ties a sum of keys to the block, so that blocks only ever split.
#[inline(always)]
fn seal(sum: u64, block: u32) -> u64 {
    mix(mix(sum) ^ u64::from(block))
}

/// A key's share of a sum. The low bits of a product are weak, and a sum would not hide it.
#[inline(always)]
fn term(key: u64) -> u64 {
    key ^ (key >> 29)
}

impl Table<'_> {
    /// Signs states in order, or on all threads if they are many and independent.
    #[inline(always)]
    fn run(
        &self,
        states: &[u32],
        are_independent: bool,
        set: &mut KeySet,
        sign: impl Fn(&mut KeySet, u32) -> usize + Sync,
    ) -> usize {
        let sign_all = |set: &mut KeySet, states: &[u32]| {
            let mut transitions = 0;
            for (position, &state) in states.iter().enumerate() {
                self.steps.prefetch(states, position);
                transitions += sign(set, state);
            }
            transitions
        };
        if are_independent && states.len() >= 2 * SHARED {
            states.par_chunks(SHARED).map_init(KeySet::default, sign_all).sum()
        } else {
            sign_all(set, states)
        }
    }

    #[inline(always)]
    fn sign_strong(&self, set: &mut KeySet, state: u32, block: &[u32]) -> usize {
        let steps = self.steps.successors(state);
        let degree = steps.len();
        let (mut set, mut sum) = (set.start(degree), 0u64);
        for (label, target) in steps {
            let key = key(label, block[target as usize]);
            sum = sum.wrapping_add(select_unpredictable(set.insert(key), term(key), 0));
        }
        self.hashes[state as usize].store(seal(sum, block[state as usize]), Relaxed);
        degree
    }

    /// Per transition, its key; and the origin of its target if it is inert, else 0.
    #[inline(always)]
    fn offers(&self, state: u32, block: &[u32]) -> impl ExactSizeIterator<Item = (u64, u64)> {
        let own = block[state as usize];
        self.steps.successors(state).map(move |(label, target)| {
            let to = block[target as usize];
            let is_inert = (label == Label::INTERNAL) & (to == own);
            // Any other step reads the state's own entries, which are at hand.
            let read = select_unpredictable(is_inert, target, state) as usize;
            let origin = select_unpredictable(is_inert, self.origins[read].load(Relaxed), 0);
            let hash = self.hashes[read].load(Relaxed);
            (select_unpredictable(origin == 0, key(label, to), hash), origin)
        })
    }

    #[inline(always)]
    fn sign_branching(
        &self,
        set: &mut KeySet,
        state: u32,
        block: &[u32],
        inclusion: &Inclusion,
    ) -> usize {
        let degree = self.steps.row(state).len();
        let (mut set, mut sum, mut highest) = (set.start(degree), 0u64, 0);
        for (key, origin) in self.offers(state, block) {
            sum = sum.wrapping_add(select_unpredictable(set.insert(key), term(key), 0));
            highest = highest.max(origin);
        }
        // Only the highest signature can hold all the others.
        let founder = highest as u32;
        let keys = |state| self.offers(state, block).map(|(key, _)| key);
        let others = set.len().saturating_sub(1);
        let joins = highest != 0
            && (others == 0
                || inclusion.shared(&mut set, keys(state), founder, keys(founder)) == others);
        let (hash, origin) = if joins {
            (self.hashes[founder as usize].load(Relaxed), highest)
        } else {
            (seal(sum, block[state as usize]), ((highest >> 32) + 1) << 32 | u64::from(state))
        };
        self.hashes[state as usize].store(hash, Relaxed);
        self.origins[state as usize].store(origin, Relaxed);
        degree
    }
}
