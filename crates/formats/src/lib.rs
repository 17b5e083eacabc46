//! Writers of graph and trace files.

mod aut;
mod decimal;
mod output;
mod trace;

pub use aut::AutWriter;
pub use output::Output;
pub use trace::{TraceFormat, write_trace};
