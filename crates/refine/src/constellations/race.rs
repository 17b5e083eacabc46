//! Divides a block into the states that reach a *goal* by inert steps and those that avoid all
//! goals, in time proportional to the lighter of the two parts.
//!
//! Both parts are searched backwards, from the goals and from the bottom states that are none. A
//! state is charged to its side when found, before any work on it, and the side that was charged
//! less goes next. So the first to finish is the lighter, and the other did no more work.
//!
//! The avoiding side is also charged for a goal whose inert steps all lead into that side. But the
//! split makes such a goal a bottom state, so that happens to it once.

use karri_lts::{Limit, array};

use super::blocks::Blocks;
use super::bundles::Bundles;

/// In place of a count, for a state that is known to reach a goal.
const REACHES: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Side {
    Reaching,
    Avoiding,
}

pub(super) struct Race {
    /// Per state, how many of its inert steps lead to the avoiding side. Zero between races.
    avoiding_steps: Vec<u32>,
    counted: Vec<u32>,
    reaching: Vec<u32>,
    avoiding: Vec<u32>,
}

impl Race {
    pub(super) const BYTES_PER_STATE: usize = 16;

    pub(super) fn new(states: usize) -> Result<Self, Limit> {
        Ok(Race {
            avoiding_steps: array::zeroed(states)?,
            counted: Vec::new(),
            reaching: Vec::new(),
            avoiding: Vec::new(),
        })
    }

    /// Puts the lighter part of `block` in `part`, and says which it is. `goals` may repeat states,
    /// `other_bottom` may not, and `is_goal` may take as long as its state has transitions.
    pub(super) fn run(
        &mut self,
        (blocks, bundles): (&Blocks, &Bundles),
        block: u32,
        mut goals: impl Iterator<Item = u32>,
        mut other_bottom: impl Iterator<Item = u32>,
        is_goal: impl Fn(u32) -> bool,
        part: &mut Vec<u32>,
    ) -> Side {
        let Race { avoiding_steps, counted, reaching, avoiding } = self;
        let inert_predecessors = |state| {
            bundles.home_predecessors(state).filter(move |&source| blocks.of(source) == block)
        };
        let (mut reaching_charge, mut avoiding_charge) = (0, 0);
        let (mut reaching_done, mut avoiding_done, mut confirmed) = (0, 0, 0);
        let side = loop {
            if reaching_charge < avoiding_charge {
                let next = reaching.get(reaching_done).copied();
                let mut find = |state: u32| {
                    if std::mem::replace(&mut avoiding_steps[state as usize], REACHES) != REACHES {
                        reaching.push(state);
                        reaching_charge += bundles.weight(state);
                    }
                };
                if let Some(state) = next {
                    reaching_done += 1;
                    inert_predecessors(state).for_each(find);
                } else if let Some(goal) = goals.next() {
                    find(goal);
                    reaching_charge += 1;
                } else {
                    break Side::Reaching;
                }
            } else if let Some(&state) = avoiding.get(avoiding_done) {
                avoiding_done += 1;
                if !blocks.is_bottom(state) && is_goal(state) {
                    continue;
                }
                avoiding[confirmed] = state;
                confirmed += 1;
                for source in inert_predecessors(state) {
                    let steps = &mut avoiding_steps[source as usize];
                    if *steps == REACHES {
                        continue;
                    }
                    if *steps == 0 {
                        counted.push(source);
                    }
                    *steps += 1;
                    if *steps == blocks.inert_steps(source) {
                        avoiding.push(source);
                        avoiding_charge += bundles.weight(source);
                    }
                }
            } else if let Some(state) = other_bottom.next() {
                avoiding.push(state);
                avoiding_charge += bundles.weight(state);
            } else {
                break Side::Avoiding;
            }
        };
        counted.iter().chain(&*reaching).for_each(|&state| avoiding_steps[state as usize] = 0);
        avoiding.truncate(confirmed);
        std::mem::swap(part, if side == Side::Reaching { reaching } else { avoiding });
        [counted, reaching, avoiding].into_iter().for_each(Vec::clear);
        side
    }
}
