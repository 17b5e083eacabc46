//! How a writer spells labels: each once, and never so that it would read back as another.

use std::io;

use karri_lts::{Label, Labels};

use crate::limits::MAX_LABEL;
use crate::write::refusal;

/// A spelling can be read as a block of this size, whatever its length.
pub const BLOCK: usize = 32;

/// The texts of a graph's labels, with a chosen one for the internal action.
pub struct Names<'a> {
    labels: &'a Labels,
    pub internal: String,
}

/// A label as it is to be written.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    pub is_internal: bool,
}

impl<'a> Names<'a> {
    pub fn new(labels: &'a Labels, internal: Option<&str>) -> Self {
        let internal = internal.unwrap_or(labels.table().text(Label::INTERNAL)).into();
        Names { labels, internal }
    }

    /// Lends a label's name to `write`, unless no file could hold it.
    pub fn with<T>(
        &self,
        label: Label,
        write: impl FnOnce(Name) -> io::Result<T>,
    ) -> io::Result<T> {
        let (table, is_internal) = (self.labels.table(), label == Label::INTERNAL);
        let name = Name {
            text: if is_internal { &self.internal } else { table.text(label) },
            is_internal,
        };
        if !is_internal && name.text == self.internal {
            return Err(name.refuse("is visible, so the internal action needs another spelling"));
        }
        name.check()?;
        write(name)
    }
}

impl Name<'_> {
    pub fn check(self) -> io::Result<()> {
        if self.text.len() > MAX_LABEL {
            return Err(self.refuse(&format!("is longer than {} MiB", MAX_LABEL >> 20)));
        }
        if self.text.contains('\n') {
            return Err(self.refuse("has a line break, which no graph file can hold"));
        }
        Ok(())
    }

    pub fn refuse(self, reason: &str) -> io::Error {
        let shown = &self.text[..self.text.floor_char_boundary(80)];
        let more = if shown.len() < self.text.len() { "..." } else { "" };
        refusal(format!("the label `{}{more}` {reason}", shown.replace('\n', "\\n")))
    }
}

/// Appends what a format writes for a label, which is never nothing.
pub type Spell = fn(Name, &mut Vec<u8>) -> io::Result<()>;

/// One thread's cache of spellings.
pub struct Spellings<'a> {
    names: &'a Names<'a>,
    spell: Spell,
    /// By label, the start and length of its spelling in `bytes`. The length is 0 until it is met.
    spans: Vec<(u32, u32)>,
    /// The labels that are met.
    met: Vec<Label>,
    /// Ends in a block of padding.
    bytes: Vec<u8>,
}

impl<'a> Spellings<'a> {
    pub fn new(names: &'a Names<'a>, spell: Spell) -> Self {
        Spellings { names, spell, spans: Vec::new(), met: Vec::new(), bytes: vec![0; BLOCK] }
    }

    /// The length of a known spelling, and bytes that start with it and fill a block at least.
    #[inline(always)]
    pub fn known(&self, label: Label) -> Option<(usize, &[u8])> {
        let &(start, len) = self.spans.get(label.index()).filter(|span| span.1 > 0)?;
        Some((len as usize, &self.bytes[start as usize..]))
    }

    #[inline]
    pub fn get(&mut self, label: Label) -> io::Result<&[u8]> {
        if self.known(label).is_none() {
            self.learn(label)?;
        }
        let (len, bytes) = self.known(label).expect("it was just learnt");
        Ok(&bytes[..len])
    }

    fn learn(&mut self, label: Label) -> io::Result<()> {
        const MAX_BYTES: usize = 4 << 20;
        if self.bytes.len() > MAX_BYTES {
            self.met.drain(..).for_each(|label| self.spans[label.index()] = (0, 0));
            self.bytes.truncate(BLOCK);
        }
        let start = self.bytes.len() - BLOCK;
        self.bytes.truncate(start);
        let outcome = self.names.with(label, |name| (self.spell)(name, &mut self.bytes));
        let span = (start as u32, (self.bytes.len() - start) as u32);
        self.bytes.extend([0; BLOCK]);
        outcome?;
        self.spans.resize(self.spans.len().max(label.index() + 1), (0, 0));
        self.spans[label.index()] = span;
        self.met.push(label);
        Ok(())
    }
}

/// Appends a label between other texts.
pub fn surround(before: &str, name: Name, after: &str, bytes: &mut Vec<u8>) -> io::Result<()> {
    [before, name.text, after].iter().for_each(|part| bytes.extend_from_slice(part.as_bytes()));
    Ok(())
}
