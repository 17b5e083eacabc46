//! What is shown, as a file: a picture, a trace, or a layout that every state has a number in.

use std::collections::HashSet;
use std::io::Write;
use std::path::{Path, PathBuf};

use karri_source::Diagnostic;

use super::board::{Board, Placing, draw};
use super::sweep::Effort;
use super::{Browser, explained};
use crate::draft::Draft;
use crate::drawing::{Accents, Kind, PictureFormat, export};
use crate::evidence_file::EvidenceFile;
use crate::{End, Evidence, Report};

impl Browser<'_> {
    /// The files that the model was read from.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.atlas.opened.rules.inputs_with(self.sources())
    }

    /// Tries harder to number the states that are shown, as a layout can hold no others. The error
    /// is a warning that some are left.
    pub fn number_all(&mut self) -> Result<(), Diagnostic> {
        if self.board.unnumbered() > 0 {
            let board = self.board.clone();
            let numbered = self.searching(|atlas| {
                atlas.number_all(board.part.states(), Effort::TRACE);
                board.showing(board.part.clone(), atlas)
            })?;
            self.replace(numbered);
        }
        match self.board.unnumbered() {
            0 => Ok(()),
            left => Err(Diagnostic::warning(format!(
                "a layout names states by number, so it lacks the {left} with a star"
            ))
            .help("an exported picture has them all")),
        }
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

    /// In any format of evidence.
    pub fn export_trace(&self, path: &Path) -> Result<(), Diagnostic> {
        let way = self.way.as_ref().ok_or_else(|| Diagnostic::error("there is no trace"))?;
        Draft::create(path, &mut self.taken())?;
        let opened = self.atlas.opened;
        let end = match self.atlas.kind(way.end()) {
            Kind::Deadlock | Kind::Terminated => End::DeadEnd,
            _ => End::Ordinary,
        };
        let labels = way.arrows.iter().map(|arrow| self.atlas.text(arrow.label)).collect();
        let evidence = vec![Evidence::of_trace(labels, end, opened.model().labels())];
        let file = EvidenceFile { path, spelling_of_i: opened.rules.spelling_of_i.as_deref() };
        file.write(&mut Report { evidence, ..Report::default() }, 0).map_err(explained)
    }

    fn taken(&self) -> Vec<PathBuf> {
        self.inputs().iter().flat_map(|path| path.canonicalize()).collect()
    }
}
