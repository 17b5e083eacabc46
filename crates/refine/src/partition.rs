//! Partitions of a graph's states, and their classes as lists.

use karri_lts::{Limit, array};

/// Each state's class. Every number below `count` is used.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Partition {
    pub class: Vec<u32>,
    pub count: usize,
}

impl Partition {
    /// Numbers the classes anew: that of `initial` is 0, and the others follow their first states.
    /// The present numbers are below `bound`.
    pub fn in_order(mut class: Vec<u32>, bound: usize, initial: u32) -> Result<Self, Limit> {
        // One more than the new number, and 0 until there is one.
        let mut numbers = array::zeroed::<u32>(bound)?;
        numbers[class[initial as usize] as usize] = 1;
        let mut count = 1;
        for class in &mut class {
            let number = &mut numbers[*class as usize];
            count += u32::from(*number == 0);
            *number = std::hint::select_unpredictable(*number == 0, count, *number);
            *class = *number - 1;
        }
        Ok(Partition { class, count: count as usize })
    }

    pub(crate) fn members(&self) -> Result<Lists, Limit> {
        let classes = self.class.iter().copied();
        Lists::group(self.count, classes.clone(), classes.zip(0..))
    }

    /// Per class, its first state.
    pub(crate) fn firsts(&self) -> Result<Vec<u32>, Limit> {
        let mut firsts = array::zeroed(self.count)?;
        for (state, &class) in self.class.iter().enumerate().rev() {
            firsts[class as usize] = state as u32;
        }
        Ok(firsts)
    }
}

/// A list of states for each number.
pub(crate) struct Lists {
    starts: Vec<u32>,
    states: Vec<u32>,
}

impl Lists {
    /// From pairs of a number below `count` and a state, and their `numbers` alone, which are
    /// faster to count. Each list keeps the order of the pairs.
    pub fn group(
        count: usize,
        numbers: impl Iterator<Item = u32>,
        pairs: impl Iterator<Item = (u32, u32)>,
    ) -> Result<Self, Limit> {
        let mut groups = array::Groups::count(count, numbers)?;
        let mut states = array::zeroed(groups.total())?;
        pairs.for_each(|(number, state)| states[groups.place(number)] = state);
        Ok(Lists { starts: groups.into_starts(), states })
    }

    #[inline]
    pub fn get(&self, number: u32) -> &[u32] {
        let (start, end) = (self.starts[number as usize], self.starts[number as usize + 1]);
        &self.states[start as usize..end as usize]
    }

    /// Starts to fetch where one list starts, and the start of another that is needed sooner.
    #[inline(always)]
    pub fn prefetch(&self, later: u32, sooner: u32) {
        array::prefetch(&self.starts, later as usize);
        array::prefetch(&self.states, self.starts[sooner as usize] as usize);
    }
}
