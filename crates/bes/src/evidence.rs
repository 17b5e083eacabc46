//! The sub-system that proves a value.
//!
//! Where a proof needs no cycle, it is rebuilt from the constants, shallowest first, so it has the
//! least depth that the expanded equations allow. Elsewhere it is the strategy that solving found.

use std::collections::VecDeque;

use karri_lts::{Budget, Limit, array};

use crate::solver::Status;
use crate::{NONE, Operand, Solver, System};

/// The size of a proof without cycles.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Height {
    /// The most [steps](Operand::step) on one of its branches.
    pub depth: u32,
    /// Greater than that of each operand in the proof, even where the depths are equal.
    pub order: u32,
}

/// A proof for each variable that has one same value.
#[derive(Debug)]
pub struct Evidence<'a> {
    solver: &'a Solver,
    value: bool,
    heights: Vec<Height>,
    /// Per variable that has a height, the edge that completed its proof.
    choices: Vec<u32>,
}

impl Evidence<'_> {
    /// There is one if the variable has the value, and a proof of it with no cycle.
    pub fn height(&self, variable: u32) -> Option<Height> {
        self.heights.get(variable as usize).copied().filter(|height| height.order != NONE)
    }

    /// The position of the operand that proves the variable's value, where one operand is enough.
    pub fn choice(&self, variable: u32) -> Option<usize> {
        let state = self.solver.variables.get(variable as usize)?;
        let edge = match self.height(variable) {
            Some(_) => self.choices[variable as usize],
            None => state.count_or_choice,
        };
        let chooses = state.equation.operator.decisive() == self.value;
        (chooses && state.value == Some(self.value)).then(|| edge as usize - state.edges().start)
    }

    /// The operands that the proof of a variable with the value rests on: the chosen one, or all.
    pub fn operands(&self, variable: u32) -> impl Iterator<Item = Operand> {
        let (skipped, taken) = self.choice(variable).map_or((0, usize::MAX), |choice| (choice, 1));
        self.solver.operands(variable).skip(skipped).take(taken)
    }
}

impl Solver {
    /// The proofs of the variables that have this value. It takes linear time.
    pub fn evidence(&self, value: bool, budget: &Budget) -> Result<Evidence<'_>, Limit> {
        budget.afford(2 * self.bytes())?;
        let none = Height { depth: NONE, order: NONE };
        let mut heights = array::collect(self.variables.iter().map(|_| none))?;
        // Until a variable is proved, how many more operands it needs.
        let mut choices = array::collect(self.variables.iter().map(|state| {
            if state.equation.operator.decisive() == value { 1 } else { state.edge_count }
        }))?;
        let is_constant = |&it: &u32| self.value(it) == Some(value) && choices[it as usize] == 0;
        let mut proved: VecDeque<_> = (0..heights.len() as u32).filter(is_constant).collect();
        let (mut height, mut steps) = (Height { depth: 0, order: 0 }, Vec::new());
        let mut cross = |edge: u32, heights: &mut [Height], proved: &mut VecDeque<u32>| {
            let user = self.edges[edge as usize].user as usize;
            if heights[user].depth == NONE {
                choices[user] -= 1;
                if choices[user] == 0 {
                    (choices[user], heights[user].depth) = (edge, 0);
                    proved.push_back(user as u32);
                }
            }
        };
        while !proved.is_empty() {
            while let Some(variable) = proved.pop_front() {
                if height.order.is_multiple_of(1 << 16) {
                    budget.poll()?;
                }
                heights[variable as usize] = height;
                height.order += 1;
                for edge in self.uses(variable) {
                    if self.edges[edge as usize].operand.is_step() {
                        steps.push(edge);
                    } else {
                        cross(edge, &mut heights, &mut proved);
                    }
                }
            }
            height.depth += 1;
            steps.drain(..).for_each(|edge| cross(edge, &mut heights, &mut proved));
        }
        Ok(Evidence { solver: self, value, heights, choices })
    }

    /// Expands every variable that a shallower proof of a decided root could use.
    ///
    /// If true, the root's evidence now has the least depth in the whole system. It is false if
    /// [`work`](Self::work) reaches `allowance` first, if such a variable is unknown, or if the
    /// root has no proof without cycles so far.
    pub fn shorten<S: System>(
        &mut self,
        system: &mut S,
        root: u32,
        allowance: u64,
        budget: &Budget,
    ) -> Result<bool, S::Error> {
        let Some(value) = self.value(root) else { return Ok(false) };
        let Some(Height { mut depth, .. }) = self.evidence(value, budget)?.height(root) else {
            return Ok(false);
        };
        let (mut level, mut next, mut is_seen) = (VecDeque::from([root]), Vec::new(), Vec::new());
        let (mut distance, mut measured, mut is_whole) = (0, self.work(), true);
        while distance < depth && !level.is_empty() {
            while let Some(variable) = level.pop_front() {
                is_seen.resize(self.variables.len(), false);
                let is_useless = self.value(variable) == Some(!value);
                if std::mem::replace(&mut is_seen[variable as usize], true) || is_useless {
                    continue;
                }
                let status = |solver: &Solver| solver.variables[variable as usize].status;
                if status(self) == Status::Unexpanded && self.work() >= allowance {
                    return Ok(false);
                }
                self.expand(system, variable, budget)?;
                is_whole &= status(self) == Status::Expanded;
                for operand in self.operands(variable) {
                    if operand.is_step() {
                        next.push(operand.variable());
                    } else {
                        level.push_back(operand.variable());
                    }
                }
            }
            level.extend(next.drain(..));
            distance += 1;
            if self.work() >= 2 * measured {
                measured = self.work();
                depth = self.evidence(value, budget)?.height(root).map_or(depth, |it| it.depth);
            }
        }
        Ok(is_whole)
    }
}
