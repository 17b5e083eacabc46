//! What an operation found, as data.

use std::sync::Arc;

use karri_explore::Counts;
use karri_lts::{Halt, Limit};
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
    /// The size of the graph, or of the part that was searched.
    pub counts: Option<Counts>,
    /// The labels from the initial state to the deadlock, or to the state that halted.
    pub trace: Option<Vec<Arc<str>>>,
    /// The normal form of a term, as labels show it.
    pub value: Option<String>,
    pub engine: Option<Engine>,
    /// Errors and warnings, with their places in `sources`.
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Arc<Sources>,
}

impl Report {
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
