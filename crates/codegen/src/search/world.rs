//! Unpacking a state into a world, and packing its successors.
//!
//! A successor is spliced from its source: only the slots that were written are coded again.

use karri_lts::{BitReader, BitWriter};

use crate::compiled::Compiled;
use crate::data::{Bump, Form, TooLarge, inline_code};
use crate::layout::{ABSENT, Layout, Slot, Written};

pub struct World {
    /// The fixed part, then a word for each slot.
    pub words: Vec<u64>,
    /// The state that it came from.
    state: Vec<u64>,
    /// Where each slot starts, counted from the last fixed word, and where the last one ends.
    /// Those of the spills are valid only if `has_spills`.
    offsets: Vec<u64>,
    has_spills: bool,
    /// The state from the last fixed word on, and how much of that is used, if it is short.
    tail: Option<(u128, u64)>,
    writer: BitWriter,
    packed: Vec<u64>,
}

impl World {
    /// The world in which no unit has started.
    pub fn new(layout: &Layout) -> Self {
        let mut words = vec![0; layout.fixed_words];
        words.resize(layout.world_words(), ABSENT);
        Self {
            words,
            state: Vec::new(),
            offsets: vec![layout.last_word_bits; layout.slots.len() + 1],
            has_spills: true,
            tail: None,
            writer: BitWriter::default(),
            packed: Vec::new(),
        }
    }

    /// The state that this world came from.
    pub fn state(&self) -> &[u64] {
        &self.state
    }

    /// `None` means that the heap is full.
    #[inline(always)]
    pub fn unpack(&mut self, compiled: &Compiled, state: &[u64], heap: &mut Bump) -> Option<()> {
        let (layout, last) = (&compiled.layout, compiled.layout.fixed_words - 1);
        let word = |at: usize| state.get(at).copied().unwrap_or(0);
        self.state.clear();
        state.iter().for_each(|&word| self.state.push(word));
        self.words[..last].iter_mut().zip(0..).for_each(|(fixed, at)| *fixed = word(at));
        self.words[last] = word(last) & ((1 << layout.last_word_bits) - 1);

        let words = state.get(last..).unwrap_or_default();
        let mut reader = BitReader { words, position: layout.last_word_bits };
        self.read_slots(compiled, 0..layout.first_spill, &mut reader, heap)?;
        let had_spills = std::mem::replace(&mut self.has_spills, !reader.is_past_last_one());
        if self.has_spills {
            self.read_slots(compiled, layout.first_spill..layout.slots.len(), &mut reader, heap)?;
        } else if had_spills {
            self.words[layout.fixed_words + layout.first_spill..].fill(ABSENT);
        }
        let bits = u128::from(word(last)) | u128::from(word(last + 1)) << 64;
        self.tail = (reader.position < 128).then_some((bits, reader.position));
        Some(())
    }

    #[inline(always)]
    fn read_slots(
        &mut self,
        compiled: &Compiled,
        slots: std::ops::Range<usize>,
        reader: &mut BitReader,
        heap: &mut Bump,
    ) -> Option<()> {
        let (layout, representation) = (&compiled.layout, compiled.data.representation());
        for index in slots {
            let slot = &layout.slots[index];
            let is_present = !slot.optional || reader.take(1) == 1;
            self.words[layout.fixed_words + index] =
                if is_present { representation.decode(slot.sort, reader, heap)? } else { ABSENT };
            self.offsets[index + 1] = reader.position;
        }
        Some(())
    }

    /// Passes on the state of `target`, which has this world's slots but for those written.
    #[inline(always)]
    pub fn pack(
        &mut self,
        compiled: &Compiled,
        target: &[u64],
        written: &Written,
        to: impl FnOnce(&[u64]),
    ) -> Result<(), TooLarge> {
        let (layout, last) = (&compiled.layout, compiled.layout.fixed_words - 1);
        let Some(tail) = self.splice_tail(layout, target, written) else {
            return self.pack_long(compiled, target, written).map(to);
        };
        match (last, tail as u64, (tail >> 64) as u64) {
            (0, low, 0) => to(&[low]),
            (0, low, high) => to(&[low, high]),
            (1, low @ 1.., 0) => to(&[target[0], low]),
            (_, low, high) => {
                self.packed.clear();
                target[..last].iter().chain(&[low, high]).for_each(|&word| self.packed.push(word));
                to(trimmed(&self.packed));
            }
        }
        Ok(())
    }

    /// The usual case, in registers: a short state, no cell, and no spill that changes.
    #[inline(always)]
    fn splice_tail(&self, layout: &Layout, target: &[u64], written: &Written) -> Option<u128> {
        let ((mut tail, mut length), fixed) = (self.tail?, layout.fixed_words);
        if written.spills.iter().any(|&slot| target[fixed + slot] != self.words[fixed + slot]) {
            return None;
        }
        tail ^= u128::from(target[fixed - 1] ^ self.words[fixed - 1]);
        // From the end, so that the offsets of the others stay right.
        for &slot in written.coded.iter().rev() {
            let (code, size) = short_code(&layout.slots[slot], target[fixed + slot])?;
            let (start, end) = (self.offsets[slot], self.offsets[slot + 1]);
            length = length + size - (end - start);
            if length >= 128 {
                return None;
            }
            tail =
                tail & !(u128::MAX << start) | ((tail >> end) << size | u128::from(code)) << start;
        }
        Some(tail)
    }

    #[inline(never)]
    fn pack_long(
        &mut self,
        compiled: &Compiled,
        target: &[u64],
        written: &Written,
    ) -> Result<&[u64], TooLarge> {
        let (layout, representation) = (&compiled.layout, compiled.data.representation());
        let (fixed, mut copied) = (layout.fixed_words, layout.last_word_bits);
        let words = self.state.get(fixed - 1..).unwrap_or_default();
        let offset = |slot: usize| match slot.checked_sub(layout.first_spill) {
            Some(absent) if !self.has_spills => self.offsets[layout.first_spill] + absent as u64,
            _ => self.offsets[slot],
        };
        self.writer.restart(&target[..fixed - 1], target[fixed - 1], copied);
        let is_changed = |&&slot: &&usize| {
            target[fixed + slot] != self.words[fixed + slot] || self.state.is_empty()
        };
        for &slot in written.coded.iter().chain(&written.spills).filter(is_changed) {
            self.writer.copy(BitReader { words, position: copied }, offset(slot) - copied);
            copied = offset(slot + 1);
            let (word, Slot { form, optional, .. }) = (target[fixed + slot], layout.slots[slot]);
            self.writer.push(u64::from(optional && word != ABSENT), u64::from(optional));
            if word != ABSENT {
                // SAFETY: generated code stores live values of the slot's sort.
                unsafe { representation.encode(form, word, &mut self.writer) }?;
            }
        }
        let rest = (64 * words.len() as u64).saturating_sub(copied);
        self.writer.copy(BitReader { words, position: copied }, rest);
        Ok(self.writer.finish())
    }

    /// This world's state, with constants added to words of its fixed part.
    #[inline(always)]
    pub fn shifted(
        &mut self,
        layout: &Layout,
        steps: impl Iterator<Item = (usize, u64)>,
    ) -> &[u64] {
        self.packed.clear();
        self.state.iter().for_each(|&word| self.packed.push(word));
        self.packed.resize(self.state.len().max(layout.fixed_words), 0);
        steps.for_each(|(word, step)| self.packed[word] = self.packed[word].wrapping_add(step));
        trimmed(&self.packed)
    }
}

/// A coded slot's bits and their number, unless it holds a cell.
#[inline(always)]
fn short_code(slot: &Slot, word: u64) -> Option<(u64, u64)> {
    let (code, size) = inline_code(word);
    let present = (
        code << u64::from(slot.optional) | u64::from(slot.optional),
        size + u64::from(slot.optional),
    );
    (word == ABSENT || !Form::Coded.is_cell(word)).then_some(if word == ABSENT {
        (0, 1)
    } else {
        present
    })
}

#[inline(always)]
fn trimmed(words: &[u64]) -> &[u64] {
    &words[..=words.iter().rposition(|&word| word != 0).unwrap_or(0)]
}
