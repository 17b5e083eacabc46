//! Shortest paths: to a state, to a label and to a deadlock.

use std::collections::{HashMap, VecDeque};
use std::time::Instant;

use karri_draw::Kind;
use karri_explore::Ending;
use karri_lts::{Budget, Halt, Label, Limit, States};
use karri_source::Diagnostic;

use super::atlas::{Arrow, Atlas, Id};
use super::sweep::{Effort, Restarted, Sweep};

/// The most steps of a path.
const LONGEST: usize = 100_000;

#[derive(Clone)]
pub(crate) struct Way {
    pub start: Id,
    pub arrows: Vec<Arrow>,
    /// False if the search gave up, and this is the shortest among the states that were seen.
    pub is_shortest: bool,
}

impl Way {
    pub fn states(&self) -> Vec<Id> {
        [self.start].into_iter().chain(self.arrows.iter().map(|arrow| arrow.target)).collect()
    }

    pub fn end(&self) -> Id {
        self.arrows.last().map_or(self.start, |arrow| arrow.target)
    }
}

impl Atlas<'_> {
    /// From the initial state. There is none to a state that is unreachable.
    pub fn way_to(&mut self, state: Id, effort: Effort) -> Result<Option<Way>, Halt> {
        let words = self.words(state);
        match self.census.until(effort, |census, _| census.find(&words)) {
            Ok(None) => Ok(None),
            Ok(Some(number)) => self.way(&self.census.explorer.states_to(number), None).map(Some),
            Err(Limit::Interrupt) => Err(Limit::Interrupt.into()),
            Err(limit) => Ok(Some(self.known_way_to(state).ok_or(limit)?)),
        }
    }

    fn known_way_to(&self, end: Id) -> Option<Way> {
        let (mut entries, mut queue) = (HashMap::from([(0, None)]), VecDeque::from([0]));
        while !entries.contains_key(&end) {
            let state = queue.pop_front()?;
            for &arrow in self.arrows(state) {
                entries.entry(arrow.target).or_insert_with(|| {
                    queue.push_back(arrow.target);
                    Some((state, arrow))
                });
            }
        }
        let back = std::iter::successors(entries[&end], |(source, _)| entries[source]);
        let mut arrows: Vec<_> = back.map(|(_, arrow)| arrow).collect();
        arrows.reverse();
        Some(Way { start: 0, arrows, is_shortest: false })
    }

    /// It ends with the nearest transition whose label holds `text`, in either letter case.
    pub fn way_to_label(
        &mut self,
        start: Id,
        text: &str,
        effort: Effort,
    ) -> Result<Option<Way>, Halt> {
        let (start, text) = (self.words(start), text.to_lowercase());
        let model = Restarted { model: self.opened.source(), start: &start };
        let mut verdicts = Vec::new();
        let found = Sweep::new(&model, self.budget)?.until(effort, |sweep, expanded| {
            let steps = sweep.successors();
            let end = steps.ends[..expanded.len()].last().copied().unwrap_or(0);
            let step = steps.labels[..end].iter().position(|&label| {
                verdicts.resize(verdicts.len().max(label.index() + 1), None);
                *verdicts[label.index()].get_or_insert_with(|| {
                    let renamed = self.renamed(label);
                    renamed.is_ok_and(|it| self.text(it.0).to_lowercase().contains(&text))
                })
            })?;
            let row = steps.ends.partition_point(|&end| end <= step);
            let mut states = sweep.states_to(expanded.start + row as u32);
            states.push(steps.targets.get(step));
            Some((states, steps.labels[step]))
        })?;
        found.map(|(states, last)| self.way(&states, Some(last))).transpose()
    }

    /// It ends in the nearest deadlock, or in a run-time error that comes first.
    pub fn way_to_deadlock(&mut self, start: Id, effort: Effort) -> Result<Option<Way>, Halt> {
        if self.kind(start) == Kind::Terminated {
            return Ok(None);
        }
        let start = self.words(start);
        let budget = Budget {
            max_states: effort.states.min(self.budget.max_states),
            deadline: Instant::now().checked_add(effort.time),
            ..self.budget.clone()
        };
        let model = Restarted { model: self.opened.source(), start: &start };
        match karri_explore::deadlock(&model, &budget).ending {
            Ending::Complete => Ok(None),
            Ending::Deadlock(path) | Ending::Fault(_, Some(path)) | Ending::Cut(_, Some(path)) => {
                self.way(&path.states, path.labels.last().copied()).map(Some)
            }
            Ending::Fault(error, None) => Err(Halt::Fault(error)),
            Ending::Cut(limit, None) => Err(limit.into()),
        }
    }

    /// The path through these states. `last` is the label of its last step, in the source.
    fn way(&mut self, states: &States, last: Option<Label>) -> Result<Way, Halt> {
        let refusal = |message: String| Halt::Fault(Diagnostic::error(message).into());
        let length = states.len() - 1;
        if length > LONGEST {
            return Err(refusal(format!(
                "the path there has {length} steps, and the view follows at most {LONGEST}"
            )));
        }
        let last = last.map(|label| self.renamed(label)).transpose()?.map(|it| it.0);
        let mut way =
            Way { start: self.meet(states.get(0)), arrows: Vec::new(), is_shortest: true };
        for step in 1..=length {
            let (target, label) = (self.meet(states.get(step)), last.filter(|_| step == length));
            let fits = |it: &&Arrow| it.target == target && label.is_none_or(|l| l == it.label);
            let arrow = self.expand(way.end())?.iter().find(fits).copied();
            let lost = || refusal(format!("step {step} of the path there cannot be renamed"));
            way.arrows.push(arrow.ok_or_else(lost)?);
        }
        Ok(way)
    }
}
