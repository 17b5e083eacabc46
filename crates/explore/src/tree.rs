//! The states that a search on one thread has met, each with the one that it was first met from.

use karri_lts::{Budget, Expander, Halt, Limit, Model, States, Successors};

use crate::batch::{Batch, Miss};
use crate::finding::Tally;
use crate::key::key_of;
use crate::store::{Fill, Store};
use crate::{Counts, MAX_NUMBERED_STATES};

/// A state's parent, in a list that grows by doubling.
const PARENT_BYTES: u64 = 2 * 4;

/// States are numbered in the order in which they were added.
pub(crate) struct Tree<const NUMBERED: bool> {
    pub store: Store<NUMBERED>,
    pub tally: Tally,
    fill: Fill,
    parents: Vec<u32>,
}

impl<const NUMBERED: bool> Tree<NUMBERED> {
    pub fn new() -> Result<Self, Limit> {
        let (tally, fill, parents) = Default::default();
        Ok(Tree { store: Store::new()?, tally, fill, parents })
    }

    pub fn counts(&self) -> Counts {
        self.tally.counts(self.fill.queue as u64)
    }

    pub fn poll(&self, budget: &Budget) -> Result<(), Limit> {
        self.tally.publish(self.fill.queue as u64, self.store.bytes(), &budget.progress);
        budget.poll()
    }

    /// The number is right only if the store keeps numbers.
    pub fn find(&self, key: u64, state: &[u64]) -> Option<u32> {
        self.store.find(self.store.table.buckets().home(key), key, state).ok()
    }

    /// Adds a new state. The search holds `other_bytes` of its own.
    pub fn add(
        &mut self,
        (key, state): (u64, &[u64]),
        parent: u32,
        other_bytes: u64,
        budget: &Budget,
    ) -> Result<u32, Limit> {
        let number = self.fill.queue as u64;
        if number >= budget.max_states.min(MAX_NUMBERED_STATES) {
            return Err(Limit::States);
        }
        let room = budget.max_memory.saturating_sub(PARENT_BYTES * number + other_bytes);
        if !self.store.has_room(self.fill, state) {
            self.store.make_room(self.fill, state, room, 1)?;
        } else if self.store.bytes() > room {
            return Err(Limit::Memory);
        }
        self.parents.try_reserve(1).map_err(|_| Limit::Memory)?;
        self.parents.push(parent);
        let held = self.store.enqueue(&mut self.fill, key, state);
        let buckets = self.store.table.buckets();
        buckets.add(buckets.home(key), held, number as u32);
        Ok(number as u32)
    }

    /// From the first state to this one.
    pub fn states_to(&self, number: u32) -> States {
        let parent = |&number: &u32| (number > 0).then(|| self.parents[number as usize]);
        let numbers: Vec<u32> = std::iter::successors(Some(number), parent).collect();
        let mut states = States::default();
        numbers.iter().rev().for_each(|&number| states.push(self.store.state(number as usize)));
        states
    }
}

/// A search on one thread, whose caller chooses the states to expand. The initial one is number 0.
///
/// It needs a stack of [`STACK`](crate::STACK) bytes.
pub struct Explorer<'a> {
    model: &'a dyn Model,
    budget: &'a Budget,
    expander: Box<dyn Expander + Send + 'a>,
    tree: Tree<true>,
    batch: Batch,
    /// The memory that the caller holds, which counts against the budget too.
    pub other_bytes: u64,
}

impl<'a> Explorer<'a> {
    pub fn new(model: &'a dyn Model, budget: &'a Budget) -> Result<Self, Halt> {
        let (initial, mut tree) = (model.initial(budget)?, Tree::new()?);
        tree.add((key_of(&initial), &initial), 0, 0, budget)?;
        let (expander, batch) = (model.expander(budget), Batch::new());
        Ok(Explorer { model, budget, expander, tree, batch, other_bytes: 0 })
    }

    pub fn counts(&self) -> Counts {
        self.tree.counts()
    }

    pub fn state(&self, number: u32) -> &[u64] {
        self.tree.store.state(number as usize)
    }

    /// The number of a state, if it has been met.
    pub fn find(&self, state: &[u64]) -> Option<u32> {
        self.tree.find(key_of(state), state)
    }

    /// The transitions that the last [`Self::expand`] found.
    pub fn successors(&self) -> &Successors {
        &self.batch.successors
    }

    /// A path from the initial state to this one.
    pub fn states_to(&self, number: u32) -> States {
        self.tree.states_to(number)
    }

    /// Adds the successors of some states, and lists the target of each transition. With
    /// `is_first`, the transitions are counted.
    ///
    /// A halt comes with the source at which it happened, and `targets` has those before it.
    pub fn expand(
        &mut self,
        sources: &[u32],
        is_first: bool,
        targets: &mut Vec<u32>,
    ) -> Result<(), (Halt, u32)> {
        let Explorer { tree, batch, budget, .. } = self;
        targets.clear();
        tree.poll(budget).map_err(|limit| (limit.into(), sources[0]))?;
        batch.sources.clear();
        sources.iter().for_each(|&source| batch.sources.push(tree.store.state(source as usize)));
        batch.expand(&mut *self.expander, self.model.labels(), &budget.progress);
        batch.look_up(&tree.store);
        if is_first {
            tree.tally.add(batch, batch.successors.labels.len());
        }
        let ends = &batch.successors.ends;
        targets.extend_from_slice(&batch.numbers[..ends.last().map_or(0, |&end| end)]);
        let mut row = 0;
        for &Miss { transition, .. } in &batch.misses[..batch.miss_count] {
            row += ends[row..].iter().take_while(|&&end| end <= transition).count();
            let (key, target) = (batch.keys[transition], batch.successors.targets.get(transition));
            let number = match tree.find(key, target) {
                Some(known) => Ok(known),
                None => tree.add((key, target), sources[row], self.other_bytes, budget),
            };
            targets[transition] = number.map_err(|limit| {
                targets.truncate(transition);
                (limit.into(), sources[row])
            })?;
        }
        batch.halt.take().map_or(Ok(()), |halt| Err((halt, sources[ends.len()])))
    }
}
