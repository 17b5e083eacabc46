//! The states that are shown, each under the one whose unfolding brought it.
//!
//! Invariants: every one of them has been expanded, and comes after its parent.

use std::collections::{HashMap, HashSet};

use karri_lts::Limit;

use super::atlas::{Atlas, Id};

/// The most states that a neighbourhood has, and that one unfolding adds.
const FEW: usize = 40;

#[derive(Clone, Default)]
pub(super) struct Part {
    states: Vec<Id>,
    parents: HashMap<Id, Option<Id>>,
}

impl Part {
    /// Just these states. Each is under one that leads to it, where the earlier ones allow.
    pub fn of(states: &[Id], atlas: &mut Atlas) -> Result<Self, Limit> {
        let (mut part, members) = (Part::default(), HashSet::<&Id>::from_iter(states));
        for &root in states {
            let mut next = part.states.len();
            part.add(root, None, atlas)?;
            while let Some(&state) = part.states.get(next) {
                for arrow in atlas.expand(state)?.iter().filter(|it| members.contains(&it.target)) {
                    part.add(arrow.target, Some(state), atlas)?;
                }
                next += 1;
            }
        }
        Ok(part)
    }

    /// A state, its successors, and as many more whole steps from it as are easy to read.
    pub fn around(centre: Id, atlas: &mut Atlas) -> Result<Self, Limit> {
        let (mut part, mut done) = (Part::default(), 1);
        part.add(centre, None, atlas)?;
        part.unfold(centre, atlas)?;
        loop {
            let rim = part.states[done..].to_vec();
            let beyond: HashSet<_> = rim.iter().flat_map(|&it| part.beyond(it, atlas)).collect();
            done = part.states.len();
            if beyond.is_empty() || done + beyond.len() > FEW {
                return Ok(part);
            }
            rim.iter().try_for_each(|&state| part.unfold(state, atlas))?;
        }
    }

    pub fn states(&self) -> &[Id] {
        &self.states
    }

    pub fn has(&self, state: Id) -> bool {
        self.parents.contains_key(&state)
    }

    /// The states that have some under them.
    pub fn unfolded(&self) -> HashSet<Id> {
        self.parents.values().flatten().copied().collect()
    }

    /// The targets of a state's transitions that are not shown.
    fn beyond(&self, state: Id, atlas: &Atlas) -> Vec<Id> {
        let targets = atlas.arrows(state).iter().map(|arrow| arrow.target);
        targets.filter(|&target| !self.has(target)).collect()
    }

    fn add(&mut self, state: Id, parent: Option<Id>, atlas: &mut Atlas) -> Result<(), Limit> {
        if !self.has(state) {
            atlas.expand(state)?;
            self.parents.insert(state, parent);
            self.states.push(state);
        }
        Ok(())
    }

    /// Adds states of which each leads to the next.
    pub fn add_path(&mut self, path: &[Id], atlas: &mut Atlas) -> Result<(), Limit> {
        let parents = [None].into_iter().chain(path.iter().copied().map(Some));
        path.iter().zip(parents).try_for_each(|(&state, parent)| self.add(state, parent, atlas))
    }

    /// Adds the next few successors of a state.
    pub fn unfold(&mut self, state: Id, atlas: &mut Atlas) -> Result<(), Limit> {
        let most = self.states.len() + FEW;
        for target in self.beyond(state, atlas) {
            if self.states.len() < most {
                self.add(target, Some(state), atlas)?;
            }
        }
        Ok(())
    }

    /// Removes all that is under a state.
    pub fn fold(&mut self, top: Id) {
        let parents = &mut self.parents;
        self.states.retain(|state| {
            let is_under = parents[state].is_some_and(|it| it == top || !parents.contains_key(&it));
            if is_under {
                parents.remove(state);
            }
            !is_under
        });
    }
}
