//! Binary behaviour operators, and `choice` and `par` over gates.

use karri_process::{Behaviour, BehaviourId, GateId, Synchronised};
use karri_source::{Diagnostic, Span};

use super::Lowering;
use super::behaviours::Lowered;
use crate::MAX_GATE_COMBINATIONS;
use crate::syntax::{ExpressionId, GateRange, Link, Operator};

impl Lowering<'_, '_> {
    pub(super) fn chain(&mut self, first: ExpressionId, links: &[Link]) -> Lowered {
        let mut operands = Vec::new();
        let mut accepts = Vec::new();
        let mut next = first;
        for link in links {
            if let Operator::Enable { accept, .. } = &link.operator {
                let accepted = self.declarations(accept);
                let sorts =
                    accepted.iter().map(|(_, wanted)| wanted.map(|(sort, _)| sort)).collect();
                let outer_sorts = std::mem::replace(&mut self.exit_sorts, sorts);
                let (left, functionality) = self.behaviour(next);
                self.exit_sorts = outer_sorts;
                self.check_accept(&functionality, &accepted, link.span);
                accepts.push(self.bind_variables(&accepted));
                operands.push((left, functionality));
            } else {
                operands.push(self.behaviour(next));
            }
            next = link.operand;
        }
        let (mut right, mut functionality) = self.behaviour(next);
        let mut branches = vec![right];
        for (link, (left, on_left)) in links.iter().zip(operands).rev() {
            if !matches!(link.operator, Operator::Enable { .. }) {
                let both = matches!(link.operator, Operator::Parallel(_));
                functionality = self.join(on_left, functionality, both, link.span);
            }
            let behaviour = match &link.operator {
                Operator::Choice => {
                    branches.push(left);
                    continue;
                }
                Operator::Disable => Behaviour::Disable { body: left, disabler: right },
                Operator::Parallel(_) => {
                    Behaviour::Parallel { gates: self.synchronised(&link.operator), left, right }
                }
                Operator::Enable { atomic, .. } => Behaviour::Sequence {
                    first: left,
                    accept: accepts.pop().unwrap_or_default(),
                    second: right,
                    silent: *atomic,
                },
            };
            right = self.node(behaviour, link.span);
        }
        if branches.len() > 1 {
            branches.reverse();
            right = self.node(Behaviour::Choice(branches), links[0].span);
        }
        (right, functionality)
    }

    fn synchronised(&mut self, operator: &Operator) -> Synchronised {
        match operator {
            Operator::Parallel(Some(names)) => Synchronised::Gates(self.gate_list(names)),
            _ => Synchronised::All,
        }
    }

    /// One relabelled use of the same body for each combination of gates.
    pub(super) fn over_gates(
        &mut self,
        ranges: &[GateRange],
        operator: &Operator,
        body: ExpressionId,
        span: Span,
    ) -> Lowered {
        let gates = self.synchronised(operator);
        let lists: Vec<_> = ranges.iter().map(|range| self.gate_list(&range.range)).collect();
        let choices: Vec<&Vec<GateId>> = ranges
            .iter()
            .zip(&lists)
            .flat_map(|(range, list)| range.names.iter().map(move |_| list))
            .collect();
        let names: Vec<_> = ranges.iter().flat_map(|range| range.names.iter().copied()).collect();
        let inner = self.bind_gates(&names);
        let (body, functionality) = self.behaviour(body);
        let count = choices.iter().fold(1, |count: usize, list| count.saturating_mul(list.len()));
        if count > MAX_GATE_COMBINATIONS {
            let error = Diagnostic::error(format!(
                "this has more than {MAX_GATE_COMBINATIONS} combinations of gates"
            ));
            self.error(
                error.at(span, "").help("use one gate, with a value that tells the cases apart"),
            );
            return (body, functionality);
        }
        let copy = |mut number: usize| {
            let mut inner_to_outer = Vec::new();
            for (inner, list) in inner.iter().zip(&choices).rev() {
                inner_to_outer.push((*inner, list[number % list.len()]));
                number /= list.len();
            }
            inner_to_outer.reverse();
            self.node(Behaviour::Relabel { inner_to_outer, body }, span)
        };
        let copies: Vec<BehaviourId> = (0..count).map(copy).collect();
        let whole = match operator {
            Operator::Choice => self.node(Behaviour::Choice(copies), span),
            _ => {
                let compose = |right, left| {
                    self.node(Behaviour::Parallel { gates: gates.clone(), left, right }, span)
                };
                copies.into_iter().rev().reduce(compose).unwrap_or(body)
            }
        };
        (whole, functionality)
    }
}
