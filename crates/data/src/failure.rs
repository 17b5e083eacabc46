//! How an evaluation can fail, worded once for every engine.

use karri_lts::{Halt, Limit};
use karri_source::{Diagnostic, Span};

use crate::{MAX_NUMBER, OperationId, Signature, SortId, Value};

/// Where the text of a call is cut in a message.
const CALL_WIDTH: usize = 400;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Failure {
    NoEquation(OperationId, Vec<Value>),
    /// A numeral went past [`MAX_NUMBER`] in this operation.
    Overflow(OperationId),
    /// Nothing bounds an input or a choice over this sort.
    Unbounded(SortId),
    /// The allowed number of steps ran out in this operation.
    Endless(OperationId, u64),
    /// Calls nested deeper than the stack allows in this operation.
    TooDeep(OperationId),
    /// The run's own budget ended.
    Budget(Limit),
}

impl Failure {
    /// Whether the model is at fault, rather than a limit reached.
    pub fn is_fault(&self) -> bool {
        matches!(self, Failure::NoEquation(..) | Failure::Overflow(_) | Failure::Unbounded(_))
    }

    /// What it means for the step at `span`.
    pub fn halt(&self, signature: &Signature, span: Span) -> Halt {
        let in_operation = |message: String, operation: &OperationId| {
            Diagnostic::error(message)
                .at(span, "while evaluating this")
                .at(signature.operations[*operation].span, "the operation is declared here")
        };
        let name = |operation: &OperationId| &signature.operations[*operation].name;
        let diagnostic = match self {
            Failure::Budget(limit) => return Halt::Cut(limit.clone()),
            Failure::NoEquation(operation, arguments) => {
                let call = call_text(signature, *operation, arguments);
                in_operation(format!("no equation applies to `{call}`"), operation)
                    .help("add an equation for this case, or guard the call")
            }
            Failure::Overflow(operation) => {
                let message = format!("`{}` gives a number above {MAX_NUMBER}", name(operation));
                in_operation(message, operation).help("bound the counter with a guard or a modulus")
            }
            Failure::Unbounded(sort) => {
                let name = &signature.sorts[*sort].name;
                let range = match signature.numeral(*sort) {
                    Some(_) => format!(" such as `[x lt 5]`, or with `--range {name}=0..9`"),
                    None => String::new(),
                };
                Diagnostic::error(format!("this ranges over all of `{name}`, which has no bound"))
                    .at(span, "no partner sends a value")
                    .help(format!("bound it with a predicate{range}"))
            }
            Failure::Endless(operation, steps) => {
                let name = name(operation);
                in_operation(format!("still rewriting `{name}` after {steps} steps"), operation)
                    .help("look for equations that loop, or raise `--max-rewrites`")
            }
            Failure::TooDeep(operation) => {
                in_operation(format!("calls of `{}` nest too deeply", name(operation)), operation)
                    .help("look for a recursion that never reaches its base case")
            }
        };
        if self.is_fault() {
            Halt::Fault(Box::new(diagnostic))
        } else {
            Halt::Cut(Limit::Step(Box::new(diagnostic)))
        }
    }
}

fn call_text(signature: &Signature, operation: OperationId, arguments: &[Value]) -> String {
    let operation = &signature.operations[operation];
    let print = |value: &Value| {
        let mut text = String::new();
        value.print(signature, &mut text, CALL_WIDTH / arguments.len());
        text
    };
    match &arguments.iter().map(print).collect::<Vec<_>>()[..] {
        [] => operation.name.clone(),
        [left, right] if operation.infix => format!("{left} {} {right}", operation.name),
        texts => format!("{} ({})", operation.name, texts.join(", ")),
    }
}
