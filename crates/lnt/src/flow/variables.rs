//! Sets of variables. Each step has one, so they are small and cheap to copy.

use std::rc::Rc;

use karri_data::VariableId;
use smallvec::SmallVec;

/// The rank of a run of 64 variables, and a bit for each.
type Block = (u32, u64);

/// Its blocks are in ascending order. Copies share them until one changes.
#[derive(Clone, Default)]
pub struct Variables(Rc<SmallVec<[Block; 2]>>);

fn block_of(variable: VariableId) -> Block {
    (variable.as_u32() / u64::BITS, 1 << (variable.as_u32() % u64::BITS))
}

impl Variables {
    pub fn count(&self) -> u32 {
        self.0.iter().map(|block| block.1.count_ones()).sum()
    }

    pub fn contains(&self, variable: VariableId) -> bool {
        let (rank, bit) = block_of(variable);
        self.find(rank).is_ok_and(|at| self.0[at].1 & bit != 0)
    }

    /// In ascending order.
    pub fn iter(&self) -> impl Iterator<Item = VariableId> {
        self.0.iter().flat_map(|&(rank, bits)| {
            let rests = std::iter::successors(Some(bits), |rest| Some(rest & rest.wrapping_sub(1)));
            let places = rests.take_while(|&rest| rest != 0).map(u64::trailing_zeros);
            places.map(move |place| VariableId::from_u32(rank * u64::BITS + place))
        })
    }

    pub fn intersection(&self, other: &Variables) -> impl Iterator<Item = VariableId> {
        self.iter().filter(|&variable| other.contains(variable))
    }

    pub fn remove(&mut self, variable: VariableId) {
        let (rank, bit) = block_of(variable);
        if let Some(at) = self.find(rank).ok().filter(|&at| self.0[at].1 & bit != 0) {
            let blocks = Rc::make_mut(&mut self.0);
            blocks[at].1 &= !bit;
            blocks.retain(|block| block.1 != 0);
        }
    }

    pub fn union_with(&mut self, other: &Variables) {
        if self.0.is_empty() {
            self.clone_from(other);
        } else if !Rc::ptr_eq(&self.0, &other.0) {
            other.0.iter().for_each(|&block| self.add(block));
        }
    }

    fn find(&self, rank: u32) -> Result<usize, usize> {
        self.0.binary_search_by_key(&rank, |block| block.0)
    }

    fn add(&mut self, block @ (rank, bits): Block) {
        match self.find(rank) {
            Ok(at) if bits & !self.0[at].1 == 0 => {}
            Ok(at) => Rc::make_mut(&mut self.0)[at].1 |= bits,
            Err(at) => Rc::make_mut(&mut self.0).insert(at, block),
        }
    }
}

impl Extend<VariableId> for Variables {
    fn extend<I: IntoIterator<Item = VariableId>>(&mut self, variables: I) {
        variables.into_iter().for_each(|variable| self.add(block_of(variable)));
    }
}

impl FromIterator<VariableId> for Variables {
    fn from_iter<I: IntoIterator<Item = VariableId>>(variables: I) -> Self {
        let mut set = Variables::default();
        set.extend(variables);
        set
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use rand::prelude::*;

    use super::*;

    #[test]
    fn it_agrees_with_a_tree() {
        let mut dice = rand_chacha::ChaCha8Rng::seed_from_u64(1);
        let mut draw = || VariableId::from_u32(dice.next_u32() % 12 * 21);
        let (mut set, mut tree) = (Variables::default(), BTreeSet::new());
        for _ in 0..500 {
            let (copy, before, added) = (set.clone(), tree.clone(), [draw(), draw()]);
            set.union_with(&Variables::from_iter(added));
            tree.extend(added);
            for removed in [draw(), draw(), draw()] {
                assert_eq!(set.contains(removed), tree.remove(&removed));
                set.remove(removed);
            }
            assert!(set.iter().eq(tree.iter().copied()) && set.count() as usize == tree.len());
            assert!(copy.iter().eq(before));
        }
    }
}
