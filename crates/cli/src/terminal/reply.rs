//! The answer to one command. It is the JSON, and the text is made from it.

use std::ops::Not;

use karri::simulation::{Event, Item, Kind, Move, Node, NodeId, Outline, Process, Values};
use karri::{Report, Sources, Span};
use serde::{Serialize, Serializer};

use crate::replay::Quote;

#[derive(Default, Serialize)]
pub struct Reply {
    /// Those that were taken or previewed, or the path.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub path: Vec<Step>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub tree: Vec<Branch>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub behaviour: Vec<Part>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub values: Option<Suggested>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub menu: Option<Menu>,
    /// The errors and warnings, and any expansion.
    #[serde(skip)]
    pub report: Report,
}

/// A piece of source text, and the place just after it.
#[derive(PartialEq, Serialize)]
pub struct Place {
    #[serde(flatten)]
    pub quote: Quote,
    end_line: usize,
    end_column: usize,
}

impl Place {
    pub fn new(span: Span, sources: &Sources) -> Self {
        let end = sources.locate(Span { start: span.end, ..span });
        Place { quote: Quote::new(span, sources), end_line: end.line, end_column: end.column }
    }
}

#[derive(Serialize)]
pub struct Actor {
    pub process: String,
    pub unit: usize,
    #[serde(skip_serializing_if = "Not::not")]
    pub has_namesake: bool,
    #[serde(flatten)]
    pub place: Option<Place>,
}

#[derive(Serialize)]
pub struct Action {
    pub label: String,
    pub unhidden: String,
    pub kind: &'static str,
    pub actions: Vec<Actor>,
}

#[derive(Serialize)]
pub struct Step {
    /// A preview has none.
    pub node: Option<NodeId>,
    /// How many steps before it are left out.
    #[serde(skip_serializing_if = "is_zero")]
    pub skipped: usize,
    #[serde(flatten)]
    pub action: Action,
}

#[derive(Serialize)]
pub struct Branch {
    pub node: NodeId,
    pub parent: Option<NodeId>,
    pub label: Option<String>,
    pub unhidden: Option<String>,
    /// An earlier node that has the same state.
    pub same_state: Option<NodeId>,
    #[serde(skip)]
    pub level: usize,
    #[serde(skip)]
    pub starts_branch: bool,
    #[serde(skip)]
    pub is_here: bool,
    #[serde(skip)]
    pub skipped: usize,
}

#[derive(Serialize)]
pub struct Menu {
    /// A preview has none.
    pub node: Option<NodeId>,
    pub steps: usize,
    /// How many moves the state has.
    pub count: usize,
    pub has_terminated: bool,
    pub moves: Vec<Entry>,
    /// How many more `more` would list.
    #[serde(skip_serializing_if = "is_zero")]
    pub more: usize,
}

#[derive(Serialize)]
pub struct Entry {
    pub number: usize,
    #[serde(flatten)]
    pub action: Action,
    #[serde(flatten)]
    pub values: Option<Suggested>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_variables")]
    pub chosen: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Serialize)]
pub struct Suggested {
    /// Each as `n:Nat`.
    pub inputs: Vec<String>,
    pub examples: Vec<Vec<String>>,
    pub are_all: bool,
}

/// A line of the current behaviour.
#[derive(Default, Serialize)]
pub struct Part {
    pub depth: usize,
    pub copies: u64,
    pub kind: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub process: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unit: Option<usize>,
    #[serde(skip_serializing_if = "Not::not")]
    pub has_namesake: bool,
    /// Those on which a parallel operator's operands meet, unless it is all of them.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub gates: Option<Vec<String>>,
    #[serde(flatten)]
    pub place: Option<Place>,
    #[serde(skip_serializing_if = "Vec::is_empty", serialize_with = "as_variables")]
    pub variables: Vec<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub offers: Vec<Offered>,
}

#[derive(Serialize)]
pub struct Offered {
    pub label: String,
    #[serde(flatten)]
    pub place: Option<Place>,
}

pub fn kind_name(kind: Kind) -> &'static str {
    match kind {
        Kind::Visible => "visible",
        Kind::Hidden => "hidden",
        Kind::Choice => "choice",
    }
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

/// Two variables may have one name, so they make no map.
fn as_variables<S: Serializer>(pairs: &[(String, String)], out: S) -> Result<S::Ok, S::Error> {
    out.collect_seq(
        pairs.iter().map(|(name, value)| serde_json::json!({ "name": name, "value": value })),
    )
}

impl Place {
    pub fn end(&self) -> (usize, usize) {
        (self.end_line, self.end_column)
    }
}

impl Suggested {
    pub fn new(entry: &Move, Values { tuples, is_all }: Values) -> Self {
        let inputs = entry.inputs.iter().map(|it| format!("{}:{}", it.name, it.sort)).collect();
        Suggested { inputs, examples: tuples, are_all: is_all }
    }
}

impl Branch {
    pub fn new(
        (node, level, starts_branch): (Node, usize, bool),
        here: NodeId,
        skipped: usize,
    ) -> Self {
        let (parent, event) = node.from.unzip();
        let (label, unhidden) =
            event.map(|it| (it.label.to_string(), it.unhidden.to_string())).unzip();
        let (same_state, is_here) =
            (Some(node.first_visit).filter(|&it| it != node.id), node.id == here);
        Branch {
            node: node.id,
            parent,
            label,
            unhidden,
            same_state,
            level,
            starts_branch,
            is_here,
            skipped,
        }
    }
}

/// A unit may act in a process that it calls, under another name than its own.
fn has_namesake(running: &[Process], unit: usize, name: &str) -> bool {
    let own = running.get(unit).map_or(name, |process| &process.name);
    let mut others = running.iter().enumerate().filter(|it| it.0 != unit);
    others.any(|(_, other)| [name, own].contains(&&*other.name))
}

/// Puts the source text beside the library's spans.
pub struct Describer<'a> {
    sources: &'a Sources,
}

impl<'a> Describer<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Describer { sources }
    }

    fn place(&self, span: Option<Span>) -> Option<Place> {
        span.map(|span| Place::new(span, self.sources))
    }

    /// Of a state in which these processes are `running`.
    pub fn action(&self, event: &Event, running: &[Process]) -> Action {
        let Event { kind, label, unhidden, actions } = event;
        let actors = actions.iter().map(|it| Actor {
            process: it.process.to_string(),
            unit: it.unit,
            has_namesake: has_namesake(running, it.unit, &it.process),
            place: self.place(it.span),
        });
        Action {
            label: label.to_string(),
            unhidden: unhidden.to_string(),
            kind: kind_name(*kind),
            actions: actors.collect(),
        }
    }

    pub fn entry(&self, (number, entry): (usize, &Move), running: &[Process]) -> Entry {
        Entry {
            number,
            action: self.action(&entry.event, running),
            values: (!entry.inputs.is_empty())
                .then(|| Suggested::new(entry, entry.examples.clone())),
            chosen: entry.chosen.clone(),
            error: entry.fault.as_ref().map(|fault| fault.message.clone()),
        }
    }

    /// A model without operators to show has its processes side by side.
    pub fn behaviour(&self, outline: Vec<Outline>, processes: &[Process]) -> Vec<Part> {
        let flat = (0..processes.len()).filter(|_| outline.is_empty());
        let flat: Vec<_> =
            flat.map(|it| Outline { depth: 0, copies: 1, item: Item::Process(it) }).collect();
        let part = |Outline { depth, copies, item }| {
            let operator = |kind, span| Part { kind, place: self.place(span), ..Part::default() };
            let part = match item {
                Item::Stop => operator("stop", None),
                Item::Parallel(gates, span) => Part { gates, ..operator("parallel", Some(span)) },
                Item::Sequence(span) => operator("sequence", Some(span)),
                Item::Disable(span) => operator("disable", Some(span)),
                Item::Sequel(process) => self.process("sequel", &process),
                Item::Process(unit) => {
                    let process = &processes[unit];
                    let kind = if process.is_stopped { "stopped" } else { "process" };
                    let has_namesake = has_namesake(processes, unit, &process.name);
                    Part { unit: Some(unit), has_namesake, ..self.process(kind, process) }
                }
            };
            Part { depth, copies, ..part }
        };
        outline.into_iter().chain(flat).map(part).collect()
    }

    fn process(&self, kind: &'static str, process: &Process) -> Part {
        let offers = process
            .offers
            .iter()
            .map(|it| Offered { label: it.0.clone(), place: self.place(it.1) });
        Part {
            kind,
            offers: offers.collect(),
            process: Some(process.name.to_string()),
            place: self.place(process.span),
            variables: process.variables.clone(),
            ..Part::default()
        }
    }
}
