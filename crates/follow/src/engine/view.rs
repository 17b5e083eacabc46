//! Hiding and renaming, for labels that may never repeat.
//!
//! Patterns go by a label's text, which needs its values. Where the text of the patterns shows that
//! they treat all labels of a gate alike, no such text is made, and the gate's inputs stay open.

use std::sync::Arc;

use foldhash::HashMap;
use karri_codegen::Role;
use karri_labels::{Matching, Pattern, Relabelling, Step};
use karri_lts::{Halt, Label, Labels, Relabel};

/// Past so many bytes, the labels that were changed are forgotten.
const MAX_KNOWN: usize = 4 << 20;

/// `None` is the internal action.
pub type Shown = Option<Arc<str>>;

pub struct View<'a> {
    relabelling: &'a Relabelling,
    /// What the internal action becomes.
    pub internal: Shown,
    tables: [Labels; 2],
    known: HashMap<String, Shown>,
    known_bytes: usize,
}

/// Which labels of a gate a pattern matches.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reach {
    None,
    Unknown,
    All,
}

impl<'a> View<'a> {
    pub fn new(relabelling: &'a Relabelling) -> Result<Self, Halt> {
        let (tables, known) = Default::default();
        let view = View { relabelling, internal: None, tables, known, known_bytes: 0 };
        Ok(View { internal: view.changed(Label::INTERNAL)?, ..view })
    }

    fn changed(&self, label: Label) -> Result<Shown, Halt> {
        let [old, new] = &self.tables;
        let label =
            self.relabelling.relabel(label, old, new).map_err(|it| Halt::Fault(it.into()))?;
        Ok((label != Label::INTERNAL).then(|| new.text(label)))
    }

    /// What a visible label becomes.
    pub fn shown(&mut self, text: String) -> Result<Shown, Halt> {
        if self.relabelling.steps.is_empty() {
            return Ok(Some(text.into()));
        } else if let Some(known) = self.known.get(&text) {
            return Ok(known.clone());
        } else if self.known_bytes > MAX_KNOWN {
            (self.tables, self.known, self.known_bytes) = Default::default();
        }
        let shown = self.changed(self.tables[0].intern(&text))?;
        self.known_bytes += 128 + 4 * text.len();
        self.known.insert(text, shown.clone());
        Ok(shown)
    }

    pub fn role(&self, gate: &str, has_offers: bool) -> Role {
        if self.internal.is_some() {
            return Role::Free;
        }
        let reach = |pattern| reach(pattern, gate, has_offers);
        for step in &self.relabelling.steps {
            match step {
                Step::Hide(hidden) => match hidden.patterns.iter().map(reach).max() {
                    Some(Reach::Unknown) => return Role::Free,
                    most if (most == Some(Reach::All)) != hidden.is_all_but => return Role::Hidden,
                    _ => {}
                },
                Step::Rename(it) if it.rules.iter().all(|it| reach(&it.left) == Reach::None) => {}
                Step::Rename(_) | Step::Other(_) => return Role::Free,
            }
        }
        Role::Steered
    }
}

fn reach(pattern: &Pattern, gate: &str, has_offers: bool) -> Reach {
    let Ok(matches_gate) = pattern.test(gate) else { return Reach::Unknown };
    let text = pattern.source().text;
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ' ' | '!');
    let rest = text.trim_start_matches(is_plain);
    let mut start = text[..text.len() - rest.len()].to_string();
    if rest.starts_with(['*', '\\']) {
        // The last letter may be optional.
        start.pop();
    }
    let head = format!("{gate} !");
    match pattern.matching {
        _ if !has_offers && matches_gate => Reach::All,
        _ if !has_offers => Reach::None,
        Matching::Gate | Matching::GateOrTotal if matches_gate => Reach::All,
        Matching::Gate => Reach::None,
        Matching::Partial if matches_gate && rest.is_empty() => Reach::All,
        Matching::Partial => Reach::Unknown,
        _ if rest.contains('|') || start.len() > head.len() && start.starts_with(&head) => {
            Reach::Unknown
        }
        _ if rest.is_empty() || !head.starts_with(&start) => Reach::None,
        _ if rest == ".*" => Reach::All,
        _ => Reach::Unknown,
    }
}
