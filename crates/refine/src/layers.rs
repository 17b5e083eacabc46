//! Prepares a graph for branching bisimulation: no internal cycle, and internal steps lead down.
//!
//! The states of an internal cycle are equivalent, so each cycle becomes one state. States are
//! then numbered by the length of their longest internal path. Those of one length, a *layer*,
//! have no internal step between them, so threads can share a layer.

use std::ops::Range;

use karri_lts::{Budget, Columns, Label, Limit, array};

use crate::merge::{Loops, merge_rows};
use crate::steps::Steps;
use crate::{Components, Partition, components};

pub(crate) struct Layered {
    pub rows: Columns,
    /// Per state of the source, its state here.
    pub state: Vec<u32>,
    /// The layers that are worth sharing, in order.
    pub wide_layers: Vec<Range<u32>>,
}

impl Layered {
    pub fn new(source: Steps, loops: Loops, budget: &Budget) -> Result<Self, Limit> {
        let Components { component, count } =
            components::search(source, |label| label == Label::INTERNAL, budget)?;
        let cycles = Partition { class: component, count };
        let members = cycles.members()?;
        let mut depths = array::zeroed::<u32>(count)?;
        for cycle in 0..count as u32 {
            let steps = members.get(cycle).iter().flat_map(|&state| source.successors(state));
            depths[cycle as usize] = steps.fold(0, |depth, (label, target)| {
                let below = cycles.class[target as usize];
                let counts = (label == Label::INTERNAL) & (below != cycle);
                depth.max(u32::from(counts) * (depths[below as usize] + 1))
            });
        }
        budget.poll()?;
        let layers = depths.iter().max().map_or(0, |&depth| depth as usize + 1);
        let mut groups = array::Groups::count(layers, depths.iter().copied())?;
        let (mut numbers, mut cycle_at) = (depths, array::zeroed::<u32>(count)?);
        // Components were found from the last state back, so this keeps most of the source's order.
        for (cycle, number) in numbers.iter_mut().enumerate().rev() {
            *number = groups.place(*number) as u32;
            cycle_at[*number as usize] = cycle as u32;
        }
        let wide_layers = (groups.into_starts().windows(2).map(|pair| pair[0]..pair[1]))
            .filter(|layer| layer.len() >= crate::SHARED)
            .collect();
        let mut state = cycles.class;
        state.iter_mut().for_each(|cycle| *cycle = numbers[*cycle as usize]);
        drop(numbers);
        let members = |number: u32| members.get(cycle_at[number as usize]);
        let rows = merge_rows(source, &state, count, members, loops, budget)?;
        Ok(Layered { rows, state, wide_layers })
    }
}
