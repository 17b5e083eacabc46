//! From byte offsets to the protocol's positions and back, in logarithmic time.
//!
//! Lines end at `\n`, as in karri's messages. A byte order mark is no part of a text, but an editor
//! that sends one counts it in the columns of the first line.

use gen_lsp_types::{Position, Range};

pub const BYTE_ORDER_MARK: char = '\u{feff}';

/// The unit of a column.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Encoding {
    Utf8,
    #[default]
    Utf16,
    Utf32,
}

impl Encoding {
    pub fn named(name: &str) -> Option<Self> {
        match name {
            "utf-8" => Some(Self::Utf8),
            "utf-16" => Some(Self::Utf16),
            "utf-32" => Some(Self::Utf32),
            _ => None,
        }
    }

    fn width(self, character: char) -> u32 {
        match self {
            Self::Utf8 => character.len_utf8() as u32,
            Self::Utf16 => character.len_utf16() as u32,
            Self::Utf32 => 1,
        }
    }

    /// The offset of a column in a line. One past the line's end means that end.
    pub fn offset_in(self, line: &str, column: u32) -> usize {
        let mut next = 0;
        let found = line.char_indices().find(|&(_, character)| {
            next += self.width(character);
            next > column
        });
        found.map_or_else(|| line.trim_end_matches(['\r', '\n']).len(), |(offset, _)| offset)
    }
}

pub struct Positions {
    encoding: Encoding,
    line_starts: Vec<u32>,
    /// The end of each character that has more bytes than columns, and the excess up to there.
    wide: Vec<(u32, u32)>,
    /// The columns before the text's first character.
    mark: u32,
    first_line: u32,
}

impl Positions {
    pub fn new(text: &str, has_mark: bool, encoding: Encoding) -> Self {
        let ends = text.match_indices('\n').map(|(offset, _)| offset as u32 + 1);
        let (mut wide, mut excess) = (Vec::new(), 0);
        if encoding != Encoding::Utf8 && !text.is_ascii() {
            for (offset, character) in text.char_indices().filter(|(_, it)| !it.is_ascii()) {
                excess += character.len_utf8() as u32 - encoding.width(character);
                wide.push(((offset + character.len_utf8()) as u32, excess));
            }
        }
        let mark = if has_mark { encoding.width(BYTE_ORDER_MARK) } else { 0 };
        let line_starts = [0].into_iter().chain(ends).collect();
        Positions { encoding, line_starts, wide, mark, first_line: 0 }
    }

    /// For an excerpt of a file.
    pub fn starting_at(self, line: usize) -> Self {
        Positions { first_line: line as u32, ..self }
    }

    pub fn position(&self, offset: u32) -> Position {
        let line = self.line_starts.partition_point(|&start| start <= offset) - 1;
        let columns = self.columns(offset).saturating_sub(self.columns(self.line_starts[line]));
        let line = self.first_line + line as u32;
        Position::new(line, columns + if line == 0 { self.mark } else { 0 })
    }

    pub fn range(&self, start: u32, end: u32) -> Range {
        Range::new(self.position(start), self.position(end))
    }

    /// The offset in the text that these are the positions of.
    pub fn offset(&self, text: &str, Position { line, character }: Position) -> u32 {
        let start = |line| self.line_starts.get(line).map_or(text.len(), |&it| it as usize);
        let (start, end) = (start(line as usize), start(line as usize + 1));
        let column = character.saturating_sub(if line == 0 { self.mark } else { 0 });
        (start + self.encoding.offset_in(&text[start..end], column)) as u32
    }

    fn columns(&self, offset: u32) -> u32 {
        let before = &self.wide[..self.wide.partition_point(|&(end, _)| end <= offset)];
        offset - before.last().map_or(0, |&(_, excess)| excess)
    }
}
