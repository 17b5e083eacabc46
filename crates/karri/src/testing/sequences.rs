//! The sequences of a `.seq` file or a log, each as steps for a follower.

use std::io::Read;

use karri_follow::Steps;
use karri_formats::{Entry, StepReader};
use karri_lts::Halt;

use super::feed::Pace;

pub struct Sequences<'a> {
    pub reader: StepReader<'a, Box<dyn Read + 'a>>,
    /// How the internal action may be spelled.
    skipped: Vec<String>,
    pace: &'a Pace,
    label: String,
    /// The line of `label`, if that is read but not yet given.
    waiting: Option<usize>,
    is_in_sequence: bool,
}

impl<'a> Sequences<'a> {
    pub fn new(
        reader: StepReader<'a, Box<dyn Read + 'a>>,
        skipped: Vec<String>,
        pace: &'a Pace,
    ) -> Self {
        Sequences {
            reader,
            skipped,
            pace,
            label: String::new(),
            waiting: None,
            is_in_sequence: false,
        }
    }

    /// Goes to the start of the next sequence, if there is one.
    pub fn start(&mut self) -> Result<bool, Halt> {
        while self.next()?.is_some() {}
        while !self.is_in_sequence {
            if !self.read()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Takes in one line, if there is one.
    #[inline]
    fn read(&mut self) -> Result<bool, Halt> {
        let entry = match self.reader.entry() {
            Err(_) if self.pace.has_given_up.get() => Entry::End,
            entry => entry.map_err(|halt| self.pace.limit.take().map_or(halt, Halt::Cut))?,
        };
        self.is_in_sequence = matches!(entry, Entry::Step(..) | Entry::Frame);
        if let Entry::Step(label, line) = entry
            && !self.skipped.iter().any(|skipped| skipped == label)
        {
            self.label.clear();
            self.label.push_str(label);
            self.waiting = Some(line);
        }
        Ok(entry != Entry::End)
    }
}

impl Steps for Sequences<'_> {
    fn next(&mut self) -> Result<Option<(&str, Option<usize>)>, Halt> {
        while self.waiting.is_none() && self.is_in_sequence {
            self.read()?;
        }
        Ok(self.waiting.take().map(|line| (&*self.label, Some(line))))
    }

    fn hurry(&mut self) {
        self.pace.hurry();
    }

    fn is_whole(&self) -> bool {
        !self.pace.has_given_up.get()
    }
}
