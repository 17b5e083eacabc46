//! Writes traces and lassos as `.seq`, for evidence.

use std::io::{self, BufWriter, Write};

use crate::seq;
use crate::spellings::Name;

/// A run from the initial state.
#[derive(Clone, Copy, Debug)]
pub struct Trace<'a, Text> {
    pub labels: &'a [Text],
    /// What then repeats. Empty if nothing does.
    pub cycle: &'a [Text],
    pub ends_in_deadlock: bool,
}

impl<Text: AsRef<str>> Trace<'_, Text> {
    fn steps(&self) -> usize {
        self.labels.len() + self.cycle.len()
    }

    fn names(&self) -> impl Iterator<Item = io::Result<Name<'_>>> {
        self.labels.iter().chain(self.cycle).map(AsRef::as_ref).map(|text| {
            let name = Name { text, is_internal: text == "i" };
            name.check().map(|()| name)
        })
    }
}

/// Each is a pattern that its model matches. A cycle comes after a comment.
pub fn write_traces(file: impl Write, traces: &[Trace<impl AsRef<str>>]) -> io::Result<()> {
    let (mut file, mut spelling) = (BufWriter::new(file), Vec::new());
    for (index, trace) in traces.iter().enumerate() {
        if index > 0 {
            writeln!(file, "{}", seq::SEPARATOR)?;
        }
        for (step, name) in trace.names().enumerate() {
            if step == trace.labels.len() {
                writeln!(file, "{}", seq::CYCLE)?;
            }
            spelling.clear();
            seq::spell(name?, &mut spelling)?;
            file.write_all(&spelling)?;
        }
        if trace.ends_in_deadlock {
            writeln!(file, "{}", seq::DEADLOCK)?;
        } else if trace.steps() == 0 {
            // Without a line there would be no sequence.
            writeln!(file, "{}", seq::START)?;
        }
    }
    file.flush()
}
