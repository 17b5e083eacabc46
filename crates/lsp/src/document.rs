//! The text of an open buffer, as the editor has it.

use std::cell::OnceCell;
use std::path::PathBuf;

use gen_lsp_types::{Position, Range, Uri};

use crate::positions::{BYTE_ORDER_MARK, Encoding, Positions};

pub struct Document {
    pub uri: Uri,
    /// The name under which it is analysed. Its extension tells the language.
    pub path: PathBuf,
    pub version: i32,
    /// Each with its `\n`, but the last. An edit then touches only its own lines.
    lines: Vec<String>,
    text: OnceCell<String>,
    /// Whether lines end in a lone `\r`, which karri reads as `\n`.
    has_lone_returns: bool,
}

impl Document {
    pub fn new(uri: Uri, path: PathBuf, version: i32, text: &str) -> Self {
        let (lines, has_lone_returns) = Default::default();
        let mut document =
            Document { uri, path, version, lines, text: OnceCell::new(), has_lone_returns };
        document.replace(text);
        document
    }

    pub fn replace(&mut self, text: &str) {
        self.has_lone_returns = text.contains('\r') && !text.contains('\n');
        self.lines = self.split(text);
        self.text.take();
    }

    pub fn edit(&mut self, range: Range, text: &str, encoding: Encoding) {
        let ends = [range.start, range.end].map(|position| self.place(position, encoding));
        let ((first, start), (last, end)) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
        let joined = [&self.lines[first][..start], text, &self.lines[last][end..]].concat();
        let mut lines = self.split(&joined);
        if last + 1 < self.lines.len() {
            lines.pop();
        }
        self.lines.splice(first..=last, lines);
        self.text.take();
    }

    /// Without any byte order mark.
    pub fn text(&self) -> &str {
        let text = self.text.get_or_init(|| self.lines.concat());
        text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text)
    }

    pub fn has_mark(&self) -> bool {
        self.lines[0].starts_with(BYTE_ORDER_MARK)
    }

    pub fn positions(&self, encoding: Encoding) -> Positions {
        Positions::new(self.text(), self.has_mark(), encoding)
    }

    /// A line, and an offset in it.
    fn place(&self, position: Position, encoding: Encoding) -> (usize, usize) {
        let (line, last) = (position.line as usize, self.lines.len() - 1);
        match self.lines.get(line) {
            Some(text) => (line, encoding.offset_in(text, position.character)),
            None => (last, self.lines[last].len()),
        }
    }

    /// The last line has no `\n`, and may be empty.
    fn split(&self, text: &str) -> Vec<String> {
        let end = |character| character == '\n' || self.has_lone_returns && character == '\r';
        let mut lines = Vec::from_iter(text.split(end).map(|line| [line, "\n"].concat()));
        lines.last_mut().and_then(String::pop);
        lines
    }
}
