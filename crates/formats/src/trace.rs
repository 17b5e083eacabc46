//! Writers of one trace, as evidence.

use std::io::{self, BufWriter, Write};

use crate::aut;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraceFormat {
    /// A quoted label a line, then `<deadlock>` if that is where the trace ends.
    Seq,
    /// A chain of states.
    Aut,
}

/// Writes the labels of a run from the initial state.
pub fn write_trace(
    file: impl Write,
    format: TraceFormat,
    labels: &[impl AsRef<str>],
    ends_in_deadlock: bool,
) -> io::Result<()> {
    let mut file = BufWriter::new(file);
    match format {
        TraceFormat::Seq => {
            for label in labels {
                writeln!(file, "\"{}\"", label.as_ref())?;
            }
            if ends_in_deadlock {
                writeln!(file, "<deadlock>")?;
            }
        }
        TraceFormat::Aut => {
            let steps = labels.len() as u64;
            writeln!(file, "{}", aut::header(steps, steps + 1))?;
            for (source, label) in labels.iter().enumerate() {
                writeln!(file, "({source}{}{})", aut::middle(label.as_ref()), source + 1)?;
            }
        }
    }
    file.flush()
}
