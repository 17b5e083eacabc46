//! The work on a run of the queue that needs no order: expanding it, and looking its targets up.
//!
//! What is left for the ordered part is the list of misses, whose buckets are by then in this
//! thread's cache.

use std::ops::Range;

use karri_lts::{Action, Expander, Halt, Label, Labels, Rows, States, Successors};

use crate::duplicates::Duplicates;
use crate::key::{key_of, short_key};
use crate::store::Store;

/// How many transitions ahead of the probe its bucket is requested.
const LOOKAHEAD: usize = 48;

/// A transition whose target was not in the table when it was looked up.
#[derive(Clone, Copy, Default)]
pub struct Miss {
    pub transition: usize,
    /// Where to go on looking: the buckets before it are full of other states.
    pub bucket: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum LabelKind {
    Unseen,
    Ordinary,
    Exit,
}

pub struct Batch {
    /// The sources' places in the queue.
    pub places: Range<usize>,
    pub sources: States,
    pub successors: Successors,
    /// Why the source after the last expanded one has no successors listed.
    pub halt: Option<Halt>,
    /// Per transition, the key of its target. Like the next two, it may have a stale tail.
    pub keys: Vec<u64>,
    /// Per transition, the number of its target, if the store numbers states.
    pub numbers: Vec<u32>,
    /// In the order of the transitions.
    pub misses: Vec<Miss>,
    pub miss_count: usize,
    /// The size of the table that the misses' buckets refer to.
    table_words: usize,
    /// The misses whose probe goes on.
    unsettled: Vec<usize>,
    pub duplicates: Duplicates,
    kinds: Vec<LabelKind>,
    pub has_met_exit: bool,
    /// The transitions whose label this thread meets for the first time.
    pub new_labels: Vec<usize>,
}

/// Makes a scratch list long enough, without paying to clear it.
fn at_least<T: Clone + Default>(list: &mut Vec<T>, len: usize) -> &mut [T] {
    if list.len() < len {
        list.resize(len, T::default());
    }
    &mut list[..len]
}

impl Batch {
    pub fn new() -> Self {
        Batch {
            places: 0..0,
            sources: States::default(),
            successors: Successors::default(),
            halt: None,
            keys: Vec::new(),
            numbers: Vec::new(),
            misses: Vec::new(),
            miss_count: 0,
            table_words: 0,
            unsettled: Vec::new(),
            duplicates: Duplicates::new(),
            kinds: Vec::new(),
            has_met_exit: false,
            new_labels: Vec::new(),
        }
    }

    pub fn expand(&mut self, expander: &mut dyn Expander, names: &Labels) {
        self.successors.clear();
        self.halt = expander.expand(&self.sources, &mut self.successors).err();
        self.successors.abandon_source();
        self.new_labels.clear();
        let (labels, mut next) = (&self.successors.labels, 0);
        loop {
            let kinds = &self.kinds[..];
            let is_unseen =
                |label: &Label| kinds.get(label.index()).is_none_or(|&k| k == LabelKind::Unseen);
            let Some(skipped) = labels[next..].iter().position(is_unseen) else { break };
            let label = labels[next + skipped];
            self.new_labels.push(next + skipped);
            next += skipped + 1;
            let is_exit = Action::read(&names.text(label)).is_exit();
            self.has_met_exit |= is_exit;
            self.kinds.resize(self.kinds.len().max(label.index() + 1), LabelKind::Unseen);
            self.kinds[label.index()] = if is_exit { LabelKind::Exit } else { LabelKind::Ordinary };
        }
    }

    #[inline]
    pub fn is_exit(&self, transition: usize) -> bool {
        self.kinds[self.successors.labels[transition].index()] == LabelKind::Exit
    }

    /// The transitions of a source that was expanded.
    #[inline]
    pub fn row(&self, source: usize) -> Range<usize> {
        let ends = &self.successors.ends;
        source.checked_sub(1).map_or(0, |previous| ends[previous])..ends[source]
    }

    /// Finds the misses and the duplicates, reading the store only.
    pub fn look_up<const NUMBERED: bool>(&mut self, store: &Store<NUMBERED>) {
        let len = self.successors.labels.len();
        at_least(&mut self.keys, len);
        at_least(&mut self.numbers, if NUMBERED { len } else { 0 });
        at_least(&mut self.misses, len);
        self.table_words = store.table.words();
        if self.successors.targets.all_short() {
            self.probe_homes(store);
            self.probe_overflows(store);
        } else {
            self.look_up_any(store);
        }
        self.duplicates.find(&self.successors, &self.keys);
    }

    /// The hot loop. No branch in it depends on what the table holds.
    #[inline(never)]
    fn probe_homes<const NUMBERED: bool>(&mut self, store: &Store<NUMBERED>) {
        let (buckets, targets) = (store.table.buckets(), self.successors.targets.heads());
        let len = targets.len();
        let (keys, misses) = (&mut self.keys[..len], &mut self.misses[..len]);
        let numbers = &mut self.numbers[..if NUMBERED { len } else { 0 }];
        let request = |target: u64| {
            let key = short_key(target);
            buckets.prefetch(buckets.home(key));
            key
        };
        for ahead in 0..len.min(LOOKAHEAD) {
            keys[ahead] = request(targets[ahead]);
        }
        let mut count = 0;
        for transition in 0..len {
            if transition + LOOKAHEAD < len {
                keys[transition + LOOKAHEAD] = request(targets[transition + LOOKAHEAD]);
            }
            let key = keys[transition];
            let home = buckets.home(key);
            let bucket = buckets.get(home);
            let is_full = bucket.is_full();
            let ways = bucket.matching(key, !0);
            if NUMBERED {
                numbers[transition] = bucket.number(ways.first());
            }
            misses[count] = Miss { transition, bucket: home + usize::from(is_full) };
            count += usize::from(ways.is_empty());
        }
        self.miss_count = count;
    }

    /// Follows the misses whose home was full, a bucket a round, so that their loads overlap.
    #[inline(never)]
    fn probe_overflows<const NUMBERED: bool>(&mut self, store: &Store<NUMBERED>) {
        const FOUND: usize = usize::MAX;
        let (buckets, keys) = (store.table.buckets(), &self.keys[..]);
        let misses = &mut self.misses[..self.miss_count];
        let unsettled = at_least(&mut self.unsettled, misses.len());
        let mut count = 0;
        for (position, miss) in misses.iter().enumerate() {
            buckets.prefetch(miss.bucket);
            unsettled[count] = position;
            count += usize::from(miss.bucket != buckets.home(keys[miss.transition]));
        }
        if count == 0 {
            return;
        }
        while count > 0 {
            for turn in 0..std::mem::take(&mut count) {
                let position = unsettled[turn];
                let miss = &mut misses[position];
                let bucket = buckets.get(miss.bucket);
                let is_full = bucket.is_full();
                let ways = bucket.matching(keys[miss.transition], !0);
                if NUMBERED {
                    self.numbers[miss.transition] = bucket.number(ways.first());
                }
                let goes_on = usize::from(ways.is_empty() & is_full);
                buckets.prefetch(miss.bucket + goes_on);
                miss.bucket =
                    std::hint::select_unpredictable(ways.is_empty(), miss.bucket + goes_on, FOUND);
                unsettled[count] = position;
                count += goes_on;
            }
        }
        for position in 0..misses.len() {
            let miss = misses[position];
            misses[count] = miss;
            count += usize::from(miss.bucket != FOUND);
        }
        self.miss_count = count;
    }

    /// A pipeline of three stages, as a long state takes two loads: its bucket, then its words.
    #[inline(never)]
    fn look_up_any<const NUMBERED: bool>(&mut self, store: &Store<NUMBERED>) {
        const STAGE: usize = LOOKAHEAD / 2;
        let (buckets, targets) = (store.table.buckets(), &self.successors.targets);
        let keys = &mut self.keys[..targets.len()];
        let mut count = 0;
        let stage = |step: usize, lag: usize| {
            let end = |step: usize| (step.saturating_sub(lag) * STAGE).min(targets.len());
            end(step)..end(step + 1)
        };
        for step in 0..targets.len().div_ceil(STAGE) + 2 {
            for transition in stage(step, 0) {
                keys[transition] = key_of(targets.get(transition));
                buckets.prefetch(buckets.home(keys[transition]));
            }
            keys[stage(step, 1)].iter().for_each(|&key| store.prefetch_beyond_home(key));
            for transition in stage(step, 2) {
                let key = keys[transition];
                match store.find(buckets.home(key), key, targets.get(transition)) {
                    Ok(number) if NUMBERED => self.numbers[transition] = number,
                    Ok(_) => {}
                    Err(bucket) => {
                        self.misses[count] = Miss { transition, bucket };
                        count += 1;
                    }
                }
            }
        }
        self.miss_count = count;
    }

    /// Sends the misses back to their homes, if the table has grown since they were looked up.
    pub fn follow_growth<const NUMBERED: bool>(&mut self, store: &Store<NUMBERED>) {
        if std::mem::replace(&mut self.table_words, store.table.words()) != self.table_words {
            let buckets = store.table.buckets();
            for miss in &mut self.misses[..self.miss_count] {
                miss.bucket = buckets.home(self.keys[miss.transition]);
                buckets.prefetch(miss.bucket);
            }
        }
    }

    /// The transitions without their duplicates, once every target has its number.
    pub fn rows(&mut self) -> Rows<'_> {
        let Successors { labels, ends, .. } = &mut self.successors;
        if !self.duplicates.found.is_empty() {
            self.numbers.truncate(labels.len());
            self.duplicates.remove_from(&mut self.numbers);
            self.duplicates.remove_from(labels);
            ends.iter_mut().for_each(|end| *end = self.duplicates.distinct_before(*end));
        }
        let targets = &self.numbers[..labels.len()];
        Rows { first: self.places.start as u32, ends, labels, targets }
    }
}
