//! States that lie too deep for a number, in a layout file. Each is named by the way to it.

use std::collections::{HashMap, HashSet};

use karri_draw::{Detour, Drawing, Saved};
use karri_lts::Limit;

use super::atlas::{Atlas, Id};

/// No search numbers so many states, and no reader meets so many.
const LEAST_KEY: u32 = 1 << 31;

pub(crate) const LOST_WAY: &str = "the way to a state with a star is gone";

/// The states that were found for the keys which a layout gives to those without a number.
#[derive(Default)]
pub(crate) struct Deep {
    found: HashMap<u32, Id>,
}

impl Deep {
    /// Follows the way to the state with this key. `numbered` finds a state by its number.
    pub fn find<Error: From<Limit>>(
        &mut self,
        (key, way): (u32, &Detour),
        atlas: &mut Atlas,
        numbered: impl FnOnce(&mut Atlas, u32) -> Result<Option<Id>, Error>,
    ) -> Result<Option<Id>, Error> {
        let start = match self.found.get(&way.from) {
            None if way.from < LEAST_KEY => numbered(atlas, way.from)?,
            start => start.copied(),
        };
        let Some(mut state) = start else { return Ok(None) };
        for &choice in &way.choices {
            let Some(&arrow) = atlas.expand(state)?.get(choice as usize) else { return Ok(None) };
            state = arrow.target;
        }
        self.found.insert(key, state);
        Ok(Some(state))
    }

    /// The layout, with the keys that its deep states have now, and without those not found.
    pub fn rekeyed(&self, saved: &Saved, atlas: &Atlas) -> Saved {
        let deep = saved.states.iter().filter(|state| state.way.is_some());
        let deep: HashSet<u32> = deep.map(|state| state.number).collect();
        let rekey = |key: &mut u32| {
            let found = self.found.get(key).map(|&state| *key = atlas.key(state));
            found.is_some() || !deep.contains(key)
        };
        let mut saved = saved.clone();
        saved.states.retain_mut(|state| rekey(&mut state.number));
        if let Some(arrows) = &mut saved.arrows {
            arrows.retain_mut(|arrow| rekey(&mut arrow.from) && rekey(&mut arrow.to));
        }
        saved
    }
}

impl Atlas<'_> {
    /// A drawing knows a state by a number. One that has none takes one from the top.
    pub fn key(&self, state: Id) -> u32 {
        self.number(state).unwrap_or(u32::MAX - state)
    }

    /// The text of a layout file, for a drawing of some of these states.
    pub fn layout_file(&self, drawing: &Drawing) -> String {
        let (mut saved, mut earlier) = (drawing.saved(), HashSet::new());
        let states = saved.states.iter_mut().zip(&drawing.figure.states);
        for (state, _) in states.filter(|(_, drawn)| drawn.name.is_some()) {
            let id = u32::MAX - state.number;
            state.way = Some(self.detour(id, &earlier));
            earlier.insert(id);
        }
        saved.to_text()
    }

    /// Back along the steps that first met each state, to one that has a number or is `listed`.
    fn detour(&self, mut state: Id, listed: &HashSet<Id>) -> Detour {
        let mut choices = Vec::new();
        let from = loop {
            if listed.contains(&state) {
                break u32::MAX - state;
            }
            match (self.number(state), self.entry(state)) {
                (None, Some((source, choice))) => {
                    choices.push(choice);
                    state = source;
                }
                _ => break self.key(state),
            }
        };
        choices.reverse();
        Detour { from, choices }
    }
}
