//! From a replay to an exhibit: what a chart must know of the model.

use std::collections::HashMap;
use std::sync::Arc;

use karri_chart::{Moment, Role, Run};
use karri_lts::{Action, Budget};
use karri_process::{Behaviour, Casting, Offer};
use karri_replay::{Replay, Waiting};
use karri_simulate::{Item, State, Step, Stepper, Wanted};
use karri_source::Span;

use super::{Exhibit, Subject};
use crate::Opened;

/// By the file and the start of each action.
pub(super) struct Roles(HashMap<String, HashMap<u32, Role>>);

impl Roles {
    /// Of a model, and of those that its parts come from.
    pub fn of<'a>(models: impl IntoIterator<Item = &'a Opened>) -> Self {
        let mut roles = HashMap::<_, HashMap<_, _>>::new();
        for model in models {
            let programs = model.relabelled.inner().program().into_iter();
            for node in programs.flat_map(|it| it.0.behaviours.values()) {
                let Behaviour::Action(action) = &node.behaviour else { continue };
                let is_sent = |offer: &Offer| matches!(offer, Offer::Send(..));
                let sends = action.offers.iter().any(is_sent);
                let role = Role { sends, receives: !action.offers.iter().all(is_sent) };
                let file = model.preface.sources.name(node.span.file);
                roles.entry(file).or_default().insert(node.span.start, role);
            }
        }
        Roles(roles.into_iter().map(|(file, roles)| (file.into(), roles)).collect())
    }
}

pub(super) struct Cast<'a> {
    pub model: &'a str,
    pub internal: Arc<str>,
    /// None if a replay has only labels.
    pub stepper: Option<&'a dyn Stepper>,
    pub roles: &'a Roles,
    /// Of the first steps, if they are known.
    pub castings: &'a [Option<Casting>],
    pub most_drawn: usize,
}

impl Cast<'_> {
    /// The replay may have only the first steps, of `length`.
    pub fn exhibit(
        &self,
        subject: Subject,
        replay: Replay,
        (length, cycle_start): (usize, Option<usize>),
    ) -> Exhibit {
        let budget = Budget::default();
        let state = |point: usize| State::from(replay.states.get(point));
        // The parts of a network stay as they are, and a graph has none.
        let has_actors =
            replay.steps.is_empty() || replay.steps.iter().any(|it| !it.actors.is_empty());
        let moment = |point| match self.stepper.filter(|_| has_actors) {
            Some(stepper) => moment(stepper, (&replay, self.castings), point, &budget),
            None => Moment::default(),
        };
        let role = |span: Span| {
            let in_file = self.roles.0.get(replay.sources.name(span.file));
            in_file.and_then(|it| it.get(&span.start)).copied().unwrap_or_default()
        };
        let last = replay.steps.last().filter(|_| replay.steps.len() == length);
        // The exit that `>>` accepts leaves a behaviour.
        let is_over =
            |it: &dyn Stepper| it.outline(&state(length)).iter().all(|it| it.item == Item::Stop);
        let has_terminated = last.is_some_and(|it| Action::read(&it.unhidden).is_exit())
            && self.stepper.is_none_or(is_over);
        let run = Run {
            replay: &replay,
            length,
            cycle_start,
            has_terminated,
            model: self.model,
            internal: &self.internal,
            moment: &moment,
            role: &role,
        };
        let chart = replay.is_line().then(|| run.chart(subject.title.clone(), self.most_drawn));
        Exhibit {
            subject,
            replay,
            length,
            cycle_start,
            is_explained: self.stepper.is_some(),
            is_partial: false,
            chart,
            whole: None,
            internal: self.internal.clone(),
        }
    }
}

/// After so many steps of a path or a lasso.
fn moment(
    stepper: &dyn Stepper,
    (replay, castings): (&Replay, &[Option<Casting>]),
    point: usize,
    budget: &Budget,
) -> Moment {
    let state = State::from(replay.states.get(point));
    let Some(shape) = stepper.shape(&state) else {
        let parts = stepper.places(&State::from(replay.states.get(0)), budget).unwrap_or_default();
        return Moment {
            processes: parts.into_iter().map(Waiting::from).collect(),
            ..Moment::default()
        };
    };
    let casting = point.checked_sub(1).and_then(|before| {
        if let Some(known) = castings.get(before) {
            return known.clone();
        }
        let (from, told) = (State::from(replay.states.get(before)), &replay.steps[before]);
        let fits = |step: &Step| {
            let actions = step.event.actions.iter().map(|it| (it.unit, it.span));
            step.target == state && actions.eq(told.actors.iter().map(|it| (it.unit, it.span)))
        };
        let wanted = [Wanted::Unhidden(&told.unhidden), Wanted::Label(&told.label)];
        wanted.into_iter().find_map(|it| stepper.casting(&from, it, &fits, budget).ok().flatten())
    });
    let processes = stepper.places(&state, budget).unwrap_or_default();
    Moment {
        processes: processes.into_iter().map(Waiting::from).collect(),
        shape: Some(shape),
        casting,
    }
}
