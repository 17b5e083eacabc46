//! The Aldebaran format: a header with the counts, then a transition a line.

mod chunks;
mod label_cache;
mod overflow;
mod parser;
mod read;
mod syntax;
mod write;

pub use read::read;
pub use syntax::header;
pub use write::Writing;
