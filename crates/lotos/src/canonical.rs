//! Keeps enumeration from inventing values that no term has.
//!
//! An open input is enumerated constructor by constructor, which for the built-in `Set` would give
//! unsorted lists with repeats. So each sort that holds a constructor with a normaliser gets an
//! invariant: normalising changes no part of the value.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use foldhash::HashMap;
use karri_data::{
    Condition, Definition, Equation, Notation, Operation, OperationId, Pattern, Signature, Sort,
    SortId, Term, Value, VariableId,
};

/// `normalisers` pairs each constructor that is not free with the operation that builds it.
pub(crate) fn add_invariants(
    signature: &mut Signature,
    normalisers: &[(OperationId, OperationId)],
) {
    let Some(&(first, _)) = normalisers.first() else { return };
    let span = signature.operations[first].span;
    let built = normalisers.iter().map(|(cell, _)| signature.operations[*cell].result);
    let sorts = sorts_holding(signature, built.collect());
    let (name, notation) = ("<verdict>".to_owned(), Notation::Terms);
    let verdict = signature.sorts.push(Sort { name, span, constructors: Vec::new(), notation });
    let [yes, no] = [(0, "Yes"), (1, "No")].map(|(rank, name)| {
        let id = declare(signature, name, Vec::new(), verdict);
        signature.operations[id].definition = Definition::Constructor(rank);
        signature.sorts[verdict].constructors.push(id);
        Term::Value(Value::Constant(id), verdict)
    });
    let tests: HashMap<_, _> = sorts
        .iter()
        .map(|sort| (sort, declare(signature, "IsCanonical", vec![sort], verdict)))
        .collect();
    let is_canonical = |index: usize, sort: SortId| {
        let left = Term::Apply(*tests.get(&sort)?, vec![variable(index)]);
        Some(Condition { left, right: yes.clone(), sort: verdict })
    };
    let equation = |variables, pattern, premises, result: &Term| Equation {
        variables,
        patterns: vec![pattern],
        premises,
        result: result.clone(),
        span,
    };
    let pattern = |index| Pattern::Variable(VariableId::new(index));
    let normalisers: HashMap<_, _> = normalisers.iter().copied().collect();
    for sort in sorts.iter() {
        let accepting = signature.sorts[sort].constructors.iter().map(|&constructor| {
            let fields = &signature.operations[constructor].parameters;
            let built = |head| Term::Apply(head, (0..fields.len()).map(variable).collect());
            let is_unchanged = normalisers.get(&constructor).map(|&normaliser| Condition {
                left: built(normaliser),
                right: built(constructor),
                sort,
            });
            let inner = fields.iter().enumerate().filter_map(|(at, sort)| is_canonical(at, *sort));
            let left = Pattern::Constructor(constructor, (0..fields.len()).map(pattern).collect());
            equation(fields.clone(), left, inner.chain(is_unchanged).collect(), &yes)
        });
        let refusing = equation(vec![sort], pattern(0), Vec::new(), &no);
        let equations = accepting.chain([refusing]).collect();
        signature.operations[tests[&sort]].definition = Definition::Equations(equations);
        signature.invariants[sort] = is_canonical(0, sort);
    }
}

/// These sorts, and those whose values may hold one of theirs.
fn sorts_holding(signature: &Signature, mut pending: Vec<SortId>) -> EntitySet<SortId> {
    let mut holders = SecondaryMap::<SortId, Vec<SortId>>::new();
    for (id, sort) in &signature.sorts {
        let fields = sort.constructors.iter().flat_map(|c| &signature.operations[*c].parameters);
        fields.for_each(|field| holders[*field].push(id));
    }
    let mut found = EntitySet::new();
    while let Some(sort) = pending.pop() {
        if found.insert(sort) {
            pending.extend(&holders[sort]);
        }
    }
    found
}

fn variable(index: usize) -> Term {
    Term::Variable(VariableId::new(index))
}

fn declare(
    signature: &mut Signature,
    name: &str,
    parameters: Vec<SortId>,
    result: SortId,
) -> OperationId {
    let (span, definition) = (signature.sorts[result].span, Definition::Equations(Vec::new()));
    signature.operations.push(Operation {
        name: name.to_owned(),
        span,
        infix: false,
        parameters,
        result,
        definition,
    })
}
