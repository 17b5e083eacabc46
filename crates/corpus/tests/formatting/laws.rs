//! What must hold of any text that is formatted.

use std::path::Path;

use karri::Loader;
use karri::formatting::{Class, lexemes};
use karri_corpus::records::messages;
use karri_source::OneText;

#[track_caller]
pub fn format(path: &Path, text: &str) -> String {
    karri::Loader::default()
        .format_text(path, text)
        .unwrap_or_else(|report| panic!("{}\nin:\n{text}", messages(&report)))
}

/// Without its positions.
fn tree(path: &Path, text: &str) -> Vec<(&'static str, String, Option<usize>)> {
    let loader = Loader { files: &OneText(text), ..Loader::default() };
    let trees = loader.with_trees(Default::default(), &[path]).trees;
    let nodes = trees.into_iter().flat_map(|tree| tree.nodes);
    // Joined labels are shown as they are written.
    nodes.map(|node| (node.kind, node.text.split_whitespace().collect(), node.parent)).collect()
}

/// Each with whether it has a line to itself, and whether it ends a line of code.
fn comments<'a>(path: &Path, text: &'a str) -> Vec<(&'a str, bool, bool)> {
    let comments = lexemes(path, text).into_iter().filter(|lexeme| lexeme.is_comment());
    let placed = comments.map(|comment| {
        let before = text[..comment.start as usize].trim_end_matches([' ', '\t']);
        let after = text[comment.end as usize..].trim_start_matches([' ', '\t']);
        let (starts, ends) =
            (before.is_empty() || before.ends_with('\n'), after.starts_with(['\r', '\n']));
        (comment.of(text), starts && ends, !starts && ends)
    });
    placed.collect()
}

/// Gives the formatted text.
#[track_caller]
pub fn check_laws(path: &Path, text: &str) -> String {
    let formatted = format(path, text);
    let context = format!("{}:\n{text}\nbecame:\n{formatted}", path.display());
    let visible = |text: &str| String::from_iter(text.split_whitespace());
    assert!(visible(text) == visible(&formatted), "more than white space changed in {context}");
    assert!(tree(path, text) == tree(path, &formatted), "the tree changed in {context}");
    let (before, after) = (comments(path, text), comments(path, &formatted));
    assert_eq!(before.len(), after.len(), "{context}");
    for (old, new) in before.into_iter().zip(after) {
        assert!(old.0 == new.0 && old.1 <= new.1 && old.2 <= new.2, "{old:?} moved in {context}");
    }
    let again = format(path, &formatted);
    let change = formatted.lines().zip(again.lines()).find(|(old, new)| old != new);
    assert!(again == formatted, "a second run changes {change:#?} in {context}");
    formatted
}

/// The same tokens and comments, with new white space: what `gap` makes of the old.
pub fn respaced(path: &Path, text: &str, mut gap: impl FnMut(&str) -> String) -> String {
    let (mut result, mut end) = (String::new(), 0);
    let (mut is_library, mut ends_line) = (false, false);
    for lexeme in lexemes(path, text) {
        // The name of a library of MCL is several tokens.
        if !(is_library && lexeme.start == end) {
            let gap = gap(&text[end as usize..lexeme.start as usize]);
            result += if ends_line && !gap.starts_with('\n') { "\n" } else { "" };
            result += &gap;
        }
        result += lexeme.of(text);
        ends_line = lexeme.class == Class::Comment && lexeme.of(text).starts_with("--");
        is_library =
            lexeme.of(text) == "library" || is_library && !lexeme.of(text).starts_with("end");
        end = lexeme.end;
    }
    result
}
