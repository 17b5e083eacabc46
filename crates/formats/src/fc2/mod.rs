//! FC2, the exchange format of the CONCUR projects, for files that hold one automaton.

mod clauses;
mod read;
mod write;

pub use read::read;
pub use write::Writing;
