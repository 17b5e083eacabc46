//! Which operations are the usual ones on lists, judged by their equations and never by their names.
//!
//! Each list operation is a few laws with constructors on the left. An operation obeys a law if
//! the equation that applies to the left side, whatever its variables hold, gives the right side.

use foldhash::HashMap;
use karri_lts::Budget;

use crate::{
    Arithmetic, Numeral, OperationId, Pattern, Primitive, Rewriter, Signature, Term, Value,
    VariableId,
};

/// Enough to compute a constant such as `1`.
const CONSTANT_STEPS: u64 = 100;

/// The numbers are positions among the arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ListOperation {
    Length,
    /// Adds an item at the far end.
    Append {
        list: usize,
        item: usize,
    },
    /// The items of the first argument, then those of the second.
    Concatenate,
    /// Counts from 0. Proven only where the index is below the length.
    Nth {
        list: usize,
        index: usize,
    },
    /// Removes items at the near end. Proven only where the count is at most the length.
    Drop {
        list: usize,
        count: usize,
    },
}

/// The operations of a signature that are proven to be list operations.
#[derive(Clone, Debug, Default)]
pub struct ListOperations {
    recognised: HashMap<OperationId, ListOperation>,
}

impl ListOperations {
    pub fn recognise(signature: &Signature) -> ListOperations {
        let (mut arithmetic, budget) = (Arithmetic::default(), Budget::default());
        let recognised = signature.operations.keys().filter_map(|operation| {
            let laws = Laws { signature, budget: &budget, operation };
            let found = match signature.operations[operation].parameters.len() {
                1 => laws.length(&mut arithmetic),
                2 => laws.binary(0, 1).or_else(|| laws.binary(1, 0)),
                _ => None,
            };
            Some((operation, found?))
        });
        ListOperations { recognised: recognised.collect() }
    }

    pub fn get(&self, operation: OperationId) -> Option<ListOperation> {
        self.recognised.get(&operation).copied()
    }
}

struct Laws<'a> {
    signature: &'a Signature,
    budget: &'a Budget,
    operation: OperationId,
}

fn variables() -> [Term; 3] {
    [0, 1, 2].map(|index| Term::Variable(VariableId::from_u32(index)))
}

fn apply<const ARITY: usize>(operation: OperationId, arguments: [&Term; ARITY]) -> Term {
    Term::Apply(operation, arguments.into_iter().cloned().collect())
}

impl Laws<'_> {
    fn length(&self, arithmetic: &mut Arithmetic) -> Option<ListOperation> {
        let declaration = &self.signature.operations[self.operation];
        let list = self.signature.list(declaration.parameters[0])?;
        let Numeral { zero, successor } = self.signature.numeral(declaration.result)?;
        let [head, rest, _] = variables();
        let (shorter, one) = (apply(self.operation, [&rest]), Value::Number(1));
        let Term::Apply(outer, terms) = self.step(&[apply(list.cons, [&head, &rest])])? else {
            return None;
        };
        let counts = match &terms[..] {
            [inner] => outer == successor && *inner == shorter,
            [Term::Value(value, _), inner] | [inner, Term::Value(value, _)] => {
                *value == one
                    && *inner == shorter
                    && arithmetic.settle(self.signature, outer) == Some(Primitive::Add)
            }
            _ => false,
        };
        (counts && self.obeys(&[apply(list.nil, [])], &apply(zero, [])))
            .then_some(ListOperation::Length)
    }

    /// Tries the argument at position `list` as the list that the equations walk down.
    fn binary(&self, list: usize, other: usize) -> Option<ListOperation> {
        let declaration = &self.signature.operations[self.operation];
        let (list_sort, other_sort) = (declaration.parameters[list], declaration.parameters[other]);
        let shape = self.signature.list(list_sort)?;
        let ordered = |items: &Term, second: &Term| {
            let mut arguments = vec![items.clone(), second.clone()];
            arguments.swap(0, list);
            arguments
        };
        let law = |items, second, result: &Term| self.obeys(&ordered(items, second), result);
        let [head, rest, x] = variables();
        let (nil, cons) = (apply(shape.nil, []), apply(shape.cons, [&head, &rest]));
        let recursion = Term::Apply(self.operation, ordered(&rest, &x));

        if declaration.result == list_sort
            && law(&cons, &x, &apply(shape.cons, [&head, &recursion]))
        {
            if other_sort == shape.item && law(&nil, &x, &apply(shape.cons, [&x, &nil])) {
                return Some(ListOperation::Append { list, item: other });
            }
            return (list == 0 && law(&nil, &x, &x)).then_some(ListOperation::Concatenate);
        }
        let Numeral { zero, successor } = self.signature.numeral(other_sort)?;
        let (zero, next) = (apply(zero, []), apply(successor, [&x]));
        if !law(&cons, &next, &recursion) {
            None
        } else if law(&cons, &zero, &head) {
            Some(ListOperation::Nth { list, index: other })
        } else {
            (law(&cons, &zero, &cons) && law(&nil, &zero, &nil))
                .then_some(ListOperation::Drop { list, count: other })
        }
    }

    fn obeys(&self, arguments: &[Term], result: &Term) -> bool {
        self.step(arguments).is_some_and(|found| found == self.fold(result))
    }

    /// The right side that surely applies to arguments made of constructors and variables.
    fn step(&self, arguments: &[Term]) -> Option<Term> {
        for equation in self.signature.equations(self.operation) {
            let mut bindings = vec![None; equation.variables.len()];
            match match_all(&equation.patterns, arguments, &mut bindings) {
                Match::Never => {}
                Match::Always if equation.premises.is_empty() => {
                    let mut bound = |variable: VariableId| {
                        let binding = bindings[variable.as_u32() as usize];
                        binding.expect("a left side binds each variable in use").clone()
                    };
                    return Some(self.fold(&equation.result.substitute(&mut bound)));
                }
                _ => break,
            }
        }
        None
    }

    /// Computes the parts without variables, so that `1` and `Succ (0)` compare equal.
    fn fold(&self, term: &Term) -> Term {
        let Term::Apply(operation, terms) = term else { return term.clone() };
        let terms: Vec<_> = crate::deep(|| terms.iter().map(|term| self.fold(term)).collect());
        let values: Option<_> = terms.iter().map(|term| term.value().cloned()).collect();
        let mut rewriter = Rewriter::new(self.signature, self.budget);
        rewriter.refuel(CONSTANT_STEPS);
        match values.and_then(|values| rewriter.call(*operation, values).ok()) {
            Some(value) => Term::Value(value, self.signature.operations[*operation].result),
            None => Term::Apply(*operation, terms),
        }
    }
}

/// For which values of the terms' variables some patterns match.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Match {
    Never,
    Maybe,
    Always,
}

fn match_all<'a>(
    patterns: &[Pattern],
    terms: &'a [Term],
    bindings: &mut [Option<&'a Term>],
) -> Match {
    let matches = patterns.iter().zip(terms).map(|(pattern, term)| match (pattern, term) {
        (Pattern::Variable(variable), _) => {
            match bindings[variable.as_u32() as usize].replace(term) {
                Some(_) => Match::Maybe,
                None => Match::Always,
            }
        }
        (Pattern::Constructor(expected, _), Term::Apply(found, _)) if expected != found => {
            Match::Never
        }
        (Pattern::Constructor(_, patterns), Term::Apply(_, terms)) => {
            match_all(patterns, terms, bindings)
        }
        _ => Match::Maybe,
    });
    matches.min().unwrap_or(Match::Always)
}
