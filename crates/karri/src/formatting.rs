//! Formatting source files, their tokens and their parse trees.
//!
//! Formatting changes only white space. The extension of a path tells the language.

mod files;
mod trees;

use std::path::Path;

use karri_layout::Laid;
pub use karri_layout::{Class, Lexeme, Node};
use karri_source::{Diagnostic, FileId, Sources, folder_of};

pub use self::files::{Change, Formatted, Options};
pub use self::trees::Tree;
use crate::loader::{Language, extension};
use crate::{Loader, Report};

#[derive(Clone, Copy)]
enum Notation {
    Lotos { is_library: bool },
    Lnt,
    Mcl,
}

impl Notation {
    fn of(path: &Path) -> Option<Self> {
        match (Language::of(path), extension(path).as_str()) {
            (Ok(Language::Lotos), extension) => {
                Some(Self::Lotos { is_library: extension == "lib" })
            }
            (Ok(Language::Lnt), _) => Some(Self::Lnt),
            (_, "mcl") => Some(Self::Mcl),
            _ => None,
        }
    }

    fn required(path: &Path) -> Result<Self, Diagnostic> {
        Self::of(path).ok_or_else(|| {
            let reason = match extension(path).as_str() {
                "" => "it has no extension to tell its language".to_owned(),
                extension => format!("karri does not format `.{extension}`"),
            };
            Diagnostic::error(format!("cannot format `{}`: {reason}", path.display()))
                .help("give LNT (`.lnt`), LOTOS (`.lotos`, `.lot`, `.lib`) or MCL (`.mcl`)")
        })
    }

    /// `file` has the text without its byte order mark.
    fn lay(self, text: &str, file: FileId) -> Result<Laid, Vec<Diagnostic>> {
        let (mark, text) = split_mark(text);
        let laid = match self {
            Self::Lotos { is_library } => karri_lotos::format::format(text, file, is_library),
            Self::Lnt => karri_lnt::format::format(text, file),
            Self::Mcl => karri_mcl::format::format(text, file),
        };
        laid.map(|laid| Laid { text: mark.to_owned() + &laid.text, ..laid })
    }
}

fn split_mark(text: &str) -> (&str, &str) {
    text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 })
}

impl Loader<'_> {
    /// A text in karri's layout, or a report of its syntax errors. It reads no file but the
    /// libraries of an MCL text.
    ///
    /// ```
    /// let formatted = karri::Loader::default().format_text("p.mcl".as_ref(), "[{PUT?m:nat}]false");
    /// assert_eq!(formatted.unwrap(), "[ { PUT ?m:nat } ] false\n");
    /// ```
    pub fn format_text(&self, path: &Path, text: &str) -> Result<String, Box<Report>> {
        let (notation, mut sources) = (Notation::required(path)?, Sources::default());
        let file = sources.add(path.display().to_string(), split_mark(text).1);
        let laid = self.parse_mcl(path, notation, file, &mut sources);
        match laid.and_then(|()| notation.lay(text, file)) {
            Ok(laid) => Ok(laid.text),
            Err(errors) => Err(Box::new(Report::of_reading(sources, errors))),
        }
    }

    /// As [`Self::format_text`], for a text whose comments may be in any encoding.
    ///
    /// ```
    /// let formatted = karri::Loader::default().format_bytes("p.mcl".as_ref(), b"true(* \xe9 *)");
    /// assert_eq!(formatted.unwrap(), b"true (* \xe9 *)\n");
    /// ```
    pub fn format_bytes(&self, path: &Path, bytes: &[u8]) -> Result<Vec<u8>, Box<Report>> {
        Ok(restored(&self.format_text(path, &String::from_utf8_lossy(bytes))?, bytes))
    }

    /// The other languages are parsed as they are laid out.
    fn parse_mcl(
        &self,
        path: &Path,
        notation: Notation,
        file: FileId,
        sources: &mut Sources,
    ) -> Result<(), Vec<Diagnostic>> {
        let Notation::Mcl = notation else { return Ok(()) };
        let errors =
            karri_mcl::format::syntax_errors(sources, file, folder_of(path), self.imports());
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }
}

/// Puts back the bytes that each replacement character stands for. Their order is unchanged.
fn restored(text: &str, original: &[u8]) -> Vec<u8> {
    let originals = original.utf8_chunks().flat_map(|chunk| {
        let written = chunk.valid().matches(char::REPLACEMENT_CHARACTER).map(str::as_bytes);
        written.chain([chunk.invalid()])
    });
    let pieces = text.split(char::REPLACEMENT_CHARACTER).zip(originals.chain([&[][..]]));
    pieces.flat_map(|(piece, bytes)| [piece.as_bytes(), bytes]).collect::<Vec<_>>().concat()
}

/// The tokens and comments of any text, in order. What is neither is left out.
///
/// ```
/// use karri::formatting::{Class, lexemes};
///
/// let classes = lexemes("m.lnt".as_ref(), "x := 1 -- one").into_iter().map(|it| it.class);
/// assert!(classes.eq([Class::Name, Class::Operator, Class::Number, Class::Comment]));
/// ```
pub fn lexemes(path: &Path, text: &str) -> Vec<Lexeme> {
    match Notation::of(path) {
        Some(Notation::Lotos { .. }) => karri_lotos::format::lexemes(text),
        Some(Notation::Lnt) => karri_lnt::format::lexemes(text),
        Some(Notation::Mcl) => karri_mcl::format::lexemes(text),
        None => Vec::new(),
    }
}

/// The keywords of a language, in lower case.
///
/// ```
/// assert!(karri::formatting::keywords("s.lotos".as_ref()).contains(&"endproc".to_owned()));
/// ```
pub fn keywords(path: &Path) -> Vec<String> {
    match Notation::of(path) {
        Some(Notation::Lotos { .. }) => karri_lotos::format::keywords(),
        Some(Notation::Lnt) => karri_lnt::format::keywords(),
        Some(Notation::Mcl) => karri_mcl::format::keywords(),
        None => Vec::new(),
    }
}
