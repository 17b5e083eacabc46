//! The graph whose steps are some internal steps and then a visible one.
//!
//! Only the states that it reaches are saturated. Its size can still be quadratic.

use karri_lts::{Budget, Columns, Graph, Label, Limit, array};

use crate::closure::{Closure, Padding, Question};
use crate::rows::{NONE, Ranks, sorted_by};
use crate::sets::EMPTY;

#[derive(Clone, Copy, PartialEq)]
pub enum Targets {
    All,
    /// Not those that internal steps reach from another target with the same label. That one
    /// simulates them, so safety and weak traces are kept.
    Earliest,
}

/// The saturated graph, and each state's number in it or [`NONE`]. The source must have no
/// internal cycle.
pub fn saturate(
    graph: Graph,
    targets: Targets,
    budget: &Budget,
) -> Result<(Graph, Vec<u32>), Limit> {
    let (names, initial, rows) = graph.into_parts();
    let padding = if targets == Targets::All { Padding::Before } else { Padding::BeforeAndAfter };
    let mut closure = Closure::of_states(&rows, padding, 12 * rows.states(), budget)?;
    let state_of_block = sorted_by(&closure.block, rows.states())?;
    let ranks = Ranks::new(&rows);
    let mut image = array::collect(std::iter::repeat_n(NONE, rows.states()))?;
    image[initial as usize] = 0;
    let (mut queue, mut offers, mut result) = (vec![initial], Vec::new(), Columns::default());
    while let Some(&state) = queue.get(result.states()) {
        let map = closure.answer(Question::Offers, state)?;
        closure.sets.list(map, &mut offers);
        offers.sort_unstable_by_key(|&(index, _)| ranks.of(Label::from_index(index as usize)));
        for (index, blocks) in offers.drain(..) {
            let (mut covered, mut from) = (EMPTY, 0);
            while let Some(block) = closure.sets.first_outside(blocks, covered, from) {
                let target = state_of_block[block as usize];
                if image[target as usize] == NONE {
                    image[target as usize] = queue.len() as u32;
                    queue.push(target);
                }
                result.push(Label::from_index(index as usize), image[target as usize]);
                if targets == Targets::Earliest {
                    covered = closure.cover(covered, target)?;
                }
                from = block + 1;
            }
        }
        result.end_row()?;
        budget.poll()?;
        // The result is about to be copied.
        budget.afford(4 * rows.bytes() + closure.sets.bytes() + 2 * result.bytes())?;
    }
    Ok((Graph::new(names, 0, result), image))
}
