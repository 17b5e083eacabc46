//! Decides where lines end, and writes them.

use crate::WIDTH;
use crate::comments::{Trailing, align};
use crate::measure::{Measures, measure, width};
use crate::page::{Page, Rank, Split};

/// Deeper lines are indented no further, so that the text grows linearly.
const MAX_INDENT: usize = 90;
/// The columns that a line has, however far it is indented.
const ROOM: usize = 40;
/// How far from the start of its line a group may always begin, and still keep its own column.
const NEAR: usize = 12;

/// The columns that must be left for an item to start on a line where it cannot end.
const LEAST_HUGGED: usize = 25;

/// A group that is being printed.
pub struct Frame {
    pub last: usize,
    /// The indentation of its last [`Split::Line`].
    pub indent: usize,
    base: usize,
    /// The column of a line that goes on.
    pub hang: usize,
    is_flat: bool,
    has_break: bool,
    /// That of its last break, which was inside the item of any gap of an earlier rank.
    last_break: Option<Rank>,
}

pub struct Printer<'a> {
    pub page: &'a Page<'a>,
    measures: Measures,
    pub frames: Vec<Frame>,
    line_end: &'a str,
    pub text: String,
    pub line: usize,
    pub column: usize,
    /// Of this line.
    pub indent: usize,
    /// Whether this line goes on with an expression.
    is_continued: bool,
    pub trailing: Vec<Trailing>,
}

fn margin(indent: usize) -> usize {
    WIDTH.max(indent + ROOM)
}

/// The first that is outside a comment.
fn line_end<'a>(page: &Page<'a>) -> &'a str {
    let spaces = (0..=page.count()).flat_map(|gap| page.spaces_of(gap));
    let first = spaces.chain([page.source]).find_map(|it| Some(&it[it.find(['\r', '\n'])?..]));
    ["\r\n", "\r"]
        .into_iter()
        .find(|end| first.is_some_and(|it| it.starts_with(end)))
        .unwrap_or("\n")
}

pub fn print(page: &Page) -> String {
    let (indent, base, hang, line, column) = Default::default();
    let (is_flat, has_break, last_break, is_continued) = Default::default();
    let whole = Frame { last: usize::MAX, indent, base, hang, is_flat, has_break, last_break };
    let mut printer = Printer {
        page,
        measures: measure(page),
        frames: vec![whole],
        line_end: line_end(page),
        text: String::with_capacity(page.source.len() * 5 / 4),
        line,
        column,
        indent,
        is_continued,
        trailing: Vec::new(),
    };
    let mut next_group = 0;
    for index in 0..=page.count() {
        printer.close_groups(index);
        let starts_line = printer.gap(index) || index == 0;
        while page.groups.get(next_group).is_some_and(|group| group.first == index) {
            printer.open(next_group, starts_line);
            next_group += 1;
        }
        printer.write(page.text(index));
    }
    align(printer.text, &printer.trailing)
}

impl Printer<'_> {
    pub fn write(&mut self, text: &str) {
        self.text += text;
        match text.bytes().rposition(|byte| byte == b'\n') {
            Some(end) => (self.line, self.column) = (self.line + 1, width(&text[end + 1..])),
            None => self.column += width(text),
        }
    }

    pub fn pad(&mut self, count: usize) {
        self.text.extend(std::iter::repeat_n(' ', count));
        self.column += count;
    }

    pub fn end_lines(&mut self, count: usize) {
        self.text.extend(std::iter::repeat_n(self.line_end, count));
        (self.line, self.column) = (self.line + count, 0);
    }

    fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("the page itself is never closed")
    }

    fn close_groups(&mut self, gap: usize) {
        while let Some(closed) = self.frames.pop_if(|frame| frame.last < gap) {
            if closed.has_break {
                (self.frame().has_break, self.frame().last_break) = (true, Some(Rank::Operand));
            }
        }
    }

    fn open(&mut self, index: usize, starts_line: bool) {
        let (group, Measures { ends, next_stop, is_forced, .. }) =
            (self.page.groups[index], &self.measures);
        let length = ends[next_stop[group.last] as usize][0] - ends[group.first][1];
        let fits = !is_forced[index] && self.column + length <= margin(self.indent);
        // Some comments are not measured, so a group may not fit although the one around it does.
        let is_flat = fits || self.frame().is_flat;
        let is_far = self.column > (WIDTH - ROOM).max(self.indent + NEAR);
        let base = match is_far {
            _ if starts_line => self.indent,
            true if self.is_continued && self.indent >= ROOM => self.indent,
            true => self.indent + self.page.step,
            false => self.column,
        };
        let hang = if is_far && !starts_line { base } else { base + group.hang };
        let (last, has_break, last_break) = (group.last, false, None);
        self.frames.push(Frame { last, indent: base, base, hang, is_flat, has_break, last_break });
    }

    /// Writes a gap, and tells whether a line starts in it.
    fn gap(&mut self, index: usize) -> bool {
        let gap = &self.page.gaps[index];
        let frame = &self.frames[self.frames.len() - 1];
        let (indent, rank, is_taken) = match gap.split {
            _ if index == 0 || index == self.page.count() => (0, None, index > 0),
            Split::Never if self.page.partner(index) < index => {
                (frame.base, frame.last_break, false)
            }
            Split::Never => (frame.hang, frame.last_break, false),
            Split::Line { offset, .. } => (frame.base + offset, None, !frame.is_flat),
            Split::Fill { rank, hugs } => {
                (frame.hang, Some(rank), !frame.is_flat && self.overflows(index, frame, rank, hugs))
            }
        };
        let (indent, is_line) = (indent.min(MAX_INDENT), matches!(gap.split, Split::Line { .. }));
        let starts_line = if !gap.comments.is_empty() {
            self.comments(index, indent, is_taken)
        } else if is_taken {
            let is_inside = is_line && index < self.page.count();
            let is_blank = is_inside && (gap.is_blank || self.page.had_blank_line(index));
            self.end_lines(1 + usize::from(is_blank));
            self.pad(indent);
            true
        } else {
            self.pad(if index == 0 { 0 } else { gap.spaces.into() });
            false
        };
        if starts_line {
            (self.indent, self.is_continued) = (indent, !is_line || self.page.before(index) == ",");
            let frame = self.frame();
            (frame.has_break, frame.last_break) = (true, rank);
            frame.indent = if is_line { indent } else { frame.indent };
        }
        starts_line
    }

    fn overflows(&self, gap: usize, frame: &Frame, rank: Rank, hugs: bool) -> bool {
        let Measures { ends, next_stop, item_end, .. } = &self.measures;
        let [item, chunk] =
            [item_end, next_stop].map(|it| ends[it[gap] as usize][0] - ends[gap][0]);
        let fits = |length: usize| self.column + length <= margin(self.indent);
        let indent = frame.hang.min(MAX_INDENT);
        let gains = !hugs || !fits(chunk.max(LEAST_HUGGED)) || indent + item <= margin(indent) + 1;
        indent < self.column && (frame.last_break > Some(rank) || !fits(item) && gains)
    }
}
