//! One thread's cache from the middle of a line to its label.
//!
//! The middle is all that stands between the digits of the source and those of the target: commas,
//! blanks, quotes and text. It enters the cache only from a line that was read in full, so a hit
//! also proves the syntax.

use foldhash::HashMap;
use karri_lts::Label;

/// The most bytes of a middle that is compared as one block, whatever its length.
const SHORT: usize = 32;

const SLOT_BITS: u32 = 10;

/// About the most bytes that the map may take.
const MAX_MAPPED: usize = 8 << 20;

/// From index `SHORT - n`, the mask of `n` bytes.
static MASKS: [[u8; SHORT]; 2] = [[0xff; SHORT], [0; SHORT]];

/// A short middle, filled up with zeroes. No middle ends in a zero.
type Key = [u64; SHORT / 8];

pub struct LabelCache {
    /// The latest short middle of each hash, and its length.
    slots: Box<[(Key, u32, Label); 1 << SLOT_BITS]>,
    map: HashMap<Box<[u8]>, Label>,
    mapped_bytes: usize,
}

impl Default for LabelCache {
    fn default() -> Self {
        let slots = vec![(Key::default(), u32::MAX, Label::INTERNAL); 1 << SLOT_BITS];
        let slots = slots.try_into().expect("the vector has that length");
        LabelCache { slots, map: HashMap::default(), mapped_bytes: 0 }
    }
}

impl LabelCache {
    /// The middle is the first `len` bytes, and a block at least can be read.
    #[inline(always)]
    pub fn get(&self, bytes: &[u8], len: usize) -> Option<Label> {
        if len <= SHORT {
            let (key, slot) = key_and_slot(bytes, len);
            let (known, known_len, label) = &self.slots[slot];
            let difference = (0..key.len()).fold(0, |bits, word| bits | (key[word] ^ known[word]));
            if difference == 0 && *known_len == len as u32 {
                return Some(*label);
            }
        }
        self.get_mapped(&bytes[..len])
    }

    #[inline(never)]
    fn get_mapped(&self, middle: &[u8]) -> Option<Label> {
        self.map.get(middle).copied()
    }

    /// Only a label that `recurs` is worth an entry in the map: millions may occur once each.
    pub fn insert(&mut self, bytes: &[u8], len: usize, label: Label, recurs: bool) {
        if len <= SHORT {
            let (key, slot) = key_and_slot(bytes, len);
            self.slots[slot] = (key, len as u32, label);
        }
        if recurs && !self.map.contains_key(&bytes[..len]) {
            if self.mapped_bytes > MAX_MAPPED {
                self.map.clear();
                self.mapped_bytes = 0;
            }
            self.mapped_bytes += len + 64;
            self.map.insert(bytes[..len].into(), label);
        }
    }
}

#[inline(always)]
fn key_and_slot(bytes: &[u8], len: usize) -> (Key, usize) {
    const FACTORS: Key = [
        0x9e37_79b9_7f4a_7c15,
        0xc2b2_ae3d_27d4_eb4f,
        0xff51_afd7_ed55_8ccd,
        0xd6e8_feb8_6659_fd93,
    ];
    let (words, _) = bytes[..SHORT].as_chunks();
    let (masks, _) = MASKS.as_flattened()[SHORT - len..][..SHORT].as_chunks();
    let key: Key = std::array::from_fn(|word| {
        u64::from_le_bytes(words[word]) & u64::from_le_bytes(masks[word])
    });
    let hash = (0..key.len()).fold(0, |hash, word| hash ^ key[word].wrapping_mul(FACTORS[word]));
    (key, (hash >> (64 - SLOT_BITS)) as usize)
}
