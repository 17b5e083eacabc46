//! Offers: how they are made, met and finally given values.
//!
//! An offer stays a pattern until every partner has met it. A mismatch or a false predicate drops
//! the move as soon as it is known; a failure is only carried along, and counts if the rendezvous
//! completes and nothing refutes it.

use std::hash::BuildHasher;
use std::rc::Rc;
use std::sync::Arc;

use cranelift_entity::{EntityRef, entity_impl};
use foldhash::HashMap;
use foldhash::fast::FixedState;
use karri_data::{Constraint, Failure, SortId, Term, Value, VariableId};
use karri_lts::Halt;
use karri_source::Span;

use super::Interpreter;
use super::closure::{Closure, paired};
use super::rules::{Expansion, FrameId, Site};
use crate::{Action, BehaviourId, Channel, Offer};

/// From this many pairs, partners are found by hashing their offers.
const MIN_PAIRS_TO_INDEX: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct PartyId(u32);
entity_impl!(PartyId, "party");

/// Who takes part in a move.
pub(super) enum Party {
    Action(Closure, Site),
    /// Both operands of a parallel operator; `frame` is that of either.
    Meeting {
        frame: FrameId,
        left: PartyId,
        right: PartyId,
    },
    /// The first operand of a sequence, which is in `frame`, exits.
    Enabling {
        frame: FrameId,
        exit: PartyId,
    },
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Slot {
    Open,
    Sent(Value),
    /// Every offer sent here has failed.
    Failed,
}

/// A rendezvous, among the partners met so far.
#[derive(Clone)]
pub(super) struct Move {
    pub channel: Channel,
    /// It meets nobody further out, and shows as `i`.
    pub hidden: bool,
    pub party: PartyId,
    pub offers: Vec<(SortId, Slot)>,
    /// The actions whose predicate waits for a value.
    undecided: Vec<PartyId>,
    pub failure: Option<Rc<(Failure, Span)>>,
}

impl Move {
    /// Keeps a fault for later. A limit cuts the state at once.
    fn defer(&mut self, failure: Failure, span: Span, expansion: &Expansion) -> Result<(), Halt> {
        if !failure.is_fault() {
            return Err(expansion.interpreter.halt(&failure, span));
        }
        self.failure.get_or_insert_with(|| Rc::new((failure, span)));
        Ok(())
    }

    /// Equal for two moves that send every value and match; `None` for other moves.
    fn key(&self) -> Option<u64> {
        let is_closed = self.offers.iter().all(|(_, slot)| matches!(slot, Slot::Sent(_)));
        is_closed.then(|| FixedState::default().hash_one((self.channel, &self.offers)))
    }

    fn matches(&self, other: &Move) -> bool {
        let agree = |((sort, slot), (other_sort, other_slot)): (&(_, _), &(_, _))| {
            sort == other_sort
                && !matches!((slot, other_slot), (Slot::Sent(a), Slot::Sent(b)) if a != b)
        };
        self.channel == other.channel
            && self.offers.len() == other.offers.len()
            && self.offers.iter().zip(&other.offers).all(agree)
    }

    /// Where nobody sends.
    pub fn open_positions(&self) -> Vec<usize> {
        (0..self.offers.len()).filter(|at| self.offers[*at].1 == Slot::Open).collect()
    }

    /// The slots in which `action` receives.
    fn received<'m>(&'m self, action: &'m Action) -> impl Iterator<Item = &'m Slot> {
        let pairs = action.offers.iter().zip(&self.offers);
        pairs.filter(|(offer, _)| matches!(offer, Offer::Receive(_))).map(|(_, (_, slot))| slot)
    }
}

impl Action {
    /// Where it receives a variable.
    pub(super) fn position(&self, variable: VariableId) -> Option<usize> {
        self.offers.iter().position(|offer| *offer == Offer::Receive(variable))
    }
}

impl Interpreter {
    fn known(&self, closure: &Closure, variable: VariableId) -> Term {
        Term::Value(closure.values.get(variable).clone(), self.program.variables[variable].sort)
    }
}

impl Expansion<'_, '_> {
    /// The move of one action, unless its own predicate refutes it.
    pub(super) fn offer(&mut self, closure: Closure, site: Site) -> Result<Option<Move>, Halt> {
        let interpreter = self.interpreter;
        let (action, span) = interpreter.action(closure.behaviour);
        self.meter.count_move(span)?;
        let (channel, hidden) = match action.channel {
            Channel::Gate(gate) => {
                let port = closure.ports.get(gate);
                (Channel::Gate(port.gate), port.hidden)
            }
            channel => (channel, channel == Channel::Internal),
        };
        let party = self.parties.next_key();
        let undecided = action.predicate.iter().map(|_| party).collect();
        let offers = Vec::with_capacity(action.offers.len());
        let mut made = Move { channel, hidden, party, offers, undecided, failure: None };
        for offer in &action.offers {
            let slot = match offer {
                Offer::Receive(_) => Slot::Open,
                Offer::Send(term, _) => match closure.values.evaluate(term, &mut self.rewriter) {
                    Ok(value) => Slot::Sent(value),
                    Err(failure) => made.defer(failure, span, self).map(|()| Slot::Failed)?,
                },
            };
            made.offers.push((interpreter.program.offer_sort(offer), slot));
        }
        self.parties.push(Party::Action(closure, site));
        self.decide(made)
    }

    /// Adds each way in which a move of the left operand meets one of the right.
    pub(super) fn meet(
        &mut self,
        lefts: &[Move],
        rights: &[Move],
        frame: FrameId,
        span: Span,
    ) -> Result<(), Halt> {
        let is_indexed = lefts.len() * rights.len() >= MIN_PAIRS_TO_INDEX;
        let mut index = HashMap::<Option<u64>, Vec<&Move>>::default();
        for right in rights.iter().filter(|_| is_indexed) {
            index.entry(right.key()).or_default().push(right);
        }
        for left in lefts {
            if is_indexed && let Some(key) = left.key() {
                for right in [Some(key), None].iter().filter_map(|key| index.get(key)).flatten() {
                    self.join(left, right, frame, span)?;
                }
            } else {
                rights.iter().try_for_each(|right| self.join(left, right, frame, span))?;
            }
        }
        Ok(())
    }

    fn join(&mut self, left: &Move, right: &Move, frame: FrameId, span: Span) -> Result<(), Halt> {
        self.meter.tick()?;
        if !left.matches(right) {
            return Ok(());
        }
        let mut joined = left.clone();
        for ((_, slot), (_, other)) in joined.offers.iter_mut().zip(&right.offers) {
            if matches!((&*slot, other), (Slot::Open, _) | (Slot::Failed, Slot::Sent(_))) {
                *slot = other.clone();
            }
        }
        joined.undecided.extend(&right.undecided);
        joined.failure = joined.failure.or_else(|| right.failure.clone());
        if let Some(mut joined) = self.decide(joined)? {
            self.meter.count_move(span)?;
            joined.party =
                self.parties.push(Party::Meeting { frame, left: left.party, right: right.party });
            self.moves.push(joined);
        }
        Ok(())
    }

    /// Evaluates the predicates that have all their values; `None` if one is false.
    fn decide(&mut self, mut made: Move) -> Result<Option<Move>, Halt> {
        for party in std::mem::take(&mut made.undecided) {
            let Party::Action(closure, _) = &self.parties[party] else { continue };
            let (action, span) = self.interpreter.action(closure.behaviour);
            let Some(predicate) = &action.predicate else { continue };
            if !made.received(action).all(|slot| matches!(slot, Slot::Sent(_))) {
                made.undecided.push(party);
                continue;
            }
            let value = |variable| match action.position(variable).map(|at| &made.offers[at].1) {
                Some(Slot::Sent(value)) => value.clone(),
                _ => closure.values.get(variable).clone(),
            };
            match self.rewriter.holds(predicate, &value) {
                Ok(true) => {}
                Ok(false) => return Ok(None),
                Err(failure) => made.defer(failure, span, self)?,
            }
        }
        Ok(Some(made))
    }

    /// Gives `each` list of values that a complete rendezvous can carry.
    pub(super) fn close(
        &mut self,
        complete: Move,
        mut each: impl FnMut(Vec<Value>),
    ) -> Result<(), Halt> {
        let open = complete.open_positions();
        if open.is_empty() {
            return self.values(complete).map(each);
        }
        let span = self.interpreter.span(self.first_action(complete.party).0.behaviour);
        let sorts: Vec<_> = open.iter().map(|at| complete.offers[*at].0).collect();
        let tuples = self.candidates(&sorts, span, || self.constraint(&complete, &open))?;
        for tuple in tuples.iter() {
            self.meter.count_move(span)?;
            self.fill(&complete, tuple)?.into_iter().for_each(&mut each);
        }
        Ok(())
    }

    /// All the values of a rendezvous whose open inputs take these; `None` if a predicate is false.
    pub(super) fn fill(
        &mut self,
        complete: &Move,
        inputs: &[Value],
    ) -> Result<Option<Vec<Value>>, Halt> {
        let mut instance = complete.clone();
        let open = instance.offers.iter_mut().filter(|(_, slot)| *slot == Slot::Open);
        open.zip(inputs).for_each(|((_, slot), value)| *slot = Slot::Sent(value.clone()));
        self.decide(instance)?.map(|instance| self.values(instance)).transpose()
    }

    fn values(&self, Move { offers, failure, .. }: Move) -> Result<Vec<Value>, Halt> {
        if let Some(failure) = failure {
            return Err(self.interpreter.halt(&failure.0, failure.1));
        }
        let value = |(_, slot)| if let Slot::Sent(value) = slot { Some(value) } else { None };
        Ok(offers.into_iter().filter_map(value).collect())
    }

    /// The undecided predicates, with the `open` positions as variables.
    pub(super) fn constraint(&self, complete: &Move, open: &[usize]) -> Constraint {
        let predicate = |party: &PartyId| {
            let Party::Action(closure, _) = &self.parties[*party] else { return None };
            let (action, _) = self.interpreter.action(closure.behaviour);
            if complete.received(action).any(|slot| *slot == Slot::Failed) {
                return None;
            }
            let mut term = |variable| match action.position(variable) {
                None => self.interpreter.known(closure, variable),
                Some(at) => match &complete.offers[at] {
                    (sort, Slot::Sent(value)) => Term::Value(value.clone(), *sort),
                    _ => Term::Variable(VariableId::new(open.partition_point(|other| *other < at))),
                },
            };
            Some(Constraint::Holds(action.predicate.clone()?).substitute(&mut term))
        };
        Constraint::All(complete.undecided.iter().filter_map(predicate).collect())
    }

    /// The closures that the sum at `closure` chooses among.
    pub(super) fn instances(
        &mut self,
        closure: &Closure,
        variables: &[VariableId],
        body: BehaviourId,
        site: Site,
    ) -> Result<Vec<Closure>, Halt> {
        let (interpreter, program) = (self.interpreter, &self.interpreter.program);
        let constraint = || {
            let term = &mut |variable| match variables.iter().position(|it| *it == variable) {
                Some(index) => Term::Variable(VariableId::new(index)),
                None => interpreter.known(closure, variable),
            };
            program.sum_constraint(closure.behaviour).substitute(term)
        };
        let tuples = match self.ask(closure, variables, site, constraint) {
            Some(tuples) => tuples?,
            None => {
                let sorts = variables.iter().map(|chosen| program.variables[*chosen].sort);
                let span = interpreter.span(closure.behaviour);
                self.candidates(&sorts.collect::<Vec<_>>(), span, constraint)?
            }
        };
        let instance =
            |tuple: &Vec<_>| interpreter.assign(closure, body, |v| paired(variables, tuple, v));
        Ok(tuples.iter().map(instance).collect())
    }

    fn candidates(
        &self,
        sorts: &[SortId],
        span: Span,
        constraint: impl FnOnce() -> Constraint,
    ) -> Result<Arc<[Vec<Value>]>, Halt> {
        let (domains, signature) = (&self.interpreter.domains, &self.interpreter.program.signature);
        let Some(tuples) = domains.small(signature, sorts) else {
            let tuples = domains.candidates(signature, sorts, &constraint(), self.meter.budget);
            return tuples.map_err(|failure| self.interpreter.halt(&failure, span));
        };
        Ok(tuples)
    }

    /// The actions that take part, from left to right, each with its site.
    pub(super) fn actions(&self, party: PartyId) -> impl Iterator<Item = (&Closure, Site)> {
        let (mut next, mut pending) = (Some(party), Vec::new());
        std::iter::from_fn(move || {
            loop {
                match &self.parties[next.take().or_else(|| pending.pop())?] {
                    Party::Action(closure, site) => return Some((closure, *site)),
                    Party::Meeting { left, right, .. } => {
                        next = Some(*left);
                        pending.push(*right);
                    }
                    Party::Enabling { exit, .. } => next = Some(*exit),
                }
            }
        })
    }

    pub(super) fn first_action(&self, party: PartyId) -> (&Closure, Site) {
        self.actions(party).next().expect("a move has an action")
    }
}
