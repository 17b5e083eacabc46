//! The partition of the states, and which of their steps are inert.
//!
//! Invariant: a block is a range of `order`, with its bottom states first. As internal steps form
//! no cycle, it has at least one. A *flat* block has no others, and neither have its parts.

use fixedbitset::FixedBitSet;
use karri_lts::{Columns, Label, Limit, array};

#[derive(Clone, Copy)]
struct Block {
    start: u32,
    bottom_end: u32,
    end: u32,
}

pub(super) struct Blocks<'a> {
    block: &'a mut [u32],
    ranges: Vec<Block>,
    order: Vec<u32>,
    /// Per state, its index in `order`.
    position: Vec<u32>,
    /// Per state, how many inert steps leave it. Empty if every block was flat from the start.
    inert_steps: Vec<u32>,
    /// The states that have a block to themselves. This fits the cache where `block` does not.
    alone: FixedBitSet,
}

/// The source and target of each internal step that stays in its block.
fn steps_within(rows: &Columns, block: &[u32]) -> impl Iterator<Item = (u32, u32)> + Clone {
    rows.iter().filter_map(|(source, label, target)| {
        (label == Label::INTERNAL && block[source as usize] == block[target as usize])
            .then_some((source, target))
    })
}

impl<'a> Blocks<'a> {
    pub(super) const BYTES_PER_STATE: usize = 17 + size_of::<Block>();

    pub(super) fn new(
        rows: &Columns,
        has_inert_steps: bool,
        block: &'a mut [u32],
        count: usize,
    ) -> Result<Self, Limit> {
        let states = block.len();
        let mut inert_steps = Vec::new();
        if has_inert_steps && steps_within(rows, block).next().is_some() {
            inert_steps = array::zeroed(states)?;
            steps_within(rows, block).for_each(|(source, _)| inert_steps[source as usize] += 1);
        }
        let starts = {
            let mut groups = array::Groups::count(count, block.iter().copied())?;
            block.iter().for_each(|&block| _ = groups.place(block));
            groups.into_starts()
        };
        let mut blocks = Blocks {
            block,
            ranges: array::with_capacity(states)?,
            order: array::zeroed(states)?,
            position: array::zeroed(states)?,
            inert_steps,
            alone: FixedBitSet::with_capacity(states),
        };
        let empty = |&start| Block { start, bottom_end: start, end: start };
        blocks.ranges.extend(starts[..count].iter().map(empty));
        (0..states as u32).for_each(|state| blocks.insert(state));
        (0..count as u32).for_each(|block| blocks.note_if_alone(block));
        Ok(blocks)
    }

    pub(super) fn states(&self) -> usize {
        self.order.len()
    }

    pub(super) fn count(&self) -> usize {
        self.ranges.len()
    }

    pub(super) fn of(&self, state: u32) -> u32 {
        self.block[state as usize]
    }

    pub(super) fn members(&self, block: u32) -> &[u32] {
        let Block { start, end, .. } = self.ranges[block as usize];
        &self.order[start as usize..end as usize]
    }

    pub(super) fn bottom(&self, block: u32) -> &[u32] {
        let Block { start, bottom_end, .. } = self.ranges[block as usize];
        &self.order[start as usize..bottom_end as usize]
    }

    pub(super) fn size(&self, block: u32) -> usize {
        self.members(block).len()
    }

    pub(super) fn is_flat(&self, block: u32) -> bool {
        let Block { bottom_end, end, .. } = self.ranges[block as usize];
        bottom_end == end
    }

    pub(super) fn were_all_flat(&self) -> bool {
        self.inert_steps.is_empty()
    }

    pub(super) fn is_alone(&self, state: u32) -> bool {
        self.alone.contains(state as usize)
    }

    pub(super) fn inert_steps(&self, state: u32) -> u32 {
        self.inert_steps.get(state as usize).copied().unwrap_or(0)
    }

    /// The source and target of every inert step, for branching bisimulation.
    pub(super) fn all_inert_steps(
        &self,
        rows: &Columns,
    ) -> impl Iterator<Item = (u32, u32)> + Clone {
        steps_within(rows, self.block)
    }

    /// Prepares for questions on the block of `state` and on its inert steps.
    pub(super) fn prefetch(&self, state: u32) {
        array::prefetch(self.block, state as usize);
        array::prefetch(&self.inert_steps, state as usize);
    }

    pub(super) fn is_bottom(&self, state: u32) -> bool {
        self.inert_steps(state) == 0
    }

    /// Gives some of the states of `block` a new one, and returns its number. The caller then
    /// reports each inert step between the two to [`Self::lose_inert_step`].
    pub(super) fn split_off(&mut self, block: u32, part: &[u32]) -> u32 {
        let mut range = self.ranges[block as usize];
        for &state in part {
            let mut hole = self.position[state as usize];
            if hole < range.bottom_end {
                range.bottom_end -= 1;
                self.fill(hole, range.bottom_end);
                hole = range.bottom_end;
            }
            range.end -= 1;
            self.fill(hole, range.end);
        }
        self.ranges[block as usize] = range;
        let new = self.ranges.len() as u32;
        self.ranges.push(Block { start: range.end, bottom_end: range.end, end: range.end });
        for &state in part {
            self.block[state as usize] = new;
            self.insert(state);
        }
        self.note_if_alone(block);
        self.note_if_alone(new);
        new
    }

    /// Returns whether that makes `state` a bottom state.
    pub(super) fn lose_inert_step(&mut self, state: u32) -> bool {
        self.inert_steps[state as usize] -= 1;
        let is_bottom = self.is_bottom(state);
        if is_bottom {
            self.join_bottom(state, self.position[state as usize]);
        }
        is_bottom
    }

    /// Adds `state` to the range of its block, which has room to grow.
    fn insert(&mut self, state: u32) {
        let range = &mut self.ranges[self.block[state as usize] as usize];
        let hole = range.end;
        range.end += 1;
        if self.is_bottom(state) { self.join_bottom(state, hole) } else { self.put(state, hole) }
    }

    fn join_bottom(&mut self, state: u32, hole: u32) {
        let range = &mut self.ranges[self.block[state as usize] as usize];
        let place = range.bottom_end;
        range.bottom_end += 1;
        self.fill(hole, place);
        self.put(state, place);
    }

    fn fill(&mut self, hole: u32, from: u32) {
        if hole != from {
            self.put(self.order[from as usize], hole);
        }
    }

    fn put(&mut self, state: u32, position: u32) {
        self.order[position as usize] = state;
        self.position[state as usize] = position;
    }

    fn note_if_alone(&mut self, block: u32) {
        if let &[state] = self.members(block) {
            self.alone.insert(state as usize);
        }
    }
}
