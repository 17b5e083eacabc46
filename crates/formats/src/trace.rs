//! Writers of one trace, as evidence.

use std::io::{self, BufWriter, Write};

use crate::spellings::Name;
use crate::text::{Counts, Dialect};
use crate::{aut, seq};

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
    let (mut file, mut spelling) = (BufWriter::new(file), Vec::new());
    if format == TraceFormat::Aut {
        let steps = labels.len() as u32;
        let counts = Counts { initial: 0, transitions: steps.into(), states: steps + 1 };
        writeln!(file, "{}", aut::Writing::header(counts))?;
    }
    for (source, text) in labels.iter().map(AsRef::as_ref).enumerate() {
        let name = Name { text, is_internal: text == "i" };
        name.check()?;
        spelling.clear();
        match format {
            TraceFormat::Seq => seq::spell(name, &mut spelling)?,
            TraceFormat::Aut => {
                write!(spelling, "({source}")?;
                aut::Writing::spell(name, &mut spelling)?;
                writeln!(spelling, "{})", source + 1)?;
            }
        }
        file.write_all(&spelling)?;
    }
    if format == TraceFormat::Seq && ends_in_deadlock {
        writeln!(file, "{}", seq::DEADLOCK)?;
    }
    file.flush()
}
