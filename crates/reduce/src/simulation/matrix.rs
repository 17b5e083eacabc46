//! The simulation preorder, as a partition and a matrix of bits between its blocks.
//!
//! After `k` rounds, they tell simulation for `k` steps. A state's signature is its steps to
//! blocks, less the little brothers, and the new blocks are the signatures (Bustan and Grumberg,
//! TOCL 2003). One is below another if each of its steps is below one of the other's. That is a
//! product of matrices, which we do for 64 blocks at a time.

use foldhash::HashMap;
use karri_lts::{Budget, Columns, Limit, array};
use rayon::prelude::*;

use crate::rows::{SortedRows, Step};

/// What a unit of a game's work is worth in operations on words.
const WORDS_PER_WORK: u64 = 8;
/// The operations of one [`transpose`].
const TRANSPOSITION: usize = 400;

/// Per block, a row of bits for the blocks that are below it. Rows come in whole strips of 64.
struct Order {
    blocks: usize,
    bits: Vec<u64>,
}

impl Order {
    fn row(&self, block: u32) -> &[u64] {
        let words = self.blocks.div_ceil(64);
        &self.bits[block as usize * words..][..words]
    }

    fn is_below(&self, lesser: u32, greater: u32) -> bool {
        self.row(greater)[lesser as usize / 64] >> (lesser % 64) & 1 == 1
    }

    fn pairs(&self) -> u64 {
        self.bits.iter().map(|word| u64::from(word.count_ones())).sum()
    }
}

pub struct Matrix<'a> {
    rows: SortedRows,
    /// Per state.
    block: Vec<u32>,
    order: Order,
    work: u64,
    budget: &'a Budget,
}

impl<'a> Matrix<'a> {
    pub fn new(rows: &Columns, budget: &'a Budget) -> Result<Self, Limit> {
        let (block, order) = (array::zeroed(rows.states())?, Order { blocks: 1, bits: vec![1] });
        Ok(Matrix { rows: SortedRows::new(rows, budget)?, block, order, work: 0, budget })
    }

    pub fn bytes(&self) -> usize {
        3 * self.rows.bytes() + 8 * self.order.bits.len()
    }

    /// Goes on until it is done, which it tells, or until a round would take all its work past
    /// `max_work`.
    pub fn advance(&mut self, max_work: u64, other_bytes: usize) -> Result<bool, Limit> {
        while self.work <= max_work {
            let (mut numbers, mut signature) = (HashMap::<Vec<Step>, u32>::default(), Vec::new());
            let mut block = array::with_capacity(self.block.len())?;
            for state in 0..self.rows.states() as u32 {
                if state.is_multiple_of(1 << 8) {
                    self.budget.poll()?;
                }
                self.work += self.signature(state, &mut signature);
                let next = numbers.len() as u32;
                let known = numbers.get(&signature).copied();
                block.push(
                    known.unwrap_or_else(|| *numbers.entry(signature.clone()).or_insert(next)),
                );
            }
            let mut signatures = vec![&[][..]; numbers.len()];
            numbers.iter().for_each(|(steps, &number)| signatures[number as usize] = steps);
            let (work, words) = self.costs(&signatures);
            if self.work + work > max_work {
                return Ok(false);
            }
            self.work += work;
            self.budget.afford(other_bytes + self.bytes() + 8 * words + 80 * signatures.len())?;
            let order = self.order_of(&signatures)?;
            let is_stable =
                order.blocks == self.order.blocks && order.pairs() == self.order.pairs();
            (self.block, self.order) = (block, order);
            if is_stable {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The rows without little brothers, once it is done. Of siblings that simulate each other the
    /// last stays, as with games, so the result does not tell which method had room to finish.
    pub fn into_rows(mut self) -> SortedRows {
        let (mut signature, mut kept) = (Vec::new(), Vec::new());
        for state in 0..self.rows.states() as u32 {
            self.signature(state, &mut signature);
            kept.clone_from(&signature);
            for step in self.rows.row(state) {
                if let Ok(place) = signature.binary_search(&self.to_block(step)) {
                    kept[place] = *step;
                }
            }
            kept.sort_unstable();
            self.rows.shrink(state, &kept);
        }
        self.rows
    }

    fn to_block(&self, step: &Step) -> Step {
        Step { target: self.block[step.target as usize], ..*step }
    }

    /// Sets `signature`, and gives the work that it took.
    fn signature(&self, state: u32, signature: &mut Vec<Step>) -> u64 {
        signature.clear();
        signature.extend(self.rows.row(state).iter().map(|step| self.to_block(step)));
        signature.sort_unstable();
        signature.dedup();
        let (count, mut work) = (signature.len(), 16 + 4 * self.rows.row(state).len());
        let mut start = 0;
        while start < count {
            let rank = signature[start].rank;
            let end = start + signature[start..count].partition_point(|step| step.rank == rank);
            for place in start..end {
                let step = signature[place];
                let is_above =
                    |it: &Step| *it != step && self.order.is_below(step.target, it.target);
                if !signature[start..end].iter().any(is_above) {
                    signature.push(step);
                }
            }
            (work, start) = (work + (end - start).pow(2), end);
        }
        signature.drain(..count);
        work as u64
    }

    /// The work of [`order_of`](Self::order_of), and the words of its result.
    fn costs(&self, signatures: &[&[Step]]) -> (u64, usize) {
        let (strips, old_words) = (signatures.len().div_ceil(64), self.order.blocks.div_ceil(64));
        let steps: usize = signatures.iter().map(|steps| steps.len()).sum();
        let labels: usize = signatures.chunks(64).map(|strip| ranks_in(strip).len()).sum();
        let tiles = labels * old_words + strips * strips;
        let operations = steps * (old_words + strips) + TRANSPOSITION * tiles;
        (operations as u64 / WORDS_PER_WORK, 64 * strips * strips)
    }

    fn order_of(&self, signatures: &[&[Step]]) -> Result<Order, Limit> {
        let (blocks, words) = (signatures.len(), signatures.len().div_ceil(64));
        let mut steps: Vec<(Step, u32)> = Vec::new();
        for (signature, block) in signatures.iter().zip(0..) {
            steps.extend(signature.iter().map(|&step| (step, block)));
        }
        steps.sort_unstable_by_key(|&(step, block)| (step.rank, block));
        let by_label: Vec<_> = steps.chunk_by(|left, right| left.0.rank == right.0.rank).collect();
        let mut bits = array::zeroed::<u64>(64 * words * words)?;
        let strips = bits.par_chunks_mut(64 * words).zip(signatures.par_chunks(64));
        strips.try_for_each(|(rows, strip)| {
            // Per block, the members of the strip that answer all its steps.
            let mut above = vec![0; 64 * words];
            above[..blocks].fill(!0 >> (64 - strip.len()));
            let ranks = ranks_in(strip);
            let mut answering = vec![[0; 64]; self.order.blocks.div_ceil(64)];
            for steps in &by_label {
                let rank = steps[0].0.rank;
                if ranks.binary_search(&rank).is_err() {
                    steps.iter().for_each(|&(_, block)| above[block as usize] = 0);
                    continue;
                }
                self.find_answering(strip, rank, &mut answering);
                for &(step, block) in *steps {
                    above[block as usize] &= answering.as_flattened()[step.target as usize];
                }
            }
            for (column, tile) in above.as_chunks_mut().0.iter_mut().enumerate() {
                transpose(tile);
                tile.iter().enumerate().for_each(|(row, &word)| rows[row * words + column] = word);
            }
            self.budget.poll()
        })?;
        Ok(Order { blocks, bits })
    }

    /// Sets, per old block, the members of `strip` with a step of this rank to one above it.
    fn find_answering(&self, strip: &[&[Step]], rank: u32, answering: &mut [[u64; 64]]) {
        answering.fill([0; 64]);
        for (member, signature) in strip.iter().enumerate() {
            for step in signature.iter().filter(|step| step.rank == rank) {
                let words = answering.iter_mut().zip(self.order.row(step.target));
                words.for_each(|(tile, word)| tile[member] |= word);
            }
        }
        answering.iter_mut().for_each(transpose);
    }
}

fn ranks_in(strip: &[&[Step]]) -> Vec<u32> {
    let mut ranks: Vec<u32> = strip.iter().copied().flatten().map(|step| step.rank).collect();
    ranks.sort_unstable();
    ranks.dedup();
    ranks
}

/// Mirrors a square of bits in its diagonal, by swapping ever smaller corners.
fn transpose(tile: &mut [u64; 64]) {
    fn swap_corners<const SIDE: usize>(tile: &mut [u64; 64]) {
        let mask = u64::MAX / ((1 << SIDE) + 1);
        for rows in tile.chunks_exact_mut(2 * SIDE) {
            let (upper, lower) = rows.split_at_mut(SIDE);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let difference = (*upper >> SIDE ^ *lower) & mask;
                *upper ^= difference << SIDE;
                *lower ^= difference;
            }
        }
    }
    if tile.iter().any(|&word| word != 0) {
        swap_corners::<32>(tile);
        swap_corners::<16>(tile);
        swap_corners::<8>(tile);
        swap_corners::<4>(tile);
        swap_corners::<2>(tile);
        swap_corners::<1>(tile);
    }
}
