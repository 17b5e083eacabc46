//! From a file to a checked specification, a model or a value.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use karri_data::Domains;
use karri_lotos::{Request, Specification};
use karri_lts::Budget;
use karri_source::{Diagnostic, Disk, Files, Sources};

use crate::stack::on_large_stack;
use crate::{Opened, Outcome, Report, SortRange, engine};

/// Where files are found, and how a model is set up.
#[derive(Clone)]
pub struct Loader<'a> {
    pub files: &'a dyn Files,
    /// Folders to search for imports.
    pub include: Vec<PathBuf>,
    /// A process call to run in place of the main behaviour, such as `P [A, B] (3)`.
    pub root: Option<String>,
    /// They override the model's own bounds, and a later one an earlier one.
    pub ranges: Vec<SortRange>,
}

impl Default for Loader<'_> {
    /// Reads from the disk.
    fn default() -> Self {
        Loader { files: &Disk, include: Vec::new(), root: None, ranges: Vec::new() }
    }
}

/// A path's extension in lower case; empty if it has none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// Refuses, by name, every language but LOTOS.
fn require_lotos(path: &Path) -> Result<(), Diagnostic> {
    let extension = extension(path);
    let kind = match extension.as_str() {
        "lotos" | "lot" | "lib" => return Ok(()),
        "lnt" => Some("LNT"),
        "exp" => Some("EXP networks"),
        "seq" => Some("SEQ traces"),
        "disco" => Some("DisCo"),
        "c" => Some("C programs"),
        "aut" | "kg" | "bcg" | "fc2" => Some("graph files"),
        _ => None,
    };
    let reason = match kind {
        Some(kind) => format!("this version of karri does not read {kind} (`.{extension}`)"),
        None => "its extension names no known language".to_string(),
    };
    Err(Diagnostic::error(format!("cannot open `{}`: {reason}", path.display()))
        .help("give a LOTOS specification, named `.lotos` or `.lot`"))
}

impl Loader<'_> {
    /// Checks the syntax and static semantics of each file, and runs nothing.
    pub fn check(&self, paths: &[impl AsRef<Path>]) -> Report {
        let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
        on_large_stack(|| {
            for path in paths {
                self.load(path.as_ref(), None, &mut sources, &mut diagnostics);
            }
        });
        report(sources, diagnostics)
    }

    /// Makes a file ready for any operation, or reports why it cannot run.
    pub fn open(&self, path: &Path) -> Result<Opened, Box<Report>> {
        if extension(path) == "lib" && self.root.is_none() {
            let error = Diagnostic::error(format!("`{}` is a library", path.display()))
                .help("give a specification that imports it, or pick a process with `--root`");
            return Err(Box::new(Report::default().failed(error)));
        }
        on_large_stack(|| {
            let (Specification { program, bounds, .. }, report) = self.runnable(path, None)?;
            let (signature, mut domains) = (&program.signature, Domains::default());
            let own = bounds.iter().try_for_each(|&(sort, low, high)| {
                domains.restrict(signature, sort, low, high).map_err(|reason| {
                    Diagnostic::error(format!("cannot apply a bound of the `.t` file: {reason}"))
                })
            });
            let apply = |range: &SortRange| range.apply(signature, &mut domains);
            if let Err(error) = own.and_then(|()| self.ranges.iter().try_for_each(apply)) {
                return Err(Box::new(report.failed(error)));
            }
            let (model, engine) = engine::model(program, domains);
            Ok(Opened::loaded(model, path, Report { engine: Some(engine), ..report }))
        })
    }

    /// Rewrites a closed term to its normal form, with the data types of a file.
    pub fn eval(&self, path: &Path, term: &str, budget: &Budget) -> Report {
        on_large_stack(|| {
            let (specification, report) = match self.runnable(path, Some(term)) {
                Ok(loaded) => loaded,
                Err(report) => return *report,
            };
            let signature = &specification.program.signature;
            let (term, sort, span) = specification.term.as_ref().expect("a term was requested");
            let (value, engine) = engine::evaluate(signature, term, *sort, budget);
            let report = Report { engine: Some(engine), ..report };
            match value {
                Ok(value) => Report { value: Some(value.text(signature)), ..report },
                Err(failure) => report.halted(failure.halt(signature, *span)),
            }
        })
    }

    fn load(
        &self,
        path: &Path,
        term: Option<&str>,
        sources: &mut Sources,
        diagnostics: &mut Vec<Diagnostic>,
    ) -> Option<Specification> {
        require_lotos(path).map_err(|error| diagnostics.push(error)).ok()?;
        let request = Request { path, include: &self.include, root: self.root.as_deref(), term };
        let loaded = karri_lotos::load(&request, self.files, sources);
        diagnostics.extend(loaded.diagnostics);
        loaded.specification
    }

    /// A specification that karri can run, and a report of its warnings.
    fn runnable(
        &self,
        path: &Path,
        term: Option<&str>,
    ) -> Result<(Specification, Report), Box<Report>> {
        let (mut sources, mut diagnostics) = (Sources::default(), Vec::new());
        match self.load(path, term, &mut sources, &mut diagnostics) {
            Some(mut specification) if specification.unsupported.is_empty() => {
                specification.program.signature.share_repeated_calls();
                Ok((specification, report(sources, diagnostics)))
            }
            refused => {
                diagnostics.extend(refused.into_iter().flat_map(|refused| refused.unsupported));
                Err(Box::new(report(sources, diagnostics)))
            }
        }
    }
}

fn report(sources: Sources, diagnostics: Vec<Diagnostic>) -> Report {
    let has_error = diagnostics.iter().any(Diagnostic::is_error);
    let outcome = if has_error { Outcome::Error } else { Outcome::Done };
    Report { outcome, diagnostics, sources: Arc::new(sources), ..Report::default() }
}
