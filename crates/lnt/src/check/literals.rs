//! Literals and lists between braces: the types that each can have, and its term.

use karri_data::{SortId, Style, Term, Value};
use karri_source::{Diagnostic, Span};
use karri_types::{Function, Order, Shape};

use super::readings::{Form, Leaf, Reading, TreeId, UNLIKELY, plain};
use super::types::List;
use super::{Checker, Outcome, refuse};
use crate::syntax::{Expression, ExpressionId};

impl Checker<'_> {
    pub(super) fn find_literal_sorts(&mut self) {
        let has_literals = |sort| {
            self.predefined.all().contains(&sort) || self.out.types.signature.scalar(sort).is_some()
        };
        let is_kept = |&sort: &SortId| has_literals(self.base_of(sort).unwrap_or(sort));
        self.literal_sorts = self.named_sorts.iter().copied().filter(is_kept).collect();
        for (&sort, list) in &self.lists {
            self.lists_of.entry(list.item).or_default().push(sort);
        }
    }

    pub(super) fn literal_readings(&self, literal: &Expression) -> Vec<Reading> {
        let predefined = self.predefined;
        let cost_of = |sort: SortId| {
            let (style, is_range) = (
                self.out.types.signature.scalar(sort).map(|it| it.style),
                !predefined.all().contains(&sort),
            );
            match (literal, style) {
                (Expression::Whole(_, false), _) if sort == predefined.natural => Some(0),
                (Expression::Whole(..), _) if sort == predefined.real => Some(UNLIKELY),
                (Expression::Whole(..), Some(Style::Signed))
                | (Expression::Whole(_, false), Some(Style::Unsigned))
                | (Expression::Character(_), Some(Style::Character)) => {
                    Some(1 + u32::from(is_range))
                }
                (Expression::Real(_), _) => (sort == predefined.real).then_some(0),
                (Expression::Text(_), _) => (sort == predefined.string).then_some(0),
                _ => None,
            }
        };
        let own = self.literal_sorts.iter().filter_map(|&sort| match *self.out.types.shape(sort) {
            Shape::Subtype { base, .. } => Some(plain(sort, 3 + cost_of(base)?)),
            _ => Some(plain(sort, cost_of(sort)?)),
        });
        match literal {
            Expression::Whole(number, false) => {
                own.chain(self.constants_named(&number.to_string(), 2)).collect()
            }
            _ => own.collect(),
        }
    }

    pub(super) fn list(&mut self, items: Vec<TreeId>, span: Span) -> Outcome<TreeId> {
        if items.is_empty() && !self.lists.is_empty() {
            let readings = |this: &Self| this.lists.keys().map(|&sort| plain(sort, 0)).collect();
            return Ok(self.add_leaf(Form::List(items), span, Leaf::EmptyList, readings));
        }
        let reading = |&sort: &SortId| {
            let item = self.lists[&sort].item;
            let add =
                |cost: u32, &id| Some(cost.saturating_add(self.body.trees[id].reading(item)?.cost));
            Some(plain(sort, items.iter().try_fold(0, add)?))
        };
        let typed =
            items.iter().map(|&id| &self.body.trees[id].readings).filter(|it| !it.is_empty());
        let readings: Vec<_> =
            match typed.min_by_key(|it| it.len()).filter(|it| it.len() < self.lists.len()) {
                Some(narrowest) => narrowest
                    .iter()
                    .filter_map(|it| self.lists_of.get(&it.sort))
                    .flatten()
                    .filter_map(reading)
                    .collect(),
                None => self.lists.keys().filter_map(reading).collect(),
            };
        if readings.is_empty() {
            let error =
                Diagnostic::error("no list or set type has all these elements").at(span, "");
            return refuse(error.help("declare one, as in `type L is list of Nat end type`"));
        }
        let is_open = items.iter().any(|&item| self.body.trees[item].is_open);
        Ok(self.add_tree(Form::List(items), span, readings, is_open))
    }

    pub(super) fn literal(&mut self, id: ExpressionId, sort: SortId) -> Term {
        let (&(ref literal, span), types) = (&self.syntax.expressions[id], &self.out.types);
        if let Shape::Subtype { base, .. } = *types.shape(sort) {
            let (inner, site) = (self.literal(id, base), self.site(span));
            return self.out.types.apply(Function::Convert(base), sort, vec![inner], site);
        }
        let (low, high) = types.reach(sort);
        let whole = |number: i128| {
            Value::whole(
                &types.signature,
                sort,
                i64::try_from(number).ok().filter(|it| (low..=high).contains(it))?,
            )
        };
        let value = match *literal {
            Expression::Whole(number, _) if sort == self.predefined.real => {
                Value::real(&types.signature, sort, number as f64)
            }
            Expression::Whole(number, _) => whole(number),
            Expression::Character(code) => whole(code.into()),
            Expression::Real(number) => Value::real(&types.signature, sort, number),
            Expression::Text(ref bytes) => Value::string(&types.signature, sort, bytes),
            _ => None,
        };
        value.map(|value| Term::Value(value, sort)).unwrap_or_else(|| {
            let message = format!(
                "this is outside `{}`, whose values are {low} to {high}",
                self.sort_name(sort)
            );
            let help = match sort {
                _ if sort == self.predefined.natural => {
                    "widen it with a pragma such as `!nat_bits 16`"
                }
                _ if sort == self.predefined.integer => {
                    "widen it with a pragma such as `!int_bits 16`"
                }
                _ => "widen the range",
            };
            self.report(
                Diagnostic::warning(&message).at(span, "a run stops if it gets here").help(help),
            );
            self.out.types.raise(message, span, Vec::new(), sort)
        })
    }

    pub(super) fn list_term(&mut self, items: &[TreeId], sort: SortId) -> Outcome<Term> {
        let List { item, nil, cons, order } = self.lists[&sort];
        let items = items.iter().map(|&tree| self.term(tree, item)).collect::<Outcome<Vec<_>>>()?;
        let types = &mut self.out.types;
        let empty = Term::apply(&types.signature, nil, Vec::new());
        Ok(items.into_iter().rfold(empty, |rest, item| match order {
            Order::AsBuilt => Term::apply(&types.signature, cons, vec![item, rest]),
            _ => types.apply(Function::Insert, sort, vec![item, rest], Span::default()),
        }))
    }
}
