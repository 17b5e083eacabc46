//! The options of `test`, and which of its modes runs.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use karri::{Diagnostic, Report};

use crate::options::Subject;
use crate::run::Job;

const TEST: &str = "A test or a suite (.aut, .kg, .bcg, .seq); or, with a COMMAND, a model to test \
                    from at random";

#[derive(Args)]
#[command(group = ArgGroup::new("target").required(true).multiple(true))]
#[command(mut_arg("model", |argument| argument.value_name("TEST").help(TEST)))]
pub struct Test {
    #[command(flatten)]
    pub subject: Subject,
    /// Check each verdict of the test against this model; with a COMMAND, let the model judge what
    /// the test leaves open
    #[arg(long, value_name = "MODEL", group = "target")]
    against: Option<PathBuf>,
    /// The program to test and its arguments, which no shell reads
    #[arg(last = true, value_name = "COMMAND", group = "target")]
    command: Vec<OsString>,
}

impl Test {
    pub fn run(&self, _job: &Job) -> Result<Report, Box<Report>> {
        match (&self.against, &self.command[..]) {
            (Some(_model), []) => Err(Diagnostic::error("karri cannot validate tests yet").into()),
            _ => Err(Diagnostic::error("karri cannot run tests yet").into()),
        }
    }
}
