//! Reads the full format, as syntax.

use karri_lts::{Budget, Halt};
use karri_source::{Diagnostic, FileId, Sources, Span};

use super::item::{Item, Parser, Test};
use super::scanner::{Kind, Scanner};
use crate::failure::Failure;

pub const MAX_WARNINGS: usize = 5;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Sequence {
    /// Each with its line.
    pub items: Vec<(Item, Span)>,
    pub ends_in_deadlock: bool,
    /// Its first line.
    pub span: Span,
}

/// The sequences of a `.seq` file, and warnings about comments that seem not to be meant as such.
///
/// Comments alone make no sequence, but `<initial state>` makes one without items.
pub fn read_patterns(
    sources: &mut Sources,
    file: FileId,
) -> Result<(Vec<Sequence>, Vec<Diagnostic>), Halt> {
    let (name, mut doubts) = (sources.name(file).to_string(), Vec::new());
    let sequences = parse(sources.text(file), file, &mut doubts);
    let sequences = sequences.map_err(|failure| failure.into_halt(&name, sources))?;
    let warnings = doubts.into_iter().filter_map(|doubt| doubt.into_warning(&name, sources));
    Ok((sequences, warnings.collect()))
}

fn parse(text: &str, file: FileId, doubts: &mut Vec<Failure>) -> Result<Vec<Sequence>, Failure> {
    if u32::try_from(text.len()).is_err() {
        return Err(Failure::new("a pattern is shorter than 4 GiB", "split the file at each `[]`"));
    }
    let budget = Budget::default();
    let mut scanner = Scanner::new(text.as_bytes(), &budget)?;
    let (mut sequences, mut open) = (Vec::new(), None);
    while let Some((kind, range)) = scanner.advance()? {
        let (line, start) = (scanner.lines.line(), scanner.lines.line_offset() as u32);
        let parser = Parser { line, origin: Span { file, start, end: start }, next: range.start };
        let span = parser.span(range.clone());
        let empty = || Sequence { items: Vec::new(), ends_in_deadlock: false, span };
        match kind {
            Kind::Separator => sequences.extend(open.take()),
            Kind::Frame => _ = open.get_or_insert_with(empty),
            Kind::Deadlock => open.get_or_insert_with(empty).ends_in_deadlock = true,
            Kind::Pattern => open.get_or_insert_with(empty).items.push((parser.item()?, span)),
            Kind::Label => {
                let len = line.label(range.clone())?.len();
                let text = Test::Text(parser.span(range.start + 1..range.start + 1 + len));
                open.get_or_insert_with(empty).items.push((Item::Once(text), span));
            }
            Kind::Remark => {
                let remark = &text[span.start as usize..span.end as usize];
                if doubts.len() < MAX_WARNINGS && seems_meant(remark) {
                    doubts.push(line.place(range).mistake(
                        "this line is a comment",
                        "a line of a pattern starts with one of `\"` `[` `<` `(` `~`",
                    ));
                }
            }
        }
    }
    sequences.extend(open);
    Ok(sequences)
}

/// Whether a comment looks like a label in the wrong quotes or none, or the rest of a broken line.
pub fn seems_meant(remark: &str) -> bool {
    let gate = remark.split('!').next().unwrap_or_default().trim_end();
    let is_word = gate.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    let is_odd = |first: char| !first.is_ascii() && !first.is_alphanumeric();
    is_word || remark.starts_with(['&', '|', '^', '\'']) || remark.starts_with(is_odd)
}
