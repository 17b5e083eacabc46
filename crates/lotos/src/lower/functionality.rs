//! Whether a behaviour can exit, and with which sorts.
//!
//! A behaviour that never exits fits anywhere, even in a process declared `exit` or before `>>`.

use std::rc::Rc;

use karri_source::{Diagnostic, Span};

use super::{Lowering, Wanted};
use crate::data::SortKey;
use crate::syntax::{Name, ProcessDefinition};

#[derive(Clone)]
pub(super) enum Functionality {
    NoExit,
    /// With one of the exits or calls that make it so.
    Exit(Rc<[SortKey]>, Span),
    /// An error hides it.
    Unknown,
}

impl Functionality {
    pub fn exit(sorts: Vec<Option<SortKey>>, span: Span) -> Functionality {
        let sorts: Option<_> = sorts.into_iter().collect();
        sorts.map_or(Functionality::Unknown, |sorts| Functionality::Exit(sorts, span))
    }

    pub fn sorts(&self) -> &[SortKey] {
        match self {
            Functionality::Exit(sorts, _) => sorts,
            _ => &[],
        }
    }
}

impl Lowering<'_, '_> {
    fn exit_text(&mut self, sorts: &[SortKey]) -> String {
        let resolver = self.resolver();
        let names: Vec<_> = sorts.iter().map(|sort| resolver.sort_name(*sort)).collect();
        if names.is_empty() { "exit".to_owned() } else { format!("exit ({})", names.join(", ")) }
    }

    /// The functionality of a binary operator; `both` if it exits only when both sides do.
    pub(super) fn join(
        &mut self,
        left: Functionality,
        right: Functionality,
        both: bool,
        operator: Span,
    ) -> Functionality {
        use Functionality::*;
        match (left, right) {
            (Exit(left, left_span), Exit(right, right_span)) if left != right => {
                let error = Diagnostic::error(
                    "the two sides of this operator exit with different sorts",
                )
                .at(operator, "")
                .at(left_span, format!("`{}`", self.exit_text(&left)))
                .at(right_span, format!("`{}`", self.exit_text(&right)))
                .help("give both exits the same sorts; `any S` stands for any value of sort `S`");
                self.error(error);
                Unknown
            }
            (NoExit, _) | (_, NoExit) if both => NoExit,
            (Unknown, _) | (_, Unknown) => Unknown,
            (NoExit, either) | (either, _) => either,
        }
    }

    pub(super) fn check_accept(
        &mut self,
        left: &Functionality,
        accepted: &[(Name, Wanted)],
        operator: Span,
    ) {
        let sorts: Option<Vec<_>> = accepted.iter().map(|(_, wanted)| Some((*wanted)?.0)).collect();
        if let (Functionality::Exit(given, span), Some(sorts)) = (left, sorts)
            && given[..] != sorts
        {
            let (given, expected) = (self.exit_text(given), self.exit_text(&sorts));
            let error = Diagnostic::error(format!(
                "this `>>` expects `{expected}`, but its left side gives `{given}`"
            ))
            .at(operator, "")
            .at(*span, "it exits here")
            .help("declare one variable for each value of the exit: `>> accept x : S, y : T in`");
            self.error(error);
        }
    }

    pub(super) fn check_body(
        &mut self,
        definition: &ProcessDefinition,
        header: &Functionality,
        body: &Functionality,
    ) {
        let Functionality::Exit(sorts, span) = body else { return };
        let declared = match header {
            Functionality::NoExit => "noexit".to_owned(),
            Functionality::Exit(declared, _) if declared != sorts => self.exit_text(declared),
            _ => return,
        };
        let (name, found) = (self.context.text(definition.name.span), self.exit_text(sorts));
        let error = Diagnostic::error(format!(
            "`{name}` is declared `{declared}`, but this gives `{found}`"
        ))
        .at(*span, "")
        .at(definition.functionality_span, "declared here")
        .help(format!("declare it `: {found}`, or change how it ends"));
        self.error(error);
    }
}
