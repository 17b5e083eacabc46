//! The blocks that await their turn, roughly the smallest first.
//!
//! Any order is right. This one lets a large block fall apart before its turn, so that its
//! transitions are visited once rather than once for each halving.

#[derive(Default)]
pub(super) struct Turns {
    /// By the logarithm of the size that a block had when it came.
    waiting: [Vec<u32>; 32],
    /// A bit for each of those lists that is not empty.
    occupied: u32,
}

impl Turns {
    pub(super) fn push(&mut self, block: u32, size: usize) {
        self.waiting[size.ilog2() as usize].push(block);
        self.occupied |= 1 << size.ilog2();
    }

    pub(super) fn pop(&mut self) -> Option<u32> {
        let smallest = self.occupied.trailing_zeros();
        let blocks = self.waiting.get_mut(smallest as usize)?;
        if blocks.len() == 1 {
            self.occupied ^= 1 << smallest;
        }
        blocks.pop()
    }
}
