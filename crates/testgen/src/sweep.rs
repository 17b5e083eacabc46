//! A breadth-first search of the product itself, beside a long search of its sets.
//!
//! There may be exponentially many sets. If no member accepts, no set does, and this shows it in
//! linear time. If one does, the labels on the way there nearly always lead the sets to pass too.

use karri_lts::Label;

use crate::automaton::{Automaton, DELTA};
use crate::purpose::ACCEPT;
use crate::{NONE, Stop};

const BATCH: usize = 256;

pub enum Swept {
    /// The labels that a tester sees on a way to acceptance.
    Accepts(Vec<Label>),
    Never,
    Paused,
}

pub struct Sweep {
    queue: Vec<u32>,
    done: usize,
    /// By member, the one that it was first met from, and the label unless the step is internal.
    parents: Vec<u32>,
    labels: Vec<Option<Label>>,
}

impl Sweep {
    /// None with queues, where only a whole set tells which inputs are sent.
    pub fn new(automaton: &mut Automaton) -> Option<Self> {
        let mut sweep =
            Sweep { queue: Vec::new(), done: 0, parents: Vec::new(), labels: Vec::new() };
        let initial = automaton.members.initial();
        sweep.meet(initial, None, initial);
        automaton.members.queues.is_none().then_some(sweep)
    }

    #[inline]
    fn meet(&mut self, source: u32, label: Option<Label>, target: u32) {
        let index = target as usize;
        if self.parents.len() <= index {
            self.parents.resize(index + 1, NONE);
            self.labels.resize(index + 1, None);
        }
        if self.parents[index] == NONE {
            (self.parents[index], self.labels[index]) = (source, label);
            self.queue.push(target);
        }
    }

    /// Goes on for about so many steps.
    pub fn run(&mut self, automaton: &mut Automaton, mut steps: u64) -> Result<Swept, Stop> {
        let members = &mut automaton.members;
        let mut batch = Vec::new();
        while steps > 0 && self.done < self.queue.len() && self.parents[ACCEPT as usize] == NONE {
            let next = &self.queue[self.done..self.queue.len().min(self.done + BATCH)];
            self.done += next.len();
            batch.clear();
            batch.extend(next.iter().filter(|&&member| members.distance(member) != NONE));
            members.expand(batch.iter().copied())?;
            let mut work = 0;
            for &number in &batch {
                let (member, mut may_diverge) = (members.get(number), false);
                members.internal_steps(member, |target| {
                    self.meet(number, None, target);
                    (may_diverge, work) = (true, work + 1);
                });
                let has_output = members.visible_steps(member, |label, target| {
                    self.meet(number, Some(label), target);
                    work += 1;
                });
                if may_diverge || !has_output {
                    members.silence(member, |target| self.meet(number, Some(DELTA), target));
                }
            }
            members.count()?;
            members.space.meter.work(work + BATCH, 16 * self.parents.len())?;
            steps = steps.saturating_sub((work + batch.len()) as u64);
        }
        Ok(match self.parents[ACCEPT as usize] {
            NONE if self.done < self.queue.len() => Swept::Paused,
            NONE => Swept::Never,
            _ => Swept::Accepts(self.labels_to(ACCEPT)),
        })
    }

    fn labels_to(&self, last: u32) -> Vec<Label> {
        let parent = |&member: &u32| Some(self.parents[member as usize]).filter(|&it| it != member);
        let members = std::iter::successors(Some(last), parent);
        let mut labels: Vec<_> = members.filter_map(|it| self.labels[it as usize]).collect();
        labels.reverse();
        labels
    }
}
