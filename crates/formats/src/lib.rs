//! Readers and writers of graph and trace files. `docs/formats.md` describes the formats.

mod assembly;
mod aut;
mod blocks;
mod decimal;
mod dot;
mod failure;
mod fc2;
mod format;
mod glance;
mod kg;
mod limits;
mod lines;
mod output;
mod read;
mod scratch;
mod seq;
mod sorting;
mod spellings;
mod text;
mod trace;
mod turns;
mod vocabulary;
mod write;

pub use blocks::Blocks;
pub use dot::dot_string;
pub use fc2::{Stored, read_fc2};
pub use format::Format;
pub use glance::is_known_large;
pub use kg::{Cutter, FiledGraph, RowFile, RowFrame, RowWriter};
pub use output::Output;
pub use read::{Held, ReadOptions, read_any_size, read_graph};
pub use scratch::Scratch;
pub use seq::{
    Entry, Item, Operator, Run, Runs, Sequence, StepReader, Test, read_patterns, read_runs,
};
pub use trace::{Trace, write_traces};
pub use write::{GraphWriter, WriteError, WriteOptions, write_graph};
