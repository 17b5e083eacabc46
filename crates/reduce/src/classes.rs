//! Which states of the source each state of a result stands for.

use karri_lts::{Limit, Lists};

/// Per state of a result, states of its source.
///
/// For the trace relations the sets may overlap. Otherwise they are disjoint, and a state of the
/// source is in none if it was dropped rather than merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classes(Lists);

impl Classes {
    /// From pairs of a state of the result and a member, in the order of the members.
    pub(crate) fn new(
        states: usize,
        pairs: impl Iterator<Item = (u32, u32)> + Clone,
    ) -> Result<Self, Limit> {
        Lists::new(states, pairs).map(Classes)
    }

    /// The number of states of the result.
    pub fn len(&self) -> usize {
        self.0.count()
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The states of the source that `state` stands for, in increasing order.
    pub fn members(&self, state: u32) -> &[u32] {
        self.0.get(state)
    }
}
