//! Which edge a search follows next.
//!
//! At first it is the cheapest, so small searches give the best paths. Later two more orders take
//! turns with that one. One gives the cheapest of those that are furthest in the purpose. The other
//! gives the newest edge with the label that was followed least, which dives deep, and carries a
//! token round a ring without trying what all the others can do meanwhile.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::hash::BuildHasher;

use foldhash::HashMap;
use foldhash::quality::FixedState;
use karri_lts::Label;

use crate::NONE;
use crate::automaton::Automaton;

/// The turn of the rarest label.
const DIVE: usize = 2;
const MAX_STREAK_LABELS: usize = 8;

/// An edge, at the end of a path.
#[derive(Clone, Copy)]
pub struct Lead {
    pub edge: u32,
    pub label: Label,
    /// The lead to its source, or [`NONE`].
    pub before: u32,
    pub depth: u32,
    pub cost: u32,
    /// Of its target.
    pub distance: u32,
}

/// A part of the dive that repeats one label, with whatever else must come between. Half of them are
/// longer than 1, a quarter than 2, and so on, so a counter gets to its end.
#[derive(Default)]
struct Streak {
    /// The label to repeat, then the others that it has needed.
    labels: Vec<Label>,
    /// How many more steps it may take.
    left: u32,
    last: u32,
    /// The leads that follow `last`.
    next: Vec<u32>,
}

impl Streak {
    fn go_on(
        &mut self,
        leads: &[Lead],
        automaton: &Automaton,
        is_open: impl Fn(&u32) -> bool,
    ) -> Option<u32> {
        self.left = self.left.checked_sub(1)?;
        let order = |&number: &u32| {
            let label = leads[number as usize].label;
            let place = self.labels.iter().position(|&it| it == label);
            (place.unwrap_or(usize::MAX), luck(self.last, label))
        };
        let number = self.next.drain(..).filter(is_open).min_by_key(order)?;
        let label = leads[number as usize].label;
        // Where its own label leads back, as with a switch, there is nothing to count up.
        let node = automaton.known_target(leads[self.last as usize].edge);
        if label != self.labels[0] && automaton.edge_with(node, self.labels[0]).is_some() {
            return None;
        } else if !self.labels.contains(&label) {
            self.labels.push(label);
        }
        self.last = number;
        (self.labels.len() <= MAX_STREAK_LABELS).then_some(number)
    }
}

#[derive(Default)]
pub struct Frontier {
    pub leads: Vec<Lead>,
    cheapest: BinaryHeap<Reverse<(u32, u32)>>,
    furthest: BinaryHeap<Reverse<(u32, u32, u32)>>,
    /// By label: how often it was followed, and its leads.
    stacks: HashMap<Label, (u32, VecDeque<u32>)>,
    /// The [`rank`] of each stack that has a lead.
    rarest: BinaryHeap<Reverse<(u32, u32, u32)>>,
    streak: Streak,
    /// The distance of the furthest leads. The stacks take no others.
    focus: u32,
    /// Those that wait for [`Self::release`].
    shunned: Vec<u32>,
    pub is_steered: bool,
    turn: usize,
}

impl Frontier {
    pub fn clear(&mut self) {
        self.leads.clear();
        self.cheapest.clear();
        self.shunned.clear();
        if self.is_steered {
            *self = Frontier::default();
        }
    }

    pub fn bytes(&self) -> usize {
        (size_of::<Lead>() + 24) * self.leads.capacity()
    }

    pub fn add(&mut self, lead: Lead, is_shunned: bool) {
        let number = self.leads.len() as u32;
        self.leads.push(lead);
        if is_shunned { self.shunned.push(number) } else { self.offer(number) }
    }

    /// Lets the shunned leads take part, and tells whether there were any.
    pub fn release(&mut self) -> bool {
        let shunned = std::mem::take(&mut self.shunned);
        shunned.iter().for_each(|&number| self.offer(number));
        !shunned.is_empty()
    }

    pub fn steer(&mut self) {
        (self.is_steered, self.focus) = (true, NONE);
        let waiting = std::mem::take(&mut self.cheapest).into_sorted_vec();
        waiting.into_iter().rev().for_each(|Reverse((_, number))| self.offer(number));
    }

    fn offer(&mut self, number: u32) {
        let Lead { label, before, cost, distance, .. } = self.leads[number as usize];
        self.cheapest.push(Reverse((cost, number)));
        if !self.is_steered {
            return;
        }
        self.furthest.push(Reverse((distance, cost, number)));
        if distance < self.focus {
            (self.focus, self.stacks, self.rarest) =
                (distance, HashMap::default(), BinaryHeap::new());
        }
        if distance == self.focus {
            if before == self.streak.last {
                self.streak.next.push(number);
            }
            let (uses, stack) = self.stacks.entry(label).or_default();
            if stack.is_empty() {
                self.rarest.push(rank(*uses, label));
            }
            // What the other orders find must not interrupt the dive.
            if self.turn % 3 == DIVE { stack.push_back(number) } else { stack.push_front(number) }
        }
    }

    /// The next lead that `is_open`. None once only shunned ones are left.
    pub fn take(&mut self, automaton: &Automaton, is_open: impl Fn(&Lead) -> bool) -> Option<u32> {
        self.turn += usize::from(self.is_steered);
        loop {
            let number = match self.turn % 3 {
                1 => self.take_furthest(),
                DIVE => self.take_rarest(automaton, &is_open),
                _ => None,
            };
            let number = number.or_else(|| self.cheapest.pop().map(|Reverse((_, it))| it))?;
            if is_open(&self.leads[number as usize]) {
                return Some(number);
            }
        }
    }

    fn take_furthest(&mut self) -> Option<u32> {
        let Reverse((distance, _, number)) = self.furthest.pop()?;
        self.focus = distance;
        Some(number)
    }

    fn take_rarest(
        &mut self,
        automaton: &Automaton,
        is_open: impl Fn(&Lead) -> bool,
    ) -> Option<u32> {
        let Frontier { leads, stacks, rarest, streak, .. } = self;
        let is_open = |&number: &u32| is_open(&leads[number as usize]);
        if let Some(next) = streak.go_on(leads, automaton, is_open) {
            return Some(next);
        }
        loop {
            let Reverse((_, luck, label)) = rarest.pop()?;
            let label = Label::from_index(label as usize);
            let (uses, stack) = stacks.get_mut(&label)?;
            let found = std::iter::from_fn(|| stack.pop_back()).find(is_open);
            *uses += u32::from(found.is_some());
            if !stack.is_empty() {
                rarest.push(rank(*uses, label));
            }
            if let Some(found) = found {
                let left = (1 << luck.trailing_zeros().min(20)) - 1;
                *streak = Streak { labels: vec![label], left, last: found, next: Vec::new() };
                return Some(found);
            }
        }
    }
}

/// Labels that were followed equally often come in a fixed but erratic order, or a dive could go
/// round in circles.
fn rank(uses: u32, label: Label) -> Reverse<(u32, u32, u32)> {
    Reverse((uses, luck(uses, label), label.index() as u32))
}

fn luck(round: u32, label: Label) -> u32 {
    FixedState::default().hash_one((round, label.index() as u32)) as u32
}
