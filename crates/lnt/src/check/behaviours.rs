//! What only a process can do: choose, hide, and call gates and processes.

use karri_process::{Channel, Gate, GateId};
use karri_source::{Diagnostic, Span};

use super::callables::CallableId;
use super::calls::explain_rest;
use super::channels::ChannelId;
use super::readings::Role;
use super::{Checker, Outcome, refuse};
use crate::flow::{self, Handler, NodeId, Step};
use crate::syntax::{Call, Declaration, ExpressionId, Name, Statement};

impl Checker<'_> {
    pub(super) fn behaviour(
        &mut self,
        behaviour: &Statement,
        [at, next]: [NodeId; 2],
        span: Span,
    ) -> Outcome<()> {
        let step = match behaviour {
            Statement::Choose { target, of, test } => {
                return self.choice_of_value(target, of.as_ref(), *test, [at, next], span);
            }
            Statement::Alt(branches) => {
                Step::Choice(branches.iter().map(|&branch| self.entry(branch, next)).collect())
            }
            Statement::Hide(declarations, body) => {
                let gates = self.declare_hidden(declarations);
                let step = Step::Hide(gates, self.entry(*body, next));
                self.body.events.leave(declarations.iter().map(|it| &it.name));
                step
            }
            Statement::Par { gates, branches } => {
                self.parallel(gates, branches, [at, next], span)?
            }
            Statement::Disrupt(body, disabler) => {
                let [body, disabler] =
                    [*body, *disabler].map(|operand| self.operand(operand, false, |_| next).entry);
                Step::Disrupt { body, disabler }
            }
            _ => Step::Stop,
        };
        self.put(at, step, span);
        Ok(())
    }

    fn declare_hidden(&mut self, declarations: &[Declaration]) -> Vec<GateId> {
        self.report_repeats("gate", declarations.iter().map(|it| &it.name));
        let declare = |declaration: &Declaration| {
            let channel = self.channel(&declaration.of);
            self.declare_gate(&declaration.name, channel, Handler::Fault)
        };
        declarations.iter().map(declare).collect()
    }

    fn choice_of_value(
        &mut self,
        target: &Name,
        of: Option<&Name>,
        test: Option<ExpressionId>,
        [at, next]: [NodeId; 2],
        span: Span,
    ) -> Outcome<()> {
        let variable = self.variable(target)?;
        if let Some(of) = of {
            let (sort, tree) = (self.known_sort(of)?, self.name_tree(target, Role::Value)?);
            self.reading(tree, sort)?;
        }
        self.note_write(variable, target.span);
        let chosen = self.put_before(at, |next| Step::Choose(variable, next), span);
        let refused = self.blank();
        match test {
            Some(test) => self.branch(test, chosen, [next, refused]),
            None => self.put(chosen, Step::Goto(next), span),
        }
        Ok(())
    }

    /// `N [...] (...)` is a communication, the call of a process or that of a procedure.
    pub(super) fn invocation(
        &mut self,
        call: &Call,
        test: Option<ExpressionId>,
        has_eval: bool,
        [at, next]: [NodeId; 2],
        span: Span,
    ) -> Outcome<()> {
        let (name, is_bare) = (&call.name, call.events.is_empty() && call.arguments.is_empty());
        let is_data = self.is_in_function() || has_eval && self.functions.contains_key(&name.key());
        let process = self.processes.get(&name.key()).copied().filter(|_| !is_data);
        let event = self.body.events.get(name).filter(|_| call.events.is_empty() && !is_data);
        if let Some(event) = event {
            return self.communication(event, call, test, [at, next], span);
        }
        if let Some(test) = test.filter(|_| {
            !name.is("i") && (process.is_some() || self.functions.contains_key(&name.key()))
        }) {
            return refuse(
                Diagnostic::error("only a communication can have a `where`")
                    .at(self.syntax.expressions[test].1, "")
                    .help("put the call inside an `only if`"),
            );
        }
        if let Some(process) = process {
            return self.process_call(process, call, [at, next], span);
        }
        if is_bare && name.is("i") && !self.is_in_function() {
            let predicate = test.map(|test| self.test(test)).transpose()?;
            let action = self.node(
                Step::Action {
                    channel: Channel::Internal,
                    offers: Vec::new(),
                    predicate: None,
                    next,
                },
                span,
            );
            let refused = self.blank();
            self.put_if(
                at,
                predicate.unwrap_or(self.out.types.truth(true)),
                [action, refused],
                span,
            );
        } else if self.functions.contains_key(&name.key()) {
            let tree = self.call_tree(call, span, Role::Value)?;
            self.put_call(tree, None, [at, next], span)?;
        } else if is_bare && name.is("null") {
            self.put(at, Step::Goto(next), span);
        } else {
            return self.unknown(
                if self.is_in_function() { "function" } else { "gate, process or function" },
                name,
            );
        }
        Ok(())
    }

    pub(super) fn process_call(
        &mut self,
        id: CallableId,
        call: &Call,
        [at, next]: [NodeId; 2],
        span: Span,
    ) -> Outcome<()> {
        let (callable, application) =
            (self.callables[id].clone(), self.application(call, &[id], Role::Value)?);
        self.refer_to_callable(&application, id);
        let (process, formals) = self.process_of(id);
        let actuals = self.actual_events(
            &application,
            formals.iter().map(|formal| &formal.0),
            "gate",
            &callable,
        )?;
        let (mut gates, mut handlers, mut unused) = (Vec::new(), Vec::new(), Vec::new());
        for (formal, actual) in formals.iter().zip(&actuals) {
            let event = self
                .event("gate", actual)
                .map_err(|refusal| explain_rest(refusal, call.events.rest))?;
            self.note_handing_on(actual.span, event.span, formal.0.span);
            self.compare_channels(formal, actual, event)?;
            let may_raise = [ChannelId::EXIT, ChannelId::NONE].contains(&formal.1)
                || event.channel == ChannelId::EXIT;
            handlers.push(if may_raise {
                self.handler(event, actual.span)?
            } else {
                Handler::Fault
            });
            gates.push(event.gate.unwrap_or_else(|| {
                unused.push(
                    self.out.gates.push(Gate { name: actual.key().into(), span: actual.span }),
                );
                unused[unused.len() - 1]
            }));
        }
        self.body.used_gates.extend(&gates);
        self.overload(application.clone(), &[id], span)?;
        let (arguments, outputs) = self.arguments(&application, &callable)?;
        let at = if unused.is_empty() {
            at
        } else {
            self.put_before(at, |next| Step::Hide(unused, next), span)
        };
        self.put(
            at,
            Step::Call(flow::Call { process, gates, arguments, outputs, handlers, next }),
            span,
        );
        Ok(())
    }
}
