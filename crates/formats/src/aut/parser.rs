//! Turns a chunk of lines into transitions.
//!
//! The fast path reads a line from both ends, eight digits at a time, and finds what is left in a
//! cache, or else takes it for a new label in the usual spacing. Any other line goes to [`syntax`].
//! New labels wait to be interned together, so that threads seldom meet at the table's lock.

use std::ops::Range;
use std::sync::Mutex;

use karri_lts::Label;
use wide::u8x16;

use super::chunks::{Chunk, MARGIN};
use super::label_cache::LabelCache;
use super::syntax;
use crate::decimal;
use crate::failure::{Failure, Place};
use crate::limits::MAX_LINE;
use crate::lines::Line;
use crate::turns::lock;
use crate::vocabulary::{USUAL_SPELLINGS, Vocabulary};

/// The most labels that wait. The first few do not, as they are likely to come again at once.
const MAX_WAITING: usize = 2048;

/// What a chunk holds. Its lines are counted from its own start.
#[derive(Default)]
pub struct Parsed {
    pub lines: usize,
    pub sources: Vec<u32>,
    pub labels: Vec<Label>,
    pub targets: Vec<u32>,
    /// Where this thread first met each usual spelling of the internal action, if in this chunk.
    pub spellings: Vec<(&'static str, Place)>,
}

pub struct Parser<'a, 'b> {
    pub parsed: Parsed,
    /// The memory of the table of labels, when last seen.
    pub table_bytes: usize,
    states: u32,
    vocabulary: &'a Mutex<Vocabulary<'b>>,
    cache: LabelCache,
    unmet_spellings: Vec<&'static str>,
    /// How many labels this thread has interned.
    interned: usize,
}

/// A label that is not in the cache.
struct Waiting<'a> {
    transition: usize,
    text: &'a str,
    middle: Range<usize>,
}

impl<'a, 'b> Parser<'a, 'b> {
    pub fn new(states: u32, vocabulary: &'a Mutex<Vocabulary<'b>>) -> Self {
        Parser {
            parsed: Parsed::default(),
            table_bytes: 0,
            states,
            vocabulary,
            cache: LabelCache::default(),
            unmet_spellings: USUAL_SPELLINGS.into(),
            interned: 0,
        }
    }

    pub fn parse(&mut self, chunk: &Chunk) -> Result<(), Failure> {
        self.parsed.lines = 0;
        self.parsed.sources.clear();
        self.parsed.labels.clear();
        self.parsed.targets.clear();
        let (mut start, mut waiting) = (chunk.start, Vec::new());
        while let Some(line) = self.parse_known_lines(chunk, start) {
            start = line.end + 1;
            waiting.extend(self.parse_line(&chunk.bytes, line)?);
            if waiting.len() > (self.interned / 64).min(MAX_WAITING) {
                self.intern(&chunk.bytes, &mut waiting);
            }
        }
        self.intern(&chunk.bytes, &mut waiting);
        Ok(())
    }

    /// Goes on from `start` to the first line that the fast path cannot read, and gives that.
    #[inline(never)]
    fn parse_known_lines(&mut self, chunk: &Chunk, mut start: usize) -> Option<Range<usize>> {
        let (bytes, parsed) = (&chunk.bytes[..], &mut self.parsed);
        while start < chunk.end {
            let end = line_end(bytes, start);
            parsed.lines += 1;
            if let Some((source, middle, target)) = split(bytes, start..end)
                && source.max(target) < self.states
                && let Some(label) = self.cache.get(&bytes[middle.start..], middle.len())
            {
                parsed.push(source, label, target);
                start = end + 1;
            } else {
                return Some(start..end);
            }
        }
        None
    }

    fn parse_line<'c>(
        &mut self,
        bytes: &'c [u8],
        range: Range<usize>,
    ) -> Result<Option<Waiting<'c>>, Failure> {
        let line = Line { number: self.parsed.lines, text: &bytes[range.clone()] };
        if range.len() > MAX_LINE {
            return Err(line.too_long());
        }
        let usual = split(bytes, range.clone()).and_then(|(source, middle, target)| {
            let around = match bytes[middle.clone()] {
                [b',', b' ', b'"', .., b'"', b',', b' '] => 2,
                [b',', b'"', .., b'"', b','] => 1,
                _ => return None,
            };
            let label = middle.start + around - range.start..middle.end - around - range.start;
            (source.max(target) < self.states).then_some((source, middle, label, target))
        });
        let transition = self.parsed.labels.len();
        let (source, middle, label, target) = match usual {
            Some(fields) => fields,
            None if line.content().is_empty() => return Ok(None),
            None => {
                let (source, label, target) = syntax::transition(line, self.states)?;
                let middle =
                    middle_around(bytes, range.start + label.start..range.start + label.end);
                if let Some(known) = self.cache.get(&bytes[middle.start..], middle.len()) {
                    self.parsed.push(source, known, target);
                    return Ok(None);
                }
                (source, middle, label, target)
            }
        };
        self.parsed.push(source, Label::INTERNAL, target);
        let text = line.label(label.clone())?;
        if let Some(index) = self.unmet_spellings.iter().position(|&unmet| unmet == text) {
            self.parsed.spellings.push((self.unmet_spellings.remove(index), line.place(label)));
        }
        Ok(Some(Waiting { transition, text, middle }))
    }

    fn intern(&mut self, bytes: &[u8], waiting: &mut Vec<Waiting>) {
        if waiting.is_empty() {
            return;
        }
        let mut vocabulary = lock(self.vocabulary);
        let mut next_new = vocabulary.table.count();
        for label in waiting.iter() {
            self.parsed.labels[label.transition] = vocabulary.intern(label.text);
        }
        self.table_bytes = vocabulary.table.bytes();
        drop(vocabulary);
        self.interned += waiting.len();
        for Waiting { transition, middle, .. } in waiting.drain(..) {
            let label = self.parsed.labels[transition];
            let is_new = label.index() == next_new;
            next_new += usize::from(is_new);
            self.cache.insert(&bytes[middle.start..], middle.len(), label, !is_new);
        }
    }
}

impl Parsed {
    #[inline(always)]
    fn push(&mut self, source: u32, label: Label, target: u32) {
        self.sources.push(source);
        self.labels.push(label);
        self.targets.push(target);
    }
}

/// All between the numbers on either side of a label.
fn middle_around(bytes: &[u8], label: Range<usize>) -> Range<usize> {
    let before = bytes[..label.start].iter().rposition(u8::is_ascii_digit);
    let after = bytes[label.end..].iter().position(u8::is_ascii_digit);
    let (before, after) = before.zip(after).expect("a label stands between two numbers");
    before + 1..label.end + after
}

/// The index of the next line break. Most lines fit one block, and then no branch depends on them.
#[inline(always)]
fn line_end(bytes: &[u8], start: usize) -> usize {
    let (parts, _) = bytes[start..start + MARGIN].as_chunks();
    let breaks =
        |part: usize| u8x16::from_array(parts[part]).simd_eq(u8x16::splat(b'\n')).to_bitmask();
    match (0..MARGIN / 16).fold(0, |bits, part| bits | u64::from(breaks(part)) << (16 * part)) {
        0 => start + memchr::memchr(b'\n', &bytes[start..]).expect("a chunk ends in a line break"),
        bits => start + bits.trailing_zeros() as usize,
    }
}

/// The source, middle and target of a line that is `(`, digits, a middle, digits and `)`.
///
/// A ninth digit is left in the middle, which is then in no cache.
#[inline(always)]
fn split(bytes: &[u8], line: Range<usize>) -> Option<(u32, Range<usize>, u32)> {
    let head: &[u8; 9] = bytes[line.start..].first_chunk()?;
    let end = line.end - usize::from(bytes[line.end - 1] == b'\r');
    let tail: &[u8; 9] = bytes[..end].last_chunk()?;
    let (source, source_len) = decimal::read_leading(*head.last_chunk()?);
    let (target, target_len) = decimal::read_trailing(*tail.first_chunk()?);
    let middle = line.start + 1 + source_len..end - 1 - target_len;
    let is_whole = source_len > 0 && target_len > 0 && middle.start < middle.end;
    (head[0] == b'(' && tail[8] == b')' && is_whole).then_some((source, middle, target))
}
