//! The steps that are no labels, and labels that are spelled loosely.

use std::borrow::Cow;

use karri_simulate::in_capitals;
pub(crate) use karri_testcase::SILENCE;

/// The step that claims a state without successors.
pub const DEADLOCK: &str = "<deadlock>";

/// A label as LOTOS and LNT show it: `put!pair(a,1)` gives `PUT !PAIR (A, 1)`.
#[inline]
pub fn respelled(label: &str) -> Cow<'_, str> {
    if is_tidy(label) || label == DEADLOCK {
        return label.into();
    }
    let text = in_capitals(label);
    if is_tidy(&text) { text.into() } else { tidied(&text).into() }
}

/// It may deny that of a label which respelling leaves as it is.
fn is_tidy(label: &str) -> bool {
    let (mut before, mut has_offer) = (b'_', false);
    label.bytes().all(|letter| {
        has_offer |= letter == b'!';
        let fits = match (before, letter) {
            (_, b'a'..=b'z' | b'\t') | (b' ' | b'!' | b'(', b' ') => false,
            (b' ', _) => has_offer && !matches!(letter, b',' | b')'),
            (b',', _) => letter == b' ',
            (_, b'!' | b'(') => false,
            _ => true,
        };
        before = letter;
        fits
    })
}

/// With one blank before each bracket and after each comma, outside quotes.
fn tidied(label: &str) -> String {
    let (mut text, mut quote, mut is_escaped) =
        (String::with_capacity(label.len() + 4), None, false);
    for letter in label.chars() {
        match (quote, letter) {
            (Some(_), _) if std::mem::take(&mut is_escaped) => {}
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = quote.filter(|_| letter != open),
            (_, '"' | '\'') => quote = Some(letter),
            (_, ' ' | '\t') if text.ends_with([' ', '(', '{']) => continue,
            (_, '(') if !text.ends_with([' ', '!', '(']) => text.push(' '),
            (_, ',' | ')') => {
                text.truncate(text.trim_end().len());
                text += if letter == ',' { ", " } else { ")" };
                continue;
            }
            _ => {}
        }
        text.push(letter);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::respelled;

    #[test]
    fn loose_labels_become_those_that_programs_show() {
        for (loose, shown) in [
            ("put!red", "PUT !RED"),
            ("PUT!1 ! 2", "PUT !1 !2"),
            ("PUT (1, TRUE)", "PUT !1 !TRUE"),
            ("PUT 1", "PUT !1"),
            ("put !pair( a ,cons(1,nil) )", "PUT !PAIR (A, CONS (1, NIL))"),
            ("PUT !{1,2}", "PUT !{1, 2}"),
            (r#"say!"a,b( \"c""#, r#"SAY !"a,b( \"c""#),
            (r#"put (k ("a\"b", 'c', d))"#, r#"PUT !K ("a\"b", 'c', D)"#),
            ("exit !1", "exit !1"),
        ] {
            assert_eq!([respelled(loose), respelled(shown)], [shown; 2]);
        }
    }
}
