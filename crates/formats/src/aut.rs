//! The `.aut` writer.
//!
//! Threads format their own rows, each label and each source once, and copy the pieces in blocks
//! of a fixed size. Only the writing is done in turn.
//!
//! The header comes first but is known last. A small graph waits in memory and gets an exact one;
//! a large one gets a line of fixed length, padded with blanks. Only the graph's size decides.

use std::io::{self, Seek, Write};
use std::sync::{Mutex, PoisonError};

use karri_lts::{Labels, Lane, Rows, Sink};

use crate::decimal;

/// The most bytes of transitions that get an exact header.
const SMALL: usize = 1 << 20;

/// Fits any 64-bit count of transitions and 32-bit count of states.
const PADDED_HEADER: usize = 41;

const MIDDLE_BLOCK: usize = 32;

/// The room that formatting a line takes, beyond its middle.
const LINE_BLOCK: usize = 16 + MIDDLE_BLOCK;

pub(crate) fn header(transitions: u64, states: u64) -> String {
    format!("des (0, {transitions}, {states})")
}

/// What stands between the source and the target of a transition.
pub(crate) fn middle(label: &str) -> String {
    if label == "i" { ", i, ".to_string() } else { format!(", \"{label}\", ") }
}

/// A [`Sink`] that writes the Aldebaran format.
pub struct AutWriter<'a, W> {
    labels: &'a Labels,
    body: Mutex<Body<W>>,
}

struct Body<W> {
    file: W,
    pending: Vec<u8>,
    is_large: bool,
    states: u64,
    transitions: u64,
}

impl<'a, W: Write + Seek + Send> AutWriter<'a, W> {
    /// A writer to an empty, buffered file, for rows whose labels are in `labels`.
    pub fn new(labels: &'a Labels, file: W) -> Self {
        let body = Body { file, pending: Vec::new(), is_large: false, states: 0, transitions: 0 };
        AutWriter { labels, body: Mutex::new(body) }
    }

    /// Completes the file, once every row has come.
    pub fn finish(self) -> io::Result<()> {
        let mut body = self.body.into_inner().unwrap_or_else(PoisonError::into_inner);
        let header = header(body.transitions, body.states);
        if body.is_large {
            body.file.rewind()?;
            body.file.write_all(header.as_bytes())?;
        } else {
            body.file.write_all((header + "\n").as_bytes())?;
            body.file.write_all(&body.pending)?;
        }
        body.file.flush()
    }
}

impl<W: Write> Body<W> {
    fn append(&mut self, text: &[u8]) -> io::Result<()> {
        if !self.is_large {
            if self.pending.len() + text.len() <= SMALL {
                self.pending.extend_from_slice(text);
                return Ok(());
            }
            self.is_large = true;
            self.file.write_all(format!("{:PADDED_HEADER$}\n", "").as_bytes())?;
            self.file.write_all(&std::mem::take(&mut self.pending))?;
        }
        self.file.write_all(text)
    }
}

impl<W: Write + Send> Sink for AutWriter<'_, W> {
    fn lane(&self) -> Box<dyn Lane + '_> {
        Box::new(AutLane { writer: self, formatter: Formatter::default() })
    }
}

struct AutLane<'a, W> {
    writer: &'a AutWriter<'a, W>,
    formatter: Formatter,
}

impl<W: Write> Lane for AutLane<'_, W> {
    fn prepare(&mut self, rows: Rows) {
        self.formatter.format(rows, self.writer.labels);
    }

    fn append(&mut self, rows: Rows) -> io::Result<()> {
        let mut body = self.writer.body.lock().unwrap_or_else(PoisonError::into_inner);
        body.states += rows.ends.len() as u64;
        body.transitions += rows.targets.len() as u64;
        body.append(&self.formatter.text[..self.formatter.len])
    }
}

#[derive(Default)]
struct Formatter {
    /// By label.
    middles: Vec<Middle>,
    /// Per source that has transitions: `(`, its number, and in the last byte their length.
    openings: Vec<[u8; 16]>,
    /// Per transition, 1 if it is the last of its source.
    is_last: Vec<u8>,
    /// The lines are its first `len` bytes.
    text: Vec<u8>,
    len: usize,
}

#[derive(Clone, Default)]
struct Middle {
    /// Its first bytes. A block of a fixed size is copied faster than one of the exact length.
    start: [u8; MIDDLE_BLOCK],
    /// Empty until the label is met.
    whole: Box<[u8]>,
}

impl Formatter {
    fn format(&mut self, rows: Rows, labels: &Labels) {
        self.open_sources(rows);
        self.len = 0;
        let (mut next, mut source) = (0, 0);
        loop {
            (next, source) = self.format_lines(rows, next, source);
            let Some(&label) = rows.labels.get(next) else { return };
            self.middles.resize(self.middles.len().max(label.index() + 1), Middle::default());
            let Middle { start, whole } = &mut self.middles[label.index()];
            if whole.is_empty() {
                *whole = middle(&labels.text(label)).into_bytes().into();
                start.iter_mut().zip(&**whole).for_each(|(byte, &value)| *byte = value);
            }
            let room = self.len + whole.len() + LINE_BLOCK;
            if self.text.len() < room {
                self.text.resize(2 * room, 0);
            }
        }
    }

    fn open_sources(&mut self, rows: Rows) {
        self.is_last.clear();
        self.is_last.resize(rows.labels.len(), 0);
        self.openings.resize(self.openings.len().max(rows.ends.len()), [b'('; 16]);
        let (mut count, mut start) = (0, 0);
        for (&end, source) in rows.ends.iter().zip(rows.first..u32::MAX) {
            if std::mem::replace(&mut start, end) < end {
                let opening = &mut self.openings[count];
                opening[15] = 1 + decimal::write(source, window(opening, 1)) as u8;
                self.is_last[end - 1] = 1;
                count += 1;
            }
        }
    }

    /// Goes on from a transition and its opening, until one has a new label or no room.
    ///
    /// This is one flat loop, as a loop per source would mispredict each one's end.
    #[inline(never)]
    fn format_lines(&mut self, rows: Rows, mut next: usize, mut source: usize) -> (usize, usize) {
        let (text, mut len) = (&mut self.text[..], self.len);
        let (middles, openings) = (&self.middles[..], &self.openings[..]);
        let count = rows.labels.len();
        let (targets, is_last) = (&rows.targets[..count], &self.is_last[..count]);
        while next < count
            && let Some(Middle { start, whole }) = middles.get(rows.labels[next].index())
            && !whole.is_empty()
            && let Some(line) = text.get_mut(len..len + whole.len() + LINE_BLOCK)
        {
            *window(line, 0) = openings[source];
            let mut end = usize::from(openings[source][15] % 16);
            *window(line, end) = *start;
            if whole.len() > MIDDLE_BLOCK {
                line[end..end + whole.len()].copy_from_slice(whole);
            }
            end += whole.len();
            let tail: &mut [u8; 16] = window(line, end);
            let digits = decimal::write(targets[next], window(tail, 0));
            *window(tail, digits) = *b")\n";
            len += end + digits + 2;
            source += usize::from(is_last[next]);
            next += 1;
        }
        self.len = len;
        (next, source)
    }
}

#[inline(always)]
fn window<const N: usize>(text: &mut [u8], start: usize) -> &mut [u8; N] {
    (&mut text[start..start + N]).try_into().expect("the slice has that length")
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Writes a ring whose states have `n % 3` transitions, in batches of `batch` states.
    /// Gives the header, after checking the lines.
    fn write_ring(states: u32, batch: usize) -> String {
        let (labels, mut file) = (Labels::default(), io::Cursor::new(Vec::new()));
        let writer = AutWriter::new(&labels, &mut file);
        let (mut lanes, mut expected) = ([writer.lane(), writer.lane()], String::new());
        for (turn, sources) in (0..states).collect::<Vec<_>>().chunks(batch).enumerate() {
            let (mut ends, mut row_labels, mut targets) = (Vec::new(), Vec::new(), Vec::new());
            for &source in sources {
                for index in 0..source % 3 {
                    let long = format!("G !{}", "é".repeat(source as usize % 50));
                    let (label, target) = ([&long, "i"][index as usize], (source + 1) % states);
                    let shown = if index == 0 { format!("\"{label}\"") } else { label.into() };
                    expected += &format!("({source}, {shown}, {target})\n");
                    row_labels.push(labels.intern(label));
                    targets.push(target);
                }
                ends.push(targets.len());
            }
            let rows =
                Rows { first: sources[0], ends: &ends, labels: &row_labels, targets: &targets };
            lanes[turn % 2].prepare(rows);
            lanes[turn % 2].append(rows).unwrap();
        }
        drop(lanes);
        writer.finish().unwrap();
        let text = String::from_utf8(file.into_inner()).unwrap();
        let (header, lines) = text.split_once('\n').unwrap();
        assert!(lines == expected);
        header.to_string()
    }

    #[test]
    fn a_small_graph_has_an_exact_header() {
        assert_eq!(write_ring(1, 1), "des (0, 0, 1)");
        assert_eq!(write_ring(300, 7), "des (0, 300, 300)");
    }

    #[test]
    fn a_large_graph_has_a_padded_header_however_its_rows_come() {
        for batch in [1, 100, 60_000] {
            assert_eq!(write_ring(60_000, batch), format!("{:41}", "des (0, 60000, 60000)"));
        }
        assert_eq!(header(u64::MAX, u32::MAX.into()).len(), PADDED_HEADER);
    }
}
