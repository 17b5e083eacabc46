//! What a model can do next.

use indexmap::IndexSet;
use karri_lts::Halt;
use karri_refine::mix;
use karri_testcase::Direction;

use crate::engine::Offer;
use crate::follower::{Follower, reach};
use crate::position::{Position, Words};
use crate::spelling::SILENCE;
use crate::walker::EXAMPLES;

/// Labels, in ascending order. One with many values is a pattern, as in `PUT ?n:Nat [n lt 100]`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Allowed {
    pub outputs: Vec<String>,
    pub inputs: Vec<String>,
    pub silence: bool,
    /// Whether a fault or a limit may hide more.
    pub is_partial: bool,
}

pub(crate) struct Offers {
    /// Each once, in an order that depends on the position alone.
    pub all: IndexSet<Offer, foldhash::fast::FixedState>,
    /// Its doubt is why there may be more.
    pub doubts: Position,
}

impl Follower<'_> {
    pub fn allowed(&mut self) -> Result<Allowed, Halt> {
        self.allowed_at(&self.position().clone())
    }

    /// One of the inputs that are allowed, with values for those that are open.
    pub fn random_input(&mut self, seed: u64) -> Result<Option<String>, Halt> {
        let mut inputs = Vec::new();
        for offer in self.offers(&self.position().clone())?.all {
            // The first label nearly always does, and each costs its text.
            'offer: for most in [1, EXAMPLES] {
                for label in self.labels_of(&offer, Some(mix(!seed)), most)?.0 {
                    if self.walker.direction(&label)? == Direction::Input {
                        inputs.push(label);
                        break 'offer;
                    }
                }
            }
        }
        let index = (u128::from(mix(seed.wrapping_add(1))) * inputs.len() as u128) >> 64;
        Ok(inputs.into_iter().nth(index as usize))
    }

    pub(crate) fn allowed_at(&mut self, position: &Position) -> Result<Allowed, Halt> {
        let Offers { all, doubts } = self.offers(position)?;
        let silence = !self.after(position, SILENCE)?.is_empty();
        let mut allowed =
            Allowed { silence, is_partial: doubts.doubt.is_some(), ..Allowed::default() };
        for offer in all {
            let (labels, is_all) = self.labels_of(&offer, None, EXAMPLES)?;
            let pattern = match &offer {
                Offer::Open(open) if !is_all => Some(open.pattern(self.walker.data())),
                _ => None,
            };
            // No example may be known of a pattern, whose gate then tells its direction.
            for label in labels.iter().chain(pattern.iter().filter(|_| labels.is_empty())) {
                let list = match self.walker.direction(label)? {
                    Direction::Input => &mut allowed.inputs,
                    Direction::Output => &mut allowed.outputs,
                };
                list.push(pattern.as_ref().unwrap_or(label).clone());
            }
        }
        for list in [&mut allowed.inputs, &mut allowed.outputs] {
            list.sort_unstable();
            list.dedup();
        }
        Ok(allowed)
    }

    /// Why no open input can take a label, if each that has its shape lacks one of its values.
    pub(crate) fn misfit(&mut self, label: &str) -> Option<String> {
        let offers = self.offers(&self.position().clone()).ok()?.all;
        let misfits = offers.iter().filter_map(|offer| match offer {
            Offer::Open(open) if open.has_shape_of(label) => {
                Some(open.misfit(self.walker.data(), label, self.walker.budget))
            }
            _ => None,
        });
        misfits.collect::<Option<Vec<_>>>()?.into_iter().next()
    }

    pub(crate) fn offers(&mut self, position: &Position) -> Result<Offers, Halt> {
        let (mut all, mut unlisted) = (IndexSet::default(), None);
        let mut doubts =
            Position { words: Words::default(), doubt: position.doubt.clone(), ..*position };
        self.walker.search(position, None, reach(position), &mut doubts, |walker, _| {
            unlisted = unlisted.take().or(walker.found.unlisted.take());
            all.extend(walker.take_offers());
            Ok(walker.budget.afford(128 * all.len())?)
        })?;
        doubts.doubt = doubts.doubt.or(unlisted.map(Into::into));
        Ok(Offers { all, doubts })
    }

    /// At most `most` labels of an offer, and whether it has no other.
    pub(crate) fn labels_of(
        &self,
        offer: &Offer,
        seed: Option<u64>,
        most: usize,
    ) -> Result<(Vec<String>, bool), Halt> {
        match offer {
            Offer::Label(label) => Ok((vec![label.to_string()], true)),
            Offer::Open(open) => open.labels(self.walker.data(), seed, most, self.walker.budget),
        }
    }
}
