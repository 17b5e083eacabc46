//! The options of `test`, and which of its modes runs.

mod advice;
mod program;
pub mod runs;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, ArgMatches, Args};
use karri::Report;

use self::program::{Order, Running};
use crate::directions::IoOptions;
use crate::options::Subject;
use crate::run::Job;
use crate::script::agreement;
use crate::units::parse_positive;
use crate::validation;
use crate::view::View;

const TEST: &str = "A test or a suite (.aut, .kg, .bcg, .seq); or, with a COMMAND, a model to test \
                    from at random";

#[derive(Args)]
#[command(group = ArgGroup::new("target").required(true).multiple(true))]
#[command(mut_args = |it| if it.get_id() == "model" { it.value_name("TEST").help(TEST) } else { it })]
pub struct Test {
    #[command(flatten)]
    pub subject: Subject,
    /// Check each verdict of the test against this model; with a COMMAND, let the model judge what
    /// the test leaves open
    #[arg(long, value_name = "MODEL", group = "target")]
    against: Option<PathBuf>,
    /// Check the verdicts of a test that was made with `testgen --queues N`
    #[arg(long, value_name = "N", value_parser = parse_positive, conflicts_with = "command")]
    queues: Option<NonZeroUsize>,
    #[command(flatten)]
    io: IoOptions,
    /// The program to test and its arguments, which no shell reads
    #[arg(last = true, value_name = "COMMAND", group = "target")]
    command: Vec<OsString>,
    #[command(flatten)]
    running: Running,
}

impl Test {
    pub fn run(&self, job: &Job, matches: &ArgMatches, view: &View) -> Result<Report, Box<Report>> {
        match (&self.against, &self.command[..]) {
            (Some(model), []) => {
                validation::run(job, [&self.subject.model, model], &self.io.io(), self.queues)
            }
            (against, command) => {
                let (test, against, io) = (&self.subject.model, against.as_deref(), self.io.io());
                self.running.run(job, &Order { test, against, io, command, matches }, view)
            }
        }
    }

    /// Ends the process, unless there is no command or `given` agrees to it.
    pub fn require_agreement(&self, given: Option<&str>) {
        if self.command.is_empty() {
            return;
        }
        let words = self.command.iter().map(|word| advice::word(&word.to_string_lossy()));
        let line = words.collect::<Vec<_>>().join(" ");
        // Unlike the line, this tells all commands apart.
        let exact = format!("\0{:?}", self.command);
        let file = self.subject.model.to_string_lossy();
        let what = format!("`{line}` is a program");
        agreement::require_for(&what, &file, exact.as_bytes(), &[(1, &line)], given);
    }
}
