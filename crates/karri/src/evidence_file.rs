//! Evidence as a file: sequences of labels in `.seq`, a picture, or a graph in any other format.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use karri_explore::Rest;
use karri_formats::{Format, Output, Trace, write_traces};
use karri_lts::{Budget, Halt};
use karri_source::Diagnostic;

use crate::draft::Draft;
use crate::evidence_graph::graph_of_paths;
use crate::loader::extension;
use crate::{End, Evidence, Outcome, Report, charts};

pub(crate) const ASK_FOR_A_GRAPH: &str = "name an `.aut`, `.kg` or `.dot` file to get all of it";

/// Whether a file of this name can take evidence that branches.
pub(crate) fn holds_any_shape(path: &Path) -> bool {
    let format = Format::of_extension(&extension(path));
    format.is_some_and(|format| format != Format::Seq) || charts::is_picture(path)
}

pub(crate) struct EvidenceFile<'a> {
    pub path: &'a Path,
    pub spelling_of_i: Option<&'a str>,
}

impl EvidenceFile<'_> {
    /// As [`Draft::create`], and it may also be a picture.
    pub fn draft<'a>(path: &'a Path, taken: &mut Vec<PathBuf>) -> Result<Draft<'a>, Diagnostic> {
        let graphs = Format::EXTENSIONS.map(|(extension, _)| extension);
        Draft::create_as(path, &[&graphs[..], &charts::EXTENSIONS].concat(), taken)
    }

    /// Writes the evidence of the report's result `index`, or the report's own if it has none.
    /// Whatever a reader of the file could mistake gets a warning.
    pub fn write(&self, report: &mut Report, index: usize) -> Result<(), Halt> {
        if Output::is_null(self.path) {
            return Ok(());
        }
        let verdict = report.results.get(index);
        let evidence = match verdict {
            Some(verdict) => verdict.evidence.as_ref().map_or(&[][..], Option::as_slice),
            None => &report.evidence,
        };
        let is_cut = |outcome: &Outcome| matches!(outcome, Outcome::Inconclusive(_));
        let is_cut = is_cut(&report.outcome) || verdict.is_some_and(|it| is_cut(&it.outcome));
        let is_late = verdict.is_some_and(|verdict| verdict.evidence.is_err());
        let warning = match evidence {
            _ if is_cut => self.unwritten("a limit left the run inconclusive", false),
            _ if is_late => self.unwritten("a limit came before the evidence", true),
            [] => self.unwritten("there is no evidence to show", verdict.is_some()),
            [first, ..] if !first.has_path() && !holds_any_shape(self.path) => self
                .unwritten("the evidence is a graph, not a path", true)
                .map(|warning| warning.help(ASK_FOR_A_GRAPH)),
            _ => {
                let (is_written, warnings) = match charts::is_picture(self.path) {
                    true => self.draw(report, verdict.map(|_| index), evidence.len())?,
                    false => (true, Vec::from_iter(self.commit(evidence)?)),
                };
                if let Some(verdict) = report.results.get_mut(index).filter(|_| is_written) {
                    verdict.file = Some(self.path.into());
                }
                report.diagnostics.extend(warnings);
                None
            }
        };
        report.diagnostics.extend(warning);
        Ok(())
    }

    fn unwritten(&self, reason: &str, is_expected: bool) -> Option<Diagnostic> {
        let is_stale = self.path.exists();
        let stale = if is_stale { "; the file of that name is not from this run" } else { "" };
        let message = format!("`{}` was not written, as {reason}{stale}", self.path.display());
        (is_expected || is_stale).then(|| Diagnostic::warning(message))
    }

    /// Draws the evidence of a result, or else all. Gives whether the file was written, and warnings.
    fn draw(
        &self,
        report: &Report,
        result: Option<usize>,
        count: usize,
    ) -> Result<(bool, Vec<Diagnostic>), Halt> {
        let own = report.exhibits.iter().filter(|it| it.subject.result == result);
        let (is_written, mut warnings) =
            charts::write(self.path, &own.cloned().collect::<Vec<_>>(), count)?;
        if !is_written {
            let warning = self.unwritten("the evidence is too large to draw", true);
            warnings.extend(warning.map(|it| it.help(ASK_FOR_A_GRAPH)));
        }
        Ok((is_written, warnings))
    }

    /// Gives a warning if the file holds only a part.
    fn commit(&self, evidence: &[Evidence]) -> Result<Option<Diagnostic>, Halt> {
        let draft =
            Draft::create(self.path, &mut Vec::new()).map_err(|it| Halt::Fault(it.into()))?;
        // The verdict is in, so a limit that another formula has met must not stop this.
        let budget = Budget::default();
        match (&evidence[0].rest, draft.format()) {
            (_, Format::Seq) => draft.commit_text(|file| self.write_sequences(file, evidence))?,
            (Rest::Built(graph), _) => return draft.commit_graph(graph, &budget).map(|()| None),
            _ => {
                let internal = self.spelled(&evidence[0].internal, &evidence[0]);
                draft.commit_graph(&graph_of_paths(evidence, internal)?, &budget)?
            }
        }
        let message = format!("`{}` holds one path of evidence that branches", self.path.display());
        Ok(evidence[0].branches().then(|| Diagnostic::warning(message).help(ASK_FOR_A_GRAPH)))
    }

    fn spelled<'a>(&'a self, label: &'a str, evidence: &Evidence) -> &'a str {
        self.spelling_of_i.filter(|_| label == "i" && label == &*evidence.internal).unwrap_or(label)
    }

    fn write_sequences(&self, file: &File, all: &[Evidence]) -> io::Result<()> {
        let texts: Vec<[Vec<_>; 2]> = (all.iter())
            .map(|it| {
                [&it.trace, &it.cycle]
                    .map(|part| part.iter().map(|label| self.spelled(label, it)).collect())
            })
            .collect();
        let traces = texts.iter().zip(all).map(|([labels, cycle], evidence)| Trace {
            labels,
            cycle,
            ends_in_deadlock: evidence.end == End::DeadEnd,
        });
        write_traces(file, &traces.collect::<Vec<_>>())
    }
}
