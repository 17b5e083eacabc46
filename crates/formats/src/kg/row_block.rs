//! A frame of transitions: the lengths of rows, the codes of labels, and the targets.
//!
//! A target is stored as its distance from a guess. In a breadth-first numbering it is mostly
//! near the highest target so far, or, where the model is a product, near the last one that the
//! same label led to. Each block takes the guess that packs smaller.

use std::io;

use karri_lts::Label;

use super::frame::Head;
use super::planes::{self, Packer, Unpacker};

/// Labels whose codes are equal modulo this share a last target.
const CONTEXTS: usize = 1024;

#[derive(Clone, Copy)]
enum Guess {
    Highest = 0,
    LastOfLabel = 1,
}

#[derive(Default)]
pub struct RowBlock {
    /// Per row that ends in this block, how many of the block's transitions are its own.
    pub lengths: Vec<u32>,
    pub codes: Vec<u32>,
    pub targets: Vec<u32>,
}

impl RowBlock {
    pub fn pack(&self, packer: &mut Packer) -> io::Result<Vec<u8>> {
        let mut frame =
            Head::Rows { ends: self.lengths.len(), transitions: self.codes.len() }.start();
        packer.column(&self.lengths, &mut frame)?;
        packer.column(&self.codes, &mut frame)?;
        let highest = self.pack_targets(Guess::Highest, packer)?;
        // The first guess is faster to undo, so the other must save a quarter of a bit a target.
        let margin = self.targets.len() / 32;
        let other = (highest.len() > margin).then(|| self.pack_targets(Guess::LastOfLabel, packer));
        let smaller = other.transpose()?.filter(|other| other.len() + margin < highest.len());
        frame.extend(smaller.unwrap_or(highest));
        Ok(frame)
    }

    fn pack_targets(&self, guess: Guess, packer: &mut Packer) -> io::Result<Vec<u8>> {
        let first = self.targets.first().copied().unwrap_or(0);
        let mut distances = self.targets.clone();
        guess.walk(
            first,
            self.codes.iter().map(|&code| code as usize),
            &mut distances,
            |guess, item| {
                let distance = item.wrapping_sub(guess) as i32;
                std::mem::replace(item, (distance << 1 ^ distance >> 31) as u32)
            },
        );
        let mut packed = [&[guess as u8][..], &first.to_le_bytes()].concat();
        packer.column(&distances, &mut packed)?;
        Ok(packed)
    }
}

impl Guess {
    /// Gives `step` each guess and item in turn. It may change the item, and tells the target.
    #[inline]
    fn walk(
        self,
        first: u32,
        codes: impl Iterator<Item = usize>,
        items: &mut [u32],
        step: impl Fn(u32, &mut u32) -> u32,
    ) {
        match self {
            Guess::Highest => {
                let mut highest = first;
                for item in items {
                    // In this form, each step of the reader waits for one addition only.
                    let distance = step(highest, item).wrapping_sub(highest) as i32;
                    highest = highest.wrapping_add(distance.max(0) as u32);
                }
            }
            Guess::LastOfLabel => {
                let mut last = [first; CONTEXTS];
                for (item, code) in items.iter_mut().zip(codes) {
                    last[code % CONTEXTS] = step(last[code % CONTEXTS], item);
                }
            }
        }
    }
}

/// The part of a graph's columns that one frame fills.
pub struct Destination<'a> {
    /// The index of the frame's first transition in the graph.
    pub offset: u32,
    /// Per row that ends in the frame, the index past its last transition.
    pub ends: &'a mut [u32],
    /// A label's index is its code.
    pub labels: &'a mut [Label],
    pub targets: &'a mut [u32],
}

impl Destination<'_> {
    /// Fails if the payload is malformed, or has a code or target that is not below its bound.
    pub fn unpack(
        self,
        mut payload: &[u8],
        codes: u32,
        states: u32,
        unpacker: &mut Unpacker,
    ) -> Option<()> {
        let Destination { offset, ends, labels, targets } = self;
        let input = &mut payload;
        unpacker.column(input, ends, |length| length)?;
        let mut end = u64::from(offset);
        for length in ends {
            end += u64::from(*length);
            *length = end as u32;
        }
        unpacker.column(input, labels, |code| Label::from_index(code as usize))?;
        let guess =
            *[Guess::Highest, Guess::LastOfLabel].get(usize::from(*input.split_off_first()?))?;
        let first = planes::number(input)?;
        unpacker.column(input, targets, |folded| folded >> 1 ^ (folded & 1).wrapping_neg())?;
        guess.walk(first, labels.iter().map(|label| label.index()), targets, |guess, item| {
            *item = guess.wrapping_add(*item);
            *item
        });
        let is_sound = payload.is_empty()
            && end <= u64::from(offset) + targets.len() as u64
            && are_below(labels.iter().map(|label| label.index() as u32), codes)
            && are_below(targets.iter().copied(), states);
        is_sound.then_some(())
    }
}

/// Unlike `all`, this does not stop early, and so takes several numbers at a time.
#[inline]
fn are_below(numbers: impl Iterator<Item = u32>, bound: u32) -> bool {
    numbers.fold(0, |excess, number| excess | u32::from(number >= bound)) == 0
}
