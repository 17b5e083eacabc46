//! Chooses how a program runs. The user never has to.

use std::error::Error;

use karri_codegen::NativeModel;
use karri_data::{Arithmetic, Domains, Failure, Rewriter, Signature, SortId, Term, Value};
use karri_lts::{Budget, Model};
use karri_network::{Network, Optimisations};
use karri_process::{Interpreter, Program};

/// What ran a model or a term. Both give the same verdicts and values.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Engine {
    /// Native code.
    Compiler,
    /// Slower. With the reason why the compiler could not be used.
    Interpreter(String),
}

pub fn model(program: Program, domains: Domains) -> (Box<dyn Model>, Engine) {
    match compile(&program, &domains) {
        Ok(model) => (Box::new(model), Engine::Compiler),
        Err(reason) => {
            let interpreter = Interpreter::new(program, domains).with_machine_arithmetic();
            (Box::new(interpreter), Engine::Interpreter(reason.to_string()))
        }
    }
}

fn compile(program: &Program, domains: &Domains) -> Result<NativeModel, Box<dyn Error>> {
    let network = Network::build(program, Optimisations::default())?;
    Ok(NativeModel::new(network, domains.clone())?)
}

/// The normal form of a closed term.
pub fn evaluate(
    signature: &Signature,
    term: &Term,
    sort: SortId,
    budget: &Budget,
) -> (Result<Value, Failure>, Engine) {
    match karri_codegen::evaluate(signature, term, sort, budget) {
        Ok(value) => (value, Engine::Compiler),
        Err(reason) => {
            let variables = |_| unreachable!("the term is closed");
            let arithmetic = Arithmetic::recognise(signature);
            let mut rewriter = Rewriter::new(signature, budget).with_arithmetic(&arithmetic);
            let value = rewriter.evaluate(term, &variables);
            (value, Engine::Interpreter(reason.to_string()))
        }
    }
}
