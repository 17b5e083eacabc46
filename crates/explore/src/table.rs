//! The hash table: buckets probed linearly, one writer at a time, readers that take no lock.
//!
//! A key's top bits give its home bucket, so growing reads the old table and fills the new one
//! from front to back, in pieces that threads share.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

use karri_lts::Limit;

use crate::bucket::Bucket;
use crate::key::without_offset;
use crate::region::{HUGE_PAGE, Region, prefetch};

/// The buckets that a thread moves at a time, and then gives back: one huge page.
const PIECE: usize = HUGE_PAGE / 8;

pub struct Table<const NUMBERED: bool>(Region);

/// A table's buckets, in a form that stays in registers.
#[derive(Clone, Copy)]
pub struct Buckets<'a, const NUMBERED: bool> {
    all: &'a [Bucket<NUMBERED>],
    shift: u32,
}

impl<'a, const NUMBERED: bool> Buckets<'a, NUMBERED> {
    #[inline(always)]
    pub fn home(self, key: u64) -> usize {
        (key >> self.shift) as usize
    }

    /// Indices wrap around, so a probe only ever adds one.
    #[inline(always)]
    pub fn get(self, index: usize) -> &'a Bucket<NUMBERED> {
        // SAFETY: a table is never empty, so the masked index is in bounds.
        unsafe { self.all.get_unchecked(index & (self.all.len() - 1)) }
    }

    #[inline(always)]
    pub fn prefetch(self, index: usize) {
        prefetch(self.all, index);
    }

    /// Adds a key that is absent, in the first free way from bucket `index` on.
    #[inline]
    pub fn add(self, mut index: usize, key: u64, number: u32) {
        while self.get(index).is_full() {
            index += 1;
        }
        let bucket = self.get(index);
        bucket.set(bucket.free().first(), key, number);
    }
}

impl<const NUMBERED: bool> Table<NUMBERED> {
    pub fn new() -> Result<Self, Limit> {
        Region::new(8 << 7).map(Table)
    }

    #[inline]
    pub fn buckets(&self) -> Buckets<'_, NUMBERED> {
        let (start, len) = (self.0.words().as_ptr().cast(), self.words() / 8);
        // SAFETY: a region starts on a page, and a bucket is eight of its words.
        let all = unsafe { std::slice::from_raw_parts(start, len) };
        Buckets { all, shift: 64 - len.trailing_zeros() }
    }

    /// A power of two.
    pub fn words(&self) -> usize {
        self.0.len()
    }

    /// How many keys fit before probes grow long.
    pub fn capacity(&self) -> usize {
        // Just after doubling, a load of 3/4 costs 21.3 bytes a state, and the queue 8 more. That
        // leaves room for the process itself, within 32 bytes a state, only in large searches.
        let percent = if NUMBERED || self.words() >= 1 << 23 { 75 } else { 85 };
        self.words() / 8 * Bucket::<NUMBERED>::WAYS * percent / 100
    }

    /// The size that [`Table::grow`] gives.
    pub fn grown_words(&self) -> usize {
        self.words() * if self.words() < HUGE_PAGE { 4 } else { 2 }
    }

    pub fn grow(&mut self, threads: usize) -> Result<(), Limit> {
        let grown = Table(Region::new(self.grown_words())?);
        let len = self.words() / 8;
        let (next, strays) = (AtomicUsize::new(0), Mutex::new(Vec::new()));
        let work = || {
            let pieces = std::iter::repeat_with(|| next.fetch_add(PIECE, Relaxed));
            for start in pieces.take_while(|&start| start < len) {
                let left = self.move_piece(start..len.min(start + PIECE), &grown);
                strays.lock().unwrap_or_else(PoisonError::into_inner).extend(left);
                if len >= PIECE {
                    // SAFETY: the piece is a page of a table that is dropped without another look.
                    unsafe { self.0.release(start * 8..(start + PIECE) * 8) };
                }
            }
        };
        thread::scope(|scope| {
            // Each thread holds one old piece too many, so a small table gets few.
            for _ in 1..threads.min((len / PIECE).min(2 + len / PIECE / 16)) {
                // If the system has no thread to give, the others do its share.
                let _ = thread::Builder::new().spawn_scoped(scope, work);
            }
            work();
        });
        let buckets = grown.buckets();
        for (key, number) in strays.into_inner().unwrap_or_else(PoisonError::into_inner) {
            buckets.add(buckets.home(without_offset(key)), key, number);
        }
        *self = grown;
        Ok(())
    }

    /// Copies a piece into its own part of `grown`. Returns the entries that belong outside it.
    fn move_piece(&self, piece: Range<usize>, grown: &Self) -> Vec<(u64, u32)> {
        let (old, new) = (self.buckets(), grown.buckets());
        let factor = grown.words() / self.words();
        let first = piece.start * factor;
        let mut filled = vec![0u8; piece.len() * factor];
        let mut strays = Vec::new();
        for bucket in &old.all[piece] {
            for way in 0..Bucket::<NUMBERED>::WAYS {
                let (key, number) = (bucket.key(way), bucket.number(way));
                if key == 0 {
                    break;
                }
                let mut index = new.home(without_offset(key));
                loop {
                    match filled.get_mut(index.wrapping_sub(first)) {
                        None => break strays.push((key, number)),
                        Some(count) if usize::from(*count) < Bucket::<NUMBERED>::WAYS => {
                            new.get(index).set(usize::from(*count), key, number);
                            break *count += 1;
                        }
                        Some(_) => index += 1,
                    }
                }
            }
        }
        strays
    }
}
