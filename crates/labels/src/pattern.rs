//! One regular expression, and the part of a label that it must match.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use fancy_regex::{Captures, Regex, RegexBuilder};
use karri_source::{Diagnostic, Span};

use crate::{Excerpt, posix};

/// In bytes.
const MAX_PATTERN: usize = 1 << 16;

/// For one pattern on one label.
const MAX_BACKTRACKS: usize = 10_000_000;

/// What a pattern must match.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Matching {
    /// The whole label.
    Total,
    /// Any part of it.
    Partial,
    /// Its whole first word.
    Gate,
    GateOrTotal,
}

/// The first word of a label: `lock` in `lock(p1)`, as well as `PUT` in `PUT !1`.
pub fn gate(label: &str) -> &str {
    karri_lts::Action::first_word(label)
}

/// A POSIX basic regular expression. Matching is case-sensitive.
#[derive(Debug)]
pub struct Pattern {
    pub(crate) text: String,
    pub(crate) span: Span,
    pub matching: Matching,
    pub(crate) groups: usize,
    regex: Arc<Regex>,
    has_matched: AtomicBool,
}

impl Clone for Pattern {
    /// The copy has matched nothing yet.
    fn clone(&self) -> Self {
        self.repeated_at(self.span)
    }
}

impl Pattern {
    pub fn new(source: Excerpt, matching: Matching) -> Result<Self, Diagnostic> {
        Self::build(source, matching, false)
    }

    /// A pattern whose partial matches are the leftmost and then the longest, as a renaming needs.
    pub(crate) fn with_extent(source: Excerpt, matching: Matching) -> Result<Self, Diagnostic> {
        Self::build(source, matching, matching == Matching::Partial)
    }

    fn build(source: Excerpt, matching: Matching, is_longest: bool) -> Result<Self, Diagnostic> {
        let Excerpt { text, span } = source;
        let refusal = |message: String| {
            Diagnostic::error(message).at(span, "").help("split it into simpler patterns")
        };
        if text.is_empty() {
            let error = Diagnostic::error("this pattern is empty").at(span, "");
            return Err(error.help("`.*` matches every label"));
        } else if text.len() > MAX_PATTERN {
            return Err(refusal(format!("this pattern is longer than {MAX_PATTERN} bytes")));
        }
        let posix::Translation { regex, groups } = posix::translate(source)?;
        let regex = if matching == Matching::Partial { regex } else { format!("^(?:{regex})$") };
        let regex = RegexBuilder::new(&regex)
            .leftmost_longest(is_longest)
            .backtrack_limit(MAX_BACKTRACKS)
            .build()
            .map(Arc::new)
            .map_err(|error| refusal(format!("this pattern is too intricate: {error}")))?;
        let has_matched = AtomicBool::new(false);
        Ok(Pattern { text: text.into(), span, matching, groups, regex, has_matched })
    }

    /// The same pattern, written again at `span`. It shares the compiled form.
    pub fn repeated_at(&self, span: Span) -> Self {
        let (text, regex) = (self.text.clone(), self.regex.clone());
        Pattern { text, span, regex, has_matched: AtomicBool::new(false), ..*self }
    }

    /// This pattern, which messages then quote as the user wrote it.
    pub fn written_as(self, text: &str) -> Self {
        Pattern { text: text.into(), ..self }
    }

    /// The error is a search that gave up, which is never taken for a mismatch.
    pub fn matches(&self, label: &str) -> Result<bool, Diagnostic> {
        self.test(label).inspect(|&is_match| self.note(is_match))
    }

    /// As it was written.
    pub fn source(&self) -> Excerpt<'_> {
        Excerpt { text: &self.text, span: self.span }
    }

    /// Whether a label has matched so far.
    pub fn has_matched(&self) -> bool {
        self.has_matched.load(Relaxed)
    }

    pub(crate) fn note(&self, is_match: bool) {
        self.has_matched.fetch_or(is_match, Relaxed);
    }

    /// As [`Self::matches`], but leaves no record.
    pub fn test(&self, label: &str) -> Result<bool, Diagnostic> {
        let test = |text: &str| self.regex.is_match(text).map_err(|_| self.gave_up(label));
        match self.matching {
            Matching::Total | Matching::Partial => test(label),
            Matching::Gate => test(gate(label)),
            Matching::GateOrTotal => Ok(test(gate(label))? || test(label)?),
        }
    }

    /// Each match in a label, from left to right.
    pub(crate) fn captures<'t>(
        &self,
        label: &'t str,
    ) -> impl Iterator<Item = Result<Captures<'t, str>, Diagnostic>> {
        let text = if self.matching == Matching::Gate { gate(label) } else { label };
        let found = self.regex.captures_iter(text);
        found.map(|found| found.inspect(|_| self.note(true)).map_err(|_| self.gave_up(label)))
    }

    fn gave_up(&self, label: &str) -> Diagnostic {
        Diagnostic::error(format!("matching this pattern on `{label:.200}` takes too many steps"))
            .at(self.span, "")
            .help("use fewer back-references, or fewer repetitions inside repetitions")
    }
}
