//! The ways to split one block, each of which keeps blocks, bundles and slices in step.
//!
//! Invariant: between turns, a bottom state has a bundle in each slice of its block, unless it is
//! among `new_bottom`. No split parts two bisimilar states.

use fixedbitset::FixedBitSet;
use karri_lts::{Budget, Columns, Label, Limit, array};

use super::LOOKAHEAD;
use super::blocks::Blocks;
use super::bundles::Bundles;
use super::race::{Race, Side};
use super::settling::Signatures;
use super::slices::Slices;

const WORK_BETWEEN_POLLS: usize = 1 << 12;

pub(super) struct Splitter<'a> {
    rows: &'a Columns,
    pub(super) blocks: Blocks<'a>,
    pub(super) bundles: Bundles,
    pub(super) slices: Slices,
    /// The states that have lost their last inert step, and are yet to be settled.
    pub(super) new_bottom: Vec<u32>,
    race: Race,
    /// The states that are about to leave their block.
    part: Vec<u32>,
    /// Both are empty between splits.
    marked_states: FixedBitSet,
    marked_slices: FixedBitSet,
    budget: &'a Budget,
    work_since_poll: usize,
}

impl<'a> Splitter<'a> {
    /// The most that it takes, beyond blocks and bundles.
    pub(super) fn bytes(blocks: &Blocks, transitions: usize) -> usize {
        let states = blocks.states();
        if blocks.were_all_flat() {
            return 3 * states;
        }
        9 * states
            + Race::bytes(states, transitions)
            + Slices::bytes(states, transitions)
            + Signatures::bytes(states, transitions)
    }

    pub(super) fn new(
        rows: &'a Columns,
        blocks: Blocks<'a>,
        bundles: Bundles,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        let (states, numbers) =
            if blocks.were_all_flat() { (0, 0) } else { (blocks.states(), bundles.numbers()) };
        let mut slices = Slices::new(states, numbers)?;
        let deep_blocks = (0..blocks.count() as u32).filter(|&block| !blocks.is_flat(block));
        deep_blocks.for_each(|block| slices.track(block));
        Ok(Splitter {
            rows,
            race: Race::new(rows, &blocks, &bundles)?,
            marked_states: FixedBitSet::with_capacity(blocks.states()),
            marked_slices: FixedBitSet::with_capacity(numbers + 1),
            blocks,
            bundles,
            slices,
            new_bottom: Vec::new(),
            part: Vec::new(),
            budget,
            work_since_poll: WORK_BETWEEN_POLLS,
        })
    }

    /// Begins the turn of `block`; see [`Bundles::detach`].
    pub(super) fn detach(
        &mut self,
        block: u32,
        arrivals: &mut Vec<u32>,
        departures: &mut Vec<u32>,
    ) -> Result<(), Limit> {
        let Splitter { blocks, bundles, slices, .. } = self;
        bundles.detach(blocks, block, arrivals, departures, |source, old, new| {
            if !blocks.were_all_flat() && slices.is_tracked(blocks.of(source)) {
                slices.add_beside(old, new);
            }
        });
        self.pace(self.blocks.size(block))
    }

    /// Takes all bundles of one block with one label into a new constellation. Splits off the
    /// states that cannot reach one, and then those that reach nothing with that label into the
    /// rest of the old constellation.
    pub(super) fn split_by_arrivals(&mut self, arrivals: &[u32]) -> Result<(), Limit> {
        let source = self.bundles.source(arrivals[0]);
        if !self.blocks.is_alone(source) {
            self.split_by_goals(arrivals.iter().copied(), Bundles::source);
        }
        if !self.blocks.is_alone(source) {
            self.split_by_rest(self.blocks.of(source), arrivals);
        }
        arrivals.iter().for_each(|&bundle| self.bundles.forget_arrival(bundle));
        self.pace(arrivals.len())
    }

    /// Splits a block by whether a state reaches one of these goals, which are all different.
    pub(super) fn split_by_goals<T>(
        &mut self,
        items: impl Iterator<Item = T> + Clone,
        goal_of: impl Fn(&Bundles, T) -> u32,
    ) {
        let Splitter { blocks, bundles, race, part, marked_states: marked, .. } = self;
        let goals = items.map(|item| goal_of(bundles, item));
        let Some(block) = goals.clone().next().map(|goal| blocks.of(goal)) else { return };
        let bottom = blocks.bottom(block);
        let bottom_goals = goals.clone().filter(|&goal| blocks.is_bottom(goal)).count();
        if bottom_goals == bottom.len() {
            return;
        }
        if blocks.is_flat(block) && 2 * bottom_goals <= bottom.len() {
            part.extend(goals);
            return self.divide(block, Side::Reaching);
        }
        goals.clone().for_each(|goal| marked.insert(goal as usize));
        let is_goal = |state: u32| marked.contains(state as usize);
        let others = bottom.iter().copied().filter(|&state| !is_goal(state));
        let side = if blocks.is_flat(block) {
            part.extend(others);
            Side::Avoiding
        } else {
            race.run(blocks, block, goals.clone(), others, is_goal, part)
        };
        goals.for_each(|goal| marked.remove(goal as usize));
        self.divide(block, side);
    }

    /// Every bottom state of `block` is the source of an arrival, which knows whether it left
    /// something behind. So the rest of the old constellation needs no visit.
    fn split_by_rest(&mut self, block: u32, arrivals: &[u32]) {
        let Splitter { blocks, bundles, slices, race, part, .. } = self;
        let rest = slices.is_tracked(block).then(|| slices.separate(block, arrivals)).flatten();
        let sources_where = |left_nothing: bool| {
            let bundles = &*bundles;
            let chosen = move |&&bundle: &&u32| bundles.left_nothing_behind(bundle) == left_nothing;
            arrivals.iter().filter(chosen).map(move |&bundle| bundles.source(bundle))
        };
        let lacking = sources_where(true).filter(|&state| blocks.is_bottom(state));
        let count = lacking.clone().count();
        if count == 0 {
            return;
        }
        if blocks.is_flat(block) {
            if count < arrivals.len() {
                let are_fewer = 2 * count <= arrivals.len();
                part.extend(sources_where(are_fewer));
                self.divide(block, if are_fewer { Side::Avoiding } else { Side::Reaching });
            }
        } else if let Some(rest) = rest {
            let goals = slices.members(rest).map(|bundle| bundles.source(bundle));
            let is_goal = |state| bundles.of(state).any(|own| slices.holding(own) == Some(rest));
            let side = race.run(blocks, block, goals, lacking, is_goal, part);
            self.divide(block, side);
        }
    }

    /// All bottom states in the block of `sample` have the slices that it has. Splits off the
    /// states that reach any other slice.
    pub(super) fn split_by_missing_slices(&mut self, sample: u32) {
        let Splitter { blocks, bundles, slices, race, part, marked_slices: marked, .. } = self;
        let block = blocks.of(sample);
        if blocks.is_flat(block) {
            return;
        }
        let slices_of = |state| bundles.of(state).filter_map(|bundle| slices.holding(bundle));
        slices_of(sample).for_each(|slice| marked.insert(slice as usize));
        let is_missing = |slice: u32| !marked.contains(slice as usize);
        let side = slices.of(block).any(is_missing).then(|| {
            let missing = slices.of(block).filter(|&slice| is_missing(slice));
            let goals = missing.flat_map(|slice| slices.members(slice));
            let goals = goals.map(|bundle| bundles.source(bundle));
            let bottom = blocks.bottom(block).iter().copied();
            let is_goal = |state| slices_of(state).any(is_missing);
            race.run(blocks, block, goals, bottom, is_goal, part)
        });
        slices_of(sample).for_each(|slice| marked.remove(slice as usize));
        if let Some(side) = side {
            self.divide(block, side);
        }
    }

    /// Moves `part`, which is that side of `old`, to a new block.
    fn divide(&mut self, old: u32, side: Side) {
        let Splitter { rows, blocks, bundles, slices, new_bottom, race, part, .. } = self;
        let was_flat = blocks.is_flat(old);
        // Most parts are tiny, and have their turn next.
        let first_few = &part[..part.len().min(4 * LOOKAHEAD)];
        for &state in first_few {
            slices.prefetch(bundles.prefetch(state));
            if !was_flat && side == Side::Reaching {
                array::prefetch(&rows.labels, rows.row(state).start);
                array::prefetch(&rows.targets, rows.row(state).start);
            }
        }
        let new = blocks.split_off(old, part);
        first_few.iter().for_each(|&state| bundles.prefetch_entering(state));
        if !was_flat {
            // Inert steps lead from the reaching side to the avoiding one, never back.
            let mut cut = |source: u32, other_end: u32| {
                let is_between = blocks.of(other_end) == old;
                if is_between && blocks.lose_inert_step(source) && !blocks.is_alone(source) {
                    new_bottom.push(source);
                }
            };
            for &state in &*part {
                match side {
                    Side::Reaching => (rows.successors(state))
                        .filter(|&(label, _)| label == Label::INTERNAL)
                        .for_each(|(_, target)| cut(state, target)),
                    Side::Avoiding => {
                        race.predecessors(state).iter().for_each(|&source| cut(source, source));
                    }
                }
            }
        }
        if slices.is_tracked(old) {
            let needs_slices =
                |block| blocks.size(block) > 1 && !(blocks.is_flat(block) && new_bottom.is_empty());
            if needs_slices(new) {
                slices.track(new);
            }
            if needs_slices(new) || needs_slices(old) {
                slices.carry(old, new, part.iter().flat_map(|&state| bundles.of(state)));
            }
            if !needs_slices(old) {
                slices.stop_tracking(old);
            }
        }
        self.work_since_poll += part.len();
        part.clear();
    }

    /// Counts work, and polls the budget now and then.
    pub(super) fn pace(&mut self, work: usize) -> Result<(), Limit> {
        self.work_since_poll += work;
        if self.work_since_poll < WORK_BETWEEN_POLLS {
            return Ok(());
        }
        self.work_since_poll = 0;
        self.budget.poll()
    }
}
