//! The tokens of a text. Keywords are words like any other.

use logos::{Lexer, Logos};

use crate::syntax::Place;

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n]+")]
pub enum Class {
    #[regex("[A-Za-z_][A-Za-z0-9_]*")]
    Word,
    #[regex("[0-9]+|0[xX][0-9a-fA-F]+")]
    Whole,
    #[regex(r"[0-9]+(\.[0-9]+([eE][+-]?[0-9]+)?|[eE][+-]?[0-9]+)")]
    Real,
    #[token("\"", quoted)]
    String,
    /// A regex, or a character.
    #[token("'", quoted)]
    Quoted,
    #[regex(r"\.\.\.|:=|<>|<=|>=|->|-\||[-+*/%^=<>()\[\]{}.,:|?!#@]")]
    Sign,
    /// An expanded text has none.
    #[token("(*", comment)]
    Comment,
    Stray,
    End,
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub class: Class,
    pub place: Place,
}

fn quoted(lexer: &mut Lexer<Class>) -> bool {
    let length = karri_macros::quoted_length(&lexer.source()[lexer.span().start..]);
    length.inspect(|length| lexer.bump(length - 1)).is_some()
}

fn comment(lexer: &mut Lexer<Class>) {
    let rest = lexer.remainder();
    lexer.bump(rest.find("*)").map_or(rest.len(), |end| end + 2));
}

/// The last is [`Class::End`].
pub fn tokens(text: &str) -> Vec<Token> {
    let token = |class, start: usize, end: usize| Token {
        class,
        place: Place { start: start as u32, end: text.ceil_char_boundary(end) as u32 },
    };
    let classes = Class::lexer(text).spanned();
    let tokens = classes.map(|(class, at)| token(class.unwrap_or(Class::Stray), at.start, at.end));
    tokens.chain([token(Class::End, text.len(), text.len())]).collect()
}
