//! The options and the view of `simulate --replay` and `--explain`.

use std::io::{self, Write};

use clap::Args;
use karri::{Diagnostic, Report};
use serde::Serialize;

use crate::run::Job;

#[derive(Args)]
pub struct Replay {
    /// Follow this trace, and show the source lines of each step
    #[arg(long = "replay", value_name = "TRACE", group = "mode")]
    pub trace: Option<std::path::PathBuf>,
}

#[derive(Args)]
pub struct Explain {
    /// Show the source lines of each step of the evidence
    #[arg(long = "explain")]
    pub is_asked: bool,
}

impl Replay {
    pub fn run(&self, _job: &Job, _model: &std::path::Path) -> Result<Report, Box<Report>> {
        Err(Diagnostic::error("this version of karri has no `--replay`").into())
    }
}

impl Explain {
    /// Runs an operation on the model, and explains its evidence if that was asked for.
    pub fn around(
        &self,
        _job: &Job,
        model: karri::Opened,
        operation: impl FnOnce(karri::Opened) -> Report,
    ) -> Report {
        operation(model)
    }
}

/// Its part of a result, as text.
pub fn write(_out: &mut impl Write, _report: &Report) -> io::Result<()> {
    Ok(())
}

/// Its fields of the JSON object.
#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(skip)]
    _report: &'a Report,
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Self {
        Json { _report: report }
    }
}
