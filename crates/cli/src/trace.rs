//! The options of `trace`, and its result as text.

mod json;

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use karri::testing::follow::{Allowed, Change, Rejection, Repair, Repairs, Step};
use karri::testing::{TraceInput, Traced};
use karri::{Action, Diagnostic, Halt, Outcome, Report};

pub use self::json::{AllowedJson, Json};
use crate::directions::IoOptions;
use crate::monitor::Phase;
use crate::options::Subject;
use crate::run::Job;
use crate::{steps, units};

/// Of the labels that are allowed, and of the changes.
const SHOWN: usize = 12;

#[derive(Args)]
pub struct Trace {
    #[command(flatten)]
    pub subject: Subject,
    /// Sequences (.seq), a graph or a process with all its branches, or any other file as a log with
    /// one label a line; `-` reads standard input as the labels come
    trace: PathBuf,
    #[command(flatten)]
    io: IoOptions,
}

impl Trace {
    pub fn run(&self, job: &Job) -> Result<Report, Box<Report>> {
        let Job { loader, outputs, budget, monitor } = job;
        loader.check_outputs(&[&self.subject.model, &self.trace], *outputs)?;
        let input = if self.trace.as_os_str() == "-" {
            monitor.hide_progress();
            let is_live = !is_redirected_from_file(outputs.evidence)?;
            TraceInput::Stream { name: "standard input", reader: Box::new(io::stdin()), is_live }
        } else {
            TraceInput::Path(&self.trace)
        };
        let phase =
            if outputs.evidence.is_some() { Phase::SearchingIntoFiles } else { Phase::Searching };
        loader.trace(&self.subject.model, input, &self.io.io(), budget, *outputs, || {
            monitor.enter(phase)
        })
    }
}

/// Whether standard input is a regular file, which the evidence then must not replace.
fn is_redirected_from_file(evidence: Option<&Path>) -> Result<bool, Diagnostic> {
    let Ok(input) = rustix::fs::fstat(io::stdin()) else { return Ok(false) };
    let is_input = |path: &&Path| {
        rustix::fs::stat(*path)
            .is_ok_and(|it| (it.st_dev, it.st_ino) == (input.st_dev, input.st_ino))
    };
    let is_file = rustix::fs::FileType::from_raw_mode(input.st_mode).is_file();
    match evidence.filter(|_| is_file).filter(is_input) {
        Some(path) => Err(Diagnostic::error(format!("`{}` is the trace itself", path.display()))
            .help("name another file for the evidence")),
        None => Ok(is_file),
    }
}

pub fn write(out: &mut impl Write, outcome: &Outcome, traced: &Traced) -> io::Result<()> {
    let (sequences, steps) = traced.size.unwrap_or_default();
    let of_sequence =
        |number| if sequences > 1 { format!(" of sequence {number}") } else { String::new() };
    for (number, rejection) in &traced.rejections {
        let step = &rejection.step;
        writeln!(out, "invalid at {}: {}", place(step, &of_sequence(*number)), step.label)?;
        write_rejection(out, rejection)?;
    }
    if let Some((number, step)) = &traced.undecided {
        writeln!(out, "undecided at {}: {}", place(step, &of_sequence(*number)), step.label)?;
    }
    let (all, steps) = (units::plural(sequences, "sequence"), units::plural(steps, "step"));
    match outcome {
        Outcome::Holds if traced.size.is_none() => writeln!(out, "valid: all branches"),
        Outcome::Holds if sequences > 1 => writeln!(out, "valid: {all}, {steps}"),
        Outcome::Holds => writeln!(out, "valid: {steps}"),
        Outcome::Fails if sequences > 1 => writeln!(out, "invalid: {} of {all}", traced.invalid),
        Outcome::Inconclusive(_) => writeln!(out, "inconclusive after {steps}"),
        _ => Ok(()),
    }
}

fn place(step: &Step, sequence: &str) -> String {
    let line = step.line.map_or(String::new(), |line| format!(" (line {line})"));
    format!("step {}{sequence}{line}", step.number)
}

fn write_rejection(out: &mut impl Write, rejection: &Rejection) -> io::Result<()> {
    let (valid, shown) = (rejection.step.number - 1, rejection.before.len() as u64);
    if valid > 0 {
        let last =
            if shown < valid { format!(", of which the last {shown}") } else { String::new() };
        writeln!(out, "after {}{last}:", units::plural(valid, "valid step"))?;
        steps::write_steps(out, &rejection.before)?;
    }
    rejection.allowed.iter().try_for_each(|allowed| write_allowed(out, "", allowed))?;
    rejection.misfit.iter().try_for_each(|misfit| writeln!(out, "{misfit}"))?;
    match &rejection.repairs {
        Ok(repairs) => write_repairs(out, repairs),
        Err(Halt::Cut(limit)) => {
            writeln!(
                out,
                "a limit ({}) ended the search for a change",
                crate::json::limit_name(limit)
            )
        }
        Err(Halt::Fault(_)) => Ok(()),
    }
}

pub fn write_allowed(out: &mut impl Write, indent: &str, allowed: &Allowed) -> io::Result<()> {
    let list = |labels: &[String]| {
        units::labels(&some_of_each_gate(labels), labels.len().saturating_sub(SHOWN))
    };
    let mut parts = Vec::new();
    if !allowed.outputs.is_empty() {
        parts.push(list(&allowed.outputs));
    }
    if allowed.silence {
        parts.push("silence".into());
    }
    if !allowed.inputs.is_empty() {
        let noun = if allowed.inputs.len() == 1 { "input" } else { "inputs" };
        parts.push(format!("the {noun} {}", list(&allowed.inputs)));
    }
    if allowed.is_partial {
        parts.push("perhaps more, which a fault or a limit hides".into());
    }
    writeln!(out, "{indent}the model allows there: {}", parts.join("; "))
}

/// The shortest of each gate, so that no gate with many values crowds out the others.
fn some_of_each_gate(labels: &[String]) -> Vec<String> {
    if labels.len() <= SHOWN {
        return labels.to_vec();
    }
    let mut all: Vec<_> = labels.iter().map(|it| (Action::first_word(it), it.len(), it)).collect();
    all.sort_unstable();
    let gates = all.chunk_by(|left, right| left.0 == right.0);
    let mut shown: Vec<_> = gates.flat_map(|gate| gate.iter().take(SHOWN).enumerate()).collect();
    shown.sort_unstable();
    shown.truncate(SHOWN);
    shown.sort_unstable_by_key(|it| it.1);
    shown.into_iter().map(|it| it.1.2.clone()).collect()
}

fn write_repairs(out: &mut impl Write, repairs: &Repairs) -> io::Result<()> {
    let Repairs { found, first_step, last_step, is_partial } = repairs;
    let trace = last_step
        .map_or("the trace".into(), |last| format!("the trace so far, up to step {last},"));
    let from = if *first_step > 1 { format!(" from step {first_step} on") } else { String::new() };
    match found.len() {
        0 if *is_partial => {
            writeln!(out, "no single change{from} was found that makes {trace} valid")?
        }
        0 => writeln!(out, "no single change{from} makes {trace} valid")?,
        1 => writeln!(out, "this change{from} makes {trace} valid:")?,
        _ => writeln!(out, "each of these changes{from} makes {trace} valid:")?,
    }
    for (Repair { step, change }, more) in condensed(found).into_iter().take(SHOWN) {
        let (at, label) = (place(step, ""), &step.label);
        let more = match more {
            0 => String::new(),
            _ if *is_partial => " (or other values)".into(),
            _ => format!(" (or {})", units::plural(more, "other value")),
        };
        match change {
            Change::WrongValue(right) => {
                writeln!(out, "  wrong value: {at} should be `{right}`{more}, not `{label}`")
            }
            Change::WrongAction(right) => {
                writeln!(out, "  wrong action: {at} should be `{right}`{more}, not `{label}`")
            }
            Change::Missing(right) => {
                writeln!(out, "  missing: `{right}`{more} should come before {at}")
            }
            Change::Extra => writeln!(out, "  extra: {at}, `{label}`, should not be there"),
            Change::Swapped(next) => {
                writeln!(out, "  swapped: {at}, `{label}`, should come after `{next}`")
            }
        }?;
    }
    let more: usize = condensed(found).into_iter().skip(SHOWN).map(|it| 1 + it.1).sum();
    if more > 0 {
        writeln!(out, "  ... {more} more, which `--json` gives")?;
    }
    if *is_partial && !found.is_empty() {
        writeln!(out, "  perhaps others, as not all could be tried")?;
    }
    Ok(())
}

/// Each with how many follow it that differ only in their values.
fn condensed(repairs: &[Repair]) -> Vec<(&Repair, usize)> {
    let mut groups = Vec::<((u64, &str, Option<&str>), &Repair, usize)>::new();
    for repair in repairs {
        let (kind, label) = json::parts(&repair.change);
        let key = (repair.step.number, kind, label.map(Action::first_word));
        match groups.iter_mut().rev().take_while(|it| it.0.0 == key.0).find(|it| it.0 == key) {
            Some(group) => group.2 += 1,
            None => groups.push((key, repair, 0)),
        }
    }
    groups.into_iter().map(|(_, repair, more)| (repair, more)).collect()
}
