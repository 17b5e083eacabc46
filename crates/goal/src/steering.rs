//! Which state to expand next.
//!
//! While the distance falls, it is the nearest. Where it does not, two more queues take turns. They
//! hold only *novel* states: those in which a process is at a place, or a part of a variable has a
//! value, for the first time at that distance (Lipovetzky and Geffner, 2017).
//!
//! One gives every distance a share. The other goes on from the nearest state so far, with
//! the fewest *switches*: steps that change no process that the step before changed. So it follows
//! a message through a network before it mixes in what the other processes can do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::{BuildHasher, Hash};

use fixedbitset::FixedBitSet;
use foldhash::HashMap;
use foldhash::quality::FixedState;
use karri_lts::Halt;

use crate::pursuit::Pursuit;
use crate::relaxation::Relaxation;

/// The bits that remember which features were met at which distance.
const NOVELTY_BITS: usize = 1 << 24;
/// The work of a relaxation that takes as long as reading one feature of a state.
const WORK_PER_FEATURE: u64 = 16;
/// How much smaller the share of a level gets with each goal that it lags behind the best.
const LAG_WEIGHT: u32 = 8;

/// What steers a search.
pub struct Guide<'a> {
    pub relaxation: Relaxation,
    pub read: Reader<'a>,
}

type Reader<'a> = Box<dyn FnMut(&[u64], &mut Sight) -> Result<(), Halt> + 'a>;

/// What a guide reads from a state.
#[derive(Default)]
pub struct Sight {
    /// The state of each process, as the relaxation numbers them.
    pub states: Vec<usize>,
    /// Whether some are missing, so that there is no distance.
    pub is_partial: bool,
    features: Vec<u64>,
    /// The sum of the features of each process.
    digests: Vec<u64>,
}

impl Sight {
    /// Adds something about a process whose first occurrence makes a state novel.
    pub fn note(&mut self, process: usize, feature: impl Hash) {
        let feature = FixedState::default().hash_one((process, feature));
        self.features.push(feature);
        self.digests.resize(self.digests.len().max(process + 1), 0);
        self.digests[process] = self.digests[process].wrapping_add(feature);
    }
}

/// The goals that are left, and the distance to the first of them.
type Level = (u32, u32);

/// About the path on which a state was first met.
#[derive(Clone, Copy)]
struct Trail {
    /// Its lowest level, and the switches since then.
    low: Level,
    switches: u32,
    /// The processes that its last step changed, modulo 64.
    changed: u64,
}

const NO_TRAIL: Trail = Trail { low: (u32::MAX, u32::MAX), switches: 0, changed: u64::MAX };

/// Entries end with their state.
type Queue = BinaryHeap<Reverse<[u32; 4]>>;

pub struct Steering<'a> {
    guide: Guide<'a>,
    pursuit: &'a Pursuit<'a>,
    sight: Sight,
    /// The trail and the digests of the state that was last taken.
    source: (Trail, Vec<u64>),
    /// Of the states that are queued, and not yet taken.
    trails: HashMap<u32, Trail>,
    /// The first has all those states.
    queues: [Queue; 3],
    features: FixedBitSet,
    novel_counts: HashMap<Level, u32>,
    best: Level,
    /// How many states were taken, and how many since `best` fell.
    steps: u32,
    pub stall: u64,
}

impl<'a> Steering<'a> {
    pub fn new(guide: Guide<'a>, pursuit: &'a Pursuit<'a>) -> Self {
        Steering {
            guide,
            pursuit,
            sight: Sight::default(),
            source: (NO_TRAIL, Vec::new()),
            trails: HashMap::default(),
            queues: Default::default(),
            features: FixedBitSet::with_capacity(NOVELTY_BITS),
            novel_counts: HashMap::default(),
            best: NO_TRAIL.low,
            steps: 0,
            stall: 0,
        }
    }

    fn read(&mut self, pair: &[u64]) -> Result<(), Halt> {
        let (Guide { relaxation, read }, sight) = (&mut self.guide, &mut self.sight);
        sight.states.clear();
        sight.features.clear();
        sight.digests.fill(0);
        sight.is_partial = false;
        self.pursuit.with_inner(pair, |state| read(state, sight))?;
        relaxation.work += WORK_PER_FEATURE * (1 + sight.features.len() as u64);
        Ok(())
    }

    /// Queues a successor of the state that was last taken, unless it is hopeless.
    pub fn add(&mut self, number: u32, pair: &[u64]) -> Result<bool, Halt> {
        self.read(pair)?;
        let progress = self.pursuit.progress(pair);
        let distance = match self.sight.is_partial {
            true => Some(u32::MAX),
            false => self.guide.relaxation.distance(&self.sight.states, progress),
        };
        let Some(distance) = distance else { return Ok(false) };
        let level @ (left, _) = ((self.pursuit.judge.goal_count() - progress) as u32, distance);
        if level < self.best {
            (self.best, self.stall) = (level, 0);
        }
        self.queues[0].push(Reverse([left, distance, !self.steps, number]));
        let trail @ Trail { low, switches, .. } = self.trail(level);
        self.trails.insert(number, trail);
        if self.is_novel(level) {
            let count = self.novel_counts.entry(level).or_default();
            *count = count.saturating_add(1 + LAG_WEIGHT * (left - self.best.0));
            self.queues[2].push(Reverse([*count, left, distance, number]));
        }
        // A message on its way may be new only as a whole.
        self.sight.features.extend(&self.sight.digests);
        if self.is_novel((level, low, switches)) {
            self.queues[1].push(Reverse([left, low.1, switches, number]));
        }
        Ok(true)
    }

    /// That of the state that was just read.
    fn trail(&self, level: Level) -> Trail {
        let (before, digests) = &self.source;
        let now = self.sight.digests.iter().enumerate();
        let changes = now.filter(|&(process, &now)| *digests.get(process).unwrap_or(&0) != now);
        let changed = changes.fold(0, |all, (process, _)| all | 1 << (process % 64));
        let switches = before.switches + u32::from(changed & before.changed == 0);
        match level < before.low {
            true => Trail { low: level, switches: 0, changed },
            false => Trail { low: before.low, switches, changed },
        }
    }

    fn is_novel(&mut self, class: impl Hash) -> bool {
        let salt = FixedState::default().hash_one(class);
        let bits = self.sight.features.iter().map(|it| (it ^ salt) as usize % NOVELTY_BITS);
        bits.filter(|&bit| !self.features.put(bit)).count() > 0
    }

    /// The next state to expand, if any is left. `state` gives the pair with some number.
    pub fn take<'s>(&mut self, state: impl Fn(u32) -> &'s [u64]) -> Result<Option<u32>, Halt> {
        let turn = (self.stall % 3) as usize;
        (self.steps, self.stall) = (self.steps + 1, self.stall + 1);
        let next = [turn, 0].into_iter().find_map(|turn| {
            let mut numbers = std::iter::from_fn(|| self.queues[turn].pop().map(|it| it.0[3]));
            numbers.find_map(|number| self.trails.remove_entry(&number))
        });
        let Some((number, trail)) = next else { return Ok(None) };
        self.read(state(number))?;
        self.source = (trail, self.sight.digests.clone());
        Ok(Some(number))
    }

    /// The work since the last call.
    pub fn work(&mut self) -> u64 {
        std::mem::take(&mut self.guide.relaxation.work)
    }

    pub fn bytes(&self) -> usize {
        let entries: usize = self.queues.iter().map(Queue::capacity).sum();
        size_of::<[u32; 4]>() * entries + size_of::<(u32, Trail)>() * self.trails.capacity()
    }
}
