//! Replays in the JSON object. A long one is written step by step, and never held twice.

use std::cell::RefCell;

use karri::replay::{Actor, Claim, Ending, Misfit, Replay, Unmet, Waiting};
use karri::{Halt, Limit, Report, Span};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};
use serde_json::{Map, Value, json};

use super::words::Quoter;

/// Its fields of the JSON object.
#[derive(Serialize)]
pub struct Json<'a> {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    replays: Vec<One<'a>>,
}

pub struct One<'a> {
    /// Of the formula that it is evidence for.
    name: Option<&'a str>,
    replay: &'a Replay,
    quoter: RefCell<Quoter<'a>>,
}

struct Steps<'a, 'b>(&'b One<'a>);

impl<'a> Json<'a> {
    pub fn new(report: &'a Report) -> Self {
        let own = report.evidence.iter().map(|evidence| (None, evidence));
        let of_formulas =
            report.results.iter().filter_map(|it| Some((Some(&*it.name), it.path()?)));
        let explained =
            own.chain(of_formulas).filter_map(|(name, it)| Some((name, it.replay.as_deref()?)));
        let all = report.replays.iter().map(|replay| (None, replay)).chain(explained);
        Json { replays: all.map(|(name, replay)| One::new(name, replay)).collect() }
    }
}

/// An object without the fields that do not apply.
fn present(mut object: Value) -> Value {
    let applies =
        |value: &Value| !value.is_null() && value.as_array().is_none_or(|it| !it.is_empty());
    object.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| applies(value)));
    object
}

fn variables(all: &[(String, String)]) -> Value {
    Value::Object(
        all.iter().map(|(name, value)| (name.clone(), json!(value))).collect::<Map<_, _>>(),
    )
}

impl<'a> One<'a> {
    pub fn new(name: Option<&'a str>, replay: &'a Replay) -> Self {
        One { name, replay, quoter: Quoter::new(&replay.sources).into() }
    }

    fn placed(&self, mut object: Value, span: Option<Span>) -> Value {
        if let Some(span) = span {
            let quote = self.quoter.borrow_mut().quote(span);
            object["file"] = json!(quote.file);
            (object["line"], object["column"]) = (json!(quote.line), json!(quote.column));
            object["text"] = json!(quote.text);
        }
        present(object)
    }

    fn actors(&self, actors: &[Actor]) -> Vec<Value> {
        let actor = |Actor { process, unit, span, label, changes, inner }: &Actor| {
            let (changes, inner) = (variables(changes), self.actors(inner));
            let fields = json!({"process": **process, "unit": unit, "label": label.as_deref(), "changes": changes, "inner": inner});
            self.placed(fields, *span)
        };
        actors.iter().map(actor).collect()
    }

    fn processes(&self, processes: &[Waiting]) -> Vec<Value> {
        let process =
            |Waiting { process, span, is_stopped, variables: all, offers, inner }: &Waiting| {
                let offers: Vec<_> =
                    offers.iter().map(|it| self.placed(json!({"label": it.0}), it.1)).collect();
                let fields = json!({"process": **process, "stopped": is_stopped, "variables": variables(all), "inner": self.processes(inner)});
                let mut object = self.placed(fields, *span);
                object["offers"] = json!(offers);
                object
            };
        processes.iter().map(process).collect()
    }
}

fn misfit(Misfit { taken, unmet, possible, line, .. }: &Misfit) -> Value {
    let mut object = present(match unmet {
        Unmet::Step { label, .. } => json!({"step": taken + 1, "label": **label, "line": line}),
        Unmet::Claim(claim) => {
            json!({"claim": if *claim == Claim::DeadEnd { "deadlock" } else { "error" }})
        }
    });
    object["possible"] = possible.iter().map(|label| &**label).collect();
    object
}

impl Serialize for One<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Replay { is_weak, ending, processes, .. } = self.replay;
        let mut fields = present(json!({
            "name": self.name,
            "exact": ending.fits().then_some(!is_weak),
            "dead_end": (*ending == Ending::DeadEnd).then_some(true),
            "processes": self.processes(processes),
        }));
        match ending {
            Ending::Misfit(found) => fields["misfit"] = misfit(found),
            Ending::Faulty(halt) | Ending::Halted(halt) => {
                if let Halt::Fault(error) | Halt::Cut(Limit::Step(error)) = halt {
                    fields["error"] = self.placed(json!({"message": error.message}), error.span());
                }
            }
            Ending::Ordinary | Ending::DeadEnd => {}
        }
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("fits", &ending.fits())?;
        map.serialize_entry("steps", &Steps(self))?;
        fields
            .as_object()
            .into_iter()
            .flatten()
            .try_for_each(|(key, it)| map.serialize_entry(key, it))?;
        map.end()
    }
}

impl Serialize for Steps<'_, '_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Replay { steps, links, .. } = self.0.replay;
        serializer.collect_seq(steps.iter().zip(links).enumerate().map(|(index, (step, link))| {
            present(json!({
                "label": *step.label,
                "unhidden": *step.unhidden,
                "rank": step.rank,
                "actors": self.0.actors(&step.actors),
                "started": self.0.actors(&step.started),
                "from": (link.from as usize != index).then_some(link.from),
                "back_to": link.rejoins,
            }))
        }))
    }
}
