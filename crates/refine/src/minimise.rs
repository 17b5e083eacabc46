//! Minimisation: refine by signatures, merge the classes, and check the result.

use std::ops::Range;

use karri_lts::{Budget, Columns, Graph, Label, Limit, array};

use crate::layers::Layered;
use crate::merge::{Loops, merge_rows};
use crate::signatures::{self, Refined};
use crate::stability::is_stable;
use crate::steps::{Packed, Steps};
use crate::{Partition, Quotient, constellations};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bisimulation {
    Strong,
    Branching,
    /// Branching, with explicit divergence.
    DivBranching,
}

/// The quotient of all states, reachable or not.
///
/// The initial state's class is 0, and the others are in the order of their first states.
pub fn minimise(graph: Graph, relation: Bisimulation, budget: &Budget) -> Result<Quotient, Limit> {
    let (names, initial, rows) = graph.into_parts();
    // Divergence is a loop with a label of its own, until the end.
    let (divergence, labels) = (Label::from_index(names.count()), names.count() + 1);
    let (rows, class) = budget.in_pool(move || {
        if relation == Bisimulation::Strong || !rows.labels.contains(&Label::INTERNAL) {
            let (merged, partition) =
                classes(Packed::new(rows, labels), None, budget, |block, blocks| {
                    Partition::in_order(block, blocks, initial)
                })?;
            return Ok((merged, partition.class));
        }
        let is_blind = relation == Bisimulation::Branching;
        let loops = if is_blind { Loops::Drop } else { Loops::Mark(divergence) };
        let Layered { rows, mut state, wide_layers } =
            Layered::new(Packed::new(rows, labels).steps(), loops, budget)?;
        let rows = Packed::new(rows, labels);
        let (mut merged, partition) =
            classes(rows, Some(&wide_layers), budget, |mut block, blocks| {
                let of_source = array::collect(state.iter().map(|&state| block[state as usize]))?;
                let Partition { class, count } = Partition::in_order(of_source, blocks, initial)?;
                state.iter().zip(class).for_each(|(&state, class)| block[state as usize] = class);
                Ok(Partition { class: block, count })
            })?;
        state.iter_mut().for_each(|state| *state = partition.class[*state as usize]);
        if !is_blind {
            let marks = merged.labels.iter_mut().filter(|label| **label == divergence);
            marks.for_each(|label| *label = Label::INTERNAL);
        }
        Ok((merged, state))
    })?;
    Ok(Quotient { graph: Graph::new(names, 0, rows), class })
}

/// The rows of the classes, and the partition that `number` makes of blocks and a bound on them.
///
/// Internal steps can be inert if there are layers.
fn classes(
    rows: Packed,
    layers: Option<&[Range<u32>]>,
    budget: &Budget,
    number: impl Fn(Vec<u32>, usize) -> Result<Partition, Limit>,
) -> Result<(Columns, Partition), Limit> {
    let has_inert_steps = layers.is_some();
    let loops = if has_inert_steps { Loops::Drop } else { Loops::Keep };
    // Internal steps lead down, so the first state of a class has no inert one.
    let merge = |steps: Steps, Partition { class, count }: &Partition, firsts: &[u32]| {
        let first = |number: u32| std::slice::from_ref(&firsts[number as usize]);
        merge_rows(steps, class, *count, first, loops, budget)
    };
    let steps = rows.steps();
    let Refined { block, blocks, is_finished } = signatures::refine(steps, layers, budget)?;
    let mut partition = number(block, blocks)?;
    if is_finished {
        let firsts = partition.firsts()?;
        let merged = merge(steps, &partition, &firsts)?;
        if is_stable(steps, &partition.class, &firsts, &merged, has_inert_steps, budget)? {
            return Ok((merged, partition));
        }
    }
    let rows = rows.unpack()?;
    constellations::refine(&rows, has_inert_steps, &mut partition.class, partition.count, budget)?;
    let partition = number(partition.class, rows.states())?;
    Ok((merge(Steps::of(&rows), &partition, &partition.firsts()?)?, partition))
}
