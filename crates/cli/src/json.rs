//! A report as the one object that `--json` prints.

use std::ops::Not;

use karri::explore::{self, LabelUse};
use karri::{Ability, Cause, Diagnostic, Engine, Limit, Outcome, Report, Side, Sources};
use serde::{Serialize, Serializer};

#[derive(Serialize)]
pub struct Object<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    verdict: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
    #[serde(flatten)]
    counts: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    source: Option<Counts>,
    #[serde(skip_serializing_if = "Option::is_none")]
    classes: Option<Classes<'a>>,
    #[serde(flatten)]
    survey: Option<Survey<'a>>,
    /// The one of two models that the trace is of.
    #[serde(skip_serializing_if = "Option::is_none")]
    model: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trace: Option<Vec<&'a str>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    formula: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<Reason<'a>>,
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

impl From<explore::Counts> for Counts {
    fn from(explore::Counts { states, transitions, labels }: explore::Counts) -> Self {
        Counts { states, transitions, labels }
    }
}

struct Classes<'a>(&'a karri::Classes);

impl Serialize for Classes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq((0..self.0.len() as u32).map(|state| self.0.members(state)))
    }
}

#[derive(Serialize)]
struct Survey<'a> {
    initial_state: u32,
    unreachable_states: u64,
    deadlocks: u64,
    states_without_successors: u64,
    states_on_internal_cycles: u64,
    internal_transitions: u64,
    duplicate_transitions: u64,
    branching: Branching,
    deterministic: bool,
    nondeterministic_labels: Vec<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    label_list: Option<Vec<Label<'a>>>,
}

#[derive(Serialize)]
struct Branching {
    min: u64,
    average: f64,
    max: u64,
}

#[derive(Serialize)]
struct Label<'a> {
    label: &'a str,
    transitions: u64,
}

impl<'a> Survey<'a> {
    fn new(survey: &'a explore::Survey, counts: explore::Counts, lists_labels: bool) -> Self {
        let ([min, max], labels) = (survey.branching, survey.labels.iter());
        let label = |it: &'a LabelUse| Label { label: &it.text, transitions: it.transitions };
        let unsure = labels.clone().filter(|label| !label.is_deterministic);
        Survey {
            initial_state: survey.initial_state,
            unreachable_states: survey.unreachable_states,
            deadlocks: survey.deadlocks,
            states_without_successors: survey.states_without_successors,
            states_on_internal_cycles: survey.states_on_internal_cycles,
            internal_transitions: survey.internal_transitions,
            duplicate_transitions: survey.duplicate_transitions,
            branching: Branching { min, average: counts.branching_factor(), max },
            deterministic: unsure.clone().next().is_none(),
            nondeterministic_labels: unsure.map(|label| &*label.text).collect(),
            label_list: lists_labels.then(|| labels.map(label).collect()),
        }
    }
}

#[derive(Serialize)]
struct Reason<'a> {
    paths: &'a [Vec<String>; 2],
    /// Null if the difference is a divergence.
    action: Option<&'a str>,
    instead: &'a [String],
    more_instead: usize,
    cause: &'static str,
    /// Each is there only if it was proved.
    #[serde(skip_serializing_if = "Not::not")]
    same_traces: bool,
    #[serde(skip_serializing_if = "Not::not")]
    shortest: bool,
}

impl<'a> Reason<'a> {
    fn new(reason: &'a karri::Reason) -> Self {
        Reason {
            paths: &reason.paths,
            action: if let Ability::Action(label) = &reason.ability { Some(label) } else { None },
            instead: &reason.instead,
            more_instead: reason.more_instead,
            cause: match reason.cause {
                Cause::Trace => "trace",
                Cause::Choice => "choice",
                Cause::Unknown => "unknown",
            },
            same_traces: reason.has_same_traces,
            shortest: reason.is_shortest,
        }
    }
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
    pub fn new(report: &'a Report, lists_labels: bool) -> Self {
        let compared = report.compared.as_ref();
        let (reason, late_limit) = match compared.and_then(|compared| compared.reason.as_ref()) {
            Some(reason) => (reason.as_deref().ok(), reason.as_ref().err()),
            None => (None, None),
        };
        let side = reason.map(|reason| reason.able).or(compared.and_then(|it| it.halted));
        let (verdict, limit) = match &report.outcome {
            Outcome::Done | Outcome::Error => (None, None),
            Outcome::Holds => (Some("holds"), None),
            Outcome::Fails => (Some("fails"), late_limit.map(limit_name)),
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
            counts: report.counts.map(Counts::from),
            source: report.source_counts.map(Counts::from),
            classes: report.reduced.as_ref().and_then(|it| it.classes.as_ref()).map(Classes),
            survey: (report.survey.as_ref().zip(report.counts))
                .map(|(survey, counts)| Survey::new(survey, counts, lists_labels)),
            model: side.map(|side| if side == Side::First { "first" } else { "second" }),
            formula: reason.and_then(|reason| reason.formula.as_deref().ok()),
            reason: reason.map(Reason::new),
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

pub fn limit_name(limit: &Limit) -> &'static str {
    match limit {
        Limit::States => "states",
        Limit::Memory => "memory",
        Limit::Time => "time",
        Limit::Interrupt => "interrupt",
        Limit::Step(_) => "step",
    }
}
