//! The file that an operand names, as its suffix may be left out.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use karri::{Format, OutputFile, has_extension};

pub fn format_of(path: &Path) -> Option<Format> {
    Format::of_extension(path.extension()?.to_str()?)
}

pub fn suffixed(word: &OsStr, suffix: &str) -> PathBuf {
    let path = Path::new(word);
    if has_extension(path, &[suffix]) { path.into() } else { path.with_added_extension(suffix) }
}

/// The name with the suffix wins. Beyond that, any file that karri reads will do.
pub fn input(word: &OsStr, suffix: &str) -> PathBuf {
    let (path, usual) = (Path::new(word), suffixed(word, suffix));
    let stands_alone = path.is_file() || format_of(path).is_some();
    if stands_alone && !usual.exists() { path.into() } else { usual }
}

/// The file itself if it is there, or else the first that is with one of these suffixes.
pub fn found(path: PathBuf, suffixes: [&str; 2]) -> PathBuf {
    let mut suffixed = suffixes.into_iter().map(|suffix| path.with_added_extension(suffix));
    suffixed.find(|other| !path.is_file() && other.is_file()).unwrap_or(path)
}

/// A name that tells a graph's format is kept.
pub fn output(word: &OsStr, suffix: &str) -> PathBuf {
    let path = Path::new(word);
    let stands_alone = format_of(path).is_some() || OutputFile::is_null(path);
    if stands_alone { path.into() } else { suffixed(word, suffix) }
}

/// As CADP shows it: with its folder, even if that is the current one.
pub fn shown(path: &Path) -> String {
    let folder = if path.components().count() == 1 { "./" } else { "" };
    format!("{folder}{}", path.display())
}
