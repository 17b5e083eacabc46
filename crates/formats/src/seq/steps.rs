//! Reads the steps of a `.seq` file or a plain log one by one, and keeps none.

use std::io::Read;

use karri_lts::{Budget, Halt};
use karri_source::{Diagnostic, Sources};

use super::patterns::{MAX_WARNINGS, seems_meant};
use super::scanner::{Kind, Scanner};
use crate::failure::Failure;

const QUOTE_IT: &str = "put each label in straight quotes; without them, give the file another extension, such as `.log`";

/// What starts a comment in a log.
const REMARKS: [&[u8]; 3] = [b"--", b"#", b"***"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry<'a> {
    /// A label or `<deadlock>`, with its line.
    Step(&'a str, usize),
    /// A line that makes a sequence, even one of no steps.
    Frame,
    Separator,
    End,
}

pub struct StepReader<'a, R> {
    scanner: Scanner<'a, R>,
    /// Whether a line without quotes is a label, rather than a comment.
    is_log: bool,
    has_label: bool,
    doubts: Vec<Failure>,
    name: &'a str,
    sources: &'a mut Sources,
}

impl<'a, R: Read> StepReader<'a, R> {
    /// It waits for the first byte. The lines that messages quote go to `sources`.
    pub fn new(
        reader: R,
        is_log: bool,
        name: &'a str,
        sources: &'a mut Sources,
        budget: &'a Budget,
    ) -> Result<Self, Halt> {
        let scanner = Scanner::new(reader, budget).map_err(|it| it.into_halt(name, sources))?;
        Ok(StepReader { scanner, is_log, has_label: false, doubts: Vec::new(), name, sources })
    }

    #[inline]
    pub fn entry(&mut self) -> Result<Entry<'_>, Halt> {
        let StepReader { scanner, is_log, has_label, doubts, name, sources } = self;
        let mut halt = |failure: Failure| failure.into_halt(name, sources);
        let range = loop {
            let Some((kind, range)) = scanner.advance().map_err(&mut halt)? else {
                // Labels without quotes must not pass for an empty trace, which is valid.
                let is_mistaken = !*has_label && !doubts.is_empty();
                return if is_mistaken { Err(halt(doubts.swap_remove(0))) } else { Ok(Entry::End) };
            };
            let line = scanner.lines.line();
            let text = &line.text[range.clone()];
            match kind {
                Kind::Separator => return Ok(Entry::Separator),
                Kind::Frame => return Ok(Entry::Frame),
                Kind::Deadlock => return Ok(Entry::Step(super::DEADLOCK, line.number)),
                Kind::Label => break range,
                _ if *is_log && REMARKS.iter().any(|start| text.starts_with(start)) => {}
                _ if *is_log => break range,
                Kind::Pattern => return Err(halt(super::runs::not_a_step(line.place(range)))),
                Kind::Remark => {
                    if doubts.len() < MAX_WARNINGS && seems_meant(&String::from_utf8_lossy(text)) {
                        doubts.push(
                            line.place(range)
                                .mistake("this line is a comment, not a step", QUOTE_IT),
                        );
                    }
                }
            }
        };
        *has_label = true;
        let line = scanner.lines.line();
        Ok(Entry::Step(line.label(range).map_err(halt)?, line.number))
    }

    /// For comments that look like labels.
    pub fn into_warnings(self) -> Vec<Diagnostic> {
        self.doubts.into_iter().filter_map(|it| it.into_warning(self.name, self.sources)).collect()
    }
}
