//! A frame of label texts. Each is stored as what it adds to a prefix of the one before.

use std::io;

use super::MAX_ITEMS;
use super::frame::Head;
use super::planes::{Packer, Unpacker};
use crate::limits::MAX_LABEL;

/// A block is closed once its texts have this many bytes.
const FULL: usize = 1 << 20;

pub const MAX_TEXT: usize = FULL + MAX_LABEL;

#[derive(Default)]
pub struct LabelBlock {
    /// The texts, end to end.
    bytes: Vec<u8>,
    lengths: Vec<u32>,
}

impl LabelBlock {
    pub fn push(&mut self, text: &str) {
        self.bytes.extend_from_slice(text.as_bytes());
        self.lengths.push(text.len() as u32);
    }

    pub fn is_empty(&self) -> bool {
        self.lengths.is_empty()
    }

    pub fn is_full(&self) -> bool {
        self.bytes.len() >= FULL || self.lengths.len() == MAX_ITEMS
    }

    pub fn pack(&self, packer: &mut Packer) -> io::Result<Vec<u8>> {
        let (mut kept, mut added, mut additions) = (Vec::new(), Vec::new(), Vec::new());
        let (mut previous, mut rest) = (&[][..], &self.bytes[..]);
        for &len in &self.lengths {
            let text;
            (text, rest) = rest.split_at(len as usize);
            let shared = text.iter().zip(previous).take_while(|(this, that)| this == that).count();
            kept.push(shared as u32);
            added.push(len - shared as u32);
            additions.extend_from_slice(&text[shared..]);
            previous = text;
        }
        let mut frame = Head::Labels { count: self.lengths.len(), bytes: self.bytes.len() }.start();
        packer.column(&kept, &mut frame)?;
        packer.column(&added, &mut frame)?;
        packer.plane(&additions, &mut frame)?;
        Ok(frame)
    }
}

/// Gives each text to `define`, unless the payload is malformed.
pub fn unpack(
    mut payload: &[u8],
    count: usize,
    bytes: usize,
    unpacker: &mut Unpacker,
    mut define: impl FnMut(&str),
) -> Option<()> {
    let (mut kept, mut added) = (vec![0; count], vec![0; count]);
    unpacker.column(&mut payload, &mut kept, |len| len)?;
    unpacker.column(&mut payload, &mut added, |len| len)?;
    let total = |lengths: &[u32]| lengths.iter().map(|&len| u64::from(len)).sum::<u64>();
    if total(&kept) + total(&added) != bytes as u64 {
        return None;
    }
    let mut additions = unpacker.plane(&mut payload, total(&added) as usize)?;
    let (mut texts, mut previous) = (Vec::with_capacity(bytes), 0);
    for (&kept, &added) in kept.iter().zip(&added) {
        let (start, shared) = (texts.len(), previous..previous + kept as usize);
        texts.get(shared.clone())?;
        texts.extend_from_within(shared);
        texts.extend_from_slice(additions.split_off(..added as usize)?);
        previous = start;
    }
    let mut rest = checked_text(&texts)?;
    for (kept, added) in kept.iter().zip(&added) {
        let text;
        (text, rest) = rest.split_at_checked((kept + added) as usize)?;
        define(text);
    }
    payload.is_empty().then_some(())
}

/// The text of labels, if it is one that they may have.
pub fn checked_text(bytes: &[u8]) -> Option<&str> {
    str::from_utf8(bytes).ok().filter(|text| !text.contains('\n'))
}
