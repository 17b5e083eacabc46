//! `simulate --random`, which prints each step as it happens: as a `.seq` file, or in JSON.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use clap::Args;
use karri::{Diagnostic, Halt, Outcome, Report, Trace, Walk, WalkEnd, Watcher, write_traces};

use crate::json;
use crate::printer::Printer;
use crate::run::Job;
use crate::units::{self, parse_count};
use crate::view::View;

#[derive(Args)]
pub struct Random {
    /// Take this many steps at random, and print them as a .seq file
    #[arg(long = "random", value_name = "STEPS", value_parser = parse_count, group = "mode")]
    pub steps: Option<u64>,
    /// At a state without successors, start again with the steps that are left
    #[arg(long, requires = "steps")]
    restart: bool,
}

impl Random {
    /// Once the model is open, this ends the process.
    pub fn run(
        &self,
        job: &Job,
        path: &Path,
        seed: u64,
        view: &View,
    ) -> Result<Report, Box<Report>> {
        let model = job.open(path)?;
        let out = BufWriter::with_capacity(1 << 16, Printer::new(None, job.monitor));
        let mut log =
            Log { out, is_json: view.json, restarts: self.restart, steps: 0, run_start: 0 };
        let walk = Walk { max_steps: self.steps, seed: Some(seed) };
        log.begin(seed).map_err(unwritten)?;
        let report = job.monitor.finish(model.watch(walk, job.budget, job.outputs, &mut log));
        // The steps have been shown.
        let report = Report { trace: None, evidence: Vec::new(), ..report };
        let ended = log.end(&report, view);
        view.exit_after(&report, || ended)
    }
}

fn unwritten(error: io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the run: {error}"))
}

fn halt(error: io::Error) -> Halt {
    Halt::Fault(unwritten(error).into())
}

struct Log<W> {
    out: W,
    is_json: bool,
    restarts: bool,
    steps: u64,
    /// The steps before the last restart.
    run_start: u64,
}

impl<W: Write> Log<W> {
    /// The seed is out before the first step, in case the run is killed.
    fn begin(&mut self, seed: u64) -> io::Result<()> {
        match (self.is_json, self.restarts) {
            (false, _) => writeln!(self.out, "-- seed {seed}")?,
            (true, false) => write!(self.out, r#"{{"seed":{seed},"trace":["#)?,
            (true, true) => write!(self.out, r#"{{"seed":{seed},"runs":[["#)?,
        }
        self.out.flush()
    }

    fn end(&mut self, report: &Report, view: &View) -> io::Result<()> {
        let is_dead_end = report.walk_end == Some(WalkEnd::DeadEnd);
        if self.is_json {
            let (close, steps) = (if self.restarts { "]]" } else { "]" }, self.steps);
            let rest = serde_json::to_string(&json::Object::new(report, view))?;
            let comma = if rest == "{}" { "" } else { "," };
            writeln!(
                self.out,
                r#"{close},"length":{steps},"dead_end":{is_dead_end}{comma}{}"#,
                &rest[1..]
            )?;
        } else {
            let why = match report.outcome {
                _ if is_dead_end => ", to a state without successors",
                Outcome::Error => ", to an error",
                Outcome::Inconclusive(_) => ", to a limit",
                _ => "",
            };
            if is_dead_end || self.steps == self.run_start {
                write_traces(&mut self.out, &[trace(&[], is_dead_end)])?;
            }
            writeln!(self.out, "-- {}{why}", units::plural(self.steps, "step"))?;
        }
        self.out.flush()
    }
}

fn trace<'a>(labels: &'a [&'a str], ends_in_deadlock: bool) -> Trace<'a, &'a str> {
    Trace { labels, cycle: &[], ends_in_deadlock }
}

impl<W: Write> Watcher for Log<W> {
    /// In JSON, with a comma before it.
    type Label = Vec<u8>;

    fn label(&mut self, text: &str) -> Result<Vec<u8>, Halt> {
        let mut bytes = Vec::new();
        if self.is_json {
            bytes.push(b',');
            serde_json::to_writer(&mut bytes, text).map_err(|error| halt(error.into()))?;
        } else {
            write_traces(&mut bytes, &[trace(&[text], false)]).map_err(halt)?;
        }
        Ok(bytes)
    }

    #[inline]
    fn step(&mut self, label: &Vec<u8>) -> Result<(), Halt> {
        let skipped = usize::from(self.is_json && self.steps == self.run_start);
        self.steps += 1;
        self.out.write_all(&label[skipped..]).map_err(halt)
    }

    fn restarts(&mut self) -> Result<bool, Halt> {
        if self.restarts {
            self.run_start = self.steps;
            let between = if self.is_json { "],[" } else { "<deadlock>\n[]\n" };
            self.out.write_all(between.as_bytes()).map_err(halt)?;
        }
        Ok(self.restarts)
    }
}
