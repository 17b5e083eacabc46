//! The files that an operation writes: named by extension, and created before it starts.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use karri_explore::{Ending, Exploration};
use karri_formats::{
    Format, GraphWriter, Output, TraceFormat, WriteError, WriteOptions, write_graph, write_trace,
};
use karri_lts::{Budget, Graph, Halt, Model};
use karri_source::Diagnostic;

use crate::loader::extension;
use crate::{Outcome, Report};

/// Where an operation writes, beside its report.
///
/// A file is replaced whole or not at all, never by a run that met a limit, and never if the run
/// reads it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outputs<'a> {
    /// The graph that is generated, converted or reduced, as `.aut`, `.kg`, `.bcg`, `.seq`, `.fc2`
    /// or `.dot`. Other operations write none.
    pub graph: Option<&'a Path>,
    /// The trace to a deadlock, a difference or a run-time error, if there is one, as `.seq` or
    /// `.aut`.
    pub evidence: Option<&'a Path>,
}

/// What the way a model was opened asks of every output.
#[derive(Clone, Default)]
pub(crate) struct OutputRules {
    /// The files that it came from, which no output may replace.
    pub inputs: Vec<PathBuf>,
    /// How evidence spells the internal action, where reports show it as `i`.
    pub spelling_of_i: Option<String>,
}

impl OutputRules {
    fn spelled<'a>(&'a self, trace: &'a [Arc<str>]) -> Vec<&'a str> {
        let internal = self.spelling_of_i.as_deref().unwrap_or("i");
        trace.iter().map(|label| if &**label == "i" { internal } else { label }).collect()
    }
}

impl<'a> Outputs<'a> {
    pub(crate) fn without_graph(self) -> Self {
        Outputs { graph: None, ..self }
    }

    /// The drafts of the graph and of the evidence.
    pub(crate) fn start(self, inputs: &[PathBuf]) -> Result<[Option<Draft<'a>>; 2], Diagnostic> {
        let mut taken: Vec<_> = inputs.iter().flat_map(|path| path.canonicalize()).collect();
        let mut create = |path: Option<&'a Path>, formats: &[&str]| {
            path.map(|path| Draft::create(path, formats, &mut taken)).transpose()
        };
        let graph = create(self.graph, &Format::EXTENSIONS.map(|(extension, _)| extension))?;
        Ok([graph, create(self.evidence, &["seq", "aut"])?])
    }

    /// Runs an operation, which may write the graph; then writes the evidence in its report.
    /// An error is reported after `preface`.
    pub(crate) fn around(
        self,
        rules: &OutputRules,
        preface: Report,
        operation: impl FnOnce(Option<Draft>) -> Result<Report, Diagnostic>,
    ) -> Report {
        let run = self
            .start(&rules.inputs)
            .and_then(|[graph, evidence]| Ok((operation(graph)?, evidence)));
        let (report, evidence) = match run {
            Ok(finished) => finished,
            Err(error) => return preface.failed(error),
        };
        let is_deadlock = report.outcome == Outcome::Fails && report.compared.is_none();
        let written = match (evidence, &report.trace, &report.outcome) {
            (Some(draft), Some(trace), Outcome::Fails | Outcome::Error) => {
                draft.commit_trace(&rules.spelled(trace), is_deadlock)
            }
            _ => Ok(()),
        };
        match written {
            Ok(()) => report,
            Err(error) => report.failed(error),
        }
    }
}

/// An output with the name that the user gave it.
pub(crate) struct Draft<'a> {
    path: &'a Path,
    output: Output,
}

fn cannot_write(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {reason}", path.display()))
}

impl<'a> Draft<'a> {
    /// Starts a file in one of `formats`. It must not be any of `taken`, which it then joins.
    fn create(
        path: &'a Path,
        formats: &[&str],
        taken: &mut Vec<PathBuf>,
    ) -> Result<Self, Diagnostic> {
        let (extension, is_null) = (extension(path), Output::is_null(path));
        if !formats.contains(&extension.as_str()) && !is_null {
            let reason = match extension.as_str() {
                "" => "it has no extension to tell its format".to_string(),
                _ => format!("this version of karri does not write `.{extension}` here"),
            };
            let help = format!("name a file that ends in one of `.{}`", formats.join("`, `."));
            return Err(cannot_write(path, reason).help(help));
        }
        let output = Output::create(path).map_err(|error| {
            cannot_write(path, error).help("name a writable file in a writable folder")
        })?;
        if !is_null && taken.iter().any(|other| other == output.target()) {
            let reason = "this run already reads or writes that file";
            return Err(cannot_write(path, reason).help("choose another name"));
        }
        taken.push(output.target().to_path_buf());
        Ok(Draft { path, output })
    }

    /// The null device has no extension.
    fn format(&self) -> Format {
        Format::of_extension(&extension(self.path)).unwrap_or(Format::Aut)
    }

    fn error(&self, error: io::Error) -> Diagnostic {
        let help = match error.kind() {
            io::ErrorKind::InvalidData => "the file is as it was; choose another format",
            _ => "the file is as it was; make room, or write elsewhere",
        };
        cannot_write(self.path, error).help(help)
    }

    /// Keeps the file if it was written whole.
    fn commit(self, written: Result<(), WriteError>) -> Result<(), Halt> {
        let committed = match written {
            Ok(()) => self.output.commit().map_err(|error| cannot_write(self.path, error)),
            Err(WriteError::Io(error)) => Err(self.error(error)),
            Err(WriteError::Cut(limit)) => return Err(limit.into()),
        };
        committed.map_err(|error| Halt::Fault(error.into()))
    }

    pub fn commit_graph(self, graph: &Graph, budget: &Budget) -> Result<(), Halt> {
        let written = write_graph(graph, self.format(), None, self.output.blocks(), budget);
        self.commit(written)
    }

    /// Writes a model's graph as a search finds it.
    pub fn commit_search(
        self,
        model: &dyn Model,
        budget: &Budget,
    ) -> Result<Exploration, Diagnostic> {
        let (options, file) = (WriteOptions::default(), self.output.blocks());
        let writer = GraphWriter::new(model.labels(), self.format(), options, file, budget);
        let exploration =
            karri_explore::generate(model, budget, &writer).map_err(|error| self.error(error))?;
        if !matches!(exploration.ending, Ending::Complete) {
            return Ok(exploration);
        }
        let written = writer.finish();
        match self.commit(written) {
            Ok(()) => Ok(exploration),
            Err(Halt::Fault(error)) => Err(*error),
            Err(Halt::Cut(limit)) => {
                Ok(Exploration { ending: Ending::Cut(limit, None), ..exploration })
            }
        }
    }

    fn commit_trace(self, trace: &[&str], is_deadlock: bool) -> Result<(), Diagnostic> {
        let format =
            if extension(self.path) == "aut" { TraceFormat::Aut } else { TraceFormat::Seq };
        write_trace(self.output.file(), format, trace, is_deadlock).map_err(|e| self.error(e))?;
        self.output.commit().map_err(|error| cannot_write(self.path, error))
    }
}
