//! A trace that is a model itself: every branch must be valid.
//!
//! Up to its first branch or cycle it is checked as any sequence is. From there on, each pair of a
//! state of the trace and a position is visited once, so loops and shared ends cost nothing more.

use std::collections::VecDeque;
use std::sync::Arc;

use foldhash::fast::FixedState;
use indexmap::IndexSet;
use karri_lts::{Budget, Expander, Halt, Label, Limit, Model, States, Successors};

use crate::line::{Checked, Ending, Steps};
use crate::{Follower, Position};

/// How many steps of a branch are read after the verdict, as it may have no end.
const MAX_AFTER_VERDICT: u64 = 1 << 22;

/// A model whose runs are traces.
#[derive(Clone, Copy)]
pub struct Branches<'a> {
    pub model: &'a dyn Model,
    /// Whether `exit` only marks the end of a branch, as in LNT, where nobody writes it.
    pub ends_silently: bool,
}

struct Reader<'a> {
    trace: Branches<'a>,
    budget: &'a Budget,
    expander: Box<dyn Expander + Send + 'a>,
    source: States,
    successors: Successors,
}

impl Reader<'_> {
    fn expand(&mut self, state: &[u64]) -> Result<(), Halt> {
        self.source.clear();
        self.source.push(state);
        self.successors.clear();
        self.expander.expand(&self.source, &mut self.successors)
    }

    /// `None` if it is no step.
    fn text(&self, label: Label) -> Option<Arc<str>> {
        let text = (label != Label::INTERNAL).then(|| self.trace.model.labels().text(label))?;
        Some(text).filter(|text| !(self.trace.ends_silently && &**text == "exit"))
    }
}

/// Some given steps, and then those that follow without a choice.
struct Stem<'s, 'a> {
    reader: &'s mut Reader<'a>,
    given: VecDeque<Arc<str>>,
    text: Arc<str>,
    /// `None` once it has ended.
    state: Option<Vec<u64>>,
    /// The state after the last power of two of steps, which a cycle comes back to (Brent, 1980).
    mark: Vec<u64>,
    taken: u64,
    most: u64,
    is_whole: bool,
}

impl<'s, 'a> Stem<'s, 'a> {
    fn new(reader: &'s mut Reader<'a>, given: VecDeque<Arc<str>>, state: Vec<u64>) -> Self {
        let (text, mark, state) = ("".into(), state.clone(), Some(state));
        Stem { reader, given, text, state, mark, taken: 0, most: u64::MAX, is_whole: false }
    }

    fn advance(&mut self) -> Result<Option<Arc<str>>, Halt> {
        while let Some(mut state) = self.state.take().filter(|_| self.taken < self.most) {
            if self.taken.is_multiple_of(1024) {
                self.reader.budget.poll()?;
            }
            self.reader.expand(&state)?;
            let Successors { labels, targets, .. } = &self.reader.successors;
            self.is_whole = labels.is_empty();
            let [label] = labels[..] else { break };
            self.taken += 1;
            if self.taken > self.reader.budget.max_states {
                return Err(Limit::States.into());
            }
            targets.get(0).clone_into(&mut state);
            if state != self.mark {
                if self.taken.is_power_of_two() {
                    self.mark.clone_from(&state);
                }
                self.state = Some(state);
            }
            if let Some(text) = self.reader.text(label) {
                return Ok(Some(text));
            }
        }
        Ok(None)
    }
}

impl Steps for Stem<'_, '_> {
    fn next(&mut self) -> Result<Option<(&str, Option<usize>)>, Halt> {
        let next = self.given.pop_front().map_or_else(|| self.advance(), |text| Ok(Some(text)))?;
        let Some(text) = next else { return Ok(None) };
        self.text = text;
        Ok(Some((&self.text, None)))
    }

    fn hurry(&mut self) {
        self.most = self.reader.budget.max_states.min(self.taken + MAX_AFTER_VERDICT);
    }

    fn is_whole(&self) -> bool {
        self.is_whole
    }
}

/// The visible steps of a branch that is not valid, the state after them, and the reason for doubt.
type Suspect = (VecDeque<Arc<str>>, Vec<u64>, Option<Halt>);

impl Follower<'_> {
    /// Checks every branch. It gives a shortest invalid one, or else the number of steps if the trace
    /// is one sequence. `keep` sees the valid steps of that one, after a `None` for each new start.
    pub fn check_branches(
        &mut self,
        trace: Branches,
        keep: &mut dyn FnMut(Option<&str>),
    ) -> Result<Option<Checked>, Halt> {
        let (budget, (source, successors)) = (self.walker.budget, Default::default());
        let (expander, initial) = (trace.model.expander(budget), trace.model.initial(budget)?);
        let reader = &mut Reader { trace, budget, expander, source, successors };
        let mut stem = Stem::new(reader, VecDeque::new(), initial.clone());
        let checked = self.check(&mut stem, true, &mut |label| keep(Some(label)));
        if stem.is_whole || !matches!(checked.ending, Ending::Valid) {
            return Ok(Some(checked));
        }
        keep(None);
        let Some((path, state, doubt)) = self.first_suspect(reader, initial)? else {
            return Ok(None);
        };
        let checked =
            self.check(&mut Stem::new(reader, path, state), true, &mut |label| keep(Some(label)));
        match (doubt, &checked.ending) {
            // One branch can go back to search further, but the others were not followed past it.
            (Some(doubt), Ending::Valid) => Err(doubt),
            _ => Ok(Some(checked)),
        }
    }

    fn first_suspect(
        &mut self,
        reader: &mut Reader,
        initial: Vec<u64>,
    ) -> Result<Option<Suspect>, Halt> {
        self.reset();
        let mut pairs = IndexSet::<(Vec<u64>, Position), FixedState>::default();
        pairs.insert((initial, self.position().clone()));
        let (mut parents, mut bytes, mut doubtful) = (vec![(0, Label::INTERNAL)], 0, None);
        for at in 0.. {
            let Some((state, position)) = pairs.get_index(at).cloned() else { break };
            reader.budget.poll()?;
            reader.budget.afford(bytes)?;
            reader.expand(&state)?;
            for (&label, target) in
                reader.successors.labels.iter().zip(reader.successors.targets.iter())
            {
                let suspect = |doubt| {
                    let path = std::iter::successors(Some((at, label)), |step| {
                        (step.0 > 0).then(|| parents[step.0])
                    });
                    let mut path: Vec<_> = path.filter_map(|step| reader.text(step.1)).collect();
                    path.reverse();
                    Some((path.into(), target.to_vec(), doubt))
                };
                self.restore(&position);
                match reader.text(label).map_or(Ok(true), |text| self.step(&text)) {
                    Ok(true) if pairs.insert((target.to_vec(), self.position().clone())) => {
                        parents.push((at, label));
                        bytes += 192 + 8 * (target.len() + self.position().words.len());
                    }
                    Ok(true) => {}
                    Ok(false) => return Ok(suspect(None)),
                    // More searches without end would only make the same doubt later.
                    Err(halt @ Halt::Cut(_)) if halt.blames_state() => {
                        return Ok(suspect(Some(halt)));
                    }
                    Err(halt) if halt.blames_state() => {
                        doubtful = doubtful.or_else(|| suspect(Some(halt)))
                    }
                    Err(halt) => return Err(halt),
                }
            }
            if pairs.len() as u64 > reader.budget.max_states {
                return Err(Limit::States.into());
            }
        }
        Ok(doubtful)
    }
}
