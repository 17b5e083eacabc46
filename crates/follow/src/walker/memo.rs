//! The steps that were taken lately, so that one that comes again is a single look-up.
//!
//! It is the deterministic automaton of the model, built as far as the trace goes and forgotten when
//! it is full. Where cheap steps seldom repeat, it rests for ever longer.

use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use hashbrown::HashTable;

/// In words, with those of the table and the texts.
const MAX_SIZE: usize = 1 << 20;
/// So many look-ups tell whether it pays.
const TRIAL: u32 = 1 << 12;
const MAX_REST: u32 = 1 << 20;
/// A step that expands so many states is always worth a look-up.
const COSTLY: u64 = 6;

#[derive(Default)]
pub struct Memo {
    hasher: RandomState,
    entries: HashTable<Entry>,
    words: Vec<u64>,
    texts: String,
    /// Since the last trial ended.
    tries: u32,
    hits: u32,
    /// For how many more steps it rests, and for how many it last did.
    rest: u32,
    last_rest: u32,
}

struct Entry {
    hash: u64,
    /// Where the words before the step start, where those after it do, and where these end.
    words: [u32; 3],
    text: [u32; 2],
}

impl Memo {
    #[inline]
    pub fn recall(&mut self, from: &[u64], step: &str) -> Option<&[u64]> {
        if self.rest > 0 {
            self.rest -= 1;
            return None;
        }
        self.tries += 1;
        if self.tries == TRIAL {
            let pays = self.hits > TRIAL / 4;
            self.last_rest = if pays { 0 } else { (2 * self.last_rest).clamp(TRIAL, MAX_REST) };
            (self.rest, self.tries, self.hits) = (self.last_rest, 0, 0);
        }
        let words = |start: u32, end: u32| &self.words[start as usize..end as usize];
        let entry = self.entries.find(self.hasher.hash_one((from, step)), |it| {
            let text = &self.texts.as_bytes()[it.text[0] as usize..it.text[1] as usize];
            words(it.words[0], it.words[1]) == from && text == step.as_bytes()
        })?;
        self.hits += 1;
        Some(words(entry.words[1], entry.words[2]))
    }

    /// Takes a step that was not recalled, and how many states it expanded.
    #[inline]
    pub fn remember(&mut self, from: &[u64], step: &str, to: &[u64], work: u64) {
        if self.rest > 0 {
            // It was not looked up, so it may be known.
            self.rest = if work < COSTLY { self.rest } else { 0 };
        } else if from.len() + to.len() + step.len() / 8 < MAX_SIZE {
            self.insert(from, step, to);
        }
    }

    fn insert(&mut self, from: &[u64], step: &str, to: &[u64]) {
        if self.words.len() + self.texts.len() / 8 + 8 * self.entries.len() > MAX_SIZE {
            self.entries.clear();
            self.words.clear();
            self.texts.clear();
        }
        let (start, text) = (self.words.len(), self.texts.len());
        self.words.extend(from.iter().chain(to));
        self.texts.push_str(step);
        let entry = Entry {
            hash: self.hasher.hash_one((from, step)),
            words: [start, start + from.len(), self.words.len()].map(|it| it as u32),
            text: [text, self.texts.len()].map(|it| it as u32),
        };
        self.entries.insert_unique(entry.hash, entry, |it| it.hash);
    }
}
