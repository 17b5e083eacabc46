//! From graphs of steps to the calculus: functions become equations, and processes behaviours.

mod builder;
mod functions;
mod processes;
mod reach;
mod regions;

use karri_process::Program;
use karri_source::Diagnostic;

use crate::check::Checked;

/// The program, and what keeps its root from running. It has only the processes that the root
/// needs, unless it `is_whole`.
pub(crate) fn lower(mut checked: Checked, is_whole: bool) -> (Program, Vec<Diagnostic>) {
    for function in &checked.functions {
        functions::define(function, &mut checked.types, &checked.variables);
    }
    builder::program(checked, is_whole)
}
