//! The ordered part of the search: batches commit their misses one at a time, in queue order.
//!
//! Every decision here is taken at an exact transition, never at the edge of a batch. So numbers,
//! counts and the reason for stopping are those of a sequential search, however the queue was cut.

use std::hint::select_unpredictable;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{PoisonError, RwLock};

use karri_lts::{Budget, Halt, Limit, Sink};

use crate::batch::{Batch, Miss};
use crate::exits::Exits;
use crate::finding::Tally;
use crate::key::{is_short, key_of};
use crate::search::Goal;
use crate::store::{Fill, Store};
use crate::{Counts, MAX_NUMBERED_STATES};

/// The fewest sources between two checkpoints.
const CHECKPOINT_GAP: usize = 64;

/// Why the search ends before the queue does.
pub enum Stop {
    /// At this place in the queue.
    Deadlock(usize),
    Halted(usize, Halt),
    Limit(Limit),
}

/// The sources from `source` on discovered the places from `first_new` on.
#[derive(Clone, Copy)]
pub struct Checkpoint {
    pub source: usize,
    pub first_new: usize,
}

/// Why a miss could not be inserted.
enum Obstacle {
    NoRoom,
    Limit(Limit),
}

pub struct Ledger<'a> {
    budget: &'a Budget,
    sink: Option<&'a dyn Sink>,
    seeks_dead_end: bool,
    /// Whether a dead end that only `exit` enters does not count.
    seeks_deadlock: bool,
    max_states: usize,
    pub fill: Fill,
    /// How many places of the queue are known to expand without halting.
    pub expanded: usize,
    tally: Tally,
    /// The memory in use, as of the last growth.
    bytes: u64,
    pub exits: Exits,
    pub checkpoints: Vec<Checkpoint>,
}

impl<'a> Ledger<'a> {
    pub fn new(budget: &'a Budget, goal: Goal<'a>, numbered: bool) -> Self {
        let most = if numbered { MAX_NUMBERED_STATES } else { usize::MAX as u64 };
        Ledger {
            budget,
            sink: if let Goal::Generate(sink) = goal { Some(sink) } else { None },
            seeks_dead_end: matches!(goal, Goal::Deadlock | Goal::DeadEnd(_)),
            seeks_deadlock: matches!(goal, Goal::Deadlock),
            max_states: budget.max_states.min(most) as usize,
            fill: Fill::default(),
            expanded: 0,
            tally: Tally::default(),
            bytes: 0,
            exits: Exits::default(),
            checkpoints: vec![Checkpoint { source: 0, first_new: 1 }],
        }
    }

    /// A store that holds the initial state.
    pub fn open<const N: bool>(&mut self, initial: &[u64]) -> Result<Store<N>, Limit> {
        if self.max_states == 0 {
            return Err(Limit::States);
        }
        let mut store = Store::new()?;
        store.make_room(self.fill, initial, self.budget.max_memory, 1)?;
        let key = store.enqueue(&mut self.fill, key_of(initial), initial);
        let buckets = store.table.buckets();
        buckets.add(buckets.home(key), key, 0);
        Ok(store)
    }

    pub fn counts(&self) -> Counts {
        self.tally.counts((self.fill.queue - self.exits.revisits.len()) as u64)
    }

    /// Adds what a batch found, as far as a sequential search would get.
    pub fn commit<const N: bool>(
        &mut self,
        batch: &mut Batch,
        shared: &RwLock<Store<N>>,
    ) -> Result<(), Stop> {
        let mut store = shared.read().unwrap_or_else(PoisonError::into_inner);
        let mut end = batch.successors.labels.len();
        self.expanded = batch.places.start + batch.successors.ends.len();
        let mut stop = batch.halt.take().map(|halt| Stop::Halted(self.expanded, halt));
        if let Some(source) = self.first_deadlock(batch, &store) {
            stop = Some(Stop::Deadlock(batch.places.start + source));
            end = batch.row(source).start;
            let misses = &batch.misses[..batch.miss_count];
            batch.miss_count = misses.partition_point(|miss| miss.transition < end);
        }
        let mut next = 0;
        let limit = loop {
            batch.follow_growth(&store);
            let Err(obstacle) = self.insert_misses(batch, &store, &mut next) else { break None };
            if let Obstacle::Limit(limit) = obstacle {
                break Some(limit);
            }
            drop(store);
            let state = batch.successors.targets.get(batch.misses[next].transition);
            let max_bytes = self.budget.max_memory.saturating_sub(self.exits.bytes());
            let mut alone = shared.write().unwrap_or_else(PoisonError::into_inner);
            if let Some(sink) = self.sink {
                sink.confine(max_bytes.saturating_sub(alone.bytes_with_room(self.fill, state)));
            }
            let grown = alone.make_room(self.fill, state, max_bytes, self.budget.threads);
            self.bytes = alone.bytes() + self.exits.bytes();
            drop(alone);
            if let Err(limit) = grown {
                break Some(limit);
            }
            store = shared.read().unwrap_or_else(PoisonError::into_inner);
        };
        if let Some(limit) = limit {
            (stop, end) = (Some(Stop::Limit(limit)), batch.misses[next].transition);
        }
        self.count(batch, end);
        match stop {
            Some(stop) => {
                batch.keep_rows_before(end);
                Err(stop)
            }
            None => self.checkpoint(batch.places.end).map_err(Stop::Limit),
        }
    }

    fn first_deadlock<const N: bool>(&self, batch: &Batch, store: &Store<N>) -> Option<usize> {
        let expanded = if self.seeks_dead_end { batch.successors.ends.len() } else { 0 };
        (0..expanded).filter(|&source| batch.row(source).is_empty()).find(|&source| {
            let state = batch.sources.get(source);
            self.exits.place(store, key_of(state), state) != Some(batch.places.start + source)
        })
    }

    /// Inserts the misses from `next` on. On an error, `next` is the one that met it.
    fn insert_misses<const N: bool>(
        &mut self,
        batch: &mut Batch,
        store: &Store<N>,
        next: &mut usize,
    ) -> Result<(), Obstacle> {
        let minds_exits = self.seeks_deadlock && (batch.has_met_exit || !self.exits.is_empty());
        while *next < batch.miss_count {
            if is_short(batch.keys[batch.misses[*next].transition]) {
                *next = match minds_exits {
                    true => self.insert_plain::<N, true>(batch, store, *next),
                    false => self.insert_plain::<N, false>(batch, store, *next),
                };
            }
            if let Some(&miss) = batch.misses[..batch.miss_count].get(*next) {
                self.insert_any(batch, store, miss, minds_exits)?;
                *next += 1;
            }
        }
        Ok(())
    }

    /// Inserts misses while they are short, have room and have nothing to do with `exit`.
    /// Returns the first that it leaves.
    ///
    /// Many misses repeat one just before them, unpredictably, so both cases do the same stores.
    #[inline(never)]
    fn insert_plain<const N: bool, const MINDS_EXITS: bool>(
        &mut self,
        batch: &mut Batch,
        store: &Store<N>,
        mut next: usize,
    ) -> usize {
        let room = store.capacity().min(self.max_states.saturating_add(self.exits.revisits.len()));
        let (buckets, queue) = (store.table.buckets(), &store.queue.words()[..room]);
        let mut numbers = std::mem::take(&mut batch.numbers);
        let (misses, keys) = (&batch.misses[..batch.miss_count], &batch.keys[..]);
        let targets = batch.successors.targets.heads();
        let mut len = self.fill.queue;
        while let (Some(miss), Some(head)) = (misses.get(next), queue.get(len)) {
            let key = keys[miss.transition];
            if !is_short(key)
                || MINDS_EXITS && (batch.is_exit(miss.transition) || self.exits.may_hold(key))
            {
                break;
            }
            // The slot is nearly always right, so the stores need not wait for the loads.
            let mut slot = miss.slot;
            let (bucket, is_new) = loop {
                let bucket = buckets.get(slot);
                let held = bucket.key(slot);
                if held.min(held ^ key) == 0 {
                    break (bucket, held == 0);
                }
                slot = buckets.next(slot);
            };
            let number = select_unpredictable(is_new, len as u32, bucket.number(slot));
            bucket.set(slot, key, number);
            if N {
                numbers[miss.transition] = number;
            }
            head.store(targets[miss.transition], Relaxed);
            len += usize::from(is_new);
            next += 1;
        }
        (self.fill.queue, batch.numbers) = (len, numbers);
        next
    }

    #[inline]
    fn insert_any<const N: bool>(
        &mut self,
        batch: &mut Batch,
        store: &Store<N>,
        Miss { transition, slot }: Miss,
        minds_exits: bool,
    ) -> Result<(), Obstacle> {
        let (key, state) = (batch.keys[transition], batch.successors.targets.get(transition));
        let place = self.fill.queue;
        let found = store.find(slot, key, state);
        if N {
            batch.numbers[transition] = found.unwrap_or(place as u32);
        }
        let Err(slot) = found else { return Ok(()) };
        let by_exit = minds_exits && batch.is_exit(transition);
        let is_known = minds_exits && self.exits.place(store, key, state).is_some();
        if is_known && by_exit {
            return Ok(());
        } else if !is_known && place - self.exits.revisits.len() == self.max_states {
            return Err(Obstacle::Limit(Limit::States));
        } else if !store.has_room(self.fill, state) {
            return Err(Obstacle::NoRoom);
        } else if by_exit {
            self.exits.add_terminated(key, place).map_err(Obstacle::Limit)?;
        } else if is_known {
            self.exits.add_revisit(place).map_err(Obstacle::Limit)?;
        }
        let key = store.enqueue(&mut self.fill, key, state);
        if !by_exit {
            store.table.buckets().add(slot, key, place as u32);
        }
        Ok(())
    }

    /// Counts a batch's transitions and labels before the transition `end`.
    fn count(&mut self, batch: &Batch, end: usize) {
        let distinct_before = |index: usize| batch.duplicates.distinct_before(index.min(end));
        self.tally.add(batch, end);
        for place in self.exits.revisits_in(&batch.places) {
            if place - batch.places.start < batch.successors.ends.len() {
                let row = batch.row(place - batch.places.start);
                self.tally.transitions -=
                    (distinct_before(row.end) - distinct_before(row.start)) as u64;
            }
        }
        self.tally.publish(self.counts().states, self.bytes, &self.budget.progress);
        let unexplored = self.fill.queue.saturating_sub(self.expanded);
        self.budget.progress.unexplored.store(unexplored as u64, Relaxed);
    }

    fn checkpoint(&mut self, source: usize) -> Result<(), Limit> {
        if self.checkpoints.last().is_some_and(|last| source - last.source >= CHECKPOINT_GAP) {
            self.checkpoints.try_reserve(1).map_err(|_| Limit::Memory)?;
            self.checkpoints.push(Checkpoint { source, first_new: self.fill.queue });
        }
        Ok(())
    }
}
