//! The layout of behaviours. A binary operator has a line of its own, level with its operands.

use cranelift_entity::SecondaryMap;
use karri_layout::Rank;
use karri_source::Span;

use super::{Extents, HEADING_HANG, Rules, STEP};
use crate::syntax::{ExpressionKind, Link, Operator, Prefix, Syntax};

/// The whole text of each behaviour.
pub fn extents(syntax: &Syntax) -> Extents {
    let mut extents = Extents::new();
    for expression in syntax.expressions.values() {
        use ExpressionKind::*;
        extents.push(match &expression.kind {
            Chain(first, links) => {
                links.iter().fold(extents[*first], |whole, link| whole.to(extents[link.operand]))
            }
            Prefixed(_, body)
            | Let(_, body)
            | Hide(_, body)
            | Sum(_, body)
            | OverGates(.., body) => expression.span.to(extents[*body]),
            _ => expression.span,
        });
    }
    extents
}

impl Rules<'_> {
    pub(super) fn behaviours(&mut self, extents: &Extents) {
        use ExpressionKind::*;
        // Parents come first, to tell their children.
        let mut is_alternative = SecondaryMap::new();
        for (id, expression) in self.syntax.expressions.iter().rev() {
            let (first, last) = self.tokens(extents[id]);
            match &expression.kind {
                Missing | Stop => continue,
                Exit(_) | Call(_) => {}
                Brackets(_) => {
                    if self.page.was_broken(first + 1) {
                        self.page.block(first + 1, last - 1);
                    } else {
                        self.page.glue(first + 1);
                    }
                    continue;
                }
                Prefixed(prefixes, body) => {
                    self.prefixes(prefixes, self.tokens(extents[*body]), is_alternative[id])
                }
                Chain(operand, links) => {
                    links.iter().for_each(|link| self.link(link));
                    for operand in links.iter().map(|link| link.operand).chain([*operand]) {
                        is_alternative[operand] = matches!(links[0].operator, Operator::Choice);
                    }
                }
                Let(_, body) | Hide(_, body) | Sum(_, body) | OverGates(.., body) => {
                    let start = self.page.first(extents[*body]);
                    let kinds = (&expression.kind, &self.syntax.expressions[*body].kind);
                    self.page.group(first, start - 1, self.page.text(first).len() + 1);
                    self.page
                        .line(start, if matches!(kinds, (Let(..), Let(..))) { 0 } else { STEP });
                    if let Let(bindings, _) = &expression.kind {
                        for (variables, _) in &bindings[1..] {
                            self.page.fill(self.page.first(variables.names[0].span), Rank::Part);
                        }
                    }
                }
            }
            self.page.group(first, last, STEP);
        }
    }

    fn link(&mut self, link: &Link) {
        let (first, last) = self.tokens(link.span);
        self.page.close(first);
        self.page.group(first, last, HEADING_HANG);
        self.page.line(last + 1, 0);
    }

    /// What follows a guard is indented, and so is what follows the first action of an alternative.
    fn prefixes(
        &mut self,
        prefixes: &[(Prefix, Span)],
        body: (usize, usize),
        is_alternative: bool,
    ) {
        let is_guard = |at: usize| matches!(prefixes.get(at), Some((Prefix::Guard(_), _)));
        for (index, (prefix, span)) in prefixes.iter().enumerate() {
            let (first, last) = self.tokens(*span);
            if let Prefix::Action { predicate, .. } = prefix {
                if predicate.is_some() {
                    self.page.hug(self.page.partner(last), Rank::Clause);
                }
                self.page.group(first, last, HEADING_HANG);
            }
            let (next, has_more) = (last + 2, index + 1 < prefixes.len());
            if is_guard(index) && is_guard(index + 1) {
                self.page.fill(next, Rank::Clause);
                continue;
            }
            let indents = is_guard(index) || index == 0 && is_alternative;
            self.page.line(next, if indents { STEP } else { 0 });
            if has_more && (indents || is_guard(index + 1)) {
                self.page.group(next, body.1, STEP);
            }
        }
    }
}
