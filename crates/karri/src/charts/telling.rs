//! The exhibits of a report. Whatever goes wrong here costs detail, and never a verdict.

use std::borrow::Cow;
use std::sync::Arc;

use karri_explore::Rest;
use karri_lts::{Budget, Halt, Label, States};
use karri_process::Casting;
use karri_replay::{Ending, Replay, Replayer};
use karri_simulate::Stepper;
use karri_source::Diagnostic;

use super::cast::{Cast, Roles};
use super::pieces::{Piece, pieces};
use super::witness::{Kept, Model};
use super::{
    Exhibit, MOST_BRIEFLY, MOST_CHARTS, MOST_DRAWN, MOST_EXPLAINED, MOST_LISTED, Subject, Witness,
    bare,
};
use crate::replay::{Parts, explained, fitting};
use crate::{End, Evidence, Opened, Report};

/// How many states a search for the run behind some labels may meet, briefly and else.
const MOST_SEARCHED: [u64; 2] = [50_000, 2_000_000];

/// With a warning for each piece of evidence that could not be explained.
pub(super) fn of_evidence(
    report: &Report,
    witnesses: &[Arc<Witness>],
    is_brief: bool,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Exhibit> {
    let (names, mut all) = (Vec::from_iter(witnesses.iter().map(|it| &*it.name)), Vec::new());
    for pieces in pieces(report, &names).chunk_by(|one, other| one.side == other.side) {
        let witness = witnesses.get(pieces[0].side);
        let teller = Teller { report, model: witness.map_or("", |it| &it.name), is_brief };
        all.extend(teller.tell_all(pieces, witness.and_then(|it| it.kept.as_ref()), warnings));
    }
    all
}

struct Teller<'a> {
    report: &'a Report,
    model: &'a str,
    is_brief: bool,
}

impl Teller<'_> {
    fn tell_all(
        &self,
        pieces: &[Piece],
        kept: Option<&Kept>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Vec<Exhibit> {
        let bare = || pieces.iter().map(|piece| self.tell(piece, None)).collect();
        let Some(kept) = kept else { return bare() };
        let searched = self.report.counts.filter(|_| !self.is_brief).map_or(0, |it| it.states);
        let budget = &Budget {
            max_states: MOST_SEARCHED[usize::from(!self.is_brief)].max(searched.saturating_mul(2)),
            progress: Default::default(),
            ..kept.exhibiting.budget.clone()
        };
        let (loader, reopened);
        loader = (kept.loader)();
        let model = match &kept.model {
            Model::Copy(model) => Some(&**model),
            Model::File(path) if !self.is_brief => {
                reopened =
                    loader.open_within(path, &Budget { max_states: u64::MAX, ..budget.clone() });
                reopened.as_ref().ok()
            }
            _ => None,
        };
        let Some(model) = model else { return bare() };
        let (stepper, mut parts) = (model.stepper(), Parts::new(&loader, model));
        let replayer = model.replayer(&*stepper, budget);
        let mut tell =
            |piece: &Piece| match fitting(self.follow(piece, &replayer), &mut parts, budget) {
                Ok(replay) => self.tell(piece, Some((replay, &*stepper, &parts))),
                Err(warning) => {
                    warnings.push(warning.help("its chart has one lifeline"));
                    self.tell(piece, None)
                }
            };
        pieces.iter().map(&mut tell).collect()
    }

    fn most_steps(&self) -> usize {
        if self.is_brief { MOST_BRIEFLY } else { MOST_EXPLAINED }
    }

    /// The whole of evidence that branches, if it is small enough to list.
    fn graph<'e>(&self, evidence: &'e Evidence) -> Option<&'e karri_lts::Graph> {
        match &evidence.rest {
            Rest::Built(graph) if graph.transitions() <= MOST_LISTED.min(self.most_steps()) => {
                Some(graph)
            }
            _ => None,
        }
    }

    /// Without the steps that are too many.
    fn beginning<'e>(&self, evidence: &'e Evidence) -> Cow<'e, Evidence> {
        let (most, Evidence { trace, cycle, internal, .. }) = (self.most_steps(), evidence);
        if trace.len() + cycle.len() <= most {
            return Cow::Borrowed(evidence);
        }
        let mut states = States::default();
        evidence.states.iter().take(most + 1).for_each(|state| states.push(state));
        let trace = trace.iter().chain(cycle).take(most).cloned().collect();
        let names = karri_lts::Labels::with_internal(internal);
        Cow::Owned(Evidence { states, ..Evidence::of_trace(trace, End::Ordinary, &names) })
    }

    fn follow(&self, piece: &Piece, replayer: &Replayer) -> Result<Replay, Halt> {
        match (self.graph(&piece.evidence), self.beginning(&piece.evidence), piece.prospect) {
            (Some(graph), ..) => replayer.follow_graph(graph, &piece.evidence.subgraph_states),
            (_, Cow::Borrowed(whole), Some(end)) => replayer.replay(&end.at_end_of(whole)?),
            (_, beginning, _) => explained(&beginning, replayer),
        }
    }

    fn tell(&self, piece: &Piece, told: Option<(Replay, &dyn Stepper, &Parts)>) -> Exhibit {
        let (evidence, graph) = (&*piece.evidence, self.graph(&piece.evidence));
        let roles = Roles::of(told.iter().flat_map(|it| it.2.models()));
        let mut cast = Cast {
            model: self.model,
            internal: evidence.internal.clone(),
            stepper: None,
            roles: &roles,
            castings: &[],
            most_drawn: most_drawn(self.is_brief),
        };
        let mut replay = match (told, graph) {
            (Some((replay, stepper, _)), _) => {
                (cast.stepper, cast.internal) = (Some(stepper), stepper.internal());
                replay
            }
            (None, Some(graph)) => {
                cast.internal = karri_lts::Model::labels(graph).text(Label::INTERNAL);
                bare::of_graph(graph)
            }
            (None, None) => bare::of_path(&self.beginning(evidence)),
        };
        let length = evidence.trace.len() + evidence.cycle.len();
        let is_cut = graph.is_none() && length > self.most_steps();
        if is_cut || cast.stepper.is_none() {
            replay.ending = self.ending(evidence.end);
        }
        if cast.stepper.is_none() {
            replay.sources = self.report.sources.clone();
        }
        let extent = match is_cut {
            true => (length, Some(evidence.trace.len()).filter(|&start| start < length)),
            false => (replay.steps.len(), replay.cycle_start()),
        };
        let whole =
            if let Rest::Built(graph) = &evidence.rest { Some(graph.clone()) } else { None };
        let is_partial = evidence.branches() && graph.is_none();
        Exhibit { whole, is_partial, ..cast.exhibit(piece.subject.clone(), replay, extent) }
    }

    fn ending(&self, end: End) -> Ending {
        let error = self.report.diagnostics.iter().find(|it| it.is_error());
        match (end, error) {
            (End::DeadEnd, _) => Ending::DeadEnd,
            (End::Halt, Some(error)) => Ending::Faulty(Halt::Fault(error.clone().into())),
            _ => Ending::Ordinary,
        }
    }
}

fn most_drawn(is_brief: bool) -> usize {
    if is_brief { MOST_LISTED } else { MOST_DRAWN }
}

/// Their states are the stepper's.
pub(super) fn of_replays(
    replays: &[Replay],
    (model, stepper, roles): (&str, &dyn Stepper, &Roles),
    is_brief: bool,
) -> Vec<Exhibit> {
    let cast = Cast {
        model,
        internal: stepper.internal(),
        stepper: Some(stepper),
        roles,
        castings: &[],
        most_drawn: most_drawn(is_brief),
    };
    let exhibit = |(number, replay): (usize, &Replay)| {
        let name = (replays.len() > 1).then(|| format!("trace {number}"));
        let title = name.as_ref().map_or(model.into(), |it| format!("{model}: {it}"));
        let (extent, mut replay) = ((replay.steps.len(), replay.cycle_start()), replay.clone());
        if is_brief && extent.0 > MOST_LISTED {
            replay.steps.truncate(MOST_LISTED);
            replay.links.truncate(MOST_LISTED);
            replay.processes.clear();
        }
        cast.exhibit(Subject { title, name, ..Subject::default() }, replay, extent)
    };
    (1..).zip(replays).take(MOST_CHARTS).map(exhibit).collect()
}

impl Exhibit {
    /// Of a replay whose states are the stepper's. `program` is the model, if it is a program.
    pub(crate) fn of(
        (replay, castings): (Replay, &[Option<Casting>]),
        title: &str,
        stepper: &dyn Stepper,
        program: Option<&Opened>,
    ) -> Self {
        let cast = Cast {
            model: title,
            internal: stepper.internal(),
            stepper: Some(stepper),
            roles: &Roles::of(program),
            castings,
            most_drawn: MOST_DRAWN,
        };
        let extent = (replay.steps.len(), replay.cycle_start());
        cast.exhibit(Subject { title: title.into(), ..Subject::default() }, replay, extent)
    }
}
