//! Pictures of exhibits in files.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use karri_draw::{Accents, Drawing, Figure, Kind, Method};
use karri_lts::{Budget, Halt};
use karri_picture::Format;
use karri_source::Diagnostic;

use super::{Exhibit, Exhibiting, MOST_CHARTS};
use crate::draft::Draft;
use crate::drawing::{PictureFormat, export};
use crate::evidence_file::ASK_FOR_A_GRAPH;
use crate::loader::extension;
use crate::replay::{Fitting, Traces};
use crate::{Loader, Opened, Outcome, Report};

pub(crate) const EXTENSIONS: [&str; 4] = ["svg", "pdf", "ps", "eps"];

/// Whether evidence in a file of this name is a picture.
pub fn is_picture(path: &Path) -> bool {
    Format::from_extension(&extension(path)).is_some()
}

pub(crate) fn commit(draft: Draft, bytes: &[u8]) -> Result<(), Halt> {
    draft.commit_text(|mut file| file.write_all(bytes))
}

/// Draws the exhibits of a report, or of one of its results. `count` is how many pieces of evidence
/// those stand for. Gives whether the file was written, and a warning for each thing that it lacks.
pub(crate) fn write(
    path: &Path,
    exhibits: &[Arc<Exhibit>],
    count: usize,
) -> Result<(bool, Vec<Diagnostic>), Halt> {
    let format = PictureFormat::of(path).map_err(|it| Halt::Fault(it.into()))?;
    let (name, mut warnings) = (path.display(), Vec::new());
    let (mut scenes, mut text) = (Vec::new(), Vec::new());
    for exhibit in exhibits {
        let is_graph =
            exhibit.chart.is_none() || exhibit.whole.is_some() || format == PictureFormat::Dot;
        match (is_graph.then(|| exhibit.drawing()).flatten(), format, &exhibit.chart) {
            (Some((drawing, accents)), PictureFormat::Dot, _) => {
                text.extend(export(&drawing, &accents, format))
            }
            (Some((drawing, accents)), ..) => {
                let mut scene = drawing.scene(&accents);
                scene.add_heading("several runs, which share their steps");
                scenes.push(scene);
            }
            (None, PictureFormat::Picture(format), Some(chart))
                if !is_graph || exhibit.is_partial && chart.length > 0 =>
            {
                scenes.extend(chart.pages(format.has_pages()));
                if exhibit.is_partial {
                    let message = format!(
                        "`{name}` shows one path, as all of the evidence is too large to draw"
                    );
                    warnings.push(Diagnostic::warning(message).help(ASK_FOR_A_GRAPH));
                } else if chart.steps.len() < chart.length {
                    let (shown, length) = (chart.steps.len(), chart.length);
                    let message = format!("`{name}` shows {shown} of the {length} steps");
                    warnings
                        .push(Diagnostic::warning(message).help("a `.seq` file holds them all"));
                }
            }
            _ => return Ok((false, Vec::new())),
        }
    }
    if count > MOST_CHARTS {
        let message = format!("`{name}` shows the first {MOST_CHARTS} of {count} sequences");
        warnings.push(Diagnostic::warning(message).help("a `.seq` file holds them all"));
    }
    let bytes = match format {
        PictureFormat::Picture(format) => karri_picture::write(&scenes, format),
        PictureFormat::Dot => text,
    };
    let draft = Draft::create_any(path, &mut Vec::new()).map_err(|it| Halt::Fault(it.into()))?;
    commit(draft, &bytes).map(|()| (true, warnings))
}

impl Exhibit {
    /// Of all of it. None if that is too large.
    fn drawing(&self) -> Option<(Drawing, Accents)> {
        let (figure, accents) = match self.whole.as_ref().filter(|_| self.is_partial) {
            Some(graph) if graph.states() > karri_draw::MOST_STATES => return None,
            Some(graph) => {
                // A state at which the evidence ends may have successors in the model.
                let mut figure = Figure::of(graph);
                figure.states.iter_mut().for_each(|state| state.kind = Kind::Plain);
                (figure, Accents { title: self.subject.title.clone(), ..Accents::default() })
            }
            None => (self.figure(), self.accents()),
        };
        // The verdict is in, so a limit that another formula has met must not stop this.
        let drawing = Drawing::new(figure, Method::Layered, Default::default(), &Budget::default());
        Some((drawing.ok()?, accents))
    }
}

impl Opened {
    /// A picture that replaces none of the model's files.
    pub(crate) fn picture_draft<'a>(
        &self,
        path: &'a Path,
        other_input: Option<&PathBuf>,
    ) -> Result<(PictureFormat, Draft<'a>), Diagnostic> {
        let mut taken = self
            .rules
            .inputs
            .iter()
            .chain(other_input)
            .flat_map(|path| path.canonicalize())
            .collect();
        Ok((PictureFormat::of(path)?, Draft::create_any(path, &mut taken)?))
    }
}

impl Loader<'_> {
    /// Draws traces as a model takes them: a chart of each path or lasso, and a graph of any other.
    /// One that does not fit is drawn as far as it does, and reported as by [`Self::replay`].
    pub fn draw_trace(
        &self,
        model: &Opened,
        traces: &Traces,
        output: &Path,
        budget: &Budget,
    ) -> Report {
        match self.replay_into(model, traces, Fitting::Best, output, budget) {
            (report, false) => report.failed(too_large(Diagnostic::error)),
            (Report { outcome: Outcome::Holds, diagnostics, sources, exhibits, .. }, _) => {
                Report { diagnostics, sources, exhibits, ..model.preface.clone() }
            }
            (report, _) => report,
        }
    }

    /// The same, with a choice of what must fit, and always with the report of a replay.
    pub fn draw_replay(
        &self,
        model: &Opened,
        traces: &Traces,
        fitting: Fitting,
        output: &Path,
        budget: &Budget,
    ) -> Report {
        let (mut report, is_drawable) = self.replay_into(model, traces, fitting, output, budget);
        report.diagnostics.extend((!is_drawable).then(|| too_large(Diagnostic::warning)));
        report
    }

    /// With false if the traces are too large to draw.
    fn replay_into(
        &self,
        model: &Opened,
        traces: &Traces,
        fitting: Fitting,
        output: &Path,
        budget: &Budget,
    ) -> (Report, bool) {
        if let Err(error) = model.picture_draft(output, traces.path.as_ref()) {
            return (model.preface.clone().failed(error), true);
        }
        let loader = Loader { exhibiting: Some(Exhibiting::fully(budget)), ..self.clone() };
        let mut report = loader.replay(model, traces, fitting, budget);
        if matches!(report.outcome, Outcome::Inconclusive(_)) || report.exhibits.is_empty() {
            return (report, true);
        }
        match write(output, &report.exhibits, report.replays.len()) {
            Ok((is_written, warnings)) => {
                report.diagnostics.extend(warnings);
                (report, is_written)
            }
            Err(halt) => (report.halted(halt), true),
        }
    }
}

fn too_large(diagnostic: fn(String) -> Diagnostic) -> Diagnostic {
    let most = karri_draw::MOST_STATES;
    diagnostic(format!("the trace is too large to draw as a graph, of at most {most} states"))
        .help("draw one path of it, as a chart")
}
