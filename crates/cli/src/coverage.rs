//! The view of `generate --coverage`.

use std::io::{self, Write};

use karri::{ActionCoverage, Report, Sources, Unfired};
use serde::Serialize;

use crate::replay::Quote;
use crate::units;

pub fn write(out: &mut impl Write, report: &Report) -> io::Result<()> {
    let Some(ActionCoverage { count, unfired }) = &report.actions else { return Ok(()) };
    let all = units::plural(count, "source action");
    match unfired.len() {
        0 => writeln!(out, "all fired: {all}")?,
        some => writeln!(out, "never fired: {some} of {all}")?,
    }
    for action in unfired {
        let Action { quote, process } = Action::new(action, &report.sources);
        writeln!(out, "  {}:{}: {}  (in {process})", quote.place(), quote.column, quote.text)?;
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
    #[serde(flatten)]
    quote: Quote,
    process: &'a str,
}

impl<'a> Action<'a> {
    fn new(Unfired { span, process }: &'a Unfired, sources: &Sources) -> Self {
        Action { quote: Quote::new(*span, sources), process }
    }
}
