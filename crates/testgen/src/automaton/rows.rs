//! The edges of a node: one for each label that some member has, and one for silence.

use karri_lts::Label;

use super::{Automaton, DELTA, Set};
use crate::Stop;

/// The bit that sorts receptions after sends, in a word that then has the label and the target.
const RECEPTION: u64 = 1 << 63;

#[derive(Default)]
pub struct Scratch {
    set: Vec<u32>,
    steps: Vec<u64>,
    kernel: Vec<u32>,
    edges: Vec<(Label, u32)>,
    /// By member, how many internal steps enter it. All are 0 between calls.
    entries: Vec<u32>,
    peeled: Vec<u32>,
}

fn step(label: Label, target: u32) -> u64 {
    (label.index() as u64) << 32 | u64::from(target)
}

fn label_of(step: u64) -> Label {
    Label::from_index(((step & !RECEPTION) >> 32) as usize)
}

impl Automaton<'_> {
    pub(super) fn expand(&mut self, node: u32) -> Result<(), Stop> {
        let mut scratch = std::mem::take(&mut self.scratch);
        scratch.set.clear();
        scratch.set.extend(self.contents.get(node));
        self.list_steps(&mut scratch)?;
        let Scratch { steps, kernel, edges, .. } = &mut scratch;
        for step in steps.iter_mut().filter(|it| !self.members.space.sight.is_input(label_of(**it)))
        {
            *step |= RECEPTION;
        }
        steps.sort_unstable();
        steps.dedup();
        let (start, mut sends) = (self.edges.len() as u32, 0);
        for alike in steps.chunk_by(|a, b| a >> 32 == b >> 32) {
            kernel.clear();
            kernel.extend(alike.iter().map(|&step| step as u32));
            let edge = (label_of(alike[0]), self.intern(kernel)?);
            edges.push(edge);
            sends += u32::from(alike[0] & RECEPTION == 0);
        }
        self.members.space.meter.extend(&mut self.edges, edges.drain(..))?;
        let (set, end) = (&mut self.sets[node as usize], self.edges.len() as u32);
        *set = Set { start, receptions: start + sends, end, ..*set };
        self.scratch = scratch;
        Ok(())
    }

    fn list_steps(&mut self, scratch: &mut Scratch) -> Result<(), Stop> {
        let Scratch { set, steps, entries, .. } = scratch;
        steps.clear();
        entries.resize(self.members.count()?, 0);
        let mut internal_steps = 0;
        for &number in set.iter() {
            let (member, before) = (self.members.get(number), (steps.len(), internal_steps));
            let has_output = self.members.visible_steps(member, |it, to| steps.push(step(it, to)));
            self.members.internal_steps(member, |target| {
                entries[target as usize] += 1;
                internal_steps += 1;
            });
            if !has_output && internal_steps == before.1 {
                self.members.silence(member, |target| steps.push(step(DELTA, target)));
            }
            self.spend(1 + steps.len() - before.0, 16 * steps.len())?;
        }
        if self.members.queues.is_some() {
            self.members.sends(set, |label, target| steps.push(step(label, target)))?;
        }
        if internal_steps > 0 {
            self.list_divergence(scratch)?;
        }
        Ok(())
    }

    /// Peels off the members that no internal step enters. What is left lies on an internal cycle
    /// or after one, and that is just where silence on such a cycle leads.
    fn list_divergence(&mut self, scratch: &mut Scratch) -> Result<(), Stop> {
        let Scratch { set, steps, entries, peeled, .. } = scratch;
        peeled.extend(set.iter().filter(|&&member| entries[member as usize] == 0));
        while let Some(member) = peeled.pop() {
            self.members.internal_steps(self.members.get(member), |target| {
                entries[target as usize] -= 1;
                if entries[target as usize] == 0 {
                    peeled.push(target);
                }
            });
            self.spend(1, 0)?;
        }
        for &member in set.iter().filter(|&&it| std::mem::take(&mut entries[it as usize]) > 0) {
            let member = self.members.get(member);
            self.members.silence(member, |target| steps.push(step(DELTA, target)));
        }
        Ok(())
    }
}
