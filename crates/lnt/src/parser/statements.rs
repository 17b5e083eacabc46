//! Statements and behaviours, which share one grammar.

use karri_source::{Diagnostic, Span};

use super::mending::REACH;
use super::{Parsed, Parser};
use crate::lexer::{Kind, number};
use crate::syntax::{
    Actuals, Call, Clause, Expression, ExpressionId, Loop, Name, Statement, StatementId,
};

/// The reserved words that start a statement.
pub(super) const OPENERS: [&str; 17] = [
    "assert", "break", "case", "disrupt", "eval", "for", "hide", "if", "loop", "null", "only",
    "par", "raise", "return", "stop", "var", "while",
];

impl Parser<'_> {
    fn push(&mut self, statement: Statement, start: Span) -> StatementId {
        let span = self.extent(start);
        self.syntax.statements.push((statement, span))
    }

    pub(super) fn opens_statement(&self, ahead: usize) -> bool {
        self.is_name(ahead) || OPENERS.contains(&self.peek(ahead).text)
    }

    pub(super) fn statements(&mut self) -> Parsed<StatementId> {
        let start = self.peek(0).span;
        let statements = self.nested(|this| match this.mending {
            Some(_) => Ok(this.mended_statements()),
            None => this.separated(";", Self::statement),
        })?;
        Ok(if let [only] = statements[..] {
            only
        } else {
            self.push(Statement::Sequence(statements), start)
        })
    }

    pub(super) fn statement(&mut self) -> Parsed<StatementId> {
        if !self.opens_statement(0) {
            let mut error = self.expected("a statement");
            if self.previous().text == ";" {
                error.help =
                    Some("`;` stands between two statements, so remove the one before this".into());
            }
            return Err(error);
        }
        let token = self.peek(0);
        let is_contextual = ["alt", "select", "trap", "use", "access"].contains(&token.text)
            && (self.opens_statement(1) || self.opens_handler(1));
        let statement = match token.text {
            "assert" => return self.assertion("assert"),
            keyword if keyword != "eval" && (is_contextual || !self.is_name(0)) => {
                self.advance();
                self.enter(keyword);
                self.after_keyword(keyword, token.span)?
            }
            _ => self.assignment_or_call()?,
        };
        Ok(self.push(statement, token.span))
    }

    fn after_keyword(&mut self, keyword: &str, opening: Span) -> Parsed<Statement> {
        let (statement, closing) = match keyword {
            "null" => return Ok(Statement::Null),
            "stop" => return Ok(Statement::Stop),
            "return" => {
                let has_value = self.starts_expression(0);
                return Ok(Statement::Return(has_value.then(|| self.expression()).transpose()?));
            }
            "break" => return Ok(Statement::Break(self.is_name(0).then(|| self.take_name()))),
            "raise" => return self.raised().map(Statement::Raise),
            "use" => return self.names().map(Statement::Use),
            "access" => return self.names().map(Statement::Access),
            "var" => (Statement::Var(self.variables()?, self.scope()?), keyword),
            "hide" => {
                (Statement::Hide(self.list(Self::event_group)?.concat(), self.scope()?), keyword)
            }
            "if" | "only" => (self.conditional(keyword == "only")?, "if"),
            "case" => (self.case()?, keyword),
            "loop" | "while" | "for" => (Statement::Loop(self.repetition(keyword)?), "loop"),
            "trap" => (self.trap()?, keyword),
            "par" => (self.parallel()?, keyword),
            "disrupt" => {
                let body = self.statements()?;
                self.expect("by")?;
                (Statement::Disrupt(body, self.statements()?), keyword)
            }
            _ => {
                self.module.is_since_2024 |= keyword == "alt";
                (Statement::Alt(self.separated("[]", Self::statements)?), keyword)
            }
        };
        self.close(closing, opening)?;
        Ok(statement)
    }

    fn scope(&mut self) -> Parsed<StatementId> {
        self.expect("in")?;
        self.statements()
    }

    fn raised(&mut self) -> Parsed<Name> {
        let name = self.name()?;
        if self.eat("(") && !self.eat(")") {
            let error = Diagnostic::error("karri does not run exceptions that carry values");
            return Err(Box::new(
                error.at(self.peek(0).span, "").help("assign them to variables before the `raise`"),
            ));
        }
        Ok(name)
    }

    pub(super) fn assertion(&mut self, keyword: &'static str) -> Parsed<StatementId> {
        let start = self.advance().span;
        let assertion = Statement::Assert {
            keyword,
            test: self.expression()?,
            raises: self.after("raise", Self::raised)?,
        };
        Ok(self.push(assertion, start))
    }

    /// Whether a variable with indices or fields starts here, rather than a call with gates.
    fn starts_target(&self) -> bool {
        let (mut ahead, mut open) = (1, 0);
        while open > 0 || self.peek(ahead).text == "[" {
            match self.peek(ahead).text {
                _ if self.mending.is_some() && ahead > REACH => return false,
                "[" => open += 1,
                "]" => open -= 1,
                "" | ";" => return false,
                _ => {}
            }
            ahead += 1;
        }
        [":=", "."].contains(&self.peek(ahead).text)
    }

    /// A call, in which `[]` is an empty list of gates unless a statement follows it.
    pub(super) fn invocation(&mut self) -> Parsed<Call> {
        if self.peek(1).text != "[]" || self.opens_statement(2) {
            return self.call();
        }
        let name = self.name()?;
        self.advance();
        Ok(Call { name, events: Actuals::default(), arguments: self.arguments()? })
    }

    fn assignment_or_call(&mut self) -> Parsed<Statement> {
        let has_eval = self.eat("eval");
        if !self.starts_target() {
            let call = self.invocation()?;
            if self.at("=") || self.at("==") {
                return Err(Box::new(
                    self.expected("`:=`").help("an assignment is written `x := v`"),
                ));
            }
            let test = self.after("where", Self::expression)?;
            return Ok(Statement::Invoke { call, test, has_eval });
        }
        let target = self.operand()?;
        self.expect(":=")?;
        if let (Expression::Name(name), _) = &self.syntax.expressions[target]
            && self.at("any")
        {
            let target = name.clone();
            self.advance();
            let of = (self.eat("of") || self.is_name(0)).then(|| self.name()).transpose()?;
            return Ok(Statement::Choose {
                target,
                of,
                test: self.after("where", Self::expression)?,
            });
        }
        Ok(Statement::Assign { target, value: self.expression()? })
    }

    fn conditional(&mut self, is_only: bool) -> Parsed<Statement> {
        if is_only {
            self.expect("if")?;
        }
        let branches = self.separated("elsif", |this| {
            let test = this.expression()?;
            this.expect("then")?;
            Ok((test, this.statements()?))
        })?;
        Ok(Statement::If { branches, otherwise: self.after("else", Self::statements)?, is_only })
    }

    fn case(&mut self) -> Parsed<Statement> {
        let values = self.separated(",", Self::expression)?;
        let has_in = self.eat("in");
        let variables = self.after("var", Self::variables)?;
        self.module.is_version_6 |= has_in && variables.is_some();
        if variables.is_some() || !has_in {
            self.expect("in")?;
        }
        self.eat("|");
        let clauses = self.separated("|", |this| {
            let alternatives = this.separated("|", Self::alternative)?;
            this.expect("->")?;
            Ok(Clause { alternatives, body: this.statements()? })
        })?;
        Ok(Statement::Case { values, variables: variables.unwrap_or_default(), clauses })
    }

    fn alternative(&mut self) -> Parsed<(Vec<ExpressionId>, Option<ExpressionId>)> {
        Ok((self.separated(",", Self::expression)?, self.after("where", Self::expression)?))
    }

    fn repetition(&mut self, keyword: &str) -> Parsed<Loop> {
        let (mut start, mut during, mut until, mut step) = (None, None, None, None);
        if keyword == "for" {
            start = Some(self.statements()?);
            until = self.after("until", Self::expression)?;
            if until.is_none() {
                self.expect("while")?;
            }
        }
        if keyword != "loop" {
            during = until.is_none().then(|| self.expression()).transpose()?;
            if keyword == "for" {
                self.expect("by")?;
                step = Some(self.statements()?);
            }
            self.expect("loop")?;
        }
        let label = (self.is_name(0) && self.peek(1).text == "in").then(|| self.take_name());
        self.position += usize::from(label.is_some());
        Ok(Loop { label, start, during, until, step, body: self.statements()? })
    }

    fn trap(&mut self) -> Parsed<Statement> {
        let mut handlers = Vec::new();
        loop {
            self.position += usize::from(self.opens_handler(0));
            let name = self.name()?;
            let channel = self.after(":", Self::name)?;
            self.module.trap_channels.extend(channel);
            if !self.eat("is") {
                self.expect("->")?;
            }
            handlers.push((name, self.statements()?));
            if !(self.eat("|") || self.eat(",") || self.opens_handler(0)) {
                return Ok(Statement::Trap { handlers, body: self.scope()? });
            }
        }
    }

    /// Whether a list of gates starts here, and ends with this word.
    fn has_gates_before(&self, word: &str) -> bool {
        let is_inside = |ahead: usize| {
            let token = self.peek(ahead);
            let follows_name = ahead > 0 && self.is_name(ahead - 1);
            self.is_name(ahead) && !follows_name
                || token.kind == Kind::Digits
                || [",", "#"].contains(&token.text)
        };
        let end = (0..).take_while(|&ahead| is_inside(ahead)).count();
        end > 0 && self.peek(end).text == word
    }

    fn parallel(&mut self) -> Parsed<Statement> {
        let mut gates = Vec::new();
        if self.has_gates_before("in") {
            let count = |this: &mut Self| {
                let count = number(this.peek(0).text).ok_or_else(|| this.expected("a number"))?;
                this.advance();
                Ok(count)
            };
            gates = self.separated(",", |this| Ok((this.name()?, this.after("#", count)?)))?;
            self.expect("in")?;
        }
        let branches = self.separated("||", |this| {
            let mut interface = Vec::new();
            if this.has_gates_before("->") {
                interface = this.names()?;
            }
            this.eat("->");
            Ok((interface, this.statements()?))
        })?;
        Ok(Statement::Par { gates, branches })
    }
}
