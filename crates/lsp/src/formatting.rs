//! Formatting, as edits of white space alone, so that marks, folds and the cursor stay.

use gen_lsp_types::{TextEdit, Uri};

use crate::workspace::Workspace;

impl Workspace<'_> {
    /// A text with a syntax error gets none: its diagnostics say why.
    pub fn format(&self, uri: &Uri) -> Option<Vec<TextEdit>> {
        let document = self.document(uri)?;
        let overlay = self.overlay();
        let formatted =
            self.loader_of(&overlay).format_text(&document.path, document.text()).ok()?;
        let positions = document.positions(self.encoding);
        let edits = differences(document.text(), &formatted).into_iter();
        let edit = |(start, end, new): (usize, usize, &str)| {
            TextEdit::new(positions.range(start as u32, end as u32), new.into())
        };
        Some(edits.map(edit).collect())
    }
}

/// The ranges of `old` to replace, with their new texts. Where more than white space differs, the
/// last one is all the rest.
fn differences<'a>(old: &str, mut new: &'a str) -> Vec<(usize, usize, &'a str)> {
    let (mut edits, mut start) = (Vec::new(), 0);
    loop {
        let same = common_start(&old[start..], new);
        (start, new) = (start + same, &new[same..]);
        let rest = &old[start..];
        let blanks = |text: &str| text.len() - text.trim_ascii_start().len();
        let (removed, added) = match (blanks(rest), blanks(new)) {
            (0, 0) if rest.is_empty() && new.is_empty() => return edits,
            (0, 0) => (rest.len(), new.len()),
            lengths => lengths,
        };
        edits.push((start, start + removed, &new[..added]));
        (start, new) = (start + removed, &new[added..]);
    }
}

/// Its length. It parts no `\r\n`, as no position lies between those.
fn common_start(old: &str, new: &str) -> usize {
    let same = old.bytes().zip(new.bytes()).take_while(|(old, new)| old == new).count();
    let same = old.floor_char_boundary(same);
    same - usize::from(
        old[..same].ends_with('\r')
            && (old[same..].starts_with('\n') || new[same..].starts_with('\n')),
    )
}
