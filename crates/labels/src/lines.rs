//! The layout that hide and rename files share: a header, then one item a line.

use std::ops::Range;

use karri_source::{Diagnostic, FileId, Sources, Span};

/// A piece of a source, which knows its place.
#[derive(Clone, Copy, Debug)]
pub struct Excerpt<'a> {
    pub text: &'a str,
    pub span: Span,
}

impl<'a> Excerpt<'a> {
    pub fn whole(sources: &'a Sources, file: FileId) -> Self {
        let text = sources.text(file);
        Excerpt { text, span: Span { file, start: 0, end: text.len() as u32 } }
    }

    pub(crate) fn slice(self, bytes: Range<usize>) -> Self {
        let [start, end] = [bytes.start, bytes.end].map(|offset| self.span.start + offset as u32);
        Excerpt { text: &self.text[bytes], span: Span { start, end, ..self.span } }
    }

    pub(crate) fn trim(self) -> Self {
        let start = self.text.len() - self.text.trim_start().len();
        self.slice(start..start + self.text.trim().len())
    }

    /// Without the blanks and the one pair of quotes around it. Inner quotes need no escape.
    pub(crate) fn unquote(self) -> Result<Self, Diagnostic> {
        let item = self.trim();
        match item.text.as_bytes() {
            [b'"', .., b'"'] => Ok(item.slice(1..item.text.len() - 1)),
            [b'"', ..] => Err(Diagnostic::error("this text opens with a quote, but ends without")
                .at(item.span, "")
                .help("put `\"` at its end, and nothing after it; these files have no comments")),
            _ => Ok(item),
        }
    }

    fn lines(self) -> impl Iterator<Item = Self> {
        let mut start = 0;
        let lines = self.text.split_inclusive(['\n', '\r']).map(move |line| {
            start += line.len();
            self.slice(start - line.len()..start).trim()
        });
        lines.filter(|line| !line.text.is_empty())
    }
}

/// Which of `headers` a file opens with, and each of its other lines as `read` makes it.
pub(crate) fn read_items<T>(
    file: Excerpt,
    headers: &[&str],
    read: impl Fn(Excerpt) -> Result<T, Diagnostic>,
) -> Result<(usize, Vec<T>), Vec<Diagnostic>> {
    const MAX_ERRORS: usize = 20;
    let mut lines = file.lines();
    let first = lines.next().unwrap_or(file.slice(0..0));
    let words = first.text.split_whitespace().collect::<Vec<_>>().join(" ");
    let Some(header) = headers.iter().position(|header| header.eq_ignore_ascii_case(&words)) else {
        let error = Diagnostic::error(format!("expected `{}`", headers.join("` or `")))
            .at(first.span, "")
            .help("put that alone on the first line, then one item on each line");
        return Err(vec![error]);
    };
    let (mut items, mut errors) = (Vec::new(), Vec::new());
    for line in lines {
        match read(line) {
            Ok(item) => items.push(item),
            Err(_) if errors.len() == MAX_ERRORS => break,
            Err(error) => errors.push(error),
        }
    }
    if errors.is_empty() { Ok((header, items)) } else { Err(errors) }
}
