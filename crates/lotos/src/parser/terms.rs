//! Data terms. All infix operations have one precedence and group to the left.

use karri_source::Span;

use super::{Parsed, Parser};
use crate::MAX_NESTING;
use crate::lexer::{Keyword, Kind, NAME};
use crate::syntax::{Premise, Term, TermKind, TermNode};

impl Parser<'_> {
    pub(super) fn premise(&mut self) -> Parsed<Premise> {
        let left = self.term()?;
        let right = if self.eat(Kind::Equals) { Some(self.term()?) } else { None };
        Ok(Premise { left, right })
    }

    pub(super) fn term(&mut self) -> Parsed<Term> {
        // Terms have a nesting allowance of their own.
        let depth = std::mem::take(&mut self.depth);
        let height = self.infix_term();
        self.depth = depth;
        height.map(|_| Term(self.syntax.terms.len() as u32 - 1))
    }

    /// This rule and the next give the height of the term that they have appended.
    fn infix_term(&mut self) -> Parsed<usize> {
        let start = (self.syntax.terms.len() as u32, self.span());
        let mut height = self.simple_term()?;
        // A word with no operand after it more likely follows a forgotten `;`.
        while self.at(Kind::Special)
            || self.at(NAME) && matches!(self.token(1).kind, NAME | Kind::Special | Kind::Open)
        {
            let operator = self.advance();
            let name = self.name_at(operator);
            height = 1 + height.max(self.simple_term()?);
            if height + self.depth > MAX_NESTING {
                return Err(self.too_deep());
            }
            self.push_term(TermKind::Apply { name, arity: 2, infix: true }, start);
        }
        Ok(height)
    }

    fn simple_term(&mut self) -> Parsed<usize> {
        let start = (self.syntax.terms.len() as u32, self.span());
        let mut height = 0;
        if self.eat(Kind::Open) {
            height = self.nested(Self::infix_term)?;
            self.close(Kind::Close, "`)`", start.1)?;
            self.push_term(TermKind::Brackets, start);
        } else if self.eat(NAME) || self.eat(Kind::Special) {
            let name = self.name_at(start.1);
            let arguments = self.optional_list(Kind::Open, |parser| {
                height = height.max(1 + parser.nested(Self::infix_term)?);
                Ok(())
            })?;
            let arity = arguments.len() as u32;
            self.push_term(TermKind::Apply { name, arity, infix: false }, start);
        } else {
            return Err(self.not_a_name("a value"));
        }
        if self.eat(Keyword::Of) {
            let sort = self.sort()?;
            self.push_term(TermKind::Of(sort), start);
        }
        Ok(height)
    }

    fn push_term(&mut self, kind: TermKind, (first, span): (u32, Span)) {
        let span = self.since(span);
        self.syntax.terms.push(TermNode { kind, first, span });
    }
}
