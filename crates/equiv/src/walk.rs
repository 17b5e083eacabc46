//! Finds a real path of a model that shows given labels and passes given places.

use std::collections::VecDeque;

use foldhash::HashSet;
use karri_lts::Label;

use crate::NONE;
use crate::nodes::Nodes;
use crate::space::{Step, Stop, with_label};

/// What a path must do next, after any hidden steps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mark {
    Take(Label),
    /// Be in this place, as [`Walk::is_at`] understands it.
    At(u32),
}

impl Mark {
    pub fn label(&self) -> Option<Label> {
        if let Mark::Take(label) = *self { Some(label) } else { None }
    }
}

pub enum Finding {
    Path(Vec<Step>),
    Impossible,
    /// The allowance ran out, or a state could not be expanded.
    Unsure,
}

pub type Locator<'t> = &'t dyn Fn(&mut Nodes, u32, u32) -> Result<bool, Stop>;

pub struct Walk<'t> {
    pub start: u32,
    pub track: &'t [Mark],
    /// Whether a state is in a place.
    pub is_at: Locator<'t>,
    /// Whether every state of a place can finish the track, so that the first will do.
    pub is_greedy: bool,
    /// How many states the search may visit, counting each once per mark.
    pub allowance: usize,
}

#[derive(Clone, Copy)]
struct Visit {
    step: Step,
    /// How many marks are behind.
    done: u32,
    parent: u32,
}

/// The states visited, each with how many marks were behind. Most are visited once.
#[derive(Default)]
struct Seen {
    first: Vec<u32>,
    later: HashSet<(u32, u32)>,
}

impl Seen {
    fn insert(&mut self, state: u32, done: u32) -> bool {
        if self.first.len() <= state as usize {
            self.first.resize(state as usize + 1, NONE);
        }
        match &mut self.first[state as usize] {
            first @ &mut NONE => {
                *first = done;
                true
            }
            first => *first != done && self.later.insert((state, done)),
        }
    }
}

impl Walk<'_> {
    /// Breadth-first, so unless it is greedy the path is a shortest one.
    pub fn run(&self, nodes: &mut Nodes) -> Result<Finding, Stop> {
        let step = Step { label: Label::INTERNAL, target: self.start };
        let mut visits = vec![Visit { step, done: 0, parent: NONE }];
        let (mut queue, mut seen) = (VecDeque::from([0]), Seen::default());
        let mut is_whole = true;
        while let Some(index) = queue.pop_front() {
            if visits.len() > self.allowance.min(NONE as usize >> 1) {
                return Ok(Finding::Unsure);
            }
            if index % (1 << 12) == 0 {
                nodes.space.budget.poll()?;
                nodes.space.budget.afford(nodes.bytes() + 64 * visits.len())?;
            }
            let Visit { step: Step { target: state, .. }, done: before, .. } = visits[index];
            let (done, row) = match self.arrive(nodes, state, before) {
                Ok((done, Some(row))) => (done, row),
                Ok((_, None)) => return Ok(Finding::Path(path_to(&visits, index))),
                Err(stop) if stop.is_local() => {
                    is_whole = false;
                    continue;
                }
                Err(stop) => return Err(stop),
            };
            if self.is_greedy && done > before {
                queue.clear();
            }
            let taken = self.track[done as usize].label().map(|label| (label, done + 1));
            let hidden = nodes.rules.is_weak().then_some((Label::INTERNAL, done));
            for (label, done) in taken.into_iter().chain(hidden) {
                for &step in &nodes.space.steps[with_label(&nodes.space.steps, row.clone(), label)]
                {
                    if seen.insert(step.target, done) {
                        queue.push_back(visits.len());
                        visits.push(Visit { step, done, parent: index as u32 });
                    }
                }
            }
        }
        Ok(if is_whole { Finding::Impossible } else { Finding::Unsure })
    }

    /// Passes the place that a state is in. Unless the track ends there, gives its steps.
    fn arrive(
        &self,
        nodes: &mut Nodes,
        state: u32,
        mut done: u32,
    ) -> Result<(u32, Option<std::ops::Range<usize>>), Stop> {
        if let Some(&Mark::At(place)) = self.track.get(done as usize) {
            done += u32::from((self.is_at)(nodes, state, place)?);
        }
        let is_unfinished = (done as usize) < self.track.len();
        Ok((done, is_unfinished.then(|| nodes.space.row(state)).transpose()?))
    }
}

fn path_to(visits: &[Visit], last: usize) -> Vec<Step> {
    let back = std::iter::successors(visits.get(last), |visit| visits.get(visit.parent as usize));
    let mut steps: Vec<_> = back.map(|visit| visit.step).collect();
    // The first visit is no step.
    steps.pop();
    steps.reverse();
    steps
}
