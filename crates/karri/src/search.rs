//! The operations that search a model, and never hold its transitions.

use karri_explore::{Ending, Exploration, shown};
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
        outputs.around(&self.inputs, self.preface.clone(), |graph| {
            let exploration = match graph {
                Some(draft) => draft.commit_search(self.model(), budget)?,
                None => karri_explore::count(self.model(), budget),
            };
            Ok(self.report(exploration, Searched::AfterHiding, Outcome::Done))
        })
    }

    /// Looks for a deadlock, and gives a shortest trace to one.
    ///
    /// A deadlock is a state without successors that is initial, or that a label other than
    /// `exit` enters. That is judged, and the counts are taken, before hiding; the trace is shown
    /// after it.
    pub fn deadlock(&self, budget: &Budget, outputs: Outputs) -> Report {
        outputs.without_graph().around(&self.inputs, self.preface.clone(), |_| {
            let exploration = karri_explore::deadlock(self.source(), budget);
            Ok(self.report(exploration, Searched::BeforeHiding, Outcome::Holds))
        })
    }

    pub(crate) fn report(
        &self,
        Exploration { counts, ending }: Exploration,
        searched: Searched,
        if_complete: Outcome,
    ) -> Report {
        let mut report = Report { counts: Some(counts), ..self.preface.clone() };
        if self.is_stored() || matches!(ending, Ending::Complete) {
            report.diagnostics.extend(self.idle_patterns());
        }
        let (report, path) = match ending {
            Ending::Complete => (Report { outcome: if_complete, ..report }, None),
            Ending::Deadlock(path) => (Report { outcome: Outcome::Fails, ..report }, Some(path)),
            Ending::Fault(error, path) => (report.halted(Halt::Fault(error)), path),
            Ending::Cut(limit, path) => (report.halted(Halt::Cut(limit)), path),
        };
        let after_hiding = |label: Label| match searched {
            Searched::BeforeHiding if self.is_relabelled => self.relabelled.renamed(label),
            _ => Ok(label),
        };
        let labels = path.map(|path| path.labels.into_iter().map(after_hiding).collect());
        let show = |label| shown(self.model().labels(), label);
        match labels.transpose() {
            Ok(labels) => {
                let trace = labels.map(|labels: Vec<_>| labels.into_iter().map(show).collect());
                Report { trace, ..report }
            }
            Err(halt) => report.halted(halt),
        }
    }
}
