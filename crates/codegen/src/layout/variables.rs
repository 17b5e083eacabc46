//! Bits and slots for variables. Those of a unit that are never live together share them.

use std::ops::Range;

use cranelift_entity::SecondaryMap;
use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use indexmap::IndexMap;
use karri_data::{Domains, VariableId};
use karri_network::{Network, NodeId, UnitId};

use super::{Field, Layout, Location, Slot, WORD_BITS, numerals};
use crate::data::{Form, Representation};

impl Layout {
    pub(super) fn allocate_variables(
        &mut self,
        network: &Network,
        representation: &Representation,
        domains: &Domains,
        blocks: &mut Vec<u64>,
    ) {
        let graph = &network.graph;
        let mut places_of = IndexMap::<VariableId, Vec<NodeId>>::new();
        for &place in graph.units.keys().flat_map(|unit| network.places.of(unit)) {
            self.stored[place] = network.liveness.stored(graph, place);
            self.stored[place]
                .iter()
                .for_each(|&live| places_of.entry(live).or_default().push(place));
        }
        places_of
            .keys()
            .for_each(|&variable| self.variables[graph.variables[variable].unit].push(variable));
        let form = |variable: VariableId| representation.form(graph.variables[variable].sort);

        let numeral_widths = numerals::widths(network, domains);
        for unit in graph.units.keys() {
            let (first_block, mut bits) = (blocks.len(), Occupancy::default());
            for variable in self.variables[unit].clone() {
                let width = match form(variable) {
                    Form::Packed { width } => width,
                    Form::Numeral => numeral_widths[variable],
                    Form::Coded => continue,
                };
                let starts = (0..).filter(|start| start % WORD_BITS + width <= WORD_BITS);
                let ranges = starts.map(|start| start as usize..(start + width) as usize);
                let start = bits.take(&places_of[&variable], ranges) as u64;
                let (word, shift) = (first_block + (start / WORD_BITS) as usize, start % WORD_BITS);
                blocks.resize(blocks.len().max(word + 1), 0);
                blocks[word] = blocks[word].max(shift + width);
                self.locations[variable].bits = Some(Field { word, shift, width });
            }
        }

        // Spills come last, where their absence is a run of zeros that the state leaves out.
        for wanted in [Form::Coded, Form::Numeral] {
            self.first_spill = self.slots.len();
            for unit in graph.units.keys() {
                let (first, mut slots) = (self.slots.len(), Occupancy::default());
                for variable in
                    self.variables[unit].clone().into_iter().filter(|&v| form(v) == wanted)
                {
                    let sort = graph.variables[variable].sort;
                    let suits = |at: &usize| {
                        self.slots.get(first + at).is_none_or(|slot| slot.sort == sort)
                    };
                    let ranges = (0..).filter(suits).map(|at| at..at + 1);
                    let slot = first + slots.take(&places_of[&variable], ranges);
                    if slot == self.slots.len() {
                        self.slots.push(Slot { sort, form: wanted, optional: true });
                    }
                    self.locations[variable].slot = Some(slot);
                }
            }
        }
        self.find_permanent_slots(network);
    }

    fn find_permanent_slots(&mut self, network: &Network) {
        let graph = &network.graph;
        let mut always_active = SecondaryMap::<UnitId, bool>::new();
        let mut uses = vec![0; self.slots.len()];
        for (unit, description) in &graph.units {
            let parent = description.parent.map(|composite| graph.nodes[composite].unit);
            always_active[unit] =
                parent.is_none_or(|parent| always_active[parent] && self.digits[parent].radix == 1);
            let places = network.places.of(unit);
            for &variable in places.iter().flat_map(|&place| &self.stored[place]) {
                if let Location { bits: None, slot: Some(slot) } = self.locations[variable] {
                    uses[slot] += 1;
                    self.slots[slot].optional = !always_active[unit] || uses[slot] < places.len();
                }
            }
        }
    }
}

/// Per place of one unit, the bits or slots that its variables hold so far.
#[derive(Default)]
struct Occupancy(HashMap<NodeId, FixedBitSet>);

impl Occupancy {
    /// Takes the first of some ranges that is free at all these places, and gives its start.
    fn take(&mut self, places: &[NodeId], mut ranges: impl Iterator<Item = Range<usize>>) -> usize {
        let mut taken = FixedBitSet::new();
        places.iter().filter_map(|place| self.0.get(place)).for_each(|own| taken.union_with(own));
        let free = ranges.find(|range| !range.clone().any(|at| taken.contains(at)));
        let free = free.expect("the ranges have no end");
        for &place in places {
            self.0.entry(place).or_default().extend(free.clone());
        }
        free.start
    }
}
