//! Joins stretches that a flow has left in separate circuits.
//!
//! The rural postman's problem is NP-hard once the required arcs are not connected. The flow's
//! own arcs join most parts for nothing, and shortest paths from the initial state join the rest.

use karri_lts::{Limit, array};

use crate::Tree;
use crate::tour::Plan;

/// Union and find.
struct Parts(Vec<u32>);

impl Parts {
    fn root(&mut self, mut state: u32) -> u32 {
        while self.0[state as usize] != state {
            let above = self.0[self.0[state as usize] as usize];
            (self.0[state as usize], state) = (above, above);
        }
        state
    }

    /// Whether they were apart.
    fn join(&mut self, one: u32, other: u32) -> bool {
        let (one, other) = (self.root(one), self.root(other));
        self.0[one.max(other) as usize] = one.min(other);
        one != other
    }
}

/// Per transition, 1 if it is needed to connect all stretches with the initial state. `None` if
/// the plan is connected as it is.
pub fn links(plan: &Plan) -> Result<Option<Vec<u64>>, Limit> {
    let (rows, initial) = (plan.graph.rows(), plan.graph.initial_state());
    let mut parts = Parts(array::collect(0..rows.states() as u32)?);
    let mut starts_stretch = array::zeroed::<bool>(rows.states())?;
    for (from, to) in plan.stretches.ends() {
        starts_stretch[from as usize] = true;
        parts.join(from, to);
    }
    // A balanced part has no ending unless it has the initial state, so endings join nothing.
    let mut links = array::zeroed::<u64>(rows.transitions())?;
    for (((from, _, to), &times), link) in rows.iter().zip(&plan.repeats).zip(&mut links) {
        *link = u64::from(times > 0 && parts.join(from, to));
    }

    let (tree, mut is_connected) = (Tree::of(plan.graph)?, true);
    for &start in tree.order().iter().filter(|&&state| starts_stretch[state as usize]) {
        for (parent, step) in tree.way_back(start) {
            if parts.root(start) == parts.root(initial) {
                break;
            }
            links[step as usize] |= u64::from(parts.join(parent, start));
            is_connected = false;
        }
    }
    Ok((!is_connected).then_some(links))
}
