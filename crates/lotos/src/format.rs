//! The layout of LOTOS, with two spaces to a step.

mod behaviours;
mod types;

use karri_layout::{Class, Laid, Lexeme, Page, Rank};
use karri_source::{Diagnostic, FileId, Span};

pub(crate) use self::behaviours::extents;
use crate::lexer::{KEYWORDS, Kind, Token, lex};
use crate::parser::Parser;
use crate::report::Report;
use crate::syntax::{Definition, ExpressionId, ProcessDefinition, Syntax, TermKind};

const STEP: usize = 2;
/// So that the rest of a heading is not taken for the body.
const HEADING_HANG: usize = 2 * STEP;

pub fn keywords() -> Vec<String> {
    KEYWORDS.iter().map(|word| word.to_ascii_lowercase()).collect()
}

/// The tokens and comments of any text.
pub fn lexemes(text: &str) -> Vec<Lexeme> {
    let lexed = lex(FileId::default(), text);
    let token = |&Token { kind, start, end }: &Token| {
        use Kind::*;
        let class = match kind {
            Word(Some(_)) => Class::Keyword,
            Word(_)
                if text.as_bytes()[start as usize..end as usize].iter().all(u8::is_ascii_digit) =>
            {
                Class::Number
            }
            Word(_) => Class::Name,
            Underscore | Semicolon | Comma | Colon | Open | Close | OpenSquare | CloseSquare
            | OpenGates | CloseGates => Class::Punctuation,
            _ => Class::Operator,
        };
        Lexeme { class, start, end }
    };
    let comment = |&Span { start, end, .. }: &Span| {
        let is_pragma = text[start as usize..].starts_with("(*!");
        Lexeme { class: if is_pragma { Class::Pragma } else { Class::Comment }, start, end }
    };
    let tokens = &lexed.tokens[..lexed.tokens.len() - 1];
    Lexeme::merged(tokens.iter().map(token), lexed.comments.iter().map(comment))
}

/// One file, without those that it imports.
pub(crate) fn parse(text: &str, file: FileId, is_library: bool) -> Result<Syntax, Vec<Diagnostic>> {
    let (mut syntax, mut report) = (Syntax::default(), Report::default());
    let parsed = Parser::new(file, text, &mut syntax, &mut report).parse_file(is_library);
    syntax.files.push(parsed);
    if report.errors == 0 { Ok(syntax) } else { Err(report.finish()) }
}

/// A file's text with new white space, or its syntax errors.
pub fn format(text: &str, file: FileId, is_library: bool) -> Result<Laid, Vec<Diagnostic>> {
    let syntax = parse(text, file, is_library)?;
    let mut rules = Rules { page: Page::new(text, lexemes, STEP), syntax: &syntax };
    rules.page.punctuate(&[["(", ")"], ["[", "]"], ["|[", "]"]]);
    for term in &syntax.terms {
        if let TermKind::Apply { name, infix: true, .. } = term.kind {
            let operator = rules.page.first(name.span);
            rules.page.fill(operator, Rank::of(rules.page.text(operator)));
        }
    }
    (0..rules.page.count()).for_each(|token| rules.sign(token));
    let extents = extents(&syntax);
    rules.behaviours(&extents);
    syntax.types.values().for_each(|definition| rules.type_definition(definition));
    let file = &syntax.files[0];
    for (id, process) in &syntax.processes {
        let globals = (file.specification == Some(id)).then_some(&file.definitions[..]);
        rules.process(process, globals, &extents);
    }
    if file.specification.is_none() {
        rules.definitions(&file.definitions, 0);
    }
    let imports = file.libraries.iter().map(|name| name.span).collect();
    Ok(Laid { text: rules.page.finish().map_err(|error| vec![error])?, imports })
}

type Extents = cranelift_entity::PrimaryMap<ExpressionId, Span>;

struct Rules<'a> {
    page: Page<'a>,
    syntax: &'a Syntax,
}

impl Rules<'_> {
    /// Its first and last token.
    fn tokens(&self, span: Span) -> (usize, usize) {
        (self.page.first(span), self.page.last(span))
    }

    fn is_word(&self, token: usize, word: &str) -> bool {
        self.page.text(token).eq_ignore_ascii_case(word)
    }

    /// What a token needs wherever it stands.
    fn sign(&mut self, token: usize) {
        let page = &mut self.page;
        match (page.before(token), page.text(token)) {
            (_, "!" | "?") => {
                page.fill(token, Rank::Part);
                page.join(token + 1);
            }
            ("]", "(") => page.hug(token, Rank::Operator),
            (_, "=") => page.hug(token + 1, Rank::Implication),
            _ => {}
        }
    }

    /// `globals` are those of a specification.
    fn process(
        &mut self,
        process: &ProcessDefinition,
        globals: Option<&[Definition]>,
        extents: &Extents,
    ) {
        let ((first, last), body) = (self.tokens(process.span), self.tokens(extents[process.body]));
        let (functionality, heading_end) = self.tokens(process.functionality_span);
        self.page.hug(functionality - 1, Rank::Operand);
        self.page.group(first, heading_end + usize::from(globals.is_none()), HEADING_HANG);
        self.page.block(body.0, body.1);
        self.definitions(&process.locals, STEP);
        self.page.close(last);
        if !self.page.was_broken(first) {
            self.page.force(last);
        }
        if let Some(globals) = globals {
            self.definitions(globals, 0);
            self.page.line(body.0 - 1, 0);
            self.page.blank(heading_end + 1);
            self.page.blank(body.0 - 1);
            if body.1 + 1 < last {
                self.page.blank(body.1 + 1);
            }
        }
        self.page.group(first, last, STEP);
    }

    /// Only libraries and concise types may follow their like without a blank line.
    fn definitions(&mut self, definitions: &[Definition], offset: usize) {
        let mut previous = None;
        for definition in definitions {
            let (first, is_short) = match definition {
                Definition::Library(names) => {
                    let first = self.page.first(names[0].span) - 1;
                    self.page.group(first, first + 2 * names.len(), "library ".len());
                    (first, true)
                }
                Definition::Type(id) => {
                    let definition = &self.syntax.types[*id];
                    (self.page.first(definition.span), !definition.shorthands().is_empty())
                }
                Definition::Process(id) => {
                    (self.page.first(self.syntax.processes[*id].span), false)
                }
            };
            let kind = (std::mem::discriminant(definition), is_short);
            match previous.replace(kind) {
                Some(previous) => self.page.definition(first, offset, previous == kind && is_short),
                None => self.page.line(first, offset),
            }
            self.page.force(first);
        }
    }
}
