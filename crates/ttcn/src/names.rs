//! Users' text as identifiers, comments and strings, in which it can do no harm.

use std::collections::HashMap;
use std::fmt::Write;

/// How much of a text an identifier keeps.
const MAX_LETTERS: usize = 40;

/// The identifiers that are taken. No two differ only in letter case.
#[derive(Default)]
pub(crate) struct Names {
    /// Per identifier in lower case, the last number that was put after it.
    taken: HashMap<String, usize>,
}

impl Names {
    /// `prefix`, then the words of `text`. No keyword or fixed name starts like that.
    pub fn fresh(&mut self, prefix: &str, text: &str) -> String {
        let text = text.replace("!-", " minus");
        let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
        let words = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_");
        let words = words[..words.len().min(MAX_LETTERS)].trim_end_matches('_');
        let base = format!("{prefix}_{}", if words.is_empty() { "x" } else { words });
        let (key, mut name) = (base.to_lowercase(), base.clone());
        while self.taken.contains_key(&name.to_lowercase()) {
            let number = self.taken.entry(key.clone()).or_insert(1);
            *number += 1;
            name = format!("{base}_{number}");
        }
        self.taken.insert(name.to_lowercase(), 1);
        name
    }
}

/// On one line, in ASCII, and with nothing that ends a comment or a cell. No two texts give the same.
pub(crate) fn escaped(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\\' => plain += r"\\",
            '/' if plain.ends_with('*') => plain += r"\/",
            '*' if plain.ends_with('/') => plain += r"\*",
            ' '..='~' if !matches!(letter, '|' | '$') => plain.push(letter),
            _ => plain.extend(letter.escape_unicode()),
        }
    }
    plain
}

/// A TTCN-3 expression for exactly this text. Tools differ on backslashes, so it has none.
pub(crate) fn string(text: &str) -> String {
    let mut written = String::from("\"");
    for letter in text.chars() {
        match letter {
            '"' => written += "\"\"",
            ' '..='~' if letter != '\\' => written.push(letter),
            _ => {
                let [group, plane, row, cell] = u32::from(letter).to_be_bytes();
                let _ = write!(written, "\" & char({group}, {plane}, {row}, {cell}) & \"");
            }
        }
    }
    written + "\""
}
