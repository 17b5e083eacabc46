//! The shapes that a sort can have, and the constructors that each gives it.

use karri_data::{
    Condition, Notation, OperationId, Scalar, Signature, Sort, SortId, Term, VariableId,
};
use karri_source::Span;

use crate::{Function, Types};

/// No bound of a sort of numbers is further from zero, so a word holds any sum of a few values.
pub const MAX_BOUND: i64 = (1 << 60) - 1;

#[derive(Clone, Debug)]
pub enum Shape {
    /// An enumeration, a record or a union.
    Constructors(Vec<Field>),
    /// The natural numbers, or a [`Scalar`].
    Whole,
    Real,
    List {
        item: SortId,
        order: Order,
    },
    /// Its indices start at `first`.
    Array {
        item: SortId,
        first: u64,
        length: u64,
    },
    /// The values of `base` of which `test` is true.
    Subtype {
        base: SortId,
        test: OperationId,
    },
}

impl Default for Shape {
    fn default() -> Self {
        Shape::Constructors(Vec::new())
    }
}

impl Shape {
    pub(crate) fn is_distinct_list(&self) -> bool {
        matches!(self, Shape::List { order: Order::Distinct, .. })
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    AsBuilt,
    Ascending,
    /// Ascending, and no item twice.
    Set,
    /// No item twice, and the latest first. Lists with the same items are [`Function::Equal`].
    Distinct,
}

/// A named field, which several constructors may have.
#[derive(Clone, Debug)]
pub struct Field {
    pub name: String,
    pub sort: SortId,
    /// Each constructor that has it, with its position there.
    pub places: Vec<(OperationId, usize)>,
}

impl Types {
    /// A signature with only truth values and natural numbers, under these names.
    pub fn new(boolean: &str, natural: &str) -> Types {
        let (mut signature, span) = (Signature::default(), Span::default());
        let boolean = signature.add_sort(boolean, span);
        let truths = ["false", "true"]
            .map(|name| signature.add_constructor(boolean, name, span, Vec::new()));
        let natural = Types::add_naturals(&mut signature, natural);
        Types::over(signature, truths, natural)
    }

    /// Adds a numeral sort.
    pub fn add_naturals(signature: &mut Signature, name: &str) -> SortId {
        let span = Span::default();
        let natural = signature.add_sort(name, span);
        signature.add_constructor(natural, "0", span, Vec::new());
        signature.add_constructor(natural, "Succ", span, vec![natural]);
        natural
    }

    /// Names a field of a constructor. The error is the sort that another constructor gives that name.
    pub fn name_field(
        &mut self,
        constructor: OperationId,
        position: usize,
        name: &str,
    ) -> Result<(), SortId> {
        let operation = &self.signature.operations[constructor];
        let (sort, place) = (operation.parameters[position], (constructor, position));
        let Shape::Constructors(fields) = &mut self.shapes[operation.result] else { return Ok(()) };
        match fields.iter_mut().find(|field| field.name.eq_ignore_ascii_case(name)) {
            Some(field) if field.sort != sort => return Err(field.sort),
            Some(field) => field.places.push(place),
            None => fields.push(Field { name: name.to_owned(), sort, places: vec![place] }),
        }
        Ok(())
    }

    /// The natural numbers have these bounds, in arithmetic and in enumeration.
    pub fn bound_naturals(&mut self, low: i64, high: i64) {
        self.signature.numeral_bounds[self.natural] = Some((low, high));
    }

    /// Arithmetic on a sort wraps round at these bounds. Those of a scalar are its own.
    pub fn wrap(&mut self, sort: SortId, low: i64, high: i64) {
        self.wrapping.insert(sort, (low, high));
        self.signature.has_loose_numbers |= self.signature.bounds(sort) != Some((low, high));
    }

    pub fn make_scalar(&mut self, sort: SortId, scalar: Scalar) {
        self.make_record(sort, Shape::Whole, Notation::Scalar(scalar), vec![self.natural]);
    }

    pub fn make_real(&mut self, sort: SortId) {
        self.make_record(sort, Shape::Real, Notation::Real, vec![self.natural; 2]);
    }

    /// `length` is at least 1.
    pub fn make_array(&mut self, sort: SortId, item: SortId, first: u64, length: u64) {
        let shape = Shape::Array { item, first, length };
        self.make_record(sort, shape, Notation::Terms, vec![item; length as usize]);
    }

    pub fn make_subtype(&mut self, sort: SortId, base: SortId, test: OperationId) {
        self.make_record(sort, Shape::Subtype { base, test }, Notation::Transparent, vec![base]);
    }

    /// Its constructors are `nil`, then `cons`.
    pub fn make_list(&mut self, sort: SortId, item: SortId, order: Order, notation: Notation) {
        let span = self.signature.sorts[sort].span;
        self.signature.add_constructor(sort, "nil", span, Vec::new());
        self.signature.add_constructor(sort, "cons", span, vec![item, sort]);
        self.signature.sorts[sort].notation = notation;
        self.adopt(sort, Shape::List { item, order });
    }

    fn make_record(&mut self, sort: SortId, shape: Shape, notation: Notation, fields: Vec<SortId>) {
        let Sort { name, span, .. } = self.signature.sorts[sort].clone();
        self.signature.add_constructor(sort, &name, span, fields);
        self.signature.sorts[sort].notation = notation;
        self.shapes[sort] = shape;
    }

    /// Gives a shape to a sort that already has that shape's constructors. The caller sees to its
    /// invariant: a cell is a value where [`Function::Insert`] would build the same.
    pub fn adopt(&mut self, sort: SortId, shape: Shape) {
        self.has_distinct_lists |= shape.is_distinct_list();
        self.shapes[sort] = shape;
    }

    pub fn shape(&self, sort: SortId) -> &Shape {
        &self.shapes[sort]
    }

    pub fn fields(&self, sort: SortId) -> &[Field] {
        match &self.shapes[sort] {
            Shape::Constructors(fields) => fields,
            _ => &[],
        }
    }

    pub fn constructor(&self, sort: SortId, rank: usize) -> OperationId {
        self.signature.sorts[sort].constructors[rank]
    }

    pub fn name(&self, sort: SortId) -> &str {
        &self.signature.sorts[sort].name
    }

    /// The signature, in which enumeration keeps to ordered lists and to the values of subtypes.
    pub fn finish(mut self) -> Signature {
        let [head, rest] = [0, 1].map(|index| Term::Variable(VariableId::from_u32(index)));
        let mut demands = Vec::new();
        for sort in self.signature.sorts.keys() {
            match self.shapes[sort] {
                Shape::List { order: Order::Ascending | Order::Set | Order::Distinct, .. } => {
                    let (cons, fields) =
                        (self.constructor(sort, 1), vec![head.clone(), rest.clone()]);
                    let left = self.apply(Function::Insert, sort, fields.clone(), Span::default());
                    demands
                        .push((cons, Condition { left, right: Term::Apply(cons, fields), sort }));
                }
                Shape::Subtype { test, .. } => {
                    let passes = self.holds(Term::Apply(test, vec![head.clone()]));
                    demands.push((self.constructor(sort, 0), passes));
                }
                _ => {}
            }
        }
        self.signature.add_invariants(&demands);
        self.signature
    }
}
