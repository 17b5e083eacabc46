//! What is shown, as a file: a picture, a trace, or a layout.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use karri_source::Diagnostic;

use super::board::{Board, Placing, draw};
use super::{Browser, explained};
use crate::draft::Draft;
use crate::drawing::{Accents, PictureFormat, export};
use crate::evidence_file::EvidenceFile;
use crate::{Opened, Report, charts};

impl Browser<'_> {
    /// The files that the model was read from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.atlas.opened.rules.inputs_with(self.sources())
    }

    /// The text of a layout file.
    pub fn layout(&self) -> String {
        self.atlas.layout_file(&self.board.drawing)
    }

    /// As `.svg`, `.pdf`, `.ps` or `.dot`.
    pub fn export(&self, path: &Path, lights_trace: bool) -> Result<(), Diagnostic> {
        let format = PictureFormat::of(path)?;
        let draft = Draft::create_any(path, &mut self.taken())?;
        let model = self.atlas.opened.origin.as_ref().and_then(|origin| origin.0.file_name());
        let accents = Accents {
            title: model.unwrap_or_default().to_string_lossy().into(),
            lit: if lights_trace { self.traced_steps() } else { Vec::new() },
            ..Accents::default()
        };
        // A layout file has fewer digits, and `draw` must make the same bytes of it.
        let Board { drawing, is_edited, .. } = &self.board;
        let saved = is_edited.then(|| drawing.saved());
        let rounded =
            saved.map(|it| draw(drawing.figure.clone(), Placing::As(&it), self.atlas.budget));
        let rounded = rounded.transpose().map_err(explained)?;
        let bytes = export(rounded.as_ref().unwrap_or(drawing), &accents, format);
        draft.commit_text(|mut file| file.write_all(&bytes)).map_err(explained)
    }

    fn traced_steps(&self) -> Vec<usize> {
        let trace = self.trace().map(|trace| trace.steps).unwrap_or_default();
        let trace: HashSet<_> = trace.iter().map(|it| (it.from, &*it.label, it.to)).collect();
        let id = |index: usize| self.board.states[index].id;
        let steps = self.board.drawing.figure.steps.iter().enumerate();
        let lit = steps.filter(|(_, it)| trace.contains(&(id(it.from), &*it.label, id(it.to))));
        lit.map(|(index, _)| index).collect()
    }

    /// In any format of evidence. Gives a warning for each thing that the file lacks. A chart has a
    /// lifeline for each process if the model was opened for [exhibiting](crate::Loader::exhibiting).
    pub fn export_trace(&self, path: &Path) -> Result<Vec<Diagnostic>, Diagnostic> {
        let (evidence, Opened { rules, preface, .. }) = (self.evidence()?, self.atlas.opened);
        EvidenceFile::draft(path, &mut self.taken())?;
        let mut report =
            Report { evidence: vec![evidence], diagnostics: Vec::new(), ..preface.clone() };
        if charts::is_picture(path) {
            // Only a run from the initial state can be told in the terms of the source.
            charts::exhibit(&mut report, if self.has_run() { &rules.witnesses } else { &[] }, true);
        }
        let file = EvidenceFile { path, spelling_of_i: rules.spelling_of_i.as_deref() };
        file.write(&mut report, 0).map_err(explained)?;
        Ok(report.diagnostics)
    }

    fn taken(&self) -> Vec<PathBuf> {
        self.inputs().iter().flat_map(|path| path.canonicalize()).collect()
    }
}
