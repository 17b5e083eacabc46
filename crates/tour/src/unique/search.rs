//! One backward search for all states.
//!
//! Each sequence has the set of states that start it, and a label put in front gives the next set.
//! A set of one state is a unique sequence. The first pass goes by length, so what it finds is
//! shortest. Past its bound, the second takes the smallest set first: those shrink soonest. Last,
//! each identified state identifies those that alone lead to it by some label.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::ops::Range;

use hashbrown::HashTable;
use karri_lts::{Budget, Columns, Graph, Label, Limit, Model, array};
use karri_refine::mix;

use super::incoming::{Entry, Incoming};
use super::shadows::{first_identities, refute};
use super::{Cell, Identity, Rest, UniqueSequences};

/// The states that start some sequence of that length.
struct Set {
    cells: Range<u32>,
    length: u32,
}

struct Search<'a> {
    budget: &'a Budget,
    rows: &'a Columns,
    incoming: Incoming,
    found: UniqueSequences,
    undecided: usize,
    /// No unique sequence shorter than this was missed.
    exact_length: u32,
    sets: Vec<Set>,
    known: HashTable<(u64, u32)>,
    /// Per label, the steps into the set at hand; and the labels that have some.
    buckets: Vec<Vec<Cell>>,
    labels: Vec<Label>,
    /// The set at hand, with the states that reach it by internal steps.
    closure: Vec<(u32, Rest)>,
    stamps: Vec<u64>,
    stamp: u64,
    work: u64,
}

pub fn run(graph: &Graph, bound: u64, budget: &Budget) -> Result<UniqueSequences, Limit> {
    let mut search = Search::new(graph, bound, budget)?;
    search.closure.extend((0..graph.states() as u32).map(|state| (state, Rest::NOTHING)));
    if search.undecided > 0 {
        search.prepend(1)?;
    }
    let mut next = 0;
    while let Some(set) = search.sets.get(next) {
        // The length at which the last state is found is finished, for the sake of its choices.
        if search.undecided == 0 && set.length == search.exact_length {
            break;
        }
        search.exact_length = set.length + 1;
        if search.work > bound {
            break;
        }
        search.expand(next)?;
        next += 1;
    }

    let is_whole = search.go_on(next, bound)?;
    let mut found = search.found;
    for identity in found.identities.iter_mut().filter(|it| is_whole && **it == Identity::Undecided)
    {
        *identity = Identity::Lacking;
    }
    refute(&mut found, search.rows, &search.incoming, budget)?;
    Ok(found)
}

impl<'a> Search<'a> {
    fn new(graph: &'a Graph, bound: u64, budget: &'a Budget) -> Result<Self, Limit> {
        let (rows, identities) = (graph.rows(), first_identities(graph, budget)?);
        budget.afford(48 * rows.transitions() + 48 * rows.states())?;
        Ok(Search {
            budget,
            rows,
            incoming: Incoming::of(rows)?,
            undecided: identities.iter().filter(|it| **it == Identity::Undecided).count(),
            found: UniqueSequences {
                identities,
                first_steps: vec![None; rows.states()],
                openings: vec![None; rows.transitions()],
                cells: Vec::new(),
                bound,
            },
            exact_length: 1,
            sets: Vec::new(),
            known: HashTable::new(),
            buckets: vec![Vec::new(); graph.labels().count()],
            labels: Vec::new(),
            closure: Vec::new(),
            stamps: array::zeroed(rows.states())?,
            stamp: 0,
            work: 0,
        })
    }

    /// The second pass, from the first set that is not expanded. Tells whether it saw every set.
    fn go_on(&mut self, mut next: usize, bound: u64) -> Result<bool, Limit> {
        // Single states come last and by length, so each state builds on the nearest of them.
        let (mut queues, mut work) = ([BinaryHeap::new(), BinaryHeap::new()], [0, 0]);
        loop {
            for (set, number) in self.sets[next..].iter().zip(next..) {
                let is_single = set.cells.len() == 1;
                let key = if is_single { set.length as usize } else { set.cells.len() };
                queues[usize::from(is_single)].push(Reverse((key, number)));
            }
            next = self.sets.len();
            let is_single = queues[0].is_empty() || work[0] > bound || self.undecided == 0;
            let (kind, before) = (usize::from(is_single), self.work);
            let Some(&Reverse((_, number))) = queues[kind].peek().filter(|_| work[kind] <= bound)
            else {
                return Ok(queues.iter().all(BinaryHeap::is_empty));
            };
            queues[kind].pop();
            let Set { cells, length } = &self.sets[number];
            let state = self.found.cells[cells.start as usize].state;
            if !is_single || self.found.length(state) == Some(*length) {
                self.expand(number)?;
            }
            work[kind] += self.work - before;
        }
    }

    fn expand(&mut self, number: usize) -> Result<(), Limit> {
        let Set { cells, length } = &self.sets[number];
        let rest = |cell| if cells.len() == 1 { Rest::ANY } else { Rest(cell) };
        let members = cells.clone().map(|cell| (self.found.cells[cell as usize].state, rest(cell)));
        self.closure.extend(members);
        self.prepend(length + 1)
    }

    /// Puts each label in front of the sequence of the set at hand.
    fn prepend(&mut self, length: u32) -> Result<(), Limit> {
        self.stamp += 1;
        self.closure.iter().for_each(|&(state, _)| self.stamps[state as usize] = self.stamp);
        let (mut next, before) = (0, self.work);
        while let Some(&(target, rest)) = self.closure.get(next) {
            next += 1;
            let entries = self.incoming.to(target);
            self.work += entries.len().max(1) as u64;
            for &Entry { source, label, step } in entries {
                let cell = Cell { state: source, step, rest };
                if label != Label::INTERNAL {
                    let bucket = &mut self.buckets[label.index()];
                    self.labels.extend(bucket.is_empty().then_some(label));
                    bucket.push(cell);
                } else if self.stamps[source as usize] != self.stamp {
                    self.stamps[source as usize] = self.stamp;
                    self.closure.push((source, Rest(self.found.cells.len() as u32)));
                    self.found.cells.push(cell);
                }
            }
        }
        self.closure.clear();
        for index in 0..self.labels.len() {
            let label = self.labels[index].index();
            let mut bucket = std::mem::take(&mut self.buckets[label]);
            if bucket.iter().all(|cell| cell.state == bucket[0].state) {
                bucket.iter().for_each(|&cell| self.identify(cell, length));
            } else {
                self.add_set(&bucket, length);
            }
            bucket.clear();
            self.buckets[label] = bucket;
        }
        self.labels.clear();
        if before >> 16 != self.work >> 16 {
            self.budget.poll()?;
            let (cells, steps) = (self.found.cells.len(), self.rows.transitions());
            self.budget.afford(24 * cells + 64 * self.sets.len() + 40 * steps)?;
            if cells + steps >= 1 << 31 {
                return Err(Limit::Memory);
            }
        }
        Ok(())
    }

    fn identify(&mut self, cell: Cell, length: u32) {
        let (found, state) = (&mut self.found, cell.state as usize);
        let known = found.length(cell.state);
        if known.is_none_or(|known| length < known) {
            let is_exact = length <= self.exact_length;
            let identity = if is_exact { Identity::Shortest } else { Identity::Found };
            found.identities[state] = identity(length);
            if is_exact && known.is_some() {
                found.openings[self.rows.row(cell.state)].fill(None);
            }
            found.first_steps[state] = Some((cell.step, cell.rest));
            self.undecided -= usize::from(known.is_none());
            let start = found.cells.len() as u32;
            found.cells.push(cell);
            self.sets.push(Set { cells: start..start + 1, length });
        } else if known != Some(length) && matches!(found.identities[state], Identity::Shortest(_))
        {
            return;
        }
        // An open rest overlaps best.
        let opening = &mut found.openings[cell.step as usize];
        *opening = opening.filter(|_| cell.rest != Rest::ANY).or(Some(cell.rest));
    }

    fn add_set(&mut self, bucket: &[Cell], length: u32) {
        let (cells, mut hash) = (&mut self.found.cells, 0u64);
        let start = cells.len();
        self.stamp += 1;
        for &cell in bucket {
            if std::mem::replace(&mut self.stamps[cell.state as usize], self.stamp) != self.stamp {
                hash = hash.wrapping_add(mix(u64::from(cell.state) + 1));
                cells.push(cell);
            }
        }
        let is_same = |&(other_hash, other): &(u64, u32)| {
            let mut members = self.sets[other as usize].cells.clone();
            other_hash == hash
                && members.len() == cells.len() - start
                && members.all(|it| self.stamps[cells[it as usize].state as usize] == self.stamp)
        };
        if self.known.find(hash, is_same).is_some() {
            return cells.truncate(start);
        }
        self.known.insert_unique(hash, (hash, self.sets.len() as u32), |&(hash, _)| hash);
        self.sets.push(Set { cells: start as u32..cells.len() as u32, length });
    }
}
