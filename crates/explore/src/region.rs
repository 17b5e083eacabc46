//! Zeroed memory straight from the system: huge pages once large, and failure as a value.

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use karri_lts::Limit;
use memmap2::MmapMut;

/// The size of a huge page, in words.
pub const HUGE_PAGE: usize = (2 << 20) / 8;

/// Address space that a large region leaves free, in bytes, since the heap aborts without it.
const HEADROOM: usize = 16 << 20;

/// An array of words that threads share.
pub struct Region {
    map: MmapMut,
    /// Words of `map` left out, so that the array starts on a huge page.
    skipped: usize,
    len: usize,
}

fn map_words(words: usize) -> Result<MmapMut, Limit> {
    let bytes = words.checked_mul(8).ok_or(Limit::Memory)?;
    MmapMut::map_anon(bytes).map_err(|_| Limit::Memory)
}

impl Region {
    /// `len` zeroes, starting on a page.
    pub fn new(len: usize) -> Result<Self, Limit> {
        let slack = if len >= HUGE_PAGE { HUGE_PAGE } else { 0 };
        let map = map_words(len + slack)?;
        let skipped = (map.as_ptr().addr() / 8).wrapping_neg() % slack.max(1);
        let region = Region { map, skipped, len };
        region.settle_in()?;
        Ok(region)
    }

    /// Lengthens the array to `len`, keeping its contents.
    pub fn lengthen(&mut self, len: usize) -> Result<(), Limit> {
        #[cfg(target_os = "linux")]
        {
            let options = memmap2::RemapOptions::new().may_move(true);
            // SAFETY: no file lies behind the map, and `&mut self` rules out references into it.
            unsafe { self.map.remap((self.skipped + len) * 8, options) }
                .map_err(|_| Limit::Memory)?;
        }
        #[cfg(not(target_os = "linux"))]
        {
            let mut longer = map_words(self.skipped + len)?;
            let used = (self.skipped + self.len) * 8;
            longer[..used].copy_from_slice(&self.map[..used]);
            self.map = longer;
        }
        self.len = len;
        self.settle_in()
    }

    fn settle_in(&self) -> Result<(), Limit> {
        if self.len >= HUGE_PAGE {
            // A kernel without huge pages refuses, and is only slower.
            #[cfg(target_os = "linux")]
            let _ = self.map.advise(memmap2::Advice::HugePage);
            map_words(HEADROOM / 8)?;
        }
        Ok(())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn words(&self) -> &[AtomicU64] {
        let start = self.map.as_ptr().cast::<AtomicU64>().wrapping_add(self.skipped);
        // SAFETY: the map is aligned, writable, long enough, and shared through atomics alone.
        unsafe { std::slice::from_raw_parts(start, self.len) }
    }

    /// Some of the words, as plain memory.
    ///
    /// # Safety
    /// No thread may write to them again.
    #[inline]
    pub unsafe fn finished(&self, range: Range<usize>) -> &[u64] {
        let words = &self.words()[range];
        // SAFETY: the layout is the same, and the caller vouches that nothing races.
        unsafe { std::slice::from_raw_parts(words.as_ptr().cast(), words.len()) }
    }

    /// Gives the pages of `range` back to the system.
    ///
    /// # Safety
    /// The range must be whole pages, which no thread reads again.
    pub unsafe fn release(&self, range: Range<usize>) {
        let (offset, bytes) = ((self.skipped + range.start) * 8, range.len() * 8);
        // SAFETY: the caller vouches that the contents no longer matter.
        #[cfg(unix)]
        let _ = unsafe {
            self.map.unchecked_advise_range(memmap2::UncheckedAdvice::DontNeed, offset, bytes)
        };
    }
}

/// Starts loading a word's cache line. `index` may be out of bounds.
#[inline(always)]
pub fn prefetch<T>(items: &[T], index: usize) {
    let address = items.as_ptr().wrapping_add(index);
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing, whatever its address.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as above.
    unsafe {
        std::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly));
    }
}
