//! How far three-valued evaluation follows a chain of calls.
//!
//! `even (n)` on "at least 2 ** 32" would run for minutes and learn nothing, so a chain of calls on
//! arguments with holes is given up early. The limits are per chain, and so giving up on one part
//! of a predicate costs the other parts nothing.

use super::partial::Partial;

/// Calls on arguments with holes that one chain may make.
const MAX_LINKS: usize = 10_000;
/// A call that is not a tail call counts as this many, since it takes stack.
const LINKS_PER_NESTING: usize = 8;
/// A chain that is walking down a value may go on for this long for each part that is left.
const LINKS_PER_PART: usize = 2 * LINKS_PER_NESTING;
/// On any arguments.
const MAX_NESTING: usize = 100_000;
/// How many undecided cases may be explored one within another.
const MAX_GUESSES: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(super) struct Depth {
    nesting: usize,
    links: usize,
    /// Whether the next call is not a tail call.
    is_nested: bool,
    /// Granted once, when `links` first passes [`MAX_LINKS`].
    extension: Option<usize>,
    guesses: u32,
}

impl Depth {
    /// Notes that the next call is not a tail call.
    pub fn nest(&mut self) {
        self.nesting += 1;
        self.is_nested = true;
    }

    /// Notes a call, and says whether to make it.
    pub fn follow(&mut self, arguments: &[Partial]) -> bool {
        let weight = if std::mem::take(&mut self.is_nested) { LINKS_PER_NESTING } else { 1 };
        if arguments.iter().all(|argument| argument.known().is_some()) {
            return self.nesting <= MAX_NESTING;
        }
        self.links += weight;
        let parts = || arguments.iter().map(|argument| argument.size(MAX_NESTING)).sum::<usize>();
        self.links <= MAX_LINKS
            || self.nesting <= MAX_NESTING
                && self.links - MAX_LINKS
                    <= *self.extension.get_or_insert_with(|| LINKS_PER_PART * parts())
    }

    /// Notes an undecided case, and says whether to explore it.
    pub fn guess(&mut self) -> bool {
        self.guesses += 1;
        self.guesses <= MAX_GUESSES
    }
}
