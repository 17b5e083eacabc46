//! The layout of LNT: that of its manual, with three spaces to a step.

mod definitions;
mod statements;

use karri_layout::{Class, Laid, Lexeme, Page, Rank};
use karri_source::{Diagnostic, FileId, Span};

use crate::lexer::{Kind, Token, tokens_and_strays};
use crate::parser::{Parser, RESERVED};
use crate::syntax::{Expression, Syntax};

const STEP: usize = 3;

/// Words that are keywords in some places, and may be names in others.
const CONTEXTUAL: [&str; 22] = [
    "access",
    "alt",
    "and",
    "array",
    "div",
    "ensure",
    "exception",
    "inout",
    "list",
    "mod",
    "not",
    "or",
    "raises",
    "range",
    "rem",
    "require",
    "select",
    "set",
    "sorted",
    "trap",
    "until",
    "use",
];

pub fn keywords() -> Vec<String> {
    RESERVED.iter().chain(&CONTEXTUAL).map(|word| word.to_string()).collect()
}

/// The tokens and comments of any text.
pub fn lexemes(text: &str) -> Vec<Lexeme> {
    let mut comments = Vec::new();
    let (tokens, _) = tokens_and_strays(text, FileId::default(), &mut comments);
    let lexeme = |class, Span { start, end, .. }| Lexeme { class, start, end };
    let class = |token: &Token| match token.kind {
        Kind::Word if RESERVED.contains(&token.text) || CONTEXTUAL.contains(&token.text) => {
            Class::Keyword
        }
        Kind::Word => Class::Name,
        Kind::Digits | Kind::Real => Class::Number,
        Kind::Character | Kind::Text => Class::String,
        Kind::Operator => Class::Operator,
        _ if matches!(token.text, ":=" | "[]" | "||" | "!" | "?") => Class::Operator,
        _ => Class::Punctuation,
    };
    Lexeme::merged(
        tokens[..tokens.len() - 1].iter().map(|token| lexeme(class(token), token.span)),
        comments.into_iter().map(|span| lexeme(Class::Comment, span)),
    )
}

/// One module, without those that it imports.
pub(crate) fn parse(text: &str, file: FileId) -> Result<Syntax, Vec<Diagnostic>> {
    let (mut syntax, mut errors) = (Syntax::default(), Vec::new());
    let module = Parser::new(text, file, &mut syntax).module(&mut errors);
    syntax.modules.push(module);
    if errors.is_empty() { Ok(syntax) } else { Err(errors) }
}

/// A module's text with new white space, or its syntax errors.
pub fn format(text: &str, file: FileId) -> Result<Laid, Vec<Diagnostic>> {
    let syntax = parse(text, file)?;
    let mut rules = Rules { page: Page::new(text, lexemes, STEP), syntax: &syntax };
    rules.page.punctuate(&[["(", ")"], ["[", "]"], ["{", "}"]]);
    (0..rules.page.count()).for_each(|token| rules.sign(token));
    syntax.expressions.values().for_each(|(expression, span)| rules.expression(expression, *span));
    syntax.statements.keys().for_each(|statement| rules.statement(statement));
    rules.module(&syntax.modules[0]);
    let imports = syntax.modules[0].imports.iter().map(|name| name.span).collect();
    Ok(Laid { text: rules.page.finish().map_err(|error| vec![error])?, imports })
}

struct Rules<'a> {
    page: Page<'a>,
    syntax: &'a Syntax,
}

impl Rules<'_> {
    /// What a token needs wherever it stands.
    fn sign(&mut self, token: usize) {
        let page = &mut self.page;
        match (page.before(token), page.text(token), page.text(token + 1)) {
            (_, ":", _) | (_, "?", "," | ")") => page.join(token),
            (_, "!" | "?", _) => page.join(token + 1),
            (_, "_", next) if next != "," && page.text(token + 2) == "_" => {
                page.join(token + 1);
                page.join(token + 2);
            }
            (_, ".", _) => {
                page.join(token);
                page.join(token + 1);
            }
            ("]", "(", _) => page.hug(token, Rank::Operator),
            ("]", "{", _) => page.join(token),
            (_, ":=", _) => page.hug(token + 1, Rank::Part),
            (_, "where", _) => page.fill(token, Rank::Clause),
            // The value of a pragma.
            (_, "-" | "+", _)
                if page.before(token - 1) == "!" && page.before(token).contains('_') =>
            {
                page.join(token + 1)
            }
            _ => {}
        }
    }

    fn expression(&mut self, expression: &Expression, span: Span) {
        let page = &mut self.page;
        match expression {
            Expression::Chain(_, links) => {
                for name in links.iter().map(|(operator, _)| &operator.name) {
                    page.fill(page.first(name.span), Rank::of(&name.text));
                }
            }
            Expression::Whole(_, true) | Expression::Real(_) => {
                let first = page.first(span);
                if page.is(first, Class::Operator) {
                    page.join(first + 1);
                }
            }
            Expression::Call(call) if !call.name.text.starts_with(char::is_alphanumeric) => {
                let operand = page.first(span) + 1;
                if call.events.is_empty() && call.arguments.given.len() == 1 {
                    page.join(operand);
                }
            }
            Expression::Index(..) => page.join(page.partner(page.last(span))),
            Expression::Field(_, field) if !field.events.is_empty() => page.join(page.last(span)),
            Expression::List(items) if items.len() > 1 => {
                let is_call =
                    |item: &_| matches!(self.syntax.expressions[*item].0, Expression::Call(_));
                page.list(page.first(span) + 1, page.last(span) - 1, items.iter().any(is_call));
            }
            _ => {}
        }
    }
}
