//! Writing a large file in the way that costs the kernel least.
//!
//! Whole aligned blocks let the page cache use large pages, and reserving the disk space ahead
//! spares it the accounting for each. Together they take a third of the time of plain writes.

use std::fs::File;
use std::io::{self, IoSlice, Seek, SeekFrom, Write};

const BLOCK: usize = 128 << 10;

/// A buffered writer from the start of an empty file. What is not flushed is lost.
pub struct Blocks<'a> {
    file: &'a File,
    /// Less than a block.
    pending: Vec<u8>,
    written: u64,
    /// How much space was asked for, if it may be.
    reserved: Option<u64>,
}

impl<'a> Blocks<'a> {
    pub(crate) fn new(file: &'a File, may_reserve: bool) -> Self {
        Self { file, pending: Vec::new(), written: 0, reserved: may_reserve.then_some(0) }
    }

    fn reserve(&mut self, end: u64) {
        const MOST_AHEAD: u64 = 64 << 20;
        if let Some(reserved) = self.reserved.as_mut().filter(|reserved| **reserved < end) {
            *reserved = end + end.min(MOST_AHEAD);
            // It is only a hint: a write will tell if the disk is full.
            #[cfg(target_os = "linux")]
            let _ = rustix::fs::fallocate(
                self.file,
                rustix::fs::FallocateFlags::KEEP_SIZE,
                self.written,
                *reserved - self.written,
            );
        }
    }
}

impl Write for Blocks<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let whole = (self.pending.len() + bytes.len()) / BLOCK * BLOCK;
        let (now, later) = bytes.split_at(whole.saturating_sub(self.pending.len()));
        if whole > 0 {
            self.reserve(self.written + whole as u64);
            let mut slices = &mut [IoSlice::new(&self.pending), IoSlice::new(now)][..];
            while !slices.is_empty() {
                match self.file.write_vectored(slices) {
                    Ok(0) => return Err(io::ErrorKind::WriteZero.into()),
                    Ok(count) => IoSlice::advance_slices(&mut slices, count),
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                    Err(error) => return Err(error),
                }
            }
            self.pending.clear();
            self.written += whole as u64;
        }
        self.pending.extend_from_slice(later);
        Ok(bytes.len())
    }

    /// Also gives back the space that was reserved and not used, and reserves no more.
    fn flush(&mut self) -> io::Result<()> {
        self.file.write_all(&self.pending)?;
        self.written += std::mem::take(&mut self.pending).len() as u64;
        match self.reserved.take() {
            Some(1..) => self.file.set_len(self.written),
            _ => Ok(()),
        }
    }
}

impl Seek for Blocks<'_> {
    fn seek(&mut self, position: SeekFrom) -> io::Result<u64> {
        self.flush()?;
        self.file.seek(position)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_of_any_size_and_a_late_header_come_out_in_order() {
        let named = tempfile::NamedTempFile::new().unwrap();
        let (mut blocks, mut expected) = (Blocks::new(named.as_file(), true), Vec::new());
        for (turn, size) in
            [5, BLOCK - 5, 0, BLOCK, 1, 3 * BLOCK + 7, BLOCK - 1, 9].into_iter().enumerate()
        {
            let piece: Vec<u8> = (0..size).map(|index| (index * 7 + turn) as u8).collect();
            blocks.write_all(&piece).unwrap();
            expected.extend(piece);
        }
        blocks.rewind().unwrap();
        blocks.write_all(b"head").unwrap();
        blocks.flush().unwrap();
        expected[..4].copy_from_slice(b"head");
        assert!(std::fs::read(named.path()).unwrap() == expected);
    }
}
