//! The door of the workbench's graph view.

use clap::Args;
use karri::{Diagnostic, Report};

use crate::options::Subject;
use crate::run::Job;
use crate::view::View;

#[derive(Args)]
pub struct Browse {
    #[command(flatten)]
    pub subject: Subject,
}

impl Browse {
    pub fn run(&self, _: &Job, _: &View) -> Result<Report, Box<Report>> {
        Err(Diagnostic::error("`browse` is not supported").into())
    }
}
