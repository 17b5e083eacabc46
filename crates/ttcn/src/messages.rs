//! The types and constraints of messages, from the gates and offers of labels.
//!
//! Invariant: two labels never give the same message, or a test could not tell them apart.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use karri_lts::{Action, Budget, Label, Limit, Offer};
use karri_testcase::{Event, NodeId, Suite};

use crate::names::Names;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Value {
    /// In decimal, of any size.
    Integer(String),
    Boolean(bool),
    /// The name of a constant.
    Word(String),
    Text(String),
}

pub(crate) enum Field {
    Integer,
    Boolean,
    Enumeration { name: String, constants: Vec<String> },
    Text,
}

/// The labels with one gate and one number of offers.
pub(crate) struct Message<'a> {
    pub name: String,
    pub gate: &'a str,
    pub fields: Vec<Field>,
    pub is_sent: bool,
    pub is_received: bool,
}

/// One label.
pub(crate) struct Constraint<'a> {
    pub name: String,
    pub label: &'a str,
    /// Its index in [`Messages::types`].
    pub message: usize,
    pub values: Vec<Value>,
}

#[derive(Default)]
pub(crate) struct Messages<'a> {
    pub types: Vec<Message<'a>>,
    pub constraints: Vec<Constraint<'a>>,
    indices: HashMap<Label, usize>,
}

/// A label as the tests use it.
struct Use<'a> {
    label: Label,
    gate: &'a str,
    offers: Vec<(&'a str, Value)>,
    is_sent: bool,
    is_received: bool,
}

fn value(written: &str, offer: Offer) -> Value {
    let digits = written.strip_prefix(['+', '-']).unwrap_or(written);
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    match offer {
        Offer::Boolean(truth) => Value::Boolean(truth),
        Offer::String(quoted) => Value::Text(Offer::unescaped(quoted).into()),
        _ if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) => {
            Value::Integer(match digits.trim_start_matches('0') {
                "" => "0".into(),
                digits if written.starts_with('-') => format!("-{digits}"),
                digits => digits.into(),
            })
        }
        _ if matches!(written, "true" | "false") => Value::Boolean(written == "true"),
        _ if !written.is_empty() && written.chars().all(is_word) => Value::Word(written.into()),
        _ => Value::Text(written.into()),
    }
}

/// In alphabetical order, so that no name depends on the numbers of labels.
fn uses<'a>(suite: &'a Suite, nodes: &[NodeId], budget: &Budget) -> Result<Vec<Use<'a>>, Limit> {
    let mut sides = vec![[false; 2]; suite.names.count()];
    for edge in nodes.iter().flat_map(|&node| suite.edges(node)) {
        match edge.event {
            Event::Send { label, .. } => sides[label.index()][0] = true,
            Event::Receive(label) => sides[label.index()][1] = true,
            Event::Silence | Event::Otherwise => {}
        }
    }
    let mut uses = Vec::new();
    for (index, [is_sent, is_received]) in sides.into_iter().enumerate() {
        budget.poll()?;
        let label = Label::from_index(index);
        if is_sent || is_received {
            let text = suite.names.text(label);
            let (gate, written) = Action::parts(text);
            let offers = written.zip(Action::read(text).offers);
            let offers = offers.map(|(written, offer)| (written, value(written, offer))).collect();
            uses.push(Use { label, gate, offers, is_sent, is_received });
        }
    }
    uses.sort_unstable_by_key(|it| suite.names.text(it.label));
    // Labels such as `a(1)` and `a !01` have the same values, so each becomes a message of its own.
    // So does one without a gate, such as `!tea`.
    let key = |it: &Use<'a>| (it.gate, it.offers.iter().map(|it| it.1.clone()).collect::<Vec<_>>());
    let mut counts = HashMap::new();
    uses.iter().for_each(|it| *counts.entry(key(it)).or_insert(0) += 1);
    for twin in uses.iter_mut().filter(|it| it.gate.is_empty() || counts[&key(it)] > 1) {
        (twin.gate, twin.offers) = (suite.names.text(twin.label), Vec::new());
    }
    Ok(uses)
}

impl<'a> Messages<'a> {
    pub fn of(
        suite: &'a Suite,
        nodes: &[NodeId],
        names: &mut Names,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for it in uses(suite, nodes, budget)? {
            groups.entry((it.gate, it.offers.len())).or_default().push(it);
        }
        let (mut messages, mut words) = (Messages::default(), HashMap::new());
        for ((gate, offers), mut group) in groups {
            let name = names.fresh("M", gate);
            let field = |index| field(&mut group, index, &name, names, &mut words);
            let fields = (0..offers).map(field).collect();
            let is_sent = group.iter().any(|it| it.is_sent);
            let is_received = group.iter().any(|it| it.is_received);
            for Use { label, offers, .. } in group {
                budget.poll()?;
                messages.indices.insert(label, messages.constraints.len());
                let label = suite.names.text(label);
                messages.constraints.push(Constraint {
                    name: names.fresh("c", label),
                    label,
                    message: messages.types.len(),
                    values: offers.into_iter().map(|(_, value)| value).collect(),
                });
            }
            messages.types.push(Message { name, gate, fields, is_sent, is_received });
        }
        Ok(messages)
    }

    pub fn constraint(&self, label: Label) -> &Constraint<'a> {
        &self.constraints[self.indices[&label]]
    }
}

/// The type of one offer of a group, whose values then fit it. `words` has the names of constants.
fn field<'a>(
    group: &mut [Use<'a>],
    index: usize,
    message: &str,
    names: &mut Names,
    words: &mut HashMap<&'a str, String>,
) -> Field {
    let kind = |it: &Use| {
        let (written, value) = &it.offers[index];
        (std::mem::discriminant(value), written.starts_with('"'))
    };
    let is_uniform = group.iter().all(|it| kind(it) == kind(&group[0]));
    let first = group[0].offers[index].1.clone();
    let offers = group.iter_mut().map(|it| &mut it.offers[index]);
    match first {
        _ if !is_uniform => {
            offers.for_each(|(written, value)| *value = Value::Text((*written).into()));
            Field::Text
        }
        Value::Integer(_) => Field::Integer,
        Value::Boolean(_) => Field::Boolean,
        Value::Text(_) => Field::Text,
        Value::Word(_) => {
            let mut constants = BTreeSet::new();
            for (written, value) in offers {
                let name = words.entry(written).or_insert_with(|| names.fresh("e", written));
                constants.insert(name.clone());
                *value = Value::Word(name.clone());
            }
            let name = names.fresh("Enum", &format!("{} {}", &message[2..], field_name(index)));
            Field::Enumeration { name, constants: constants.into_iter().collect() }
        }
    }
}

pub(crate) fn field_name(index: usize) -> String {
    format!("p{}", index + 1)
}
