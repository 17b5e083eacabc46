//! The test that a value is among those that an open input of its sort ranges over.

use cranelift_entity::EntitySet;
use karri_data::{Domains, OperationId, Relation, Signature, SortId, Term};

use super::sorts::{base, wrapped};
use super::{Data, apply, rule, variable};

/// The bounds that sorts of numbers have by definition, and perhaps ranges that narrow them.
pub struct Extent<'a> {
    signature: &'a Signature,
    ranges: Option<&'a Domains>,
    holders: EntitySet<SortId>,
}

impl<'a> Extent<'a> {
    pub fn new(signature: &'a Signature, ranges: Option<&'a Domains>) -> Self {
        let is_ranged =
            |it: &&Domains| signature.sorts.keys().any(|id| it.restriction(id).is_some());
        let mut extent =
            Extent { signature, ranges: ranges.filter(is_ranged), holders: EntitySet::new() };
        extent.holders = signature.holders(|sort| extent.limits(sort).is_some());
        extent
    }

    /// Whether it leaves out some terms of a sort's constructors.
    pub fn bounds(&self, sort: SortId) -> bool {
        self.holders.contains(sort)
    }

    fn limits(&self, sort: SortId) -> Option<(i64, i64)> {
        self.ranges.and_then(|ranges| ranges.restriction(sort)).or(self.signature.bounds(sort))
    }
}

impl Data<'_> {
    /// `None` if every value of the sort is within the extent.
    pub fn within(&mut self, extent: &Extent, sort: SortId, value: &Term) -> Option<Term> {
        let limits = extent.limits(base(self.source, sort));
        if let Some(limits) = limits.filter(|_| self.target.numeral(sort).is_some()) {
            return Some(self.between(sort, value, limits));
        }
        let name = if extent.ranges.is_some() { "In_Range" } else { "In_Bounds" };
        let test = extent.bounds(sort).then(|| {
            self.make(name, &[sort], self.boolean, |this, _| {
                let constructors = this.target.sorts[sort].constructors.clone().into_iter();
                let case = |id| {
                    let test = karri_data::deep(|| this.fields_within(extent, id, limits));
                    rule([this.generic(id).0], test.unwrap_or_else(|| this.truth(true)))
                };
                constructors.map(case).collect()
            })
        })?;
        Some(apply(test, [value.clone()]))
    }

    /// `limits` are those of the constructor's sort, if that holds integers or characters.
    fn fields_within(
        &mut self,
        extent: &Extent,
        constructor: OperationId,
        limits: Option<(i64, i64)>,
    ) -> Option<Term> {
        let declared = self.target.operations[constructor].clone();
        let Some((low, high)) = limits else {
            let fields = declared.parameters.into_iter().enumerate();
            let tests = fields.filter_map(|(at, sort)| self.within(extent, sort, &variable(at)));
            let tests = tests.collect();
            return self.conjunction(tests);
        };
        let limits = match self.source.scalar(base(self.source, declared.result)) {
            _ if self.target.rank(constructor) == Some(1) => (!high, !low),
            Some(scalar) if !self.library.signed.contains(&declared.result) => {
                (low - scalar.low, high - scalar.low)
            }
            _ => (low, high),
        };
        Some(self.between(wrapped(&self.target, declared.result), &variable(0), limits))
    }

    fn between(&mut self, numeral: SortId, value: &Term, (low, high): (i64, i64)) -> Term {
        let ends =
            [(Relation::GreaterOrEqual, low, low > 0), (Relation::LessOrEqual, high, high >= 0)];
        let tests = ends.into_iter().filter(|end| end.2).map(|(relation, end, _)| {
            let end = self.literal(numeral, end as u64);
            self.compare(numeral, value.clone(), relation, end)
        });
        let tests = tests.collect();
        self.conjunction(tests).unwrap_or_else(|| self.truth(false))
    }
}
