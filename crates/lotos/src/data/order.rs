//! A total order on the values of any sort, as equations: by constructor, then field by field.
//!
//! The built-in `Set` keeps its elements in this order, so that equal sets are equal values.

use cranelift_entity::EntityRef;
use foldhash::HashMap;
use karri_data::{
    Definition, Equation, Operation, OperationId, Pattern, Signature, SortId, Term, VariableId,
};

/// The comparison made so far for each argument sort and result sort.
#[derive(Default)]
pub(super) struct Orders(HashMap<(SortId, SortId), OperationId>);

impl Orders {
    /// Defines `root : S, S -> R`. It gives `R`'s first constructor if its first argument comes
    /// strictly before its second, and else `R`'s second.
    pub fn define(&mut self, signature: &mut Signature, root: OperationId) {
        let model = signature.operations[root].clone();
        let [before, otherwise, ..] = signature.sorts[model.result].constructors[..] else {
            return;
        };
        let [before, otherwise] =
            [before, otherwise].map(|id| Term::apply(signature, id, Vec::new()));
        self.0.insert((model.parameters[0], model.result), root);
        let mut pending = vec![root];
        while let Some(comparison) = pending.pop() {
            let sort = signature.operations[comparison].parameters[0];
            let mut equations = Vec::new();
            let mut add = |variables, patterns, result| {
                equations.push(Equation {
                    variables,
                    patterns,
                    premises: Vec::new(),
                    result,
                    span: model.span,
                });
            };
            for constructor in signature.sorts[sort].constructors.clone() {
                let fields = signature.operations[constructor].parameters.clone();
                let count = fields.len();
                // Its first `shared` fields are the variables from 0; the others are fresh.
                let built = |shared: usize| {
                    let number =
                        |field| if field < shared { field } else { count + field - shared };
                    Pattern::Constructor(
                        constructor,
                        (0..count)
                            .map(|field| Pattern::Variable(VariableId::new(number(field))))
                            .collect(),
                    )
                };
                // The longest common prefix matches first, so the next field is the one that differs.
                for (index, field) in fields.iter().enumerate().rev() {
                    let inner = *self.0.entry((*field, model.result)).or_insert_with(|| {
                        pending.push(signature.operations.next_key());
                        signature
                            .operations
                            .push(Operation { parameters: vec![*field; 2], ..model.clone() })
                    });
                    let arguments =
                        [index, count].map(|number| Term::Variable(VariableId::new(number)));
                    add(
                        [&fields[..], &fields[index..]].concat(),
                        vec![built(count), built(index)],
                        Term::Apply(inner, arguments.into()),
                    );
                }
                let (variables, any) =
                    ([&fields[..], &[sort]].concat(), Pattern::Variable(VariableId::new(count)));
                add(variables.clone(), vec![any.clone(), built(count)], otherwise.clone());
                add(variables, vec![built(count), any], before.clone());
            }
            signature.operations[comparison].definition = Definition::Equations(equations);
        }
    }
}
