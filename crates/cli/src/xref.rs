//! The options and the view of `xref`.

use std::io::{self, Write};

use clap::Args;
use karri::{Diagnostic, Report};
use serde::Serialize;

use crate::run::Job;

#[derive(Args)]
pub struct Xref {
    #[command(flatten)]
    pub common: crate::options::Common,
}

impl Xref {
    pub fn run(&self, _job: &Job) -> Result<Report, Box<Report>> {
        Err(Diagnostic::error("this version of karri has no `xref`").into())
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
