//! Broken text. A definition gives one error, and is then read again with every rule relaxed:
//! missing marks are assumed, and what fits nowhere is skipped. That keeps its names and scopes.

use cranelift_entity::EntityRef;
use karri_source::{Diagnostic, MAX_MESSAGES, Span};

use super::definitions::DEFINITIONS;
use super::statements::OPENERS;
use super::{Parsed, Parser};
use crate::lexer::Kind;
use crate::syntax::{Statement, StatementId};

/// How many tokens ahead, and how many constructs outwards, a repair looks.
pub(super) const REACH: usize = 64;

/// What may end a run of statements in a construct, besides its `end`.
fn separators(keyword: &str) -> &'static [&'static str] {
    match keyword {
        "if" | "only" => &["else", "elsif"],
        "alt" | "select" => &["[]"],
        "par" => &["||"],
        "case" => &["|"],
        "disrupt" => &["by"],
        "for" => &["while", "until", "by", "loop"],
        "trap" => &["|", ",", "in", "exception"],
        _ => &[],
    }
}

impl<'a> Parser<'a> {
    /// Reads a part of a module, and says whether it was free of errors.
    pub(super) fn part(
        &mut self,
        errors: &mut Vec<Diagnostic>,
        parse: impl Fn(&mut Self) -> Parsed<()>,
    ) -> bool {
        let (start, statements) = (self.position, self.syntax.statements.len());
        let ([opening, name, after_name], is_named) =
            ([0, 1, 2].map(|it| self.peek(it)), self.is_name(1));
        self.is_in_body = false;
        let error = parse(self).err().map(|error| *error);
        let (has_header, mut lost) = (self.is_in_body, None);
        if error.is_some() {
            for abandoned in (statements..self.syntax.statements.len()).map(StatementId::new) {
                self.syntax.statements[abandoned].0 = Statement::Null;
            }
            (self.position, self.mending) = (start, Some(Vec::new()));
            let is_kept = parse(self).is_ok();
            self.mending = None;
            let (rest, position) =
                (if is_kept { self.peek(0).span } else { opening.span }, self.position);
            self.position = position.max(start + 1).min(self.tokens.len() - 1);
            while self.peek(0).kind != Kind::End && !self.starts_definition(0) {
                self.advance();
            }
            lost = (self.position > position || !is_kept).then(|| self.since(rest));
        }
        let end = self.next_start();
        let is_passed = |stray: &mut Diagnostic| stray.span().is_some_and(|it| it.start < end);
        let strays = Vec::from_iter(std::iter::from_fn(|| self.strays.pop_if(is_passed)));
        let Some(error) = strays.into_iter().next().or(error) else { return true };
        if errors.len() > MAX_MESSAGES {
            self.position = self.tokens.len() - 1;
            self.syntax.damage.is_total = true;
        }
        errors.push(error);

        let (damage, whole) = (&mut self.syntax.damage, Span { end, ..opening.span });
        damage.parts.push(whole);
        damage.declarations.extend(lost);
        match opening.text {
            // A function without parameters may give the bound of a type.
            "function" | "process" if has_header && after_name.text != ":" => {}
            "function" | "process" if is_named => damage.declarations.push(name.span),
            "type" | "channel" if is_named => damage.declarations.push(whole),
            _ => damage.is_total = true,
        }
        false
    }

    /// Whether a keyword there opens a definition, and does not just close one.
    pub(super) fn starts_definition(&self, ahead: usize) -> bool {
        let name = self.peek(ahead + 1);
        let is_named = || match name.kind {
            Kind::Word => name.text != "end" && !DEFINITIONS.contains(&name.text),
            kind => kind != Kind::End && (kind != Kind::Mark || name.text == "_"),
        };
        let before = if ahead == 0 { self.previous() } else { self.peek(ahead - 1) };
        let keyword = self.peek(ahead);
        let is_closing = || {
            let has_header = ["[", "(", ":", "is"].contains(&self.peek(ahead + 2).text);
            !has_header
                || !self.text[before.span.end as usize..keyword.span.start as usize].contains('\n')
        };
        DEFINITIONS.contains(&keyword.text) && is_named() && !(before.text == "end" && is_closing())
    }

    /// Notes that a construct is open.
    pub(super) fn enter(&mut self, keyword: &'a str) {
        self.mending.iter_mut().for_each(|open| open.push(keyword));
    }

    /// Nothing in place of an error.
    pub(super) fn mended<T: Default>(&self, parsed: Parsed<T>) -> Parsed<T> {
        if self.mending.is_some() { Ok(parsed.unwrap_or_default()) } else { parsed }
    }

    /// Goes past a token that is a little further on, or else acts as if it were here.
    pub(super) fn assume(&mut self, text: &str) -> bool {
        if self.mending.is_some() && ![":", "(", "_"].contains(&text) {
            let is_stop = |&ahead: &usize| {
                let found = self.peek(ahead).text;
                [text, ";", "end", "is", ""].contains(&found)
                    || OPENERS.contains(&found)
                    || self.starts_definition(ahead)
            };
            let stop = (0..REACH).find(is_stop).filter(|&ahead| self.peek(ahead).text == text);
            self.position += stop.map_or(0, |ahead| ahead + 1);
        }
        self.mending.is_some()
    }

    /// As [`Self::since`]. What is not closed goes on up to the next token, as the user types there.
    pub(super) fn extent(&self, start: Span) -> Span {
        if self.mending.is_none() || self.tokens[self.position.saturating_sub(2)].text == "end" {
            return self.since(start);
        }
        Span { end: self.next_start(), ..start }
    }

    fn next_start(&self) -> u32 {
        if self.peek(0).kind == Kind::End {
            self.text.len() as u32
        } else {
            self.peek(0).span.start
        }
    }

    pub(super) fn mended_statements(&mut self) -> Vec<StatementId> {
        let (depth, mut statements) = (self.mending.as_ref().map_or(0, Vec::len), Vec::new());
        let mut is_due = true;
        while !(self.ends_statements() && !(is_due && self.opens_statement(0))) {
            let start = self.position;
            if self.opens_statement(0) {
                statements.extend(self.statement().ok());
                self.mending.iter_mut().for_each(|open| open.truncate(depth));
            }
            // The word after an `end` that closes nothing opens nothing either.
            if self.position == start && self.advance().text == "end" && !self.is_name(0) {
                self.position += usize::from(OPENERS.contains(&self.peek(0).text));
            }
            is_due = self.previous().text == ";";
        }
        statements
    }

    fn ends_statements(&self) -> bool {
        let ends = |keyword: &&str| {
            self.at_end_of(keyword) || separators(keyword).contains(&self.peek(0).text)
        };
        self.peek(0).kind == Kind::End
            || self.starts_definition(0)
            || self.mending.iter().flatten().rev().take(REACH).any(ends)
    }
}
