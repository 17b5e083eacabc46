//! An open file, read piece by piece and by several threads.

use std::fs::File;
use std::io::{self, Read};

/// The bytes of a regular file, of a pipe, or of a buffer.
#[derive(Debug)]
pub struct Content(Kind);

#[derive(Debug)]
enum Kind {
    Regular { file: File, size: u64 },
    Stream(File),
    Bytes(Vec<u8>),
}

impl From<Vec<u8>> for Content {
    fn from(bytes: Vec<u8>) -> Self {
        Content(Kind::Bytes(bytes))
    }
}

impl Content {
    pub fn of_file(file: File) -> io::Result<Self> {
        let metadata = file.metadata()?;
        let size = metadata.len();
        Ok(Content(if metadata.is_file() {
            Kind::Regular { file, size }
        } else {
            Kind::Stream(file)
        }))
    }

    /// A pipe has none.
    pub fn size(&self) -> Option<u64> {
        match &self.0 {
            Kind::Regular { size, .. } => Some(*size),
            Kind::Stream(_) => None,
            Kind::Bytes(bytes) => Some(bytes.len() as u64),
        }
    }

    /// Reads on from `offset`. Content without a size goes on from wherever it was left.
    pub fn reader(&self, offset: u64) -> impl Read + Send + '_ {
        Reader { content: self, offset }
    }
}

struct Reader<'a> {
    content: &'a Content,
    offset: u64,
}

impl Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.content.0 {
            #[cfg(unix)]
            Kind::Regular { file, .. } => {
                std::os::unix::fs::FileExt::read_at(file, buffer, self.offset)
            }
            #[cfg(windows)]
            Kind::Regular { file, .. } => {
                std::os::windows::fs::FileExt::seek_read(file, buffer, self.offset)
            }
            Kind::Stream(file) => (&*file).read(buffer),
            Kind::Bytes(bytes) => bytes.get(self.offset as usize..).unwrap_or(&[]).read(buffer),
        }?;
        self.offset += count as u64;
        Ok(count)
    }
}
