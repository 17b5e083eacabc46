//! Which files are served, and which of the library's checks each gets.

use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use karri::index::Analysis;
use karri::{Budget, Loader, Report, has_extension};
use karri_script::Script;

pub const EXTENSIONS: [&str; 14] = [
    "lotos", "lot", "lib", "lnt", "mcl", "xtl", "exp", "svl", "seq", "aut", "hid", "hide", "ren",
    "rename",
];

/// For the graphs that a network names, which may have any size.
const READING_TIME: Duration = Duration::from_millis(30);

/// The extensions of the files whose names may be used in this one, or this one's in them.
pub fn relatives(path: &Path) -> &'static [&'static str] {
    let families: [&[_]; 2] = [&["lotos", "lot", "lib"], &["lnt"]];
    families.into_iter().find(|family| has_extension(path, family)).unwrap_or_default()
}

/// Whether it may use what only its importer declares.
pub fn is_fragment(path: &Path) -> bool {
    has_extension(path, &["lib"])
}

pub fn analyse(loader: &Loader, path: &Path) -> Analysis {
    let report = if has_extension(path, &["svl"]) {
        // The full check of a script would start a shell, if only to parse.
        Script::read(path, loader.files).err().map(|report| *report).unwrap_or_default()
    } else if has_extension(path, &["exp"]) {
        let deadline = Some(Instant::now() + READING_TIME);
        loader.check_within(&[path], &Budget { deadline, ..Budget::default() })
    } else {
        return loader.analyse(path);
    };
    let Report { sources, diagnostics, .. } = report;
    Analysis { sources: Arc::unwrap_or_clone(sources), diagnostics, ..Analysis::default() }
}

/// Where the text first has this word, in any letter case.
pub fn find_word(text: &str, word: &str) -> Option<usize> {
    let (text, word) = (text.to_ascii_lowercase(), word.to_ascii_lowercase());
    text.match_indices(&word).map(|(start, _)| start).find(|&start| {
        !text[..start].ends_with(is_in_word) && !text[start + word.len()..].starts_with(is_in_word)
    })
}

pub fn is_in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The name by which a file is imported.
pub fn import_name(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}
