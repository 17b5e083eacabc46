//! The names in text that no parser can vouch for.

use crate::{Sources, Span};

pub(crate) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// The runs of letters, digits and `_` in a span, outside strings and the comments, which are sorted.
pub fn words<'a>(
    sources: &'a Sources,
    within: Span,
    comments: &'a [Span],
) -> impl Iterator<Item = Span> + 'a {
    let text = &sources.text(within.file).as_bytes()[..within.end as usize];
    let later = comments.partition_point(|it| (it.file, it.end) <= (within.file, within.start));
    let mut comments =
        comments[later..].iter().take_while(move |it| it.file == within.file).peekable();
    let mut at = within.start as usize;
    std::iter::from_fn(move || {
        loop {
            if let Some(comment) = comments.next_if(|it| it.start as usize <= at) {
                at = at.max(comment.end as usize);
                continue;
            }
            let (start, first) = (at, *text.get(at)?);
            let rest = text[start + 1..].iter();
            at += 1;
            match first {
                b'"' => at += 1 + rest.take_while(|byte| !b"\"\n".contains(byte)).count(),
                b'\'' if text.get(at + 1) == Some(&b'\'') => at += 2,
                _ if first.is_ascii_alphanumeric() => {
                    at += rest.take_while(|byte| is_in_word(**byte)).count();
                    let length = text[start..at].iter().rposition(|byte| *byte != b'_')? + 1;
                    return Some(Span {
                        start: start as u32,
                        end: (start + length) as u32,
                        ..within
                    });
                }
                _ => {}
            }
        }
    })
}
