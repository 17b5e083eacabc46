//! Keeps enumeration from inventing sets that `Insert` would never build.
//!
//! An open input is enumerated constructor by constructor, which for the built-in `Set` would give
//! unsorted lists with repeats. So wherever a predicate or a `choice` can enumerate a sort that holds
//! sets, a generated test is added. An input without a predicate has no bound, and needs none.

use cranelift_entity::{EntityRef, EntitySet, SecondaryMap};
use foldhash::HashMap;
use karri_data::{
    Condition, Definition, Equation, Notation, Operation, OperationId, Pattern, Signature, Sort,
    SortId, Term, Value, VariableId,
};
use karri_process::{Behaviour, Node, Offer, Program};
use karri_source::Span;

/// Adds the tests. `normalisers` pairs each set constructor with the operation that builds it.
pub(crate) fn restrict_inputs(program: &mut Program, normalisers: &[(OperationId, OperationId)]) {
    let Some(&(cell, _)) = normalisers.first() else { return };
    let span = program.signature.operations[cell].span;
    let tests = Tests::define(&mut program.signature, normalisers, span);
    for id in program.behaviours.keys() {
        let tested = |variable: VariableId| {
            let sort = program.variables[variable].sort;
            tests.by_sort.contains_key(&sort).then_some((variable, sort))
        };
        let span = program.behaviours[id].span;
        let next = program.behaviours.next_key();
        match &mut program.behaviours[id].behaviour {
            Behaviour::Action(action) if action.predicate.is_some() => {
                let received = action.offers.iter().filter_map(|offer| match offer {
                    Offer::Receive(variable) => tested(*variable),
                    Offer::Send(..) => None,
                });
                let received: Vec<_> = received.collect();
                if !received.is_empty() {
                    let predicate = action.predicate.take();
                    action.predicate =
                        Some(tests.all(&mut program.signature, &received, predicate));
                }
            }
            Behaviour::Sum { variables, body } => {
                let chosen: Vec<_> = variables.iter().copied().filter_map(tested).collect();
                if !chosen.is_empty() {
                    let condition = tests.all(&mut program.signature, &chosen, None);
                    let behaviour =
                        Behaviour::Guard { condition, body: std::mem::replace(body, next) };
                    program.behaviours.push(Node { behaviour, span });
                }
            }
            _ => {}
        }
    }
}

struct Tests {
    verdict: SortId,
    /// The constructors of `verdict`.
    yes: Term,
    no: Term,
    /// Whether a value is canonical, for each sort that holds sets.
    by_sort: HashMap<SortId, OperationId>,
    span: Span,
}

fn variable(index: usize) -> Term {
    Term::Variable(VariableId::new(index))
}

fn patterns(indices: impl Iterator<Item = usize>) -> Vec<Pattern> {
    indices.map(|index| Pattern::Variable(VariableId::new(index))).collect()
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

impl Tests {
    fn define(
        signature: &mut Signature,
        normalisers: &[(OperationId, OperationId)],
        span: Span,
    ) -> Tests {
        let mut holders = SecondaryMap::<SortId, Vec<SortId>>::new();
        for (id, sort) in &signature.sorts {
            let fields =
                sort.constructors.iter().flat_map(|c| &signature.operations[*c].parameters);
            fields.for_each(|field| holders[*field].push(id));
        }
        let mut pending: Vec<_> =
            normalisers.iter().map(|(cell, _)| signature.operations[*cell].result).collect();
        let mut with_sets = EntitySet::new();
        while let Some(sort) = pending.pop() {
            if with_sets.insert(sort) {
                pending.extend(&holders[sort]);
            }
        }
        let name = "Set_Verdict".to_owned();
        let verdict = signature.sorts.push(Sort {
            name,
            span,
            constructors: Vec::new(),
            notation: Notation::Terms,
        });
        let [yes, no] = [(0, "Set_Yes"), (1, "Set_No")].map(|(rank, name)| {
            let id = declare(signature, name, Vec::new(), verdict);
            signature.operations[id].definition = Definition::Constructor(rank);
            signature.sorts[verdict].constructors.push(id);
            Term::Value(Value::Constant(id), verdict)
        });
        let by_sort = with_sets
            .iter()
            .map(|sort| (sort, declare(signature, "Set_IsCanonical", vec![sort], verdict)));
        let tests = Tests { verdict, yes, no, by_sort: by_sort.collect(), span };
        let normalisers: HashMap<_, _> = normalisers.iter().copied().collect();
        for sort in with_sets.iter() {
            let equations = signature.sorts[sort].constructors.iter().map(|&constructor| {
                let fields = &signature.operations[constructor].parameters;
                let built =
                    |operation| Term::Apply(operation, (0..fields.len()).map(variable).collect());
                let mut equation = tests.accepting(
                    fields.clone(),
                    vec![Pattern::Constructor(constructor, patterns(0..fields.len()))],
                );
                if let Some(&normaliser) = normalisers.get(&constructor) {
                    equation.premises.push(Condition {
                        left: built(normaliser),
                        right: built(constructor),
                        sort,
                    });
                }
                equation
            });
            let equations = equations.chain([tests.refusing(vec![sort])]).collect();
            signature.operations[tests.by_sort[&sort]].definition =
                Definition::Equations(equations);
        }
        tests
    }

    fn holds(&self, test: OperationId, arguments: Vec<Term>) -> Condition {
        Condition {
            left: Term::Apply(test, arguments),
            right: self.yes.clone(),
            sort: self.verdict,
        }
    }

    /// An equation that says yes if all its variables are canonical.
    fn accepting(&self, variables: Vec<SortId>, patterns: Vec<Pattern>) -> Equation {
        let premises = variables.iter().enumerate().filter_map(|(index, sort)| {
            Some(self.holds(*self.by_sort.get(sort)?, vec![variable(index)]))
        });
        Equation {
            premises: premises.collect(),
            variables,
            patterns,
            result: self.yes.clone(),
            span: self.span,
        }
    }

    fn refusing(&self, variables: Vec<SortId>) -> Equation {
        let patterns = patterns(0..variables.len());
        Equation {
            variables,
            patterns,
            premises: Vec::new(),
            result: self.no.clone(),
            span: self.span,
        }
    }

    /// Holds when the variables are canonical and `predicate` holds.
    fn all(
        &self,
        signature: &mut Signature,
        tested: &[(VariableId, SortId)],
        predicate: Option<Condition>,
    ) -> Condition {
        let (mut arguments, mut sorts): (Vec<_>, Vec<_>) =
            tested.iter().map(|(id, sort)| (Term::Variable(*id), *sort)).unzip();
        let mut left_side = patterns(0..sorts.len());
        let mut parameters = sorts.clone();
        if let Some(Condition { left, right, sort }) = predicate {
            left_side.extend(patterns([sorts.len(); 2].into_iter()));
            sorts.push(sort);
            parameters.extend([sort; 2]);
            arguments.extend([left, right]);
        }
        let equations = vec![self.accepting(sorts, left_side), self.refusing(parameters.clone())];
        let test = declare(signature, "Set_AreCanonical", parameters, self.verdict);
        signature.operations[test].definition = Definition::Equations(equations);
        self.holds(test, arguments)
    }
}
