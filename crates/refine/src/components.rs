//! Strongly connected components, by Pearce's variant of Tarjan's search (IPL 116, 2016).
//!
//! One number per state serves as its index, its low link and at last its component.

use karri_lts::{Budget, Columns, Label, Limit, array};

use crate::steps::Steps;

/// The strongly connected components of the steps that were followed.
#[derive(Clone, Debug)]
pub struct Components {
    /// Per state. A followed step never leads to a higher number.
    pub component: Vec<u32>,
    pub count: usize,
}

/// A state on the path of the search.
struct Visit {
    state: u32,
    next_transition: u32,
    /// Its index when it was entered. It is a root if that is still its low link when it is left.
    index: u32,
}

pub fn components(
    rows: &Columns,
    follow: impl Fn(Label) -> bool,
    budget: &Budget,
) -> Result<Components, Limit> {
    search(Steps::of(rows), follow, budget)
}

pub(crate) fn search(
    rows: Steps,
    follow: impl Fn(Label) -> bool,
    budget: &Budget,
) -> Result<Components, Limit> {
    let states = rows.states();
    budget.afford(rows.bytes() + 20 * states)?;
    // Indices count up from 1 and are given back; components count down from the top.
    let mut low = array::zeroed::<u32>(states)?;
    let (mut last_index, mut next_component) = (0, u32::MAX);
    let mut path = array::with_capacity::<Visit>(states)?;
    let mut waiting = array::with_capacity::<u32>(states)?;
    let mut steps = 0u32;
    // Most steps lead to higher numbers, so from the end most targets are finished already.
    for root in (0..states as u32).rev() {
        if low[root as usize] != 0 {
            continue;
        }
        let mut enter = Some(root);
        loop {
            let mut visit = match enter.take() {
                Some(state) => {
                    last_index += 1;
                    low[state as usize] = last_index;
                    Visit {
                        state,
                        next_transition: rows.row(state).start as u32,
                        index: last_index,
                    }
                }
                None => match path.pop() {
                    Some(visit) => visit,
                    None => break,
                },
            };
            steps = steps.wrapping_add(1);
            if steps.is_multiple_of(1 << 18) {
                budget.poll()?;
            }
            let mut link = low[visit.state as usize];
            let rest = visit.next_transition as usize..rows.row(visit.state).end;
            for ((label, target), transition) in rows.read(rest.clone()).zip(rest) {
                let is_followed = follow(label);
                let other =
                    low[std::hint::select_unpredictable(is_followed, target, visit.state) as usize];
                if other == 0 {
                    (visit.next_transition, enter) = (transition as u32, Some(target));
                    break;
                }
                link = link.min(other);
            }
            low[visit.state as usize] = link;
            if enter.is_some() {
                path.push(visit);
            } else if link < visit.index {
                waiting.push(visit.state);
            } else {
                while let Some(member) = waiting.pop_if(|member| low[*member as usize] >= link) {
                    low[member as usize] = next_component;
                }
                low[visit.state as usize] = next_component;
                (last_index, next_component) = (link - 1, next_component - 1);
            }
        }
    }
    low.iter_mut().for_each(|number| *number = u32::MAX - *number);
    Ok(Components { component: low, count: (u32::MAX - next_component) as usize })
}
