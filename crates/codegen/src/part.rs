//! A part of a system, compiled to run without its partners.
//!
//! Where it has an input on a visible channel, it shows a loop with that [`Proposal`], holes
//! included, and then takes only the values that a [`Supply`] gives. A fault is
//! a loop too, as only the whole system can tell whether it is ever reached.

use karri_data::Domains;
use karri_lts::{
    Budget, Expander, ExplainedStep, Explanation, Halt, Label, Labels, Model, States, Successors,
};
use karri_network::Network;

use crate::Tuning;
use crate::compiled::Compiled;
use crate::jit::NoNativeCode;
use crate::model::expander;
use crate::naming::{Naming, Pattern, Proposal};
use crate::search::{FAULTY, Worker};

/// Stands for the partners of a part.
pub trait Supply: Sync {
    /// The ways in which they may fill its holes. Those that stay are enumerated as open inputs.
    fn answers(&self, proposal: &Proposal) -> Vec<Pattern>;
}

pub struct NativePart(Compiled);

impl NativePart {
    pub fn new(network: Network, domains: Domains) -> Result<Self, NoNativeCode> {
        Compiled::new(network, domains, Tuning::default(), Naming::of_part(), None).map(Self)
    }

    /// Their texts are numbers, which mean nothing.
    pub fn labels(&self) -> &Labels {
        &self.0.naming.labels
    }

    /// What a label stands for, if the part made it and it is visible.
    pub fn proposal(&self, label: Label) -> Option<Proposal> {
        self.0.naming.proposal(label)
    }

    /// The label of the one loop that a faulty state has in place of its successors.
    pub fn cut(&self) -> Label {
        self.labels().intern("cut")
    }

    /// A state of more than `max_words` is cut as well.
    pub fn supplied_by<'a>(&'a self, supply: &'a dyn Supply, max_words: usize) -> impl Model + 'a {
        Supplied { part: self, supply, max_words }
    }
}

struct Supplied<'a> {
    part: &'a NativePart,
    supply: &'a dyn Supply,
    max_words: usize,
}

impl Model for Supplied<'_> {
    fn labels(&self) -> &Labels {
        self.part.labels()
    }

    fn initial(&self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        Worker::new(&self.part.0, budget)?.initial()
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        let worker = Worker::new(&self.part.0, budget).map(|it| it.supplied_by(self.supply));
        Box::new(Forgiver {
            inner: expander(worker),
            cut: self.part.cut(),
            max_words: self.max_words,
        })
    }

    fn explain(&self, state: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        let found = Successors::of(self, state, budget)?;
        let steps = found.labels.iter().zip(found.targets.iter());
        let steps = steps.map(|(&label, target)| ExplainedStep::bare(label, target, self.labels()));
        Ok(Explanation { units: Vec::new(), steps: steps.collect() })
    }
}

struct Forgiver<'a> {
    inner: Box<dyn Expander + Send + 'a>,
    cut: Label,
    max_words: usize,
}

impl Expander for Forgiver<'_> {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        let mut one = States::default();
        for state in sources.iter() {
            one.clear();
            one.push(state);
            let is_known = state.len() <= self.max_words && state != FAULTY;
            match is_known.then(|| self.inner.expand(&one, successors)) {
                Some(Ok(())) => {}
                None | Some(Err(Halt::Fault(_))) => {
                    successors.abandon_source();
                    successors.push(self.cut, state);
                    successors.end_source();
                }
                // An endless step is slow to find, so the search ends at the first.
                Some(Err(limit)) => return Err(limit),
            }
        }
        Ok(())
    }
}
