//! Best-first search, with a breadth-first one beside it.
//!
//! The longer the distance fails to fall, the more the breadth-first search may do, up to about the
//! same time. The two share their states, and the breadth-first one is complete alone. Time is
//! counted in steps of work, so the result never depends on the machine.

use std::collections::VecDeque;

use karri_explore::Explorer;
use karri_lts::{Halt, States};

use crate::guide::Guide;
use crate::pursuit::Pursuit;
use crate::steering::Steering;

/// How many states the breadth-first search expands at once.
const BATCH: usize = 64;
/// The work of steering that takes as long as one transition of that search.
const WORK_PER_TRANSITION: u64 = 12;
/// After so many steps without progress, each further one lets that search take one more transition.
const PATIENCE: u64 = 16;

/// Why a search ended, unless it saw all. A path goes from the initial state.
pub enum Stop {
    Found(States),
    Halted(Halt, Option<States>),
}

/// What has happened to a state.
#[derive(Clone, Copy, Default)]
struct Marks(u8);

impl Marks {
    const IN_BREADTH: u8 = 1;
    const MEASURED: u8 = 2;
    const HOPELESS: u8 = 4;
    const EXPANDED: u8 = 8;

    fn has(self, mark: u8) -> bool {
        self.0 & mark != 0
    }

    /// Tells whether the mark is new.
    fn set(&mut self, mark: u8) -> bool {
        !std::mem::replace(self, Marks(self.0 | mark)).has(mark)
    }
}

pub struct Search<'a> {
    pub explorer: Explorer<'a>,
    pursuit: &'a Pursuit<'a>,
    marks: Vec<Marks>,
    breadth: VecDeque<u32>,
    /// Those of the last expansion.
    targets: Vec<u32>,
    steering_bytes: usize,
}

impl<'a> Search<'a> {
    pub fn new(explorer: Explorer<'a>, pursuit: &'a Pursuit<'a>) -> Self {
        let (marks, breadth) = (vec![Marks(Marks::IN_BREADTH)], VecDeque::from([0]));
        Search { explorer, pursuit, marks, breadth, targets: vec![0], steering_bytes: 0 }
    }

    pub fn run(&mut self, guide: Option<Box<dyn Guide + 'a>>) -> Result<(), Stop> {
        self.look_for_goal(0)?;
        let has_seen_all = guide.map_or(Ok(false), |guide| self.steer(guide))?;
        while !has_seen_all && self.widen(BATCH)? {}
        Ok(())
    }

    /// Tells whether it has seen every state that is not hopeless.
    fn steer(&mut self, guide: Box<dyn Guide + 'a>) -> Result<bool, Stop> {
        let mut steering = Steering::new(guide, self.pursuit);
        let halted = |halt| Stop::Halted(halt, None);
        // The transitions that the breadth-first search may still take.
        let mut credit = 0;
        loop {
            for &target in &self.targets {
                let marks = &mut self.marks[target as usize];
                if marks.set(Marks::MEASURED)
                    && !steering.add(target, self.explorer.state(target)).map_err(halted)?
                {
                    marks.set(Marks::HOPELESS);
                }
            }
            self.steering_bytes = steering.bytes();
            let work = steering.work() / WORK_PER_TRANSITION;
            credit += (work + self.targets.len() as u64).min(steering.stall / PATIENCE) as i64;
            while credit > 0 {
                if !self.widen(BATCH.min(1 + credit as usize / 8))? {
                    return Ok(true);
                }
                credit -= 1 + self.targets.len() as i64;
            }
            let next = steering.take(|number| self.explorer.state(number)).map_err(halted)?;
            let Some(next) = next else { return Ok(!steering.has_skipped) };
            self.expand(&[next])?;
        }
    }

    /// Expands up to so many states of the breadth-first search, and tells whether it had any.
    fn widen(&mut self, most: usize) -> Result<bool, Stop> {
        let has = |number: u32, mark| self.marks[number as usize].has(mark);
        let mut sources = Vec::new();
        while let Some(&next) = self.breadth.front().filter(|_| sources.len() < most) {
            // The transitions of a batch are counted, or else all have been.
            if sources
                .last()
                .is_some_and(|&it| has(it, Marks::EXPANDED) != has(next, Marks::EXPANDED))
            {
                break;
            }
            sources.extend(self.breadth.pop_front().filter(|&it| !has(it, Marks::HOPELESS)));
        }
        if sources.is_empty() {
            return Ok(false);
        }
        self.expand(&sources)?;
        let is_new = |target: &&u32| self.marks[**target as usize].set(Marks::IN_BREADTH);
        self.breadth.extend(self.targets.iter().filter(is_new));
        Ok(true)
    }

    fn expand(&mut self, sources: &[u32]) -> Result<(), Stop> {
        let is_first = !self.marks[sources[0] as usize].has(Marks::EXPANDED);
        sources.iter().for_each(|&source| _ = self.marks[source as usize].set(Marks::EXPANDED));
        let bytes = self.marks.capacity() + 4 * self.breadth.capacity() + self.steering_bytes;
        self.explorer.other_bytes = bytes as u64;
        let outcome = self.explorer.expand(sources, is_first, &mut self.targets);
        let first_new = self.marks.len() as u32;
        self.marks.resize(self.explorer.counts().states as usize, Marks::default());
        self.look_for_goal(first_new)?;
        outcome.map_err(|(halt, source)| {
            let path = halt.blames_state().then(|| self.explorer.states_to(source));
            Stop::Halted(halt, path)
        })
    }

    fn look_for_goal(&self, first: u32) -> Result<(), Stop> {
        let mut new = first..self.marks.len() as u32;
        let done = new.find(|&number| self.pursuit.is_done(self.explorer.state(number)));
        done.map_or(Ok(()), |number| Err(Stop::Found(self.explorer.states_to(number))))
    }
}
