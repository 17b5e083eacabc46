//! Cuts FC2 text into clauses: a keyword, and the tokens up to the next one.
//!
//! Line breaks mean nothing, and blanks may be missing, as in `vertex0`.

use std::io::Read;
use std::ops::Range;
use std::rc::Rc;

use crate::decimal;
use crate::failure::{Failure, Place};
use crate::lines::{Line, Lines};

/// The most tokens in a clause.
const MAX_TOKENS: usize = 1 << 20;

/// The four parts of what FC2 calls a label. Each may have a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Struct,
    Behav,
    Logic,
    Hook,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Keyword {
    /// A version, or declarations of operators.
    Preamble,
    Nets,
    Net,
    Table(Field),
    Entry,
    Field(Field),
    Vertices,
    Vertex,
    Edges,
    Edge,
    Result,
}

/// The long form, in any letter case, and the short one.
const KEYWORDS: [(&str, &str, Keyword); 19] = [
    ("edge", "e", Keyword::Edge),
    ("behav", "b", Keyword::Field(Field::Behav)),
    ("->", "r", Keyword::Result),
    ("vertex", "v", Keyword::Vertex),
    ("edges", "E", Keyword::Edges),
    ("result", "r", Keyword::Result),
    ("struct", "s", Keyword::Field(Field::Struct)),
    ("logic", "l", Keyword::Field(Field::Logic)),
    ("hook", "h", Keyword::Field(Field::Hook)),
    (":", ":", Keyword::Entry),
    ("structs", "S", Keyword::Table(Field::Struct)),
    ("behavs", "B", Keyword::Table(Field::Behav)),
    ("logics", "L", Keyword::Table(Field::Logic)),
    ("hooks", "H", Keyword::Table(Field::Hook)),
    ("vertice", "V", Keyword::Vertices),
    ("nets", "N", Keyword::Nets),
    ("net", "n", Keyword::Net),
    ("version", "version", Keyword::Preamble),
    ("declarations", "declarations", Keyword::Preamble),
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token {
    Number(u64),
    Text(String),
    Tau,
    /// A constant or an operator that has a name.
    Word,
    Symbol(u8),
}

/// A [`Place`] that costs nothing until it is shown.
#[derive(Clone)]
pub struct Position {
    number: usize,
    line: Rc<[u8]>,
    range: Range<usize>,
}

impl Position {
    pub fn place(&self) -> Place {
        Place::new(self.number, &self.line, self.range.clone())
    }

    pub fn mistake(&self, message: impl Into<String>, help: &str) -> Failure {
        self.place().mistake(message, help)
    }
}

pub struct Clause {
    pub keyword: Keyword,
    pub tokens: Vec<Token>,
    /// Of the keyword, and the tokens on its line.
    pub position: Position,
}

pub struct Clauses<'a, R> {
    lines: Lines<'a, R>,
    /// Of the token last read.
    pub position: Position,
    open: Option<Clause>,
}

pub const START_HELP: &str = "an `.fc2` file starts with `nets 1`, after a version or declarations";

impl<'a, R: Read> Clauses<'a, R> {
    pub fn new(lines: Lines<'a, R>) -> Self {
        Clauses {
            lines,
            position: Position { number: 1, line: [].into(), range: 0..0 },
            open: None,
        }
    }

    pub fn next(&mut self) -> Result<Option<Clause>, Failure> {
        while self.advance()? {
            let Position { number, line, range } = &self.position;
            let text = &line[range.clone()];
            let is_it = |(long, short, _): &&(&str, &str, _)| {
                text.eq_ignore_ascii_case(long.as_bytes()) || text == short.as_bytes()
            };
            if let Some(&(.., keyword)) = KEYWORDS.iter().find(is_it) {
                let clause =
                    Clause { keyword, tokens: Vec::new(), position: self.position.clone() };
                if let Some(finished) = self.open.replace(clause) {
                    return Ok(Some(finished));
                }
                continue;
            }
            let token = self.token()?;
            let Some(clause) = &mut self.open else {
                return Err(self.position.mistake("expected `nets`", START_HELP));
            };
            if clause.tokens.len() == MAX_TOKENS {
                let message = format!("this has more than {MAX_TOKENS} tokens");
                return Err(clause
                    .position
                    .mistake(message, "a keyword may be missing or misspelt"));
            }
            clause.tokens.push(token);
            if clause.position.number == *number {
                clause.position.range.end = range.end;
            }
        }
        Ok(self.open.take())
    }

    /// Goes to the next token, if there is one. A comment runs from `%` to the end of its line.
    fn advance(&mut self) -> Result<bool, Failure> {
        loop {
            let Position { line, range, .. } = &mut self.position;
            let rest = line[range.end..].trim_ascii_start();
            let run = |is_in: fn(&u8) -> bool| rest.iter().take_while(|byte| is_in(byte)).count();
            let len = match rest {
                [] | [b'%', ..] if self.lines.advance()? => {
                    let Line { number, text } = self.lines.line();
                    self.position = Position { number, line: text.into(), range: 0..0 };
                    continue;
                }
                [] | [b'%', ..] => return Ok(false),
                [b'-', b'>', ..] => 2,
                [0x80..=0xff, ..] => run(|byte| !byte.is_ascii()),
                [b'"', ..] => string_len(rest).unwrap_or(1),
                [b'0'..=b'9', ..] => run(u8::is_ascii_digit),
                _ => run(u8::is_ascii_alphabetic).max(1),
            };
            let start = line.len() - rest.len();
            *range = start..start + len;
            return Ok(true);
        }
    }

    fn token(&self) -> Result<Token, Failure> {
        let Position { number, line, range } = &self.position;
        let text = &line[range.clone()];
        Ok(match text[0] {
            b'"' => {
                Token::Text(unescaped(Line { number: *number, text: line }.label(range.clone())?))
            }
            _ if text.eq_ignore_ascii_case(b"tau") => Token::Tau,
            byte if byte.is_ascii_alphabetic() => Token::Word,
            byte if !byte.is_ascii_graphic() => {
                let message = "outside a string or a comment, FC2 has only plain ASCII";
                return Err(self
                    .position
                    .mistake(message, "remove this character, which may be invisible"));
            }
            byte => decimal::read(text).map_or(Token::Symbol(byte), Token::Number),
        })
    }
}

/// With both quotes, if it is closed.
fn string_len(text: &[u8]) -> Option<usize> {
    let mut len = 1;
    while *text.get(len)? != b'"' {
        len += 1 + usize::from(text[len] == b'\\');
    }
    Some(len + 1)
}

/// A backslash is dropped only before a quote or another backslash.
fn unescaped(text: &str) -> String {
    let (mut result, mut rest) = (String::new(), text);
    while let Some((before, after)) = rest.split_once('\\') {
        let escaped = usize::from(after.starts_with(['"', '\\']));
        result.extend([before, if escaped == 1 { &after[..1] } else { "\\" }]);
        rest = &after[escaped..];
    }
    result + rest
}
