//! Transitions by target, and sets of states, to find the states that a change concerns.

use karri_lts::{Label, Limit, Lists, array};

use crate::steps::Steps;

pub struct Sources {
    /// By target. With inert steps, by twice the target, plus 1 if the step is internal.
    lists: Lists,
    has_inert_steps: bool,
}

impl Sources {
    pub fn new(steps: Steps, has_inert_steps: bool) -> Result<Self, Limit> {
        let shift = u32::from(has_inert_steps);
        let count = u32::try_from(steps.states() << shift).map_err(|_| Limit::States)?;
        let list = move |(label, target): (Label, u32)| {
            target << shift | (shift & u32::from(label == Label::INTERNAL))
        };
        let lists = steps.read(0..steps.transitions()).map(list);
        let pairs = (0..steps.states() as u32)
            .flat_map(|source| steps.successors(source).map(move |step| (list(step), source)));
        Ok(Sources { lists: Lists::counted_by(count as usize, lists, pairs)?, has_inert_steps })
    }

    /// The sources of the steps to `state` that cannot be inert.
    #[inline]
    pub fn visible(&self, state: u32) -> &[u32] {
        self.lists.get(state << u32::from(self.has_inert_steps))
    }

    /// The sources of the other steps.
    #[inline]
    pub fn internal(&self, state: u32) -> &[u32] {
        if self.has_inert_steps { self.lists.get(2 * state + 1) } else { &[] }
    }

    /// Starts to fetch the sources of the states that come after `position` in a list.
    #[inline(always)]
    pub fn prefetch(&self, states: &[u32], position: usize) {
        if let Some(&far) = states.get(position + 16) {
            let shift = u32::from(self.has_inert_steps);
            self.lists.prefetch(far << shift, states[position + 8] << shift);
        }
    }
}

/// A set of states, which lists those that were added since it was last asked.
pub struct Marks {
    bits: Vec<u64>,
    added: Vec<u32>,
    /// All zero between uses.
    sorter: Vec<u64>,
}

impl Marks {
    pub fn new(states: usize) -> Result<Self, Limit> {
        let bits = || array::zeroed(states.div_ceil(64));
        Ok(Marks { bits: bits()?, added: array::with_capacity(states + 1)?, sorter: bits()? })
    }

    #[inline]
    pub fn contains(&self, state: u32) -> bool {
        self.bits[state as usize / 64] >> (state % 64) & 1 == 1
    }

    #[inline]
    pub fn add_if(&mut self, state: u32, condition: bool) {
        let is_new = condition & !self.contains(state);
        self.bits[state as usize / 64] |= u64::from(is_new) << (state % 64);
        array::push_if(&mut self.added, state, is_new);
    }

    #[inline]
    pub fn remove(&mut self, states: &[u32]) {
        states.iter().for_each(|&state| self.bits[state as usize / 64] &= !(1 << (state % 64)));
    }

    /// Adds whatever reaches the added states by internal steps that are to be followed.
    #[inline]
    pub fn close(&mut self, sources: &Sources, follow: impl Fn(u32, u32) -> bool) {
        let mut next = 0;
        while sources.has_inert_steps
            && let Some(&target) = self.added.get(next)
        {
            sources.prefetch(&self.added, next);
            for &source in sources.internal(target) {
                self.add_if(source, follow(source, target));
            }
            next += 1;
        }
    }

    /// Makes `states` the list of those added, in order.
    #[inline]
    pub fn take(&mut self, states: &mut Vec<u32>) {
        states.clear();
        if self.added.len() < self.sorter.len() / 16 + 16 {
            self.added.sort_unstable();
            return states.append(&mut self.added);
        }
        for state in self.added.drain(..) {
            self.sorter[state as usize / 64] |= 1 << (state % 64);
        }
        for (word, first) in self.sorter.iter_mut().zip((0..).step_by(64)) {
            while *word != 0 {
                states.push(first + word.trailing_zeros());
                *word &= *word - 1;
            }
        }
    }
}
