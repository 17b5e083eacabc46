//! How a replay and the simulator both put labels, processes, variables and source text.

use std::collections::HashMap;
use std::rc::Rc;

use karri::{Sources, Span, has_extension};
use serde::Serialize;

use crate::units;

/// How many characters of the source are quoted.
pub const MOST_QUOTED: usize = 72;

/// Processes of the same name are told apart by their places, from the left.
pub fn numbered(name: &str, unit: usize, is_shared: bool) -> String {
    if is_shared { format!("{}#{}", plain(name), unit + 1) } else { plain(name) }
}

/// `PUT !1`, or `i (SEND !1)` for a step that is hidden or renamed.
pub fn heading(label: &str, unhidden: &str) -> String {
    if label == unhidden { plain(label) } else { format!("{} ({})", plain(label), plain(unhidden)) }
}

/// A user's text, with nothing that a terminal would obey.
pub fn plain(text: &str) -> String {
    let escaped =
        |it: char| if it.is_control() { it.escape_default().collect() } else { String::from(it) };
    if text.contains(char::is_control) { text.chars().map(escaped).collect() } else { text.into() }
}

pub fn assignments(variables: &[(String, String)]) -> String {
    let each = variables
        .iter()
        .map(|(name, value)| format!("{name} = {}", units::one_line(&plain(value))));
    each.collect::<Vec<_>>().join(", ")
}

/// A piece of source text, as every view shows it.
#[derive(PartialEq, Serialize)]
pub struct Quote {
    pub file: String,
    pub line: usize,
    pub column: usize,
    /// On one line, without comments, and cut short.
    pub text: String,
}

impl Quote {
    pub fn new(span: Span, sources: &Sources) -> Self {
        let karri::Location { file, line, column } = sources.locate(span);
        let written = uncommented(sources.slice(span), has_extension(file, &["lnt", "exp"]));
        let text =
            plain(&written.split_whitespace().take(MOST_QUOTED).collect::<Vec<_>>().join(" "));
        let more = if text.chars().count() > MOST_QUOTED { " ..." } else { "" };
        Quote { file: file.into(), line, column, text: format!("{text:.MOST_QUOTED$}{more}") }
    }

    /// `bank.lnt:27`
    pub fn place(&self) -> String {
        format!("{}:{}", plain(&self.file), self.line)
    }
}

/// Quotes each span once, as a long trace passes the same ones again and again.
pub struct Quoter<'a> {
    sources: &'a Sources,
    known: HashMap<Span, Rc<Quote>>,
}

impl<'a> Quoter<'a> {
    pub fn new(sources: &'a Sources) -> Self {
        Quoter { sources, known: HashMap::new() }
    }

    pub fn quote(&mut self, span: Span) -> Rc<Quote> {
        self.known.entry(span).or_insert_with(|| Quote::new(span, self.sources).into()).clone()
    }
}

/// Once lines are joined, nothing would show where a comment ends.
fn uncommented(mut rest: &str, has_line_comments: bool) -> String {
    let mut kept = String::new();
    while let Some(first) = rest.chars().next() {
        let through = |from: usize, end: &str| {
            rest[from..].find(end).map_or(rest.len(), |at| from + at + end.len())
        };
        let (length, is_comment) = match first {
            '(' if rest.starts_with("(*") => (through(2, "*)"), true),
            '-' if has_line_comments && rest.starts_with("--") => (through(2, "\n"), true),
            '"' => (through(1, "\""), false),
            _ => (first.len_utf8(), false),
        };
        kept += if is_comment { " " } else { &rest[..length] };
        rest = &rest[length..];
    }
    kept
}
