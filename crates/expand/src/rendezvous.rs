//! Offers: how they are made, met and finally unified.
//!
//! Two values give a condition, a value takes the place of an input, and inputs share one variable.
//! A call that fails counts only if the rendezvous is complete and nothing refutes it.

use karri_data::{Condition, Failure, SortId, Term, VariableId};
use karri_process::{Action, Behaviour, Channel, Offer};
use karri_source::Span;

use crate::agent::{Agent, Closure};
use crate::path::{Path, Step};
use crate::rules::Engine;
use crate::solver::Reach;

/// Stands for the value at a position among the offers, until that is known.
pub fn offered(position: u32) -> Term {
    Term::Variable(VariableId::from_u32(u32::MAX - 1 - position))
}

/// A rendezvous, among the partners met so far.
pub struct Move {
    pub path: Path,
    pub channel: Channel,
    /// It meets nobody further out.
    pub hidden: bool,
    pub slots: Vec<Slot>,
    /// Each is at its action.
    pub parties: Vec<Closure>,
    /// With [`offered`] for what is received.
    pub next: Agent,
}

#[derive(Clone)]
pub struct Slot {
    pub sort: SortId,
    receivers: Vec<VariableId>,
    /// Those that cannot fail come first.
    sent: Vec<Computed<Term>>,
}

/// What evaluation made of an offer or of a condition.
#[derive(Clone)]
struct Computed<T> {
    value: T,
    /// Before it was simplified, so with all its calls.
    whole: T,
    risks: Vec<(Term, Span)>,
}

impl Move {
    /// What follows, once the offers have these values.
    pub fn after(&self, values: &[Term]) -> Agent {
        self.next.map(&mut |_, term| {
            let mut values = (0..).zip(values);
            values.find(|it| offered(it.0) == *term).map_or(term, |it| it.1).clone()
        })
    }
}

impl<'a> Engine<'a> {
    pub fn offer(
        &mut self,
        action: &Action,
        closure: Closure,
        path: Path,
    ) -> Result<Move, Failure> {
        self.count_fork()?;
        let (channel, hidden) = match action.channel {
            Channel::Gate(gate) => {
                (Channel::Gate(closure.ports[&gate].gate), closure.ports[&gate].hidden)
            }
            channel => (channel, channel == Channel::Internal),
        };
        let (mut slots, mut next) = (Vec::new(), closure.at(action.next));
        for (offer, position) in action.offers.iter().zip(0..) {
            let sort = self.program.offer_sort(offer);
            let mut slot = Slot { sort, receivers: Vec::new(), sent: Vec::new() };
            match offer {
                Offer::Receive(variable) => {
                    slot.receivers.push(*variable);
                    next = next.assign([(*variable, offered(position))]);
                }
                Offer::Send(term, _) => slot.sent.push(self.compute(term, &closure, &[], &path)?),
            }
            slots.push(slot);
        }
        Ok(Move { path, channel, hidden, slots, parties: vec![closure], next: Agent::Leaf(next) })
    }

    /// A term of the action at `party`, which may read what that `received`.
    fn compute(
        &mut self,
        term: &Term,
        party: &Closure,
        received: &[(VariableId, &Computed<Term>)],
        path: &Path,
    ) -> Result<Computed<Term>, Failure> {
        let input = |variable| received.iter().find(|it| it.0 == variable).map(|it| it.1);
        let meaning = |it| input(it).map_or_else(|| party.value(it), |it| it.value.clone());
        let whole = term
            .substitute(&mut |it| input(it).map_or_else(|| party.value(it), |it| it.whole.clone()));
        let (mut calls, mut risks) = (Vec::new(), Vec::new());
        let value = self.terms.evaluate(term, &meaning, &mut calls)?;
        for call in calls {
            let span = self.program.behaviours[party.behaviour].span;
            risks.extend(self.risk(path, &call)?.map(|_| (call, span)));
        }
        Ok(Computed { value, whole, risks })
    }

    /// The move of both operands of a parallel operator, unless it is surely impossible.
    pub fn meet(
        &mut self,
        left: &Move,
        right: &Move,
        operator: &Closure,
    ) -> Result<Option<Move>, Failure> {
        let may_agree = |(one, other): (&Slot, &Slot)| {
            let sure = |slot: &'_ Slot| {
                slot.sent.first().filter(|it| it.risks.is_empty()).map(|it| it.value.clone())
            };
            let sides = || {
                sure(one).zip(sure(other)).map(|(left, right)| Condition {
                    left,
                    right,
                    sort: one.sort,
                })
            };
            one.sort == other.sort && sides().is_none_or(|it| self.terms.differences(it).is_some())
        };
        if left.channel != right.channel
            || left.slots.len() != right.slots.len()
            || !left.slots.iter().zip(&right.slots).all(may_agree)
            || self.is_spent()
        {
            return Ok(None);
        }
        let mut path = left.path.clone();
        for step in right.path.iter().filter(|it| !left.path.contains(it)) {
            match step {
                Step::Test(test, holds) if self.assume(&mut path, test, *holds)? => {}
                Step::Test(..) => return Ok(None),
                _ => path.push(step.clone()),
            }
        }
        let mut slots = left.slots.clone();
        for (slot, other) in slots.iter_mut().zip(&right.slots) {
            slot.receivers.extend(&other.receivers);
            slot.sent.extend(other.sent.iter().cloned());
            slot.sent.sort_by_key(|it| (!it.risks.is_empty(), it.value.value().is_none()));
        }
        let next =
            Agent::Parallel(operator.clone(), [left.next.clone(), right.next.clone()].into());
        let met = Move {
            path,
            slots,
            parties: [&left.parties[..], &right.parties].concat(),
            next,
            ..*left
        };
        // Many partners with many alternatives each must be pruned as they meet.
        if met.slots.iter().all(|it| !it.sent.is_empty()) {
            let sure = self
                .conditions(&met, &met.slots, &met.path)?
                .into_iter()
                .filter(|it| it.risks.is_empty());
            if sure.map(|it| self.terms.differences(it.value)).any(|open| open.is_none()) {
                return Ok(None);
            }
        }
        self.count_fork()?;
        Ok(Some(met))
    }

    /// That the values in each slot agree, and that each predicate holds of them.
    fn conditions(
        &mut self,
        made: &Move,
        slots: &[Slot],
        path: &Path,
    ) -> Result<Vec<Computed<Condition>>, Failure> {
        let equal = |left: &Computed<Term>, right: &Computed<Term>, sort| Computed {
            value: Condition { left: left.value.clone(), right: right.value.clone(), sort },
            whole: Condition { left: left.whole.clone(), right: right.whole.clone(), sort },
            risks: [&left.risks[..], &right.risks].concat(),
        };
        let mut conditions = Vec::new();
        for Slot { sort, sent, .. } in slots {
            // If the first value may fail, the others can still refute each other.
            let firsts = if sent[0].risks.is_empty() { 1 } else { sent.len() };
            for (at, first) in sent.iter().enumerate().take(firsts) {
                conditions.extend(sent[at + 1..].iter().map(|other| equal(first, other, *sort)));
            }
        }
        for party in &made.parties {
            let Behaviour::Action(Action { offers, predicate: Some(predicate), .. }) =
                self.behaviour(party.behaviour)
            else {
                continue;
            };
            let received = offers.iter().zip(slots).filter_map(|(offer, slot)| match offer {
                Offer::Receive(variable) => Some((*variable, &slot.sent[0])),
                Offer::Send(..) => None,
            });
            let received: Vec<_> = received.collect();
            let left = self.compute(&predicate.left, party, &received, path)?;
            let right = self.compute(&predicate.right, party, &received, path)?;
            let mut condition = equal(&left, &right, predicate.sort);
            // It is not tested on a value that failed.
            for (_, input) in received.iter().filter(|it| !it.1.risks.is_empty()) {
                condition.risks.splice(..0, input.risks.iter().cloned());
            }
            conditions.push(condition);
        }
        Ok(conditions)
    }

    /// The path and the values of a rendezvous that has all its partners, unless it is impossible.
    pub fn close(&mut self, made: &Move) -> Result<Option<(Path, Vec<Term>)>, Failure> {
        let (mut path, mut slots) = (made.path.clone(), made.slots.clone());
        for slot in slots.iter_mut().filter(|it| it.sent.is_empty()) {
            let is_named =
                |it: &&VariableId| self.program.variables[**it].name.contains(char::is_alphabetic);
            let source = slot.receivers.iter().find(is_named).unwrap_or(&slot.receivers[0]);
            let input = self.solver.declare(*source, Reach::Open);
            path.push(Step::Input(input));
            let value = Term::Variable(input);
            slot.sent.push(Computed { whole: value.clone(), value, risks: Vec::new() });
        }
        let mut conditions = self.conditions(made, &slots, &path)?;
        conditions.sort_by_key(|it| it.risks.len());
        let (sure, risky) =
            conditions.split_at(conditions.partition_point(|it| it.risks.is_empty()));
        for condition in sure {
            if !self.assume(&mut path, &condition.value, true)? {
                return Ok(None);
            }
        }
        let is_in_order = |[first, next]: &[Computed<Condition>; 2]| {
            first.risks.iter().all(|it| next.risks.contains(it))
        };
        if !risky.array_windows().all(is_in_order) {
            path.push(Step::Together(risky.iter().map(|it| it.whole.clone()).collect()));
        }
        let tests = risky.iter().map(|it| (&it.risks, Some(&it.value)));
        for (risks, test) in tests.chain(slots.iter().map(|it| (&it.sent[0].risks, None))) {
            for (call, span) in risks {
                if !self.survive(&mut path, std::slice::from_ref(call), test, *span)? {
                    return Ok(None);
                }
            }
            if let Some(test) = test
                && !self.assume(&mut path, test, true)?
            {
                return Ok(None);
            }
        }
        Ok(Some((path, slots.into_iter().map(|mut it| it.sent.swap_remove(0).value).collect())))
    }
}
