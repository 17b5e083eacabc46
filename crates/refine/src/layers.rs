//! Prepares a graph for branching bisimulation: no internal cycle, and internal steps lead down.
//!
//! The states of an internal cycle are equivalent, so each cycle becomes one state. States are
//! then numbered by the length of their longest internal path. Those of one length, a *layer*,
//! have no internal step between them, so threads can share a layer.

use std::hint::select_unpredictable;
use std::ops::Range;

use karri_lts::{Budget, Columns, Label, Limit, array};

use crate::merge::{Loops, merge_all};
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
        let depths = depths(source, &cycles)?;
        budget.poll()?;
        let layers = depths.iter().max().map_or(0, |&depth| depth as usize + 1);
        let mut groups = array::Groups::count(layers, depths.iter().copied())?;
        // Within a layer the source's order stays, as neighbours there have neighbours for targets.
        let (mut numbers, mut is_numbered) = (depths, array::zeroed::<bool>(count)?);
        let mut state = cycles.class;
        for cycle in &mut state {
            let number = &mut numbers[*cycle as usize];
            if !std::mem::replace(&mut is_numbered[*cycle as usize], true) {
                *number = groups.place(*number) as u32;
            }
            *cycle = *number;
        }
        drop((numbers, is_numbered));
        let wide_layers = (groups.into_starts().windows(2).map(|pair| pair[0]..pair[1]))
            .filter(|layer| layer.len() >= crate::SHARED)
            .collect();
        let partition = Partition { class: state, count };
        let rows = merge_all(source, &partition, loops, budget)?;
        Ok(Layered { rows, state: partition.class, wide_layers })
    }
}

/// Per cycle, the length of its longest path of internal steps to other cycles.
fn depths(source: Steps, cycles: &Partition) -> Result<Vec<u32>, Limit> {
    let (members, mut depths) = (cycles.members()?, array::zeroed::<u32>(cycles.count)?);
    let in_order = members.all();
    for (position, &state) in in_order.iter().enumerate() {
        source.prefetch(in_order, position, |target| array::prefetch(&cycles.class, target));
        let cycle = cycles.class[state as usize];
        let mut depth = depths[cycle as usize];
        for (label, target) in source.successors(state) {
            let below = select_unpredictable(
                label == Label::INTERNAL,
                cycles.class[target as usize],
                cycle,
            );
            depth = depth.max(depths[below as usize] + u32::from(below != cycle));
        }
        depths[cycle as usize] = depth;
    }
    Ok(depths)
}
