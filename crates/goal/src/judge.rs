//! Which labels count for which goals.
//!
//! A target matches a label after hiding and renaming. It also sees through the hiding of the
//! command line. It sees through the model's own only if it names a hidden gate and no visible one.

use std::collections::BTreeSet;
use std::sync::Arc;

use karri_labels::{Relabelling, Step, gate, nearest};
use karri_lts::{Label, Labels, Relabel};
use karri_source::Diagnostic;

use crate::Goals;
use crate::reveal::MARK;
use crate::target::{Naming, Target};

const MAX_LISTED_GATES: usize = 12;
const MAX_SUGGESTED_LABELS: usize = 20_000;

/// The gates of a model.
#[derive(Default)]
pub struct Gates {
    pub visible: BTreeSet<String>,
    pub hidden: BTreeSet<String>,
    /// Whether there may be more visible ones.
    pub is_partial: bool,
}

/// What is known of a label before the search.
pub enum Sketch {
    Whole(Label),
    /// Its text, up to the first value that is not known.
    Start(String),
}

pub struct Judge<'a> {
    goals: &'a Goals,
    relabelling: &'a Relabelling,
    /// The table of the labels after that.
    shown: Labels,
    /// For each wanted target, then each avoided one: whether it is about hidden gates.
    reveals: Vec<bool>,
}

/// The texts of a label.
pub struct Seen {
    /// After hiding and renaming. `None` is the internal action.
    pub shown: Option<Arc<str>>,
    /// Before the command line hid it.
    visible: Option<Arc<str>>,
    /// Before the model hid it.
    hidden: Option<Arc<str>>,
}

impl<'a> Judge<'a> {
    /// `internal` is how results spell the internal action.
    pub fn new(goals: &'a Goals, relabelling: &'a Relabelling, internal: &str) -> Self {
        Judge { goals, relabelling, shown: Labels::with_internal(internal), reveals: Vec::new() }
    }

    pub fn goal_count(&self) -> usize {
        self.goals.wanted.len()
    }

    pub fn renames(&self) -> bool {
        self.relabelling.steps.iter().any(|step| !matches!(step, Step::Hide(_)))
    }

    pub fn needs_hidden_gates(&self) -> bool {
        self.reveals.contains(&true)
    }

    fn targets(&self) -> impl Iterator<Item = &'a Target> + use<'a> {
        self.goals.wanted.iter().chain(&self.goals.avoided)
    }

    /// The gates of a whole table of labels.
    pub fn gates_of(&self, names: &Labels) -> Result<Gates, Diagnostic> {
        let mut gates = Gates::default();
        for label in (0..names.count()).map(Label::from_index) {
            let Seen { shown, visible, hidden } = self.see(label, names)?;
            gates.visible.extend(shown.or(visible).map(|text| gate(&text).to_owned()));
            gates.hidden.extend(hidden.map(|text| gate(&text).to_owned()));
        }
        Ok(gates)
    }

    /// Decides which gates each target is about. It is an error if there are none.
    pub fn bind(&mut self, gates: &Gates) -> Result<(), Diagnostic> {
        for target in self.targets() {
            let naming = |names: &BTreeSet<String>| {
                names.iter().map(|name| target.naming(name)).max().unwrap_or_default()
            };
            let (visible, hidden) = (naming(&gates.visible), naming(&gates.hidden));
            if visible.max(hidden) == Naming::No
                && !gates.is_partial
                && !self.is_internal(target)?
            {
                return Err(no_gate(target, gates));
            }
            self.reveals.push(hidden > visible);
        }
        Ok(())
    }

    pub fn see(&self, label: Label, names: &Labels) -> Result<Seen, Diagnostic> {
        let text = names.text(label);
        let hidden: Option<Arc<str>> = text.strip_prefix(MARK).map(Arc::from);
        let label = if hidden.is_some() { Label::INTERNAL } else { label };
        let shown = self.relabelling.relabel(label, names, &self.shown)?;
        let shown = (shown != Label::INTERNAL).then(|| self.shown.text(shown));
        let visible = (shown.is_none() && label != Label::INTERNAL).then_some(text);
        Ok(Seen { shown, visible, hidden })
    }

    fn is_internal(&self, target: &Target) -> Result<bool, Diagnostic> {
        let names = self.shown.table();
        Ok(target.matches(names.text(Label::INTERNAL))?
            || target.matches(names.shown(Label::INTERNAL))?)
    }

    fn target(&self, index: usize) -> &'a Target {
        let Goals { wanted, avoided } = self.goals;
        wanted.get(index).unwrap_or_else(|| &avoided[index - wanted.len()])
    }

    /// Whether a label matches the target with this index. The goals come first.
    pub fn fits(&self, index: usize, seen: &Seen) -> Result<bool, Diagnostic> {
        let target = self.target(index);
        let hidden = seen.hidden.iter().filter(|_| self.reveals[index]);
        for text in seen.shown.iter().chain(&seen.visible).chain(hidden) {
            if target.matches(text)? {
                return Ok(true);
            }
        }
        Ok(seen.shown.is_none() && self.is_internal(target)?)
    }

    pub fn is_avoided(&self, seen: &Seen) -> Result<bool, Diagnostic> {
        let mut avoided = self.goal_count()..self.reveals.len();
        avoided.try_fold(false, |is_avoided, index| Ok(is_avoided || self.fits(index, seen)?))
    }

    /// The goals that a label may reach, or `None` if the search surely never takes it.
    pub fn prospects(&self, sketch: &Sketch, names: &Labels) -> Option<Vec<usize>> {
        let (goals, mut avoided) = (0..self.goal_count(), self.goal_count()..self.reveals.len());
        let (reached, is_avoided): (Vec<_>, _) = match sketch {
            Sketch::Whole(label) => {
                // An error counts only if the search meets that label.
                let Ok(seen) = self.see(*label, names) else { return Some(goals.collect()) };
                let reached = goals.filter(|&goal| self.fits(goal, &seen) != Ok(false));
                (reached.collect(), self.is_avoided(&seen) == Ok(true))
            }
            Sketch::Start(_) if self.renames() => (goals.collect(), false),
            Sketch::Start(text) => {
                let (start, is_hidden) = (text.trim_start_matches(MARK), text.starts_with(MARK));
                let may_be_internal = is_hidden || !self.relabelling.steps.is_empty();
                let sees = |index: usize| !is_hidden || self.reveals[index];
                let reached = goals.filter(|&goal| {
                    sees(goal) && self.target(goal).may_match(start)
                        || may_be_internal && self.is_internal(self.target(goal)) != Ok(false)
                });
                let has_gate = |index| self.target(index).matches(gate(start)) == Ok(true);
                (reached.collect(), avoided.any(|index| sees(index) && has_gate(index)))
            }
        };
        Some(reached).filter(|reached| !is_avoided || !reached.is_empty())
    }

    /// A warning for each goal that matches none of these labels, if one of them is like it.
    pub fn slips(&self, names: &Labels) -> Vec<Diagnostic> {
        let labels = (0..names.count()).map(Label::from_index);
        let seen: Vec<_> = labels.filter_map(|label| self.see(label, names).ok()).collect();
        let slip = |(goal, target): (usize, &Target)| {
            if seen.iter().any(|seen| self.fits(goal, seen) != Ok(false)) {
                return None;
            }
            let texts = seen.iter().flat_map(|it| [&it.shown, &it.visible, &it.hidden]).flatten();
            let own = gate(&target.text);
            let alike = texts.map(|text| &**text).filter(|it| gate(it).eq_ignore_ascii_case(own));
            let mut alike: Vec<_> = alike.collect();
            alike.sort_unstable();
            alike.truncate(MAX_SUGGESTED_LABELS);
            let like = nearest(&target.text, alike.iter().copied()).map(|it| it.1);
            let like = like.or(alike.first().copied())?;
            let message = format!("`{:.200}` matches no label that was met", target.text);
            let help = format!("a goal is a gate, or a whole label such as `{like:.200}`");
            Some(Diagnostic::warning(message).at(target.span, "").help(help))
        };
        self.goals.wanted.iter().enumerate().filter_map(slip).collect()
    }
}

fn no_gate(target: &Target, gates: &Gates) -> Diagnostic {
    let names = || gates.visible.iter().chain(&gates.hidden).map(String::as_str);
    let help = match nearest(gate(&target.text), names()) {
        Some((_, name)) => format!("did you mean `{name:.200}`?"),
        None if names().next().is_none() => "it has only internal steps".into(),
        None => {
            let listed = names().take(MAX_LISTED_GATES).map(|name| format!("`{name:.60}`"));
            let more = names().nth(MAX_LISTED_GATES).map(|_| "and more".into());
            format!("it has {}", listed.chain(more).collect::<Vec<_>>().join(", "))
        }
    };
    let message = format!("`{:.200}` names no gate of the model", target.text);
    Diagnostic::error(message).at(target.span, "").help(help)
}
