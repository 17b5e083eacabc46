//! Which states of the source each state of a result stands for.

use karri_lts::Limit;

use crate::rows::group_pairs;

/// Per state of a result, states of its source.
///
/// For the trace relations the sets may overlap. Otherwise they are disjoint, and a state of the
/// source is in none if it was dropped rather than merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classes {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Classes {
    /// From pairs of a state of the result and a member, in the order of the members.
    pub(crate) fn new(
        states: usize,
        pairs: impl Iterator<Item = (u32, u32)> + Clone,
    ) -> Result<Self, Limit> {
        group_pairs(states, pairs).map(|(starts, members)| Classes { starts, members })
    }

    /// The number of states of the result.
    pub fn len(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The states of the source that `state` stands for, in increasing order.
    pub fn members(&self, state: u32) -> &[u32] {
        &self.members
            [self.starts[state as usize] as usize..self.starts[state as usize + 1] as usize]
    }
}
