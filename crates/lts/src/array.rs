//! Arrays the size of a graph: on huge pages, and with failure as a value.

use bytemuck::Zeroable;

use crate::Limit;

/// `len` zeroes. Pages that are never written cost no memory.
pub fn zeroed<T: Zeroable>(len: usize) -> Result<Vec<T>, Limit> {
    let mut array = bytemuck::try_zeroed_vec(len).map_err(|()| Limit::Memory)?;
    ask_for_huge_pages(&mut array);
    Ok(array)
}

/// An empty array with room for `capacity` items.
pub fn with_capacity<T>(capacity: usize) -> Result<Vec<T>, Limit> {
    let mut array = Vec::new();
    array.try_reserve_exact(capacity).map_err(|_| Limit::Memory)?;
    ask_for_huge_pages(&mut array);
    Ok(array)
}

pub fn collect<T>(items: impl ExactSizeIterator<Item = T>) -> Result<Vec<T>, Limit> {
    let mut array = with_capacity(items.len())?;
    array.extend(items);
    Ok(array)
}

/// Appends the item if `condition` holds, with no branch on it. The array should have room.
#[inline(always)]
pub fn push_if<T: Copy>(array: &mut Vec<T>, item: T, condition: bool) {
    array.push(item);
    // SAFETY: the length does not grow, and the items need no drop.
    unsafe { array.set_len(array.len() - usize::from(!condition)) };
}

/// Starts loading an item's cache line. `index` may be out of bounds.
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

#[cfg(target_os = "linux")]
fn ask_for_huge_pages<T>(array: &mut Vec<T>) {
    const HUGE_PAGE: usize = 2 << 20;
    let (start, bytes) = (array.as_mut_ptr().cast::<u8>(), array.capacity() * size_of::<T>());
    let skipped = start.align_offset(HUGE_PAGE);
    if let Some(rest) = bytes.checked_sub(skipped).filter(|&rest| rest >= HUGE_PAGE) {
        let whole_pages = rest - rest % HUGE_PAGE;
        // SAFETY: the range lies in the array's own allocation, and the advice changes no byte.
        unsafe { libc::madvise(start.add(skipped).cast(), whole_pages, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(target_os = "linux"))]
fn ask_for_huge_pages<T>(_: &mut Vec<T>) {}

/// A counting sort: count the keys, then place each item in turn.
pub struct Groups {
    /// At `key + 1`, where the next item of `key` goes. Last, the total.
    next: Vec<u32>,
}

impl Groups {
    /// Counts fewer than 2^32 keys, each below `groups`.
    pub fn count(groups: usize, keys: impl Iterator<Item = u32>) -> Result<Self, Limit> {
        let mut next = zeroed::<u32>(groups + 2)?;
        keys.for_each(|key| next[key as usize + 2] += 1);
        let mut total = 0;
        for count in &mut next {
            total += *count;
            *count = total;
        }
        Ok(Groups { next })
    }

    pub fn total(&self) -> usize {
        self.next[self.next.len() - 1] as usize
    }

    /// The index of the next item with this key.
    #[inline]
    pub fn place(&mut self, key: u32) -> usize {
        let next = &mut self.next[key as usize + 1];
        *next += 1;
        *next as usize - 1
    }

    /// Per key its first index, then the total, once every item is placed.
    pub fn into_starts(mut self) -> Vec<u32> {
        self.next.pop();
        self.next
    }
}
