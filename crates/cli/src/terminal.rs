//! The simulator in a terminal.

use std::path::Path;

use clap::Args;
use karri::{Diagnostic, Report};

use crate::run::Job;
use crate::view::View;

#[derive(Args)]
pub struct Terminal {}

impl Terminal {
    /// It prints as it goes, and may end the process itself.
    pub fn run(
        &self,
        _job: &Job,
        _model: &Path,
        _seed: Option<u64>,
        _view: &View,
    ) -> Result<Report, Box<Report>> {
        Err(Diagnostic::error("this version of karri has no `simulate`").into())
    }
}
