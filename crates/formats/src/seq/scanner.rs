//! Tells what each line of a `.seq` file is.

use std::io::Read;
use std::ops::Range;

use karri_lts::Budget;

use crate::failure::{Failure, Place};
use crate::lines::Lines;

pub const DEADLOCK: &str = "<deadlock>";
pub const SEPARATOR: &str = "[]";

/// A comment, so that a lasso is still a trace.
pub const CYCLE: &str = "-- the steps below repeat for ever";

/// What tools print before and after a trace.
pub const START: &str = "<initial state>";
const GOAL: &str = "<goal state>";

/// These bytes open and close a comment, which may span lines.
const COMMENT: [u8; 2] = [1, 2];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Separator,
    Deadlock,
    /// [`START`] or [`GOAL`].
    Frame,
    /// One string, which may have quotes inside.
    Label,
    Pattern,
    /// A line that is a comment, since it starts as nothing else does.
    Remark,
}

pub struct Scanner<'a, R> {
    pub lines: Lines<'a, R>,
    open_comment: Option<Place>,
    has_deadlock: bool,
}

impl<'a, R: Read> Scanner<'a, R> {
    pub fn new(reader: R, budget: &'a Budget) -> Result<Self, Failure> {
        Ok(Scanner { lines: Lines::new(reader, budget)?, open_comment: None, has_deadlock: false })
    }

    /// Goes to the next line that holds anything, and gives the place of that in the line.
    pub fn advance(&mut self) -> Result<Option<(Kind, Range<usize>)>, Failure> {
        while self.lines.advance()? {
            self.erase_comments();
            let line = self.lines.line();
            let range = line.content();
            if range.is_empty() {
                continue;
            }
            let kind = kind(&line.text[range.clone()]);
            match kind {
                Kind::Separator | Kind::Deadlock => self.has_deadlock = kind == Kind::Deadlock,
                Kind::Label | Kind::Pattern if self.has_deadlock => {
                    let help = "start another sequence with `[]`";
                    return Err(line
                        .place(range)
                        .mistake("no label can follow `<deadlock>`", help));
                }
                _ => {}
            }
            return Ok(Some((kind, range)));
        }
        match self.open_comment.take() {
            Some(at) => Err(at.mistake("this comment never ends", "end it with the byte 0x02")),
            None => Ok(None),
        }
    }

    fn erase_comments(&mut self) {
        let (mut rest, mut is_first) = (self.lines.line().content(), true);
        let mut opening = self.open_comment.is_some().then_some(rest.start);
        while !rest.is_empty() {
            let line = self.lines.line();
            let text = &line.text[rest.clone()];
            let find = |byte| memchr::memchr(byte, text).map(|offset| rest.start + offset);
            let Some(start) = opening.take() else {
                // A label that fills its line may hold any byte.
                let is_label = is_first && matches!(text, [b'"', .., b'"']);
                let Some(start) = find(COMMENT[0]).filter(|_| !is_label) else { return };
                (opening, is_first) = (Some(start), is_first && start == rest.start);
                rest.start = start;
                continue;
            };
            let end = find(COMMENT[1]).map(|close| close + 1);
            let earlier = self.open_comment.take();
            if end.is_none() {
                self.open_comment = earlier.or_else(|| Some(line.place(start..rest.end)));
            }
            let end = end.unwrap_or(rest.end);
            rest = line.trim(end..rest.end);
            self.lines.erase(start..end);
        }
    }
}

fn kind(text: &[u8]) -> Kind {
    let is = |word: &str| text.eq_ignore_ascii_case(word.as_bytes());
    if is(SEPARATOR) {
        Kind::Separator
    } else if is(DEADLOCK) {
        Kind::Deadlock
    } else if is(START) || is(GOAL) {
        Kind::Frame
    } else if is_pattern(text) {
        Kind::Pattern
    } else if text.starts_with(b"\"") {
        Kind::Label
    } else {
        Kind::Remark
    }
}

/// Whether a line has the operators of the full format, rather than a label with quotes inside.
pub fn is_pattern(text: &[u8]) -> bool {
    match text {
        [b'"', .., b'"'] => {
            memchr::memchr(b'"', &text[1..]).is_some_and(|quote| is_operation(&text[quote + 2..]))
        }
        [b'"', rest @ ..] => rest.contains(&b'"'),
        _ => starts_operand(text),
    }
}

/// Whether a text starts with a binary operator and its right operand.
pub fn is_operation(text: &[u8]) -> bool {
    matches!(text.trim_ascii_start(), [b'&' | b'|' | b'^', operand @ ..] if starts_operand(operand))
}

fn starts_operand(text: &[u8]) -> bool {
    text.trim_ascii_start().first().is_some_and(|byte| b"\"[<(~".contains(byte))
}
