//! The result of `trace`, as JSON.

use karri::Halt;
use karri::testing::Traced;
use karri::testing::follow::{Allowed, Change, Rejection, Repair, Step};
use serde::Serialize;

#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    sequences: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    valid_steps: Option<u64>,
    invalid_sequences: u64,
    rejections: Vec<RejectionJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    undecided: Option<StepJson<'a>>,
}

#[derive(Serialize)]
struct StepJson<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    sequence: Option<u64>,
    step: u64,
    line: Option<usize>,
    label: &'a str,
}

#[derive(Serialize)]
struct RejectionJson<'a> {
    #[serde(flatten)]
    step: StepJson<'a>,
    allowed: Option<AllowedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    misfit: Option<&'a str>,
    #[serde(flatten)]
    repairs: Option<Repairs<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    limit: Option<&'static str>,
}

#[derive(Serialize)]
pub struct AllowedJson<'a> {
    outputs: &'a [String],
    inputs: &'a [String],
    silence: bool,
    partial: bool,
}

#[derive(Serialize)]
struct Repairs<'a> {
    changes: Vec<RepairJson<'a>>,
    changes_from_step: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    read_to_step: Option<u64>,
    changes_partial: bool,
}

#[derive(Serialize)]
struct RepairJson<'a> {
    kind: &'static str,
    #[serde(flatten)]
    step: StepJson<'a>,
    #[serde(skip_serializing_if = "Option::is_none")]
    expected: Option<&'a str>,
}

/// The name of a change, and the label that then comes at its step.
pub fn parts(change: &Change) -> (&'static str, Option<&str>) {
    match change {
        Change::WrongValue(label) => ("wrong-value", Some(label)),
        Change::Swapped(label) => ("swapped", Some(label)),
        Change::Missing(label) => ("missing", Some(label)),
        Change::Extra => ("extra", None),
        Change::WrongAction(label) => ("wrong-action", Some(label)),
    }
}

impl<'a> Json<'a> {
    pub fn new(traced: &'a Traced) -> Self {
        Json {
            sequences: traced.size.map(|size| size.0),
            valid_steps: traced.size.map(|size| size.1),
            invalid_sequences: traced.invalid,
            rejections: traced.rejections.iter().map(RejectionJson::new).collect(),
            undecided: traced.undecided.as_ref().map(|it| StepJson::new(Some(it.0), &it.1)),
        }
    }
}

impl<'a> StepJson<'a> {
    fn new(sequence: Option<u64>, Step { number, line, label }: &'a Step) -> Self {
        StepJson { sequence, step: *number, line: *line, label }
    }
}

impl<'a> RejectionJson<'a> {
    fn new((sequence, rejection): &'a (u64, Rejection)) -> Self {
        let change = |Repair { step, change }: &'a Repair| {
            let (kind, expected) = parts(change);
            RepairJson { kind, step: StepJson::new(None, step), expected }
        };
        RejectionJson {
            step: StepJson::new(Some(*sequence), &rejection.step),
            allowed: rejection.allowed.as_ref().map(AllowedJson::new),
            misfit: rejection.misfit.as_deref(),
            repairs: rejection.repairs.as_ref().ok().map(|repairs| Repairs {
                changes: repairs.found.iter().map(change).collect(),
                changes_from_step: repairs.first_step,
                read_to_step: repairs.last_step,
                changes_partial: repairs.is_partial,
            }),
            limit: match &rejection.repairs {
                Err(Halt::Cut(limit)) => Some(crate::json::limit_name(limit)),
                _ => None,
            },
        }
    }
}

impl<'a> AllowedJson<'a> {
    pub fn new(Allowed { outputs, inputs, silence, is_partial }: &'a Allowed) -> Self {
        AllowedJson { outputs, inputs, silence: *silence, partial: *is_partial }
    }
}
