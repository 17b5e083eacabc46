//! Hidings and renamings in a row, as one function on labels.

use std::fmt::Debug;
use std::sync::Arc;

use karri_lts::{Label, Labels, REFUSAL, Relabel};
use karri_source::Diagnostic;

use crate::{Pattern, Renaming, Selection};

#[derive(Clone, Debug)]
pub enum Step {
    Hide(Selection),
    Rename(Renaming),
    Other(Arc<dyn Rewrite>),
}

/// Any function on the texts of labels, where `None` is the internal action.
pub trait Rewrite: Debug + Send + Sync {
    fn rewrite(&self, text: Option<String>) -> Result<Option<String>, Diagnostic>;
}

/// Steps, each of which sees the labels that the one before it gave.
#[derive(Clone, Debug)]
pub struct Relabelling {
    pub steps: Vec<Step>,
    /// What rules may call the internal action, beside the model's own spelling. A visible label
    /// of the model is never taken for it.
    pub aliases: Vec<&'static str>,
    /// Whether a rule's `i` is an ordinary label, even where the model spells its internal action so.
    pub is_i_visible: bool,
}

impl Default for Relabelling {
    fn default() -> Self {
        Relabelling { steps: Vec::new(), aliases: vec!["i"], is_i_visible: false }
    }
}

impl Relabelling {
    pub(crate) fn patterns(&self) -> Vec<&Pattern> {
        let mut patterns = Vec::new();
        for step in &self.steps {
            match step {
                Step::Hide(selection) => patterns.extend(&selection.patterns),
                Step::Rename(renaming) => patterns.extend(renaming.rules.iter().map(|it| &it.left)),
                Step::Other(_) => {}
            }
        }
        patterns
    }

    fn apply(
        &self,
        mut text: Option<String>,
        is_internal: &dyn Fn(&str) -> bool,
    ) -> Result<Option<String>, Diagnostic> {
        for step in &self.steps {
            let renamed = match (step, &text) {
                (Step::Hide(selection), Some(visible)) if selection.contains(visible)? => {
                    text = None;
                    continue;
                }
                (Step::Hide(_), _) => continue,
                (Step::Other(function), _) => {
                    text = function.rewrite(text)?;
                    continue;
                }
                (Step::Rename(renaming), Some(visible)) => renaming.apply(visible)?,
                (Step::Rename(renaming), None) => renaming.apply_to_internal(is_internal)?,
            };
            if let Some(renamed) = renamed {
                text = Some(renamed).filter(|renamed| !is_internal(renamed));
            }
        }
        Ok(text)
    }
}

impl Relabel for Relabelling {
    fn relabel(&self, label: Label, old: &Labels, new: &Labels) -> Result<Label, Diagnostic> {
        let is_internal = |text: &str| match old.find(text) {
            _ if self.is_i_visible && text == "i" => false,
            Some(known) => known == Label::INTERNAL,
            None => self.aliases.contains(&text),
        };
        through_marks(label, old, new, |text| self.apply(text, &is_internal))
    }
}

/// Relabels by a function on texts, where `None` is the internal action. The mark of a refused step
/// stays a mark, of whatever its label becomes.
pub fn through_marks(
    label: Label,
    old: &Labels,
    new: &Labels,
    function: impl FnOnce(Option<String>) -> Result<Option<String>, Diagnostic>,
) -> Result<Label, Diagnostic> {
    let whole = old.text(label);
    let refused = whole.strip_prefix(REFUSAL);
    let text = refused.unwrap_or(&whole);
    let is_internal = refused.map_or(label, |it| old.find(it).unwrap_or(label)) == Label::INTERNAL;
    Ok(match (function((!is_internal).then(|| text.into()))?, refused) {
        (None, None) => Label::INTERNAL,
        (Some(text), None) => new.intern(&text),
        (text, Some(_)) => new
            .intern(&format!("{REFUSAL}{}", text.as_deref().unwrap_or(&new.text(Label::INTERNAL)))),
    })
}
