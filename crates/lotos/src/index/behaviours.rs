//! The gates and variables that a behaviour declares, with their scopes.

use karri_source::Span;
use karri_source::index::Kind;

use super::Definer;
use crate::syntax::{ExpressionId, ExpressionKind, Link, Offer, Operator, Prefix};

impl Definer<'_, '_> {
    pub(super) fn behaviour(&mut self, body: ExpressionId, whole: Span) {
        // Each with where the text that it may take up ends.
        let mut pending = vec![(body, whole.end)];
        while let Some((id, end)) = pending.pop() {
            let expression = &self.context.syntax.expressions[id];
            let after = |span: Span| Span { start: span.end.min(end), end, ..span };
            let scope = after(expression.span);
            let inner = match &expression.kind {
                ExpressionKind::Brackets(inner) => {
                    pending.push((*inner, expression.span.end - 1));
                    continue;
                }
                ExpressionKind::Prefixed(prefixes, last) => {
                    for (prefix, _) in prefixes {
                        let Prefix::Action { offers, .. } = prefix else { continue };
                        let Some(last) = offers.last() else { continue };
                        let scope = after(match last {
                            Offer::Send(term) => self.context.syntax.term(*term).span,
                            Offer::Receive(group) => group.sort.span,
                        });
                        for offer in offers {
                            if let Offer::Receive(group) = offer {
                                self.variables(Kind::Variable, group, scope, true);
                            }
                        }
                    }
                    last
                }
                ExpressionKind::Chain(first, links) => {
                    let mut operand = first;
                    for Link { operator, span, operand: next } in links {
                        pending.push((
                            *operand,
                            if span.start == span.end { end } else { span.start },
                        ));
                        if let Operator::Enable { accept, .. } = operator {
                            accept.iter().for_each(|it| {
                                self.variables(Kind::Variable, it, after(*span), true)
                            });
                        }
                        operand = next;
                    }
                    operand
                }
                ExpressionKind::Let(bindings, body) => {
                    bindings
                        .iter()
                        .for_each(|it| self.variables(Kind::Variable, &it.0, scope, false));
                    body
                }
                ExpressionKind::Sum(groups, body) => {
                    groups.iter().for_each(|it| self.variables(Kind::Variable, it, scope, false));
                    body
                }
                ExpressionKind::Hide(gates, body) => {
                    self.gates(gates, scope);
                    body
                }
                ExpressionKind::OverGates(ranges, _, body) => {
                    ranges.iter().for_each(|range| self.gates(&range.names, scope));
                    body
                }
                _ => continue,
            };
            pending.push((*inner, end));
        }
    }
}
