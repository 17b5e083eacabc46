//! Unpacking a state into a world, and packing its successors.

use crate::compiled::Compiled;
use crate::data::{BitReader, BitWriter, Bump};
use crate::layout::{ABSENT, Layout};

pub struct World {
    /// The fixed part, then a word for each slot.
    pub words: Vec<u64>,
    /// The state that it came from, kept only if it has slots.
    state: Vec<u64>,
    /// Where each slot starts in that state, and where the last one ends.
    offsets: Vec<u64>,
    writer: BitWriter,
    shifted: Vec<u64>,
}

impl World {
    /// The world in which no unit has started.
    pub fn new(layout: &Layout) -> Self {
        let mut words = vec![0; layout.fixed_words];
        words.resize(layout.world_words(), ABSENT);
        let offsets = vec![0; layout.slots.len() + 1];
        Self {
            words,
            state: Vec::new(),
            offsets,
            writer: BitWriter::default(),
            shifted: Vec::new(),
        }
    }

    /// `None` means that the heap is full.
    #[inline(always)]
    pub fn unpack(&mut self, compiled: &Compiled, state: &[u64], heap: &mut Bump) -> Option<()> {
        if let [word] = &mut self.words[..] {
            *word = state[0];
            return Some(());
        }
        let (layout, representation) = (&compiled.layout, compiled.data.representation());
        self.state.clear();
        state.iter().for_each(|&word| self.state.push(word));
        let (fixed, slots) = self.words.split_at_mut(layout.fixed_words);
        fixed
            .iter_mut()
            .zip(0..)
            .for_each(|(word, at)| *word = state.get(at).copied().unwrap_or(0));
        fixed[layout.fixed_words - 1] &= (1 << layout.last_word_bits) - 1;
        let position = 64 * (layout.fixed_words as u64 - 1) + layout.last_word_bits;
        let mut reader = BitReader { words: state, position };
        for ((word, slot), offset) in slots.iter_mut().zip(&layout.slots).zip(&mut self.offsets) {
            *offset = reader.position;
            let is_present = !slot.optional || reader.take(1) == 1;
            *word = if is_present {
                representation.decode(slot.sort, &mut reader, heap)?
            } else {
                ABSENT
            };
        }
        self.offsets[layout.slots.len()] = reader.position;
        Some(())
    }

    /// The state that this world came from.
    pub fn state(&self) -> &[u64] {
        if self.words.len() == 1 { &self.words } else { &self.state }
    }

    /// The state of a world that was built from this one.
    #[inline(always)]
    pub fn pack<'a>(&'a mut self, compiled: &Compiled, target: &'a [u64]) -> &'a [u64] {
        if target.len() == 1 {
            return target;
        }
        let (layout, representation) = (&compiled.layout, compiled.data.representation());
        let (fixed, slots) = target.split_at(layout.fixed_words);
        self.writer.restart(
            &fixed[..fixed.len() - 1],
            fixed[fixed.len() - 1],
            layout.last_word_bits,
        );
        for (index, (&word, slot)) in slots.iter().zip(&layout.slots).enumerate() {
            if word == ABSENT {
                self.writer.push(0, 1);
            } else if slot.form.is_cell(word) && word == self.words[fixed.len() + index] {
                let (start, end) = (self.offsets[index], self.offsets[index + 1]);
                self.writer.copy(BitReader { words: &self.state, position: start }, end - start);
            } else {
                self.writer.push(u64::from(slot.optional), u64::from(slot.optional));
                // SAFETY: generated code stores live values of the slot's sort.
                unsafe { representation.encode(slot.form, word, &mut self.writer) };
            }
        }
        self.writer.finish()
    }

    /// This world's state, with constants added to words of its fixed part.
    #[inline(always)]
    pub fn shifted(
        &mut self,
        layout: &Layout,
        steps: impl Iterator<Item = (usize, u64)>,
    ) -> &[u64] {
        self.shifted.clone_from(&self.state);
        self.shifted.resize(self.state.len().max(layout.fixed_words), 0);
        steps.for_each(|(word, step)| self.shifted[word] = self.shifted[word].wrapping_add(step));
        let used = self.shifted.iter().rposition(|&word| word != 0).unwrap_or(0);
        &self.shifted[..=used]
    }
}
