//! `test TEST -- COMMAND`: its options, and the call of the library.

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{ArgMatches, Args};
use karri::testing::{Io, Setup, Timing};
use karri::{Diagnostic, Report};

use super::advice::Advice;
use crate::events;
use crate::monitor::Phase;
use crate::run::Job;
use crate::simulate::fresh_seed;
use crate::units::{self, parse_count, parse_duration, parse_positive};
use crate::view::View;

const STEPS: u64 = 1000;
const RUNS: u64 = 5;

#[derive(Args)]
#[group(requires = "command")]
#[command(next_help_heading = "With a COMMAND")]
pub struct Running {
    /// An idle program that prints nothing for this long is silent
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "100ms")]
    silence: Duration,
    /// Wait this long for a program that owes an output, is starting or computing, or has not read
    /// its input
    #[arg(long, value_name = "TIME", value_parser = parse_duration, default_value = "5s")]
    patience: Duration,
    /// Write the results to this file, as JUnit XML
    #[arg(long, value_name = "FILE.xml")]
    junit: Option<PathBuf>,
    /// Run this many copies of the program at once
    #[arg(long, short, value_name = "N", value_parser = parse_positive, default_value = "1")]
    jobs: NonZeroUsize,
    /// Run only the test of this name; repeatable
    #[arg(long, value_name = "NAME")]
    only: Vec<String>,
    /// Call a test inconclusive once it has gone round a loop this often
    #[arg(long, value_name = "N", value_parser = parse_count, default_value = "50")]
    loops: u64,
    /// From a model: make the same random choices as the run that printed this number
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// From a model: the length of each run [default: 1000]
    #[arg(long, value_name = "N", value_parser = parse_some)]
    steps: Option<u64>,
    /// From a model: the number of runs, each with a fresh process and the next seed [default: 5]
    #[arg(long, value_name = "N", value_parser = parse_some)]
    runs: Option<u64>,
}

fn parse_some(text: &str) -> Result<u64, &'static str> {
    Some(parse_count(text)?).filter(|&count| count > 0).ok_or("expected at least 1")
}

/// What is tested, and by what.
pub struct Order<'a> {
    pub test: &'a Path,
    pub against: Option<&'a Path>,
    pub io: Io,
    pub command: &'a [OsString],
    pub matches: &'a ArgMatches,
}

impl Running {
    pub fn run(&self, job: &Job, order: &Order, view: &View) -> Result<Report, Box<Report>> {
        let Order { test, against, command, .. } = *order;
        let files: Vec<_> = [test].into_iter().chain(against).collect();
        let trial =
            job.prepare(&files, || job.loader.open_trial(test, against, &order.io, job.budget))?;
        job.monitor.enter(Phase::SearchingIntoFiles);
        let setup = Setup {
            command,
            timing: Timing { silence: self.silence, patience: self.patience },
            jobs: self.jobs.get(),
            only: &self.only,
            loops: self.loops,
            seed: self.seed.unwrap_or_else(fresh_seed),
            steps: self.steps.unwrap_or(STEPS),
            runs: self.runs.unwrap_or(RUNS),
            junit: self.junit.as_deref(),
            evidence: job.outputs.evidence,
        };
        let name = test.display();
        let note = match trial.tests() {
            Some(_) if self.steps.or(self.runs).is_some() => {
                let error = Diagnostic::error(format!("`{name}` is a test, and not a model"));
                return Err(error.help("leave out `--steps` and `--runs`").into());
            }
            None if !self.only.is_empty() => {
                let error = Diagnostic::error(format!("`{name}` is a model, and has no tests"));
                return Err(error.help("leave out `--only`").into());
            }
            Some(count) => format!("`{name}` has {}", units::plural(count, "test")),
            None => format!(
                "`{name}` gives no verdict, so it is a model: testing online from seed {}",
                setup.seed
            ),
        };
        if !view.quiet && !view.json {
            job.monitor.say(format!("note: {note}"));
        }
        let report = job.monitor.finish(trial.run(&setup, job.budget));
        let failure = report.tested.as_ref().and_then(|tested| tested.first_failure());
        let Some(failure) = failure.filter(|_| !view.json && !events::are_on()) else {
            return Ok(report);
        };
        let model = against.or(trial.tests().is_none().then_some(test));
        let advice = Advice { failure, model, evidence: setup.evidence, matches: order.matches };
        view.exit_after(&report, || {
            view.print_result(&report).and_then(|()| advice.write(&mut std::io::stdout()))
        })
    }
}
