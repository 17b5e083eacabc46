//! Runs as JUnit XML, in the form that Ant's schema and CI servers share.

use std::io::{self, Write};

use karri_testcase::Verdict;

use crate::{Run, printable};

const MOST_STEPS: usize = 500;

/// `name` is the suite's. An inconclusive run is skipped, and a halted one is an error.
pub fn write_junit(out: &mut impl Write, name: &str, runs: &[Run]) -> io::Result<()> {
    let count = |verdict| runs.iter().filter(|run| run.verdict() == verdict).count();
    let (tests, failures, errors) = (runs.len(), count(Some(Verdict::Fail)), count(None));
    let time: f64 = runs.iter().map(|run| run.time.as_secs_f64()).fold(0.0, |a, b| a + b);
    let (name, skipped) = (escaped(name), count(Some(Verdict::Inconclusive)));
    let totals = format!(
        r#"name="{name}" tests="{tests}" failures="{failures}" errors="{errors}" time="{time:.3}""#
    );
    writeln!(out, r#"<?xml version="1.0" encoding="UTF-8"?>"#)?;
    writeln!(out, "<testsuites {totals}>")?;
    writeln!(out, r#"  <testsuite {totals} skipped="{skipped}">"#)?;
    for run in runs {
        let (own, time) = (escaped(&run.name), run.time.as_secs_f64());
        write!(out, r#"    <testcase classname="{name}" name="{own}" time="{time:.3}""#)?;
        let (element, kind) = match run.verdict() {
            Some(Verdict::Pass) => {
                writeln!(out, "/>")?;
                continue;
            }
            Some(Verdict::Fail) => ("failure", r#" type="fail""#),
            Some(Verdict::Inconclusive) => ("skipped", ""),
            None => ("error", r#" type="error""#),
        };
        let message = escaped(&run.message());
        let seed = run.seed.map(|seed| format!("seed {seed}"));
        let lines = run.last_steps(MOST_STEPS).into_iter().chain(run.hint()).chain(seed);
        let text = paragraph(lines);
        writeln!(out, ">\n      <{element}{kind} message=\"{message}\">{text}</{element}>")?;
        if !run.remains.errors.is_empty() {
            let errors = paragraph(run.remains.errors.lines().map(printable));
            writeln!(out, "      <system-err>{errors}</system-err>")?;
        }
        writeln!(out, "    </testcase>")?;
    }
    writeln!(out, "  </testsuite>\n</testsuites>")
}

fn paragraph(lines: impl Iterator<Item = String>) -> String {
    lines.map(|line| escaped(&line)).collect::<Vec<_>>().join("\n")
}

fn escaped(line: &str) -> String {
    let escape = |letter: char| match letter {
        '&' => "&amp;".into(),
        '<' => "&lt;".into(),
        '>' => "&gt;".into(),
        '"' => "&quot;".into(),
        _ => printable(letter.encode_utf8(&mut [0; 4])),
    };
    line.chars().map(escape).collect()
}
