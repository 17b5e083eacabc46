//! Unique event sequences.
//!
//! A state *starts* a sequence of visible labels if it has a transition with the first, and the
//! others can follow with any internal steps between them. The sequence is *unique* to the state if
//! no other starts it. Whether a state has one is PSPACE-complete, so the search is bounded.
//!
//! Tested against that definition, by a forward search for each state.

mod incoming;
mod search;
mod shadows;
mod witness;

use karri_lts::{Budget, Graph, Limit};

pub(crate) use witness::checked_by;

/// What the search found out about a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Identity {
    /// It has a unique sequence of so many labels, and none that is shorter.
    Shortest(u32),
    /// It has one of so many labels, which was found past the bound of the exact search.
    Found(u32),
    /// It has none.
    Lacking,
    /// None was found within the bound.
    Undecided,
}

/// What remains of a unique sequence's run: a [`Cell`], or one of two ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Rest(u32);

impl Rest {
    pub const NOTHING: Rest = Rest(u32::MAX);
    /// Any unique sequence of the state that was reached.
    pub const ANY: Rest = Rest(u32::MAX - 1);
}

/// A step from a state, and what follows. Runs share their ends, as all together may be quadratic.
#[derive(Clone, Copy)]
struct Cell {
    state: u32,
    step: u32,
    rest: Rest,
}

/// For each state, unique sequences with runs that show them.
pub struct UniqueSequences {
    identities: Vec<Identity>,
    /// Per state, the first step and the rest of the shortest sequence that was found.
    first_steps: Vec<Option<(u32, Rest)>>,
    /// Per transition, what makes it the start of a unique sequence of its source.
    openings: Vec<Option<Rest>>,
    cells: Vec<Cell>,
    pub(crate) bound: u64,
}

impl UniqueSequences {
    /// How many transitions each pass of the search may look at, unless the user says.
    pub fn usual_bound(graph: &Graph) -> u64 {
        16_000_000 + 4 * graph.transitions() as u64
    }

    pub fn search(graph: &Graph, bound: u64, budget: &Budget) -> Result<Self, Limit> {
        search::run(graph, bound, budget)
    }

    /// Per state.
    pub fn identities(&self) -> &[Identity] {
        &self.identities
    }

    pub(crate) fn length(&self, state: u32) -> Option<u32> {
        match self.identities[state as usize] {
            Identity::Shortest(length) | Identity::Found(length) => Some(length),
            Identity::Lacking | Identity::Undecided => None,
        }
    }

    pub(crate) fn first_step(&self, state: u32) -> Option<(u32, Rest)> {
        self.first_steps[state as usize]
    }

    pub(crate) fn after(&self, step: u32) -> Option<Rest> {
        self.openings[step as usize]
    }

    /// The next step and what follows it, unless this is one of the two ends.
    pub(crate) fn split(&self, rest: Rest) -> Option<(u32, Rest)> {
        self.cells.get(rest.0 as usize).map(|cell| (cell.step, cell.rest))
    }
}
