//! The simulator in a terminal, or scripted from standard input.
//!
//! `input` gives lines, and `dialogue` runs each on the library's simulation, by `commands`, `picking`,
//! `listing` and `files`. `reply` has the answer as data, and `text` prints it.
//! `channel` holds the same dialogue with the workbench, and adds the `news` that its page needs.

mod channel;
mod commands;
mod dialogue;
mod files;
mod input;
mod listing;
mod news;
mod picking;
pub mod reply;
mod text;

use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use karri::simulation::Simulation;
use karri::{Limit, Outcome, Report};
use serde_json::{Value, json};

use self::dialogue::Dialogue;
use self::input::{Input, Line};
use self::reply::Reply;
use crate::run::Job;
use crate::view::{BAD_INPUT, View};
use crate::{json, machine};

#[derive(Args, Default)]
pub struct Terminal {
    /// Go on with a simulation that `save` wrote
    #[arg(long, value_name = "FILE", group = "mode")]
    resume: Option<PathBuf>,
    /// Answer the workbench, one JSON text a line
    #[arg(long, group = "mode", hide = true)]
    channel: bool,
}

/// Where answers go, and what they add up to.
struct Output<'a> {
    view: &'a View,
    /// With `--json`, one for each command.
    answers: Vec<Value>,
    /// The worst so far.
    outcome: Outcome,
}

impl Terminal {
    /// It prints as it goes, and ends the process itself.
    pub fn run(
        &self,
        job: &Job,
        model: &Path,
        seed: u64,
        view: &View,
    ) -> Result<Report, Box<Report>> {
        let simulation = job.open(model).and_then(|model| model.simulate(seed, job.budget));
        if self.channel {
            job.monitor.finish(Report::default());
            let served = channel::serve(simulation, seed, job, view);
            std::process::exit(if served.is_ok() { 0 } else { BAD_INPUT })
        }
        let simulation = simulation?;
        job.monitor.finish(Report::default());
        let mut output = Output { view, answers: Vec::new(), outcome: Outcome::Done };
        let outcome = self.converse(job, (simulation, seed), &mut output).unwrap_or_else(|error| {
            // A reader that has seen enough changes nothing.
            if error.kind() == io::ErrorKind::BrokenPipe {
                return output.outcome;
            }
            let _ = writeln!(io::stderr(), "error: cannot go on with the simulation: {error}");
            Outcome::Error
        });
        std::process::exit(match outcome {
            Outcome::Inconclusive(_) => 3,
            Outcome::Error => BAD_INPUT,
            _ => 0,
        })
    }

    fn converse(
        &self,
        job: &Job,
        (simulation, seed): (Simulation, u64),
        output: &mut Output,
    ) -> io::Result<Outcome> {
        let (view, sources) = (output.view, simulation.sources().clone());
        let mut input = Input::new(view.json);
        machine::end_on_signals(input.is_waiting());
        let is_typed = input.is_typed();
        output.explain(&simulation.report())?;
        let mut dialogue = Dialogue::new(simulation, &sources, seed, job, view);
        if is_typed && !view.quiet {
            writeln!(io::stdout(), "Type the number of a move, or `help`.")?;
        }
        output.answer(None, dialogue.start(self.resume.as_deref()))?;
        if self.resume.is_some() && output.outcome != Outcome::Done {
            return output.finish(&dialogue, seed);
        }
        // A limit ends a script, and in a terminal only the command that meets it.
        while !dialogue.has_quit && (is_typed || !output.is_cut_short()) {
            let line = match input.next(&dialogue.prompt(), dialogue.words())? {
                Line::Text(line) => line,
                Line::Cancelled => {
                    dialogue.cancel();
                    continue;
                }
                Line::End => break,
            };
            let Some(line) = dialogue.meaning(&line, is_typed) else { continue };
            if is_typed {
                dialogue.renew_budget();
            } else if !view.json {
                writeln!(io::stdout(), "> {}", crate::replay::plain(line))?;
            }
            output.answer(Some(line), dialogue.run(line))?;
        }
        if is_typed {
            output.outcome = Outcome::Done;
        }
        if let Some(path) = job.outputs.evidence.filter(|_| !output.is_cut_short()) {
            output.answer(None, dialogue.write_evidence(path))?;
        }
        output.finish(&dialogue, seed)
    }
}

impl Output<'_> {
    fn is_cut_short(&self) -> bool {
        matches!(self.outcome, Outcome::Inconclusive(_))
    }

    fn explain(&self, report: &Report) -> io::Result<()> {
        let mut report = Report { outcome: Outcome::Done, engine: None, ..report.clone() };
        report.diagnostics.iter_mut().for_each(|it| it.message = crate::replay::plain(&it.message));
        self.view.explain(&report, &mut BufWriter::new(io::stderr().lock()))
    }

    fn answer(&mut self, command: Option<&str>, reply: Reply) -> io::Result<()> {
        match &reply.report.outcome {
            Outcome::Done | Outcome::Holds => {}
            Outcome::Error | Outcome::Fails | Outcome::Inconclusive(Limit::Step(_)) => {
                self.outcome = Outcome::Error;
            }
            Outcome::Inconclusive(_) => self.outcome = reply.report.outcome.clone(),
        }
        if self.view.json {
            let mut answer = as_json(&reply, self.view);
            extend(&mut answer, json!({ "command": command }));
            self.answers.push(answer);
        } else {
            let mut out = BufWriter::new(io::stdout().lock());
            text::write(&mut out, &reply, self.view.topic).and_then(|()| out.flush())?;
        }
        self.explain(&reply.report)
    }

    fn finish(&mut self, dialogue: &Dialogue, seed: u64) -> io::Result<Outcome> {
        if self.view.json {
            let report = Report { outcome: self.outcome.clone(), ..dialogue.simulation.report() };
            let mut object = json!(json::Object::new(&report, self.view));
            let errors = self.answers.iter().filter_map(|answer| answer["errors"].as_array());
            let (errors, node) =
                (json!(errors.flatten().collect::<Vec<_>>()), dialogue.simulation.here().id);
            extend(&mut object, json!({ "seed": seed, "node": node, "errors": errors }));
            object["commands"] = std::mem::take(&mut self.answers).into();
            let mut out = BufWriter::new(io::stdout().lock());
            writeln!(out, "{object}").and_then(|()| out.flush())?;
        }
        Ok(self.outcome.clone())
    }
}

fn as_json(reply: &Reply, view: &View) -> Value {
    let mut object = json!(json::Object::new(&reply.report, view));
    extend(&mut object, json!(reply));
    object
}

fn extend(object: &mut Value, more: Value) {
    if let (Value::Object(object), Value::Object(more)) = (object, more) {
        object.extend(more);
    }
}
