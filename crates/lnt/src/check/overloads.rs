//! The functions that share a name.
//!
//! Every type has an `==`, so they are indexed by their sorts. A call then costs the same among
//! thousands of types as among a few.

use foldhash::HashMap;
use karri_data::SortId;
use smallvec::SmallVec;

use super::callables::{Callable, CallableId};
use super::readings::Reading;

/// How many of the first parameters are indexed.
const INDEXED: usize = 3;

#[derive(Default)]
pub struct Overloads {
    all: Vec<CallableId>,
    pub has_constant: bool,
    /// By the sort in a place. Place 0 is the result, and the parameters follow.
    by_sort: HashMap<(usize, SortId), SmallVec<[CallableId; 4]>>,
}

fn places(callable: &Callable) -> impl Iterator<Item = (usize, SortId)> {
    let parameters = callable.parameters.iter().take(INDEXED).map(|parameter| parameter.sort);
    [callable.result].into_iter().chain(parameters).enumerate()
}

impl Overloads {
    pub fn all(&self) -> &[CallableId] {
        &self.all
    }

    pub fn add(&mut self, id: CallableId, callable: &Callable) {
        self.all.push(id);
        self.has_constant |= callable.parameters.is_empty();
        places(callable).for_each(|place| self.by_sort.entry(place).or_default().push(id));
    }

    fn with(&self, place: (usize, SortId)) -> &[CallableId] {
        self.by_sort.get(&place).map_or(&[], SmallVec::as_slice)
    }

    /// At least those that have this one's profile.
    pub fn like(&self, callable: &Callable) -> &[CallableId] {
        places(callable).map(|place| self.with(place)).min_by_key(|ids| ids.len()).unwrap_or(&[])
    }

    /// At least those that take leading operands with these readings. One with none fits any sort.
    pub fn taking<'r>(&self, operands: impl Iterator<Item = &'r [Reading]>) -> Vec<CallableId> {
        let fitting = |(place, readings): (usize, &'r [Reading])| {
            readings.iter().map(move |reading| self.with((place, reading.sort)))
        };
        let mut operands = SmallVec::<[_; INDEXED]>::from_iter(
            (1..=INDEXED).zip(operands).filter(|it| !it.1.is_empty()),
        );
        operands.sort_by_key(|(_, readings)| readings.len());
        // A number has a reading for each range, so it is not worth looking at where few are left.
        let mut narrowest = (self.all.len(), None);
        for operand in operands {
            if operand.1.len() < narrowest.0 {
                let count = fitting(operand).map(<[_]>::len).sum::<usize>();
                narrowest = if count < narrowest.0 { (count, Some(operand)) } else { narrowest };
            }
        }
        narrowest.1.map_or_else(|| self.all.clone(), |it| fitting(it).flatten().copied().collect())
    }
}
