//! `test --against` without a program, and its result as text and as JSON.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::Path;

use karri::testing::Io;
use karri::testing::follow::{Flaw, Mistake, Move, Validation, Verdict};
use karri::{Outcome, Report};
use serde::Serialize;

use crate::run::Job;
use crate::trace::{AllowedJson, write_allowed};
use crate::{steps, units};

/// Of the wrong branches.
const SHOWN: usize = 10;

pub fn run(
    job: &Job,
    [test, model]: [&Path; 2],
    io: &Io,
    queues: Option<NonZeroUsize>,
) -> Result<Report, Box<Report>> {
    let open = || job.loader.open_test_and_model(test, model, io, job.budget);
    let (test, model, directions) = job.prepare(&[test, model], open)?;
    Ok(model.validate(&test.suite, &directions, queues, job.budget, job.outputs))
}

pub fn write(out: &mut impl Write, outcome: &Outcome, validation: &Validation) -> io::Result<()> {
    let Validation { tests, nodes, branches, flaws, flaw_count, uncontrollable, halt } = validation;
    for flaw in flaws.iter().take(SHOWN) {
        let name = if *tests > 1 { format!(" in `{}`", flaw.test) } else { String::new() };
        writeln!(out, "wrong{name}: {}", explanation(flaw))?;
        steps::write_steps(out, &texts(&flaw.path))?;
        write_allowed(out, "  ", &flaw.allowed)?;
        if let Mistake::AcceptsWhatIsRefused { then, .. } = &flaw.mistake
            && !then.is_empty()
        {
            writeln!(out, "  that verdict comes after:")?;
            steps::write_steps(out, &texts(then))?;
        }
    }
    if let Some((count, path)) = uncontrollable {
        let (count, steps) = (units::plural(count, "node"), units::plural(path.len(), "step"));
        writeln!(
            out,
            "not controllable: a send is one of several choices at {count}, first after {steps}"
        )?;
    }
    if let Some((_, path)) = halt.as_ref().filter(|halt| halt.0.blames_state()) {
        writeln!(out, "undecided after {}", units::plural(path.len(), "step"))?;
        steps::write_steps(out, &texts(path))?;
    }
    let size = [(tests, "test"), (nodes, "node"), (branches, "edge")]
        .map(|it| units::plural(it.0, it.1))
        .join(", ");
    let more = if halt.is_some() { " or more" } else { "" };
    match outcome {
        Outcome::Holds => writeln!(out, "valid: {size}"),
        Outcome::Fails => {
            writeln!(out, "invalid: {}{more} in {size}", units::plural(flaw_count, "mistake"))
        }
        Outcome::Inconclusive(_) => writeln!(out, "inconclusive after {size}"),
        _ => Ok(()),
    }
}

fn texts(moves: &[Move]) -> Vec<String> {
    let text = |made: &Move| match made {
        Move::Send(label) => format!("send {label}"),
        Move::Receive(label) => format!("receive {label}"),
        Move::Silence => "silence".into(),
        Move::Otherwise => "otherwise".into(),
    };
    moves.iter().map(text).collect()
}

fn explanation(flaw: &Flaw) -> String {
    let last = match flaw.path.last() {
        None => return "it fails before any step".into(),
        Some(Move::Send(label) | Move::Receive(label)) => format!("`{label}`"),
        Some(Move::Silence) => "silence".into(),
        Some(Move::Otherwise) => "any other output".into(),
    };
    let is_send = matches!(flaw.path.last(), Some(Move::Send(_)));
    match &flaw.mistake {
        Mistake::FailsWhatIsAllowed { is_listed: true } => {
            format!("it fails on {last}, which the model allows")
        }
        Mistake::FailsWhatIsAllowed { .. } => {
            format!("it has no branch for {last}, so it fails on what the model allows")
        }
        Mistake::AcceptsWhatIsRefused { verdict, .. } => {
            let verb = if *verdict == Verdict::Pass { "passes" } else { "is inconclusive" };
            format!("it {verb} after {last}, which the model does not allow")
        }
        Mistake::UnspecifiedSend => format!("it sends {last}, which the model does not specify"),
        Mistake::Race => format!("it sends {last} at once, but the model may give an output first"),
        Mistake::Overflow => format!("it sends {last} while the queue may be full"),
        Mistake::WrongDirection if is_send => format!("it sends {last}, which is an output"),
        Mistake::WrongDirection => format!("it receives {last}, which is an input"),
    }
}

#[derive(Serialize)]
pub struct Json<'a> {
    checked: Size,
    mistake_count: usize,
    mistakes: Vec<FlawJson<'a>>,
    uncontrollable_nodes: usize,
}

#[derive(Serialize)]
struct Size {
    tests: usize,
    nodes: usize,
    edges: usize,
}

#[derive(Serialize)]
struct FlawJson<'a> {
    test: &'a str,
    kind: &'static str,
    message: String,
    path: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    then: Vec<String>,
    allowed: AllowedJson<'a>,
}

impl<'a> Json<'a> {
    pub fn new(validation: &'a Validation) -> Self {
        let flaw = |flaw: &'a Flaw| {
            let (kind, then) = match &flaw.mistake {
                Mistake::FailsWhatIsAllowed { .. } => ("wrong-fail", &[][..]),
                Mistake::AcceptsWhatIsRefused { then, verdict: Verdict::Pass } => {
                    ("wrong-pass", &then[..])
                }
                Mistake::AcceptsWhatIsRefused { then, .. } => ("wrong-inconclusive", &then[..]),
                Mistake::UnspecifiedSend => ("unspecified-send", &[][..]),
                Mistake::Race => ("race", &[][..]),
                Mistake::Overflow => ("overflow", &[][..]),
                Mistake::WrongDirection => ("wrong-direction", &[][..]),
            };
            let (message, allowed) = (explanation(flaw), AllowedJson::new(&flaw.allowed));
            FlawJson {
                test: &flaw.test,
                kind,
                message,
                path: texts(&flaw.path),
                then: texts(then),
                allowed,
            }
        };
        Json {
            checked: Size {
                tests: validation.tests,
                nodes: validation.nodes,
                edges: validation.branches,
            },
            mistake_count: validation.flaw_count,
            mistakes: validation.flaws.iter().map(flaw).collect(),
            uncontrollable_nodes: validation.uncontrollable.as_ref().map_or(0, |it| it.0),
        }
    }
}
