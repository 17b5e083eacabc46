//! Bit strings in words, least significant bit first.

use std::ops::Range;

/// The bits that tell apart `count` cases.
pub(super) fn width(count: usize) -> u32 {
    usize::BITS - count.saturating_sub(1).leading_zeros()
}

#[derive(Default)]
pub(super) struct BitWriter {
    pub words: Vec<u64>,
    length: usize,
}

impl BitWriter {
    pub fn clear(&mut self) {
        self.words.clear();
        self.length = 0;
    }

    /// `bits` must fit in `width`, which is at most 64.
    pub fn write(&mut self, bits: u64, width: u32) {
        let used = (self.length % 64) as u32;
        self.length += width as usize;
        match self.words.last_mut() {
            Some(last) if used > 0 => {
                *last |= bits << used;
                if used + width > 64 {
                    self.words.push(bits >> (64 - used));
                }
            }
            _ if width > 0 => self.words.push(bits),
            _ => {}
        }
    }

    /// Elias's gamma code of `number + 1`, which is short for small numbers.
    pub fn write_number(&mut self, number: u64) {
        let digits = (number + 1).ilog2();
        self.write(1 << digits, digits + 1);
        self.write((number + 1) ^ (1 << digits), digits);
    }

    pub fn copy(&mut self, words: &[u64], range: Range<usize>) {
        let mut reader = BitReader { words, position: range.start };
        while reader.position < range.end {
            let width = (range.end - reader.position).min(64) as u32;
            self.write(reader.read(width), width);
        }
    }
}

pub(super) struct BitReader<'a> {
    pub words: &'a [u64],
    pub position: usize,
}

impl BitReader<'_> {
    fn peek(&self) -> u64 {
        let word = |index: usize| u128::from(self.words.get(index).copied().unwrap_or(0));
        let index = self.position / 64;
        ((word(index + 1) << 64 | word(index)) >> (self.position % 64)) as u64
    }

    pub fn read(&mut self, width: u32) -> u64 {
        let bits = self.peek() & ((1_u128 << width) - 1) as u64;
        self.position += width as usize;
        bits
    }

    pub fn read_number(&mut self) -> u64 {
        let digits = self.peek().trailing_zeros();
        self.position += digits as usize + 1;
        (self.read(digits) | 1 << digits) - 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_survive_writing_and_copying_at_every_alignment() {
        let numbers = [0, 1, 2, 255, 1 << 31, (1 << 61) + 5, karri_data::MAX_NUMBER];
        for offset in 0..=64 {
            let mut writer = BitWriter::default();
            writer.write(0, offset);
            numbers.iter().for_each(|number| writer.write_number(*number));
            let mut copy = BitWriter::default();
            copy.copy(&writer.words, offset as usize..writer.length);
            let mut reader = BitReader { words: &copy.words, position: 0 };
            assert_eq!(numbers.map(|_| reader.read_number()), numbers);
        }
    }
}
