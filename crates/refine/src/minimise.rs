//! Minimisation, by the fastest of three algorithms that suits the graph.
//!
//! A graph without cycles takes one pass. Others are refined by signatures, and the result is
//! checked. Where signatures waste work, or the check fails, constellations finish.

use std::ops::Range;

use karri_lts::{Budget, Columns, Graph, Label, Limit, array};

use crate::layers::Layered;
use crate::merge::{Loops, merge_firsts};
use crate::signatures::{self, Refined};
use crate::stability::is_stable;
use crate::steps::{Packed, Steps};
use crate::{Partition, Quotient, acyclic, constellations};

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
    let budget = &budget.scaled_to(graph.transitions());
    let (names, initial, rows) = graph.into_parts();
    // Divergence is a loop with a label of its own, until the end.
    let (divergence, labels) = (Label::from_index(names.count()), names.count() + 1);
    let loops = match relation {
        _ if !rows.labels.contains(&Label::INTERNAL) => Loops::Keep,
        Bisimulation::Strong => Loops::Keep,
        Bisimulation::Branching => Loops::Drop,
        Bisimulation::DivBranching => Loops::Mark(divergence),
    };
    let (rows, class) = budget.in_pool(move || {
        let rows = Packed::new(rows, labels);
        let acyclic = acyclic::classify(rows.steps(), initial, loops != Loops::Keep, budget)?;
        if let Some((partition, firsts)) = acyclic {
            let merged = merge_firsts(rows.steps(), &partition, &firsts, budget)?;
            return Ok((merged, partition.class));
        }
        if loops != Loops::Keep {
            let layered = Layered::new({ rows }.steps(), loops, budget)?;
            return classes_of_layers(layered, labels, initial, loops, budget);
        }
        let number = |block, blocks| Partition::in_order(block, blocks, initial);
        classes(rows, None, budget, number).map(|(merged, partition)| (merged, partition.class))
    })?;
    Ok(Quotient { graph: Graph::new(names, 0, rows), class })
}

/// The rows of the classes, and the class of each state of the layers' source.
fn classes_of_layers(
    Layered { rows, mut state, wide_layers }: Layered,
    labels: usize,
    initial: u32,
    loops: Loops,
    budget: &Budget,
) -> Result<(Columns, Vec<u32>), Limit> {
    let number_by_source = |mut block: Vec<u32>, blocks| {
        let of_source = array::collect(state.iter().map(|&state| block[state as usize]))?;
        let Partition { class, count } = Partition::in_order(of_source, blocks, initial)?;
        state.iter().zip(class).for_each(|(&state, class)| block[state as usize] = class);
        Ok(Partition { class: block, count })
    };
    let (mut merged, partition) =
        classes(Packed::new(rows, labels), Some(&wide_layers), budget, number_by_source)?;
    state.iter_mut().for_each(|state| *state = partition.class[*state as usize]);
    if let Loops::Mark(divergence) = loops {
        let marks = merged.labels.iter_mut().filter(|label| **label == divergence);
        marks.for_each(|label| *label = Label::INTERNAL);
    }
    Ok((merged, state))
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
    let steps = rows.steps();
    let Refined { block, blocks, is_finished } = signatures::refine(steps, layers, budget)?;
    let mut partition = number(block, blocks)?;
    if is_finished {
        // Internal steps lead down, so the first state of a class has no inert one.
        let firsts = partition.firsts()?;
        let merged = merge_firsts(steps, &partition, &firsts, budget)?;
        if is_stable(steps, &partition.class, &firsts, &merged, has_inert_steps, budget)? {
            return Ok((merged, partition));
        }
    }
    let rows = rows.unpack()?;
    constellations::refine(&rows, has_inert_steps, &mut partition.class, partition.count, budget)?;
    let partition = number(partition.class, rows.states())?;
    Ok((merge_firsts(Steps::of(&rows), &partition, &partition.firsts()?, budget)?, partition))
}
