//! A model that is ready to run, and the operations on it.

use std::path::{Path, PathBuf};

use karri_explore::{Ending, Exploration};
use karri_formats::AutWriter;
use karri_lts::{Budget, Halt, Model};
use karri_source::Diagnostic;

use crate::outputs::Draft;
use crate::stack::on_large_stack;
use crate::{Outcome, Outputs, Report};

/// A model, with what reports need to know of its source.
pub struct Opened {
    /// Taken only to be dropped.
    model: Option<Box<dyn Model>>,
    /// The file that it came from, which no output may replace.
    path: Option<PathBuf>,
    /// The warnings, sources and engine that every report starts from.
    preface: Report,
}

impl Opened {
    /// Makes every operation available on a model of your own.
    pub fn new(model: Box<dyn Model>) -> Self {
        Opened { model: Some(model), path: None, preface: Report::default() }
    }

    pub(crate) fn loaded(model: Box<dyn Model>, path: &Path, preface: Report) -> Self {
        Opened { model: Some(model), path: Some(path.to_path_buf()), preface }
    }

    pub fn model(&self) -> &dyn Model {
        self.model.as_deref().expect("the model is there until the drop")
    }

    /// Explores every reachable state. Without [`Outputs::graph`] it only counts, which is faster.
    pub fn generate(&self, budget: &Budget, outputs: Outputs) -> Report {
        self.run(outputs, Outcome::Done, |taken| {
            let Some(path) = outputs.graph else {
                return Ok(karri_explore::count(self.model(), budget));
            };
            let draft = Draft::create(path, &["aut"], taken)?;
            let writer = AutWriter::new(self.model().labels(), draft.output.blocks());
            let exploration = karri_explore::generate(self.model(), budget, &writer)
                .map_err(|error| draft.error(error))?;
            if let Ending::Complete = exploration.ending {
                writer.finish().map_err(|error| draft.error(error))?;
                draft.commit()?;
            }
            Ok(exploration)
        })
    }

    /// Looks for a deadlock, and gives a shortest trace to one.
    ///
    /// A deadlock is a state without successors that is initial, or that a label other than
    /// `exit` enters.
    pub fn deadlock(&self, budget: &Budget, outputs: Outputs) -> Report {
        self.run(outputs, Outcome::Holds, |_| Ok(karri_explore::deadlock(self.model(), budget)))
    }

    /// Runs a search, which is told the files that it must not write.
    fn run(
        &self,
        outputs: Outputs,
        if_complete: Outcome,
        search: impl FnOnce(&mut Vec<PathBuf>) -> Result<Exploration, Diagnostic>,
    ) -> Report {
        let mut taken: Vec<_> = self.path.iter().flat_map(|path| path.canonicalize()).collect();
        let evidence =
            outputs.evidence.map(|path| Draft::create(path, &["seq", "aut"], &mut taken));
        let (evidence, report) = match evidence
            .transpose()
            .and_then(|evidence| Ok((evidence, self.report(search(&mut taken)?, if_complete))))
        {
            Ok(searched) => searched,
            Err(error) => return self.preface.clone().failed(error),
        };
        let written = match (evidence, &report.trace, &report.outcome) {
            (Some(draft), Some(trace), Outcome::Fails) => draft.commit_trace(trace, true),
            (Some(draft), Some(trace), Outcome::Error) => draft.commit_trace(trace, false),
            _ => Ok(()),
        };
        match written {
            Ok(()) => report,
            Err(error) => report.failed(error),
        }
    }

    fn report(&self, Exploration { counts, ending }: Exploration, if_complete: Outcome) -> Report {
        let report = Report { counts: Some(counts), ..self.preface.clone() };
        let (report, path) = match ending {
            Ending::Complete => (Report { outcome: if_complete, ..report }, None),
            Ending::Deadlock(path) => (Report { outcome: Outcome::Fails, ..report }, Some(path)),
            Ending::Fault(error, path) => (report.halted(Halt::Fault(error)), path),
            Ending::Cut(limit, path) => (report.halted(Halt::Cut(limit)), path),
        };
        let text = |label| self.model().labels().text(label);
        Report { trace: path.map(|path| path.labels.into_iter().map(text).collect()), ..report }
    }
}

impl Drop for Opened {
    fn drop(&mut self) {
        on_large_stack(|| self.model = None);
    }
}
