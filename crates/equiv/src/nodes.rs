//! The states of a [`Space`], with internal cycles collapsed on demand.
//!
//! A node is named by one of its states. It is a strongly connected set of internal steps, with
//! the states that can do nothing but lead to it. Finding it takes a search of all that internal
//! steps reach (Gabow's path-based algorithm), which may have no end. So that search has a share
//! of the allowance; past it, the states on its stack are *open* until the next round. An open
//! state is a node by itself, and nothing is concluded from what it does not offer.

use std::ops::Range;

use foldhash::HashMap;
use karri_lts::{Label, Limit};

use crate::NONE;
use crate::rules::{Position, Rules};
use crate::space::{Space, Step, Stop, tidy, with_label};

const OPEN: u32 = NONE - 1;

pub struct Nodes<'a> {
    pub space: Space<'a>,
    pub rules: Rules,
    /// How many steps closures and answers have looked at.
    pub work: u64,
    /// Per state: its node, `OPEN`, or `NONE`.
    nodes: Vec<u32>,
    /// The rows of the nodes that have an internal cycle, without its steps.
    cycles: HashMap<u32, Range<usize>>,
    open: Vec<u32>,
    /// Per state on the stack, its height there. Otherwise `NONE`.
    heights: Vec<u32>,
    stack: Vec<u32>,
    /// The heights at which components may begin.
    roots: Vec<u32>,
    /// The search's path, with the internal steps that each state has left.
    path: Vec<(u32, Range<usize>)>,
    /// Per node, whether the closure in the making has it.
    pub is_marked: Vec<bool>,
    pub allowance: u64,
    spent: u64,
    failures: u64,
}

impl<'a> Nodes<'a> {
    /// Until [`allow`](Self::allow) is called, no state is left open.
    pub fn new(space: Space<'a>, rules: Rules) -> Self {
        Nodes {
            space,
            rules,
            work: 0,
            nodes: Vec::new(),
            cycles: HashMap::default(),
            open: Vec::new(),
            heights: Vec::new(),
            stack: Vec::new(),
            roots: Vec::new(),
            path: Vec::new(),
            is_marked: Vec::new(),
            allowance: u64::MAX,
            spent: 0,
            failures: 0,
        }
    }

    /// Starts a round. What was built on the open states of the last one is void.
    pub fn allow(&mut self, allowance: u64) {
        (self.allowance, self.spent, self.failures) = (allowance, 0, 0);
        self.open.drain(..).for_each(|state| self.nodes[state as usize] = NONE);
    }

    pub fn has_open(&self) -> bool {
        !self.open.is_empty()
    }

    pub fn bytes(&self) -> usize {
        self.space.bytes() + 9 * self.nodes.len() + 32 * self.cycles.len()
    }

    pub fn opening(&mut self) -> Result<Position, Stop> {
        let [first, second] = self.space.initial;
        Ok(self.rules.opening([self.node(first)?, self.node(second)?]))
    }

    /// A state's node, if that needs no search.
    #[inline]
    pub fn known_node(&self, state: u32) -> Option<u32> {
        match self.nodes.get(state as usize) {
            _ if !self.rules.is_weak() => Some(state),
            None | Some(&NONE) => None,
            Some(&OPEN) => Some(state),
            Some(&node) => Some(node),
        }
    }

    #[inline]
    pub fn node(&mut self, state: u32) -> Result<u32, Stop> {
        if let Some(node) = self.known_node(state) {
            return Ok(node);
        }
        let outcome = self.collapse(state);
        self.roots.clear();
        self.path.clear();
        for unfinished in self.stack.drain(..) {
            self.heights[unfinished as usize] = NONE;
            if outcome.is_ok() {
                self.nodes[unfinished as usize] = OPEN;
                self.open.push(unfinished);
            }
        }
        outcome.map(|()| self.known_node(state).unwrap_or(state))
    }

    /// The node that a step leads to.
    #[inline]
    pub fn target(&mut self, step: usize) -> Result<u32, Stop> {
        self.node(self.space.steps[step].target)
    }

    #[inline]
    pub fn label(&self, step: usize) -> Label {
        self.space.steps[step].label
    }

    #[inline]
    pub fn is_open(&self, node: u32) -> bool {
        self.nodes.get(node as usize) == Some(&OPEN)
    }

    pub fn is_divergent(&self, node: u32) -> bool {
        self.cycles.contains_key(&node)
    }

    #[inline]
    pub fn row(&mut self, node: u32) -> Result<Range<usize>, Stop> {
        self.cycles.get(&node).map_or_else(|| self.space.row(node), |row| Ok(row.clone()))
    }

    #[inline]
    pub fn steps_with(&mut self, node: u32, label: Label) -> Result<Range<usize>, Stop> {
        let row = self.row(node)?;
        Ok(with_label(&self.space.steps, row, label))
    }

    /// The steps of a node that the relation hides.
    #[inline]
    pub fn skipped_steps(&mut self, node: u32) -> Result<Range<usize>, Stop> {
        if self.rules.is_weak() { self.steps_with(node, Label::INTERNAL) } else { Ok(0..0) }
    }

    /// Gives a node to each state that `start` reaches internally, but those left on the stack.
    fn collapse(&mut self, start: u32) -> Result<(), Stop> {
        // Each failure shrinks the share, so that endless paths leave some for the rest.
        let fraction = 4 * (self.failures + 1).saturating_pow(2).min(1 << 60);
        let left = self.allowance.saturating_mul(4).saturating_sub(self.spent);
        let share = (self.allowance / fraction).min(left).max(self.allowance.ilog2().into());
        let last_step = self.spent + share;
        let last_state = self.space.made() as u64 + self.space.budget.max_states / fraction;
        self.enter(start)?;
        while let Some((state, steps)) = self.path.last_mut() {
            let (state, step) = (*state, steps.next());
            let Some(step) = step else {
                self.path.pop();
                let height = self.heights[state as usize];
                if self.roots.pop_if(|root| *root == height).is_some() {
                    self.close(state)?;
                }
                continue;
            };
            let target = self.space.steps[step].target;
            self.spent += 1;
            if self.is_open(target) {
                break;
            } else if self.heights[target as usize] != NONE {
                while self.roots.pop_if(|root| *root > self.heights[target as usize]).is_some() {}
            } else if self.nodes[target as usize] == NONE {
                let is_new = self.space.known_row(target).is_none();
                if self.spent > last_step || is_new && self.space.made() as u64 > last_state {
                    self.failures += 1;
                    break;
                }
                self.enter(target)?;
            }
        }
        Ok(())
    }

    fn enter(&mut self, state: u32) -> Result<(), Stop> {
        let row = self.space.row(state)?;
        self.nodes.resize(self.space.len(), NONE);
        self.heights.resize(self.space.len(), NONE);
        self.heights[state as usize] = self.stack.len() as u32;
        self.roots.push(self.stack.len() as u32);
        self.stack.push(state);
        self.path.push((state, with_label(&self.space.steps, row, Label::INTERNAL)));
        Ok(())
    }

    /// Makes a node of the states from `root` up on the stack.
    fn close(&mut self, root: u32) -> Result<(), Stop> {
        let height = self.heights[root as usize];
        let mut row = self.space.row(root)?;
        let self_loop = Step { label: Label::INTERNAL, target: root };
        let is_cycle = self.stack.len() > height as usize + 1
            || self.space.steps[row.clone()].contains(&self_loop);
        if is_cycle {
            let start = self.space.steps.len();
            for &member in &self.stack[height as usize..] {
                for index in self.space.row(member)? {
                    let step = self.space.steps[index];
                    if step.label != Label::INTERNAL || self.heights[step.target as usize] == NONE {
                        self.space.steps.push(step);
                    }
                }
            }
            tidy(&mut self.space.steps, start);
            row = start..self.space.steps.len();
            u32::try_from(row.end).map_err(|_| Limit::Memory)?;
        }
        let mut exits = self.space.steps[row.clone()]
            .iter()
            .map(|step| (step.label == Label::INTERNAL).then(|| self.nodes[step.target as usize]));
        let only_exit = exits.next().flatten().filter(|&first| exits.all(|it| it == Some(first)));
        let node = only_exit.filter(|_| !(is_cycle && self.rules.sees_divergence)).unwrap_or(root);
        if is_cycle && node == root {
            self.cycles.insert(root, row);
        }
        for member in self.stack.drain(height as usize..) {
            (self.nodes[member as usize], self.heights[member as usize]) = (node, NONE);
        }
        Ok(())
    }
}
