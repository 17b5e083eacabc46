//! One cache line of the table, searched without a branch.
//!
//! It holds eight keys, or five keys and their 32-bit state numbers. Ways fill from the first and
//! do not change afterwards; zero marks a free one. So a reader needs no lock: whatever the writer
//! does meanwhile, a way that was seen to hold another key still does.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

#[repr(C, align(64))]
pub struct Bucket<const NUMBERED: bool>([AtomicU64; 8]);

/// What one look at a bucket tells of a key.
#[derive(Clone, Copy)]
pub struct Probe {
    /// The first way that matches or is free; 8, as if the next bucket's first, if there is none.
    pub way: usize,
    pub matches: bool,
}

impl<const NUMBERED: bool> Bucket<NUMBERED> {
    pub const WAYS: usize = if NUMBERED { 5 } else { 8 };

    /// Looks for a way whose key, under `mask`, is `key`.
    #[inline(always)]
    pub fn probe(&self, key: u64, mask: u64) -> Probe {
        let ways = 0x5555 >> (2 * (8 - Self::WAYS));
        let [equal, free] = compare(&self.0, [(key, mask), (0, !0)]);
        if NUMBERED {
            // Pairs with `set`, so that a key that is seen has its number.
            fence(Acquire);
        }
        let first = ((equal | free) & ways | 1 << 16).trailing_zeros();
        Probe { way: first as usize / 2, matches: equal >> first & 1 == 1 }
    }

    /// Like the methods below, this takes its way modulo 8.
    #[inline(always)]
    pub fn key(&self, way: usize) -> u64 {
        self.0[way % 8].load(Acquire)
    }

    /// The state number in a way; 0 in a table without numbers.
    #[inline(always)]
    pub fn number(&self, way: usize) -> u32 {
        if NUMBERED { (self.numbers(way).load(Relaxed) >> (way % 2 * 32)) as u32 } else { 0 }
    }

    /// Fills a free way, or writes again what a way holds. One thread at a time may do so.
    #[inline(always)]
    pub fn set(&self, way: usize, key: u64, number: u32) {
        if NUMBERED {
            let pair = self.numbers(way);
            pair.store(pair.load(Relaxed) | u64::from(number) << (way % 2 * 32), Relaxed);
        }
        self.0[way % 8].store(key, Release);
    }

    /// Only while the table grows, when it has no reader.
    #[inline(always)]
    pub fn clear(&self) {
        self.0.iter().for_each(|word| word.store(0, Relaxed));
    }

    #[inline(always)]
    fn numbers(&self, way: usize) -> &AtomicU64 {
        &self.0[(Self::WAYS + way % 8 / 2) % 8]
    }
}

/// Per key and mask, sets bit `2n` if word `n`, under the mask, is the key. Each word is read once.
/// The odd bits mean nothing.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn compare(words: &[AtomicU64; 8], wanted: [(u64, u64); 2]) -> [u32; 2] {
    use std::arch::x86_64::*;
    // SAFETY: SSE2 is part of x86-64, and the words are a `Bucket`, so aligned. Rust has no atomic
    // vector load, hence the assembly: an aligned load tears no word, so it acts as relaxed loads.
    unsafe {
        let (a, b, c, d): (__m128i, __m128i, __m128i, __m128i);
        std::arch::asm!(
            "movdqa {a}, [{words}]",
            "movdqa {b}, [{words} + 16]",
            "movdqa {c}, [{words} + 32]",
            "movdqa {d}, [{words} + 48]",
            words = in(reg) words.as_ptr(),
            a = out(xmm_reg) a, b = out(xmm_reg) b, c = out(xmm_reg) c, d = out(xmm_reg) d,
            options(nostack, readonly, preserves_flags),
        );
        let search = |(key, mask): (u64, u64)| {
            let (key, mask) = (_mm_set1_epi64x(key as i64), _mm_set1_epi64x(mask as i64));
            let halves = |pair| _mm_cmpeq_epi32(_mm_and_si128(pair, mask), key);
            let low = _mm_packs_epi32(halves(a), halves(b));
            let high = _mm_packs_epi32(halves(c), halves(d));
            let equal_halves = _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u32;
            equal_halves & equal_halves >> 1
        };
        [search(wanted[0]), search(wanted[1])]
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn compare(words: &[AtomicU64; 8], wanted: [(u64, u64); 2]) -> [u32; 2] {
    let words = words.each_ref().map(|word| word.load(Relaxed));
    wanted.map(|(key, mask)| (0..8).map(|n| u32::from(words[n] & mask == key) << (2 * n)).sum())
}
