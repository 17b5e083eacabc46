//! Which terms surely have a value, so that leaving them unevaluated hides no fault.
//!
//! An operation is total if its equations leave out no case, call only total operations, and recurse
//! only on parts of one argument. A successor is not, as it may overflow.

use std::cell::RefCell;

use foldhash::HashMap;

use crate::{
    Arithmetic, Builtin, Equation, OperationId, Pattern, Primitive, Signature, Term, deep,
};

/// Checking that no case is left out can take exponential time, so it gives up after this many rows.
const MAX_ROWS: usize = 100_000;

/// What is left to match of one equation. `None` matches anything.
type Row<'a> = Vec<Option<&'a Pattern>>;

pub struct Totality<'a> {
    signature: &'a Signature,
    verdicts: RefCell<HashMap<OperationId, bool>>,
    minds_overflow: bool,
}

impl<'a> Totality<'a> {
    pub fn new(signature: &'a Signature) -> Self {
        Self { signature, verdicts: RefCell::default(), minds_overflow: true }
    }

    /// As if numerals had no largest value, so that successors and this arithmetic are total.
    pub fn without_overflow(signature: &'a Signature, arithmetic: &Arithmetic) -> Self {
        let is_partial =
            |it| matches!(it, Primitive::Subtract | Primitive::Divide | Primitive::Remainder);
        let is_total = |&id: &OperationId| arithmetic.get(id).is_some_and(|it| !is_partial(it));
        let verdicts = signature.operations.keys().filter(is_total).map(|id| (id, true)).collect();
        Self { signature, verdicts: RefCell::new(verdicts), minds_overflow: false }
    }

    pub fn has_value(&self, term: &Term) -> bool {
        calls(term).all(|(operation, _)| self.is_total(operation))
    }

    pub fn is_total(&self, operation: OperationId) -> bool {
        if let Some(&verdict) = self.verdicts.borrow().get(&operation) {
            return verdict;
        }
        // Operations that call each other find this.
        self.verdicts.borrow_mut().insert(operation, false);
        let verdict = deep(|| self.judge(operation));
        self.verdicts.borrow_mut().insert(operation, verdict);
        verdict
    }

    fn judge(&self, operation: OperationId) -> bool {
        let declared = &self.signature.operations[operation];
        if self.signature.rank(operation).is_some() {
            return !self.minds_overflow
                || self.signature.numeral(declared.result).is_none_or(|n| n.zero == operation);
        }
        if let Some(builtin) = self.signature.builtin(operation) {
            return matches!(
                builtin,
                Builtin::Equal { .. }
                    | Builtin::Arithmetic(
                        Primitive::Compare { .. }
                            | Primitive::Monus
                            | Primitive::Minimum
                            | Primitive::Maximum
                    )
            );
        }
        let equations = self.signature.equations(operation);
        let mut shrinking: Vec<usize> = (0..declared.parameters.len()).collect();
        for equation in equations {
            for (callee, arguments) in equation.evaluated_terms().flat_map(calls) {
                let ends = if callee == operation {
                    shrinking.retain(|&at| is_part(&arguments[at], &equation.patterns[at]));
                    !shrinking.is_empty()
                } else {
                    self.is_total(callee)
                };
                if !ends {
                    return false;
                }
            }
        }
        self.is_exhaustive(equations)
    }

    /// Whether one of these equations applies to any arguments.
    pub fn is_exhaustive(&self, equations: &[Equation]) -> bool {
        let unconditional = equations.iter().filter(|equation| is_unconditional(equation));
        let rows = unconditional.map(|equation| equation.patterns.iter().map(Some).collect());
        self.covers(rows.collect(), &mut { MAX_ROWS })
    }

    /// Whether every tuple of values matches some row.
    fn covers(&self, mut rows: Vec<Row>, allowance: &mut usize) -> bool {
        if rows.is_empty() || rows[0].is_empty() {
            return !rows.is_empty();
        }
        let column: Vec<_> = rows.iter_mut().map(|row| head(row.pop().flatten())).collect();
        let Some(&(tested, _)) = column.iter().flatten().next() else {
            return deep(|| self.covers(rows, allowance));
        };
        let operations = &self.signature.operations;
        self.signature.sorts[operations[tested].result].constructors.iter().all(|&constructor| {
            let matching = rows.iter().zip(&column).filter_map(|(row, head)| {
                let fields = match head {
                    Some((other, _)) if *other != constructor => return None,
                    Some((_, fields)) => fields.iter().map(Some).collect(),
                    None => vec![None; operations[constructor].parameters.len()],
                };
                Some([&row[..], &fields].concat())
            });
            *allowance = allowance.saturating_sub(rows.len());
            *allowance > 0 && deep(|| self.covers(matching.collect(), allowance))
        })
    }
}

fn calls(term: &Term) -> impl Iterator<Item = (OperationId, &[Term])> {
    term.subterms().filter_map(|part| match part {
        Term::Apply(operation, arguments) => Some((*operation, &arguments[..])),
        _ => None,
    })
}

fn head(pattern: Option<&Pattern>) -> Option<(OperationId, &[Pattern])> {
    match pattern? {
        Pattern::Variable(_) => None,
        Pattern::Constructor(constructor, fields) => Some((*constructor, fields)),
    }
}

/// Whether a term is a variable from strictly within a pattern.
fn is_part(term: &Term, pattern: &Pattern) -> bool {
    matches!((term, pattern), (Term::Variable(variable), Pattern::Constructor(_, fields))
        if fields.iter().flat_map(Pattern::variables).any(|inner| inner == *variable))
}

/// Whether an equation applies to all that has the constructors of its left side.
fn is_unconditional(equation: &Equation) -> bool {
    let mut variables: Vec<_> = equation.patterns.iter().flat_map(Pattern::variables).collect();
    variables.sort_unstable();
    equation.premises.is_empty() && variables.windows(2).all(|pair| pair[0] != pair[1])
}
