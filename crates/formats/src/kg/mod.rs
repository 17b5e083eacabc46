//! karri's binary format, which `docs/formats.md` specifies.
//!
//! A file is a chain of checksummed frames, each of which unpacks alone and to a bounded size.
//! Numbers are stored a byte plane at a time, so that zstd finds their regularity and the reader
//! joins them with no branch.

pub(crate) mod frame;
mod label_block;
mod planes;
mod read;
mod row_block;
mod row_file;
mod row_writer;
mod write;

pub use read::read;
pub use row_file::{FiledGraph, RowFile, RowFrame};
pub use row_writer::{Cutter, RowWriter};
pub use write::Writer;

/// The most rows, transitions or labels in a frame.
const MAX_ITEMS: usize = 1 << 16;
