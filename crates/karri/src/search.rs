//! The operations that search a model, and never hold its transitions.

use std::sync::Arc;

use karri_explore::{Ending, Exploration, shown};
use karri_labels::{Coverage, idle_patterns};
use karri_lts::{Budget, Halt, Label};

use crate::{Opened, Outcome, Outputs, Report};

/// Which model a search ran on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Searched {
    BeforeHiding,
    AfterHiding,
}

impl Opened {
    /// Explores every reachable state. Without [`Outputs::graph`] it only counts, which is faster.
    pub fn generate(&self, budget: &Budget, outputs: Outputs) -> Report {
        outputs.around(&self.rules, self.preface.clone(), |graph| {
            let exploration = match graph {
                Some(draft) => draft.commit_search(self.model(), budget)?,
                None => karri_explore::count(self.model(), budget),
            };
            Ok(self.report(exploration, Searched::AfterHiding, Outcome::Done, budget))
        })
    }

    /// Looks for a deadlock, and gives a shortest trace to one.
    ///
    /// A deadlock is a state without successors that is initial, or that a label other than
    /// `exit` enters. That is judged, and the counts are taken, before hiding; the trace is shown
    /// after it.
    pub fn deadlock(&self, budget: &Budget, outputs: Outputs) -> Report {
        outputs.without_graph().around(&self.rules, self.preface.clone(), |_| {
            let exploration = karri_explore::deadlock(self.source(), budget);
            Ok(self.report(exploration, Searched::BeforeHiding, Outcome::Holds, budget))
        })
    }

    pub(crate) fn report(
        &self,
        Exploration { counts, ending }: Exploration,
        searched: Searched,
        if_complete: Outcome,
        budget: &Budget,
    ) -> Report {
        let report = Report { counts: Some(counts), ..self.preface.clone() };
        let (mut report, path) = match ending {
            Ending::Complete => (Report { outcome: if_complete, ..report }, None),
            Ending::Deadlock(path) => (Report { outcome: Outcome::Fails, ..report }, Some(path)),
            Ending::Fault(error, path) => (report.halted(Halt::Fault(error)), path),
            Ending::Cut(limit, path) => (report.halted(Halt::Cut(limit)), path),
        };
        match path.map(|path| self.trace(path.labels, searched)).transpose() {
            Ok(trace) => report.trace = trace,
            Err(halt) => return report.halted(halt),
        }
        let warnings = match (&report.outcome, &report.trace) {
            (Outcome::Error | Outcome::Inconclusive(_), _) => Ok(Vec::new()),
            (_, Some(trace)) if !self.is_stored() => {
                Ok(idle_patterns(&[self.relabelled.function()], Coverage::Partial, || {
                    trace.clone()
                }))
            }
            _ => self.idle_patterns(budget),
        };
        match warnings {
            Ok(warnings) => report.diagnostics.extend(warnings),
            Err(Halt::Fault(error)) if searched == Searched::BeforeHiding => {
                return report.failed(*error);
            }
            // The result is whole, and its file is written.
            Err(_) => {}
        }
        report
    }

    fn trace(&self, labels: Vec<Label>, searched: Searched) -> Result<Vec<Arc<str>>, Halt> {
        let after_hiding = |label| match searched {
            Searched::BeforeHiding if self.is_relabelled => self.relabelled.renamed(label),
            _ => Ok(label),
        };
        let labels: Vec<_> = labels.into_iter().map(after_hiding).collect::<Result<_, _>>()?;
        Ok(labels.into_iter().map(|label| shown(self.model().labels(), label)).collect())
    }
}
