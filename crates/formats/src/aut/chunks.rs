//! Cuts a file into chunks of whole lines, small enough to stay in a core's cache.
//!
//! Threads read a regular file at the same time: a chunk has the lines that start in its stretch.
//! They read a pipe in turn. Mapping the file instead would count all of it as memory.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use karri_source::Content;

use crate::limits::MAX_LINE;
use crate::lines::Lines;
use crate::turns::lock;

const STRETCH: usize = 128 << 10;

/// The parser reads blocks that stick out of a line by this much at most.
pub const MARGIN: usize = 64;

/// Lines that each end in a line break, with a margin on either side.
#[derive(Default)]
pub struct Chunk {
    pub bytes: Vec<u8>,
    pub start: usize,
    pub end: usize,
}

pub enum Chunks<'a, R> {
    Positioned {
        content: &'a Content,
        start: u64,
        size: u64,
        next: AtomicU64,
    },
    /// With the number of the next chunk.
    Streamed(Mutex<(BufReader<R>, u64)>),
}

impl<'a, R: Read> Chunks<'a, R> {
    /// The rest of a file, after at least one line.
    pub fn new(content: &'a Content, lines: Lines<R>) -> Self {
        match content.size() {
            Some(size) => Chunks::Positioned { content, start: lines.offset, size, next: 0.into() },
            None => Chunks::Streamed(Mutex::new((lines.reader, 0))),
        }
    }

    /// How many threads have enough to do.
    pub fn useful_threads(&self) -> usize {
        match self {
            Chunks::Positioned { size, .. } => *size as usize / (2 * STRETCH),
            Chunks::Streamed(_) => 4,
        }
    }

    /// Reads the next chunk, and gives its number.
    pub fn next(&self, chunk: &mut Chunk) -> Option<(u64, io::Result<()>)> {
        (chunk.start, chunk.end) = (MARGIN, MARGIN);
        match self {
            Chunks::Positioned { content, start, size, next } => {
                let number = next.fetch_add(1, Ordering::Relaxed);
                // The byte before a stretch tells whether a line starts with it.
                let offset = start + number * STRETCH as u64 - 1;
                let len = size.checked_sub(offset).filter(|&len| len > 1)?.min(STRETCH as u64);
                Some((number, chunk.read_stretch(content.reader(offset), len as usize)))
            }
            Chunks::Streamed(stream) => {
                let (reader, next) = &mut *lock(stream);
                let outcome = chunk.fill(reader, STRETCH).and_then(|()| chunk.end_line(reader));
                if chunk.end == MARGIN + 1 && outcome.is_ok() {
                    return None;
                }
                *next += 1;
                Some((*next - 1, outcome))
            }
        }
    }
}

impl Chunk {
    fn read_stretch(&mut self, mut reader: impl Read, len: usize) -> io::Result<()> {
        self.fill(&mut reader, len)?;
        let Some(newline) = memchr::memchr(b'\n', &self.bytes[self.start..self.end]) else {
            self.start = self.end;
            return Ok(());
        };
        self.start += newline + 1;
        self.end_line(&mut BufReader::with_capacity(512, reader))
    }

    /// Reads `len` bytes, or all that are left.
    fn fill(&mut self, reader: &mut impl Read, len: usize) -> io::Result<()> {
        self.bytes.resize(self.bytes.len().max(MARGIN + len), 0);
        while self.end < MARGIN + len {
            match reader.read(&mut self.bytes[self.end..MARGIN + len]) {
                Ok(0) => break,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Reads through the next line break, or makes one up where the file or the limit ends.
    fn end_line(&mut self, reader: &mut impl BufRead) -> io::Result<()> {
        self.bytes.truncate(self.end);
        self.bytes.reserve_exact(1024);
        reader.take(MAX_LINE as u64 + 1).read_until(b'\n', &mut self.bytes)?;
        if self.bytes.len() == self.end || !self.bytes.ends_with(b"\n") {
            self.bytes.push(b'\n');
        }
        self.end = self.bytes.len();
        self.bytes.extend([0; MARGIN]);
        Ok(())
    }
}
