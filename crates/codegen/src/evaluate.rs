//! The value of one closed term, by native code.

use karri_data::{Failure, Signature, SortId, Term, Value};
use karri_lts::Budget;

use crate::jit::{Jit, NoNativeCode};
use crate::lower::{Operations, lower_closed_term};
use crate::runtime::{Context, FAILED, Problem, with_room};

pub fn evaluate(
    signature: &Signature,
    term: &Term,
    sort: SortId,
    budget: &Budget,
) -> Result<Result<Value, Failure>, NoNativeCode> {
    let data = Operations::new(signature.clone().into());
    let mut jit = Jit::new()?;
    let entry = jit.compile(&lower_closed_term(&data, term), &data)?;
    let mut context = match Context::new(signature, data.representation(), budget) {
        Ok(context) => context,
        Err(limit) => return Ok(Err(Failure::Budget(limit))),
    };
    let result = with_room(
        &mut context,
        |context| context,
        |context| {
            // SAFETY: this entry uses only the context, and returns a value of the term's sort.
            unsafe {
                match entry(context, 0, 0, 0, 0) {
                    FAILED => Err(context.take_problem()),
                    word => Ok(context.value(sort, word)),
                }
            }
        },
    );
    Ok(result.map_err(|problem| match problem {
        Problem::Failure(failure) => failure,
        _ => unreachable!("a term has no process, and room was made"),
    }))
}
