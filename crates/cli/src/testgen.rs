//! The options of `testgen`.

use std::path::PathBuf;

use clap::{ArgGroup, Args};
use karri::{Diagnostic, Report};

use crate::options::Subject;
use crate::run::Job;

#[derive(Args)]
#[command(group(ArgGroup::new("aim").required(true).args(["purpose", "cover"])))]
pub struct Testgen {
    #[command(flatten)]
    pub subject: Subject,
    /// Make a test that aims at this purpose: a graph of patterns, or any model
    #[arg(long, value_name = "FILE")]
    purpose: Option<PathBuf>,
    /// Make a suite that covers every transition, with no purpose
    #[arg(long)]
    cover: bool,
    /// Write the tests to this file
    #[arg(long, short, value_name = "TEST")]
    output: Option<PathBuf>,
}

impl Testgen {
    pub fn run(&self, job: &Job) -> Result<Report, Box<Report>> {
        job.open(&self.subject.model)?;
        Err(Diagnostic::error("this version of karri makes no tests from purposes").into())
    }
}
