//! The options of `testgen --tour`, and the view of a tour.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use clap::Args;
use karri::Report;
use karri::testing::{Checks, Io, NamedStates, Objective, TourOptions, Toured};
use serde::Serialize;

use crate::monitor::Phase;
use crate::run::Job;
use crate::units::{self, parse_count, plural};

/// Of a longer trace to a state, only the last steps are shown.
const SHOWN_STEPS: usize = 12;
/// What only a purpose or a cover takes.
const OTHERS: [&str; 9] = [
    "purpose",
    "purpose_root",
    "all",
    "cover",
    "queues",
    "depth",
    "no_loops",
    "prefer_sending",
    "effort",
];

#[derive(Args)]
#[group(id = "touring", conflicts_with_all = OTHERS)]
#[command(next_help_heading = "Tours")]
pub struct Touring {
    /// Make a shortest tour of all transitions: the fewest resets, then the fewest steps
    #[arg(long)]
    pub tour: bool,
    /// Return to the initial state at the end
    #[arg(long, requires = "tour")]
    closed: bool,
    /// Count a reset as N steps, and make the sum least
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "tour")]
    reset_cost: Option<u64>,
    /// Follow each transition by a unique event sequence of its target, and name the states that
    /// have none
    #[arg(long, requires = "tour")]
    check_states: bool,
    /// Look at N transitions in each pass of the search for those sequences [default: 16M, and 4
    /// for each transition]
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "check_states")]
    check_effort: Option<u64>,
    /// Refuse to write a tour of more steps [default: 250M]
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "tour")]
    max_steps: Option<u64>,
}

impl Touring {
    pub fn run(
        &self,
        job: &Job,
        model: &Path,
        io: &Io,
        output: Option<&Path>,
    ) -> Result<Report, Box<Report>> {
        output.iter().try_for_each(|path| job.loader.check_tour_output(model, path))?;
        let mut model = job.open(model)?;
        let directions = job.loader.directions(io, &mut model)?;
        if output.is_some() {
            job.monitor.enter(Phase::SearchingIntoFiles);
        }
        let options = TourOptions {
            objective: Objective { closed: self.closed, reset_cost: self.reset_cost },
            checks_states: self.check_states,
            effort: self.check_effort,
            max_steps: self.max_steps.unwrap_or(TourOptions::default().max_steps),
        };
        Ok(model.tour(options, &directions, output, job.budget, job.outputs))
    }
}

pub fn write(out: &mut impl Write, tour: &Toured, report: &Report) -> io::Result<()> {
    let (steps, sequences) = (plural(tour.steps, "step"), plural(tour.sequences, "sequence"));
    let end = if tour.resets == tour.sequences { ", closed by a reset" } else { "" };
    writeln!(out, "tour: {steps} in {sequences}{end}")?;
    writeln!(out, "covers {}", report.counts.map(units::counts).unwrap_or_default())?;
    tour.checks.iter().try_for_each(|checks| write_checks(out, checks))
}

fn write_checks(out: &mut impl Write, checks: &Checks) -> io::Result<()> {
    let Checks { shortest, longer, longest, lacking, undecided, effort } = checks;
    if shortest + longer > 0 {
        let (states, labels) = (plural(shortest + longer, "state"), plural(longest, "label"));
        writeln!(out, "unique event sequences: for {states}, of at most {labels}")?;
    }
    if *longer > 0 {
        writeln!(out, "  {longer} of them are not known to be shortest")?;
    }
    write_states(out, "no unique event sequence", lacking)?;
    write_states(out, &format!("undecided within `--check-effort {effort}`"), undecided)
}

fn write_states(out: &mut impl Write, what: &str, states: &NamedStates) -> io::Result<()> {
    if !states.numbers.is_empty() {
        writeln!(out, "{what}: {}", plural(states.numbers.len(), "state"))?;
    }
    for (number, trace) in states.numbers.iter().zip(&states.traces) {
        let (hidden, last) = trace.split_at(trace.len().saturating_sub(SHOWN_STEPS));
        let (before, last) = (plural(hidden.len(), "step"), units::labels(last, 0));
        match trace.len() {
            0 => writeln!(out, "  state {number}, the initial one")?,
            1..=SHOWN_STEPS => writeln!(out, "  state {number}, after {last}")?,
            _ => writeln!(out, "  state {number}, after {before} and {last}")?,
        }
    }
    match states.numbers.len() - states.traces.len() {
        0 => Ok(()),
        more => writeln!(out, "  and {more} more, which `--json` gives"),
    }
}

#[derive(Serialize)]
pub struct Json<'a> {
    steps: u64,
    sequences: u64,
    resets: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    unique_sequences: Option<ChecksJson<'a>>,
}

#[derive(Serialize)]
struct ChecksJson<'a> {
    shortest: u64,
    longer: u64,
    longest: u32,
    effort: u64,
    none: StatesJson<'a>,
    undecided: StatesJson<'a>,
}

#[derive(Serialize)]
struct StatesJson<'a> {
    states: &'a [u32],
    traces: Vec<Vec<&'a str>>,
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Option<Self> {
        let &Toured { steps, sequences, resets, ref checks } = report.tour.as_deref()?;
        let texts = |trace: &'a Vec<Arc<str>>| trace.iter().map(|label| &**label).collect();
        let states = |it: &'a NamedStates| StatesJson {
            states: &it.numbers,
            traces: it.traces.iter().map(texts).collect(),
        };
        let unique_sequences = checks.as_ref().map(|checks| {
            let Checks { shortest, longer, longest, effort, .. } = *checks;
            let (none, undecided) = (states(&checks.lacking), states(&checks.undecided));
            ChecksJson { shortest, longer, longest, effort, none, undecided }
        });
        Some(Json { steps, sequences, resets, unique_sequences })
    }
}
