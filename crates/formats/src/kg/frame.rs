//! The envelope of a `.kg` file: its signature, and frames whose checksums form a chain.

use std::io::{self, Read, Write};

use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::MAX_ITEMS;
use super::label_block::MAX_TEXT;
use crate::failure::Failure;
use crate::limits::MAX_LABEL;

/// As in PNG, it shows a transfer that changed line ends or dropped the eighth bit.
pub const MAGIC: [u8; 8] = *b"\x89KGF\r\n\x1a\n";
const VERSION: u32 = 1;

/// A kind, two numbers, and the length of the payload.
pub const HEAD: usize = 13;
const CHECKSUM: usize = 8;

/// The most bytes that the columns of a frame take.
const MAX_COLUMNS: usize = 1 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Head {
    /// The payload is the spelling of the internal action.
    Internal,
    Labels {
        count: usize,
        bytes: usize,
    },
    Rows {
        ends: usize,
        transitions: usize,
    },
    End {
        initial: u32,
    },
}

impl Head {
    /// The start of a frame, to which its payload is to be appended.
    pub fn start(self) -> Vec<u8> {
        let (kind, first, second) = match self {
            Head::Internal => (b'I', 0, 0),
            Head::Labels { count, bytes } => (b'L', count as u32, bytes as u32),
            Head::Rows { ends, transitions } => (b'R', ends as u32, transitions as u32),
            Head::End { initial } => (b'E', initial, 0),
        };
        [&[kind][..], &first.to_le_bytes(), &second.to_le_bytes(), &[0; 4]].concat()
    }

    /// With the length of the payload, if all is within bounds.
    fn read(bytes: &[u8; HEAD]) -> Option<(Head, usize)> {
        let (numbers, _) = bytes[1..].as_chunks();
        let [first, second, len] = [0, 1, 2].map(|at| u32::from_le_bytes(numbers[at]) as usize);
        let (head, max_len) = match (bytes[0], first, second) {
            (b'I', 0, 0) => (Head::Internal, MAX_LABEL),
            (b'L', count @ ..=MAX_ITEMS, bytes @ ..=MAX_TEXT) => {
                (Head::Labels { count, bytes }, MAX_COLUMNS + bytes)
            }
            (b'R', ends @ ..=MAX_ITEMS, transitions @ ..=MAX_ITEMS) => {
                (Head::Rows { ends, transitions }, MAX_COLUMNS)
            }
            (b'E', initial, 0) => (Head::End { initial: initial as u32 }, 0),
            _ => return None,
        };
        (len <= max_len).then_some((head, len))
    }
}

pub struct FrameWriter<W> {
    pub file: W,
    /// Of the last frame, if there is one.
    checksum: Option<u64>,
}

impl<W: Write> FrameWriter<W> {
    pub fn new(file: W) -> Self {
        FrameWriter { file, checksum: None }
    }

    /// `frame` is the [`start`](Head::start) of a head, and then the payload.
    pub fn write(&mut self, mut frame: Vec<u8>) -> io::Result<()> {
        if self.checksum.is_none() {
            self.file.write_all(&[&MAGIC[..], &VERSION.to_le_bytes()].concat())?;
        }
        let len = (frame.len() - HEAD) as u32;
        frame[HEAD - 4..HEAD].copy_from_slice(&len.to_le_bytes());
        let checksum = xxh3_64_with_seed(&frame, self.checksum.unwrap_or(VERSION.into()));
        self.checksum = Some(checksum);
        self.file.write_all(&frame)?;
        self.file.write_all(&checksum.to_le_bytes())
    }
}

pub struct FrameReader<R> {
    file: R,
    /// Where the next frame starts.
    pub offset: u64,
    checksum: u64,
    bytes: Vec<u8>,
}

impl<R: Read> FrameReader<R> {
    /// Checks the version, of a file whose magic has been read.
    pub fn new(file: R) -> Result<Self, Failure> {
        let offset = MAGIC.len() as u64;
        let mut reader = FrameReader { file, offset, checksum: VERSION.into(), bytes: Vec::new() };
        match u32::from_le_bytes(reader.read_array()?) {
            VERSION => Ok(FrameReader { offset: offset + 4, ..reader }),
            version => Err(Failure::new(
                format!(
                    "it says that it has version {version} of the `.kg` format, but this karri knows only {VERSION}"
                ),
                "use a later karri; if none wrote it, the file is damaged",
            )),
        }
    }

    /// The next frame's head and payload, once its checksum is found right.
    pub fn next(&mut self) -> Result<(Head, &[u8]), Failure> {
        self.bytes.clear();
        let offset = self.offset;
        let wrong = |what| damage(&format!("the frame at byte {offset} has a wrong {what}"));
        let (head, len) = Head::read(&self.read_array()?).ok_or_else(|| wrong("head"))?;
        self.read(len)?;
        self.checksum = xxh3_64_with_seed(&self.bytes, self.checksum);
        if self.read_array()? != self.checksum.to_le_bytes() {
            return Err(wrong("checksum"));
        }
        self.offset += (HEAD + len + CHECKSUM) as u64;
        Ok((head, &self.bytes[HEAD..HEAD + len]))
    }

    pub fn expect_end(mut self) -> Result<(), Failure> {
        match self.file.by_ref().take(1).read_to_end(&mut self.bytes)? {
            0 => Ok(()),
            _ => Err(damage(&format!("other bytes follow the graph, from byte {}", self.offset))),
        }
    }

    fn read_array<const N: usize>(&mut self) -> Result<[u8; N], Failure> {
        self.read(N)?;
        Ok(*self.bytes.last_chunk().expect("that many were just read"))
    }

    /// A large buffer grows only as bytes come, whatever a damaged length says.
    fn read(&mut self, len: usize) -> Result<(), Failure> {
        self.bytes.reserve(len.min(MAX_COLUMNS));
        match self.file.by_ref().take(len as u64).read_to_end(&mut self.bytes)? {
            count if count == len => Ok(()),
            _ => Err(cut_short(self.offset)),
        }
    }
}

const DAMAGE_HELP: &str = "copy the file again, in binary mode, or generate it again";

pub fn damage(cause: &str) -> Failure {
    Failure::new(format!("it is damaged: {cause}"), DAMAGE_HELP)
}

/// For a file that ends in the part that starts at `offset`.
pub fn cut_short(offset: u64) -> Failure {
    Failure::new(format!("it is cut short, or damaged, after byte {offset}"), DAMAGE_HELP)
}
