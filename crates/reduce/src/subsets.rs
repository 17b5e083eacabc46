//! The subset construction, one state at a time.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use karri_lts::{Budget, Columns, Limit, array};

use crate::rows::{NONE, Ranks, SortedRows, Step};
use crate::sets::spread;

/// A deterministic graph whose states are sets of states, numbered as they are met.
pub struct Subsets<'a> {
    pub rows: SortedRows,
    /// Whether internal steps are skipped, rather than being steps like any other.
    is_weak: bool,
    /// Every list of states met, closed under internal steps or not: the members, where each list
    /// starts, and the subset that it gives.
    members: Vec<u32>,
    starts: Vec<usize>,
    subset_of_list: Vec<u32>,
    /// Hashes and lists.
    table: HashTable<(u32, u32)>,
    /// Per subset, its closed list.
    lists: Vec<u32>,
    is_met: Vec<bool>,
    steps: Vec<Step>,
    /// How many steps and members were handled.
    pub work: usize,
    budget: &'a Budget,
}

impl<'a> Subsets<'a> {
    pub fn new(rows: &Columns, is_weak: bool, budget: &'a Budget) -> Result<Self, Limit> {
        Ok(Subsets {
            rows: SortedRows::new(rows, budget)?,
            is_weak,
            members: Vec::new(),
            starts: vec![0],
            subset_of_list: Vec::new(),
            table: HashTable::new(),
            lists: Vec::new(),
            is_met: array::zeroed(rows.states())?,
            steps: Vec::new(),
            work: 0,
            budget,
        })
    }

    pub fn count(&self) -> usize {
        self.lists.len()
    }

    /// Fails if the subsets, with so many bytes of the caller's, pass the budget.
    pub fn check_budget(&self, other_bytes: usize) -> Result<(), Limit> {
        if self.count() as u64 > self.budget.max_states {
            return Err(Limit::States);
        }
        let lists = 4 * self.members.len() + 16 * self.starts.len() + 27 * self.table.capacity();
        self.budget.afford(other_bytes + 2 * self.rows.bytes() + lists)
    }

    /// The subset that these states, in increasing order, start.
    pub fn subset(&mut self, states: impl Iterator<Item = u32>) -> Result<u32, Limit> {
        self.members.extend(states);
        let seeds = self.end_list()?;
        if self.subset_of_list[seeds] == NONE {
            let closed = if self.is_weak { self.close(seeds)? } else { seeds };
            if self.subset_of_list[closed] == NONE {
                self.subset_of_list[closed] = self.lists.len() as u32;
                self.lists.push(closed as u32);
            }
            self.subset_of_list[seeds] = self.subset_of_list[closed];
            self.check_budget(0)?;
        }
        Ok(self.subset_of_list[seeds])
    }

    /// Sets `row` to the steps of a subset, in the order of their ranks.
    pub fn expand(&mut self, subset: u32, row: &mut Vec<Step>) -> Result<(), Limit> {
        let mut steps = std::mem::take(&mut self.steps);
        for &state in self.list(self.lists[subset as usize] as usize) {
            let row = self.rows.row(state).iter();
            steps.extend(row.skip_while(|step| self.is_weak && step.rank == Ranks::INTERNAL));
        }
        self.spend(1 + steps.len())?;
        steps.sort_unstable_by_key(|step| u64::from(step.rank) << 32 | u64::from(step.target));
        steps.dedup();
        row.clear();
        for siblings in steps.chunk_by(|left, right| left.rank == right.rank) {
            let target = self.subset(siblings.iter().map(|step| step.target))?;
            row.push(Step { rank: siblings[0].rank, target });
        }
        steps.clear();
        self.steps = steps;
        Ok(())
    }

    fn spend(&mut self, work: usize) -> Result<(), Limit> {
        let before = self.work;
        self.work += work;
        if before >> 14 == self.work >> 14 { Ok(()) } else { self.budget.poll() }
    }

    fn list(&self, list: usize) -> &[u32] {
        &self.members[self.starts[list]..self.starts[list + 1]]
    }

    /// The list of the states that internal steps reach from those of `seeds`.
    fn close(&mut self, seeds: usize) -> Result<usize, Limit> {
        let start = self.members.len();
        self.members.extend_from_within(self.starts[seeds]..self.starts[seeds + 1]);
        self.members[start..].iter().for_each(|&state| self.is_met[state as usize] = true);
        let mut next = start;
        while let Some(&state) = self.members.get(next) {
            next += 1;
            for step in self.rows.row(state).iter().take_while(|it| it.rank == Ranks::INTERNAL) {
                if !std::mem::replace(&mut self.is_met[step.target as usize], true) {
                    self.members.push(step.target);
                }
            }
        }
        self.members[start..].iter().for_each(|&state| self.is_met[state as usize] = false);
        self.members[start..].sort_unstable();
        self.spend(next - start)?;
        self.end_list()
    }

    /// Interns the members after the last list.
    fn end_list(&mut self) -> Result<usize, Limit> {
        let (number, start) = (self.starts.len() - 1, self.starts[self.starts.len() - 1]);
        let hash = FixedState::default().hash_one(&self.members[start..]) as u32;
        let is_same =
            |it: &(u32, u32)| it.0 == hash && self.list(it.1 as usize) == &self.members[start..];
        if let Some(&(_, list)) = self.table.find(spread(hash), is_same) {
            self.members.truncate(start);
            return Ok(list as usize);
        }
        if number >= NONE as usize {
            return Err(Limit::Memory);
        }
        self.starts.push(self.members.len());
        self.subset_of_list.push(NONE);
        self.table.insert_unique(spread(hash), (hash, number as u32), |it| spread(it.0));
        Ok(number)
    }
}
