//! The steps of the model that may answer a duty, the likeliest first.

use karri_lts::{Halt, Label, Limit};

use super::{Answer, DOUBTFUL, Duty, Game, Pair, Stop};

impl Game<'_, '_> {
    pub(super) fn next_answer(&mut self, id: u32) -> Result<Option<Answer>, Stop> {
        loop {
            let Duty { pair, step, cursor: (from, tried), ref reached, .. } =
                self.duties[id as usize];
            let Some(&(state, _)) = reached.get(from as usize) else { return Ok(None) };
            let (source, here) = (self.pairs[pair as usize].pair, Answer { from, pair: None });
            self.duties[id as usize].cursor.1 += 1;
            let doubt = match step {
                None if !self.has_claimed_prospects(state)? => None,
                None => match self.space.is_dead_end(state)? {
                    ending if self.trace.claim().accepts(ending.as_ref().ok().copied()) => {
                        return Ok(Some(here));
                    }
                    ending => ending.err(),
                },
                Some(step) if self.is_skipped(step) => {
                    let next = self.after(source, step, state).filter(|_| tried == 0);
                    return next
                        .map(|it| Ok(Answer { from, pair: Some(self.number(it)?) }))
                        .transpose();
                }
                Some(step) => match self.candidate(source, step, state, tried as usize)? {
                    Some(target) => match self.after(source, step, target) {
                        Some(next) => {
                            return Ok(Some(Answer { from, pair: Some(self.number(next)?) }));
                        }
                        None => continue,
                    },
                    None => self.space.doubt(state, self.label(step))?,
                },
            };
            let silent_doubt = if self.rules.is_weak { self.extend(id)? } else { None };
            if doubt.or(silent_doubt).is_some() {
                self.note(id, DOUBTFUL, here);
            }
            self.duties[id as usize].cursor = (from + 1, 0);
        }
    }

    /// The next state that a step may lead to.
    fn candidate(
        &mut self,
        source: Pair,
        step: u32,
        state: u32,
        tried: usize,
    ) -> Result<Option<u32>, Limit> {
        let (rows, label) = (&self.trace.rows, self.label(step));
        let row = self.space.row(state, label)?;
        // One that closes a cycle comes first, and again in its turn.
        let may_close = row.len() > 1 && source.node >= self.trace.stem();
        let Some(turn) = tried.checked_sub(may_close.into()) else {
            let is_good = |target: &u32| {
                let number = self.after(source, step, *target).and_then(|it| self.numbers.get(&it));
                number.is_some_and(|&it| self.pairs[it as usize].refuted_by.is_none())
            };
            let known = row.filter_map(|index| self.space.known_target(index)).find(is_good);
            return known.map_or_else(|| self.candidate(source, step, state, 1), |it| Ok(Some(it)));
        };
        if turn >= row.len() {
            return Ok(None);
        }
        // Evidence keeps the model's order, so the second `i` of a node is likely the state's second.
        let earlier = rows.labels[rows.row(source.node).start..step as usize].iter().rev();
        let rank =
            earlier.take(if row.len() > 1 { 1024 } else { 0 }).filter(|it| **it == label).count();
        self.space.target(row.start + (rank + turn) % row.len()).map(Some)
    }

    /// The pair that a step leads to, if the rules allow it.
    fn after(&self, source: Pair, step: u32, state: u32) -> Option<Pair> {
        let (node, stem) = (self.trace.rows.targets[step as usize], self.trace.stem());
        let is_knot = self.rules.is_choosy && Some(node) == self.trace.knot();
        let anchor = if is_knot && step < stem { state } else { source.anchor };
        let is_late =
            self.rules.is_shortest && step < stem && self.depths.get(&state) != Some(&node);
        (!is_late && (!is_knot || state == anchor)).then_some(Pair { node, state, anchor })
    }

    /// Before any cycle or branch, what one duty has reached in vain is of no use to the next.
    pub(super) fn owner(&self, id: u32) -> u64 {
        match self.duties[id as usize].step {
            Some(step) if step >= self.trace.stem() => 1 << 32 | u64::from(id),
            step => step.unwrap_or(u32::MAX).into(),
        }
    }

    /// Adds the internal steps of the state at a duty's cursor. Gives why there may be more.
    fn extend(&mut self, id: u32) -> Result<Option<Halt>, Stop> {
        let (owner, duty) = (self.owner(id), &self.duties[id as usize]);
        let (from, state) = (duty.cursor.0, duty.reached[duty.cursor.0 as usize].0);
        if from == 0 && !self.seen.insert((owner, state)) {
            return Ok(None);
        }
        for index in self.space.row(state, Label::INTERNAL)? {
            let target = self.space.target(index)?;
            if self.seen.insert((owner, target)) {
                self.spend()?;
                self.duties[id as usize].reached.push((target, from));
            }
        }
        Ok(self.space.doubt(state, Label::INTERNAL)?)
    }
}
