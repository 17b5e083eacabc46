//! Which messages of a checker only follow from a syntax error.

use foldhash::{HashMap, HashSet};

use crate::{Diagnostic, Sources, Span, words};

/// What a parser could not read.
#[derive(Clone, Debug, Default)]
pub struct Damage {
    /// Text in which no message of a checker can be trusted.
    pub parts: Vec<Span>,
    /// Text whose words may be names that it was meant to declare.
    pub declarations: Vec<Span>,
    /// Whether anything at all may be missing.
    pub is_total: bool,
}

impl Damage {
    /// Drops the messages about damaged parts, and about the `definitions` that mention a word of a
    /// damaged declaration, unless that word `is_known` anyway. Words are in upper case.
    pub fn excuse(
        &self,
        messages: &mut Vec<Diagnostic>,
        sources: &Sources,
        definitions: impl Iterator<Item = Span>,
        is_known: impl Fn(&str) -> bool,
    ) {
        let is_damaged = |span| self.parts.iter().any(|part| part.contains(span));
        messages.retain(|message| !self.is_total && !message.span().is_some_and(is_damaged));
        if self.declarations.is_empty() {
            return;
        }
        let keys =
            |span| words(sources, span, &[]).map(|word| sources.slice(word).to_ascii_uppercase());
        let declared = self.declarations.iter().copied().flat_map(keys);
        let doubtful = HashSet::from_iter(declared.filter(|key| !is_known(key)));
        let (definitions, mut verdicts) = (Vec::from_iter(definitions), HashMap::default());
        messages.retain(|message| {
            let Some(span) = message.span() else { return true };
            let around = definitions.iter().copied().filter(|it| it.contains(span));
            let innermost = around.max_by_key(|it| it.start).unwrap_or(span);
            let is_sound = || !keys(innermost).any(|key| doubtful.contains(&key));
            *verdicts.entry(innermost).or_insert_with(is_sound)
        });
    }
}
