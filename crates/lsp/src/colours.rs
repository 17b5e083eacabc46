//! Semantic tokens: the lexer's classes, and for a name, what it stands for.

use gen_lsp_types::{Position, Range, Uri};
use karri::formatting::{Class, lexemes};
use karri::index::{Occurrence, Role};
use serde::Serialize;

use crate::kinds::look;
use crate::unit::Unit;
use crate::workspace::Workspace;

/// In the order of [`TYPES`].
#[derive(Clone, Copy)]
pub enum Colour {
    Keyword,
    Comment,
    String,
    Number,
    Operator,
    Decorator,
    Namespace,
    Method,
    Event,
    Type,
    Struct,
    Interface,
    EnumMember,
    Function,
    Property,
    Variable,
    Parameter,
}

pub const TYPES: &str = "keyword comment string number operator decorator namespace method event \
    type struct interface enumMember function property variable parameter";

/// A bit for each, from the lowest.
pub const MODIFIERS: [&str; 2] = ["declaration", "defaultLibrary"];

/// Five numbers a token.
#[derive(Default, Serialize)]
pub struct Tokens {
    data: Vec<u32>,
    #[serde(skip)]
    last: Position,
}

impl Tokens {
    fn push(&mut self, Range { start, end }: Range, (colour, modifiers): (Colour, u32)) {
        let lines = start.line - self.last.line;
        let columns = start.character - if lines == 0 { self.last.character } else { 0 };
        let length = end.character - start.character;
        self.data.extend([lines, columns, length, colour as u32, modifiers]);
        self.last = start;
    }
}

impl Workspace<'_> {
    pub fn colours(&mut self, uri: &Uri, range: Option<Range>) -> Option<Tokens> {
        let analysed = self.analysed(uri);
        let document = self.document(uri)?;
        let (text, positions) = (document.text(), document.positions(self.encoding));
        let offset = |position| positions.offset(text, position);
        let (from, to) = range.map_or((0, u32::MAX), |it| (offset(it.start), offset(it.end)));
        let names = analysed.iter().flat_map(|(unit, file)| {
            unit.index.occurrences(*file).iter().map(move |occurrence| (unit, occurrence))
        });
        let (mut names, mut tokens) = (names.peekable(), Tokens::default());
        for lexeme in lexemes(&document.path, text) {
            while names.next_if(|(_, name)| name.span.end <= lexeme.start).is_some() {}
            let name = names.peek().filter(|(_, name)| name.span.start < lexeme.end);
            let Some(paint) = paint(lexeme.class, name.map(|(unit, name)| (&***unit, *name)))
            else {
                continue;
            };
            // Not every editor takes a token of several lines.
            let mut start = lexeme.start;
            for line in lexeme.of(text).split_inclusive('\n') {
                let end = start + line.trim_end_matches(['\r', '\n']).len() as u32;
                if start < end && start < to && from < end {
                    tokens.push(positions.range(start, end), paint);
                }
                start += line.len() as u32;
            }
        }
        Some(tokens)
    }
}

fn paint(class: Class, name: Option<(&Unit, &Occurrence)>) -> Option<(Colour, u32)> {
    let colour = match (class, name) {
        (Class::Name | Class::Keyword, Some((unit, name))) => {
            let definition = unit.index.definition(name.definition);
            let is_built_in = definition.span.is_none_or(|it| unit.sources.is_built_in(it.file));
            let modifiers = u32::from(name.role == Role::Definition) | u32::from(is_built_in) << 1;
            return Some((look(definition.kind).colour, modifiers));
        }
        (Class::Name | Class::Punctuation, _) => return None,
        (Class::Keyword, _) => Colour::Keyword,
        (Class::Number, _) => Colour::Number,
        (Class::String, _) => Colour::String,
        (Class::Operator, _) => Colour::Operator,
        (Class::Comment, _) => Colour::Comment,
        (Class::Pragma, _) => Colour::Decorator,
    };
    Some((colour, 0))
}
