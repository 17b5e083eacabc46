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

/// Less than this is not worth a system call.
const BLOCK: usize = 32 << 10;

/// Fits any 64-bit count of transitions and 32-bit count of states.
const PADDED_HEADER: usize = 41;

/// Pieces are copied in multiples of this, which is faster than copying their exact length.
const STRIDE: usize = 32;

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
    /// A writer to an empty file, for rows whose labels are in `labels`.
    pub fn new(labels: &'a Labels, file: W) -> Self {
        let body = Body { file, pending: Vec::new(), is_large: false, states: 0, transitions: 0 };
        AutWriter { labels, body: Mutex::new(body) }
    }

    /// Completes the file, once every row has come.
    pub fn finish(self) -> io::Result<()> {
        let mut body = self.body.into_inner().unwrap_or_else(PoisonError::into_inner);
        let header = header(body.transitions, body.states);
        if body.is_large {
            body.file.write_all(&body.pending)?;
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
        if self.pending.len() + text.len() <= if self.is_large { BLOCK } else { SMALL } {
            self.pending.extend_from_slice(text);
            return Ok(());
        }
        if !std::mem::replace(&mut self.is_large, true) {
            self.file.write_all(format!("{:PADDED_HEADER$}\n", "").as_bytes())?;
        }
        self.file.write_all(&self.pending)?;
        self.pending.clear();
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
    /// Per label, where its middle starts in `strides` and its length in bytes; 0 until it is met.
    middles: Vec<(usize, usize)>,
    strides: Vec<[u8; STRIDE]>,
    /// The lines are its first `len` bytes.
    text: Vec<u8>,
    len: usize,
}

impl Formatter {
    /// Formats the labels that are new, and gives the length of all the middles in `rows`.
    fn measure(&mut self, rows: Rows, labels: &Labels) -> usize {
        let mut total = 0;
        for &label in rows.labels {
            if self.middles.get(label.index()).is_none_or(|middle| middle.1 == 0) {
                self.middles.resize(self.middles.len().max(label.index() + 1), (0, 0));
                let mut bytes = middle(&labels.text(label)).into_bytes();
                self.middles[label.index()] = (self.strides.len(), bytes.len());
                bytes.resize(bytes.len().next_multiple_of(STRIDE), 0);
                self.strides.extend(bytes.as_chunks().0);
            }
            total += self.middles[label.index()].1;
        }
        total
    }

    fn format(&mut self, rows: Rows, labels: &Labels) {
        const AROUND_MIDDLE: usize = "(4294967295".len() + "4294967295)\n".len();
        let room = self.measure(rows, labels) + rows.labels.len() * AROUND_MIDDLE + 2 * STRIDE;
        if self.text.len() < room {
            self.text.resize(room, 0);
        }
        let (text, middles, strides) = (&mut self.text[..], &self.middles[..], &self.strides[..]);
        let (mut len, mut start) = (0, 0);
        for (&end, source) in rows.ends.iter().zip(rows.first..=u32::MAX) {
            let mut digits = [0; 16];
            let source_len = decimal::write(source, &mut digits);
            for (label, &target) in rows.labels[start..end].iter().zip(&rows.targets[start..end]) {
                text[len] = b'(';
                *window(text, len + 1) = digits;
                len += 1 + source_len;
                let (first, middle_len) = middles[label.index()];
                *window(text, len) = strides[first];
                for further in 1..middle_len.div_ceil(STRIDE) {
                    *window(text, len + further * STRIDE) = strides[first + further];
                }
                len += middle_len;
                len += decimal::write(target, window(text, len));
                *window(text, len) = *b")\n";
                len += 2;
            }
            start = end;
        }
        self.len = len;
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
