//! The comment that describes a definition.

use super::{DefinitionId, Index};
use crate::{Sources, Span};

impl Index {
    /// The comments on the lines just above a definition that starts its line, or else the one that
    /// ends the line of a short definition. They lose their marks.
    pub fn comment(&self, id: DefinitionId, sources: &Sources) -> Option<String> {
        let definition = self.definition(id);
        let extent = definition.extent.filter(|_| !definition.is_derived)?;
        let gap = |left: Span, right: Span| {
            let is_before = left.file == right.file && left.end <= right.start;
            is_before.then(|| sources.slice(Span { start: left.end, end: right.start, ..left }))
        };
        let starts_line =
            |span| sources.before(span).trim_matches([' ', '\t', '(', '[', '_']).is_empty();
        let (earlier, later) =
            self.comments.split_at(self.comments.partition_point(|it| *it < extent));
        let mut below = extent;
        let is_above = |&&comment: &&Span| {
            let gap = gap(comment, std::mem::replace(&mut below, comment));
            let is_next = |gap: &str| {
                gap.trim().trim_matches(['(', '[', '_']).is_empty()
                    && gap.matches('\n').count() <= 1
            };
            gap.is_some_and(is_next) && starts_line(comment)
        };
        let mut comments =
            &earlier[earlier.len() - earlier.iter().rev().take_while(is_above).count()..];
        if comments.is_empty() && !sources.slice(extent).contains('\n') {
            let after = &later[later.partition_point(|it| extent.contains(*it))..];
            let is_mark = |letter| " \t,;)]".contains(letter);
            let is_beside =
                |it: &[Span]| gap(extent, it[0]).is_some_and(|gap| gap.chars().all(is_mark));
            comments = after.get(..1).filter(|it| is_beside(it))?;
        }
        let texts =
            comments.iter().map(|it| sources.slice(*it)).filter(|it| !it.starts_with("(*!"));
        let text = Vec::from_iter(texts.flat_map(unmarked)).join("\n");
        Some(text.trim().to_owned()).filter(|text| !text.is_empty())
    }
}

/// The lines of a comment, without its marks, frames and rules.
fn unmarked(comment: &str) -> impl Iterator<Item = &str> {
    let inner = match comment.strip_prefix("(*") {
        Some(rest) => rest.strip_suffix("*)").unwrap_or(rest),
        None => comment.trim_matches('-'),
    };
    let is_rule = |line: &str| line.chars().all(|letter| "-=#".contains(letter));
    let lines = inner.lines().map(|line| line.trim().trim_matches('*').trim());
    lines.map(move |line| if is_rule(line) { "" } else { line })
}
