//! The language of a file, which its extension tells.

use std::path::Path;

use karri_formats::Format;
use karri_source::Diagnostic;

/// A path's extension in lower case; empty if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

#[derive(Clone, Copy)]
pub(crate) enum Language {
    Lotos,
    Lnt,
    Exp,
    Graph(Format),
}

impl Language {
    pub fn has_data(path: &Path) -> bool {
        matches!(Self::of(path), Ok(Self::Lotos | Self::Lnt))
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Lotos | Self::Lnt => "a specification",
            Self::Exp => "a network",
            Self::Graph(_) => "a graph",
        }
    }

    /// Refuses, by name, what karri does not read.
    pub fn of(path: &Path) -> Result<Self, Diagnostic> {
        let extension = extension(path);
        let unread = |kind| format!("this version of karri does not read {kind} (`.{extension}`)");
        let reason = match (extension.as_str(), Format::of_extension(&extension)) {
            ("lotos" | "lot" | "lib", _) => return Ok(Language::Lotos),
            ("lnt", _) => return Ok(Language::Lnt),
            (_, Some(Format::Dot)) => unread("drawings"),
            (_, Some(format)) => return Ok(Language::Graph(format)),
            ("exp", _) => return Ok(Language::Exp),
            ("disco", _) => unread("DisCo"),
            ("lts", _) => unread("FSP"),
            ("c", _) => unread("C programs"),
            ("mcl", _) => "it is a formula, not a model".to_string(),
            ("io", _) => "it lists inputs or outputs, and is not a model".to_string(),
            ("xtl", _) => "it is an XTL program, not a model".to_string(),
            _ => "its extension names no known language".to_string(),
        };
        Err(Diagnostic::error(format!("cannot open `{}`: {reason}", path.display())).help(
            "give an LNT module (`.lnt`), a LOTOS specification (`.lotos`, `.lot`), a network \
             (`.exp`) or a graph (`.aut`, `.kg`, `.bcg`, `.fc2`, `.seq`)",
        ))
    }
}

/// Refuses a file that goes with a model, if its extension is neither `own` nor unknown.
pub(crate) fn refuse_other_languages(path: &Path, own: &str, what: &str) -> Result<(), Diagnostic> {
    let help = match extension(path).as_str() {
        it if it == own => return Ok(()),
        "mcl" => "decide an MCL formula with `verify`".into(),
        "seq" => "search for a sequence with `find`".into(),
        "xtl" => "run an XTL program with `query`".into(),
        _ if Language::of(path).is_ok() => format!("name the model first, then the `.{own}` file"),
        _ => return Ok(()),
    };
    Err(Diagnostic::error(format!("`{}` is not {what}", path.display())).help(help))
}
