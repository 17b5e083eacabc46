//! From a set of members to its number, and from a kernel to its node.

use super::{Automaton, LOST, PASS, Set};
use crate::purpose::{ACCEPT, REFUSE};
use crate::{NONE, Stop};

impl Automaton<'_> {
    /// The number of a sorted set.
    #[inline]
    pub(super) fn intern(&mut self, set: &[u32]) -> Result<u32, Stop> {
        match *set {
            [REFUSE, ..] | [ACCEPT, REFUSE, ..] => return Ok(LOST),
            [ACCEPT] => return Ok(PASS),
            [ACCEPT, ..] if !self.members.purpose.can_refuse => return Ok(PASS),
            [member] if let Some(known) = self.contents.single(member) => return Ok(known),
            _ => {}
        }
        let distance = set.iter().map(|&it| self.members.distance(it)).min().unwrap_or(NONE);
        if distance == NONE {
            return Ok(LOST);
        }
        let meter = &mut self.members.space.meter;
        let number = self.contents.intern(set, meter)?;
        let blank = Set { closed: NONE, distance, start: NONE, receptions: NONE, end: NONE };
        meter.slot(&mut self.sets, number, blank)?;
        Ok(number)
    }

    pub(super) fn close(&mut self, kernel: u32) -> Result<u32, Stop> {
        if self.sets[kernel as usize].closed != NONE {
            return Ok(self.sets[kernel as usize].closed);
        }
        let mut set = std::mem::take(&mut self.closure);
        set.clear();
        set.extend(self.contents.get(kernel));
        let size = set.len();
        let outcome = self.add_internal_targets(&mut set);
        set.iter().for_each(|&it| _ = self.is_met.get_mut(it as usize).map(std::mem::take));
        outcome?;
        set.sort_unstable();
        let node = match set[..] {
            [ACCEPT, REFUSE, ..] => LOST,
            [ACCEPT, ..] => PASS,
            [REFUSE, ..] => LOST,
            _ if self.members.queues.is_some() && self.members.may_jam(&set)? => LOST,
            _ if set.len() == size => kernel,
            _ => self.intern(&set)?,
        };
        self.sets[kernel as usize].closed = node;
        self.sets[node as usize].closed = node;
        self.closure = set;
        Ok(node)
    }

    /// It stops early once the set is sure to accept or to refuse.
    fn add_internal_targets(&mut self, set: &mut Vec<u32>) -> Result<(), Stop> {
        const WAVE: usize = 256;
        self.is_met.resize(self.members.count()?, false);
        set.iter().for_each(|&member| self.is_met[member as usize] = true);
        let deciding = if self.members.purpose.can_refuse { REFUSE } else { ACCEPT };
        let mut done = 0;
        while done < set.len() && !self.is_met[deciding as usize] {
            let (wave, mut steps) = (done..set.len().min(done + WAVE), 0);
            self.members.expand(set[wave.clone()].iter().copied())?;
            for index in wave.clone() {
                if set[index] <= REFUSE {
                    continue;
                }
                self.members.internal_steps(self.members.get(set[index]), |target| {
                    if self.is_met.len() <= target as usize {
                        self.is_met.resize(target as usize + 1, false);
                    }
                    if !std::mem::replace(&mut self.is_met[target as usize], true) {
                        set.push(target);
                    }
                    steps += 1;
                });
            }
            done = wave.end;
            self.members.count()?;
            self.spend(wave.len() + steps, 8 * set.len())?;
        }
        Ok(())
    }
}
