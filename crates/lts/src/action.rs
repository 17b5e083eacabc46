//! The gate and the typed offers in a label's text.
//!
//! Every tool reads labels here, so a model and its `.aut` file agree.

use std::borrow::Cow;

/// A label, read: `PUT !3 !TRUE` has the gate `PUT` and two offers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action<'a> {
    /// The label's first word.
    pub gate: &'a str,
    pub offers: Vec<Offer<'a>>,
}

/// A value in a label, typed by its spelling.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Offer<'a> {
    Boolean(bool),
    /// `3`
    Natural(u64),
    /// `+3`, `-1`
    Integer(i64),
    /// `"text"`, without its quotes.
    String(&'a str),
    /// Anything else, such as `PAIR (TEA, 2)`.
    Term(&'a str),
}

impl<'a> Action<'a> {
    /// Reads `GATE !V1 !V2`, `GATE (V1, V2)` or `GATE V1 V2`. A label of any other shape, such as
    /// the multi-action `a(1)|b(2)`, is a gate without offers, as a whole.
    ///
    /// So is `exit(1)`: only the first form is termination.
    pub fn read(label: &'a str) -> Self {
        let (gate, offers) = Self::parts(label);
        Action { gate, offers: offers.map(Offer::read).collect() }
    }

    /// The same gate and offers, as they are written.
    pub fn parts(label: &'a str) -> (&'a str, impl Iterator<Item = &'a str>) {
        let (gate, offers) = Self::split(label);
        (gate, offers.into_iter().map(str::trim))
    }

    fn split(label: &str) -> (&str, Vec<&str>) {
        let gate = Self::first_word(label);
        let (rest, whole) = (label[gate.len()..].trim(), (label, Vec::new()));
        let offers = if let Some(rest) = rest.strip_prefix('!') {
            split(rest, |rest| rest.starts_with('!'))
        } else if rest.is_empty() || matches!(gate, "" | "exit") || gate.contains('|') {
            return whole;
        } else if let Some(rest) = rest.strip_prefix('(') {
            let is_closed_once = |inside: &&str| split(inside, |it| it.starts_with(')')).len() == 1;
            match rest.strip_suffix(')').filter(is_closed_once).map(str::trim) {
                None => return whole,
                Some("") => Vec::new(),
                Some(inside) => split(inside, |rest| rest.starts_with(',')),
            }
        } else {
            // The arguments of a constructor may follow a blank.
            let starts_value = |rest: &str| !rest.starts_with([' ', '\t', '(']);
            let offers = split(rest, |it| it.strip_prefix([' ', '\t']).is_some_and(starts_value));
            offers.into_iter().map(|offer| offer.trim_start_matches('!')).collect()
        };
        (gate, offers)
    }

    /// Up to the first blank, `(` or `!`, whatever follows.
    pub fn first_word(label: &str) -> &str {
        &label[..label.find([' ', '\t', '(', '!']).unwrap_or(label.len())]
    }

    /// The labels of a list, which commas outside quotes and brackets separate.
    pub fn list(text: &str) -> Vec<&str> {
        split(text, |rest| rest.starts_with(','))
    }

    /// Whether this is successful termination: `exit`, with or without offers.
    pub fn is_exit(&self) -> bool {
        self.gate == "exit"
    }
}

/// Cuts out each letter, outside quotes and brackets, at which the rest of the text `is_cut`.
fn split(text: &str, is_cut: impl Fn(&str) -> bool) -> Vec<&str> {
    let (mut pieces, mut start) = (Vec::new(), 0);
    let (mut depth, mut quote, mut escaped) = (0usize, None, false);
    for (at, letter) in text.char_indices() {
        match (quote, letter) {
            _ if escaped => escaped = false,
            (Some(_), '\\') => escaped = true,
            (Some(open), _) if open == letter => quote = None,
            (Some(_), _) => {}
            _ if depth == 0 && is_cut(&text[at..]) => {
                pieces.push(&text[start..at]);
                start = at + letter.len_utf8();
            }
            // A prime, as in `x'`, opens nothing.
            (_, '\'') if text[..at].ends_with(char::is_alphanumeric) => {}
            (_, '"' | '\'') => quote = Some(letter),
            (_, '(' | '{' | '[') => depth += 1,
            (_, ')' | '}' | ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    pieces.push(&text[start..]);
    pieces
}

impl<'a> Offer<'a> {
    fn read(text: &'a str) -> Self {
        let typed = match text.as_bytes() {
            b"TRUE" => Some(Offer::Boolean(true)),
            b"FALSE" => Some(Offer::Boolean(false)),
            [b'+' | b'-', ..] => text.parse().ok().map(Offer::Integer),
            [b'"', .., b'"'] => Some(Offer::String(&text[1..text.len() - 1])),
            _ => text.parse().ok().map(Offer::Natural),
        };
        typed.unwrap_or(Offer::Term(text))
    }

    /// What the inside of quotes stands for. `\\`, `\"`, `\'`, `\n`, `\r`, `\t` and three octal
    /// digits are read as in C, and any other backslash is itself.
    pub fn bytes_of(quoted: &str) -> Vec<u8> {
        let (mut bytes, mut rest) = (Vec::new(), quoted.as_bytes());
        loop {
            let (byte, length) = match *rest {
                [] => return bytes,
                [b'\\', high @ b'0'..=b'3', middle @ b'0'..=b'7', low @ b'0'..=b'7', ..] => {
                    ((high & 7) << 6 | (middle & 7) << 3 | low & 7, 4)
                }
                [b'\\', mark @ (b'\\' | b'"' | b'\''), ..] => (mark, 2),
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b'r', ..] => (b'\r', 2),
                [b'\\', b't', ..] => (b'\t', 2),
                [plain, ..] => (plain, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    }

    /// [`Self::bytes_of`] as text.
    pub fn unescaped(quoted: &str) -> Cow<'_, str> {
        if quoted.contains('\\') {
            Self::text_of(&Self::bytes_of(quoted)).into()
        } else {
            quoted.into()
        }
    }

    /// A model's string is UTF-8. A byte that is not, such as a lone character above 127, is the
    /// character of that number.
    pub fn text_of(bytes: &[u8]) -> String {
        let letters = bytes.utf8_chunks().flat_map(|chunk| {
            chunk.valid().chars().chain(chunk.invalid().iter().copied().map(char::from))
        });
        letters.collect()
    }
}

#[cfg(test)]
mod tests {
    use super::Offer::*;
    use super::*;

    #[test]
    fn offers_are_typed_by_their_spelling() {
        let action = Action::read("PUT !3 !TRUE!-1 !+2 !PAIR (A, 2) !99999999999999999999");
        assert_eq!(action.gate, "PUT");
        let large = Term("99999999999999999999");
        let expected =
            [Natural(3), Boolean(true), Integer(-1), Integer(2), Term("PAIR (A, 2)"), large];
        assert_eq!(action.offers, expected);
    }

    #[test]
    fn marks_inside_quotes_and_brackets_start_no_offer() {
        let action = Action::read(r#"G !"a \" !(" !'!' !{! (1)} !0"#);
        assert_eq!(action.offers, [String(r#"a \" !("#), Term("'!'"), Term("{! (1)}"), Natural(0)]);
    }

    #[test]
    fn escapes_are_read_as_in_c() {
        assert_eq!(Offer::unescaped(r#"\"\\n\n\101\d\1\"#), "\"\\n\nA\\d\\1\\");
        assert_eq!([r"caf\303\251", r"caf\351"].map(Offer::unescaped), ["café"; 2]);
    }

    #[test]
    fn offers_may_be_in_parentheses_or_between_blanks() {
        let offers = vec![Natural(1), Term("p (x', 2)"), String("a, ) b"), Integer(-1)];
        for label in [
            r#"g !1 !p (x', 2) !"a, ) b" !-1"#,
            r#"g(1, p (x', 2),"a, ) b", -1)"#,
            r#"g ( 1, p (x', 2), "a, ) b", -1 )"#,
            r#"g 1  p (x', 2) "a, ) b" !-1"#,
        ] {
            assert_eq!(Action::read(label), Action { gate: "g", offers: offers.clone() });
        }
        assert_eq!(Action::read("g()"), Action::read("g"));
    }

    #[test]
    fn a_label_of_another_shape_is_one_gate() {
        for label in ["a(1)|b(2)", "a|b(2)", "a(1", "a (1) 2", "(1, 2)", " a", "exit(1)"] {
            assert_eq!(Action::read(label), Action { gate: label, offers: Vec::new() });
        }
    }

    #[test]
    fn only_exit_and_its_offers_terminate() {
        for label in ["exit", "exit !0", "exit!A !B"] {
            assert!(Action::read(label).is_exit(), "{label}");
        }
        for label in ["EXIT", "exits", "exit(1)", "exit now", "G !exit", "i", ""] {
            assert!(!Action::read(label).is_exit(), "{label}");
        }
    }
}
