//! What an operation found, as data.

use std::collections::HashSet;
use std::sync::Arc;

use karri_equiv::{Question, Reason, Side};
use karri_explore::{Counts, Survey};
use karri_lts::{Halt, Limit};
use karri_reduce::Reduced;
use karri_source::{Diagnostic, Sources};

use crate::Engine;

/// How an operation ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Outcome {
    /// It ran to its end, and had no question to answer.
    #[default]
    Done,
    Holds,
    /// The report has the evidence.
    Fails,
    /// Bad input, a run-time error in the model, or a file that could not be written.
    Error,
    /// A limit came first. No file was written.
    Inconclusive(Limit),
}

/// The result of any operation. Each optional field is set where it applies.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub outcome: Outcome,
    /// The size of the graph, or of the part that was searched. For a reduction, of its result.
    pub counts: Option<Counts>,
    /// The size of the graph that was reduced.
    pub source_counts: Option<Counts>,
    pub reduced: Option<Arc<Reduced>>,
    pub survey: Option<Survey>,
    pub compared: Option<Compared>,
    /// The labels from the initial state to the deadlock, or to the state that halted. Where two
    /// models differ: the path of the one that can do more, then the action that it can do.
    pub trace: Option<Vec<Arc<str>>>,
    /// The normal form of a term, as labels show it.
    pub value: Option<String>,
    pub engine: Option<Engine>,
    /// Errors and warnings, with their places in `sources`.
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Arc<Sources>,
}

/// What a comparison asked, and why the answer was no.
#[derive(Clone, Debug)]
pub struct Compared {
    pub question: Question,
    /// What to call the two models.
    pub names: [String; 2],
    /// Set if they differ. The error is a limit that came after the verdict.
    pub reason: Option<Result<Box<Reason>, Limit>>,
    /// Set if one of them halted, which is then the one that the report's trace is of.
    pub halted: Option<Side>,
}

impl Report {
    /// The report of a run that only read files.
    pub(crate) fn of_reading(sources: Sources, diagnostics: Vec<Diagnostic>) -> Self {
        let has_error = diagnostics.iter().any(Diagnostic::is_error);
        let outcome = if has_error { Outcome::Error } else { Outcome::Done };
        Report { outcome, diagnostics, sources: Arc::new(sources), ..Report::default() }
    }

    pub(crate) fn is_done(&self) -> bool {
        self.outcome == Outcome::Done
    }

    /// A file that was read twice has said everything twice.
    pub(crate) fn remove_repeated_diagnostics(&mut self) {
        let (sources, mut seen) = (&self.sources, HashSet::new());
        self.diagnostics.retain(|diagnostic| {
            let place = diagnostic.span().map(|span| (sources.name(span.file), span.start));
            seen.insert((diagnostic.message.clone(), place))
        });
    }

    /// This report, ended by an error.
    pub fn failed(mut self, error: Diagnostic) -> Self {
        self.diagnostics.push(error);
        Report { outcome: Outcome::Error, ..self }
    }

    /// This report, ended by a fault or a limit.
    pub fn halted(mut self, halt: Halt) -> Self {
        match halt {
            Halt::Fault(error) => self.failed(*error),
            Halt::Cut(limit) => {
                if let Limit::Step(error) = &limit {
                    self.diagnostics.push((**error).clone());
                }
                Report { outcome: Outcome::Inconclusive(limit), ..self }
            }
        }
    }
}
