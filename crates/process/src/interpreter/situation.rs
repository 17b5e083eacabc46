//! A state whose rendezvous are complete but still open, so that the caller supplies the values.
//!
//! Nothing is enumerated here, and a fault spoils only the branch that meets it.

use std::sync::Arc;

use karri_data::{Constraint, SortId, Value, VariableId};
use karri_lts::{BitWriter, Budget, Halt};
use karri_source::Diagnostic;

use super::Interpreter;
use super::agent::{Agent, AgentId};
use super::closure::Closure;
use super::rendezvous::{Move, Slot};
use super::rules::{Expansion, Frame, Site, Transition, rename};
use super::threads::{Casting, Shift, thread_in};
use crate::{BehaviourId, Channel, Offer};

pub type Tuples = Arc<[Vec<Value>]>;

/// Gives the tuples that a choice over values is to range over.
pub type Chooser<'a> = &'a mut dyn FnMut(ValueChoice) -> Result<Tuples, Halt>;

/// A [`Behaviour::Sum`](crate::Behaviour::Sum) that a state has reached.
pub struct ValueChoice {
    pub place: ChoicePlace,
    pub by: Participant,
    pub variables: Vec<VariableId>,
    /// What the values must satisfy to be of any use. They are its variables, from 0.
    pub constraint: Constraint,
}

/// Tells a choice from the others of its state, whatever values those are given.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ChoicePlace {
    sides: Vec<bool>,
    behaviour: BehaviourId,
    values: Vec<Value>,
}

/// A behaviour that a unit of the state reaches without an action.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Participant {
    pub behaviour: BehaviourId,
    /// Its index in [`StateTree::units`](super::StateTree::units).
    pub unit: usize,
}

/// Actions that have met.
#[derive(Clone, Debug)]
pub struct Rendezvous {
    /// As the outermost process names it, or the one that hides it.
    pub channel: Channel,
    pub is_hidden: bool,
    /// What is sent at each position. Nothing is where it is an input, or where sending fails.
    pub offers: Vec<(SortId, Option<Value>)>,
    /// The positions at which nobody sends, each with a variable that receives there.
    pub inputs: Vec<(usize, VariableId)>,
    /// The predicates that wait for those inputs, which are its variables, from 0.
    pub constraint: Constraint,
    pub participants: Vec<Participant>,
}

pub(super) struct Observer<'a> {
    chooser: Chooser<'a>,
    /// The move of each action alone.
    pub offered: Vec<Move>,
    faults: Vec<(Participant, Diagnostic)>,
    units: Vec<AgentId>,
    /// Those of the last target.
    pub shifts: Vec<Shift>,
}

/// What a state can do. Its rendezvous are numbered from 0, in the order of its transitions.
pub struct Situation<'a>(Expansion<'a, 'a>);

impl Interpreter {
    pub fn situation<'a>(
        &'a self,
        state: &'a [u64],
        chooser: Chooser<'a>,
        budget: &'a Budget,
    ) -> Result<Situation<'a>, Halt> {
        let (mut expansion, (offered, faults, units, shifts)) =
            (Expansion::new(self, budget), Default::default());
        expansion.observer = Some(Observer { chooser, offered, faults, units, shifts });
        expansion.derive_state(state)?;
        Ok(Situation(expansion))
    }
}

impl Situation<'_> {
    /// The complete ones.
    pub fn rendezvous(&self) -> impl ExactSizeIterator<Item = Rendezvous> {
        self.0.moves.iter().map(|complete| self.0.describe(complete))
    }

    /// What each action offers, whether or not its partners are ready.
    pub fn offers(&self) -> impl Iterator<Item = Rendezvous> {
        self.0.observer.iter().flat_map(|it| &it.offered).filter_map(|made| self.0.outermost(made))
    }

    /// Those that data steps meet before any action.
    pub fn faults(&self) -> impl Iterator<Item = &(Participant, Diagnostic)> {
        self.0.observer.iter().flat_map(|observer| &observer.faults)
    }

    /// The variables that the actions of a rendezvous see.
    pub fn variables(&self, rendezvous: usize) -> impl Iterator<Item = &(VariableId, Value)> {
        self.0
            .actions(self.0.moves[rendezvous].party)
            .flat_map(|(closure, _)| closure.values.iter())
    }

    /// All the values of a rendezvous whose inputs take these; `None` if a predicate is false.
    pub fn fill(
        &mut self,
        rendezvous: usize,
        inputs: &[Value],
    ) -> Result<Option<Vec<Value>>, Halt> {
        self.0.meter.tick()?;
        self.0.refuel();
        self.0.fill(&self.0.moves[rendezvous].clone(), inputs)
    }

    /// The state after a rendezvous with the values that [`Self::fill`] gave.
    pub fn target(&mut self, rendezvous: usize, values: Vec<Value>) -> Result<Vec<u64>, Halt> {
        let (Move { channel, hidden, party, .. }, mut bits) =
            (self.0.moves[rendezvous].clone(), BitWriter::default());
        self.0.observer.iter_mut().for_each(|it| it.shifts.clear());
        self.0.target(&Transition { channel, hidden, party, values }, &mut bits)?;
        Ok(bits.finish().to_vec())
    }

    /// The threads of the rendezvous whose [`Self::target`] was made last.
    pub fn casting(&self, rendezvous: usize) -> Casting {
        let Expansion { frames, agents, moves, observer, .. } = &self.0;
        let actions = self.0.actions(moves[rendezvous].party);
        Casting {
            actors: actions.map(|(_, site)| thread_in(site.frame, frames, agents)).collect(),
            shifts: observer.iter().flat_map(|it| it.shifts.clone()).collect(),
        }
    }
}

impl Expansion<'_, '_> {
    /// Tells any observer which agents are the units of the state just decoded.
    pub(super) fn number_units(&mut self) {
        if let Some(observer) = &mut self.observer {
            observer.units = self.agents.leaves(self.agents.len()).map(|(id, _)| id).collect();
        }
    }

    fn participant(&self, behaviour: BehaviourId, site: Site) -> Participant {
        let units = self.observer.as_ref().map_or(&[][..], |observer| &observer.units);
        Participant { behaviour, unit: units.partition_point(|id| *id < site.unit) }
    }

    /// Under an observer, a fault is noted and the expansion goes on.
    pub(super) fn tolerate(&mut self, halt: Halt, at: BehaviourId, site: Site) -> Result<(), Halt> {
        let participant = self.participant(at, site);
        match (&mut self.observer, halt) {
            (Some(Observer { faults, .. }), Halt::Fault(fault)) => {
                if faults.last().is_none_or(|last| last.0 != participant) {
                    faults.push((participant, *fault));
                }
                Ok(())
            }
            (_, halt) => Err(halt),
        }
    }

    /// The tuples that the observer gives a sum, if there is one.
    pub(super) fn ask(
        &mut self,
        sum: &Closure,
        variables: &[VariableId],
        site: Site,
        constraint: impl FnOnce() -> Constraint,
    ) -> Option<Result<Tuples, Halt>> {
        self.observer.as_ref()?;
        let place = ChoicePlace {
            sides: self.frames_around(site).map(|frame| frame.is_right).collect(),
            behaviour: sum.behaviour,
            values: self.interpreter.trim(sum).values.iter().map(|it| it.1.clone()).collect(),
        };
        let (by, variables) = (self.participant(sum.behaviour, site), variables.to_vec());
        let choice = ValueChoice { place, by, variables, constraint: constraint() };
        Some((self.observer.as_mut()?.chooser)(choice))
    }

    /// From the innermost outwards.
    fn frames_around(&self, site: Site) -> impl Iterator<Item = Frame> {
        let frame = |id: Option<_>| id.map(|id| self.frames[id]);
        std::iter::successors(frame(site.frame), move |inner| frame(inner.outer))
    }

    fn describe(&self, made: &Move) -> Rendezvous {
        let (open, (first, _)) = (made.open_positions(), self.first_action(made.party));
        let input = |&at: &usize| match self.interpreter.action(first.behaviour).0.offers[at] {
            Offer::Receive(variable) => (at, variable),
            Offer::Send(..) => unreachable!("nobody sends at an open position"),
        };
        let offer = |(sort, slot): &(SortId, Slot)| match slot {
            Slot::Sent(value) => (*sort, Some(value.clone())),
            Slot::Open | Slot::Failed => (*sort, None),
        };
        let actions = self.actions(made.party);
        Rendezvous {
            channel: made.channel,
            is_hidden: made.hidden,
            offers: made.offers.iter().map(offer).collect(),
            inputs: open.iter().map(input).collect(),
            constraint: self.constraint(made, &open),
            participants: actions.map(|(it, site)| self.participant(it.behaviour, site)).collect(),
        }
    }

    /// One action's move, as the operators around it rename it. The exit that a silent sequence
    /// accepts is not in the source: it shows without values, and only if it waits for a partner.
    fn outermost(&self, made: &Move) -> Option<Rendezvous> {
        let (mut made, mut has_partner) = (made.clone(), false);
        let mut is_leaving = made.channel == Channel::Exit;
        for frame in self.frames_around(self.first_action(made.party).1) {
            match &self.agents[frame.operator] {
                Agent::Parallel { ports, .. } => {
                    has_partner = true;
                    rename(&mut made, ports);
                }
                Agent::Sequence { rest, .. } => {
                    let is_silent = self.interpreter.sequence(rest.behaviour).silent;
                    if std::mem::take(&mut is_leaving) && is_silent {
                        has_partner.then(|| made.offers.clear())?;
                    }
                }
                _ => {}
            }
        }
        Some(self.describe(&made))
    }
}
