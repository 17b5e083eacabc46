//! Trees of partners over sets of candidates: pruning them, and splitting them into combinations.

use fixedbitset::FixedBitSet;
use karri_data::deep;

use super::Outcome;
use crate::plan::{Group, Token};

/// A set of candidates: in registers while they are few.
pub trait Set: Clone + Default {
    fn span(start: u32, end: u32) -> Self;
    fn and(&self, other: &Self) -> Self;
    fn or(&self, other: &Self) -> Self;
    fn without(&self, other: &Self) -> Self;
    fn first(&self) -> Option<u32>;
    fn insert(&mut self, member: u32);
    fn members(&self) -> impl Iterator<Item = u32> + Clone + use<Self>;

    /// Whether it has a member in each run of candidates that ends at one of `lasts`, if that can
    /// be told at once.
    fn meets_each(&self, _lasts: &Self) -> Option<bool> {
        None
    }

    /// Likewise whether it has only one, given that it meets each.
    fn has_one_of_each(&self, _lasts: &Self) -> Option<bool> {
        None
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.first().is_none()
    }

    #[inline(always)]
    fn within(&self, token: &Token) -> Self {
        self.and(&Self::span(token.start, token.end))
    }
}

macro_rules! word_set {
    ($($word:ty),*) => {$(
        impl Set for $word {
            #[inline(always)]
            fn span(start: u32, end: u32) -> Self {
                (1 << end) - (1 << start)
            }
            #[inline(always)]
            fn and(&self, other: &Self) -> Self {
                self & other
            }
            #[inline(always)]
            fn or(&self, other: &Self) -> Self {
                self | other
            }
            #[inline(always)]
            fn without(&self, other: &Self) -> Self {
                self & !other
            }
            #[inline(always)]
            fn first(&self) -> Option<u32> {
                (*self != 0).then(|| self.trailing_zeros())
            }
            #[inline(always)]
            fn insert(&mut self, member: u32) {
                *self |= 1 << member;
            }
            #[inline(always)]
            fn members(&self) -> impl Iterator<Item = u32> + Clone + use<> {
                let mut rest = *self;
                std::iter::from_fn(move || rest.first().inspect(|_| rest &= rest - 1))
            }
            #[inline(always)]
            fn meets_each(&self, lasts: &Self) -> Option<bool> {
                // Adding ones to the rest of a run carries into its last bit if any is set.
                Some(((self & !lasts).wrapping_add(!lasts) | self) & lasts == *lasts)
            }
            #[inline(always)]
            fn has_one_of_each(&self, lasts: &Self) -> Option<bool> {
                Some(self & self.wrapping_sub(lasts << 1 | 1) == 0)
            }
        }
    )*};
}

word_set!(u64, u128);

impl Set for FixedBitSet {
    fn span(start: u32, end: u32) -> Self {
        let mut set = FixedBitSet::with_capacity(end as usize);
        set.insert_range(start as usize..);
        set
    }

    fn and(&self, other: &Self) -> Self {
        self & other
    }

    fn or(&self, other: &Self) -> Self {
        self | other
    }

    fn without(&self, other: &Self) -> Self {
        let mut set = self.clone();
        set.difference_with(other);
        set
    }

    fn first(&self) -> Option<u32> {
        self.minimum().map(|member| member as u32)
    }

    fn insert(&mut self, member: u32) {
        self.grow_and_insert(member as usize);
    }

    fn members(&self) -> impl Iterator<Item = u32> + Clone + use<> {
        Vec::from_iter(self.ones().map(|member| member as u32)).into_iter()
    }
}

/// The subtrees of the group that a tree starts with.
#[inline(always)]
pub fn parts(tree: &[Token]) -> impl Iterator<Item = &[Token]> {
    let mut rest = &tree[1..];
    std::iter::from_fn(move || rest.split_off(..rest.first()?.length as usize))
}

/// If a tree needs one leaf of each of its groups: the last of each.
pub fn lasts<S: Set>(tree: &[Token]) -> Option<S> {
    let is_flat =
        tree[0].group == Group::All && tree[1..].iter().all(|part| part.group == Group::Leaves);
    is_flat.then(|| {
        let mut lasts = S::default();
        tree[1..].iter().for_each(|part| lasts.insert(part.end - 1));
        lasts
    })
}

/// Recurses into a subtree, minding the stack only if it is large enough to be deep.
#[inline(always)]
pub fn descend<T>(part: &[Token], level: impl FnOnce() -> T) -> T {
    if part.len() < 256 { level() } else { deep(level) }
}

/// The candidates that are in some combination, when `keep` says which of each group of leaves
/// stay. It stops at the first partner who has none left.
pub fn prune<S: Set>(tree: &[Token], keep: &mut impl FnMut(&Token) -> Outcome<S>) -> Outcome<S> {
    if tree[0].group == Group::Leaves {
        return keep(&tree[0]);
    }
    let mut live = S::default();
    for part in parts(tree) {
        let own = match part[0].group {
            Group::Leaves => keep(&part[0])?,
            _ => descend(part, || prune(part, keep))?,
        };
        if own.is_empty() && tree[0].group == Group::All {
            return Ok(own);
        }
        live = live.or(&own);
    }
    Ok(live)
}

/// The first choice, from token `from` on, that pruned candidates still leave: its position, its
/// first alternative, and its others. With none, they are one combination.
#[inline]
pub fn next_choice<S: Set>(tree: &[Token], from: usize, live: &S) -> Option<(usize, S, S)> {
    tree.iter().enumerate().skip(from).find_map(|(position, token)| {
        let own = live.within(token);
        let lowest = own.first()?;
        let first = match token.group {
            Group::All => return None,
            Group::Leaves => S::span(lowest, lowest + 1),
            Group::Any => {
                let mut parts = parts(&tree[position..][..token.length as usize]);
                own.within(&parts.find(|part| lowest < part[0].end)?[0])
            }
        };
        let others = own.without(&first);
        (!others.is_empty()).then_some((position, first, others))
    })
}
