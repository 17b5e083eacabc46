//! What the table holds for a state: one word, never zero, whose top bits are a hash.
//!
//! The key of a short state is a bijective hash of it, and odd, so equal keys are equal states.
//! The key of a long state is even: the top bits of its hash, then its offset in an arena.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use karri_lts::States;

/// The bits of a long state's key that hold its offset.
const OFFSET: u64 = (1 << 35) - 2;

/// In words: 128 GiB.
pub const MAX_OFFSET: usize = (OFFSET / 2) as usize;

/// The key of a short state.
#[inline(always)]
pub fn short_key(state: u64) -> u64 {
    let mixed = (2 * state + 1).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    (mixed ^ (mixed >> 33 << 1)).wrapping_mul(0xD6E8_FEB8_6659_FD93)
}

/// The key of any state, less a long one's offset.
#[inline(always)]
pub fn key_of(state: &[u64]) -> u64 {
    match *state {
        [word] if word < States::LONG => short_key(word),
        [first, second] => long_key(FixedState::default().hash_one((first, second))),
        _ => long_key(FixedState::default().hash_one(state)),
    }
}

#[inline(always)]
fn long_key(hash: u64) -> u64 {
    (hash & !(OFFSET | 1)).max(OFFSET + 2)
}

#[inline(always)]
pub fn is_short(key: u64) -> bool {
    key & 1 == 1
}

/// The bits of a key from the table that [`key_of`] gave it.
#[inline(always)]
pub fn mask(key: u64) -> u64 {
    if is_short(key) { !0 } else { !OFFSET }
}

#[inline(always)]
pub fn without_offset(key: u64) -> u64 {
    key & mask(key)
}

#[inline(always)]
pub fn with_offset(key: u64, offset: usize) -> u64 {
    key | (2 * offset as u64)
}

#[inline(always)]
pub fn offset(key: u64) -> usize {
    ((key & OFFSET) / 2) as usize
}
