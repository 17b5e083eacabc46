//! The messages for calls that fit nothing or too much.

use karri_data::SortId;
use karri_source::{Diagnostic, Span};

use super::callables::{Callable, CallableId, Meaning};
use super::calls::Application;
use super::derived::{INDEXING, STORING, field_of};
use super::readings::{Reading, TreeId};
use super::{Checker, Outcome, refuse};
use crate::syntax::Mode;

/// How many readings or profiles a message lists.
const LISTED: usize = 4;

pub fn listed(mut texts: Vec<String>, joint: &str) -> String {
    if texts.len() > LISTED {
        texts.splice(LISTED.., ["others".to_owned()]);
    }
    let last = texts.pop().unwrap_or_default();
    if texts.is_empty() { last } else { format!("{} {joint} {last}", texts.join(", ")) }
}

impl Checker<'_> {
    pub(super) fn described(&self, callable: &Callable) -> String {
        let kind = match callable.meaning {
            Meaning::Constructor(_) => "constructor",
            Meaning::Process(_) => "process",
            Meaning::Profile => "channel",
            _ => "function",
        };
        format!("{kind} `{}`", callable.name.text)
    }

    fn profile_text(&self, id: CallableId) -> String {
        let Callable { parameters, result, .. } = &self.callables[id];
        let sorts: Vec<_> =
            parameters.iter().map(|parameter| self.sort_name(parameter.sort)).collect();
        let result = if *result == self.predefined.nothing {
            String::new()
        } else {
            format!(": {}", self.sort_name(*result))
        };
        format!("`({}){result}`", sorts.join(", "))
    }

    fn sorts_text(&self, readings: &[Reading]) -> String {
        if readings.is_empty() {
            return "`any`".to_owned();
        }
        let least = readings.iter().map(|reading| reading.cost).min();
        let likeliest = readings.iter().filter(|reading| Some(reading.cost) == least);
        listed(
            likeliest.map(|reading| format!("`{}`", self.sort_name(reading.sort))).collect(),
            "or",
        )
    }

    fn mismatch(&self, tree: TreeId, sort: SortId) -> Diagnostic {
        let tree = &self.body.trees[tree];
        let (wanted, found) = (self.sort_name(sort), self.sorts_text(&tree.readings));
        let message = match tree.readings[..] {
            [only] if only.sort == self.predefined.nothing => {
                format!("this has no result, but type `{wanted}` is needed")
            }
            _ if sort == self.predefined.nothing => {
                format!("the result of this, of type {found}, is not used")
            }
            _ => format!("this has type {found}, but `{wanted}` is needed"),
        };
        let converts = |id: &CallableId| matches!(&self.callables[*id].parameters[..], [from] if tree.reading(from.sort).is_some());
        let is_convertible = self
            .functions
            .get(wanted.to_ascii_uppercase().as_str())
            .is_some_and(|namesakes| namesakes.all().iter().any(converts));
        let error = Diagnostic::error(message).at(tree.span, "");
        match is_convertible {
            true => error.help(format!("convert it: `{wanted} (...)`")),
            false if sort == self.predefined.nothing => error.help("assign it: `x := ...`"),
            false => error,
        }
    }

    /// A tree's reading in the sort that its place wants.
    pub(super) fn reading(&self, tree: TreeId, sort: SortId) -> Outcome<Reading> {
        if sort == self.predefined.unknown {
            return Err(None);
        }
        let Some(reading) = self.body.trees[tree].reading(sort) else {
            return refuse(self.mismatch(tree, sort));
        };
        let (Some(one), Some(other)) = (reading.callable, reading.rival) else {
            return Ok(reading);
        };
        let (name, both) =
            (&self.callables[one].name.text, [one, other].map(|id| self.profile_text(id)));
        let error = Diagnostic::error(format!("this use of `{name}` is ambiguous"));
        refuse(
            error
                .at(self.body.trees[tree].span, format!("it may be {} or {}", both[0], both[1]))
                .help("say a type with `of`, as in `x of T`"),
        )
    }

    /// The sort of a tree whose place wants none.
    pub(super) fn own_sort(&self, tree: TreeId) -> Outcome<SortId> {
        let (readings, span) = (&self.body.trees[tree].readings, self.body.trees[tree].span);
        if readings.is_empty() {
            let error = Diagnostic::error("nothing says what type this `any` has").at(span, "");
            return refuse(error.help("name it, as in `any Nat`"));
        }
        let values = || readings.iter().filter(|reading| reading.sort != self.predefined.nothing);
        let Some(best) = values().min_by_key(|reading| reading.cost) else {
            return refuse(
                Diagnostic::error("a value is needed, but this has no result").at(span, ""),
            );
        };
        if values().filter(|reading| reading.cost == best.cost).count() == 1 {
            return Ok(best.sort);
        }
        let error = Diagnostic::error("the type of this is ambiguous")
            .at(span, format!("it may be {}", self.sorts_text(readings)));
        refuse(error.help(format!("say which, as in `... of {}`", self.sort_name(best.sort))))
    }

    pub(super) fn no_candidate(
        &self,
        application: &Application,
        candidates: &[CallableId],
        span: Span,
    ) -> Diagnostic {
        let arranges = |id: &CallableId| application.arranged(&self.callables[*id]).is_ok();
        let close: Vec<_> = candidates.iter().copied().filter(arranges).collect();
        let own = |id: &CallableId| {
            !matches!(self.callables[*id].meaning, Meaning::Derived { .. } | Meaning::Composite(_))
        };
        let declared: Vec<_> = if close.is_empty() { candidates } else { &close }
            .iter()
            .copied()
            .filter(own)
            .collect();
        if let Some(error) = match declared[..] {
            [only] => self.why_not(application, &self.callables[only], span),
            _ => None,
        } {
            return error;
        }
        let operands = application
            .arguments
            .given
            .iter()
            .map(|(_, (_, tree))| self.sorts_text(&self.body.trees[*tree].readings));
        let (name, operands) = (application.name.text.as_str(), operands.collect::<Vec<_>>());
        let is_profile =
            candidates.iter().all(|&id| self.callables[id].meaning == Meaning::Profile);
        let message = match &operands[..] {
            _ if is_profile => format!("gate `{name}` cannot carry ({})", operands.join(", ")),
            [array, index] if name == INDEXING => {
                format!("type {array} cannot be indexed by {index}")
            }
            [array, index, item] if name == STORING => {
                format!("type {array} cannot hold {item} at an index of type {index}")
            }
            [record] if name.starts_with('.') => {
                format!("type {record} has no field `{}`", field_of(name))
            }
            [record, value] if name.starts_with('.') => {
                format!("type {record} has no field `{}` of type {value}", field_of(name))
            }
            [] => format!("`{name}` needs arguments"),
            _ => format!("no `{name}` takes ({})", operands.join(", ")),
        };
        let shown = if declared.is_empty() { &close } else { &declared };
        let error = Diagnostic::error(message).at(span, "");
        if let Some(advice) = self.conversion_for(application, &close) {
            error.help(advice)
        } else if shown.is_empty() {
            error
        } else {
            error.help(format!(
                "it takes {}",
                listed(shown.iter().map(|&id| self.profile_text(id)).collect(), "or")
            ))
        }
    }

    /// If the call would fit, were its ranges and predicate types converted to their bases.
    fn conversion_for(&self, application: &Application, close: &[CallableId]) -> Option<String> {
        close.iter().find_map(|&id| {
            let (callable, mut advice) = (&self.callables[id], None);
            for (parameter, actual) in callable.parameters.iter().zip(application.arranged(callable).ok()?) {
                let tree = &self.body.trees[actual?.1];
                if tree.reading(parameter.sort).is_none() {
                    let is_narrower = |it: &&Reading| self.base_of(it.sort) == Some(parameter.sort);
                    let narrow = self.sort_name(tree.readings.iter().find(is_narrower)?.sort);
                    let base = self.sort_name(parameter.sort);
                    advice = Some(format!("`{narrow}` has none of the functions of `{base}`; convert with `{base} (...)`"));
                }
            }
            advice
        })
    }

    /// The first thing that keeps a call from being one of this callable.
    fn why_not(
        &self,
        application: &Application,
        callable: &Callable,
        span: Span,
    ) -> Option<Diagnostic> {
        let noun = if callable.meaning == Meaning::Profile { "offer" } else { "argument" };
        let error = match application.arranged(callable) {
            Err(misfit) => misfit.explained(
                &self.described(callable),
                noun,
                &Vec::from_iter(callable.parameters.iter().map(|it| it.name.as_str())),
                &application.arguments,
                span,
            ),
            Ok(arranged) => {
                callable.parameters.iter().zip(arranged).find_map(|(parameter, actual)| {
                    let &(mark, tree) = actual?;
                    if callable.takes(parameter, mark) {
                        return self.body.trees[tree]
                            .reading(parameter.sort)
                            .is_none()
                            .then(|| self.mismatch(tree, parameter.sort));
                    }
                    let (mode, written) = match parameter.mode {
                        Mode::Out => ("out", "`?x`"),
                        Mode::InOut => ("in out", "`!?x` or `x?`"),
                        _ => ("in", "a plain value"),
                    };
                    let message = format!(
                        "`{}` is an `{mode}` parameter, so its argument is {written}",
                        parameter.name
                    );
                    Some(Diagnostic::error(message).at(self.body.trees[tree].span, ""))
                })?
            }
        };
        let is_declared = callable.name.span != Span::default();
        Some(if is_declared {
            error.at(callable.name.span, format!("{} is declared here", self.described(callable)))
        } else {
            error
        })
    }
}
