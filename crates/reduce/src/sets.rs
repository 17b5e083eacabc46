//! Shared sets of numbers, and maps from numbers to such sets.
//!
//! What a state reaches by internal steps is nearly what its successors reach. So a collection is
//! a radix tree whose nodes are interned: equal collections have equal [`Set`]s, a collection
//! that extends another costs one path, and a union visits only the parts that differ.
//!
//! An entry is a 32-bit key and a 32-bit value. In a set, the value is a bitmap of 32 members; in
//! a map, it is a set. The shape depends on the keys alone: up to [`LEAF`] entries are one leaf,
//! and more are split on the highest hexadecimal digit in which they differ. Recursion is
//! therefore at most 18 deep.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use karri_lts::{Budget, Limit};
use smallvec::SmallVec;

/// A set or a map in some [`Sets`]. Never one of the two largest numbers.
pub type Set = u32;
pub const EMPTY: Set = 0;

const LEAF: usize = 32;
const REMEMBERED_UNIONS: usize = 1 << 14;

type Entry = (u32, u32);
type Entries = SmallVec<[Entry; 2 * LEAF]>;

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    is_map: bool,
    /// In a branch, an entry is a subtree and what its keys have in common above this many bits.
    shift: Option<u32>,
}

impl Shape {
    fn pack(self) -> u32 {
        self.shift.map_or(0, |shift| shift + 1) << 1 | u32::from(self.is_map)
    }

    fn unpack(word: u32) -> Self {
        Shape { is_map: word & 1 == 1, shift: (word >> 1).checked_sub(1) }
    }
}

pub struct Sets<'a> {
    /// Each node's shape and length, and then its entries in the order of their keys.
    nodes: Vec<Entry>,
    /// Hashes and nodes.
    table: HashTable<(u32, Set)>,
    /// Recent unions of branches: two operands and the result.
    unions: Vec<[Set; 3]>,
    /// How many nodes were asked for, as a measure of effort.
    pub work: u64,
    other_bytes: usize,
    budget: &'a Budget,
}

impl<'a> Sets<'a> {
    /// `other_bytes` is what the caller holds meanwhile.
    pub fn new(other_bytes: usize, budget: &'a Budget) -> Self {
        let (nodes, table) = (vec![(0, 0)], HashTable::new());
        Sets { nodes, table, unions: Vec::new(), work: 0, other_bytes, budget }
    }

    /// Forgets every set but the empty one.
    pub fn clear(&mut self) {
        self.nodes.truncate(1);
        self.table.clear();
        self.unions.clear();
    }

    pub fn bytes(&self) -> usize {
        8 * self.nodes.len() + 16 * self.table.len()
    }

    pub fn singleton(&mut self, member: u32) -> Result<Set, Limit> {
        self.build(false, &[(member / 32, 1 << (member % 32))])
    }

    pub fn contains(&self, set: Set, member: u32) -> bool {
        self.get(set, member / 32) >> (member % 32) & 1 == 1
    }

    /// The value of a key, or else zero, which in a map is [`EMPTY`].
    pub fn get(&self, mut node: Set, key: u32) -> u32 {
        loop {
            let (shape, entries) = self.node(node);
            node = find(entries, key >> shape.shift.unwrap_or(0));
            if shape.shift.is_none() {
                return node;
            }
        }
    }

    /// Appends the keys and values of a map.
    pub fn list(&self, map: Set, list: &mut Vec<(u32, Set)>) {
        match self.node(map) {
            (Shape { shift: None, .. }, entries) => list.extend_from_slice(entries),
            (_, subtrees) => subtrees.iter().for_each(|&(_, subtree)| self.list(subtree, list)),
        }
    }

    /// The least member of `set` that is at least `from` and is not in `excluded`.
    pub fn first_outside(&self, set: Set, excluded: Set, from: u32) -> Option<u32> {
        if set == excluded {
            return None;
        }
        let (shape, entries) = self.node(set);
        let first_key = (from / 32) >> shape.shift.unwrap_or(0);
        let entries = &entries[entries.partition_point(|&(key, _)| key < first_key)..];
        entries.iter().find_map(|&(key, value)| match shape.shift {
            Some(_) => {
                let (other, subtrees) = self.node(excluded);
                let excluded = if other == shape { find(subtrees, key) } else { excluded };
                self.first_outside(value, excluded, from)
            }
            None => {
                let wanted = if key == first_key { !0 << (from % 32) } else { !0 };
                let bits = value & wanted & !self.get(excluded, key);
                (bits != 0).then(|| 32 * key + bits.trailing_zeros())
            }
        })
    }

    /// The union of `parts`, which are all sets or all maps, and of `loose` entries of a map.
    /// Both lists are used up. Unlike a series of unions, it makes no small set on the way.
    pub fn union_all(
        &mut self,
        parts: &mut Vec<Set>,
        loose: &mut Vec<(u32, Set)>,
    ) -> Result<Set, Limit> {
        parts.sort_unstable();
        parts.dedup();
        if loose.is_empty() && parts.len() <= 1 {
            return Ok(parts.pop().unwrap_or(EMPTY));
        }
        let mut is_map = !loose.is_empty();
        parts.retain(|&part| {
            let (shape, entries) = self.node(part);
            is_map |= shape.is_map;
            if shape.shift.is_none() {
                loose.extend_from_slice(entries);
            }
            shape.shift.is_some()
        });
        loose.sort_unstable();
        loose.dedup();
        let (mut read, mut written) = (0, 0);
        while let Some(&(key, first)) = loose.get(read) {
            let length = loose[read..].iter().take_while(|entry| entry.0 == key).count();
            let values = loose[read..read + length].iter().map(|entry| entry.1);
            let value = match length {
                _ if !is_map => values.fold(0, |all, bits| all | bits),
                1 => first,
                2 => self.union(first, loose[read + 1].1)?,
                _ => self.union_all(&mut values.collect(), &mut Vec::new())?,
            };
            loose[written] = (key, value);
            (read, written) = (read + length, written + 1);
        }
        let small = self.build(is_map, &loose[..written])?;
        loose.clear();
        parts.drain(..).try_fold(small, |all, part| self.union(all, part))
    }

    /// The union of two sets, or of two maps key by key.
    pub fn union(&mut self, left: Set, right: Set) -> Result<Set, Limit> {
        let (left, right) = (left.min(right), left.max(right));
        if left == EMPTY || left == right {
            return Ok(right);
        }
        let [(shape, first), (other, second)] = [self.node(left), self.node(right)];
        if shape.shift.is_none() && other.shift.is_none() {
            let (first, second) = (Entries::from_slice(first), Entries::from_slice(second));
            let merged = self.merge(&first, &second, shape.is_map)?;
            return self.build(shape.is_map, &merged);
        }
        let slot = FixedState::default().hash_one((left, right)) as usize % REMEMBERED_UNIONS;
        self.unions.resize(REMEMBERED_UNIONS, [EMPTY; 3]);
        if self.unions[slot][..2] == [left, right] {
            return Ok(self.unions[slot][2]);
        }
        let [(low, high), (other_low, other_high)] = [self.span(left), self.span(right)];
        let shift = highest_digit(low.min(other_low) ^ high.max(other_high));
        let (first, second) = (self.subtrees(left, shift)?, self.subtrees(right, shift)?);
        let merged = self.merge(&first, &second, true)?;
        let union = match merged {
            _ if merged == first && shape.shift == Some(shift) => left,
            _ if merged == second && other.shift == Some(shift) => right,
            _ => self.intern(Shape { shift: Some(shift), ..shape }, &merged)?,
        };
        self.unions[slot] = [left, right, union];
        Ok(union)
    }

    fn node(&self, node: Set) -> (Shape, &[Entry]) {
        let (shape, length) = self.nodes[node as usize];
        (Shape::unpack(shape), &self.nodes[node as usize + 1..][..length as usize])
    }

    /// The least and greatest keys of a node, without the digits that its subtrees decide.
    fn span(&self, node: Set) -> (u32, u32) {
        let (shape, entries) = self.node(node);
        let shift = shape.shift.unwrap_or(0);
        (entries[0].0 << shift, entries[entries.len() - 1].0 << shift)
    }

    /// The entries that `node` would have as a branch with this shift.
    fn subtrees(&mut self, node: Set, shift: u32) -> Result<Entries, Limit> {
        let ((shape, entries), (low, high)) = (self.node(node), self.span(node));
        if low >> shift == high >> shift {
            Ok(Entries::from_slice(&[(low >> shift, node)]))
        } else if shape.shift.is_some() {
            Ok(Entries::from_slice(entries))
        } else {
            self.split(shape.is_map, &Entries::from_slice(entries), shift)
        }
    }

    fn merge(&mut self, left: &[Entry], right: &[Entry], of_nodes: bool) -> Result<Entries, Limit> {
        let (mut merged, mut right) = (Entries::new(), right.iter().copied().peekable());
        for &(key, value) in left {
            while let Some(entry) = right.next_if(|entry| entry.0 < key) {
                merged.push(entry);
            }
            let other = right.next_if(|entry| entry.0 == key).map_or(0, |entry| entry.1);
            merged.push((key, if of_nodes { self.union(value, other)? } else { value | other }));
        }
        merged.extend(right);
        Ok(merged)
    }

    /// The tree of entries whose keys increase.
    fn build(&mut self, is_map: bool, entries: &[Entry]) -> Result<Set, Limit> {
        match entries {
            [] => Ok(EMPTY),
            [(low, _), .., (high, _)] if entries.len() > LEAF => {
                let shift = highest_digit(low ^ high);
                let subtrees = self.split(is_map, entries, shift)?;
                self.intern(Shape { is_map, shift: Some(shift) }, &subtrees)
            }
            _ => self.intern(Shape { is_map, shift: None }, entries),
        }
    }

    fn split(&mut self, is_map: bool, entries: &[Entry], shift: u32) -> Result<Entries, Limit> {
        let groups = entries.chunk_by(|left, right| left.0 >> shift == right.0 >> shift);
        groups.map(|group| Ok((group[0].0 >> shift, self.build(is_map, group)?))).collect()
    }

    fn intern(&mut self, shape: Shape, entries: &[Entry]) -> Result<Set, Limit> {
        self.work += 1;
        if self.work.is_multiple_of(1 << 10) {
            self.budget.poll()?;
            // Growing the table holds the old one and the new one at once.
            let table = 27 * self.table.capacity();
            self.budget.afford(self.other_bytes + 8 * self.nodes.len() + table)?;
        }
        let hash = FixedState::with_seed(shape.pack().into()).hash_one(entries) as u32;
        let is_same = |it: &(u32, Set)| it.0 == hash && self.node(it.1) == (shape, entries);
        if let Some(&(_, node)) = self.table.find(spread(hash), is_same) {
            return Ok(node);
        }
        let node = self.nodes.len();
        if node >= (u32::MAX - 1) as usize || self.nodes.try_reserve(1 + entries.len()).is_err() {
            return Err(Limit::Memory);
        }
        self.nodes.push((shape.pack(), entries.len() as u32));
        self.nodes.extend_from_slice(entries);
        self.table.insert_unique(spread(hash), (hash, node as Set), |it| spread(it.0));
        Ok(node as Set)
    }
}

fn find(entries: &[Entry], key: u32) -> u32 {
    entries.binary_search_by_key(&key, |entry| entry.0).map_or(0, |index| entries[index].1)
}

/// How many bits lie below the highest hexadecimal digit that is not zero.
fn highest_digit(bits: u32) -> u32 {
    bits.ilog2() / 4 * 4
}

/// A table keeps half of each hash, so that it can grow without reading what was hashed.
pub fn spread(hash: u32) -> u64 {
    u64::from(hash) << 32 | u64::from(hash)
}

#[cfg(test)]
mod tests;
