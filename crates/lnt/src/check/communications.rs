//! Communications: their offers, typed by the gate's channel, and their `where`.

use std::collections::BTreeSet;

use karri_data::{SortId, VariableId};
use karri_process::{Channel, GateId, Offer};
use karri_source::{Diagnostic, Span};

use super::body::{Event, uncatchable};
use super::channels::ChannelId;
use super::patterns::Matcher;
use super::readings::{Form, Role, TreeId};
use super::{Checker, Outcome, refuse};
use crate::flow::{Handler, NodeId, Step};
use crate::syntax::{Call, ExpressionId, Mode, Name};

impl Checker<'_> {
    pub(super) fn gate(&mut self, event: Event, name: &Name) -> Outcome<GateId> {
        let Some(gate) = event.gate.filter(|_| event.channel != ChannelId::EXIT) else {
            return refuse(
                Diagnostic::error(format!("`{}` is an exception, not a gate", name.text))
                    .at(name.span, "")
                    .help(format!("write `raise {}`", name.text)),
            );
        };
        Ok(gate)
    }

    pub(super) fn communication(
        &mut self,
        event: Event,
        call: &Call,
        test: Option<ExpressionId>,
        [at, next]: [NodeId; 2],
        span: Span,
    ) -> Outcome<()> {
        let gate = self.gate(event, &call.name)?;
        self.index.refer(call.name.span, event.span);
        self.body.used_gates.push(gate);
        let (mut offers, mut matcher, mut received) = (Vec::new(), Matcher::default(), Vec::new());
        for (mark, tree, sort) in self.typed_offers(event.channel, call, span)? {
            let (is_open, span) = (self.body.trees[tree].is_open, self.body.trees[tree].span);
            offers.push(match self.body.trees[tree].form {
                _ if mark == Mode::InOut => {
                    return refuse(
                        Diagnostic::error("an offer either sends or receives")
                            .at(span, "")
                            .help("write `x` to send, or `?x` to receive"),
                    );
                }
                _ if mark == Mode::In || !is_open => Offer::Send(self.term(tree, sort)?, sort),
                Form::Variable(variable) if self.reading(tree, sort)?.callable.is_none() => {
                    self.note_write(variable, span);
                    received.push((variable, span));
                    Offer::Receive(variable)
                }
                Form::Any => Offer::Receive(self.temporary(sort, span)),
                _ => {
                    let whole = self.temporary(sort, span);
                    self.add_pattern(&mut matcher, whole, tree)?;
                    Offer::Receive(whole)
                }
            });
        }
        let mut seen: BTreeSet<VariableId> = matcher.picks.iter().map(|pick| pick.0).collect();
        if let Some(&(twice, span)) = received.iter().find(|it| !seen.insert(it.0)) {
            return refuse(self.bound_twice(twice, span));
        }
        let at = self.put_hazards(at);
        let guard = test.map(|test| self.test(test)).transpose()?;
        self.forbid_hazards("is raised in the `where` of a communication")?;
        let predicate = Some(self.matches(&matcher, guard.as_ref()))
            .filter(|test| *test != self.out.types.truth(true));
        let next = if matcher.picks.is_empty() {
            next
        } else {
            self.node(Step::Assign(matcher.picks, next), span)
        };
        self.put(at, Step::Action { channel: Channel::Gate(gate), offers, predicate, next }, span);
        Ok(())
    }

    fn forbid_hazards(&mut self, reason: &'static str) -> Outcome<()> {
        for (_, handler, span) in std::mem::take(&mut self.body.hazards) {
            let Handler::Formal(event) = handler else { return refuse(uncatchable(reason, span)) };
            self.body.flow.uncatchable.push((event, span, reason));
        }
        Ok(())
    }

    /// Each offer, in the order of the channel's profile.
    fn typed_offers(
        &mut self,
        channel: ChannelId,
        call: &Call,
        span: Span,
    ) -> Outcome<Vec<(Mode, TreeId, SortId)>> {
        let profiles = self.profiles[channel].profiles.clone();
        let application = self.application(call, &profiles, Role::Value)?;
        if channel == ChannelId::ANY && call.arguments.rest.is_none() {
            return application
                .arguments
                .given
                .iter()
                .map(|&(_, (mark, tree))| Ok((mark, tree, self.own_sort(tree)?)))
                .collect();
        }
        let tree = self.overload(application.clone(), &profiles, span)?;
        let id = self.reading(tree, self.predefined.nothing)?.callable.ok_or(None)?;
        self.refer_to_formals(&application, id);
        let profile = self.callables[id].clone();
        let typed = profile
            .parameters
            .iter()
            .zip(application.arranged(&profile).map_err(|_| None)?)
            .map(|(field, offer)| match offer {
                Some(&(mark, tree)) => (mark, tree, field.sort),
                None => (Mode::Out, self.add_tree(Form::Any, span, Vec::new(), true), field.sort),
            });
        Ok(typed.collect())
    }
}
