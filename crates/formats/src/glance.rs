//! The size of a graph file, from as little of it as tells.

use std::io::{BufReader, Read};
use std::path::Path;

use karri_lts::Budget;
use karri_source::{Content, Files};

use crate::kg::frame::{FrameReader, Head, MAGIC};
use crate::lines::Lines;
use crate::{Format, aut};

/// Whether the start of an `.aut` or `.kg` file shows counts of states and transitions that are
/// `enough`. A faulty file does not: reading it tells why. A pipe would lose what is read here.
pub fn is_known_large(
    path: &Path,
    format: Format,
    files: &dyn Files,
    enough: impl Fn(u64, u64) -> bool,
    budget: &Budget,
) -> bool {
    let Ok(content) = files.open(path) else { return false };
    match format {
        Format::Aut => header_counts(&content, budget).is_some_and(|(s, t)| enough(s, t)),
        Format::Kg => frames_reach(&content, enough).is_some(),
        Format::Seq | Format::Fc2 | Format::Dot => false,
    }
}

fn header_counts(content: &Content, budget: &Budget) -> Option<(u64, u64)> {
    let mut lines = Lines::new(content.reader(0), budget).ok()?;
    lines.advance().ok().filter(|&has_line| has_line)?;
    let header = aut::header(lines.line(), true).ok()?;
    // A header that promises more lines than the file can hold is a mistake.
    (header.transitions <= content.size()?).then_some((header.states.into(), header.transitions))
}

fn frames_reach(content: &Content, enough: impl Fn(u64, u64) -> bool) -> Option<()> {
    let (mut file, mut magic) = (BufReader::new(content.reader(0)), [0; MAGIC.len()]);
    file.read_exact(&mut magic).ok().filter(|()| magic[..] == MAGIC[..])?;
    let (mut reader, mut states, mut steps) = (FrameReader::new(file).ok()?, 0, 0);
    while !enough(states, steps) {
        if let (Head::Rows { ends, transitions }, _) = reader.next().ok()? {
            (states, steps) = (states + ends as u64, steps + transitions as u64);
        }
    }
    Some(())
}
