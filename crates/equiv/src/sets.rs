//! The sets of nodes that a model can be in after a trace, numbered as they are met.

use foldhash::HashMap;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::{Label, Limit};

use crate::NONE;
use crate::nodes::Nodes;
use crate::space::{Step, Stop, tidy, with_label};

/// Ends a set that may lack members, as an open node came in its making.
pub const PARTIAL: u32 = NONE;

#[derive(Default)]
pub struct Sets {
    /// Each sorted, and closed under hidden steps.
    sets: IndexSet<Box<[u32]>, RandomState>,
    /// Per node that has hidden steps, the set that it alone gives.
    closures: HashMap<u32, u32>,
    /// Per set, the steps of all its nodes, and the sets that some labels lead to.
    merged: HashMap<u32, Vec<Step>>,
    successors: HashMap<(u32, Label), u32>,
    pub work: u64,
    set_bytes: usize,
}

impl Sets {
    pub fn members(&self, set: u32) -> &[u32] {
        &self.sets[set as usize]
    }

    pub fn bytes(&self) -> usize {
        self.set_bytes + 16 * (self.closures.len() + self.successors.len())
    }

    /// The set of these nodes and of those that their hidden steps reach.
    pub fn closure(
        &mut self,
        nodes: &mut Nodes,
        mut set: Vec<u32>,
        is_partial: bool,
    ) -> Result<u32, Stop> {
        let lone = (set.len() == 1 && !is_partial).then(|| set[0]);
        if let Some(&known) = lone.and_then(|node| self.closures.get(&node)) {
            return Ok(known);
        }
        let before = nodes.work;
        if !nodes.saturate(&mut set)? || is_partial {
            set.push(PARTIAL);
        }
        set.sort_unstable();
        self.work += set.len() as u64 + nodes.work - before;
        let size = set.len();
        let (index, is_new) = self.sets.insert_full(set.into());
        let index = u32::try_from(index).map_err(|_| Limit::Memory)?;
        self.set_bytes += usize::from(is_new) * (48 + 4 * size);
        self.closures.extend(lone.filter(|_| size > 1).map(|node| (node, index)));
        Ok(index)
    }

    /// The set that a label leads to.
    pub fn after(&mut self, nodes: &mut Nodes, set: u32, label: Label) -> Result<u32, Stop> {
        let members = &self.sets[set as usize];
        let is_partial = members.last() == Some(&PARTIAL);
        if let [only] = members[..members.len() - usize::from(is_partial)] {
            let steps = nodes.steps_with(only, label)?;
            if steps.len() == 1 {
                let target = nodes.target(steps.start)?;
                return self.closure(nodes, vec![target], is_partial);
            }
        }
        if let Some(&known) = self.successors.get(&(set, label)) {
            return Ok(known);
        }
        if !self.merged.contains_key(&set) {
            let mut steps = Vec::new();
            for &member in members.iter().filter(|&&member| member != PARTIAL) {
                let row = nodes.skipped_steps(member)?.len();
                let row = nodes.row(member)?.skip(row);
                steps.extend(row.map(|step| nodes.space.steps[step]));
            }
            self.work += steps.len() as u64;
            tidy(&mut steps, 0);
            self.set_bytes += 48 + size_of::<Step>() * steps.capacity();
            self.merged.insert(set, steps);
        }
        let steps = &self.merged[&set];
        let steps = &steps[with_label(steps, 0..steps.len(), label)];
        let targets = steps.iter().map(|step| nodes.node(step.target)).collect::<Result<_, _>>()?;
        let successor = self.closure(nodes, targets, is_partial)?;
        self.successors.insert((set, label), successor);
        Ok(successor)
    }
}
