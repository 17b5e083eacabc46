//! The search for sequences that match a SEQ pattern.

use std::path::{Path, PathBuf};

use karri_explore::Inquiry;
use karri_find::Matches;
use karri_formats::Format;
use karri_lts::{Budget, Halt, Labels};

use crate::evidence::texts;
use crate::loader::{Reading, refuse_other_languages};
use crate::merger::Merger;
use crate::ready::Ready;
use crate::stack::on_large_stack;
use crate::{
    End, Evidence, FindOptions, Loader, Omission, Opened, Outcome, Outputs, PatternOptions, Report,
};

/// A compiled sequence of a `.seq` file, for [`Opened::find`] on any number of models.
pub struct Pattern {
    compiled: karri_find::Pattern,
    file: PathBuf,
    /// Its source and warnings.
    preface: Report,
}

impl Loader<'_> {
    /// Compiles one sequence of a pattern file, or reports why not. It needs no model.
    pub fn pattern(&self, path: &Path, options: PatternOptions) -> Result<Pattern, Box<Report>> {
        let mut reading = Reading::default();
        let file = reading.accept(refuse_other_languages(path, "seq", "a SEQ pattern"));
        let compiled = file.and_then(|()| self.formula_text(path, &mut reading)).and_then(|file| {
            let Reading { sources, diagnostics, .. } = &mut reading;
            on_large_stack(|| karri_find::compile(sources, file, options, diagnostics))
        });
        match (compiled, reading.into_report()) {
            (Some(compiled), preface) => Ok(Pattern { compiled, file: path.into(), preface }),
            (None, report) => Err(Box::new(report)),
        }
    }

    /// A `.seq` file is good if it is a graph or a pattern. Only a graph may be very large.
    pub(crate) fn check_seq(&self, path: &Path, reading: &mut Reading, budget: &Budget) {
        let before = reading.diagnostics.len();
        let is_graph = self.stored(path, Format::Seq, reading, budget).is_some();
        if is_graph || reading.diagnostics[before..].iter().all(|error| error.span().is_none()) {
            return;
        }
        reading.diagnostics.truncate(before);
        if let Some(file) = self.formula_text(path, reading) {
            let Reading { sources, diagnostics, .. } = reading;
            on_large_stack(|| karri_find::check(sources, file, diagnostics));
        }
    }
}

impl Opened {
    /// Looks for a run from the initial state that matches a pattern. It holds if there is one,
    /// and [`Report::evidence`] has the matches.
    ///
    /// ```
    /// use karri::{Budget, FindOptions, Loader, Outcome, Outputs, PatternOptions};
    ///
    /// let folder = tempfile::tempdir().unwrap();
    /// let [model, pattern] = ["link.aut", "lost.seq"].map(|name| folder.path().join(name));
    /// std::fs::write(&model, "des (0, 3, 3)\n(0, PUT, 1)\n(1, GET, 0)\n(1, i, 2)\n").unwrap();
    /// std::fs::write(&pattern, "<until> \"PUT\"\n~\"GET\"*\n<deadlock>\n").unwrap();
    ///
    /// let (loader, budget) = (Loader::default(), Budget::default());
    /// let pattern = loader.pattern(&pattern, PatternOptions::default()).unwrap();
    /// let link = loader.open(&model).unwrap();
    /// let report = link.find(&pattern, FindOptions::default(), &budget, Outputs::default());
    /// assert_eq!(report.outcome, Outcome::Holds);
    /// assert_eq!(report.trace.unwrap().join(" "), "PUT i");
    /// assert_eq!(report.evidence[0].states.heads(), [0, 1, 2]);
    /// ```
    pub fn find(
        self,
        pattern: &Pattern,
        options: FindOptions,
        budget: &Budget,
        outputs: Outputs,
    ) -> Report {
        let mut rules = self.rules.clone();
        rules.inputs.push(pattern.file.clone());
        let mut merger = Merger::new([&pattern.preface, &self.preface]);
        outputs.without_graph().around(&rules, merger.report.clone(), |_| {
            if let Some(report) = self.instead_of_verdict(budget) {
                return Ok(report);
            }
            let ready = match Ready::new(self, budget) {
                Ok(ready) => ready,
                Err(halt) => return Ok(merger.halted(halt)),
            };
            let matches = merger.lend(&ready, |subject| {
                karri_find::find(subject, &pattern.compiled, options, budget)
            });
            let report = std::mem::take(&mut merger.report);
            merger.report = conclude(report, pattern, matches, ready.model().labels());
            let warnings = ready.idle_changes(false, || merger.report.shown_labels());
            merger.add(warnings);
            Ok(merger.report)
        })
    }
}

impl Report {
    /// This report, after a search for a run that is wanted.
    pub(crate) fn sought(self, inquiry: Inquiry, names: &Labels) -> Self {
        let report = self.inquired(inquiry, names);
        match report.outcome {
            Outcome::Holds => Report { outcome: Outcome::Fails, ..report },
            Outcome::Fails => Report { outcome: Outcome::Holds, ..report },
            _ => report,
        }
    }
}

fn conclude(report: Report, pattern: &Pattern, matches: Matches, names: &Labels) -> Report {
    let Matches { counts, finding, others, omission, coverage, warnings } = matches;
    let mut report = report.sought(Inquiry { counts, finding }, names);
    report.diagnostics.extend(warnings);
    let end = if pattern.compiled.ends_in_deadlock { End::DeadEnd } else { End::Ordinary };
    report
        .evidence
        .extend(others.iter().map(|it| Evidence::of_trace(texts(it, names), end, names)));
    if let Some(Omission::Halted(fault @ Halt::Fault(_))) = &omission {
        report.outcome = report.note(fault.clone());
    }
    Report { omission, coverage, ..report }
}
