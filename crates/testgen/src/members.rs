//! The product of the model, the purpose and the queue. Its states are the *members* of sets.
//!
//! Members are numbered by pages: those that differ only in the low bits of the model's state are
//! neighbours. So the product stores no row, and nearly never hashes.

use fixedbitset::FixedBitSet;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::{Label, Limit, Lists};

use crate::purpose::REFUSE;
use crate::queues::{EMPTY, Queues};
use crate::space::Space;
use crate::{NONE, Purpose, Stop};

const PAGE: u32 = 16;
/// For a page's entry, and for what the automaton keeps of each of its members.
const BYTES_PER_PAGE: usize = 96 + 12 * PAGE as usize;
/// How many pages of members are remembered for one page of the model.
const WAYS: u32 = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Member {
    pub state: u32,
    pub aim: u32,
    pub queue: u32,
}

const NO_MEMBER: Member = Member { state: NONE, aim: NONE, queue: NONE };

/// A member that accepts or refuses has the number of that state of the purpose.
struct Pages {
    /// The first member of each.
    firsts: IndexSet<Member, RandomState>,
    /// For each page of the model's states, the pages of members that were last asked for.
    recent: Vec<(Member, u32)>,
}

impl Pages {
    #[inline]
    fn number(&mut self, member: Member) -> u32 {
        if member.aim <= REFUSE {
            return member.aim;
        }
        let way = member.aim.wrapping_add(member.queue) % WAYS;
        let (index, offset) = ((member.state / PAGE * WAYS + way) as usize, member.state % PAGE);
        let first = Member { state: member.state - offset, ..member };
        match self.recent.get(index) {
            Some(&(known, start)) if known == first => start + offset,
            _ => self.turn_to(first, index) + offset,
        }
    }

    fn turn_to(&mut self, first: Member, index: usize) -> u32 {
        let start = self.firsts.insert_full(first).0 as u32 * PAGE;
        self.recent.resize(self.recent.len().max(index + 1), (NO_MEMBER, 0));
        self.recent[index] = (first, start);
        start
    }
}

pub struct Members<'a> {
    pub space: Space<'a>,
    pub purpose: &'a Purpose,
    pub queues: Option<Queues>,
    pages: Pages,
    paid_pages: usize,
}

impl<'a> Members<'a> {
    pub fn new(space: Space<'a>, queues: Option<Queues>) -> Self {
        let pages = Pages { firsts: IndexSet::from_iter([NO_MEMBER]), recent: Vec::new() };
        Members { purpose: space.sight.tracker.purpose, space, queues, pages, paid_pages: 0 }
    }

    pub fn initial(&mut self) -> u32 {
        self.pages.number(Member { state: 0, aim: self.purpose.initial, queue: EMPTY })
    }

    /// One more than the largest number so far. It also accounts for their memory.
    #[inline]
    pub fn count(&mut self) -> Result<usize, Limit> {
        let pages = self.pages.firsts.len();
        if pages > self.paid_pages {
            let new = pages - std::mem::replace(&mut self.paid_pages, pages);
            self.space.meter.hold(BYTES_PER_PAGE * new)?;
            // The other half is the room for the targets of one set.
            if pages * PAGE as usize > NONE as usize / 2 {
                return Err(Limit::Memory);
            }
        }
        Ok(pages * PAGE as usize)
    }

    /// Of one that neither accepts nor refuses.
    #[inline]
    pub fn get(&self, number: u32) -> Member {
        let first = self.pages.firsts[(number / PAGE) as usize];
        Member { state: first.state + number % PAGE, ..first }
    }

    /// The fewest steps of the purpose to acceptance, or [`NONE`].
    #[inline]
    pub fn distance(&self, number: u32) -> u32 {
        self.purpose.distance(if number <= REFUSE { number } else { self.get(number).aim })
    }

    /// Makes sure that the steps of these can be listed.
    #[inline]
    pub fn expand(&mut self, numbers: impl IntoIterator<Item = u32>) -> Result<(), Stop> {
        for number in numbers.into_iter().filter(|&number| number > REFUSE) {
            self.space.want(self.get(number).state);
        }
        self.space.expand()
    }

    /// Gives the target of each step that the tester does not see.
    #[inline]
    pub fn internal_steps(&mut self, source: Member, mut to: impl FnMut(u32)) {
        for step in self.space.internal_steps(source.state) {
            let (seen, state) = self.space.step(step);
            for &aim in self.space.sight.tracker.targets(source.aim, seen.class) {
                to(self.pages.number(Member { state, aim, ..source }));
            }
        }
        let Some(queues) = self.queues.as_mut().filter(|_| source.queue != EMPTY) else { return };
        for (seen, state) in self.space.visible_steps(source.state).map(|it| self.space.step(it)) {
            if let Some(queue) = queues.without(source.queue, seen.shown) {
                to(self.pages.number(Member { state, queue, ..source }));
            }
        }
    }

    /// Gives the label and target of each output and, without queues, of each input. Tells whether
    /// there is an output.
    #[inline]
    pub fn visible_steps(&mut self, source: Member, mut to: impl FnMut(Label, u32)) -> bool {
        let mut has_output = false;
        for step in self.space.visible_steps(source.state) {
            let (seen, state) = self.space.step(step);
            if seen.is_input && self.queues.is_some() {
                continue;
            }
            has_output |= !seen.is_input;
            for &aim in self.space.sight.tracker.targets(source.aim, seen.class) {
                to(seen.shown, self.pages.number(Member { state, aim, ..source }));
            }
        }
        has_output
    }

    /// Gives the targets of silence, for a member that is quiescent.
    #[inline]
    pub fn silence(&mut self, source: Member, mut to: impl FnMut(u32)) {
        for &aim in &self.purpose.states[source.aim as usize].silence {
            to(self.pages.number(Member { aim, ..source }));
        }
    }

    /// Whether a closed and sorted set has a member from which internal steps lead to no output, and
    /// never empty the queue.
    pub fn may_jam(&mut self, set: &[u32]) -> Result<bool, Limit> {
        let is_held_up = |&number: &u32| {
            let Member { state, queue, .. } = self.get(number);
            queue != EMPTY
                && self.space.visible_steps(state).all(|it| self.space.step(it).0.is_input)
        };
        let held: Vec<_> = set.iter().copied().filter(is_held_up).collect();
        let (mut freed, mut entries) = (Vec::new(), Vec::new());
        for (source, &number) in (0..).zip(&held) {
            self.internal_steps(self.get(number), |target| match held.binary_search(&target) {
                Ok(target) => entries.push((target as u32, source)),
                Err(_) => freed.push(source),
            });
        }
        let sources = Lists::new(held.len(), entries.iter().copied())?;
        let mut is_free = FixedBitSet::with_capacity(held.len());
        while let Some(member) = freed.pop() {
            if !is_free.put(member as usize) {
                freed.extend(sources.get(member));
            }
        }
        let may_jam = !is_free.is_full();
        self.queues.iter_mut().for_each(|queues| queues.hindrances.has_jammed |= may_jam);
        Ok(may_jam)
    }

    /// Whether these members, with what waits for them, can take every visible step of the model.
    pub fn take_every_step(&mut self, numbers: impl Iterator<Item = u32>) -> bool {
        let mut is_taken = FixedBitSet::with_capacity(self.space.step_count());
        for number in numbers {
            let Member { state, queue, .. } = self.get(number);
            for step in self.space.visible_steps(state) {
                let (seen, _) = self.space.step(step);
                let waits = |queues: &mut Queues| queues.without(queue, seen.shown).is_some();
                if !seen.is_input || self.queues.as_mut().is_none_or(waits) {
                    is_taken.insert(step);
                }
            }
        }
        let mut states = 0..self.space.states() as u32;
        self.space.has_seen_all()
            && states.all(|state| is_taken.contains_all_in_range(self.space.visible_steps(state)))
    }

    /// With queues, gives the label and the targets of each input that a set allows.
    pub fn sends(&mut self, set: &[u32], mut to: impl FnMut(Label, u32)) -> Result<(), Stop> {
        let set: Vec<_> = set.iter().map(|&number| self.get(number)).collect();
        let Some(queues) = &mut self.queues else { return Ok(()) };
        if !set.iter().all(|member| queues.has_room(member.queue)) {
            queues.hindrances.was_full = true;
            return Ok(());
        }
        let starts = set.iter().map(|member| (member.state, member.queue)).collect();
        for input in queues.awaited(starts, &mut self.space)? {
            for &member in &set {
                let queue = queues.with(member.queue, input.shown);
                for &aim in self.space.sight.tracker.targets(member.aim, input.class) {
                    to(input.shown, self.pages.number(Member { aim, queue, ..member }));
                }
            }
        }
        Ok(())
    }
}
