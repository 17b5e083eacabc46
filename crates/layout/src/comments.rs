//! Comments. Each keeps the line breaks on both its sides, so it stays by its code.

use crate::measure::width;
use crate::page::{Page, Split};
use crate::print::Printer;
use crate::{Class, Lexeme, WIDTH};

/// A comment that ends a line of code.
pub struct Trailing {
    line: usize,
    column: usize,
    width: usize,
    /// Where it starts in the text, and where those do that go on below it.
    offsets: Vec<usize>,
}

/// None, one, or two for any more.
fn line_breaks(space: &str) -> usize {
    let count = |end| space.bytes().filter(|byte| *byte == end).count();
    match count(b'\n') {
        0 => count(b'\r').min(2),
        ends => ends.min(2),
    }
}

fn last_line(text: &str) -> &str {
    text.rsplit(['\n', '\r']).next().unwrap_or(text)
}

/// The column after a text.
fn column_after(text: &str) -> usize {
    last_line(text).chars().fold(0, |at, letter| if letter == '\t' { at | 7 } else { at } + 1)
}

impl<'a> Page<'a> {
    fn comments_of(&self, gap: usize) -> &[Lexeme] {
        let range = &self.gaps[gap].comments;
        &self.comments[range.start as usize..range.end as usize]
    }

    /// The white space before each comment of a gap, and after the last.
    pub(crate) fn spaces_of(&self, gap: usize) -> impl Iterator<Item = &'a str> {
        let (whole, source) = (self.between(gap), self.source);
        let comments = self.comments_of(gap).iter().map(|comment| comment.range());
        comments.chain(std::iter::once(whole.end..whole.end)).scan(whole.start, |start, next| {
            Some(&source[std::mem::replace(start, next.end)..next.start])
        })
    }

    pub(crate) fn had_blank_line(&self, gap: usize) -> bool {
        self.spaces_of(gap).any(|space| line_breaks(space) > 1)
    }

    /// How many of a gap's comments go with the token before, if all are on one line with it.
    fn comments_behind(&self, gap: usize) -> usize {
        let comments = self.comments_of(gap);
        match self.gaps[gap].split {
            _ if gap == self.count() => comments.len(),
            Split::Never => 0,
            Split::Line { closes: true, .. } => comments.len(),
            _ => comments.iter().rposition(|it| it.class == Class::Pragma).map_or(0, |at| at + 1),
        }
    }
}

/// The columns of the comments that stay on the line of the token after a gap.
pub fn width_before_token(page: &Page, gap: usize) -> usize {
    let broken = page.spaces_of(gap).enumerate().filter(|(_, space)| line_breaks(space) > 0);
    let first = broken.last().map_or_else(|| page.comments_behind(gap), |(at, _)| at);
    page.comments_of(gap)[first..].iter().map(|comment| width(comment.of(page.source)) + 1).sum()
}

/// Whether a comment has further lines that are laid out for a first one at this column.
fn is_anchored(comment: &str, column: usize) -> bool {
    let lines = comment.lines().skip(1).filter(|line| !line.trim().is_empty());
    let indents = lines.map(|line| column_after(&line[..line.len() - line.trim_start().len()]));
    indents.min().is_some_and(|least| (column..=column + 4).contains(&least))
}

impl Printer<'_> {
    /// Writes a gap that has comments, and tells whether a line starts in it.
    pub fn comments(&mut self, index: usize, indent: usize, is_taken: bool) -> bool {
        let (page, gap) = (self.page, &self.page.gaps[index]);
        let (comments, spaces) = (page.comments_of(index), Vec::from_iter(page.spaces_of(index)));
        let breaks = self.breaks(index, &spaces, is_taken);
        let last_broken = breaks.iter().rposition(|count| *count > 0);
        let token_column =
            (breaks[comments.len()] > 0).then(|| column_after(spaces[comments.len()]));
        let frame = &self.frames[self.frames.len() - 1];
        let closes = matches!(gap.split, Split::Line { closes: true, .. });
        let (body, ends_group) = (frame.indent.max(frame.hang), frame.last <= index + 1);
        // The column that a trailing comment on the line above had.
        let mut above = None;
        for (at, comment) in comments.iter().enumerate() {
            let (text, ends_line) = (comment.of(page.source), breaks[at + 1] > 0);
            let column = column_after(spaces[at]);
            above = above.filter(|above| breaks[at] == 1 && ends_line && *above == column);
            if breaks[at] > 0 {
                self.end_lines(breaks[at]);
            }
            if let Some(trailing) = self.trailing.last_mut().filter(|_| above.is_some()) {
                trailing.offsets.push(self.text.len());
                let column = trailing.column;
                self.pad(column);
            } else if self.column > 0 {
                self.pad(1);
                if ends_line && comment.class == Class::Comment && !text.contains('\n') {
                    let (line, column, offsets) = (self.line, self.column, vec![self.text.len()]);
                    self.trailing.push(Trailing { line, column, width: width(text), offsets });
                    let before = &page.source[..comment.start as usize];
                    above = (at + 1 < comments.len()).then(|| column_after(before));
                }
            } else if line_breaks(spaces[at]) > 0 && is_anchored(text, column) {
                self.write(last_line(spaces[at]));
            } else {
                let is_inside =
                    closes && (ends_group || token_column.is_some_and(|it| column > it));
                self.pad(if is_inside && last_broken > Some(at) { body } else { indent });
            }
            self.write(text);
        }
        match breaks[comments.len()] {
            0 => self.pad(usize::from(gap.spaces > 0 || !page.is(index, Class::Punctuation))),
            count => {
                self.end_lines(count);
                self.pad(indent);
            }
        }
        last_broken.is_some()
    }

    /// How many line ends to write for each white space of a gap.
    fn breaks(&self, gap: usize, spaces: &[&str], is_taken: bool) -> Vec<usize> {
        let mut breaks: Vec<_> = spaces.iter().map(|space| line_breaks(space)).collect();
        if is_taken && breaks.iter().all(|count| *count == 0) {
            breaks[self.page.comments_behind(gap)] = 1;
        }
        if gap > 0 && self.page.gaps[gap].is_blank && !breaks.contains(&2) {
            breaks.iter_mut().find(|count| **count > 0).into_iter().for_each(|count| *count = 2);
        }
        if gap == 0 {
            breaks[0] = 0;
        }
        if gap == self.page.count() {
            breaks[spaces.len() - 1] = 1;
        }
        breaks
    }
}

/// Puts the trailing comments of neighbouring lines in one column, as far as they then fit.
pub fn align(text: String, mut trailing: &[Trailing]) -> String {
    let (mut aligned, mut copied) = (String::with_capacity(text.len()), 0);
    while let [first, ..] = trailing {
        let (mut column, mut widest, mut count) = (first.column, first.width, 1);
        while let Some(next) = trailing.get(count)
            && next.line == first.line + count
            && column.max(next.column) + widest.max(next.width) <= WIDTH
        {
            (column, widest) = (column.max(next.column), widest.max(next.width));
            count += 1;
        }
        for comment in &trailing[..count] {
            for &offset in &comment.offsets {
                aligned += &text[std::mem::replace(&mut copied, offset)..offset];
                aligned.extend(std::iter::repeat_n(' ', column - comment.column));
            }
        }
        trailing = &trailing[count..];
    }
    aligned + &text[copied..]
}
