//! A report as text, and as an exit status. Results go to standard output, the rest to standard
//! error.

use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::Duration;

use karri::explore::MAX_NUMBERED_STATES;
use karri::{Compared, End, Engine, Gap, Limit, Outcome, Report};

use crate::printer::Kept;
use crate::{events, json, steps, text, units};

pub const BAD_INPUT: i32 = 2;

/// Whether standard error is a terminal that understands escape codes.
pub fn is_on_terminal() -> bool {
    io::stderr().is_terminal() && std::env::var_os("TERM").is_none_or(|name| name != "dumb")
}

pub fn has_colour() -> bool {
    is_on_terminal() && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
}

/// What a command looks for, where its report does not say.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Topic {
    #[default]
    Other,
    /// `info`, with the list of labels.
    Labels,
    Deadlock,
    Livelock,
    Sequence,
    /// All that match.
    Sequences,
    /// Tests for a purpose or a cover.
    Test,
    /// What a program prints, and nothing else.
    Output,
}

/// How to show a report, and the limits that its messages name.
#[derive(Clone, Default)]
pub struct View {
    pub json: bool,
    pub quiet: bool,
    pub topic: Topic,
    /// Set if a program's output goes into the JSON object.
    pub kept: Option<Kept>,
    pub max_states: u64,
    pub max_memory: u64,
    pub timeout: Duration,
    /// Set for one of CADP's commands, which has its own output and statuses.
    pub tool: Option<&'static str>,
}

pub fn status(outcome: &Outcome) -> i32 {
    match outcome {
        Outcome::Done | Outcome::Holds => 0,
        Outcome::Fails => 1,
        Outcome::Error => BAD_INPUT,
        Outcome::Inconclusive(_) => 3,
    }
}

impl View {
    pub fn exit_with(&self, report: &Report) -> ! {
        if let Some(tool) = self.tool {
            crate::cadp::conclude(tool, self, report, "");
        }
        if events::are_on() {
            self.end(report, || events::tell_report(report, self, true));
        }
        self.end(report, || self.print_result(report))
    }

    /// As [`Self::exit_with`], with another way to print the result.
    pub fn exit_after(&self, report: &Report, print: impl FnOnce() -> io::Result<()>) -> ! {
        self.end(report, || print().and_then(|()| events::tell_report(report, self, false)))
    }

    fn end(&self, report: &Report, print: impl FnOnce() -> io::Result<()>) -> ! {
        // With standard error gone, there is nobody to tell.
        let _ = self.explain(report, &mut BufWriter::new(io::stderr().lock()));
        std::process::exit(match print() {
            // A reader that has seen enough changes no verdict.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                let _ = writeln!(io::stderr(), "error: cannot write the result: {error}");
                BAD_INPUT
            }
            _ => status(&report.outcome),
        })
    }

    pub fn print_result(&self, report: &Report) -> io::Result<()> {
        let out = &mut BufWriter::new(io::stdout().lock());
        if self.json {
            serde_json::to_writer(&mut *out, &json::Object::new(report, self))?;
            writeln!(out)?;
            return out.flush();
        }
        text::write_result(out, report, self.topic)?;
        out.flush()
    }

    pub fn explain(&self, report: &Report, out: &mut impl Write) -> io::Result<()> {
        let shown = report.diagnostics.iter().filter(|each| each.is_error() || !self.quiet);
        for diagnostic in shown {
            writeln!(out, "{}\n", diagnostic.render(&report.sources, has_colour()))?;
        }
        if let Some(split) = report.split.as_ref().filter(|_| !(self.quiet || self.json)) {
            crate::directions::write_note(out, split)?;
        }
        if !self.json {
            write_ways_to_halts(out, report)?;
        }
        let late_limit = match &report.compared {
            Some(Compared { reason: Some(Err(limit)), .. }) => Some(limit),
            _ => report.results.iter().find_map(|verdict| verdict.evidence.as_ref().err()),
        };
        if let Some(limit) = late_limit.map(json::limit_name) {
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
        let mut outcomes = report.results.iter().map(|it| &it.outcome).chain([&report.outcome]);
        if let Some(Outcome::Inconclusive(limit)) =
            outcomes.find(|outcome| matches!(outcome, Outcome::Inconclusive(_)))
        {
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
        let sought = text::noun(self.topic);
        match limit {
            _ if report.gap == Some(Gap::Depth) => format!(
                "no {sought} within the depth, but the model goes deeper; no verdict. \
                 Raise `--depth`."
            ),
            _ if report.gap == Some(Gap::Bitstate) => format!(
                "no {sought} was found, but a bit-state search may overlook states; no verdict. \
                 Only a search without `--bitstate` proves that there is none."
            ),
            _ if report.gap == Some(Gap::Test) => {
                "no test failed, but not all reached their purpose; no verdict.".into()
            }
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

/// Several formulas may meet the same error, whose trace is shown once.
fn write_ways_to_halts(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let model = report.compared.as_ref().and_then(|it| Some(&it.names[it.halted?.index()]));
    let is_one_of_several = report.results.len() > 1;
    let own = report.evidence.iter().map(|evidence| (model, evidence));
    let of_formulas = (report.results.iter())
        .filter_map(|it| Some((Some(&it.name).filter(|_| is_one_of_several), it.path()?)));
    let mut ways: Vec<_> = own.chain(of_formulas).filter(|way| way.1.end == End::Halt).collect();
    ways.dedup_by_key(|way| &way.1.trace);
    ways.into_iter().try_for_each(|(name, evidence)| {
        let place = name.map_or(String::new(), |name| format!(" to {}", units::one_line(name)));
        steps::write_trace(out, &format!("this happens{place}"), "", evidence)
    })
}
