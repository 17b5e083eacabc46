//! Tests of the data layer, on types written in LOTOS.

mod arithmetic;
mod domains;
mod lists;
mod narrowing;
mod rewriter;

use karri_data::{OperationId, Signature, SortId};

/// The signature of some type definitions, or what is wrong with them.
fn try_load(types: &str) -> Result<Signature, String> {
    let text = format!("specification S : noexit {types} behaviour stop endspec");
    let (_, loaded) = karri_lotos::load_text(&text);
    match loaded.specification {
        Some(specification) => Ok(specification.program.signature),
        None => Err(format!("{text}\n{:?}", loaded.diagnostics)),
    }
}

fn load(types: &str) -> Signature {
    try_load(types).unwrap_or_else(|errors| panic!("{errors}"))
}

/// The last operation of this name.
fn operation(signature: &Signature, name: &str) -> OperationId {
    let found = signature.operations.iter().rfind(|(_, operation)| operation.name == name);
    found.unwrap_or_else(|| panic!("no operation `{name}`")).0
}

fn sort(signature: &Signature, name: &str) -> SortId {
    let found = signature.sorts.iter().find(|(_, sort)| sort.name == name);
    found.unwrap_or_else(|| panic!("no sort `{name}`")).0
}

/// Tuples as in `0 RED; 0 GREEN`.
fn text(signature: &Signature, tuples: &[Vec<karri_data::Value>]) -> String {
    let tuples = tuples
        .iter()
        .map(|tuple| tuple.iter().map(|value| value.text(signature)).collect::<Vec<_>>().join(" "));
    tuples.collect::<Vec<_>>().join("; ")
}
