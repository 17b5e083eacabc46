//! Follows a trace through a model, in the terms of its source.
//!
//! A [`Trace`] has only labels, and a model is nondeterministic, so `game` searches for a run that
//! does all of the trace and ends as it claims. The source is tried first, as it needs no list of an
//! input's values. Where that search wanders, the compiled model does it, and `guide` then takes the
//! source along the same run. `story` puts that in words.

mod fit;
mod game;
mod guide;
mod known;
mod run;
mod silence;
mod space;
mod story;
mod trace;
mod walker;

use std::sync::Arc;

use karri_lts::{Budget, Graph, Halt, Model, States};
use karri_simulate::Stepper;
use karri_source::Sources;

use fit::fit;
use run::Fit;
pub use run::{Ending, Link, Misfit, Unmet, depth_first};
pub use story::{Actor, Replay, Step, Waiting};
pub use trace::{Claim, Trace};
use walker::{OnModel, OnSource, Walker};

/// How many pairs the source may try in vain before the compiled model takes over.
const PATIENCE: usize = 200;
/// The same for that model, before the search that may have written the trace runs again.
const GUIDE_PATIENCE: usize = 1 << 16;

/// The same model as a [`Stepper`], for speed.
#[derive(Clone, Copy)]
pub enum Guide<'a> {
    None,
    /// The stepper has its states.
    Same(&'a dyn Model),
    Compiled(&'a dyn Model),
}

pub struct Replayer<'a> {
    pub stepper: &'a dyn Stepper,
    pub guide: Guide<'a>,
    /// What the stepper's spans refer to.
    pub sources: Arc<Sources>,
    /// Whether a trace must have the model's very internal steps. If not, that is tried first.
    pub is_exact: bool,
    pub budget: &'a Budget,
}

impl Replayer<'_> {
    /// Searches for a run that does what the trace does.
    pub fn replay(&self, trace: &Trace) -> Result<Replay, Halt> {
        let (mut source, budget) = (self.source(trace, self.budget), self.budget);
        let (Guide::Same(model) | Guide::Compiled(model)) = self.guide else {
            return self.at_source(trace);
        };
        let is_compiled = matches!(self.guide, Guide::Compiled(_));
        // Some faults come from enumerating, which the source does not do.
        if is_compiled
            && trace.claim() != Claim::Fault
            && let Some(found) = fit(trace, &mut source, self.is_exact, Some(PATIENCE), budget)?
            && !matches!(found.ending, Ending::Halted(_))
        {
            return self.told(trace, found);
        }
        let mut walker = OnModel::new(model, &trace.names, budget);
        let found = match fit(trace, &mut walker, self.is_exact, Some(GUIDE_PATIENCE), budget)? {
            Some(found) => found,
            None => known::rediscover(trace, model, budget)?
                .map_or_else(|| self.search(trace, &mut walker), Ok)?,
        };
        match found.ending {
            Ending::Halted(_) if is_compiled => self.at_source(trace),
            _ => self.guided(trace, found),
        }
    }

    /// The run that has these states of the guide, as the evidence of a verdict gives them. If they
    /// are no such run, one is searched for.
    pub fn follow(&self, trace: &Trace, states: &States) -> Result<Replay, Halt> {
        let (Guide::Same(model) | Guide::Compiled(model)) = self.guide else {
            return self.replay(trace);
        };
        match known::run_of(trace, states, model, self.budget)? {
            Some(found) => self.guided(trace, found),
            None => self.replay(trace),
        }
    }

    /// The same for evidence that branches. `states` are the guide's, for the first of its states.
    pub fn follow_graph(&self, graph: &Graph, states: &States) -> Result<Replay, Halt> {
        let trace = &Trace::of_graph(graph)?;
        let (Guide::Same(model) | Guide::Compiled(model)) = self.guide else {
            return self.replay(trace);
        };
        let walker = OnModel::new(model, &trace.names, self.budget);
        match known::run_of_graph(graph, states, walker)? {
            Some(found) => self.guided(trace, found),
            None => self.replay(trace),
        }
    }

    fn source<'s>(&'s self, trace: &'s Trace, budget: &'s Budget) -> OnSource<'s> {
        OnSource { stepper: self.stepper, names: &trace.names, budget }
    }

    fn search(&self, trace: &Trace, walker: &mut dyn Walker) -> Result<Fit, Halt> {
        Ok(fit(trace, walker, self.is_exact, None, self.budget)?.expect("it never gives up"))
    }

    fn at_source(&self, trace: &Trace) -> Result<Replay, Halt> {
        self.told(trace, self.search(trace, &mut self.source(trace, self.budget))?)
    }

    /// Of a run of the guide.
    fn guided(&self, trace: &Trace, mut found: Fit) -> Result<Replay, Halt> {
        if let Guide::Compiled(model) = self.guide {
            let budget = self.budget_after(&found);
            match guide::states_at_source(&found, model, self.source(trace, &budget))? {
                Some(states) => found.run.states = states,
                None => return self.at_source(trace),
            }
        }
        self.told(trace, found)
    }

    /// Of a run of the source.
    fn told(&self, trace: &Trace, found: Fit) -> Result<Replay, Halt> {
        let budget = self.budget_after(&found);
        Replay::of(found, self.source(trace, &budget), self.sources.clone())
    }

    /// What was found before the time ran out is still shown.
    fn budget_after(&self, found: &Fit) -> Budget {
        let is_late = matches!(&found.ending, Ending::Misfit(misfit) if misfit.limit.is_some());
        let deadline = self.budget.deadline.filter(|_| !is_late);
        Budget { deadline, max_states: u64::MAX, ..self.budget.clone() }
    }
}
