//! When exhibits are made: at once for a picture, and else on request, so that a verdict can go first.

use std::fmt;
use std::sync::Arc;

use karri_simulate::Stepper;
use karri_source::Diagnostic;

use super::cast::Roles;
use super::pieces::pieces;
use super::{Exhibit, Exhibiting, Witness, telling};
use crate::replay::Parts;
use crate::stack::on_large_stack;
use crate::{Opened, Report};

/// What the exhibits of a report can be made from. See [`Exhibiting::briefly`].
#[derive(Clone)]
pub struct Untold(Arc<Matter>);

enum Matter {
    /// One witness for each model. Another report may hold more of the same evidence.
    Evidence(Vec<Arc<Witness>>, Option<Box<Report>>),
    /// The model's name, and the stepper whose states the replays have.
    Replays(String, Arc<dyn Stepper>, Roles),
}

impl fmt::Debug for Untold {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.debug_struct("Untold").finish_non_exhaustive()
    }
}

impl Untold {
    /// Brief exhibits of the report that holds this.
    pub fn tell(&self, report: &Report) -> Vec<Arc<Exhibit>> {
        self.exhibits(report, true, &mut Vec::new())
    }

    pub(crate) fn of_evidence(witnesses: &[Arc<Witness>], fuller: Option<Report>) -> Self {
        Untold(Matter::Evidence(witnesses.into(), fuller.map(Box::new)).into())
    }

    fn exhibits(
        &self,
        report: &Report,
        is_brief: bool,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<Arc<Exhibit>> {
        let all = on_large_stack(|| match &*self.0 {
            Matter::Evidence(witnesses, fuller) => {
                let report = fuller.as_deref().unwrap_or(report);
                telling::of_evidence(report, witnesses, is_brief, warnings)
            }
            Matter::Replays(model, stepper, roles) => {
                telling::of_replays(&report.replays, (model, &**stepper, roles), is_brief)
            }
        });
        all.into_iter().map(Arc::new).collect()
    }
}

pub(crate) fn is_asked(witnesses: &[Arc<Witness>]) -> bool {
    witnesses.iter().any(|it| it.kept.is_some())
}

/// Gives the report its exhibits, or the means to them, if a witness or a picture asks for that.
pub(crate) fn exhibit(report: &mut Report, witnesses: &[Arc<Witness>], is_drawn: bool) {
    let is_wanted = (is_drawn || is_asked(witnesses)) && report.exhibits.is_empty();
    if !is_wanted || pieces(report, &[]).is_empty() {
        return;
    }
    let untold = report.untold.take().unwrap_or_else(|| Untold::of_evidence(witnesses, None));
    if !is_drawn && witnesses.iter().flat_map(|it| &it.kept).all(|it| it.exhibiting.is_brief) {
        report.untold = Some(untold);
        return;
    }
    let mut warnings = Vec::new();
    report.exhibits = untold.exhibits(report, false, &mut warnings);
    if is_drawn {
        report.diagnostics.extend(warnings);
        report.remove_repeated_diagnostics();
    }
}

impl Exhibiting {
    /// The same for the replays of a report.
    pub(crate) fn add_to_replays(
        &self,
        report: &mut Report,
        model: &Opened,
        stepper: Arc<dyn Stepper>,
        parts: &Parts,
    ) {
        let name = model.name.clone().unwrap_or_default();
        let untold = Untold(Matter::Replays(name, stepper, Roles::of(parts.models())).into());
        match self.is_brief {
            true => report.untold = Some(untold),
            false => report.exhibits = untold.exhibits(report, false, &mut Vec::new()),
        }
    }
}
