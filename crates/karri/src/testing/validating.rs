//! Whether the verdicts of a test are right for a model.

use std::num::NonZeroUsize;
use std::sync::Arc;

use karri_follow::{Follower, Mistake, Move, Subject, Validation};
use karri_lts::{Budget, Graph, Halt};
use karri_testcase::{Directions, Suite};

use crate::stack::on_large_stack;
use crate::{End, Evidence, Opened, Outcome, Outputs, Report};

/// In edges.
const LARGE_SUITE: usize = 256;
const SMALL_MODEL_STATES: u64 = 100_000;
const SMALL_MODEL_BYTES: u64 = 256 << 20;

impl Opened {
    /// Holds if every branch of the tests has the verdict that the model gives it. Without
    /// directions, the labels go the way that they do in the tests. With `queues`, the tester may have
    /// so many inputs under way. The evidence is what the model allows of the first wrong branch.
    pub fn validate(
        &self,
        suite: &Suite,
        directions: &Directions,
        queues: Option<NonZeroUsize>,
        budget: &Budget,
        outputs: Outputs,
    ) -> Report {
        let validate = || {
            let mut report = self.preface.clone();
            let graph = self.graph_for(suite, budget);
            let follower = match &graph {
                Some(model) => {
                    Follower::new(Subject::Model { model, is_finite: true }, directions, budget)
                }
                None => self.follower(directions, budget),
            };
            let follower = &mut match follower {
                Ok(follower) => follower.in_capitals(self.dialect().is_in_capitals),
                Err(halt) => return report.halted(halt),
            };
            let validation =
                follower.validate(suite, queues.map(usize::from), directions.inputs.is_some());
            report.note_sides(self, follower, (directions, Vec::new()), budget);
            let halt = validation.halt.clone().map(|halt| halt.0);
            report.outcome = if validation.flaw_count > 0 {
                report.warn_of(halt);
                Outcome::Fails
            } else {
                halt.map_or(Outcome::Holds, |halt| report.note(halt))
            };
            let trace = allowed_part(&validation)
                .map(|moves| moves.iter().filter_map(Move::label).map(Into::into).collect());
            report.show(
                trace.map(|trace| Evidence::of_trace(trace, End::Ordinary, self.model().labels())),
            );
            Report { validation: Some(validation.into()), ..report }
        };
        outputs
            .without_graph()
            .around(&self.rules, self.preface.clone(), |_| Ok(on_large_stack(validate)))
    }

    /// A large suite comes to each state again and again, so a small model is generated once.
    fn graph_for(&self, suite: &Suite, budget: &Budget) -> Option<Graph> {
        if self.is_stored() || suite.all_edges().len() < LARGE_SUITE {
            return None;
        }
        let budget = Budget {
            max_states: budget.max_states.min(SMALL_MODEL_STATES),
            max_memory: budget.max_memory.min(SMALL_MODEL_BYTES),
            progress: Arc::default(),
            ..budget.clone()
        };
        karri_explore::graph(self.model(), &budget).ok()?.1
    }
}

fn allowed_part(validation: &Validation) -> Option<&[Move]> {
    match (validation.flaws.first(), &validation.halt) {
        (Some(flaw), _) => Some(match flaw.mistake {
            Mistake::FailsWhatIsAllowed { .. } | Mistake::Race => &flaw.path,
            _ => &flaw.path[..flaw.path.len() - 1],
        }),
        (None, Some((Halt::Fault(_), path))) => Some(path),
        (None, _) => None,
    }
}
