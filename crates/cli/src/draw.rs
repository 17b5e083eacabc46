//! The options of `draw`.

use clap::Args;
use karri::{Diagnostic, Report};

use crate::options::Subject;
use crate::run::Job;
use crate::view::View;

#[derive(Args)]
pub struct Draw {
    #[command(flatten)]
    pub subject: Subject,
}

impl Draw {
    pub fn run(&self, _: &Job, _: &View) -> Result<Report, Box<Report>> {
        Err(Diagnostic::error("`draw` is not supported").into())
    }
}
