//! Collects a run's messages, and leaves out those that only follow from others.

use foldhash::HashSet;
use karri_source::{Damage, Diagnostic, FileId, Sources, Span, in_order};

use crate::MAX_MESSAGES;
use crate::lexer::{Kind, lex};
use crate::syntax::{Symbol, Syntax};

/// Messages are found in several passes and shown by position, so more are kept than are shown.
const KEPT: usize = 20 * MAX_MESSAGES;

#[derive(Default)]
pub(crate) struct Report {
    /// Errors in reading the text, which no check of names or sorts can be blamed for.
    syntax_errors: Vec<Diagnostic>,
    others: Vec<Diagnostic>,
    damage: Damage,
    seen: HashSet<(&'static str, Symbol)>,
    seen_here: HashSet<(&'static str, Symbol)>,
    /// All errors so far, kept or not.
    pub errors: usize,
}

fn is_keyword(word: &str) -> bool {
    matches!(lex(FileId::default(), word).tokens[0].kind, Kind::Word(Some(_)))
}

impl Report {
    pub fn syntax_error(&mut self, error: Diagnostic) {
        self.errors += 1;
        if self.syntax_errors.len() < KEPT {
            self.syntax_errors.push(error);
        }
    }

    /// Notes a part whose syntax errors leave the rest worth checking.
    pub fn contain(&mut self, part: Span) {
        if self.damage.parts.len() < KEPT {
            self.damage.parts.push(part);
        }
    }

    /// Notes broken text whose words may have been meant to be declared.
    pub fn doubt(&mut self, declaration: Span) {
        if self.damage.declarations.len() < KEPT {
            self.damage.declarations.push(declaration);
        }
    }

    pub fn is_damaged(&self, declaration: Span) -> bool {
        self.damage.declarations.contains(&declaration)
    }

    pub fn add(&mut self, diagnostic: Diagnostic) {
        self.errors += usize::from(diagnostic.is_error());
        // Warnings never crowd out the errors.
        if self.others.len() < if diagnostic.is_error() { KEPT } else { MAX_MESSAGES } {
            self.others.push(diagnostic);
        }
    }

    /// Whether this is the first complaint of its kind about a name.
    pub fn is_first(&mut self, kind: &'static str, symbol: Symbol) -> bool {
        self.seen.insert((kind, symbol))
    }

    /// The same, within the current type or process: for gates and variables.
    pub fn is_first_here(&mut self, kind: &'static str, symbol: Symbol) -> bool {
        self.seen_here.insert((kind, symbol))
    }

    pub fn begin_definition(&mut self) {
        self.seen_here = HashSet::default();
    }

    /// Whether a message is still likely to be shown, and so worth a search for advice.
    pub fn wants_advice(&self) -> bool {
        self.errors < 2 * MAX_MESSAGES
    }

    /// Drops the messages that may only follow from a syntax error.
    pub fn excuse(&mut self, syntax: &Syntax, sources: &Sources) {
        let Report { others: messages, damage, .. } = self;
        let is_contained = |span| damage.parts.iter().any(|part| part.contains(span));
        damage.is_total = !self.syntax_errors.iter().all(|it| it.span().is_some_and(is_contained));
        let types = syntax.types.values().map(|it| it.span);
        let definitions = types.chain(syntax.processes.values().map(|it| it.span));
        let is_known = |word: &str| is_keyword(word) || ["BOOL", "NAT"].contains(&word);
        damage.excuse(messages, sources, definitions, is_known);
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        in_order([self.others, self.syntax_errors].concat())
    }
}
