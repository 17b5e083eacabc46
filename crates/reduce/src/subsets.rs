//! The subset construction, one state at a time.

use std::hash::BuildHasher;

use fixedbitset::FixedBitSet;
use foldhash::fast::FixedState;
use hashbrown::HashTable;
use karri_lts::{Budget, Limit};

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
    /// The members after the last list.
    is_met: FixedBitSet,
    /// Per rank, the targets of the subset that is being expanded.
    targets: Vec<Vec<u32>>,
    /// How many steps and members were handled.
    pub work: usize,
    budget: &'a Budget,
}

impl<'a> Subsets<'a> {
    pub fn new(rows: SortedRows, is_weak: bool, budget: &'a Budget) -> Self {
        Subsets {
            is_weak,
            members: Vec::new(),
            starts: vec![0],
            subset_of_list: Vec::new(),
            table: HashTable::new(),
            lists: Vec::new(),
            is_met: FixedBitSet::with_capacity(rows.states()),
            targets: vec![Vec::new(); rows.ranks.count()],
            rows,
            work: 0,
            budget,
        }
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
        self.budget.afford(other_bytes + 2 * self.rows.bytes() + 40 * self.targets.len() + lists)
    }

    /// The subset that these states start. They may come in any order, and twice.
    pub fn subset(&mut self, states: &[u32]) -> Result<u32, Limit> {
        self.members.extend(states.iter().filter(|&&state| !self.is_met.put(state as usize)));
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
        let (mut targets, mut work) = (std::mem::take(&mut self.targets), 1);
        row.clear();
        for &state in self.list(self.lists[subset as usize] as usize) {
            work += 1 + self.rows.row(state).len();
            let steps = self.rows.row(state).iter();
            for step in steps.skip_while(|step| self.is_weak && step.rank == Ranks::INTERNAL) {
                if targets[step.rank as usize].is_empty() {
                    row.push(*step);
                }
                targets[step.rank as usize].push(step.target);
            }
        }
        self.spend(work)?;
        row.sort_unstable();
        for step in row {
            step.target = self.subset(&targets[step.rank as usize])?;
            targets[step.rank as usize].clear();
        }
        self.targets = targets;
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
        self.members[start..].iter().for_each(|&state| self.is_met.insert(state as usize));
        let mut next = start;
        while let Some(&state) = self.members.get(next) {
            next += 1;
            for step in self.rows.row(state).iter().take_while(|it| it.rank == Ranks::INTERNAL) {
                if !self.is_met.put(step.target as usize) {
                    self.members.push(step.target);
                }
            }
        }
        self.spend(next - start)?;
        self.end_list()
    }

    /// Sorts and interns the members after the last list.
    fn end_list(&mut self) -> Result<usize, Limit> {
        let (number, start) = (self.starts.len() - 1, self.starts[self.starts.len() - 1]);
        let members = &mut self.members[start..];
        if members.len() > self.is_met.len() / 256 {
            members.iter_mut().zip(self.is_met.ones()).for_each(|(it, state)| *it = state as u32);
            self.is_met.clear();
        } else {
            members.iter().for_each(|&state| self.is_met.remove(state as usize));
            members.sort_unstable();
        }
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
