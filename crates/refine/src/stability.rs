//! The check that a partition is a bisimulation, which makes hashed signatures safe.

use karri_lts::{Budget, Columns, Label, Limit};
use rayon::prelude::*;

use crate::SHARED;
use crate::keys::{Inclusion, KeySet, key};
use crate::steps::Steps;

/// Whether each state has the transitions of its class: all of them, or some and an inert step.
///
/// `merged` has the rows of `firsts`, without inert steps.
pub(crate) fn is_stable(
    steps: Steps,
    class: &[u32],
    firsts: &[u32],
    merged: &Columns,
    has_inert_steps: bool,
    budget: &Budget,
) -> Result<bool, Limit> {
    if firsts.len() == class.len() {
        return Ok(true);
    }
    let inclusion = Inclusion::default();
    let fits = |set: &mut KeySet, state: u32, own: u32| {
        let offers = || steps.successors(state).map(|(label, to)| (label, class[to as usize]));
        if firsts[own as usize] == state || offers().eq(merged.successors(own)) {
            return true;
        }
        let keys = || offers().map(|(label, to)| key(label, to));
        let (mut set, inert) = (set.start(), key(Label::INTERNAL, own));
        let is_bottom = !keys().fold(false, |found, key| {
            set.insert(key);
            found | (has_inert_steps & (key == inert))
        });
        let row = merged.successors(own).map(|(label, to)| key(label, to));
        let (offered, required) = (set.len() - usize::from(!is_bottom), row.len());
        (!is_bottom || offered == required)
            && inclusion.shared(&mut set, keys(), own, row) == offered
    };
    let chunks = class.par_chunks(SHARED).enumerate();
    let verdicts = chunks.map_init(KeySet::default, |set, (index, chunk)| {
        budget.poll()?;
        Ok(chunk.iter().zip((index * SHARED) as u32..).all(|(&own, state)| fits(set, state, own)))
    });
    verdicts.try_reduce(|| true, |left, right| Ok(left && right))
}
