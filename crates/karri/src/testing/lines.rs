//! Where the transitions of an `.aut` file are written, for messages about tests and purposes.

use std::path::Path;

use karri_source::{Sources, Span};

use crate::loader::{extension, is_stream};
use crate::{Loader, text_file};

/// The messages about a larger file quote its labels, but not its lines.
const MAX_QUOTED_BYTES: u64 = 1 << 20;

pub(super) struct Line {
    pub source: u32,
    pub label: String,
    pub target: u32,
    /// Of the label.
    pub span: Span,
}

impl Loader<'_> {
    /// Empty unless it is a small `.aut` file.
    pub(super) fn lines(&self, path: &Path, sources: &mut Sources) -> Vec<Line> {
        let is_text = extension(path) == "aut" && !is_stream(path);
        let bytes = is_text.then(|| text_file::read(path, self.files, MAX_QUOTED_BYTES, "").ok());
        let Some(text) = bytes.flatten().and_then(|bytes| String::from_utf8(bytes).ok()) else {
            return Vec::new();
        };
        let file = sources.add(path.display().to_string(), text);
        let text = sources.text(file);
        let read = |line: &str| {
            let (source, rest) = line.trim().strip_prefix('(')?.split_once(',')?;
            let (label, target) = rest.strip_suffix(')')?.rsplit_once(',')?;
            let (source, target) = (source.trim().parse().ok()?, target.trim().parse().ok()?);
            let label = label.trim();
            let label =
                label.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(label);
            let start = (label.as_ptr().addr() - text.as_ptr().addr()) as u32;
            let span = Span { file, start, end: start + label.len() as u32 };
            Some(Line { source, label: label.into(), target, span })
        };
        text.lines().filter_map(read).collect()
    }
}
