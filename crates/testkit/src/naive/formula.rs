//! The syntax of MCL 3 without data, macros or regular expressions on labels.
//!
//! State, regular and action formulas share one tree and one table of precedences. The evaluator
//! refuses a formula of one kind in the place of another.

use logos::Logos;

#[derive(Logos, Clone, Copy, Debug, PartialEq)]
#[logos(skip r"\s+")]
#[logos(skip r"\(\*([^*]|\*+[^*)])*\*+\)")]
enum Token<'a> {
    #[regex(r"[A-Za-z0-9_]+|-\||[()<>\[\].|*+?@]")]
    Word(&'a str),
    #[regex(r#""([^"\\]|\\.)*""#)]
    Quoted(&'a str),
}

#[derive(Debug)]
pub(super) enum Formula<'a> {
    /// `true`, `false`, `tau`, `nil` or a variable.
    Name(&'a str),
    Label(String),
    Not(Box<Self>),
    /// A Boolean operator, `.` or `|`.
    Infix(&'a str, Box<Self>, Box<Self>),
    /// `*`, `+` or `?`.
    Postfix(&'a str, Box<Self>),
    Diamond(Box<Self>, Box<Self>),
    /// `< R > @`
    Looping(Box<Self>),
    FixedPoint {
        is_greatest: bool,
        variable: &'a str,
        body: Box<Self>,
    },
}

/// Loosest first. Prefix operators are tighter than all of these.
const LEVELS: [&[&str]; 7] =
    [&["|"], &["."], POSTFIX, &["equ"], &["implies"], &["or", "xor"], &["and"]];
const POSTFIX: &[&str] = &["*", "+", "?"];

/// Panics on a text that is not a formula.
pub(super) fn parse(text: &str) -> Formula<'_> {
    let tokens: Result<Vec<_>, ()> = Token::lexer(text).collect();
    let tokens = tokens.unwrap_or_else(|()| panic!("`{text}` has a character that is not MCL"));
    let mut parser = Parser { text, rest: &tokens };
    let formula = parser.level(0);
    if !parser.rest.is_empty() {
        parser.refuse("the end");
    }
    formula
}

/// Runs one level of a recursion on a formula, with a larger stack if need be.
pub(super) fn deeper<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(64 << 10, 1 << 20, work)
}

struct Parser<'a, 't> {
    text: &'a str,
    rest: &'t [Token<'a>],
}

impl<'a> Parser<'a, '_> {
    fn level(&mut self, level: usize) -> Formula<'a> {
        let Some(&operators) = LEVELS.get(level) else { return self.operand() };
        let mut left = self.level(level + 1);
        while let Some(operator) = self.take(|word| operators.contains(&word)) {
            left = if operators == POSTFIX {
                Formula::Postfix(operator, left.into())
            } else {
                Formula::Infix(operator, left.into(), self.level(level + 1).into())
            };
        }
        left
    }

    fn operand(&mut self) -> Formula<'a> {
        let not = |formula: Formula<'a>| Formula::Not(formula.into());
        if let [Token::Quoted(quoted), rest @ ..] = self.rest {
            self.rest = rest;
            return Formula::Label(quoted[1..quoted.len() - 1].replace("\\\"", "\""));
        }
        deeper(|| match self.take(|word| is_name(word) || ["(", "<", "["].contains(&word)) {
            Some("(") => self.until(")"),
            Some("not") => not(self.operand()),
            Some("<") => {
                let path = self.until(">").into();
                match self.take(|word| word == "@") {
                    Some(_) => Formula::Looping(path),
                    None => Formula::Diamond(path, self.operand().into()),
                }
            }
            Some("[") => {
                let path = self.until("]").into();
                not(match self.take(|word| word == "-|") {
                    Some(_) => Formula::Looping(path),
                    None => Formula::Diamond(path, not(self.operand()).into()),
                })
            }
            Some(binder @ ("mu" | "nu")) => {
                let variable = self.take(is_name).unwrap_or_else(|| self.refuse("a variable"));
                self.expect(".");
                let body = self.operand().into();
                Formula::FixedPoint { is_greatest: binder == "nu", variable, body }
            }
            Some(name) => Formula::Name(name),
            None => self.refuse("a formula"),
        })
    }

    fn until(&mut self, closing: &str) -> Formula<'a> {
        let formula = self.level(0);
        self.expect(closing);
        formula
    }

    fn take(&mut self, fits: impl Fn(&str) -> bool) -> Option<&'a str> {
        let [Token::Word(word), rest @ ..] = self.rest else { return None };
        fits(word).then(|| {
            self.rest = rest;
            *word
        })
    }

    fn expect(&mut self, wanted: &str) {
        if self.take(|word| word == wanted).is_none() {
            self.refuse(&format!("`{wanted}`"));
        }
    }

    fn refuse(&self, wanted: &str) -> ! {
        panic!("expected {wanted} in `{}`, but found {:?}", self.text, self.rest.first())
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|first: char| first.is_ascii_alphabetic())
}
