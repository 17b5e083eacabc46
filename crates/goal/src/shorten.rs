//! Takes needless steps out of a path to the goals, within a bound on the work.
//!
//! First every transition that skips a part of the path is taken. Then each step in turn is left
//! out, with all later ones that are no longer possible, if the goals are still reached: the action
//! elimination of Nakhost and Müller (2010).

use foldhash::HashMap;
use karri_explore::Path;
use karri_lts::{Budget, Expander, Label, Model, States, Successors};

use crate::pursuit::Pursuit;

/// The transitions that may be looked at for leaving steps out.
const MAX_TRANSITIONS: usize = 1 << 20;

/// A label, and the state after it.
type Step = (Label, Vec<u64>);

struct Shortener<'a> {
    pursuit: &'a Pursuit<'a>,
    budget: &'a Budget,
    expander: Box<dyn Expander + Send + 'a>,
    source: States,
    successors: Successors,
    work: usize,
}

/// The states of a path that is no longer than the given one.
pub fn shorten(path: &Path, pursuit: &Pursuit, budget: &Budget) -> States {
    let labels = [Label::INTERNAL].into_iter().chain(path.labels.iter().copied());
    let steps: Vec<Step> = labels.zip(path.states.iter().map(Vec::from)).collect();
    let (expander, (source, successors)) = (pursuit.expander(budget), Default::default());
    let mut shortener = Shortener { pursuit, budget, expander, source, successors, work: 0 };
    let mut steps = shortener.with_shortcuts(&steps);
    shortener.work = 0;
    let mut next = 1;
    while next < steps.len() && shortener.work < MAX_TRANSITIONS && budget.poll().is_ok() {
        match shortener.without_first(&steps[next - 1].1, &steps[next..]) {
            Some(rest) => drop(steps.splice(next.., rest)),
            None => next += 1,
        }
    }
    let mut states = States::default();
    steps.iter().for_each(|(_, state)| states.push(state));
    states
}

impl Shortener<'_> {
    /// A state that halts has no successors here.
    fn expand(&mut self, state: &[u64]) {
        self.source.clear();
        self.source.push(state);
        self.successors.clear();
        let expand = |()| self.expander.expand(&self.source, &mut self.successors).ok();
        if self.budget.poll().ok().and_then(expand).is_none() {
            self.successors.clear();
        }
        self.work += 1 + self.successors.labels.len();
    }

    fn transitions(&self) -> impl Iterator<Item = (Label, &[u64])> {
        self.successors.labels.iter().copied().zip(self.successors.targets.iter())
    }

    fn with_shortcuts(&mut self, steps: &[Step]) -> Vec<Step> {
        let positions: HashMap<_, _> = steps.iter().map(|step| &step.1[..]).zip(0..).collect();
        let (mut shorter, mut at) = (vec![steps[0].clone()], 0);
        while at + 1 < steps.len() {
            self.expand(&steps[at].1);
            let known = self.transitions().filter_map(|(it, to)| Some((*positions.get(to)?, it)));
            let furthest = known.filter(|it| it.0 > at + 1).max_by_key(|it| it.0);
            let (next, label) = furthest.unwrap_or((at + 1, steps[at + 1].0));
            shorter.push((label, steps[next].1.clone()));
            at = next;
        }
        shorter
    }

    /// Those of the steps after the first that are possible from `start`, if they reach the goals.
    fn without_first(&mut self, start: &[u64], steps: &[Step]) -> Option<Vec<Step>> {
        let mut kept: Vec<Step> = Vec::new();
        self.expand(start);
        for [(_, source), (label, target)] in steps.array_windows() {
            self.work += 1;
            let state = kept.last().map_or(start, |step| &step.1);
            let alike = || self.transitions().filter(|it| it.0 == *label).map(|it| it.1);
            // Of several with that label, the same step most likely changes the same bits.
            let same = alike().find(|next| change(state, next).eq(change(source, target)));
            let Some(next) = same.or(alike().next().filter(|_| *label != Label::INTERNAL)) else {
                continue;
            };
            let next = next.to_vec();
            let is_done = self.pursuit.is_done(&next);
            self.expand(&next);
            kept.push((*label, next));
            if is_done {
                return Some(kept);
            }
        }
        None
    }
}

/// What a step adds to each word that it changes.
fn change(source: &[u64], target: &[u64]) -> impl Iterator<Item = (usize, u64)> {
    let word = |state: &[u64], at: usize| state.get(at).copied().unwrap_or(0);
    let added = move |at| (at, word(target, at).wrapping_sub(word(source, at)));
    (0..source.len().max(target.len())).map(added).filter(|it| it.1 != 0)
}
