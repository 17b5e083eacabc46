//! The files that an operation writes: named by extension, and created before it starts.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use karri_formats::{Output, TraceFormat, write_trace};
use karri_source::Diagnostic;

use crate::loader::extension;

/// Where an operation writes, beside its report.
///
/// A file is replaced whole or not at all, and never by a run that met a limit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outputs<'a> {
    /// The graph, as `.aut`. Only [`Opened::generate`](crate::Opened::generate) writes one.
    pub graph: Option<&'a Path>,
    /// The trace to a deadlock or a run-time error, if there is one, as `.seq` or `.aut`.
    pub evidence: Option<&'a Path>,
}

/// An output with the name that the user gave it.
pub(crate) struct Draft<'a> {
    path: &'a Path,
    pub output: Output,
}

fn cannot_write(path: &Path, reason: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(format!("cannot write `{}`: {reason}", path.display()))
}

impl<'a> Draft<'a> {
    /// Starts a file in one of `formats`. It must not be any of `taken`, which it then joins.
    pub fn create(
        path: &'a Path,
        formats: &[&str],
        taken: &mut Vec<PathBuf>,
    ) -> Result<Self, Diagnostic> {
        let (extension, is_null) = (extension(path), Output::is_null(path));
        if !formats.contains(&extension.as_str()) && !is_null {
            let reason = match extension.as_str() {
                "" => "it has no extension to tell its format".to_string(),
                _ => format!("this version of karri does not write `.{extension}` here"),
            };
            let help = format!("name a file that ends in `.{}`", formats.join("` or `."));
            return Err(cannot_write(path, reason).help(help));
        }
        let output = Output::create(path).map_err(|error| {
            cannot_write(path, error).help("name a writable file in a writable folder")
        })?;
        if !is_null && taken.iter().any(|other| other == output.target()) {
            let reason = "this run already reads or writes that file";
            return Err(cannot_write(path, reason).help("choose another name"));
        }
        taken.push(output.target().to_path_buf());
        Ok(Draft { path, output })
    }

    pub fn error(&self, error: io::Error) -> Diagnostic {
        cannot_write(self.path, error).help("the file is as it was; make room, or write elsewhere")
    }

    pub fn commit(self) -> Result<(), Diagnostic> {
        self.output.commit().map_err(|error| cannot_write(self.path, error))
    }

    pub fn commit_trace(self, trace: &[Arc<str>], is_deadlock: bool) -> Result<(), Diagnostic> {
        let format =
            if extension(self.path) == "aut" { TraceFormat::Aut } else { TraceFormat::Seq };
        write_trace(self.output.file(), format, trace, is_deadlock).map_err(|e| self.error(e))?;
        self.commit()
    }
}
