//! The states that may stay silent: those with no output and no internal step, and those on a cycle
//! of internal steps.

use karri_lts::{Columns, Halt, Label};
use karri_testcase::Direction;

use super::{EXAMPLES, Reach, Walker};
use crate::engine::Offer;
use crate::position::Position;

/// States, by their numbers in the last search.
#[derive(Default)]
struct Quiet {
    stable: Vec<u32>,
    diverging: Vec<u32>,
    is_exact: bool,
}

impl Walker<'_> {
    /// Finds the states that are quiescent, or else that are dead. Tells whether it found all.
    pub(super) fn keep_quiet(
        &mut self,
        from: &Position,
        is_dead: bool,
        reach: Reach,
        to: &mut Position,
    ) -> Result<bool, Halt> {
        let Quiet { stable, diverging, is_exact } = self.quiet(from, is_dead, reach, to)?;
        self.keep(stable.into_iter().chain(diverging));
        Ok(is_exact)
    }

    /// Silence while an input waits: the states that diverge, and whether a stable one cannot take it.
    pub fn silence_before(
        &mut self,
        from: &Position,
        input: &str,
    ) -> Result<(Position, bool), Halt> {
        let mut to = Position::default();
        let Quiet { stable, diverging, .. } = self.quiet(from, false, Reach::Whole, &mut to)?;
        self.next.clear();
        self.keep(diverging.into_iter());
        to.fill(&self.next.states);
        self.engine.seek(Some(input));
        for state in stable {
            self.found.clear();
            self.engine.expand(self.seen.states.get(state as usize), &mut self.found)?;
            if self.found.wanted.is_empty() {
                return Ok((to, true));
            }
        }
        Ok((to, false))
    }

    fn keep(&mut self, numbers: impl Iterator<Item = u32>) {
        numbers.for_each(|number| _ = self.next.insert(self.seen.states.get(number as usize)));
    }

    fn quiet(
        &mut self,
        from: &Position,
        is_dead: bool,
        reach: Reach,
        doubts: &mut Position,
    ) -> Result<Quiet, Halt> {
        let (mut stable, mut diverging, mut steps) = (Vec::new(), Vec::new(), Vec::new());
        let mut unlisted = None;
        let is_exact = self.search(from, None, reach, doubts, |walker, state| {
            let Walker { found, seen, .. } = walker;
            steps.extend(found.internal.iter().map(|it| (state, Label::INTERNAL, seen.insert(it))));
            let is_sure = found.unlisted.is_none() || !found.offers.is_empty();
            if found.internal.is_empty() && found.doubt.is_none() && !walker.is_loud(is_dead)? {
                stable.extend(is_sure.then_some(state));
                unlisted = unlisted.take().or(walker.found.unlisted.take().filter(|_| !is_sure));
            }
            Ok(())
        })? && unlisted.is_none();
        doubts.doubt = doubts.doubt.take().or(unlisted.map(Into::into));
        if !is_dead && !steps.is_empty() {
            let rows = Columns::from_transitions(self.seen.states.len(), steps.iter().copied())?;
            let component = karri_refine::components(&rows, |_| true, self.budget)?.component;
            let is_on_cycle =
                |step: &&(u32, _, u32)| component[step.0 as usize] == component[step.2 as usize];
            diverging.extend(steps.iter().filter(is_on_cycle).map(|step| step.0));
        }
        Ok(Quiet { stable, diverging, is_exact })
    }

    /// Whether the state that was last expanded has an output, or else any label.
    fn is_loud(&mut self, do_inputs_count: bool) -> Result<bool, Halt> {
        for offer in self.take_offers() {
            let labels = match offer {
                Offer::Label(label) => vec![label.to_string()],
                Offer::Open(open) => open.labels(self.data(), None, EXAMPLES, self.budget)?.0,
            };
            for label in labels {
                if do_inputs_count || self.direction(&label)? == Direction::Output {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }
}
