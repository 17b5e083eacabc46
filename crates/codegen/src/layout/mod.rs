//! Where each unit's place and variables are in a state.
//!
//! A state is a fixed part, then the codes of its *slots*. While it is worked on it is a *world*:
//! the words of the fixed part, then a word for each slot.
//!
//! - Places are digits of mixed-radix *groups*, so three units of five places take seven bits. A
//!   move knows its old and new place, and so changes a group by adding a constant.
//! - A variable of a finite sort is a field of the fixed part, and one of a coded sort is a slot.
//! - A numeral is both: a small field, and a *spill* slot for the rare value that does not fit.
//! - What is dead is zero, or [`ABSENT`].

mod numerals;
mod variables;

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use karri_data::{Domains, SortId, VariableId};
use karri_network::{Graph, Network, NodeId, Step, UnitId};

use crate::data::{Form, Representation};

/// A slot with no live variable.
pub const ABSENT: u64 = u64::MAX;
/// A one-word state must leave its top bit clear to be short.
const WORD_BITS: u64 = 63;
/// Groups index tables, so they stay within a byte unless one unit needs more.
const GROUP_VALUES: u64 = 256;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    pub word: usize,
    pub shift: u64,
    pub width: u64,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Digit {
    pub group: Field,
    pub weight: u64,
    pub radix: u64,
}

/// With both parts, the slot holds the value if the field is all ones.
#[derive(Clone, Copy, Debug, Default)]
pub struct Location {
    pub bits: Option<Field>,
    /// An index in [`Layout::slots`].
    pub slot: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
pub struct Slot {
    pub sort: SortId,
    pub form: Form,
    /// Whether it can be absent. A bit before its code then tells.
    pub optional: bool,
}

#[derive(Debug, Default)]
pub struct Layout {
    pub fixed_words: usize,
    /// How much of the last fixed word is used. The slots' codes start there.
    pub last_word_bits: u64,
    pub slots: Vec<Slot>,
    /// The slots from here on are spills.
    pub first_spill: usize,
    pub digits: SecondaryMap<UnitId, Digit>,
    pub locations: SecondaryMap<VariableId, Location>,
    /// The variables that are live at each place.
    pub stored: SecondaryMap<NodeId, BTreeSet<VariableId>>,
    /// The numbers of each unit and of its descendants.
    subtrees: SecondaryMap<UnitId, Range<u32>>,
    variables: SecondaryMap<UnitId, Vec<VariableId>>,
}

impl Field {
    pub fn mask(self) -> u64 {
        ((1 << self.width) - 1) << self.shift
    }

    #[inline]
    pub fn read(self, world: &[u64]) -> u64 {
        (world[self.word] & self.mask()) >> self.shift
    }
}

impl Digit {
    pub fn of(self, group: u64) -> usize {
        (group / self.weight % self.radix) as usize
    }

    /// What to add to the group's word to go from one place to another.
    pub fn step(self, from: usize, to: usize) -> u64 {
        (to as u64).wrapping_sub(from as u64).wrapping_mul(self.weight << self.group.shift)
    }
}

impl Layout {
    pub fn new(network: &Network, representation: &Representation, domains: &Domains) -> Self {
        let graph = &network.graph;
        let mut layout = Layout::default();
        for (unit, _) in graph.units.iter().rev() {
            let end = layout.subtrees[unit].end.max(unit.as_u32() + 1);
            layout.subtrees[unit] = unit.as_u32()..end;
            if let Some(parent) = graph.units[unit].parent {
                let outer = &mut layout.subtrees[graph.nodes[parent].unit];
                outer.end = outer.end.max(end);
            }
        }
        // Fields first name a block of bits, and later the word that the block is put in.
        let mut blocks = Vec::new();
        let lifetimes = lifetimes(graph);
        layout.group_places(network, &lifetimes, &mut blocks);
        layout.allocate_variables(network, representation, domains, &mut blocks);
        layout.fill_words(graph, &blocks);
        layout
    }

    pub fn world_words(&self) -> usize {
        self.fixed_words + self.slots.len()
    }

    /// Whether the second unit is the first, or one of its descendants.
    pub fn contains(&self, ancestor: UnitId, unit: UnitId) -> bool {
        self.subtrees[ancestor].contains(&unit.as_u32())
    }

    /// Which of its places a unit is at. An inactive one looks as if at its first.
    pub fn place_index(&self, unit: UnitId, world: &[u64]) -> usize {
        self.digits[unit].of(self.digits[unit].group.read(world))
    }

    #[inline]
    pub fn read(&self, variable: VariableId, world: &[u64]) -> u64 {
        let Location { bits, slot } = self.locations[variable];
        let held = slot.map(|slot| world[self.fixed_words + slot]).filter(|&word| word != ABSENT);
        held.or(bits.map(|field| field.read(world))).expect("the variable is stored")
    }

    /// All that the children of a composite and their descendants hold.
    pub fn below(&self, graph: &Graph, composite: NodeId) -> impl Iterator<Item = Location> {
        let units =
            graph.children(composite).iter().flat_map(|&child| self.subtrees[child].clone());
        units.map(UnitId::from_u32).flat_map(|unit| {
            let variables = self.variables[unit].iter().map(|&variable| self.locations[variable]);
            variables.chain([Location { bits: Some(self.digits[unit].group), slot: None }])
        })
    }

    /// Only units that end together share a group, so that ending them clears whole groups.
    fn group_places(
        &mut self,
        network: &Network,
        lifetimes: &SecondaryMap<UnitId, Option<NodeId>>,
        blocks: &mut Vec<u64>,
    ) {
        let mut groups = Vec::<(u64, Vec<UnitId>)>::new();
        // Equal radices pack well together, and it keeps the result easy to predict.
        let mut open = IndexMap::<(Option<NodeId>, u64), usize>::new();
        for unit in network.graph.units.keys() {
            let radix = network.places.of(unit).len().max(1) as u64;
            let key = (lifetimes[unit], if radix.is_power_of_two() { 2 } else { radix });
            let fitting = open.get(&key).copied().filter(|&g| groups[g].0 * radix <= GROUP_VALUES);
            let group = fitting.unwrap_or_else(|| {
                groups.push((1, Vec::new()));
                open.insert(key, groups.len() - 1);
                groups.len() - 1
            });
            self.digits[unit] = Digit { group: Field::default(), weight: groups[group].0, radix };
            groups[group].0 *= radix;
            groups[group].1.push(unit);
        }
        for (values, units) in groups {
            let width = u64::from(values.next_power_of_two().ilog2());
            for unit in units {
                self.digits[unit].group = Field { word: blocks.len(), shift: 0, width };
            }
            blocks.push(width);
        }
    }

    /// First fit, widest block first.
    fn fill_words(&mut self, graph: &Graph, blocks: &[u64]) {
        let mut order: Vec<usize> = (0..blocks.len()).collect();
        order.sort_by_key(|&block| std::cmp::Reverse(blocks[block]));
        let (mut used, mut positions) = (vec![0], vec![(0, 0); blocks.len()]);
        for block in order.into_iter().filter(|&block| blocks[block] > 0) {
            let fitting = used.iter().position(|&bits| bits + blocks[block] <= WORD_BITS);
            let word = fitting.unwrap_or(used.len());
            used.resize(used.len().max(word + 1), 0);
            positions[block] = (word, used[word]);
            used[word] += blocks[block];
        }
        (self.fixed_words, self.last_word_bits) = (used.len(), used[used.len() - 1]);
        let settle = |field: &mut Field| {
            let (word, shift) = positions[field.word];
            *field = Field { word, shift: shift + field.shift, width: field.width };
        };
        graph.units.keys().for_each(|unit| settle(&mut self.digits[unit].group));
        self.locations.values_mut().flat_map(|location| &mut location.bits).for_each(settle);
    }
}

/// For each unit, the nearest composite above it that can be left.
fn lifetimes(graph: &Graph) -> SecondaryMap<UnitId, Option<NodeId>> {
    let mut lifetimes = SecondaryMap::new();
    for (unit, description) in &graph.units {
        if let Some(parent) = description.parent {
            let can_end = matches!(graph.step(parent), step @ Step::Compose(_) if !step.successors().is_empty());
            lifetimes[unit] =
                if can_end { Some(parent) } else { lifetimes[graph.nodes[parent].unit] };
        }
    }
    lifetimes
}

/// The slots that a transition may change, in ascending order.
#[derive(Debug, Default)]
pub struct Written {
    pub coded: Vec<usize>,
    pub spills: Vec<usize>,
}

impl Written {
    pub fn set(&mut self, layout: &Layout, slots: impl Iterator<Item = usize>) {
        self.coded.clear();
        self.spills.clear();
        for slot in slots {
            if slot < layout.first_spill { &mut self.coded } else { &mut self.spills }.push(slot);
        }
    }
}
