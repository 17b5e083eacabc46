//! Sets of labels, as hide files give them.

use karri_source::{Diagnostic, FileId, Sources};

use crate::{Excerpt, Matching, Pattern, lines};

/// The labels that match some pattern, or all but those.
#[derive(Clone, Debug)]
pub struct Selection {
    pub patterns: Vec<Pattern>,
    pub is_all_but: bool,
}

impl Selection {
    /// Reads a header, `KEYWORD` or `KEYWORD all but`, then a pattern a line, bare or in quotes.
    /// The keyword of a hide file is `hide`.
    pub fn parse(
        sources: &Sources,
        file: FileId,
        keyword: &str,
        matching: Matching,
    ) -> Result<Self, Vec<Diagnostic>> {
        Self::parse_either(sources, file, [keyword, &format!("{keyword} all but")], matching)
    }

    /// The same with any two headers. Under the second, the patterns tell what is left out.
    pub fn parse_either(
        sources: &Sources,
        file: FileId,
        headers: [&str; 2],
        matching: Matching,
    ) -> Result<Self, Vec<Diagnostic>> {
        let read = |line: Excerpt| Pattern::new(line.unquote()?, matching);
        let (header, patterns) = lines::read_items(Excerpt::whole(sources, file), &headers, read)?;
        Ok(Selection { patterns, is_all_but: header == 1 })
    }

    pub fn contains(&self, label: &str) -> Result<bool, Diagnostic> {
        let mut is_listed = false;
        for pattern in &self.patterns {
            // One that overlaps another is still tried, or it would seem to match nothing.
            if !is_listed {
                is_listed = pattern.matches(label)?;
            } else if !pattern.has_matched() {
                pattern.note(pattern.test(label).unwrap_or(false));
            }
        }
        Ok(is_listed != self.is_all_but)
    }
}
