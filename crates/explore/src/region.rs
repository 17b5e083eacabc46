//! Zeroed memory straight from the system: huge pages once large, and failure as a value.

use std::ops::Range;
use std::sync::atomic::AtomicU64;

use karri_lts::Limit;

/// The size of a huge page, in words.
pub const HUGE_PAGE: usize = (2 << 20) / 8;

/// Address space that a large region leaves free, in bytes, since the heap aborts without it.
const HEADROOM: usize = 32 << 20;

/// An array of words that threads share. It starts on a page.
pub struct Region(Pages);

impl Region {
    pub fn new(len: usize) -> Result<Self, Limit> {
        Pages::new(8 * len).map(Region).ok_or(Limit::Memory)
    }

    /// Lengthens the array to `len` with zeroes.
    pub fn lengthen(&mut self, len: usize) -> Result<(), Limit> {
        let headroom = (len >= HUGE_PAGE).then(|| Pages::new(HEADROOM).ok_or(Limit::Memory));
        let _held_meanwhile = headroom.transpose()?;
        let bytes = len.checked_mul(8).ok_or(Limit::Memory)?;
        // A small region is copied, so that huge pages can replace its small ones.
        #[cfg(target_os = "linux")]
        if self.len() >= HUGE_PAGE {
            return self.0.remap(bytes).ok_or(Limit::Memory);
        }
        let longer = Pages::new(bytes).ok_or(Limit::Memory)?;
        // SAFETY: two distinct maps, of which the second is the longer, and no other thread.
        unsafe { std::ptr::copy_nonoverlapping(self.0.as_ptr(), longer.as_ptr(), self.0.len()) };
        self.0 = longer;
        Ok(())
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.0.len() / 8
    }

    #[inline]
    pub fn words(&self) -> &[AtomicU64] {
        // SAFETY: the pages are aligned, writable, that long, and shared through atomics alone.
        unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast(), self.len()) }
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
}

#[cfg(not(target_os = "linux"))]
struct Pages(memmap2::MmapRaw);

#[cfg(not(target_os = "linux"))]
impl Pages {
    fn new(bytes: usize) -> Option<Self> {
        memmap2::MmapMut::map_anon(bytes).ok().map(|map| Pages(map.into()))
    }

    fn as_ptr(&self) -> *mut u8 {
        self.0.as_mut_ptr()
    }

    fn len(&self) -> usize {
        self.0.len()
    }
}

/// An anonymous map that grows without a copy and stays aligned to huge pages. Kernels before 6.7
/// align nothing by themselves, and `memmap2` cannot choose where a map moves to.
#[cfg(target_os = "linux")]
struct Pages {
    address: usize,
    bytes: usize,
}

#[cfg(target_os = "linux")]
impl Pages {
    fn new(bytes: usize) -> Option<Self> {
        let slack = if bytes >= 8 * HUGE_PAGE { 8 * HUGE_PAGE } else { 0 };
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        let total = bytes.checked_add(slack)?;
        // SAFETY: a new map, of which only the parts outside the result are unmapped.
        unsafe {
            let start = libc::mmap(std::ptr::null_mut(), total, access, flags, -1, 0);
            if start == libc::MAP_FAILED {
                return None;
            }
            let skipped = start.addr().wrapping_neg() % slack.max(1);
            let kept = start.byte_add(skipped);
            if slack > 0 {
                let pages = bytes.next_multiple_of(libc::sysconf(libc::_SC_PAGESIZE) as usize);
                libc::munmap(start, skipped);
                libc::munmap(kept.byte_add(pages), slack - skipped);
                // A kernel without huge pages refuses, and is only slower.
                libc::madvise(kept, bytes, libc::MADV_HUGEPAGE);
            }
            Some(Pages { address: kept.expose_provenance(), bytes })
        }
    }

    fn remap(&mut self, bytes: usize) -> Option<()> {
        // Where address space is too short for an aligned site, any site will do.
        let site = Pages::new(bytes).map(std::mem::ManuallyDrop::new);
        let (flags, site) = match &site {
            Some(site) => (libc::MREMAP_MAYMOVE | libc::MREMAP_FIXED, site.as_ptr()),
            None => (libc::MREMAP_MAYMOVE, std::ptr::null_mut()),
        };
        // SAFETY: both maps are ours and not borrowed. The site is the kernel's from here on, as
        // even a failed call may have unmapped it.
        let moved = unsafe { libc::mremap(self.as_ptr().cast(), self.bytes, bytes, flags, site) };
        (moved != libc::MAP_FAILED)
            .then(|| (self.address, self.bytes) = (moved.expose_provenance(), bytes))
    }

    #[inline]
    fn as_ptr(&self) -> *mut u8 {
        std::ptr::with_exposed_provenance_mut(self.address)
    }

    #[inline]
    fn len(&self) -> usize {
        self.bytes
    }
}

#[cfg(target_os = "linux")]
impl Drop for Pages {
    fn drop(&mut self) {
        // SAFETY: the map is ours, and no longer borrowed.
        unsafe { libc::munmap(self.as_ptr().cast(), self.bytes) };
    }
}
