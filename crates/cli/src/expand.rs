//! The options and the view of `expand`.

use std::io::{self, Write};

use clap::Args;
use karri::{Diagnostic, Report};
use serde::Serialize;

use crate::run::Job;

#[derive(Args)]
pub struct Expand {
    #[command(flatten)]
    pub subject: crate::options::Subject,
}

impl Expand {
    pub fn run(&self, _job: &Job) -> Result<Report, Box<Report>> {
        Err(Diagnostic::error("this version of karri has no `expand`").into())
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
