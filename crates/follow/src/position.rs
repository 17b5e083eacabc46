//! Sets of states.

use std::hash::{BuildHasher, Hash, Hasher};
use std::rc::Rc;
use std::sync::Arc;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use karri_lts::{Halt, States};

/// Shared, so that a large set is handed on without a copy.
pub(crate) type Words = Rc<Vec<u64>>;

/// The states that a model may be in just after a step. Internal steps are yet to be taken.
///
/// It means something only to the follower that made it.
#[derive(Clone, Debug, Default)]
pub struct Position {
    /// The length of each state, then its words. In ascending order, unless it is cut.
    pub(crate) words: Words,
    /// Why it may lack states. What these allow is then still allowed, but nothing is refused.
    pub(crate) doubt: Option<Arc<Halt>>,
    /// Whether internal steps went on too far to be followed. The nearest states then come first.
    pub(crate) is_cut: bool,
}

impl Position {
    #[inline]
    pub(crate) fn is_empty(&self) -> bool {
        self.words.is_empty()
    }

    #[inline]
    pub(crate) fn states(&self) -> impl Iterator<Item = &[u64]> {
        let mut rest = &self.words[..];
        std::iter::from_fn(move || {
            let (&length, words) = rest.split_first()?;
            let state;
            (state, rest) = words.split_at(length as usize);
            Some(state)
        })
    }

    #[inline]
    pub(crate) fn push(&mut self, state: &[u64]) {
        let words = Rc::make_mut(&mut self.words);
        words.push(state.len() as u64);
        words.extend_from_slice(state);
    }

    /// Replaces its states.
    #[inline]
    pub(crate) fn fill(&mut self, states: &States) {
        match Rc::get_mut(&mut self.words) {
            Some(words) => words.clear(),
            None => self.words = Words::default(),
        }
        if states.len() < 2 || self.is_cut {
            return states.iter().for_each(|state| self.push(state));
        }
        let mut sorted: Vec<_> = states.iter().collect();
        sorted.sort_unstable();
        sorted.into_iter().for_each(|state| self.push(state));
    }

    /// Adds the states of another. Neither is in doubt.
    pub(crate) fn absorb(&mut self, other: Position) {
        if self.is_empty() {
            return *self = other;
        }
        let mut all = StateSet::default();
        self.states().chain(other.states()).for_each(|state| _ = all.insert(state));
        self.fill(&all.states);
    }

    /// Fails if it may lack states.
    pub(crate) fn certain(&self) -> Result<(), Halt> {
        self.doubt.as_deref().cloned().map_or(Ok(()), Err)
    }

    fn key(&self) -> (&[u64], bool) {
        (&self.words, self.doubt.is_some())
    }
}

impl PartialEq for Position {
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Position {}

impl Hash for Position {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.key().hash(hasher);
    }
}

/// So many states are compared faster than they are hashed.
const UNHASHED: usize = 4;

/// Distinct states, numbered as they come.
#[derive(Default)]
pub(crate) struct StateSet {
    pub states: States,
    words: usize,
    numbers: HashTable<u32>,
}

impl StateSet {
    #[inline]
    pub fn clear(&mut self) {
        // Clearing costs as much as the table once grew.
        if self.numbers.capacity() > 16 * (self.states.len() + 64) {
            self.numbers = HashTable::new();
        }
        self.numbers.clear();
        self.states.clear();
        self.words = 0;
    }

    #[inline]
    pub fn insert(&mut self, state: &[u64]) -> u32 {
        let (states, count) = (&self.states, self.states.len());
        if let Some(known) = (0..count.min(UNHASHED)).find(|&it| states.get(it) == state) {
            return known as u32;
        }
        if count >= UNHASHED {
            let hash = |state: &[u64]| FixedState::default().hash_one(state);
            let of = |&number: &u32| states.get(number as usize);
            let entry = self.numbers.entry(hash(state), |it| of(it) == state, |it| hash(of(it)));
            let number = *entry.or_insert(count as u32).get();
            if number as usize != count {
                return number;
            }
        }
        self.states.push(state);
        self.words += state.len();
        count as u32
    }

    /// With room to grow.
    pub fn bytes(&self) -> usize {
        16 * self.words + 48 * self.states.len()
    }
}
