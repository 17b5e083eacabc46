//! The model and the purpose as one model, whose dead ends are the pairs that accept.

use std::sync::{Mutex, MutexGuard, PoisonError};

use karri_explore::{Path, Tags};
use karri_lts::{Budget, Expander, Explanation, Halt, Label, Labels, Model, States, Successors};
use karri_source::Diagnostic;

use crate::automaton::DELTA;
use crate::purpose::ACCEPT;
use crate::sight::Sight;
use crate::{NONE, Purpose, Subject};

/// A silence is an internal step that leaves the model where it is. It is assumed wherever there
/// is an internal step, as that may lie on a cycle.
pub struct Product<'a> {
    subject: Subject<'a>,
    purpose: &'a Purpose,
    pub tags: Tags,
    findings: Mutex<Findings>,
}

/// What the threads have noted, which is exact once each pair has been expanded once.
#[derive(Clone, Copy, Default)]
pub struct Findings {
    /// Whether some step was not taken, as the purpose could no longer accept after it.
    pub has_left_out: bool,
    /// The loops that only keep a pair from being a dead end.
    pub stand_ins: u64,
    /// Whether any other step has their label.
    pub has_internal_label: bool,
}

impl<'a> Product<'a> {
    pub fn new(subject: Subject<'a>, purpose: &'a Purpose) -> Self {
        let tags = Tags::up_to(purpose.states.len() - 1);
        Product { subject, purpose, tags, findings: Mutex::default() }
    }

    #[inline]
    pub fn accepts(&self, pair: &[u64]) -> bool {
        self.tags.tag(pair) == ACCEPT as usize
    }

    pub fn findings(&self) -> MutexGuard<'_, Findings> {
        self.findings.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What a tester sees of a path, in `names`.
    pub fn observed(&self, path: &Path, names: &Labels) -> Result<Vec<Label>, Diagnostic> {
        let (tags, mut labels) = (self.tags, Vec::new());
        for (step, &label) in path.labels.iter().enumerate() {
            let [source, target] = [step, step + 1].map(|it| path.states.get(it));
            let stays = tags.with_state(source, |it| tags.pair(tags.tag(target), it) == target);
            let silence = &self.purpose.states[tags.tag(source)].silence;
            match self.subject.shown(label, names)? {
                Label::INTERNAL if stays && silence.contains(&(tags.tag(target) as u32)) => {
                    labels.push(DELTA)
                }
                Label::INTERNAL => {}
                shown => labels.push(shown),
            }
        }
        Ok(labels)
    }
}

impl Model for Product<'_> {
    fn labels(&self) -> &Labels {
        self.subject.model.labels()
    }

    fn initial(&self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        Ok(self.tags.pair(self.purpose.initial as usize, &self.subject.model.initial(budget)?))
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        let (inner, sight) =
            (self.subject.model.expander(budget), Sight::new(self.subject, self.purpose));
        let (states, steps, scratch) = Default::default();
        Box::new(Pairer { product: self, inner, sight, states, steps, scratch })
    }

    fn explain(&self, _: &[u64], _: &Budget) -> Result<Explanation, Halt> {
        Ok(Explanation::default())
    }
}

struct Pairer<'a> {
    product: &'a Product<'a>,
    inner: Box<dyn Expander + Send + 'a>,
    sight: Sight<'a>,
    states: States,
    steps: Successors,
    scratch: Vec<u64>,
}

impl Expander for Pairer<'_> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        let Pairer { product, inner, sight, states, steps, scratch } = self;
        let Product { purpose, tags, .. } = **product;
        states.clear();
        for pair in sources.iter().filter(|pair| !product.accepts(pair)) {
            tags.with_state(pair, |state| states.push(state));
        }
        steps.clear();
        let outcome = inner.expand(states, steps);
        let (mut rows, mut start, mut has_left_out) = (states.iter().zip(&steps.ends), 0, false);
        let mut stand_ins = 0;
        for pair in sources.iter() {
            let (aim, first) = (tags.tag(pair) as u32, successors.labels.len());
            if product.accepts(pair) {
                successors.end_source();
                continue;
            }
            let Some((state, &end)) = rows.next() else { break };
            let mut push = |label, aim: u32, state: &[u64]| match purpose.distance(aim) {
                NONE => has_left_out = true,
                _ => {
                    tags.with_pair((aim as usize, state), scratch, |it| successors.push(label, it))
                }
            };
            let (mut has_output, mut has_internal_step) = (false, false);
            for step in std::mem::replace(&mut start, end)..end {
                let seen = sight.see(steps.labels[step]).map_err(|it| Halt::Fault(it.into()))?;
                has_output |= !seen.is_input;
                has_internal_step |= seen.shown == Label::INTERNAL;
                for &next in sight.tracker.targets(aim, seen.class) {
                    push(steps.labels[step], next, steps.targets.get(step));
                }
            }
            if has_internal_step || !has_output {
                let moves = purpose.states[aim as usize].silence.iter().filter(|&&it| it != aim);
                moves.for_each(|&next| push(Label::INTERNAL, next, state));
            }
            if successors.labels.len() == first {
                successors.push(Label::INTERNAL, pair);
                stand_ins += 1;
            }
            successors.end_source();
        }
        let internal = successors.labels.iter().filter(|&&it| it == Label::INTERNAL).count();
        let mut findings = product.findings();
        findings.has_left_out |= has_left_out;
        findings.stand_ins += stand_ins;
        findings.has_internal_label |= internal as u64 > stand_ins;
        outcome
    }
}
