//! The operation `draw`: chooses states, places them, and writes the picture.

use std::collections::HashSet;
use std::io::Write;

use karri_draw::{Accents, Drawing, Figure, Refusal, Saved};
use karri_explore::Counts;
use karri_lts::{Budget, Halt};
use karri_picture::{Format, unprintable};
use karri_source::Diagnostic;

use super::selection::{Selection, Stop};
use super::{PictureFormat, Placing, Request, export};
use crate::browsing::atlas::Atlas;
use crate::draft::Draft;
use crate::search::Searched;
use crate::{Opened, Outcome, Report};

#[derive(Clone, Copy)]
pub(super) struct Job<'a> {
    pub model: &'a Opened,
    pub request: Request<'a>,
    pub saved: Option<&'a Saved>,
    pub budget: &'a Budget,
}

impl Job<'_> {
    pub fn run(self, picture: Draft, layout: Option<Draft>) -> Report {
        let preface = self.model.preface.clone();
        let mut selection = match Atlas::new(self.model, self.budget) {
            Ok(atlas) => Selection::new(atlas, self.saved.is_some()),
            Err(halt) => return preface.halted(halt),
        };
        match self.draw(&mut selection, picture, layout) {
            Ok(report) => report,
            Err(Stop::Halt(halt)) => preface.halted(halt),
            Err(Stop::TooLarge) => match selection.fault().filter(|_| self.is_from_the_start()) {
                Some(fault) => self.first_fault().unwrap_or_else(|| preface.failed(fault)),
                None => {
                    preface.failed(self.request.refusal(selection.largest, selection.fitting_depth))
                }
            },
        }
    }

    fn is_from_the_start(self) -> bool {
        self.saved.is_none() && self.request.around.is_none_or(|around| around.state.is_none())
    }

    fn draw(
        self,
        selection: &mut Selection,
        picture: Draft,
        layout: Option<Draft>,
    ) -> Result<Report, Stop> {
        let Job { model, request, saved, budget } = self;
        let mut change = None;
        match (request.around, saved) {
            (Some(around), _) => selection.take_around(around)?,
            (None, Some(saved)) => change = selection.take_saved(saved)?,
            (None, None) => selection.take_all()?,
        }
        let figure = selection.figure()?;
        if figure.states.is_empty() {
            return Err(Diagnostic::error("the graph has no state of this layout").into());
        }
        let mut report = Report { counts: Some(counts(&figure)), ..model.preface.clone() };
        if let Some(fault) = selection.fault() {
            // From another state, the first fault of the whole model may be far away.
            let is_near = self.is_from_the_start() || selection.is_whole();
            match is_near.then(|| self.first_fault()).flatten() {
                Some(found) if found.outcome != Outcome::Error => return Ok(found),
                Some(found) => report = found,
                None => report = report.failed(fault),
            }
            let message = format!("`{}` marks each state that fails", request.output.display());
            report.diagnostics.push(Diagnostic::warning(message));
        } else if selection.is_whole() {
            report.diagnostics.extend(model.idle_patterns(budget)?);
        }
        let saved = saved.map(|saved| selection.rekeyed(saved));
        let job = Job { saved: saved.as_ref(), ..self };
        report.diagnostics.extend(job.warnings(&figure, change));

        let name = model.origin.as_ref().and_then(|origin| origin.0.file_name());
        let title = name.map_or(String::new(), |name| name.display().to_string());
        let centre = request.around.and_then(|around| around.state);
        let focus = figure.states.iter().position(|state| Some(state.number) == centre);
        let accents = Accents { title, focus, fit: request.fit, ..Accents::default() };
        let drawing = job.place(figure)?;
        let bytes = export(&drawing, &accents, request.format);
        budget.poll()?;
        let write =
            |draft: Draft, bytes: &[u8]| draft.commit_text(|mut file| file.write_all(bytes));
        write(picture, &bytes)?;
        let text = || selection.atlas.layout_file(&drawing);
        layout.map(|draft| write(draft, text().as_bytes())).transpose()?;
        Ok(report)
    }

    fn warnings(self, figure: &Figure, change: Option<String>) -> Vec<Diagnostic> {
        let mut warnings = Vec::new();
        if let Some(sign) = change.or_else(|| self.saved?.misfit(figure)) {
            let message = format!("the model has changed since this layout was made: {sign}");
            let help =
                "states keep their places by number; leave out `--layout` to place them anew";
            warnings.push(Diagnostic::warning(message).help(help));
        }
        if figure.states.iter().any(|state| state.name.is_some()) {
            let message = "states with a star lie too deep to be given their numbers";
            warnings.push(Diagnostic::warning(message));
        }
        let is_printed =
            matches!(self.request.format, PictureFormat::Picture(it) if it != Format::Svg);
        let characters = figure.steps.iter().flat_map(|step| step.label.chars());
        if is_printed && let Some(lacking) = unprintable(characters) {
            let message = format!(
                "karri cannot set `{lacking}` in any installed font, so a box shows its code"
            );
            warnings.push(Diagnostic::warning(message).help("`.svg` and `.dot` show any script"));
        }
        warnings
    }

    fn place(self, figure: Figure) -> Result<Drawing, Stop> {
        let Job { request, budget, .. } = self;
        let drawing = match (request.placing, self.saved) {
            (Placing::By(method), _) => {
                Drawing::new(figure, method, request.camera.unwrap_or_default(), budget)
            }
            (_, saved) => Drawing::placed(figure, saved.expect("the layout was read"), budget),
        };
        let mut drawing = drawing.map_err(|refusal| match refusal {
            Refusal::TooLarge { .. } => Stop::TooLarge,
            Refusal::Limit(limit) => Halt::Cut(limit).into(),
        })?;
        match request.camera {
            Some(_) if drawing.space.is_none() => {
                let error = Diagnostic::error("a flat layout has no angle of view");
                return Err(error.help("leave out `--view`, or use `--layout diamonds-3d`").into());
            }
            Some(camera) if camera != drawing.camera => drawing.turn(camera, budget)?,
            _ => {}
        }
        Ok(drawing)
    }

    /// What `generate` reports of a model that is known to fail, with a shortest trace.
    fn first_fault(self) -> Option<Report> {
        let Job { model, budget, .. } = self;
        let exploration = karri_explore::count(model.model(), budget);
        Some(model.report(exploration, Searched::AfterHiding, Outcome::Done, budget))
            .filter(|report| !report.is_done())
    }
}

fn counts(figure: &Figure) -> Counts {
    let labels = figure.steps.iter().map(|step| (step.hidden, &step.label));
    let labels = labels.collect::<HashSet<_>>().len();
    let [states, transitions, labels] =
        [figure.states.len(), figure.steps.len(), labels].map(|count| count as u64);
    Counts { states, transitions, labels }
}
