//! Reads the simple format as evidence: each sequence with its cycle and its end.

use std::path::Path;

use karri_lts::{Budget, Halt, Label, Labels};
use karri_source::{Content, Diagnostic, Files, Sources};

use super::patterns::{MAX_WARNINGS, seems_meant};
use super::scanner::{CYCLE, Kind, Scanner};
use crate::ReadOptions;
use crate::failure::{Failure, Place};
use crate::vocabulary::{USUAL_SPELLINGS, Vocabulary};

const QUOTE_IT: &str =
    "put each label in straight quotes, on a line of its own, as `--evidence FILE.seq` does";

#[derive(Debug)]
pub struct Runs {
    pub names: Labels,
    /// The steps of all runs, and the line of each.
    pub labels: Vec<Label>,
    pub lines: Vec<usize>,
    /// At least one.
    pub runs: Vec<Run>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Run {
    pub steps: std::ops::Range<usize>,
    /// How many of its steps come before those that repeat.
    pub cycle_start: Option<usize>,
    pub ends_in_deadlock: bool,
}

/// What [`write_traces`](crate::write_traces) wrote, and warnings for comments that look like labels.
pub fn read_runs(
    path: &Path,
    options: &ReadOptions,
    files: &dyn Files,
    sources: &mut Sources,
    budget: &Budget,
) -> Result<(Runs, Vec<Diagnostic>), Halt> {
    let (name, mut doubts) = (path.display().to_string(), Vec::new());
    let content = files.open(path).map_err(Failure::from);
    let runs = content.and_then(|content| parse(&content, options, &mut doubts, budget));
    let runs = runs.map_err(|failure| failure.into_halt(&name, sources))?;
    Ok((runs, doubts.into_iter().filter_map(|it| it.into_warning(&name, sources)).collect()))
}

fn parse(
    content: &Content,
    options: &ReadOptions,
    doubts: &mut Vec<Failure>,
    budget: &Budget,
) -> Result<Runs, Failure> {
    let mut scanner = Scanner::new(content.reader(0), budget)?;
    let mut vocabulary = Vocabulary::new(options, &USUAL_SPELLINGS);
    let (mut labels, mut lines, mut runs, mut open) =
        (Vec::new(), Vec::new(), Vec::new(), None::<Run>);
    let mut last_remark = None;
    while let Some((kind, range)) = scanner.advance()? {
        let (line, start) = (scanner.lines.line(), labels.len());
        let new = || Run { steps: start..start, ..Run::default() };
        match kind {
            Kind::Separator => runs.extend(open.take()),
            Kind::Frame => _ = open.get_or_insert_with(new),
            Kind::Deadlock if open.as_ref().is_some_and(|run| run.cycle_start.is_some()) => {
                return Err(line
                    .place(range)
                    .mistake("a cycle cannot end in a deadlock", "leave out one of the two"));
            }
            Kind::Deadlock => open.get_or_insert_with(new).ends_in_deadlock = true,
            Kind::Remark if starts_cycle(&line.text[range.clone()]) => {
                let run = open.get_or_insert_with(new);
                run.cycle_start = Some(run.steps.len());
            }
            Kind::Remark => {
                last_remark = Some(line.place(range.clone()));
                if doubts.len() < MAX_WARNINGS
                    && seems_meant(&String::from_utf8_lossy(&line.text[range.clone()]))
                {
                    doubts.push(
                        line.place(range).mistake("this line is a comment, not a step", QUOTE_IT),
                    );
                }
            }
            Kind::Pattern => return Err(not_a_step(line.place(range))),
            Kind::Label => {
                let text = line.label(range.clone())?;
                vocabulary.locate(text, || line.place(range));
                labels.push(vocabulary.intern(text));
                lines.push(line.number);
                open.get_or_insert_with(new).steps.end += 1;
                budget.afford(24 * labels.len() + vocabulary.table.bytes())?;
            }
        }
    }
    runs.extend(open);
    if runs.is_empty() {
        let help = format!("{QUOTE_IT}; a trace of no steps is the line `{}`", super::START);
        // Tools print such a trace between comments. An empty file is more likely a failed command.
        let Some(remark) = last_remark.filter(|_| doubts.is_empty()) else {
            return Err(doubts.drain(..).next().unwrap_or(Failure::new("it has no trace", help)));
        };
        doubts.push(remark.mistake("this file has only comments, so its trace has no step", help));
        runs.push(Run::default());
    }
    Ok(Runs { names: vocabulary.settle(&mut labels)?, labels, lines, runs })
}

pub(super) fn not_a_step(pattern: Place) -> Failure {
    let help = "a trace has one label a line, in quotes; `karri find` searches for a pattern";
    pattern.mistake("this line is a pattern, not a step", help)
}

fn starts_cycle(remark: &[u8]) -> bool {
    String::from_utf8_lossy(remark).to_lowercase().split_whitespace().eq(CYCLE.split(' '))
}
