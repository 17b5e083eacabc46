//! The steps that were taken lately, so that one that comes again is a single look-up.
//!
//! It is the deterministic automaton of the model, built as far as the trace goes and forgotten when
//! it is full. Each set of states is kept once and known by its address, so its size costs nothing.
//! Where cheap steps seldom repeat, it rests for ever longer.

use std::hash::BuildHasher;
use std::rc::Rc;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use hashbrown::HashTable;
use karri_lts::Budget;

use crate::position::Words;

/// In bytes. The sets of a step that expands so many states may take so many times more.
const MAX_SIZE: usize = 8 << 20;
const VERY_COSTLY: u64 = 1 << 10;
const DISCOUNT: usize = 16;
/// So many look-ups tell whether it pays.
const TRIAL: u32 = 1 << 12;
const MAX_REST: u32 = 1 << 20;
/// A step that expands so many states is always worth a look-up.
pub const COSTLY: u64 = 6;

#[derive(Default)]
pub struct Memo {
    hasher: RandomState,
    sets: HashSet<Words>,
    steps: HashTable<(Words, Box<str>, Words)>,
    size: usize,
    /// Since the last trial ended.
    tries: u32,
    hits: u32,
    /// For how many more steps it rests, and for how many it last did.
    rest: u32,
    last_rest: u32,
}

impl Memo {
    #[inline]
    pub fn recall(&mut self, from: &Words, step: &str) -> Option<Words> {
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
        let to = self.find(from, step).or_else(|| self.find(self.sets.get(from)?, step))?;
        self.hits += 1;
        Some(to)
    }

    #[inline]
    fn find(&self, from: &Words, step: &str) -> Option<Words> {
        let hash = self.hasher.hash_one((Rc::as_ptr(from), step));
        let found = self.steps.find(hash, |it| Rc::ptr_eq(&it.0, from) && *it.1 == *step);
        found.map(|it| it.2.clone())
    }

    /// Takes a step that was not recalled, and how many states it expanded.
    #[inline]
    pub fn remember(&mut self, step: (&Words, &str, &mut Words), work: u64, budget: &Budget) {
        if self.rest == 0 {
            self.insert(step, if work < VERY_COSTLY { 1 } else { DISCOUNT }, budget);
        } else if work >= COSTLY {
            // It was not looked up, so it may be known.
            self.rest = 0;
        }
    }

    fn insert(
        &mut self,
        (from, step, to): (&Words, &str, &mut Words),
        discount: usize,
        budget: &Budget,
    ) {
        if self.size > MAX_SIZE || budget.afford(2 * discount * self.size).is_err() {
            self.sets.clear();
            self.steps.clear();
            self.size = 0;
        }
        let from = self.share(from, discount);
        *to = self.share(to, discount);
        self.size += 96 + step.len();
        let hash =
            |it: &(Words, Box<str>, Words)| self.hasher.hash_one((Rc::as_ptr(&it.0), &*it.1));
        let step = (from, step.into(), to.clone());
        self.steps.insert_unique(hash(&step), step, hash);
    }

    fn share(&mut self, words: &Words, discount: usize) -> Words {
        self.sets.get(words).cloned().unwrap_or_else(|| {
            // The copy has no room to spare.
            let words = Rc::new(words.to_vec());
            self.size += 96 + 8 * words.len() / discount;
            self.sets.insert(words.clone());
            words
        })
    }
}
