//! The numbers, strings and names in the values of a label, of which one alone is often wrong.

use std::ops::Range;

use indexmap::IndexSet;
use karri_lts::Action;

/// So many fields of a label are varied, each with so many others.
const MAX_VARIED: usize = 16;
const MAX_OTHERS: usize = 16;

fn places(label: &str) -> impl Iterator<Item = Range<usize>> {
    let (bytes, mut at) = (label.as_bytes(), Action::first_word(label).len());
    let is_gap = |byte: &u8| b" !(){},".contains(byte);
    std::iter::from_fn(move || {
        let start = at + bytes[at..].iter().position(|it| !is_gap(it))?;
        let (rest, mut is_escaped) = (&bytes[start + 1..], false);
        let length = match bytes[start] {
            quote @ (b'"' | b'\'') => {
                let closes = |&byte: &u8| {
                    let was_escaped = is_escaped;
                    is_escaped = !was_escaped && byte == b'\\';
                    !was_escaped && byte == quote
                };
                rest.iter().position(closes).map(|close| close + 1)
            }
            _ => rest.iter().position(is_gap),
        };
        at = start + 1 + length.unwrap_or(rest.len());
        Some(start..at)
    })
}

fn fields(label: &str) -> impl Iterator<Item = &str> {
    places(label).map(|place| &label[place])
}

/// Numbers, strings, characters and names each have their own.
fn kind(field: &str) -> u8 {
    match field.as_bytes()[0] {
        b'0'..=b'9' | b'+' | b'-' => b'0',
        quote @ (b'"' | b'\'') => quote,
        _ => b'A',
    }
}

/// The label with one field replaced by one of its kind from the others.
pub fn variants<'a>(label: &str, others: impl Iterator<Item = &'a str>) -> Vec<String> {
    let (others, mut all): (IndexSet<_>, _) = (others.flat_map(fields).collect(), Vec::new());
    for Range { start, end } in places(label).take(MAX_VARIED) {
        let alike = others.iter().filter(|other| kind(other) == kind(&label[start..end]));
        all.extend(alike.take(MAX_OTHERS).map(|it| [&label[..start], it, &label[end..]].concat()));
    }
    all
}

/// In how many fields two labels differ.
pub fn distance(left: &str, right: &str) -> usize {
    let same = fields(left).zip(fields(right)).filter(|(left, right)| left == right).count();
    fields(left).count().max(fields(right).count()) - same
}
