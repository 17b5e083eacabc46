//! Checking files of any language, without running them.

use std::path::Path;

use karri_lts::Budget;

use crate::loader::{Language, Reading, extension};
use crate::{LabelChange, Loader, Report};

impl Loader<'_> {
    /// Checks the syntax and static semantics of each file, and runs nothing.
    ///
    /// An XTL program may use the names of the last specification before it, or else of the first.
    pub fn check(&self, paths: &[impl AsRef<Path>]) -> Report {
        self.check_within(paths, &Budget::default())
    }

    /// As [`Self::check`], with threads and limits for the reading of graphs.
    pub fn check_within(&self, paths: &[impl AsRef<Path>], budget: &Budget) -> Report {
        self.check_all(paths, false, budget)
    }

    /// As [`Self::check_within`], with warnings about LOTOS and LNT that is of no use: unused names,
    /// and actions that can never happen. This is what `karri check` does.
    ///
    /// ```
    /// let folder = tempfile::tempdir().unwrap();
    /// let path = folder.path().join("s.lotos");
    /// std::fs::write(&path, "specification S [a, b] : noexit behaviour a; stop endspec").unwrap();
    ///
    /// let report = karri::Loader::default().review(&[path], &karri::Budget::default());
    /// assert_eq!(report.diagnostics[0].message, "gate `b` is never used");
    /// ```
    pub fn review(&self, paths: &[impl AsRef<Path>], budget: &Budget) -> Report {
        self.check_all(paths, true, budget)
    }

    fn check_all(&self, paths: &[impl AsRef<Path>], is_review: bool, budget: &Budget) -> Report {
        let mut reading = Reading::default();
        self.relabelling(&self.changes, &mut reading);
        let paths = paths.iter().map(AsRef::as_ref);
        let has_data = |path: &&Path| Language::has_data(path);
        let mut model = paths.clone().find(has_data);
        for path in paths {
            model = Some(path).filter(has_data).or(model);
            if is_review && has_data(&path) {
                self.review_specification(path, &mut reading);
            } else {
                self.check_file(path, model, &mut reading, budget);
            }
        }
        reading.into_report()
    }

    /// `model` is the one whose names an XTL program may use.
    pub(crate) fn check_file(
        &self,
        path: &Path,
        model: Option<&Path>,
        reading: &mut Reading,
        budget: &Budget,
    ) {
        match (LabelChange::of_file(path), extension(path).as_str()) {
            (Some(change), _) => drop(self.relabelling(&[change], reading)),
            (_, "io") => self.check_io(path, reading),
            (_, "mcl") => self.check_mcl(path, reading),
            (_, "seq") => self.check_seq(path, reading, budget),
            (_, "xtl") => self.check_xtl(path, model, reading),
            _ => self.check_model(path, reading, budget),
        }
    }

    fn check_model(&self, path: &Path, reading: &mut Reading, budget: &Budget) {
        match reading.accept(Language::of(path)) {
            Some(Language::Lotos | Language::Lnt) => self.check_specification(path, reading),
            Some(Language::Exp) => self.check_network(path, reading, budget),
            Some(Language::Graph(format)) => drop(self.stored(path, format, reading, budget)),
            None => {}
        }
    }
}
