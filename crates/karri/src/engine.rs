//! Chooses how a program runs. The user never has to.

use karri_data::{Domains, Failure, Rewriter, Signature, SortId, Term, Value};
use karri_lts::{Budget, Model};
use karri_process::{Interpreter, Program};

/// What ran a model or a term. Both give the same verdicts and values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Native code.
    Compiler,
    /// Slower. With the reason why the compiler could not be used.
    Interpreter(String),
}

const NO_CODE: &str = "this build has no code generator";

pub fn model(program: Program, domains: Domains) -> (Box<dyn Model>, Engine) {
    (Box::new(Interpreter::new(program, domains)), Engine::Interpreter(NO_CODE.to_string()))
}

/// The normal form of a closed term.
pub fn evaluate(
    signature: &Signature,
    term: &Term,
    _sort: SortId,
    budget: &Budget,
) -> (Result<Value, Failure>, Engine) {
    let value = Rewriter::new(signature, budget).evaluate(term, &|_| unreachable!("closed term"));
    (value, Engine::Interpreter(NO_CODE.to_string()))
}
