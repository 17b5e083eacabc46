//! A small number joined to a state, as a product with an automaton needs it.

use karri_lts::States;

/// The low bits of a short state hold the tag. A long one has a first word for it.
#[derive(Clone, Copy)]
pub struct Tags {
    bits: u32,
}

impl Tags {
    /// For the numbers up to this one.
    pub fn up_to(most: usize) -> Self {
        Tags { bits: usize::BITS - most.leading_zeros() }
    }

    /// Passes on the state with its tag. `scratch` is for a long one.
    #[inline(always)]
    pub fn with_pair<T>(
        self,
        (tag, state): (usize, &[u64]),
        scratch: &mut Vec<u64>,
        to: impl FnOnce(&[u64]) -> T,
    ) -> T {
        match *state {
            [word] if word < States::LONG >> self.bits => to(&[word << self.bits | tag as u64]),
            _ => {
                scratch.clear();
                scratch.push(tag as u64);
                scratch.extend_from_slice(state);
                to(scratch)
            }
        }
    }

    /// The state with its tag.
    pub fn pair(self, tag: usize, state: &[u64]) -> Vec<u64> {
        self.with_pair((tag, state), &mut Vec::new(), <[u64]>::to_vec)
    }

    /// The tag of a pair.
    #[inline]
    pub fn tag(self, pair: &[u64]) -> usize {
        (pair[0] & ((1 << self.bits) - 1)) as usize
    }

    /// Passes on the state of a pair.
    #[inline]
    pub fn with_state<T>(self, pair: &[u64], to: impl FnOnce(&[u64]) -> T) -> T {
        if let [word] = pair { to(&[word >> self.bits]) } else { to(&pair[1..]) }
    }
}
