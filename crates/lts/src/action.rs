//! The gate and the typed offers in a label's text.
//!
//! Every tool reads labels here, so a model and its `.aut` file agree.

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
    /// Reads `GATE !V1 !V2`. A label of any other shape is a gate without offers, as a whole.
    pub fn read(label: &'a str) -> Self {
        let (gate, rest) = label.split_at(label.find([' ', '\t', '(', '!']).unwrap_or(label.len()));
        let Some(rest) = rest.trim_start().strip_prefix('!') else {
            return Action { gate: label, offers: Vec::new() };
        };
        let (mut depth, mut quote, mut escaped) = (0usize, None, false);
        let offers = rest.split(|letter| {
            match (quote, letter) {
                _ if escaped => escaped = false,
                (Some(_), '\\') => escaped = true,
                (Some(open), _) if open == letter => quote = None,
                (Some(_), _) => {}
                (None, '"' | '\'') => quote = Some(letter),
                (None, '(' | '{' | '[') => depth += 1,
                (None, ')' | '}' | ']') => depth = depth.saturating_sub(1),
                (None, _) => return letter == '!' && depth == 0,
            }
            false
        });
        Action { gate, offers: offers.map(|text| Offer::read(text.trim())).collect() }
    }

    /// Whether this is successful termination: `exit`, with or without offers.
    pub fn is_exit(&self) -> bool {
        self.gate == "exit"
    }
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
    fn only_exit_and_its_offers_terminate() {
        for label in ["exit", "exit !0", "exit!A !B"] {
            assert!(Action::read(label).is_exit(), "{label}");
        }
        for label in ["EXIT", "exits", "exit(1)", "exit now", "G !exit", "i", ""] {
            assert!(!Action::read(label).is_exit(), "{label}");
        }
    }
}
