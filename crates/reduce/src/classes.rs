//! Which states of the source each state of a result stands for.

/// Per state of a result, states of its source.
///
/// For the trace relations the sets may overlap. Otherwise they are disjoint, and a state of the
/// source is in none if the result does not reach its class.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Classes {
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Classes {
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
