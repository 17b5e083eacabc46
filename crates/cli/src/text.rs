//! The result in a report, as text.

use std::io::{self, Write};
use std::sync::Arc;

use karri::explore::{Counts, Survey};
use karri::{Classes, Outcome, Report};

use crate::{reason, units};

/// `info` names this many nondeterministic labels, unless it lists all labels.
const FEW_LABELS: usize = 5;

pub fn write_result(out: &mut impl Write, report: &Report, lists_labels: bool) -> io::Result<()> {
    if let Some(compared) = &report.compared {
        return reason::write_comparison(out, &report.outcome, compared);
    }
    match (&report.outcome, report.counts, &report.trace) {
        (Outcome::Done, Some(counts), _) => {
            writeln!(out, "{}", units::counts(counts))?;
            if let Some(source) = report.source_counts {
                writeln!(out, "reduced from {}", units::counts(source))?;
            }
            if let Some(survey) = &report.survey {
                write_survey(out, counts, survey, lists_labels)?;
            }
            let classes = report.reduced.as_ref().and_then(|reduced| reduced.classes.as_ref());
            classes.map_or(Ok(()), |classes| write_classes(out, classes))
        }
        (Outcome::Holds, Some(counts), _) => {
            writeln!(out, "no deadlock in {}", units::counts(counts))
        }
        (Outcome::Fails, _, Some(trace)) => write_trace(out, "deadlock", trace),
        (Outcome::Inconclusive(_), Some(counts), _) => {
            writeln!(out, "inconclusive after {}", units::counts(counts))
        }
        _ => report.value.iter().try_for_each(|value| writeln!(out, "{value}")),
    }
}

pub fn write_trace(out: &mut impl Write, what: &str, trace: &[Arc<str>]) -> io::Result<()> {
    if trace.is_empty() {
        return writeln!(out, "{what} in the initial state");
    }
    writeln!(out, "{what} after {}:", units::plural(trace.len() as u64, "step"))?;
    trace.iter().try_for_each(|label| writeln!(out, "  {label}"))
}

fn write_classes(out: &mut impl Write, classes: &Classes) -> io::Result<()> {
    for state in 0..classes.len() as u32 {
        write!(out, "{state}:")?;
        classes.members(state).iter().try_for_each(|member| write!(out, " {member}"))?;
        writeln!(out)?;
    }
    Ok(())
}

fn write_survey(
    out: &mut impl Write,
    counts: Counts,
    survey: &Survey,
    lists_labels: bool,
) -> io::Result<()> {
    let [least, most] = survey.branching;
    let average = counts.branching_factor();
    let mut unsure = survey.labels.iter().filter(|label| !label.is_deterministic);
    let named: Vec<_> = unsure.by_ref().take(FEW_LABELS).map(|label| &*label.text).collect();
    let determinism = match named.is_empty() {
        true => "yes".to_string(),
        false => format!("no, for {}", units::labels(&named, unsure.count())),
    };
    for (name, value) in [
        ("initial state", survey.initial_state.to_string()),
        ("unreachable states", survey.unreachable_states.to_string()),
        ("deadlocks", survey.deadlocks.to_string()),
        ("states without successors", survey.states_without_successors.to_string()),
        ("states on internal cycles", survey.states_on_internal_cycles.to_string()),
        ("internal transitions", survey.internal_transitions.to_string()),
        ("duplicate transitions", survey.duplicate_transitions.to_string()),
        ("branching factor", format!("{average:.2} on average, from {least} to {most}")),
        ("deterministic", determinism),
    ] {
        writeln!(out, "{:27}{value}", format!("{name}:"))?;
    }
    if lists_labels {
        writeln!(out, "labels:")?;
        let width = counts.transitions.to_string().len();
        for label in &survey.labels {
            let remark = if label.is_deterministic { "" } else { "  (nondeterministic)" };
            writeln!(out, "  {:width$}  {}{remark}", label.transitions, label.text)?;
        }
    }
    Ok(())
}
