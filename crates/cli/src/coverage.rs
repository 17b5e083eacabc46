//! The view of `generate --coverage`.

use std::io::{self, Write};

use karri::{ActionCoverage, Report, Sources, Unfired};
use serde::Serialize;

use crate::units;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Some(ActionCoverage { count, unfired }) = &report.actions else { return Ok(()) };
    let all = units::plural(count, "source action");
    match unfired.len() {
        0 => writeln!(out, "all fired: {all}")?,
        some => writeln!(out, "never fired: {some} of {all}")?,
    }
    for action in unfired {
        let Action { file, line, column, process, text } = Action::new(action, &report.sources);
        writeln!(
            out,
            "  {}",
            units::one_line(&format!("{file}:{line}:{column}: {text}  (in {process})"))
        )?;
    }
    Ok(())
}

#[derive(Serialize)]
pub struct Json<'a> {
    actions: usize,
    unfired: Vec<Action<'a>>,
}

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Option<Self> {
        let ActionCoverage { count, unfired } = report.actions.as_ref()?;
        let unfired = unfired.iter().map(|action| Action::new(action, &report.sources));
        Some(Json { actions: *count, unfired: unfired.collect() })
    }
}

#[derive(Serialize)]
struct Action<'a> {
    file: &'a str,
    line: usize,
    column: usize,
    process: &'a str,
    text: String,
}

impl<'a> Action<'a> {
    fn new(Unfired { span, process }: &'a Unfired, sources: &'a Sources) -> Self {
        let place = sources.locate(*span);
        let text = &sources.text(span.file)[span.start as usize..span.end as usize];
        let text = text.split_whitespace().collect::<Vec<_>>().join(" ");
        Action { file: place.file, line: place.line, column: place.column, process, text }
    }
}
