//! The texts that a run has read, and positions in them.

use std::sync::OnceLock;

const BUILT_IN: &str = "<built-in>/";

/// A text in [`Sources`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A range of bytes in one text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end.max(self.end), ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// A position as people count it: from 1, and in characters.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Location<'a> {
    pub file: &'a str,
    pub line: usize,
    pub column: usize,
}

/// Every text of a run, by [`FileId`].
#[derive(Clone, Debug, Default)]
pub struct Sources {
    files: Vec<Source>,
}

#[derive(Clone, Debug)]
struct Source {
    name: String,
    text: String,
    first_line: usize,
    /// Made when a position is first asked for.
    table: OnceLock<Table>,
}

/// Offsets in a text, in order.
#[derive(Clone, Debug)]
struct Table {
    line_starts: Vec<u32>,
    /// The bytes that start no character.
    continuations: Vec<u32>,
}

impl Sources {
    /// Adds a text under the name that messages will show.
    pub fn add(&mut self, name: impl Into<String>, text: impl Into<String>) -> FileId {
        self.add_excerpt(name, text, 1)
    }

    /// Adds some lines of a file that is too large to keep. `first_line` counts from 1.
    pub fn add_excerpt(
        &mut self,
        name: impl Into<String>,
        text: impl Into<String>,
        first_line: usize,
    ) -> FileId {
        let (name, text) = (name.into(), text.into());
        self.files.push(Source { name, text, first_line, table: OnceLock::new() });
        FileId(self.files.len() as u32 - 1)
    }

    /// Adds a library that is inside the program.
    pub fn add_built_in(&mut self, name: &str, text: &str) -> FileId {
        self.add(format!("{BUILT_IN}{name}"), text)
    }

    /// If so, its name is no path.
    pub fn is_built_in(&self, file: FileId) -> bool {
        self.name(file).starts_with(BUILT_IN)
    }

    pub fn files(&self) -> impl Iterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    pub fn name(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].name
    }

    pub fn text(&self, file: FileId) -> &str {
        &self.files[file.0 as usize].text
    }

    pub(crate) fn first_line(&self, file: FileId) -> usize {
        self.files[file.0 as usize].first_line
    }

    /// The span of a whole text.
    pub fn whole(&self, file: FileId) -> Span {
        Span { file, start: 0, end: self.text(file).len() as u32 }
    }

    pub fn slice(&self, span: Span) -> &str {
        &self.text(span.file)[span.start as usize..span.end as usize]
    }

    fn table(&self, file: FileId) -> &Table {
        let Source { text, table, .. } = &self.files[file.0 as usize];
        table.get_or_init(|| {
            let later = text.match_indices('\n').map(|(newline, _)| newline as u32 + 1);
            let offsets = 0..if text.is_ascii() { 0 } else { text.len() as u32 };
            let continuations = offsets.filter(|&at| !text.is_char_boundary(at as usize)).collect();
            Table { line_starts: [0].into_iter().chain(later).collect(), continuations }
        })
    }

    /// The line of a byte, from 0.
    pub fn line_of(&self, file: FileId, offset: u32) -> usize {
        self.table(file).line_starts.partition_point(|&start| start <= offset) - 1
    }

    /// The first byte of a line, which counts from 0.
    pub fn line_start(&self, file: FileId, line: usize) -> Option<u32> {
        self.table(file).line_starts.get(line).copied()
    }

    /// What a span's first line has before it.
    pub(crate) fn before(&self, span: Span) -> &str {
        let start = self.table(span.file).line_starts[self.line_of(span.file, span.start)];
        self.slice(Span { start, end: span.start, ..span })
    }

    /// Where a span starts.
    pub fn locate(&self, span: Span) -> Location<'_> {
        let (line, table) = (self.line_of(span.file, span.start), self.table(span.file));
        let characters =
            |end: u32| end as usize - table.continuations.partition_point(|&at| at < end);
        let column = characters(span.start) - characters(table.line_starts[line]) + 1;
        Location { file: self.name(span.file), line: line + self.first_line(span.file), column }
    }
}
