//! Claims about what may follow the last state, by which two models differ.

use foldhash::HashMap;
use karri_lts::Label;

use super::{Game, Stop};
use crate::Claim;

impl Game<'_, '_> {
    pub(super) fn has_claimed_prospects(&mut self, state: u32) -> Result<bool, Stop> {
        Ok(match self.trace.claim() {
            Claim::Lacks { label, is_weak: false } => self.space.row(state, label)?.is_empty(),
            Claim::Lacks { label, is_weak: true } => !self.silently_finds(state, Some(label))?,
            Claim::Diverges(does) => self.silently_finds(state, None)? == does,
            _ => true,
        })
    }

    /// Whether internal steps lead to a step with this label or, without one, into a cycle.
    fn silently_finds(&mut self, start: u32, label: Option<Label>) -> Result<bool, Stop> {
        let (mut is_on_path, mut path, mut next) = (HashMap::default(), Vec::new(), Some(start));
        loop {
            match next.take().map(|state| (state, is_on_path.get(&state).copied())) {
                Some((_, Some(true))) if label.is_none() => return Ok(true),
                Some((state, None)) => {
                    self.spend()?;
                    if let Some(label) = label
                        && !self.space.row(state, label)?.is_empty()
                    {
                        return Ok(true);
                    }
                    is_on_path.insert(state, true);
                    path.push((state, self.space.row(state, Label::INTERNAL)?));
                }
                _ => {}
            }
            let Some((state, row)) = path.last_mut() else { return Ok(false) };
            match row.next() {
                Some(index) => next = Some(self.space.target(index)?),
                None => {
                    is_on_path.insert(*state, false);
                    path.pop();
                }
            }
        }
    }
}
