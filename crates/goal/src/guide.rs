//! What the steering needs to know of a state.

use std::hash::{BuildHasher, Hash};

use foldhash::quality::FixedState;
use karri_data::Value;
use karri_lts::Halt;

/// The distance from a state of which nothing is known.
pub const FAR: u32 = u32::MAX;

pub trait Guide {
    /// Notes what it sees of a state in an empty sight.
    fn read(&mut self, state: &[u64], sight: &mut Sight) -> Result<(), Halt>;

    /// From the state that was last read. It lists the processes that must move for that in `plan`.
    /// `None` only if this goal or a later one is unreachable.
    fn distance(&mut self, goal: usize, plan: &mut Vec<usize>) -> Option<u32>;

    /// How many small steps the distances have taken since the last call.
    fn work(&mut self) -> u64;
}

#[derive(Default)]
pub struct Sight {
    /// Each with its process.
    features: Vec<(usize, u64)>,
    /// The sum of the features of each process.
    pub digests: Vec<u64>,
    /// Whether some processes are left out, as no goal depends on them.
    pub is_abridged: bool,
}

impl Sight {
    pub fn clear(&mut self) {
        self.features.clear();
        self.digests.fill(0);
        self.is_abridged = false;
    }

    /// Adds something about a process whose first occurrence makes a state novel.
    pub fn note(&mut self, process: usize, feature: impl Hash) {
        let feature = hash((process, feature));
        self.features.push((process, feature));
        self.digests.resize(self.digests.len().max(process + 1), 0);
        self.digests[process] = self.digests[process].wrapping_add(feature);
    }

    /// An item at a new position of a list, from either end, is novel; a new list need not be.
    pub fn note_parts(&mut self, process: usize, variable: impl Hash, value: &Value) {
        let count = value.parts().count() as isize;
        for (part, at) in value.parts().zip(0..) {
            for position in [at, at - count].into_iter().take(count as usize) {
                match part {
                    Value::Compound(root, _) => self.note(process, (&variable, position, root)),
                    leaf => self.note(process, (&variable, position, leaf)),
                }
            }
        }
    }

    pub fn leave_out(&mut self, process: usize) {
        (self.digests[process], self.is_abridged) = (0, true);
    }

    pub fn features(&self) -> impl Iterator<Item = u64> {
        self.features.iter().filter(|it| self.digests[it.0] != 0).map(|it| it.1)
    }

    /// How many were noted, with those that are left out.
    pub fn feature_count(&self) -> usize {
        self.features.len()
    }
}

pub fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}
