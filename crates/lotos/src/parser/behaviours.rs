//! Behaviour expressions. Runs of prefixes and of binary operators are read in loops.

use karri_source::Span;

use super::pragmas::Subject;
use super::{Parsed, Parser};
use crate::lexer::{Keyword, Kind, NAME};
use crate::syntax::{
    Call, ExitValue, Expression, ExpressionId, ExpressionKind, GateRange, Link, Offer, Operator,
    Prefix, Premise,
};

/// The level of `[]`, the binary operator that binds tightest.
const TIGHTEST: u8 = 3;

fn operator_level(kind: Kind) -> Option<u8> {
    match kind {
        Kind::Enable => Some(0),
        Kind::Disable => Some(1),
        Kind::Synchronise | Kind::Interleave | Kind::OpenGates => Some(2),
        Kind::Choice => Some(TIGHTEST),
        _ => None,
    }
}

impl Parser<'_> {
    pub(super) fn expression(&mut self, kind: ExpressionKind, span: Span) -> ExpressionId {
        self.syntax.expressions.push(Expression { kind, span })
    }

    /// A behaviour that runs to the edge of its definition.
    pub(super) fn whole_behaviour(&mut self) -> ExpressionId {
        let failures = self.failures;
        let (behaviour, mut pieces) = (self.chain(0), Vec::new());
        while !self.at_boundary() {
            // After an error, its opening bracket may well have been skipped.
            if self.failures == failures || !self.at(Kind::Close) {
                self.misplaced("an operator or the end of the behaviour", None);
            }
            let misplaced = self.advance();
            if !self.at_boundary() {
                let span = Span { start: misplaced.end, ..misplaced };
                pieces.push(Link { operator: Operator::Choice, span, operand: self.chain(0) });
            }
        }
        self.linked(behaviour, pieces)
    }

    /// Reports a token that cannot follow a complete behaviour.
    fn misplaced(&mut self, what: &str, opening: Option<Span>) {
        let mut error = self.expected(what);
        if self.at(Kind::Semicolon) {
            error = error.help("only an action comes before `;`; after a behaviour, use `>>`");
        } else if let Some(opening) = opening {
            error = error.at(opening, "this is still open");
        } else if self.at(NAME) && self.tokens[self.position - 1].kind == NAME {
            error = error.help("an action ends with `;`");
        }
        self.fail(error);
    }

    fn chain(&mut self, level: u8) -> ExpressionId {
        let operand = |parser: &mut Self| match level {
            TIGHTEST => parser.prefixed(),
            _ => parser.chain(level + 1),
        };
        let first = operand(self);
        let mut links = Vec::new();
        while operator_level(self.peek()) == Some(level) {
            let start = self.span();
            let operator = self.operator();
            if operator.is_err() {
                let ends = [Kind::CloseGates, Keyword::In.into(), Kind::Semicolon];
                self.skip_until(|kind| ends.contains(&kind));
                ends.into_iter().any(|end| self.eat(end));
            }
            let (span, operand) = (self.since(start), operand(self));
            links.extend(operator.map(|operator| Link { operator, span, operand }));
        }
        self.linked(first, links)
    }

    fn linked(&mut self, first: ExpressionId, links: Vec<Link>) -> ExpressionId {
        match links.first().map(|link| link.span) {
            Some(span) => self.expression(ExpressionKind::Chain(first, links), span),
            None => first,
        }
    }

    fn operator(&mut self) -> Parsed<Operator> {
        if self.eat(Kind::Choice) {
            return Ok(Operator::Choice);
        }
        if self.eat(Kind::Disable) {
            return Ok(Operator::Disable);
        }
        if !self.at(Kind::Enable) {
            return self.parallel_operator();
        }
        let mut atomic = self.pragmas(Subject::Enabling).atomic;
        self.advance();
        atomic |= self.pragmas(Subject::Enabling).atomic;
        let mut accept = Vec::new();
        if self.eat(Keyword::Accept) {
            accept = self.separated(Self::variables)?;
            self.expect(Keyword::In, "`,` or `in`")?;
        }
        Ok(Operator::Enable { accept, atomic })
    }

    fn parallel_operator(&mut self) -> Parsed<Operator> {
        if self.eat(Kind::Synchronise) {
            return Ok(Operator::Parallel(None));
        }
        let (opening, mut gates) = (self.span(), Vec::new());
        if !self.eat(Kind::Interleave) {
            self.expect(Kind::OpenGates, "`|||`, `||` or `|[`")?;
            if !self.at(Kind::CloseGates) {
                gates = self.separated(Self::gate)?;
            }
            self.close(Kind::CloseGates, "`,` or `]|`", opening)?;
        }
        Ok(Operator::Parallel(Some(gates)))
    }

    fn prefixed(&mut self) -> ExpressionId {
        let mut prefixes = Vec::new();
        let last = loop {
            let start = self.span();
            if self.at(Kind::OpenSquare) || self.at_action() {
                let mut offers = Vec::new();
                if let Ok(prefix) = self.prefix(&mut offers) {
                    prefixes.push(prefix);
                    continue;
                }
                // What a broken action receives is in scope all the same.
                if !offers.is_empty() {
                    let gate = self.name_at(start);
                    prefixes.push((
                        Prefix::Action { gate, offers, predicate: None },
                        self.since(start),
                    ));
                }
            } else if let Ok(last) = self.primary() {
                break last;
            }
            self.skip_prefix();
            if !self.eat(Kind::Semicolon) && !self.eat(Kind::Arrow) {
                break self.expression(ExpressionKind::Missing, start);
            }
        };
        match prefixes.first().map(|prefix| prefix.1) {
            Some(span) => self.expression(ExpressionKind::Prefixed(prefixes, last), span),
            None => last,
        }
    }

    fn skip_prefix(&mut self) {
        self.skip_until(|kind| {
            matches!(kind, Kind::Semicolon | Kind::Arrow) || operator_level(kind).is_some()
        });
        // A bracket that was skipped may have closed a behaviour; later errors would be guesses.
        if self.depth > 0 && self.tokens[self.position - 1].kind == Kind::Close {
            self.believed_from = self.believed_from.max(self.next_boundary() + 1);
        }
    }

    fn next_boundary(&mut self) -> usize {
        if self.believed_from > self.position + super::QUIET_TOKENS {
            return self.believed_from - 1;
        }
        let here = self.position;
        while !self.at_boundary() {
            self.advance();
        }
        std::mem::replace(&mut self.position, here)
    }

    /// Tells `G [p]; ...` from the call `P [G]`.
    fn at_action(&self) -> bool {
        if !self.at(NAME) {
            return false;
        }
        let after = self.name_length();
        match self.token(after).kind {
            Kind::Semicolon | Kind::Send | Kind::Receive => true,
            Kind::OpenSquare => {
                let kind = |ahead: usize| self.token(ahead).kind;
                let in_term = |ahead: &usize| {
                    matches!(
                        kind(*ahead),
                        Kind::Word(_)
                            | Kind::Special
                            | Kind::Open
                            | Kind::Close
                            | Kind::Comma
                            | Kind::Equals
                    )
                };
                let end = after + 1 + (after + 1..).take_while(in_term).count();
                let lists_gates = kind(after + 2) == Kind::Comma;
                !lists_gates && kind(end) == Kind::CloseSquare && kind(end + 1) == Kind::Semicolon
            }
            _ => false,
        }
    }

    /// After an error, `offers` has those that were read.
    fn prefix(&mut self, offers: &mut Vec<Offer>) -> Parsed<(Prefix, Span)> {
        let start = self.span();
        if let Some(condition) = self.condition()? {
            let span = self.since(start);
            self.expect(Kind::Arrow, "`->` after the guard")?;
            return Ok((Prefix::Guard(condition), span));
        }
        let gate = self.gate()?;
        loop {
            if self.eat(Kind::Send) {
                offers.push(Offer::Send(self.term()?));
            } else if self.eat(Kind::Receive) {
                offers.push(Offer::Receive(self.variables()?));
            } else {
                break;
            }
        }
        let predicate = self.condition()?;
        let span = self.since(start);
        if !self.eat(Kind::Semicolon) {
            let error = self.expected("`;`").at(span, "after this action");
            let failed = self.fail(match self.peek() {
                NAME | Kind::Special => error,
                _ => error.help("an action is followed by `;` and a behaviour, such as `; stop`"),
            });
            return Err(failed);
        }
        Ok((Prefix::Action { gate, offers: std::mem::take(offers), predicate }, span))
    }

    /// `[p]`, if it is there.
    fn condition(&mut self) -> Parsed<Option<Premise>> {
        let opening = self.span();
        if !self.eat(Kind::OpenSquare) {
            return Ok(None);
        }
        let premise = self.premise()?;
        self.close(Kind::CloseSquare, "`]`", opening)?;
        Ok(Some(premise))
    }

    fn primary(&mut self) -> Parsed<ExpressionId> {
        let start = self.span();
        let kind = if self.eat(Keyword::Stop) {
            ExpressionKind::Stop
        } else if self.eat(Keyword::Exit) {
            ExpressionKind::Exit(self.optional_list(Kind::Open, |parser| {
                match parser.eat(Keyword::Any) {
                    true => parser.sort().map(ExitValue::Any),
                    false => parser.term().map(ExitValue::Term),
                }
            })?)
        } else if self.at(NAME) {
            ExpressionKind::Call(self.call()?)
        } else if self.eat(Kind::Open) {
            let inner = self.inner()?;
            if !self.eat(Kind::Close) {
                self.misplaced("an operator or `)`", Some(start));
                self.believed_from = self.believed_from.max(self.next_boundary() + 1);
                return Ok(inner);
            }
            ExpressionKind::Brackets(inner)
        } else {
            return self.binder();
        };
        Ok(self.expression(kind, self.since(start)))
    }

    fn inner(&mut self) -> Parsed<ExpressionId> {
        self.nested(|parser| Ok(parser.chain(0)))
    }

    pub(super) fn call(&mut self) -> Parsed<Call> {
        Ok(Call {
            process: self.name("a process")?,
            gates: self.optional_list(Kind::OpenSquare, Self::gate)?,
            arguments: self.optional_list(Kind::Open, Self::term)?,
        })
    }

    /// `let`, `hide`, `choice` and `par`, whose bodies reach as far right as they can.
    fn binder(&mut self) -> Parsed<ExpressionId> {
        let start = self.span();
        let (span, kind);
        if self.eat(Keyword::Let) {
            let bindings = self.separated(|parser| {
                let variables = parser.variables()?;
                parser.expect(Kind::Equals, "`=`")?;
                Ok((variables, parser.term()?))
            })?;
            span = self.since(start);
            self.expect(Keyword::In, "`,` or `in`")?;
            kind = ExpressionKind::Let(bindings, self.inner()?);
        } else if self.eat(Keyword::Hide) {
            let gates = self.separated(Self::gate)?;
            span = self.since(start);
            self.expect(Keyword::In, "`,` or `in`")?;
            kind = ExpressionKind::Hide(gates, self.inner()?);
        } else if self.eat(Keyword::Par) {
            let ranges = self.separated(Self::gate_range)?;
            span = self.since(start);
            kind = ExpressionKind::OverGates(ranges, self.parallel_operator()?, self.inner()?);
        } else if self.eat(Keyword::Choice) {
            let mut ahead = (0..).map(|ahead| self.token(ahead).kind);
            if ahead.find(|kind| !matches!(*kind, NAME | Kind::Comma)) == Some(Keyword::In.into()) {
                let ranges = self.separated(Self::gate_range)?;
                span = self.since(start);
                self.expect(Kind::Choice, "`,` or `[]`")?;
                kind = ExpressionKind::OverGates(ranges, Operator::Choice, self.inner()?);
            } else {
                let variables = self.separated(Self::variables)?;
                span = self.since(start);
                self.expect(Kind::Choice, "`,` or `[]`")?;
                kind = ExpressionKind::Sum(variables, self.inner()?);
            }
        } else if self.position > 0 && self.tokens[self.position - 1].kind == Kind::Semicolon {
            let help = "an action is followed by a behaviour, such as `stop`, `exit` or a call";
            return Err(self.fail(self.expected("a behaviour").help(help)));
        } else {
            return Err(self.fail(self.expected("a behaviour")));
        }
        Ok(self.expression(kind, span))
    }

    fn gate_range(&mut self) -> Parsed<GateRange> {
        let names = self.separated(Self::gate)?;
        self.expect(Keyword::In, "`,` or `in`")?;
        if !self.at(Kind::OpenSquare) {
            return Err(self.fail(self.expected("a list of gates, such as `[A, B]`")));
        }
        Ok(GateRange { names, range: self.optional_list(Kind::OpenSquare, Self::gate)? })
    }
}
