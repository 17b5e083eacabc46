//! The writer of formats that have a header, and then some lines for each state.
//!
//! Threads format their own rows. Only the writing is done in turn.
//!
//! The header comes first but is known last. A small graph waits in memory and gets an exact one;
//! a large one gets one of fixed length, padded with blanks. Only the graph's size decides.

use std::io::{self, Seek, Write};
use std::marker::PhantomData;
use std::sync::Mutex;

use karri_lts::{Lane, Rows, Sink};

use crate::WriteError;
use crate::spellings::{Name, Names, Spellings};
use crate::turns::{lock, unlocked};
use crate::write::FormatWriter;

/// The most bytes of transitions that get an exact header.
const SMALL: usize = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Counts {
    pub initial: u32,
    pub transitions: u64,
    pub states: u32,
}

/// The text of one format, and one thread's working memory for it.
pub trait Dialect: Default + 'static {
    const FOOTER: &str = "";

    /// Without its last line break. Larger counts never make it shorter.
    fn header(counts: Counts) -> String;

    fn spell(name: Name, bytes: &mut Vec<u8>) -> io::Result<()>;

    /// Puts the rows at the start of `text`, over what is there, and gives their length.
    fn format(
        &mut self,
        rows: Rows,
        spellings: &mut Spellings,
        text: &mut Vec<u8>,
    ) -> io::Result<usize>;
}

/// Each source of `rows`, with the indices of its transitions.
pub fn each_row(rows: Rows) -> impl Iterator<Item = (u32, std::ops::Range<usize>)> {
    let ranges = rows.ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end));
    (rows.first..u32::MAX).zip(ranges)
}

pub struct TextWriter<'a, D, W> {
    names: Names<'a>,
    body: Mutex<Body<W>>,
    dialect: PhantomData<fn() -> D>,
}

struct Body<W> {
    file: W,
    pending: Vec<u8>,
    is_large: bool,
    counts: Counts,
}

impl<'a, D, W> TextWriter<'a, D, W> {
    pub fn new(names: Names<'a>, initial: u32, file: W) -> Self {
        let counts = Counts { initial, transitions: 0, states: 0 };
        let body = Body { file, pending: Vec::new(), is_large: false, counts };
        TextWriter { names, body: Mutex::new(body), dialect: PhantomData }
    }
}

impl<D: Dialect, W: Write + Seek + Send> FormatWriter for TextWriter<'_, D, W> {
    fn finish(self: Box<Self>) -> Result<(), WriteError> {
        let Body { mut file, pending, is_large, counts } = unlocked(self.body);
        if is_large {
            file.write_all(D::FOOTER.as_bytes())?;
            file.rewind()?;
            file.write_all(D::header(counts).as_bytes())?;
        } else {
            for part in [D::header(counts).as_bytes(), b"\n", &pending, D::FOOTER.as_bytes()] {
                file.write_all(part)?;
            }
        }
        Ok(file.flush()?)
    }
}

impl<D: Dialect, W: Write + Send> Sink for TextWriter<'_, D, W> {
    fn lane(&self) -> Box<dyn Lane + '_> {
        Box::new(TextLane {
            body: &self.body,
            dialect: D::default(),
            spellings: Spellings::new(&self.names, D::spell),
            text: Vec::new(),
            len: Ok(0),
        })
    }
}

struct TextLane<'a, D, W> {
    body: &'a Mutex<Body<W>>,
    dialect: D,
    spellings: Spellings<'a>,
    text: Vec<u8>,
    len: io::Result<usize>,
}

impl<D: Dialect, W: Write> Lane for TextLane<'_, D, W> {
    fn prepare(&mut self, rows: Rows) {
        self.len = self.dialect.format(rows, &mut self.spellings, &mut self.text);
    }

    fn append(&mut self, rows: Rows) -> io::Result<()> {
        let text = &self.text[..std::mem::replace(&mut self.len, Ok(0))?];
        let body = &mut *lock(self.body);
        body.counts.states += rows.ends.len() as u32;
        body.counts.transitions += rows.targets.len() as u64;
        if !body.is_large {
            if body.pending.len() + text.len() <= SMALL {
                body.pending.extend_from_slice(text);
                return Ok(());
            }
            body.is_large = true;
            let longest =
                D::header(Counts { transitions: u64::MAX, states: u32::MAX, ..body.counts });
            writeln!(body.file, "{}", " ".repeat(longest.len()))?;
            body.file.write_all(&std::mem::take(&mut body.pending))?;
        }
        body.file.write_all(text)
    }
}
