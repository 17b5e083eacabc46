//! The runs of tests on a program, as text and as JSON.

use std::io::{self, Write};

use karri::Report;
use karri::testing::{Exercise, Reason, Run, Step, Tested, Verdict, printable};
use serde::Serialize;

use crate::units::plural;

/// How many failures are shown with their steps, and how many runs of a kind at all.
const MOST_TOLD: usize = 3;
const MOST_LISTED: usize = 20;
const MOST_UNSEEN: usize = 8;
const LAST_STEPS: usize = 12;
const LAST_ERRORS: usize = 10;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Some(tested) = &report.tested else { return Ok(()) };
    for (verdict, word) in [(Verdict::Fail, "fail"), (Verdict::Inconclusive, "inconclusive")] {
        let runs = tested.runs.iter().filter(|run| run.verdict() == Some(verdict));
        for (index, run) in runs.take(MOST_LISTED).enumerate() {
            let (name, length) = (printable(&run.name), plural(run.length, "step"));
            writeln!(out, "{word}: {name}, after {length}: {}", run.message())?;
            if verdict == Verdict::Fail && index < MOST_TOLD {
                write_failure(out, run)?;
            }
        }
        if let more @ 1.. = tested.count(Some(verdict)).saturating_sub(MOST_LISTED) {
            writeln!(out, "{word}: {more} more, which `--json` and `--junit` give")?;
        }
    }
    let raced = tested.runs.iter().find(|run| run.reason == Reason::Raced);
    raced.and_then(Run::hint).iter().try_for_each(|hint| writeln!(out, "hint: {hint}"))?;
    if tested.runs.iter().any(|run| run.verdict().is_some() || run.length > 0) {
        write_exercise(out, tested)?;
        write_summary(out, tested)?;
    }
    Ok(())
}

/// The program chooses its outputs, so a suite can pass with much of it left out.
fn write_exercise(out: &mut impl Write, tested: &Tested) -> io::Result<()> {
    let is_decided = tested.first_failure().is_none() && tested.count(None) == 0;
    let exercise = tested.exercise.as_ref().filter(|it| is_decided && it.reached < it.states);
    let Some(Exercise { states, reached, unseen }) = exercise else { return Ok(()) };
    write!(out, "reached {reached} of the tests' {states} states")?;
    let named = unseen.iter().take(MOST_UNSEEN).map(|label| format!("`{}`", printable(label)));
    let more = (unseen.len() > MOST_UNSEEN).then(|| format!("{} more", unseen.len() - MOST_UNSEEN));
    if !unseen.is_empty() {
        write!(out, "; never seen: {}", named.chain(more).collect::<Vec<_>>().join(", "))?;
    }
    writeln!(out)
}

fn write_failure(out: &mut impl Write, run: &Run) -> io::Result<()> {
    run.last_steps(LAST_STEPS).iter().try_for_each(|line| writeln!(out, "  {line}"))?;
    run.hint().iter().try_for_each(|hint| writeln!(out, "  hint: {hint}"))?;
    let errors: Vec<_> = run.remains.errors.lines().collect();
    if !errors.is_empty() {
        writeln!(out, "  its standard error ends:")?;
    }
    let last = &errors[errors.len().saturating_sub(LAST_ERRORS)..];
    last.iter().try_for_each(|line| writeln!(out, "    {}", printable(line)))
}

fn write_summary(out: &mut impl Write, tested: &Tested) -> io::Result<()> {
    let words = [
        (Some(Verdict::Pass), "passed"),
        (Some(Verdict::Fail), "failed"),
        (Some(Verdict::Inconclusive), "inconclusive"),
        (None, "not finished"),
    ];
    let counts = words.map(|(verdict, word)| (tested.count(verdict), word));
    let counts = counts.iter().filter(|it| it.0 > 0).map(|(count, word)| format!("{count} {word}"));
    let what = match tested.seed {
        Some(seed) => format!("{} from seed {seed}", plural(tested.runs.len(), "run")),
        None => plural(tested.runs.len(), "test"),
    };
    let steps = plural(tested.runs.iter().map(|run| run.length).sum::<u64>(), "step");
    writeln!(out, "{what}, {steps}: {}", counts.collect::<Vec<_>>().join(", "))
}

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    passed: usize,
    failed: usize,
    inconclusive: usize,
    #[serde(flatten)]
    exercise: Option<JsonExercise<'a>>,
    runs: Vec<JsonRun<'a>>,
}

#[derive(Serialize)]
struct JsonExercise<'a> {
    test_states: usize,
    reached: usize,
    unseen: &'a [String],
}

#[derive(Serialize)]
struct JsonRun<'a> {
    name: &'a str,
    /// Null if it was not finished.
    verdict: Option<&'static str>,
    length: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    seed: Option<u64>,
    #[serde(flatten)]
    details: Option<Details<'a>>,
}

/// Of a run that did not pass.
#[derive(Serialize)]
struct Details<'a> {
    message: String,
    trace: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hint: Option<String>,
    stderr: &'a str,
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Option<Self> {
        let tested = report.tested.as_ref()?;
        let [passed, failed, inconclusive] =
            [Verdict::Pass, Verdict::Fail, Verdict::Inconclusive].map(|it| tested.count(Some(it)));
        let runs = tested.runs.iter().map(JsonRun::new).collect();
        let exercise = tested.exercise.as_ref().map(|it| JsonExercise {
            test_states: it.states,
            reached: it.reached,
            unseen: &it.unseen,
        });
        Some(Json { seed: tested.seed, passed, failed, inconclusive, exercise, runs })
    }
}

impl<'a> JsonRun<'a> {
    fn new(run: &'a Run) -> Self {
        let verdict = run.verdict().map(|verdict| match verdict {
            Verdict::Pass => "pass",
            Verdict::Inconclusive => "inconclusive",
            Verdict::Fail => "fail",
        });
        let details = (run.reason != Reason::Passed).then(|| Details {
            message: run.message(),
            trace: run.trace.iter().map(Step::label).collect(),
            expected: match &run.reason {
                Reason::Unexpected(expected) => {
                    let silence = expected.silence.then(|| Step::Silence.label());
                    Some(expected.outputs.iter().map(String::as_str).chain(silence).collect())
                }
                _ => None,
            },
            hint: run.hint(),
            stderr: &run.remains.errors,
        });
        JsonRun { name: &run.name, verdict, length: run.length, seed: run.seed, details }
    }
}
