//! The checks on a whole body's flow: definite assignment, and a `return` on every path.

use karri_data::VariableId;
use karri_process::Variable;
use karri_source::{Diagnostic, MAX_MESSAGES, Span};

use super::Checker;
use crate::flow::{Flow, NodeId, Step};
use crate::syntax::Routine;

impl Checker<'_> {
    /// `dead_end` is the end of a function's text, which no path may reach without a result.
    pub(super) fn check_flow(&mut self, flow: &Flow, routine: &Routine, dead_end: Option<NodeId>) {
        for node in flow.postorder([Flow::ENTRY].into_iter()) {
            match flow.step(node) {
                _ if Some(node) == dead_end => {
                    let error = Diagnostic::error(format!(
                        "function `{}` may end without a `return`",
                        routine.name.text
                    ));
                    self.report(
                        error
                            .at(routine.end, "some path gets here")
                            .at(routine.name.span, "")
                            .help("end every path with a `return` or a `raise`"),
                    );
                }
                Step::Declare(variables, next) => {
                    for &variable in variables.iter().filter(|&&it| flow.live[*next].contains(it)) {
                        if self.has_said_enough() {
                            return;
                        }
                        self.report_unset(flow, variable, *next);
                    }
                }
                &Step::Disrupt { body, disabler } if self.diagnostics.len() <= MAX_MESSAGES => {
                    if let Some(variable) =
                        flow.written(body).intersection(&flow.live[disabler]).next()
                    {
                        let message = format!(
                            "after this disruption, `{}` has the value that it had before the `disrupt`",
                            self.out.variables[variable].name
                        );
                        let place = flow
                            .first_read(disabler, variable)
                            .map_or(flow.nodes[node].span, |it| self.read_in(flow, it, variable));
                        self.report(
                            Diagnostic::warning(message)
                                .at(place, "what the disrupted part assigns is lost")
                                .help("to keep it, make the interruption a branch of an `alt`"),
                        );
                    }
                }
                _ => {}
            }
        }
    }

    /// Where a step reads a variable.
    fn read_in(&self, flow: &Flow, node: NodeId, variable: VariableId) -> Span {
        let step = flow.nodes[node].span;
        let is_within = |span: &Span| (step.start..step.end).contains(&span.start);
        self.body
            .reads
            .iter()
            .filter(|read| read.0 == variable)
            .map(|read| read.1)
            .find(is_within)
            .unwrap_or(step)
    }

    fn report_unset(&mut self, flow: &Flow, variable: VariableId, start: NodeId) {
        let Variable { name, span: declared, .. } = &self.out.variables[variable];
        let reader = flow.first_read(start, variable);
        let place = reader.map_or(*declared, |node| self.read_in(flow, node, variable));
        let is_written = self.body.reads.contains(&(variable, place));
        let message = match reader.map(|node| flow.step(node)) {
            Some(Step::Return(_)) if !is_written => {
                format!("`out` parameter `{name}` may have no value at the end")
            }
            _ => format!("`{name}` may be read before it has a value"),
        };
        let error = Diagnostic::error(message).at(place, "").at(*declared, "declared here");
        self.report(error.help("assign it on every path that leads here"));
    }
}
