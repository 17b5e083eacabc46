//! The inputs that a tester has sent, and that the model has not taken yet.
//!
//! Outputs need no queue. One that waits for the tester looks just like one that the model has not
//! given yet, with the inputs that came after it still waiting. So no output ever blocks.
//!
//! The bound only restrains the tester, who sends when there is room whatever the model has done.
//! A test therefore allows all that a program can do behind queues without a bound.
//!
//! The queue *jams* if the model can neither take its first input nor give an output. A program then
//! reads an input that the model does not specify, and may do anything, so the test must end.

use std::num::NonZeroUsize;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::Label;

use crate::Stop;
use crate::sight::Seen;
use crate::space::Space;

pub const EMPTY: u32 = 0;

/// What has kept a tester with queues from going on.
#[derive(Clone, Copy, Default)]
pub struct Hindrances {
    pub was_full: bool,
    pub has_jammed: bool,
}

/// Numbers the contents of the queue.
pub struct Queues {
    capacity: usize,
    pub hindrances: Hindrances,
    contents: IndexSet<Vec<Label>, RandomState>,
}

impl Queues {
    pub fn new(capacity: NonZeroUsize) -> Self {
        let contents = IndexSet::from_iter([vec![]]);
        Queues { capacity: capacity.get(), hindrances: Hindrances::default(), contents }
    }

    pub fn has_room(&self, queue: u32) -> bool {
        self.contents[queue as usize].len() < self.capacity
    }

    pub fn with(&mut self, queue: u32, input: Label) -> u32 {
        let longer = [&self.contents[queue as usize][..], &[input]].concat();
        self.contents.insert_full(longer).0 as u32
    }

    /// What is left if the model takes this input, if it is the first.
    pub fn without(&mut self, queue: u32, input: Label) -> Option<u32> {
        let rest = self.contents[queue as usize].strip_prefix(&[input])?.to_vec();
        Some(self.contents.insert_full(rest).0 as u32)
    }

    /// The inputs that the model can take next from some of these states and queues, once it has
    /// taken those that wait and given at most as many outputs as a queue holds.
    pub fn awaited(
        &mut self,
        mut layer: Vec<(u32, u32)>,
        space: &mut Space,
    ) -> Result<Vec<Seen>, Stop> {
        let (mut met, mut inputs) = (HashSet::default(), Vec::<Seen>::new());
        for _ in 0..=self.capacity {
            let mut later = Vec::new();
            while let Some((state, queue)) = layer.pop() {
                if !met.insert((state, queue)) {
                    continue;
                }
                space.want(state);
                space.expand()?;
                space.meter.work(1, 16 * met.len())?;
                for step in space.internal_steps(state).chain(space.visible_steps(state)) {
                    match space.step(step) {
                        (seen, target) if seen.shown == Label::INTERNAL => {
                            layer.push((target, queue))
                        }
                        (seen, target) if !seen.is_input => later.push((target, queue)),
                        (seen, _) if queue == EMPTY => inputs.push(seen),
                        (seen, target) => {
                            layer
                                .extend(self.without(queue, seen.shown).map(|rest| (target, rest)));
                        }
                    }
                }
            }
            if later.is_empty() {
                break;
            }
            layer = later;
        }
        inputs.sort_unstable_by_key(|seen| (seen.shown.index(), seen.class));
        inputs.dedup_by_key(|seen| (seen.shown, seen.class));
        Ok(inputs)
    }
}
