//! `.seq` files in the simple format: sequences of labels, which all start in the initial state.

use std::io::{self, Write};
use std::ops::Range;
use std::sync::Mutex;

use karri_lts::{Budget, Columns, Graph, GraphBuilder, Labels, Lane, Rows, Sink, array};
use karri_source::Content;

use crate::assembly::Assembly;
use crate::failure::{Failure, Place};
use crate::lines::{Line, Lines};
use crate::spellings::{Name, Names, Spellings, surround};
use crate::text::each_row;
use crate::turns::unlocked;
use crate::vocabulary::{USUAL_SPELLINGS, Vocabulary};
use crate::write::{FormatWriter, refusal};
use crate::{ReadOptions, WriteError};

pub const DEADLOCK: &str = "<deadlock>";
const SEPARATOR: &str = "[]";

/// What tools print around a trace.
const FRAMES: [&str; 2] = ["<initial state>", "<goal state>"];

/// These bytes open and close a comment, which may span lines.
const COMMENT: [u8; 2] = [1, 2];

pub fn read(
    content: &Content,
    options: &ReadOptions,
    doubt: &mut Option<Failure>,
    budget: &Budget,
) -> Result<Graph, Failure> {
    let mut lines = Lines::new(content.reader(0), budget)?;
    let mut vocabulary = Vocabulary::new(options, &USUAL_SPELLINGS);
    let mut assembly = Assembly::new(budget);
    let (mut source, mut states, mut has_ended, mut open_comment) = (0, 1, false, None);
    let mut first_remark = None;
    while lines.advance()? {
        let line = lines.line();
        let range = outside_comments(line, &mut open_comment);
        let item = &line.text[range.clone()];
        let is = |word: &str| item.eq_ignore_ascii_case(word.as_bytes());
        let refuse =
            |message: &str, help: &str| Err(line.place(range.clone()).mistake(message, help));
        if is(SEPARATOR) {
            (source, has_ended) = (0, false);
        } else if is(DEADLOCK) {
            has_ended = true;
        } else if is_pattern(item) && !FRAMES.into_iter().any(is) {
            return refuse(
                "this line is a pattern of the full SEQ format, which is not a graph",
                "a graph has one label a line, in quotes",
            );
        } else if item.starts_with(b"\"") {
            if has_ended {
                return refuse(
                    "no label can follow `<deadlock>`",
                    "start another sequence with `[]`",
                );
            }
            let text = line.label(range.clone())?;
            vocabulary.locate(text, || line.place(range));
            assembly.push(source, vocabulary.intern(text), states, vocabulary.table.bytes())?;
            (source, states) = (states, states + 1);
        } else if !item.is_empty() && !FRAMES.into_iter().any(is) {
            first_remark.get_or_insert_with(|| line.place(range));
        }
    }
    if let Some(place) = open_comment {
        return Err(place.mistake("this comment never ends", "end it with the byte 0x02"));
    }
    *doubt = first_remark.filter(|_| states == 1).map(|place| {
        place.mistake(
            "this line is a comment, and the file has no label",
            "put each label in straight quotes",
        )
    });
    assembly.into_graph(0, states, vocabulary)
}

/// What is left of a line between the comments at its ends.
fn outside_comments(line: Line, open_comment: &mut Option<Place>) -> Range<usize> {
    let mut range = line.content();
    let find = |byte, range: &Range<usize>| {
        memchr::memchr(byte, &line.text[range.clone()]).map(|offset| range.start + offset)
    };
    while open_comment.is_some() || line.text[range.clone()].starts_with(&COMMENT[..1]) {
        let Some(close) = find(COMMENT[1], &range) else {
            open_comment.get_or_insert_with(|| line.place(range.clone()));
            return 0..0;
        };
        (*open_comment, range) = (None, line.trim(close + 1..range.end));
    }
    // A label that fills its line may hold any byte.
    let is_label = matches!(line.text[range.clone()], [b'"', .., b'"']);
    if let Some(open) = find(COMMENT[0], &range).filter(|_| !is_label) {
        if find(COMMENT[1], &(open..range.end)).is_none() {
            *open_comment = Some(line.place(open..range.end));
        }
        range = line.trim(range.start..open);
    }
    range
}

/// Whether a line has the operators of the full format, rather than a label with quotes inside.
fn is_pattern(item: &[u8]) -> bool {
    let Some(rest) = item.strip_prefix(b"\"") else {
        return item.first().is_some_and(|byte| b"[<(~".contains(byte));
    };
    let after_string = memchr::memchr(b'"', rest).map(|quote| rest[quote + 1..].trim_ascii_start());
    match after_string.unwrap_or_default() {
        [b'*' | b'+'] => true,
        [b'&' | b'|' | b'^', operand @ ..] => {
            operand.trim_ascii_start().first().is_some_and(|byte| b"\"[<(~".contains(byte))
        }
        _ => false,
    }
}

/// Appends the line of a label.
pub fn spell(name: Name, bytes: &mut Vec<u8>) -> io::Result<()> {
    // The reader would take the file for a binary one.
    if name.text.contains('\0') {
        return Err(name.refuse("has a null byte, which `.seq` cannot hold"));
    }
    let start = bytes.len();
    surround("\"", name, "\"\n", bytes)?;
    if is_pattern(bytes[start..].trim_ascii_end()) {
        return Err(name.refuse("would be a pattern in a `.seq` file"));
    }
    Ok(())
}

/// Keeps the graph until its end, as a search gives the sequences interleaved.
pub struct Writer<'a, W> {
    names: Names<'a>,
    initial: u32,
    graph: GraphBuilder,
    file: Mutex<W>,
    budget: &'a Budget,
}

impl<'a, W> Writer<'a, W> {
    pub fn new(names: Names<'a>, initial: u32, file: W, budget: &'a Budget) -> Self {
        let graph = GraphBuilder::new(budget.max_memory);
        Writer { names, initial, graph, file: file.into(), budget }
    }
}

impl<W: Send> Sink for Writer<'_, W> {
    fn lane(&self) -> Box<dyn Lane + '_> {
        Box::new(self)
    }
}

impl<W> Lane for &Writer<'_, W> {
    fn prepare(&mut self, _: Rows) {}

    fn append(&mut self, rows: Rows) -> io::Result<()> {
        match each_row(rows).find(|(source, row)| row.len() > 1 && *source != self.initial) {
            Some((source, _)) => Err(not_sequences(source, "branches, and is not the initial one")),
            None => self.graph.lane().append(rows),
        }
    }
}

impl<W: Write + Send> FormatWriter for Writer<'_, W> {
    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        let (_, _, rows) = self.graph.finish(Labels::default()).into_parts();
        check_sequences(&rows, self.initial)?;
        let mut file = unlocked(self.file);
        let mut spellings = Spellings::new(&self.names, spell);
        for (index, first) in rows.successors(self.initial).enumerate() {
            if index > 0 {
                writeln!(file, "{SEPARATOR}")?;
            }
            let steps = std::iter::successors(Some(first), |step| rows.successors(step.1).next());
            for (count, (label, _)) in steps.enumerate() {
                if count.is_multiple_of(4096) {
                    self.budget.poll()?;
                }
                file.write_all(spellings.get(label)?)?;
            }
        }
        Ok(file.flush()?)
    }
}

/// Only the initial state branches. Sequences may share their ends, which are then written again.
fn check_sequences(rows: &Columns, initial: u32) -> Result<(), WriteError> {
    // Per state, the first sequence that passes it, from 1.
    let mut visitors = array::zeroed::<u32>(rows.states())?;
    for (sequence, (_, first)) in (1..).zip(rows.successors(initial)) {
        let mut next = Some(first);
        while let Some(state) = next {
            match &mut visitors[state as usize] {
                visitor if *visitor == sequence || state == initial => {
                    return Err(not_sequences(state, "is on a cycle").into());
                }
                visitor @ 0 => *visitor = sequence,
                _ => break,
            }
            next = rows.successors(state).next().map(|(_, target)| target);
        }
    }
    match rows.iter().find(|&(source, ..)| source != initial && visitors[source as usize] == 0) {
        Some((source, ..)) => {
            Err(not_sequences(source, "is unreachable, and has a transition").into())
        }
        None => Ok(()),
    }
}

fn not_sequences(state: u32, reason: &str) -> io::Error {
    refusal(format!(
        "a `.seq` file holds only sequences from the initial state, but state {state} {reason}"
    ))
}
