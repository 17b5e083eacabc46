//! Hiding and renaming, for labels that may never repeat.
//!
//! Patterns go by a label's text, which needs its values. Where the text of the patterns shows that
//! they treat all labels of a gate alike, no such text is made, and the gate's inputs stay open.

use std::sync::Arc;

use foldhash::HashMap;
use karri_codegen::Role;
use karri_labels::{Matching, Pattern, Relabelling, Rule, Step};
use karri_lts::{Action, Halt, Label, Labels, Relabel};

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

    /// With the gate that a steered one shows.
    pub fn role(&self, gate: &str, has_offers: bool) -> (Role, Arc<str>) {
        let mut shown = gate.to_string();
        let mut role = self.follow_gate(&mut shown, has_offers).unwrap_or(Role::Free);
        // The new name may be that of the internal action.
        if role == Role::Steered && shown != gate && !has_offers {
            let is_visible = matches!(self.changed(self.tables[0].intern(gate)), Ok(Some(_)));
            role = if is_visible { role } else { Role::Free };
        }
        (role, shown.into())
    }

    /// `None` if its labels may not all fare alike.
    fn follow_gate(&self, gate: &mut String, has_offers: bool) -> Option<Role> {
        if self.internal.is_some() {
            return None;
        }
        for step in &self.relabelling.steps {
            let reach = |pattern| reach(pattern, gate, has_offers);
            match step {
                Step::Hide(hidden) => match hidden.patterns.iter().map(reach).max() {
                    Some(Reach::Unknown) => return None,
                    most if (most == Some(Reach::All)) != hidden.is_all_but => {
                        return Some(Role::Hidden);
                    }
                    _ => {}
                },
                Step::Rename(renaming) => {
                    let mut rules = renaming.rules.iter().map(|rule| (rule, reach(&rule.left)));
                    match rules.find(|it| it.1 != Reach::None) {
                        Some((rule, Reach::All)) => *gate = renamed(rule, gate, has_offers)?,
                        Some(_) => return None,
                        None => {}
                    }
                }
                Step::Other(_) => return None,
            }
        }
        Some(Role::Steered)
    }
}

/// The new name of a gate, if a rule that matches all its labels leaves their offers as they are.
///
/// Such a rule has them in one piece, so two examples tell whether that comes last, and once.
fn renamed(rule: &Rule, gate: &str, has_offers: bool) -> Option<String> {
    let examples = if has_offers { [" !0", " !1 !2"] } else { [""; 2] };
    let [name, other] = examples.map(|offers| {
        Some(rule.apply(&format!("{gate}{offers}")).ok()??.strip_suffix(offers)?.to_string())
    });
    let may_change_offers = has_offers && rule.left.matching == Matching::Partial;
    let is_gate = |name: &String| !name.is_empty() && Action::first_word(name) == name;
    name.filter(|name| !may_change_offers && other.as_ref() == Some(name) && is_gate(name))
}

fn reach(pattern: &Pattern, gate: &str, has_offers: bool) -> Reach {
    let Ok(matches_gate) = pattern.test(gate) else { return Reach::Unknown };
    let text = pattern.source().text;
    let is_plain = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ' ' | '!');
    let rest = text.trim_start_matches(is_plain);
    let mut start = text[..text.len() - rest.len()].to_string();
    if rest.starts_with(['*', '\\']) && !rest.starts_with("\\(") {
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
        _ if rest == ".*" || rest == r"\(.*\)" => Reach::All,
        _ => Reach::Unknown,
    }
}
