//! One cache line of the table, searched without a branch.
//!
//! It holds eight keys, or five keys and their 32-bit state numbers. Ways fill from the first and
//! never change afterwards; zero marks a free one.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

#[repr(C, align(64))]
pub struct Bucket<const NUMBERED: bool>([AtomicU64; 8]);

/// A set of ways, with way `n` at bit `2n`.
#[derive(Clone, Copy)]
pub struct Ways(u32);

impl Ways {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn or(self, other: Ways) -> Ways {
        Ways(self.0 | other.0)
    }

    /// The lowest way; way 0 if there is none, so that a caller need not branch.
    #[inline(always)]
    pub fn first(self) -> usize {
        (self.0 | 1 << 16).trailing_zeros() as usize / 2 % 8
    }
}

impl Iterator for Ways {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        let way = (!self.is_empty()).then(|| self.first());
        self.0 &= self.0.wrapping_sub(1);
        way
    }
}

impl<const NUMBERED: bool> Bucket<NUMBERED> {
    pub const WAYS: usize = if NUMBERED { 5 } else { 8 };

    /// A reader asks this *before* it searches the bucket. Otherwise the writer could add the key
    /// in between, and the reader would pass it by.
    #[inline(always)]
    pub fn is_full(&self) -> bool {
        self.0[Self::WAYS - 1].load(Acquire) != 0
    }

    /// The ways whose key, under `mask`, is `key`.
    #[inline(always)]
    pub fn matching(&self, key: u64, mask: u64) -> Ways {
        let ways = compare(&self.0, key, mask) & 0x5555 >> (2 * (8 - Self::WAYS));
        if NUMBERED {
            // Pairs with `set`, so that a key that is seen has its number.
            fence(Acquire);
        }
        Ways(ways)
    }

    #[inline(always)]
    pub fn free(&self) -> Ways {
        self.matching(0, !0)
    }

    #[inline(always)]
    pub fn key(&self, way: usize) -> u64 {
        self.0[way].load(Acquire)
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
        self.0[way].store(key, Release);
    }

    #[inline(always)]
    fn numbers(&self, way: usize) -> &AtomicU64 {
        &self.0[(Self::WAYS + way / 2) % 8]
    }
}

/// Sets bit `2n` if word `n`, under `mask`, is `key`. The odd bits mean nothing.
#[cfg(target_arch = "x86_64")]
#[inline(always)]
fn compare(words: &[AtomicU64; 8], key: u64, mask: u64) -> u32 {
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
        let (key, mask) = (_mm_set1_epi64x(key as i64), _mm_set1_epi64x(mask as i64));
        let halves = |pair| _mm_cmpeq_epi32(_mm_and_si128(pair, mask), key);
        let low = _mm_packs_epi32(halves(a), halves(b));
        let high = _mm_packs_epi32(halves(c), halves(d));
        let equal_halves = _mm_movemask_epi8(_mm_packs_epi16(low, high)) as u32;
        equal_halves & equal_halves >> 1
    }
}

#[cfg(not(target_arch = "x86_64"))]
#[inline(always)]
fn compare(words: &[AtomicU64; 8], key: u64, mask: u64) -> u32 {
    let equal = |way: usize| u32::from(words[way].load(Relaxed) & mask == key) << (2 * way);
    (0..8).map(equal).sum()
}
