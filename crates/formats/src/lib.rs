//! Writers of graph and trace files.

mod aut;
mod blocks;
mod decimal;
mod output;
mod trace;

pub use aut::AutWriter;
pub use blocks::Blocks;
pub use output::Output;
pub use trace::{TraceFormat, write_trace};
