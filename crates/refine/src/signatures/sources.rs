//! Transitions by target, to find the states that a move concerns.

use fixedbitset::FixedBitSet;
use karri_lts::{Columns, Label, Limit, array};

use crate::partition::Lists;

pub struct Sources {
    /// By target. With inert steps, by twice the target, plus 1 if the step is internal.
    lists: Lists,
    has_inert_steps: bool,
}

impl Sources {
    pub fn new(rows: &Columns, has_inert_steps: bool) -> Result<Self, Limit> {
        let lists = if has_inert_steps {
            let count = u32::try_from(2 * rows.states()).map_err(|_| Limit::States)?;
            let list = |label, target: u32| 2 * target + u32::from(label == Label::INTERNAL);
            Lists::group(
                count as usize,
                rows.iter().map(|(from, label, to)| (list(label, to), from)),
            )?
        } else {
            Lists::group(rows.states(), rows.iter().map(|(source, _, target)| (target, source)))?
        };
        Ok(Sources { lists, has_inert_steps })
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
}

/// A set of states, as bits and as a list of those added since it was last taken.
pub struct Marks {
    bits: FixedBitSet,
    pub list: Vec<u32>,
}

impl Marks {
    pub fn new(states: usize) -> Result<Self, Limit> {
        Ok(Marks {
            bits: FixedBitSet::with_capacity(states),
            list: array::with_capacity(states + 1)?,
        })
    }

    #[inline]
    pub fn add_if(&mut self, state: u32, condition: bool) {
        let was_marked = self.bits.contains(state as usize);
        self.bits.as_mut_slice()[state as usize / usize::BITS as usize] |=
            usize::from(condition) << (state % usize::BITS);
        array::push_if(&mut self.list, state, condition & !was_marked);
    }

    /// Adds whatever reaches the list by internal steps that are to be followed.
    #[inline]
    pub fn close(&mut self, sources: &Sources, follow: impl Fn(u32, u32) -> bool) {
        let mut next = 0;
        while sources.has_inert_steps
            && let Some(&target) = self.list.get(next)
        {
            for &source in sources.internal(target) {
                self.add_if(source, follow(source, target));
            }
            next += 1;
        }
    }

    /// Moves the states to `states`, in order.
    pub fn drain_into(&mut self, states: &mut Vec<u32>) {
        states.clear();
        if self.list.len() > self.bits.len() / 512 + 16 {
            states.extend(self.bits.ones().map(|state| state as u32));
            self.bits.clear();
        } else {
            self.list.sort_unstable();
            self.list.iter().for_each(|&state| self.bits.remove(state as usize));
            states.extend_from_slice(&self.list);
        }
        self.list.clear();
    }
}
