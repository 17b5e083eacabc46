//! The files that an operation writes, which are checked before it starts.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use karri_formats::Output;
use karri_source::{Diagnostic, Sources};

use crate::charts::{self, Witness};
use crate::draft::Draft;
use crate::evidence_file::EvidenceFile;
use crate::{Outcome, Report};

/// Where an operation writes, beside its report.
///
/// A file is replaced whole or not at all, never by a run that met a limit, and never if the run
/// reads it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Outputs<'a> {
    /// The graph that is generated, converted or reduced, as `.aut`, `.kg`, `.bcg`, `.seq`, `.fc2`
    /// or `.dot`. Other operations write none.
    pub graph: Option<&'a Path>,
    /// The evidence of a verdict, or the trace to a run-time error, in one of the same formats.
    /// `.seq` holds only its path. For several formulas, `why.aut` stands for `why.1.aut`,
    /// `why.2.aut` and so on. `.svg`, `.pdf`, `.ps` and `.eps` get a picture: see [`charts`].
    pub evidence: Option<&'a Path>,
}

/// What the way a model was opened asks of every output.
#[derive(Clone, Default)]
pub(crate) struct OutputRules {
    /// The files that it came from, which no output may replace.
    pub inputs: Vec<PathBuf>,
    /// How evidence spells the internal action, where reports show it as `i`.
    pub spelling_of_i: Option<String>,
    /// How many formulas are verified.
    pub formulas: usize,
    /// What tells evidence in the terms of the source, one for each model.
    pub witnesses: Vec<Arc<Witness>>,
}

impl OutputRules {
    /// The inputs, and the user's files among those that they import.
    pub fn inputs_with(&self, sources: &Sources) -> Vec<PathBuf> {
        let own = sources.files().filter(|&file| !sources.is_built_in(file));
        own.map(|file| sources.name(file).into()).chain(self.inputs.clone()).collect()
    }
}

impl<'a> Outputs<'a> {
    pub(crate) fn without_graph(self) -> Self {
        Outputs { graph: None, ..self }
    }

    /// The draft of the graph, and the names of the files of evidence.
    pub(crate) fn start(
        self,
        rules: &OutputRules,
    ) -> Result<(Option<Draft<'a>>, Vec<PathBuf>), Diagnostic> {
        let mut taken: Vec<_> = rules.inputs.iter().flat_map(|path| path.canonicalize()).collect();
        let graph = self.graph.map(|path| Draft::create(path, &mut taken)).transpose()?;
        let evidence = self.evidence.map_or(Vec::new(), |path| numbered(path, rules.formulas));
        // There may be more of them than a process can hold open.
        evidence.iter().try_for_each(|path| EvidenceFile::draft(path, &mut taken).map(drop))?;
        Ok((graph, evidence))
    }

    /// Runs an operation, which may write the graph; then writes the evidence in its report.
    /// An error is reported after `preface`.
    pub(crate) fn around(
        self,
        rules: &OutputRules,
        preface: Report,
        operation: impl FnOnce(Option<Draft>) -> Result<Report, Diagnostic>,
    ) -> Report {
        let run = self.start(rules).and_then(|(graph, paths)| Ok((operation(graph)?, paths)));
        let (mut report, paths) = match run {
            Ok(finished) => finished,
            Err(error) => return preface.failed(error),
        };
        let is_drawn = self.evidence.is_some_and(charts::is_picture);
        charts::exhibit(&mut report, &rules.witnesses, is_drawn);
        for (index, path) in paths.iter().enumerate() {
            let file = EvidenceFile { path, spelling_of_i: rules.spelling_of_i.as_deref() };
            if let Err(halt) = file.write(&mut report, index) {
                report.note(halt);
                report.outcome = Outcome::Error;
            }
        }
        report
    }
}

/// One name for each formula, if there are several.
fn numbered(path: &Path, formulas: usize) -> Vec<PathBuf> {
    let Some(extension) = path.extension().filter(|_| formulas > 1 && !Output::is_null(path))
    else {
        return vec![path.into()];
    };
    let name = |number| path.with_extension(format!("{number}.{}", extension.display()));
    (1..=formulas).map(name).collect()
}
