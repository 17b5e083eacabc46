//! Values that only cycles justify, in a system that may be partly expanded.
//!
//! A variable has a value for good if it has it even when every unexpanded or unknown variable
//! takes the other one. So for each value we set aside what those could spoil, and solve the rest.

use karri_lts::{Budget, Columns, Label, Limit, array};

use crate::arena::Arena;
use crate::solver::Status;
use crate::{NONE, Solver};

impl Solver {
    /// Decides what can be, and leaves in the queue only what the roots still need.
    pub(crate) fn review(
        &mut self,
        roots: impl IntoIterator<Item = u32> + Clone,
        other_bytes: usize,
        budget: &Budget,
    ) -> Result<(), Limit> {
        budget.afford(other_bytes + 3 * self.bytes())?;
        let mut needed = self.focus(roots.clone())?;
        for value in [false, true] {
            budget.poll()?;
            let members = self.beyond_doubt(&needed, value)?;
            if self.settle(&members, value, budget)? {
                needed = self.focus(roots.clone())?;
            }
        }
        Ok(())
    }

    /// The undecided variables that the roots depend on, breadth-first. Only they stay awake.
    fn focus(&mut self, roots: impl IntoIterator<Item = u32>) -> Result<Vec<u32>, Limit> {
        self.variables.iter_mut().for_each(|variable| variable.is_awake = false);
        self.queue.clear();
        self.queue.extend(roots);
        let mut needed = array::with_capacity(self.variables.len())?;
        let mut frontier = Vec::new();
        while let Some(variable) = self.queue.pop_front() {
            let state = &mut self.variables[variable as usize];
            if state.value.is_none() && !std::mem::replace(&mut state.is_awake, true) {
                needed.push(variable);
                frontier.extend((state.status == Status::Unexpanded).then_some(variable));
                self.queue.extend(self.edges[state.edges()].iter().map(|it| it.operand.variable()));
            }
        }
        self.queue.extend(frontier);
        Ok(needed)
    }

    /// Those of `needed` that no variable without an equation can force away from `value`.
    fn beyond_doubt(&self, needed: &[u32], value: bool) -> Result<Vec<u32>, Limit> {
        let state = |variable: u32| &self.variables[variable as usize];
        let is_expanded = |variable: u32| state(variable).status == Status::Expanded;
        let can_rule =
            |&it: &u32| is_expanded(it) && state(it).equation.rank.is_greatest() == value;
        if !needed.iter().any(can_rule) {
            return Ok(Vec::new());
        }
        // Per variable, how many more operands in doubt would put it in doubt.
        let mut slack = array::zeroed::<u32>(self.variables.len())?;
        let mut doubtful = Vec::new();
        for &variable in needed {
            if !is_expanded(variable) {
                doubtful.push(variable);
            } else if state(variable).equation.operator.decisive() == value {
                slack[variable as usize] = state(variable).count_or_choice;
            } else {
                slack[variable as usize] = 1;
            }
        }
        while let Some(variable) = doubtful.pop() {
            for user in self.uses(variable).map(|edge| self.edges[edge as usize].user) {
                let slack = &mut slack[user as usize];
                doubtful.extend((*slack == 1).then_some(user));
                *slack = slack.saturating_sub(1);
            }
        }
        Ok(needed.iter().copied().filter(|&variable| slack[variable as usize] > 0).collect())
    }

    /// Gives `value` to the members that have it in their own sub-system. False if none has.
    fn settle(&mut self, members: &[u32], value: bool, budget: &Budget) -> Result<bool, Limit> {
        if members.is_empty() {
            return Ok(false);
        }
        let mut place = array::collect(self.variables.iter().map(|_| NONE))?;
        members.iter().zip(0..).for_each(|(&member, index)| place[member as usize] = index);
        let mut moves = Columns::default();
        for &member in members {
            let targets = self.operands(member).map(|operand| place[operand.variable() as usize]);
            targets.filter(|&it| it != NONE).for_each(|it| moves.push(Label::INTERNAL, it));
            moves.end_row()?;
        }
        let equations = members.iter().map(|&member| self.variables[member as usize].equation);
        let outcomes = Arena { equations: array::collect(equations)?, moves }.solve(budget)?;
        let mut is_any = false;
        for (&member, outcome) in members.iter().zip(outcomes) {
            if outcome.value == Some(value) {
                let target = members.get(outcome.choice as usize);
                let is_chosen =
                    |&edge: &usize| Some(&self.edges[edge].operand.variable()) == target;
                let choice = self.variables[member as usize].edges().find(is_chosen);
                self.decide(member, value, choice.map_or(NONE, |edge| edge as u32));
                is_any = true;
            }
        }
        self.propagate();
        Ok(is_any)
    }
}
