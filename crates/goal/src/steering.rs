//! Which state to expand next.
//!
//! While the distance falls, it is the nearest. Where it does not, three more queues take turns.
//!
//! One gives the nearest state in which the processes of the *plan*, which the distance rests on,
//! are as they never were. So it climbs out of a dip, however much the others can do there.
//!
//! Two hold only *novel* states: those in which a process is at a place, or a part of a variable has
//! a value, for the first time at that distance (Lipovetzky and Geffner, 2017). One gives every
//! distance a share. The other goes on from the nearest state so far, with the fewest *switches*:
//! steps that change no process that the step before changed. So it follows a message through a
//! network before it mixes in what the other processes can do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::hash::Hash;

use fixedbitset::FixedBitSet;
use foldhash::{HashMap, HashSet};
use karri_lts::Halt;

use crate::guide::{FAR, Guide, Sight, hash};
use crate::pursuit::Pursuit;

/// The bits that remember which features were met at which distance.
const NOVELTY_BITS: usize = 1 << 24;
/// The work of a relaxation that takes as long as reading one feature of a state.
const WORK_PER_FEATURE: u64 = 16;
/// How much smaller the share of a level gets with each goal that it lags behind the best.
const LAG_WEIGHT: u32 = 8;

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

/// The state that was last taken.
struct Source {
    level: Level,
    trail: Trail,
    digests: Vec<u64>,
    plan: Vec<usize>,
}

pub struct Steering<'a> {
    guide: Box<dyn Guide + 'a>,
    pursuit: &'a Pursuit<'a>,
    /// Of the state that was last read.
    sight: Sight,
    plan: Vec<usize>,
    source: Source,
    /// Of the states that are queued, and not yet taken.
    trails: HashMap<u32, Trail>,
    /// The first has all those states.
    queues: [Queue; 4],
    /// Hashes of what was seen of abridged states, and of the processes of plans.
    seen: HashSet<u64>,
    features: FixedBitSet,
    novel_counts: HashMap<Level, u32>,
    best: Level,
    /// How many states were taken, and how many since `best` fell.
    steps: u32,
    pub stall: u64,
    /// Whether a state was left out, as it differed from another only where no goal depends on it.
    pub has_skipped: bool,
    features_read: u64,
}

impl<'a> Steering<'a> {
    pub fn new(guide: Box<dyn Guide + 'a>, pursuit: &'a Pursuit<'a>) -> Self {
        Steering {
            guide,
            pursuit,
            sight: Sight::default(),
            plan: Vec::new(),
            source: Source { level: NO_TRAIL.low, trail: NO_TRAIL, digests: vec![], plan: vec![] },
            seen: HashSet::default(),
            trails: HashMap::default(),
            queues: Default::default(),
            features: FixedBitSet::with_capacity(NOVELTY_BITS),
            novel_counts: HashMap::default(),
            best: NO_TRAIL.low,
            steps: 0,
            stall: 0,
            has_skipped: false,
            features_read: 0,
        }
    }

    /// Gives the number of goals that are left.
    fn read(&mut self, pair: &[u64]) -> Result<u32, Halt> {
        self.sight.clear();
        self.plan.clear();
        self.pursuit.with_inner(pair, |state| self.guide.read(state, &mut self.sight))?;
        self.features_read += 1 + self.sight.feature_count() as u64;
        Ok((self.pursuit.judge.goal_count() - self.pursuit.progress(pair)) as u32)
    }

    /// Whether a process differs between the source and the state that was last read.
    fn has_changed(&self, process: usize) -> bool {
        let digest = |digests: &[u64]| digests.get(process).copied().unwrap_or(0);
        digest(&self.sight.digests) != digest(&self.source.digests)
    }

    /// Queues a successor of the state that was last taken. False if it is hopeless.
    pub fn add(&mut self, number: u32, pair: &[u64]) -> Result<bool, Halt> {
        let left = self.read(pair)?;
        if self.sight.is_abridged && !self.seen.insert(hash((left, &self.sight.digests))) {
            self.has_skipped = true;
            return Ok(true);
        }
        let Source { level, plan, .. } = &self.source;
        // The source's plan then still works. A better one is looked for when the state is taken.
        let keeps_plan =
            left == level.0 && !plan.is_empty() && !plan.iter().any(|&it| self.has_changed(it));
        let distance = match keeps_plan {
            true => Some(level.1),
            false => self.guide.distance(self.pursuit.progress(pair), &mut self.plan),
        };
        let Some(distance) = distance else { return Ok(false) };
        let level = (left, distance);
        if level < self.best {
            (self.best, self.stall) = (level, 0);
        }
        let trail @ Trail { low, switches, .. } = self.trail(level);
        let is_switch = trail.changed & self.source.trail.changed == 0;
        let nearest = Reverse([left, distance, !self.steps << 1 | u32::from(is_switch), number]);
        self.queues[0].push(nearest);
        let planned = self.plan.iter().filter_map(|&it| self.sight.digests.get(it));
        if !keeps_plan && self.seen.insert(planned.fold(hash(left), |all, it| all ^ hash(it))) {
            self.queues[1].push(nearest);
        }
        self.trails.insert(number, trail);
        if is_novel(&mut self.features, level, self.sight.features()) {
            let count = self.novel_counts.entry(level).or_default();
            *count = count.saturating_add(1 + LAG_WEIGHT * (left - self.best.0));
            self.queues[3].push(Reverse([*count, left, distance, number]));
        }
        // A message on its way may be new only as a whole.
        let features = self.sight.features().chain(self.sight.digests.iter().copied());
        if is_novel(&mut self.features, (level, low, switches), features) {
            self.queues[2].push(Reverse([left, low.1, switches, number]));
        }
        Ok(true)
    }

    /// That of the state that was just read.
    fn trail(&self, level: Level) -> Trail {
        let before = self.source.trail;
        let changes = (0..self.sight.digests.len()).filter(|&it| self.has_changed(it));
        let changed = changes.fold(0, |all, process| all | 1 << (process % 64));
        let switches = before.switches + u32::from(changed & before.changed == 0);
        match level < before.low {
            true => Trail { low: level, switches: 0, changed },
            false => Trail { low: before.low, switches, changed },
        }
    }

    /// The next state to expand, if any is left. `state` gives the pair with some number.
    pub fn take<'s>(&mut self, state: impl Fn(u32) -> &'s [u64]) -> Result<Option<u32>, Halt> {
        let turn = self.stall as usize % self.queues.len();
        (self.steps, self.stall) = (self.steps + 1, self.stall + 1);
        let next = [turn, 1, 0].into_iter().find_map(|turn| {
            let mut numbers = std::iter::from_fn(|| self.queues[turn].pop().map(|it| it.0[3]));
            numbers.find_map(|number| self.trails.remove_entry(&number))
        });
        let Some((number, trail)) = next else { return Ok(None) };
        let left = self.read(state(number))?;
        let distance = self.guide.distance(self.pursuit.progress(state(number)), &mut self.plan);
        let (digests, plan) = (self.sight.digests.clone(), self.plan.clone());
        self.source = Source { level: (left, distance.unwrap_or(FAR)), trail, digests, plan };
        Ok(Some(number))
    }

    /// The work since the last call.
    pub fn work(&mut self) -> u64 {
        self.guide.work() + WORK_PER_FEATURE * std::mem::take(&mut self.features_read)
    }

    pub fn bytes(&self) -> usize {
        let entries: usize = self.queues.iter().map(Queue::capacity).sum();
        size_of::<[u32; 4]>() * entries
            + size_of::<(u32, Trail)>() * self.trails.capacity()
            + size_of::<u64>() * self.seen.capacity()
    }
}

/// Adds features to those that were met in a class, and tells whether one is new.
fn is_novel(met: &mut FixedBitSet, class: impl Hash, features: impl Iterator<Item = u64>) -> bool {
    let salt = hash(class);
    features.filter(|it| !met.put((it ^ salt) as usize % NOVELTY_BITS)).count() > 0
}
