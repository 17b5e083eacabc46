//! A report as the one object that `--json` prints.

use karri::{Diagnostic, Engine, Limit, Outcome, Report, Sources};
use serde::Serialize;

#[derive(Serialize)]
pub struct Object<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    #[serde(flatten)]
    counts: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    value: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    engine: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    errors: Option<Vec<Message<'a>>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<Message<'a>>,
}

#[derive(Serialize)]
struct Counts {
    states: u64,
    transitions: u64,
    labels: u64,
}

/// The place is null in a message that has none.
#[derive(Serialize)]
struct Message<'a> {
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    message: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    help: Option<&'a str>,
}

impl<'a> Message<'a> {
    fn new(diagnostic: &'a Diagnostic, sources: &'a Sources) -> Self {
        let place = diagnostic.span().map(|span| sources.locate(span));
        Message {
            file: place.as_ref().map(|place| place.file),
            line: place.as_ref().map(|place| place.line),
            column: place.as_ref().map(|place| place.column),
            message: &diagnostic.message,
            help: diagnostic.help.as_deref(),
        }
    }
}

impl<'a> Object<'a> {
    pub fn new(report: &'a Report) -> Self {
        let (verdict, limit) = match &report.outcome {
            Outcome::Done | Outcome::Error => (None, None),
            Outcome::Holds => (Some("holds"), None),
            Outcome::Fails => (Some("fails"), None),
            Outcome::Inconclusive(limit) => (Some("inconclusive"), Some(limit_name(limit))),
        };
        let messages = |are_errors: bool| -> Vec<_> {
            let chosen = report.diagnostics.iter().filter(|each| each.is_error() == are_errors);
            chosen.map(|diagnostic| Message::new(diagnostic, &report.sources)).collect()
        };
        // An empty list of errors is the whole answer of `check`.
        let has_other_answer =
            verdict.is_some() || report.counts.is_some() || report.value.is_some();
        Object {
            verdict,
            limit,
            counts: report.counts.map(|counts| Counts {
                states: counts.states,
                transitions: counts.transitions,
                labels: counts.labels,
            }),
            trace: report.trace.as_ref().map(|trace| trace.iter().map(|label| &**label).collect()),
            value: report.value.as_deref(),
            engine: report.engine.as_ref().map(|engine| match engine {
                Engine::Compiler => "compiler",
                Engine::Interpreter(_) => "interpreter",
            }),
            errors: Some(messages(true)).filter(|errors| !errors.is_empty() || !has_other_answer),
            warnings: messages(false),
        }
    }
}

fn limit_name(limit: &Limit) -> &'static str {
    match limit {
        Limit::States => "states",
        Limit::Memory => "memory",
        Limit::Time => "time",
        Limit::Interrupt => "interrupt",
        Limit::Step(_) => "step",
    }
}
