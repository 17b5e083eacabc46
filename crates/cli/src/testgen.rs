//! The options of `testgen`, and the view of the tests that it made.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{ArgGroup, Args};
use karri::testing::{Aim, Covered, Dialect, Generated, TestOutput, TestgenOptions};
use karri::{Outcome, Report};
use serde::Serialize;

use crate::directions::IoOptions;
use crate::options::Subject;
use crate::run::Job;
use crate::steps;
use crate::tour::Touring;
use crate::units::{self, parse_count, parse_positive, plural};
use crate::view::Topic;

#[derive(Args)]
#[command(group(ArgGroup::new("aim").required(true).args(["purpose", "cover", "tour"])))]
pub struct Testgen {
    #[command(flatten)]
    pub subject: Subject,
    /// Make a test that aims at this purpose: a graph of patterns, or any model
    #[arg(long, value_name = "FILE")]
    purpose: Option<PathBuf>,
    /// Use this process call of the purpose in place of its main behaviour
    #[arg(long, value_name = "CALL", requires = "purpose", conflicts_with = "cover")]
    purpose_root: Option<String>,
    /// Make the complete test graph, which holds every test for the purpose
    #[arg(long, requires = "purpose", conflicts_with = "cover")]
    #[arg(conflicts_with_all = ["no_loops", "prefer_sending", "effort"])]
    all: bool,
    /// Make a suite that covers every transition, with no purpose
    #[arg(long, conflicts_with_all = ["depth", "no_loops", "prefer_sending", "effort"])]
    cover: bool,
    /// Leave out of a cover the sends that an output may come before
    #[arg(long, requires = "cover", conflicts_with_all = ["purpose", "tour"])]
    no_races: bool,
    /// Test through queues, with at most N inputs under way
    #[arg(long, value_name = "N", value_parser = parse_positive)]
    queues: Option<NonZeroUsize>,
    /// Look no further than N events from the start
    #[arg(long, value_name = "N", value_parser = parse_count, requires = "purpose")]
    depth: Option<u64>,
    /// End as inconclusive where the test would loop
    #[arg(long, requires = "purpose")]
    no_loops: bool,
    /// Send wherever the test could also wait [default: wait, and so avoid races]
    #[arg(long, requires = "purpose")]
    prefer_sending: bool,
    /// Explore at most N states for the branches of a test, or `all`; past that, far branches are
    /// inconclusive [default: 500000]
    #[arg(long, value_name = "N", value_parser = parse_effort, requires = "purpose")]
    effort: Option<u64>,
    /// Write the tests to this file: a graph such as .aut, or TTCN; for a tour also .seq
    #[arg(long, short, value_name = "TEST")]
    output: Option<PathBuf>,
    #[command(flatten)]
    io: IoOptions,
    #[command(flatten)]
    touring: Touring,
}

fn parse_effort(text: &str) -> Result<u64, &'static str> {
    if text == "all" { Ok(u64::MAX) } else { parse_count(text) }
}

impl Testgen {
    pub fn run(&self, job: &Job) -> Result<Report, Box<Report>> {
        if self.touring.tour {
            let (model, output) = (&self.subject.model, self.output.as_deref());
            return self.touring.run(job, model, &self.io.io(), output);
        }
        let Job { loader, budget, outputs, .. } = job;
        let inputs: Vec<_> =
            [&*self.subject.model].into_iter().chain(self.purpose.as_deref()).collect();
        self.output.iter().try_for_each(|path| loader.check_test_output(&inputs, path))?;
        let mut model = job.open(&self.subject.model)?;
        let directions = loader.directions(&self.io.io(), &mut model)?;
        let root = self.purpose_root.as_deref();
        let purpose =
            self.purpose.as_ref().map(|path| loader.purpose(path, root, &mut model, budget));
        let purpose = purpose.transpose()?;
        let aim = match &purpose {
            Some(purpose) if self.all => Aim::CompleteGraph(purpose),
            Some(purpose) => Aim::Test(purpose),
            None => Aim::Cover,
        };
        let output =
            self.output.as_deref().map(|path| TestOutput { path, dialect: Dialect::Karri });
        if output.is_some() {
            job.monitor.enter(crate::monitor::Phase::SearchingIntoFiles);
        }
        Ok(model.testgen(aim, &directions, self.options(), output, budget, *outputs))
    }

    pub fn topic(&self) -> Topic {
        if self.purpose.is_some() || self.cover { Topic::Test } else { Topic::Other }
    }

    fn options(&self) -> TestgenOptions {
        TestgenOptions {
            queues: self.queues,
            depth: self.depth.map(|depth| u32::try_from(depth).unwrap_or(u32::MAX)),
            has_no_loops: self.no_loops,
            prefers_sending: self.prefer_sending,
            has_no_races: self.no_races,
            effort: self.effort.unwrap_or(TestgenOptions::default().effort),
        }
    }
}

/// Tells whether the report has a result of `testgen`.
pub fn write(out: &mut impl Write, report: &Report) -> io::Result<bool> {
    let explored = report.counts.map(units::counts).unwrap_or_default();
    let Some(generated) = &report.generated else {
        let is_unreachable = report.outcome == Outcome::Fails;
        if is_unreachable {
            writeln!(out, "no test: the purpose cannot be reached\nexplored {explored}")?;
        }
        return Ok(is_unreachable);
    };
    let Generated { states, transitions, races, .. } = *generated;
    let what = match generated.covered {
        Some(_) => plural(generated.suite.tests.len(), "test"),
        None if generated.is_complete_graph => "complete test graph".into(),
        None => "test case".into(),
    };
    writeln!(out, "{what}: {}, {}", plural(states, "state"), plural(transitions, "transition"))?;
    generated.covered.iter().try_for_each(|covered| write_covered(out, covered))?;
    if generated.is_abridged {
        let reason = "the exact test is too large, so far branches are inconclusive";
        writeln!(out, "abridged: {reason}; `--effort all` lifts the bound")?;
    }
    if races > 0 && !generated.is_complete_graph {
        let advice = "an output that comes first is inconclusive; `--queues N` avoids that";
        let other = generated.covered.map_or("", |_| ", and `--no-races` leaves them out");
        writeln!(out, "{} may race: {advice}{other}", plural(races, "send"))?;
    }
    writeln!(out, "explored {explored}")?;
    report.evidence.iter().try_for_each(|it| steps::write_remarked_path(out, "pass", "", it))?;
    Ok(true)
}

fn write_covered(out: &mut impl Write, covered: &Covered) -> io::Result<()> {
    let graph = if covered.is_determinised { "suspension automaton" } else { "model" };
    let (all, silences) =
        (plural(covered.transitions, "transition"), plural(covered.silences, "silence"));
    writeln!(out, "covers {} of the {graph}'s {all}, with {silences}", covered.taken)?;
    if covered.is_partial {
        let advice = "raise `--queues`, or leave it out";
        writeln!(out, "partial: the queues keep it from some transitions of the model; {advice}")?;
    }
    Ok(())
}

#[derive(Serialize)]
pub struct Json {
    tests: usize,
    test_states: u64,
    test_transitions: u64,
    races: u64,
    abridged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    covered: Option<CoveredJson>,
}

#[derive(Serialize)]
struct CoveredJson {
    graph: &'static str,
    transitions: u64,
    taken: u64,
    silences: u64,
    partial: bool,
}

impl Json {
    pub fn new(report: &Report) -> Option<Self> {
        let generated = report.generated.as_ref()?;
        Some(Json {
            tests: generated.suite.tests.len(),
            test_states: generated.states,
            test_transitions: generated.transitions,
            races: generated.races,
            abridged: generated.is_abridged,
            covered: generated.covered.map(
                |Covered { is_determinised, transitions, taken, silences, is_partial }| {
                    let graph = if is_determinised { "suspension automaton" } else { "model" };
                    CoveredJson { graph, transitions, taken, silences, partial: is_partial }
                },
            ),
        })
    }
}
