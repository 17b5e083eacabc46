//! A model paired with its *progress*: how many of the goals have been reached.
//!
//! A label that fits the next goal reaches it, even if it is also to be avoided.

use foldhash::HashMap;
use karri_explore::Tags;
use karri_lts::{Budget, Expander, Explanation, Halt, Label, Labels, Model, States, Successors};

use crate::judge::Judge;

pub struct Pursuit<'a> {
    pub inner: &'a dyn Model,
    pub judge: &'a Judge<'a>,
    tags: Tags,
}

impl<'a> Pursuit<'a> {
    pub fn new(inner: &'a dyn Model, judge: &'a Judge<'a>) -> Self {
        Pursuit { inner, judge, tags: Tags::up_to(judge.goal_count()) }
    }

    #[inline]
    pub fn progress(&self, pair: &[u64]) -> usize {
        self.tags.tag(pair)
    }

    #[inline]
    pub fn is_done(&self, pair: &[u64]) -> bool {
        self.progress(pair) == self.judge.goal_count()
    }

    /// Passes on the inner model's state.
    #[inline]
    pub fn with_inner<T>(&self, pair: &[u64], to: impl FnOnce(&[u64]) -> T) -> T {
        self.tags.with_state(pair, to)
    }

    /// The progress after a label, unless it must not be taken.
    fn after(&self, progress: usize, label: Label) -> Result<Option<usize>, Halt> {
        let judge = self.judge;
        let judged = judge.see(label, self.labels()).and_then(|seen| {
            if progress < judge.goal_count() && judge.fits(progress, &seen)? {
                return Ok(Some(progress + 1));
            }
            Ok((!judge.is_avoided(&seen)?).then_some(progress))
        });
        judged.map_err(|error| Halt::Fault(Box::new(error)))
    }
}

impl Model for Pursuit<'_> {
    fn labels(&self) -> &Labels {
        self.inner.labels()
    }

    fn initial(&self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        Ok(self.tags.pair(0, &self.inner.initial(budget)?))
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        let (known, sources, successors, pair) = Default::default();
        let inner = self.inner.expander(budget);
        Box::new(Pursuer { pursuit: self, inner, known, sources, successors, pair })
    }

    fn explain(&self, pair: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        let mut explanation = self.with_inner(pair, |state| self.inner.explain(state, budget))?;
        for mut step in std::mem::take(&mut explanation.steps) {
            if let Some(progress) = self.after(self.progress(pair), step.label)? {
                step.target = self.tags.pair(progress, &step.target);
                explanation.steps.push(step);
            }
        }
        Ok(explanation)
    }
}

struct Pursuer<'a> {
    pursuit: &'a Pursuit<'a>,
    inner: Box<dyn Expander + Send + 'a>,
    known: HashMap<(usize, Label), Option<usize>>,
    sources: States,
    successors: Successors,
    pair: Vec<u64>,
}

impl Expander for Pursuer<'_> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        let pursuit = self.pursuit;
        self.sources.clear();
        sources.iter().for_each(|pair| pursuit.with_inner(pair, |it| self.sources.push(it)));
        self.successors.clear();
        let outcome = self.inner.expand(&self.sources, &mut self.successors);
        let mut start = 0;
        for (source, &end) in sources.iter().zip(&self.successors.ends) {
            let progress = pursuit.progress(source);
            for transition in std::mem::replace(&mut start, end)..end {
                let label = self.successors.labels[transition];
                let after = match self.known.get(&(progress, label)) {
                    Some(&known) => known,
                    None => {
                        let after = pursuit.after(progress, label)?;
                        *self.known.entry((progress, label)).or_insert(after)
                    }
                };
                if let Some(progress) = after {
                    let target = (progress, self.successors.targets.get(transition));
                    pursuit.tags.with_pair(target, &mut self.pair, |it| successors.push(label, it));
                }
            }
            successors.end_source();
        }
        outcome
    }
}
