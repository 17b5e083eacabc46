//! Values as machine words, and as bits in a state.

mod bits;
mod codes;
mod heap;
mod representation;
mod words;

pub use bits::{BitReader, BitWriter};
pub use codes::{MAX_CODE_BYTES, TooLarge, inline_code};
pub use heap::{Bump, Heap};
pub use representation::{CELL, Constructor, Form, MAX_INLINE_BITS, Representation};
pub use words::Tuples;
