//! Where each unit's place and variables are in a state.
//!
//! A state is a fixed part, then the codes of its *slots*. While it is worked on it is a *world*:
//! the words of the fixed part, then a word for each slot.
//!
//! - Places are digits of mixed-radix *groups*, so three units of five places take seven bits. A
//!   move knows its old and new place, and so changes a group by adding a constant.
//! - Variables of a unit that are never live together share bits, or a slot. What is dead is zero,
//!   or [`ABSENT`].

use std::collections::BTreeSet;
use std::ops::Range;

use cranelift_entity::SecondaryMap;
use indexmap::IndexMap;
use karri_data::{SortId, VariableId};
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

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Location {
    Bits(Field),
    /// An index in [`Layout::slots`].
    Slot(usize),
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
    pub digits: SecondaryMap<UnitId, Digit>,
    pub locations: SecondaryMap<VariableId, Option<Location>>,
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
    pub fn new(network: &Network, representation: &Representation) -> Self {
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
        for unit in graph.units.keys() {
            layout.allocate_variables(network, representation, unit, &mut blocks);
        }
        layout.find_optional_slots(network);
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

    pub fn location(&self, variable: VariableId) -> Location {
        self.locations[variable].expect("a variable that is read from a state is stored in it")
    }

    pub fn read(&self, variable: VariableId, world: &[u64]) -> u64 {
        match self.location(variable) {
            Location::Bits(field) => field.read(world),
            Location::Slot(slot) => world[self.fixed_words + slot],
        }
    }

    /// All that the children of a composite and their descendants hold.
    pub fn below(&self, graph: &Graph, composite: NodeId) -> impl Iterator<Item = Location> {
        let units =
            graph.children(composite).iter().flat_map(|&child| self.subtrees[child].clone());
        units.map(UnitId::from_u32).flat_map(|unit| {
            let variables = self.variables[unit].iter().map(|&variable| self.location(variable));
            variables.chain([Location::Bits(self.digits[unit].group)])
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

    fn allocate_variables(
        &mut self,
        network: &Network,
        representation: &Representation,
        unit: UnitId,
        blocks: &mut Vec<u64>,
    ) {
        let mut places_of = IndexMap::<VariableId, Vec<NodeId>>::new();
        for &place in network.places.of(unit) {
            self.stored[place] = network.liveness.stored(&network.graph, place);
            self.stored[place]
                .iter()
                .for_each(|&live| places_of.entry(live).or_default().push(place));
        }
        let (first_block, first_slot) = (blocks.len(), self.slots.len());
        for (variable, places) in places_of {
            let together = places.iter().flat_map(|&place| &self.stored[place]);
            let together: BTreeSet<_> = together.collect();
            let taken: Vec<Location> =
                together.into_iter().filter_map(|&v| self.locations[v]).collect();
            let sort = network.graph.variables[variable].sort;
            self.locations[variable] = Some(match representation.form(sort) {
                Form::Packed { width } => {
                    Location::Bits(free_bits(width, &taken, first_block, blocks))
                }
                form => {
                    let is_free = |&slot: &usize| {
                        self.slots[slot].sort == sort && !taken.contains(&Location::Slot(slot))
                    };
                    Location::Slot((first_slot..self.slots.len()).find(is_free).unwrap_or_else(
                        || {
                            self.slots.push(Slot { sort, form, optional: false });
                            self.slots.len() - 1
                        },
                    ))
                }
            });
            self.variables[unit].push(variable);
        }
    }

    fn find_optional_slots(&mut self, network: &Network) {
        let graph = &network.graph;
        let mut always_active = SecondaryMap::<UnitId, bool>::new();
        let mut uses = vec![0; self.slots.len()];
        for (unit, description) in &graph.units {
            let parent = description.parent.map(|composite| graph.nodes[composite].unit);
            always_active[unit] =
                parent.is_none_or(|parent| always_active[parent] && self.digits[parent].radix == 1);
            let places = network.places.of(unit);
            for &variable in places.iter().flat_map(|&place| &self.stored[place]) {
                if let Some(Location::Slot(slot)) = self.locations[variable] {
                    uses[slot] += 1;
                    self.slots[slot].optional = !always_active[unit] || uses[slot] < places.len();
                }
            }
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
        for location in self.locations.values_mut() {
            if let Some(Location::Bits(field)) = location {
                settle(field);
            }
        }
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

/// The lowest run of bits in a unit's blocks that overlaps nothing in `taken`.
fn free_bits(width: u64, taken: &[Location], first_block: usize, blocks: &mut Vec<u64>) -> Field {
    let mut field = Field { word: first_block, shift: 0, width };
    let clash = |field: Field| {
        taken.iter().find_map(|location| match *location {
            Location::Bits(other)
                if other.word == field.word && other.mask() & field.mask() != 0 =>
            {
                Some(other)
            }
            _ => None,
        })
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
