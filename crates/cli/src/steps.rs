//! Traces and cycles, as text.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::Arc;

use karri::{End, Evidence};

use crate::{replay, units};

/// Of a trace with more lines than this, only the two ends are shown.
const MOST_LINES: usize = 1000;
const LINES_AT_EACH_END: usize = 25;

/// Equal labels in a row, such as internal steps, share a line.
pub fn write_steps<Text: Display + PartialEq>(
    out: &mut impl Write,
    labels: &[Text],
) -> io::Result<()> {
    let runs = || labels.chunk_by(|left, right| left == right);
    let lines = runs().count();
    let skipped =
        if lines > MOST_LINES { LINES_AT_EACH_END..lines - LINES_AT_EACH_END } else { 0..0 };
    let mut unseen = 0;
    for (line, run) in runs().enumerate() {
        if skipped.contains(&line) {
            unseen += run.len();
            if line + 1 == skipped.end {
                writeln!(out, "  ... {unseen} more steps, which `--json` and `--evidence` give")?;
            }
        } else if let [label] = run {
            writeln!(out, "  {label}")?;
        } else {
            writeln!(out, "  {}  ({} times)", run[0], run.len())?;
        }
    }
    Ok(())
}

/// Says where `what` is, with a line for every step.
pub fn write_trace(
    out: &mut impl Write,
    what: &str,
    remark: &str,
    evidence: &Evidence,
) -> io::Result<()> {
    write_heading(out, what, remark, &evidence.trace)?;
    match &evidence.replay {
        Some(replay) => replay::write_explained(out, replay),
        None => evidence.trace.iter().try_for_each(|label| writeln!(out, "  {label}")),
    }
}

fn write_heading(
    out: &mut impl Write,
    what: &str,
    remark: &str,
    trace: &[Arc<str>],
) -> io::Result<()> {
    match trace.len() as u64 {
        0 => writeln!(out, "{what} in the initial state"),
        count => writeln!(out, "{what} after {}{remark}:", units::plural(count, "step")),
    }
}

/// The trace, the cycle, and what is known of them.
pub fn write_path(out: &mut impl Write, what: &str, evidence: &Evidence) -> io::Result<()> {
    write_remarked_path(out, what, doubt(evidence), evidence)
}

pub fn doubt(evidence: &Evidence) -> &'static str {
    if evidence.is_shortest { "" } else { " (a shorter one may exist)" }
}

/// The remark follows the length of the trace.
pub fn write_remarked_path(
    out: &mut impl Write,
    what: &str,
    remark: &str,
    Evidence { trace, cycle, end, replay, .. }: &Evidence,
) -> io::Result<()> {
    write_heading(out, what, remark, trace)?;
    if let Some(replay) = replay {
        return replay::write_explained(out, replay);
    }
    write_steps(out, trace)?;
    if !cycle.is_empty() {
        writeln!(out, "then for ever:")?;
        write_steps(out, cycle)?;
    }
    if *end == End::DeadEnd {
        writeln!(out, "that state has no successor")?;
    }
    Ok(())
}
