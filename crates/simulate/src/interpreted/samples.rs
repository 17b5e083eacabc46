//! A few values of a sort that has too many to list: the smallest, and those near the constants of
//! the predicate, which often bound it.

use foldhash::HashMap;
use karri_data::{Constraint, Notation, Reader, SortId, Term, Value};
use karri_lts::{Budget, Relabel};
use karri_process::Tuples;

use super::Interpreted;
use super::values::nth;
use crate::moves::distinct;

const LITERALS: [&str; 9] = ["0.0", "1.0", "-1.0", "0.5", "'a'", "'b'", "\"\"", "\"a\"", "\"ab\""];
/// How many numbers are taken on each side of a constant.
const NEAR: i64 = 8;
const MAX_CONSTANTS: usize = 32;
/// Terms grow deeper until there are this many.
const ENOUGH: usize = 24;
const MAX_DEPTH: usize = 32;
/// How many terms a constructor adds at each depth, and how many values each field then takes.
const PER_CONSTRUCTOR: u64 = 27;
const PER_FIELD: usize = 3;

struct Sampler<'a, Function> {
    model: &'a Interpreted<Function>,
    reader: Reader<'a>,
    /// Each is tried in every sort.
    texts: Vec<String>,
    known: HashMap<(SortId, usize), Vec<Value>>,
    budget: &'a Budget,
}

impl<Function: Relabel> Interpreted<Function> {
    /// A column of values for each sort. It has those of `offers` that are of the sort.
    pub(super) fn samples(
        &self,
        sorts: &[SortId],
        constraint: &Constraint,
        offers: &[&str],
        budget: &Budget,
    ) -> Vec<Tuples> {
        let (signature, domains) = (self.signature(), self.interpreter().domains());
        let sides = constraint.conditions().flat_map(|it| [&it.left, &it.right]);
        let closed = sides.flat_map(Term::subterms).filter(|it| it.variables().next().is_none());
        let mut rewriter = self.interpreter().rewriter(budget);
        let constants = closed.take(MAX_CONSTANTS).filter_map(|term| {
            Some(rewriter.evaluate(term, &|_| unreachable!("it is closed")).ok()?.text(signature))
        });
        let words = offers.iter().flat_map(|offer| offer.split(['(', ')', '{', '}', ',']));
        let given = offers.iter().copied().chain(words).map(|text| text.trim().to_string());
        let hints: Vec<_> = given.chain(constants).collect();

        let lows = signature.sorts.keys().filter_map(|sort| domains.restriction(sort));
        let centres = [0].into_iter().chain(lows.map(|it| it.0).filter(|&low| low > 0));
        let centres =
            distinct(centres.chain(hints.iter().filter_map(|it| it.parse().ok())).collect());
        let offsets = (0..=NEAR).flat_map(|offset| [offset, -offset]);
        let numbers = centres.iter().flat_map(|it| offsets.clone().map(|by| it.saturating_add(by)));
        let numbers = numbers.flat_map(|number| [number.to_string(), format!("{number:+}")]);
        let texts = distinct(numbers.chain(LITERALS.map(String::from)).chain(hints).collect());

        let (reader, known) = (Reader::new(signature), HashMap::default());
        let mut sampler = Sampler { model: self, reader, texts, known, budget };
        let column = |&sort: &SortId| {
            domains.small(signature, &[sort]).unwrap_or_else(|| {
                let enough = (1..MAX_DEPTH).find(|&it| sampler.values(sort, it).len() >= ENOUGH);
                let mut values = sampler.values(sort, enough.unwrap_or(MAX_DEPTH));
                values.extend(sampler.written(sort));
                distinct(values).into_iter().map(|value| vec![value]).collect()
            })
        };
        sorts.iter().map(column).collect()
    }
}

impl<Function: Relabel> Sampler<'_, Function> {
    fn written(&self, sort: SortId) -> Vec<Value> {
        let values = self.texts.iter().filter_map(|text| self.reader.read(sort, text));
        distinct(values.filter(|value| self.model.admits(sort, value, self.budget)).collect())
    }

    /// Some of those whose constructors nest no deeper, the shallowest first.
    fn values(&mut self, sort: SortId, depth: usize) -> Vec<Value> {
        let signature = self.model.signature();
        let declared = &signature.sorts[sort];
        let is_literal = signature.numeral(sort).is_some()
            || !matches!(
                declared.notation,
                Notation::Terms | Notation::Braces | Notation::Transparent
            );
        let key = (sort, if is_literal { 0 } else { depth });
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        let mut values = Vec::new();
        if is_literal {
            values = self.written(sort);
        } else if let Some(below) = depth.checked_sub(1) {
            values = self.values(sort, below);
            for &constructor in &declared.constructors {
                let column = |&field: &SortId| -> Tuples {
                    let few = self.values(field, below).into_iter().take(PER_FIELD.max(below));
                    few.map(|value| vec![value]).collect()
                };
                let columns: Vec<_> =
                    signature.operations[constructor].parameters.iter().map(column).collect();
                let count =
                    columns.iter().fold(1, |all, it| PER_CONSTRUCTOR.min(all * it.len() as u64));
                let built = (0..count)
                    .filter_map(|it| Value::construct(signature, constructor, nth(&columns, it)));
                values.extend(built.filter(|value| self.model.admits(sort, value, self.budget)));
            }
        }
        self.known.entry(key).or_insert(distinct(values)).clone()
    }
}
