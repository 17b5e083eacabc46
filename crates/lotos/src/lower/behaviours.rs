//! Actions, exits, calls and binders.

use karri_data::deep;
use karri_process::{Action, Behaviour, BehaviourId, Channel, GateId, Offer, ProcessId};
use karri_source::index::Role;
use karri_source::{Diagnostic, Span, counted};

use super::functionality::Functionality;
use super::{Lowering, Wanted};
use crate::syntax::{
    self, Call, ExitValue, ExpressionId, ExpressionKind, Name, Prefix, Premise, Symbol, TermKind,
};

pub(super) type Lowered = (BehaviourId, Functionality);

impl Lowering<'_, '_> {
    /// What the expression binds is out of scope again afterwards.
    pub(super) fn behaviour(&mut self, id: ExpressionId) -> Lowered {
        let marks = (self.gates.mark(), self.variables.mark());
        let lowered = deep(|| self.expression(id));
        self.gates.release(marks.0);
        self.variables.release(marks.1);
        lowered
    }

    fn expression(&mut self, id: ExpressionId) -> Lowered {
        let expression = &self.context.syntax.expressions[id];
        let span = expression.span;
        let (behaviour, functionality) = match &expression.kind {
            ExpressionKind::Brackets(inner) => return self.behaviour(*inner),
            ExpressionKind::Prefixed(prefixes, last) => return self.prefixed(prefixes, *last),
            ExpressionKind::Chain(first, links) => return self.chain(*first, links),
            ExpressionKind::OverGates(ranges, operator, body) => {
                return self.over_gates(ranges, operator, *body, span);
            }
            ExpressionKind::Missing => (Behaviour::Stop, Functionality::Unknown),
            ExpressionKind::Stop => (Behaviour::Stop, Functionality::NoExit),
            ExpressionKind::Exit(values) => self.exit(values, span),
            ExpressionKind::Call(call) => {
                let gates = self.gate_list(&call.gates);
                let process = self.find_process(call.process);
                if process.is_none() {
                    self.unknown_process(call.process);
                }
                self.call(process, gates, call, span)
            }
            ExpressionKind::Let(bindings, body) => {
                let declared = self.declarations(bindings.iter().map(|(group, _)| group));
                let mut values = Vec::new();
                for (group, term) in bindings {
                    let value = self.term_of_sort(*term, declared[values.len()].1);
                    values.extend(std::iter::repeat_n(value, group.names.len()));
                }
                let pairs = self.bind_variables(&declared).into_iter().zip(values);
                let assignments =
                    pairs.filter_map(|(variable, value)| Some((variable, value?))).collect();
                let (body, functionality) = self.behaviour(*body);
                (Behaviour::Assign { assignments, body }, functionality)
            }
            ExpressionKind::Hide(names, body) => {
                let gates = self.bind_gates(names);
                let (body, functionality) = self.behaviour(*body);
                (Behaviour::Hide { gates, body }, functionality)
            }
            ExpressionKind::Sum(groups, body) => {
                let declared = self.declarations(groups);
                let variables = self.bind_variables(&declared);
                let (body, functionality) = self.behaviour(*body);
                (Behaviour::Sum { variables, body }, functionality)
            }
        };
        (self.node(behaviour, span), functionality)
    }

    fn prefixed(&mut self, prefixes: &[(Prefix, Span)], last: ExpressionId) -> Lowered {
        // Names are bound from the left, but each node needs the one on its right.
        let unset = self.program.behaviours.next_key();
        let heads = prefixes.iter().filter_map(|(prefix, span)| {
            let head = match prefix {
                Prefix::Guard(premise) => {
                    Behaviour::Guard { condition: self.condition(*premise)?, body: unset }
                }
                Prefix::Action { gate, offers, predicate } => {
                    Behaviour::Action(self.action(*gate, offers, *predicate, unset))
                }
            };
            Some((head, *span))
        });
        let heads: Vec<_> = heads.collect();
        let (mut rest, functionality) = self.behaviour(last);
        for (mut head, span) in heads.into_iter().rev() {
            if let Behaviour::Guard { body: next, .. } | Behaviour::Action(Action { next, .. }) =
                &mut head
            {
                *next = rest;
            }
            rest = self.node(head, span);
        }
        (rest, functionality)
    }

    fn action(
        &mut self,
        gate: Name,
        offers: &[syntax::Offer],
        predicate: Option<Premise>,
        next: BehaviourId,
    ) -> Action {
        let channel = match gate.symbol {
            Symbol::INTERNAL => Channel::Internal,
            _ => Channel::Gate(self.gate(gate)),
        };
        if channel == Channel::Internal && (!offers.is_empty() || predicate.is_some()) {
            let error =
                Diagnostic::error("the internal action `i` takes no offer and no predicate")
                    .at(gate.span, "");
            self.error(
                error.help(
                    "write `[P] -> i; ...` for a condition, or use a gate declared by `hide`",
                ),
            );
        }
        // In `P [G]; ...` the brackets were meant as gates.
        let is_call = self.gates.get(gate.symbol).is_none() && self.find_process(gate).is_some();
        let predicate = predicate.filter(|_| !is_call || channel == Channel::Internal);
        // No offer sees the variables that its neighbours receive.
        let (mut sent, mut groups) = (Vec::new(), Vec::new());
        for offer in offers {
            match offer {
                syntax::Offer::Send(term) => sent.push(self.term(*term, None)),
                syntax::Offer::Receive(group) => groups.push(group),
            }
        }
        let declared = self.declarations(groups);
        let (mut sent, mut received) =
            (sent.into_iter(), self.bind_variables(&declared).into_iter());
        let mut lowered = Vec::new();
        for offer in offers {
            match offer {
                syntax::Offer::Send(_) => {
                    lowered.extend(
                        sent.next()
                            .flatten()
                            .map(|(term, sort)| Offer::Send(term, self.sort_id(Some(sort)))),
                    );
                }
                syntax::Offer::Receive(group) => {
                    lowered.extend(received.by_ref().take(group.names.len()).map(Offer::Receive))
                }
            }
        }
        Action {
            channel,
            offers: lowered,
            predicate: predicate.and_then(|premise| self.condition(premise)),
            next,
        }
    }

    fn exit(&mut self, values: &[ExitValue], span: Span) -> (Behaviour, Functionality) {
        let (mut offers, mut sorts) = (Vec::new(), Vec::new());
        for (index, value) in values.iter().enumerate() {
            match value {
                ExitValue::Term(term) => {
                    let value = self.term(*term, self.exit_sorts.get(index).copied().flatten());
                    sorts.push(value.as_ref().map(|(_, sort)| *sort));
                    offers.extend(
                        value.map(|(term, sort)| Offer::Send(term, self.sort_id(Some(sort)))),
                    );
                }
                ExitValue::Any(name) => {
                    let sort = self.resolver().sort(*name);
                    sorts.push(sort);
                    offers.push(Offer::Receive(self.new_variable("any", name.span, sort)));
                }
            }
        }
        let next = self.node(Behaviour::Stop, span);
        (
            Behaviour::Action(Action { channel: Channel::Exit, offers, predicate: None, next }),
            Functionality::exit(sorts, span),
        )
    }

    pub(super) fn call(
        &mut self,
        process: Option<ProcessId>,
        gates: Vec<GateId>,
        call: &Call,
        span: Span,
    ) -> (Behaviour, Functionality) {
        let header = process.map(|process| self.headers[process].clone());
        let parameters = header.as_ref().map_or(&[][..], |header| &header.parameters);
        let fits = parameters.len() == call.arguments.len();
        let arguments = call.arguments.iter().enumerate();
        let arguments = arguments.filter_map(|(index, term)| {
            self.term_of_sort(*term, fits.then(|| parameters[index].1).flatten())
        });
        let arguments = arguments.collect();
        let (Some(process), Some(header)) = (process, &header) else {
            return (Behaviour::Stop, Functionality::Unknown);
        };
        let definition = &self.context.syntax.processes[process];
        self.context.index.refer(call.process.span, definition.name.span);
        if process == self.process {
            self.note_handing_on(call, &definition.gates, parameters);
        }
        if gates.len() != definition.gates.len() {
            self.miscounted(
                "gate",
                ["[", "]"],
                definition.name,
                &definition.gates,
                gates.len(),
                span,
            );
        }
        if !fits {
            let names: Vec<_> = parameters.iter().map(|(name, _)| *name).collect();
            self.miscounted(
                "value",
                ["(", ")"],
                definition.name,
                &names,
                call.arguments.len(),
                span,
            );
        }
        let functionality = match &header.functionality {
            Functionality::Exit(sorts, _) => Functionality::Exit(sorts.clone(), span),
            other => other.clone(),
        };
        (Behaviour::Call { process, gates, arguments }, functionality)
    }

    /// A formal that a recursive call hands on to itself is not used by that.
    fn note_handing_on(&mut self, call: &Call, gates: &[Name], parameters: &[(Name, Wanted)]) {
        let syntax = self.context.syntax;
        let gates = call.gates.iter().zip(gates).map(|(actual, formal)| {
            (actual.span, self.gates.get(actual.symbol).map(|it| it.0), *formal)
        });
        let values = call.arguments.iter().zip(parameters).filter_map(|(term, (formal, _))| {
            let TermKind::Apply { name, arity: 0, .. } = syntax.term(*term).kind else {
                return None;
            };
            Some((name.span, self.variables.get(name.symbol).map(|it| it.0), *formal))
        });
        for (span, _, formal) in gates.chain(values).filter(|it| it.1 == Some(it.2)) {
            self.context.index.refer_as(span, formal.span, Role::Mention);
        }
    }

    fn miscounted(
        &mut self,
        what: &str,
        [open, close]: [&str; 2],
        process: Name,
        formals: &[Name],
        given: usize,
        span: Span,
    ) {
        let (name, expects) = (self.context.text(process.span), counted(formals.len(), what));
        let names: Vec<_> = formals.iter().map(|formal| self.context.text(formal.span)).collect();
        let caption = names.get(given).map(|missing| format!("no {what} for `{missing}`"));
        let declared = formals
            .first()
            .zip(formals.last())
            .map_or(process.span, |(first, last)| first.span.to(last.span));
        let error = Diagnostic::error(format!(
            "process `{name}` expects {expects}, but this call gives {given}"
        ))
        .at(span, caption.unwrap_or_default())
        .at(declared, "declared here");
        self.error(error.help(match names.is_empty() {
            true => format!("remove `{open}...{close}`"),
            false => format!("give one {what} for each of `{open}{}{close}`", names.join(", ")),
        }));
    }

    fn unknown_process(&mut self, name: Name) {
        if !self.context.report.is_first("process", name.symbol) {
            return;
        }
        let (syntax, text) = (self.context.syntax, self.context.text(name.span));
        let visible = self.scopes.outwards(self.scope).flat_map(|scope| scope.processes.values());
        let error = Diagnostic::error(format!("unknown process `{text}`")).at(name.span, "");
        let namesake = || {
            syntax.processes.iter().find(|(_, definition)| definition.name.symbol == name.symbol)
        };
        let error = if name.symbol == Symbol::INTERNAL || self.gates.get(name.symbol).is_some() {
            error.help(format!("an action is followed by `;` and a behaviour: `{text}; stop`"))
        } else if let Some((id, definition)) =
            self.context.report.wants_advice().then(namesake).flatten()
        {
            match syntax.files[0].specification == Some(id) {
                true => error
                    .help("a specification cannot be called; move its behaviour into a process"),
                false => error
                    .at(definition.name.span, "this one is local to another process")
                    .help("move it to a `where` around the call"),
            }
        } else {
            let nearest = self.context.nearest(name, visible.map(|id| syntax.processes[*id].name));
            error.help(nearest.unwrap_or_else(|| "define it after `where`".to_owned()))
        };
        self.error(error);
    }
}
