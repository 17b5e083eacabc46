//! A report as text, and as an exit status. Results go to standard output, the rest to standard
//! error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::Duration;

use karri::explore::MAX_NUMBERED_STATES;
use karri::{Compared, Engine, Limit, Outcome, Report};

use crate::{json, text, units};

pub const BAD_INPUT: i32 = 2;

/// Whether standard error is a terminal that understands escape codes.
pub fn is_on_terminal() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

/// How to show a report, and the limits that its messages name.
#[derive(Clone, Default)]
pub struct View {
    pub json: bool,
    pub quiet: bool,
    pub lists_labels: bool,
    pub max_states: u64,
    pub max_memory: u64,
    pub timeout: Duration,
}

impl View {
    pub fn exit_with(&self, report: &Report) -> ! {
        // With standard error gone, there is nobody to tell.
        let _ = self.explain(report, &mut BufWriter::new(io::stderr().lock()));
        let status = match report.outcome {
            Outcome::Done | Outcome::Holds => 0,
            Outcome::Fails => 1,
            Outcome::Error => BAD_INPUT,
            Outcome::Inconclusive(_) => 3,
        };
        std::process::exit(match self.print_result(report) {
            // A reader that has seen enough changes no verdict.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let _ = writeln!(io::stderr(), "error: cannot write the result: {error}");
                BAD_INPUT
            }
            _ => status,
        })
    }

    pub fn print_result(&self, report: &Report) -> io::Result<()> {
        let out = &mut BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer(&mut *out, &json::Object::new(report, self.lists_labels))?;
            writeln!(out)?;
            return out.flush();
        }
        text::write_result(out, report, self.lists_labels)?;
        out.flush()
    }

    fn explain(&self, report: &Report, out: &mut impl Write) -> io::Result<()> {
        let colour =
            is_on_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let shown = report.diagnostics.iter().filter(|each| each.is_error() || !self.quiet);
        for diagnostic in shown {
            writeln!(out, "{}\n", diagnostic.render(&report.sources, colour))?;
        }
        if let Some(trace) = &report.trace
            && report.outcome != Outcome::Fails
            && !self.json
        {
            let halted =
                report.compared.as_ref().and_then(|it| Some(&it.names[it.halted?.index()]));
            let place = halted.map_or(String::new(), |name| format!(" to {name}"));
            text::write_trace(out, &format!("this happens{place}"), trace)?;
        }
        if let Some(Compared { reason: Some(Err(limit)), .. }) = &report.compared {
            let limit = json::limit_name(limit);
            writeln!(
                out,
                "note: the verdict stands, but a limit ({limit}) came before its reason"
            )?;
        }
        if let Some(Engine::Interpreter(reason)) = &report.engine
            && !(self.quiet || self.json)
        {
            writeln!(out, "note: the interpreter ran this, which is slower: {reason}")?;
        }
        if let Outcome::Inconclusive(limit) = &report.outcome {
            writeln!(out, "{}", self.limit_message(limit, report))?;
        }
        out.flush()
    }

    fn limit_message(&self, limit: &Limit, report: &Report) -> String {
        let states = report.counts.map(|counts| counts.states);
        let after =
            states.map_or(String::new(), |n| format!(" after {}", units::plural(n, "state")));
        let shrink = if states.is_some() && report.engine.is_some() {
            ", or make the model's data or ranges smaller"
        } else {
            ""
        };
        match limit {
            Limit::States if self.max_states > MAX_NUMBERED_STATES => format!(
                "stopped at {MAX_NUMBERED_STATES} states, the most that a graph can number. \
                 Count with `generate` and no `-o`{shrink}."
            ),
            Limit::States => format!(
                "stopped at the limit of {}; no verdict. Raise `--max-states`{shrink}.",
                units::plural(self.max_states, "state")
            ),
            Limit::Memory => format!(
                "stopped{after}: going on needs more memory than the {} limit or the system \
                 allows; no verdict. Raise `--max-memory`{shrink}.",
                units::bytes(self.max_memory)
            ),
            Limit::Time => format!(
                "stopped at the {} time limit{after}; no verdict. Raise `--timeout`{shrink}.",
                humantime::format_duration(self.timeout)
            ),
            Limit::Interrupt => format!("interrupted{after}; no verdict."),
            Limit::Step(_) => format!("stopped at this limit{after}; no verdict."),
        }
    }
}
