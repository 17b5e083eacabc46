//! Text to tokens. Comments are set aside with their spans; stray characters are reported and skipped.

use karri_source::{Diagnostic, FileId, Span};
use logos::{Lexer, Logos};

#[derive(Logos, Clone, Copy, Debug, PartialEq, Eq)]
#[logos(skip r"[ \t\r\n\x0b\x0c\x1a]+")]
pub(crate) enum Kind {
    #[regex("[A-Za-z0-9]+(_+[A-Za-z0-9]+)*", word)]
    Word(Option<Keyword>),
    #[regex(r"[#%&*+\-./<=>@\\^~{}]+", priority = 1)]
    Special,
    /// With whether it is closed.
    #[token("(*", comment)]
    Comment(bool),
    #[token("_")]
    Underscore,
    #[token("=")]
    Equals,
    #[token("=>")]
    Implies,
    #[token("->")]
    Arrow,
    #[token(">>")]
    Enable,
    #[token(";")]
    Semicolon,
    #[token(",")]
    Comma,
    #[token(":")]
    Colon,
    #[token(":=")]
    Defines,
    #[token("!")]
    Send,
    #[token("?")]
    Receive,
    #[token("(")]
    Open,
    #[token(")")]
    Close,
    #[token("[")]
    OpenSquare,
    #[token("]")]
    CloseSquare,
    #[token("[]")]
    Choice,
    #[token("[>")]
    Disable,
    #[token("||")]
    Synchronise,
    #[token("|||")]
    Interleave,
    #[token("|[")]
    OpenGates,
    /// `]|`, but only after `|[`: in `P [a]||| Q` the bracket stands alone.
    CloseGates,
    End,
}

macro_rules! keywords {
    ($($keyword:ident)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum Keyword { $($keyword),* }

        /// With a capital each.
        pub(crate) const KEYWORDS: &[&str] = &[$(stringify!($keyword)),*];

        fn word(lexer: &mut Lexer<Kind>) -> Option<Option<Keyword>> {
            let text = lexer.slice();
            $(if text.eq_ignore_ascii_case(stringify!($keyword)) {
                return Some(Some(Keyword::$keyword));
            })*
            Some(text.eq_ignore_ascii_case("behavior").then_some(Keyword::Behaviour))
        }
    };
}

keywords! {
    Accept Actualizedby Any Behaviour Choice Endlib Endproc Endspec Endtype Eqns Exit For Forall
    Formaleqns Formalopns Formalsorts Hide In Is Let Library Noexit Of Ofsort Opnnames Opns Par
    Process Renamedby Sortnames Sorts Specification Stop Type Using Where
}

/// A word that is not reserved.
pub(crate) const NAME: Kind = Kind::Word(None);

impl From<Keyword> for Kind {
    fn from(keyword: Keyword) -> Kind {
        Kind::Word(Some(keyword))
    }
}

fn comment(lexer: &mut Lexer<Kind>) -> Option<bool> {
    let end = lexer.remainder().find("*)");
    lexer.bump(end.map_or(lexer.remainder().len(), |end| end + 2));
    Some(end.is_some())
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token {
    pub kind: Kind,
    pub start: u32,
    pub end: u32,
}

#[derive(Default)]
pub(crate) struct Lexed {
    /// The last is [`Kind::End`].
    pub tokens: Vec<Token>,
    pub comments: Vec<Span>,
    /// Runs of characters that are not LOTOS, and a comment that is not closed.
    pub strays: Vec<Span>,
}

pub(crate) fn lex(file: FileId, text: &str) -> Lexed {
    let mut lexed = Lexed::default();
    let mut lexer = Kind::lexer(text);
    let mut in_gates = false;
    while let Some(mut kind) = lexer.next() {
        match kind {
            Ok(Kind::OpenGates) => in_gates = true,
            Ok(Kind::CloseSquare) if std::mem::take(&mut in_gates) => {
                let rest = lexer.remainder();
                if let Some(after) = rest.trim_ascii_start().strip_prefix('|') {
                    lexer.bump(rest.len() - after.len());
                    kind = Ok(Kind::CloseGates);
                }
            }
            _ => {}
        }
        let (start, end) = (lexer.span().start as u32, lexer.span().end as u32);
        match (kind, lexed.strays.last_mut()) {
            (Ok(Kind::Comment(true)), _) => lexed.comments.push(Span { file, start, end }),
            (Ok(Kind::Comment(false)), _) => {
                lexed.strays.push(Span { file, start, end: start + 2 })
            }
            (Ok(kind), _) => lexed.tokens.push(Token { kind, start, end }),
            (Err(()), Some(run)) if run.end == start => run.end = end,
            (Err(()), _) => lexed.strays.push(Span { file, start, end }),
        }
    }
    let end = lexed.tokens.last().map_or(0, |token| token.end);
    lexed.tokens.push(Token { kind: Kind::End, start: end, end });
    lexed
}

/// The message for one of [`Lexed::strays`], whose text is `stray`.
pub(crate) fn stray_error(stray: &str, span: Span) -> Diagnostic {
    let first = stray.chars().next().unwrap_or_default();
    let help = match first {
        '(' => {
            let error = Diagnostic::error("this comment is never closed").at(span, "");
            return error.help("end it with `*)`; comments do not nest");
        }
        '|' => "the parallel operators are `|||`, `||` and `|[G, H]|`",
        '"' | '\'' => "LOTOS has no string or character literals; declare a constant instead",
        _ if first.is_whitespace() => "replace it with a plain space",
        _ => "outside comments, names are made of ASCII letters, digits and `_`",
    };
    let shown = match first {
        char::REPLACEMENT_CHARACTER => "a byte that is not ASCII".to_owned(),
        _ if first.is_control() || first.is_whitespace() => format!("U+{:04X}", first as u32),
        _ => format!("`{first}`"),
    };
    Diagnostic::error(format!("{shown} cannot appear here")).at(span, "").help(help)
}
