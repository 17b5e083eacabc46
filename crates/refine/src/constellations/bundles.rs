//! The transitions, in *bundles*: those with one source, one label and one target constellation.
//!
//! A bundle only counts its transitions; each of those, listed under its target, names its bundle.
//! A state's *home* bundle holds its internal steps into its own constellation, which are exempt
//! from stability. States that are alone in their blocks have no bundles, or stale ones.
//!
//! Invariant: a state owns as many numbers as it has transitions, and a bundle of `size`
//! transitions owns `size` of them from its own on. So a bundle can be cut in two in place, and a
//! state's bundles are found by hopping.

use std::iter::from_fn;
use std::ops::Range;

use karri_lts::{Budget, Columns, Limit, array};

use super::LOOKAHEAD;
use super::blocks::Blocks;

const INTERNAL: u32 = 0;
/// In place of a label, for a home bundle.
const HOME: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Bundle {
    source: u32,
    label: u32,
    size: u32,
    /// How many of its transitions enter the block whose turn it is. After the cutting, this stays
    /// above zero only in an arrival that left nothing behind, until that is dealt with.
    arrived: u32,
}

// SAFETY: all of its fields are integers.
unsafe impl bytemuck::Zeroable for Bundle {}

pub(super) struct Bundles {
    bundles: Vec<Bundle>,
    /// Per state, its first number; then the end. They begin at 1, as lists have no item 0.
    starts: Vec<u32>,
    /// The bundle of each transition, by target.
    incoming: Vec<u32>,
    incoming_starts: Vec<u32>,
    has_homes: bool,
}

impl Bundles {
    pub(super) fn bytes(states: usize, transitions: usize) -> usize {
        8 * states + (4 + size_of::<Bundle>()) * transitions
    }

    /// The bundles for one constellation of all states.
    pub(super) fn new(
        rows: &Columns,
        has_homes: bool,
        blocks: &Blocks,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let states = 0..rows.states() as u32;
        let row = |state| if blocks.is_alone(state) { 0..0 } else { rows.row(state) };
        let targets = states.clone().flat_map(|state| &rows.targets[row(state)]);
        let mut by_target = array::Groups::count(rows.states(), targets.copied())?;
        u32::try_from(by_target.total() + 2).map_err(|_| Limit::Memory)?;
        let mut incoming = array::zeroed(by_target.total())?;
        let mut bundles = array::zeroed::<Bundle>(by_target.total() + 1)?;
        let mut starts = array::with_capacity(rows.states() + 1)?;
        let (mut next, mut steps) = (1, Vec::new());
        for source in states {
            if source % 4096 == 0 {
                budget.poll()?;
            }
            starts.push(next);
            steps.clear();
            steps.extend(row(source).map(|at| (rows.labels[at].index() as u32, rows.targets[at])));
            steps.sort_unstable_by_key(|&(label, _)| label);
            for steps in steps.chunk_by(|one, other| one.0 == other.0) {
                let label = if has_homes && steps[0].0 == INTERNAL { HOME } else { steps[0].0 };
                let size = steps.len() as u32;
                bundles[next as usize] = Bundle { source, label, size, arrived: 0 };
                steps.iter().for_each(|&(_, target)| incoming[by_target.place(target)] = next);
                next += size;
            }
        }
        starts.push(next);
        let incoming_starts = by_target.into_starts();
        Ok(Bundles { bundles, starts, incoming, incoming_starts, has_homes })
    }

    /// One more than the largest number that a bundle can get.
    pub(super) fn numbers(&self) -> usize {
        self.bundles.len()
    }

    pub(super) fn source(&self, bundle: u32) -> u32 {
        self.bundles[bundle as usize].source
    }

    /// The index of its label.
    pub(super) fn label(&self, bundle: u32) -> u32 {
        self.bundles[bundle as usize].label
    }

    /// Whether this arrival was all that its source had, with that label, into the constellation
    /// that has just been divided.
    pub(super) fn left_nothing_behind(&self, bundle: u32) -> bool {
        self.bundles[bundle as usize].arrived > 0
    }

    pub(super) fn forget_arrival(&mut self, bundle: u32) {
        self.bundles[bundle as usize].arrived = 0;
    }

    pub(super) fn of(&self, state: u32) -> impl Iterator<Item = u32> {
        let (mut next, end) = (self.starts[state as usize], self.starts[state as usize + 1]);
        from_fn(move || {
            let bundle = (next < end).then_some(next)?;
            next += self.bundles[bundle as usize].size;
            Some(bundle)
        })
    }

    pub(super) fn all_but_home(&self, states: usize) -> Result<Vec<u32>, Limit> {
        let mut all = array::with_capacity(self.numbers())?;
        let bundles = (0..states as u32).flat_map(|state| self.of(state));
        all.extend(bundles.filter(|&bundle| self.label(bundle) != HOME));
        Ok(all)
    }

    /// How many transitions leave or enter `state`.
    pub(super) fn degree(&self, state: u32) -> usize {
        let outgoing = self.starts[state as usize + 1] - self.starts[state as usize];
        outgoing as usize + self.entering(state).len()
    }

    /// Starts to fetch the bundles of `state` and the list of what enters it. Returns the number
    /// of its first bundle.
    pub(super) fn prefetch(&self, state: u32) -> u32 {
        let first = self.starts[state as usize];
        array::prefetch(&self.bundles, first as usize);
        array::prefetch(&self.incoming, self.incoming_starts[state as usize] as usize);
        first
    }

    /// Starts to fetch the first few bundles that enter `state`.
    pub(super) fn prefetch_entering(&self, state: u32) {
        for &bundle in self.incoming[self.entering(state)].iter().take(LOOKAHEAD) {
            array::prefetch(&self.bundles, bundle as usize);
        }
    }

    /// Makes `block` a constellation of its own. `arrivals` gets the bundles that enter it, and
    /// `departures` the internal ones from it into the rest of its old constellation. `on_cut`
    /// gets the source and the old and new bundle, each time one is cut in two.
    pub(super) fn detach(
        &mut self,
        blocks: &Blocks,
        block: u32,
        arrivals: &mut Vec<u32>,
        departures: &mut Vec<u32>,
        mut on_cut: impl FnMut(u32, u32, u32),
    ) {
        let members = blocks.members(block);
        departures.clear();
        if self.has_homes && members.len() > 1 {
            for &state in members {
                departures.extend(self.of(state).find(|&bundle| self.label(bundle) == HOME));
            }
            departures.iter().for_each(|&home| self.bundles[home as usize].label = INTERNAL);
        }
        self.count_arrivals(blocks, members, arrivals);
        arrivals.retain_mut(|number| {
            let old = self.bundles[*number as usize];
            let mut new = Bundle { size: old.arrived, ..old };
            if old.arrived < old.size {
                let size = old.size - old.arrived;
                self.bundles[*number as usize] = Bundle { size, arrived: 0, ..old };
                on_cut(old.source, *number, *number + size);
                *number += size;
                new.arrived = 0;
            }
            if old.label == HOME {
                // What stays at home is exempt, so it must not tell sources apart.
                (new.label, new.arrived) = (INTERNAL, 0);
            } else if self.has_homes && old.label == INTERNAL && blocks.of(old.source) == block {
                (new.label, new.arrived) = (HOME, 0);
            }
            self.bundles[*number as usize] = new;
            new.label != HOME
        });
        departures.retain(|&bundle| self.label(bundle) != HOME);
    }

    /// Lists the bundles with transitions into `targets`. Where a bundle has others too, those
    /// into `targets` get the number that they will have once it is cut.
    fn count_arrivals(&mut self, blocks: &Blocks, targets: &[u32], arrivals: &mut Vec<u32>) {
        arrivals.clear();
        let mut partial_bundles = 0;
        for (index, &target) in targets.iter().enumerate() {
            if let Some(&later) = targets.get(index + LOOKAHEAD) {
                array::prefetch(&self.incoming, self.entering(later).start);
                self.prefetch_entering(targets[index + LOOKAHEAD / 2]);
            }
            for &number in &self.incoming[self.entering(target)] {
                let bundle = &mut self.bundles[number as usize];
                if !blocks.is_alone(bundle.source) {
                    if bundle.arrived == 0 {
                        arrivals.push(number);
                        partial_bundles += 1;
                    }
                    bundle.arrived += 1;
                    partial_bundles -= u32::from(bundle.arrived == bundle.size);
                }
            }
        }
        if partial_bundles == 0 {
            return;
        }
        for &target in targets {
            let entering = self.entering(target);
            for number in &mut self.incoming[entering] {
                let Bundle { size, arrived, .. } = self.bundles[*number as usize];
                if arrived > 0 {
                    *number += size - arrived;
                }
            }
        }
    }

    fn entering(&self, state: u32) -> Range<usize> {
        let starts = &self.incoming_starts[state as usize..];
        starts[0] as usize..starts[1] as usize
    }
}
