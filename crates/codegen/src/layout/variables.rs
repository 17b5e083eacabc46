//! Bits and slots for variables. Those of a unit that are never live together share them.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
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
        let taken = |layout: &Layout, variable: VariableId| -> Vec<Location> {
            let together = places_of[&variable].iter().flat_map(|&place| &layout.stored[place]);
            together
                .collect::<BTreeSet<_>>()
                .into_iter()
                .map(|&other| layout.locations[other])
                .collect()
        };
        let form = |variable: VariableId| representation.form(graph.variables[variable].sort);

        let numeral_widths = numerals::widths(network, domains);
        for unit in graph.units.keys() {
            let first_block = blocks.len();
            for variable in self.variables[unit].clone() {
                let width = match form(variable) {
                    Form::Packed { width } => width,
                    Form::Numeral => numeral_widths[variable],
                    Form::Coded => continue,
                };
                let field = free_bits(width, &taken(self, variable), first_block, blocks);
                self.locations[variable].bits = Some(field);
            }
        }

        // Spills come last, where their absence is a run of zeros that the state leaves out.
        for wanted in [Form::Coded, Form::Numeral] {
            self.first_spill = self.slots.len();
            for unit in graph.units.keys() {
                let first = self.slots.len();
                for variable in
                    self.variables[unit].clone().into_iter().filter(|&v| form(v) == wanted)
                {
                    let (sort, taken) = (graph.variables[variable].sort, taken(self, variable));
                    let is_free = |&slot: &usize| {
                        self.slots[slot].sort == sort
                            && taken.iter().all(|other| other.slot != Some(slot))
                    };
                    let slot = (first..self.slots.len()).find(is_free).unwrap_or_else(|| {
                        self.slots.push(Slot { sort, form: wanted, optional: true });
                        self.slots.len() - 1
                    });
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

/// The lowest run of bits in a unit's blocks that overlaps nothing in `taken`.
fn free_bits(width: u64, taken: &[Location], first_block: usize, blocks: &mut Vec<u64>) -> Field {
    let mut field = Field { word: first_block, shift: 0, width };
    let clash = |field: Field| {
        let mut others = taken.iter().filter_map(|location| location.bits);
        others.find(|other| other.word == field.word && other.mask() & field.mask() != 0)
    };
    while let Some(other) = clash(field) {
        field.shift = other.shift + other.width;
        if field.shift + width > WORD_BITS {
            field = Field { word: field.word + 1, shift: 0, width };
        }
    }
    blocks.resize(blocks.len().max(field.word + 1), 0);
    blocks[field.word] = blocks[field.word].max(field.shift + width);
    field
}
