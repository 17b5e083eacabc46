//! Depth-first search for a dead end, on one thread.
//!
//! A state is stored, with its parent, when it is first met, so the stack holds each state at most
//! once. Under a bound, a state that is first met deep is not visited again from a shorter path,
//! which could take quadratic time: a caller that gets [`Finding::TooDeep`] must look breadth-first.
//!
//! Tested against a naive search, on random graphs.

use karri_lts::{Budget, Halt, Limit, Model};

use crate::batch::Batch;
use crate::finding::STACK;
use crate::key::key_of;
use crate::trace::path_through;
use crate::tree::Tree;
use crate::{Counts, Finding, Inquiry};

const POLL_GAP: usize = 64;

/// A state's entry on the stack, which grows by doubling.
const BYTES_PER_STATE: u64 = 2 * 8;

struct Dive<'a> {
    model: &'a dyn Model,
    budget: &'a Budget,
    tree: Tree<false>,
    /// The place and depth of each state that is not yet expanded.
    stack: Vec<(u32, u32)>,
}

/// Looks for any state without successors, at most `max_depth` steps from the initial one.
///
/// [`Finding::TooDeep`] says only that the bound turned this search back.
pub fn depth_first(model: &dyn Model, max_depth: Option<usize>, budget: &Budget) -> Inquiry {
    let tree = match Tree::new() {
        Ok(tree) => tree,
        Err(limit) => {
            return Inquiry { counts: Counts::default(), finding: Halt::Cut(limit).into() };
        }
    };
    let mut dive = Dive { model, budget, tree, stack: Vec::new() };
    let finding = stacker::maybe_grow(STACK, STACK, || dive.run(max_depth.unwrap_or(usize::MAX)));
    Inquiry { counts: dive.tree.counts(), finding: finding.unwrap_or_else(Finding::from) }
}

impl Dive<'_> {
    fn run(&mut self, max_depth: usize) -> Result<Finding, Halt> {
        let initial = self.model.initial(self.budget)?;
        self.add(key_of(&initial), &initial, 0, 0)?;
        let (mut expander, mut batch) = (self.model.expander(self.budget), Batch::new());
        let (mut expanded, mut has_turned_back) = (0usize, false);
        while let Some((place, depth)) = self.stack.pop() {
            if expanded.is_multiple_of(POLL_GAP) {
                self.tree.poll(self.budget)?;
            }
            expanded += 1;
            self.tree.store.copy(place as usize..place as usize + 1, &mut batch.sources);
            batch.expand(&mut *expander, self.model.labels(), &self.budget.progress);
            if batch.halt.is_some() || batch.successors.labels.is_empty() {
                return self.stop_at(place, batch.halt);
            }
            batch.look_up(&self.tree.store);
            self.tree.tally.add(&batch, batch.row(0).end);
            let siblings = self.stack.len();
            for miss in &batch.misses[..batch.miss_count] {
                let key = batch.keys[miss.transition];
                let target = batch.successors.targets.get(miss.transition);
                if self.tree.find(key, target).is_some() {
                    continue;
                } else if depth as usize == max_depth {
                    has_turned_back = true;
                } else {
                    self.add(key, target, place, depth + 1)?;
                }
            }
            self.stack[siblings..].reverse();
        }
        Ok(if has_turned_back { Finding::TooDeep } else { Finding::Absent })
    }

    fn add(&mut self, key: u64, state: &[u64], parent: u32, depth: u32) -> Result<(), Limit> {
        let other_bytes = BYTES_PER_STATE * self.tree.counts().states;
        let place = self.tree.add((key, state), parent, other_bytes, self.budget)?;
        self.stack.try_reserve(1).map_err(|_| Limit::Memory)?;
        self.stack.push((place, depth));
        Ok(())
    }

    fn stop_at(&self, place: u32, halt: Option<Halt>) -> Result<Finding, Halt> {
        if let Some(halt) = halt.clone().filter(|halt| !halt.blames_state()) {
            return Err(halt);
        }
        let states = self.tree.states_to(place);
        let budget = Budget { deadline: None, ..self.budget.clone() };
        Ok(Finding::at_last(path_through(states, |_, _| true, self.model, &budget)?, halt))
    }
}
