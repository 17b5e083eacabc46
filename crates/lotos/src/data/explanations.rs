//! The messages for sorts and terms that have no reading, or several.

use karri_data::MAX_NUMBER;
use karri_source::{Diagnostic, Span, counted};

use super::catalogue::{Catalogue, Item, Operation, OperationKey, SortKey, Step};
use super::overloading::{Reading, Resolver, Variables, in_sort};
use crate::built_in::Namespace;
use crate::context::Context;
use crate::syntax::{Name, Premise, Term, TermKind};

/// How many overloads or sorts a message lists.
const LISTED: usize = 6;

fn listed(texts: impl ExactSizeIterator<Item = String>, between: &str) -> String {
    let more = texts.len().saturating_sub(LISTED);
    let list = texts.take(LISTED).collect::<Vec<_>>().join(between);
    if more == 0 { list } else { format!("{list} ({more} more)") }
}

impl Catalogue {
    /// As a declaration writes it.
    pub fn profile(&self, context: &Context, operation: &Operation) -> String {
        let sort_name = |sort: &SortKey| context.text(self.sorts[*sort].item.name.span);
        let name = context.spelling(operation.item.name);
        let mark = if operation.infix { "_" } else { "" };
        let parameters = Vec::from_iter(operation.parameters.iter().map(sort_name)).join(", ");
        let blank = if parameters.is_empty() { "" } else { " " };
        format!("{mark}{name}{mark} : {parameters}{blank}-> {}", sort_name(&operation.result))
    }
}

impl<'a> Resolver<'_, 'a> {
    pub fn sort_name(&self, sort: SortKey) -> &'a str {
        self.context.text(self.catalogue.sorts[sort].item.name.span)
    }

    pub(super) fn profile(&self, operation: &Operation) -> String {
        self.catalogue.profile(self.context, operation)
    }

    fn sorts_of(&self, readings: &[Reading]) -> String {
        listed(readings.iter().map(|reading| format!("`{}`", self.sort_name(reading.sort))), " or ")
    }

    fn span(&self, term: Term) -> Span {
        self.context.syntax.term(term).span
    }

    /// Reports a name that some type declares out of this place's sight.
    fn out_of_sight(&mut self, what: &'static str, name: Name, item: &Item) {
        let Some(mut holder) = item.holders.first().copied() else { return };
        if item.name.span.file != name.span.file {
            // A library's last type is the one that users mean to import.
            let types = self
                .context
                .syntax
                .types
                .iter()
                .filter(|(_, other)| other.span.file == item.name.span.file);
            let mut importers = types
                .map(|(id, _)| id)
                .filter(|id| self.catalogue.types[*id].view.contains(holder));
            holder = importers.next_back().unwrap_or(holder);
        }
        let context = &mut *self.context;
        let [text, owner] =
            [name, context.syntax.types[holder].name].map(|name| context.text(name.span));
        let help = match self.within {
            None if item.generic => format!(
                "type `{owner}` has formal parts; fill them with `{owner} actualizedby ...`"
            ),
            None => format!(
                "type `{owner}` is local to a process; move it to a `where` around this place"
            ),
            Some(within) => {
                let within = context.text(context.syntax.types[within].name.span);
                format!("import type `{owner}`: `type {within} is {owner}`")
            }
        };
        // One import cures all the names of a type.
        if context.report.is_first_here("import", context.syntax.types[holder].name.symbol) {
            let error =
                Diagnostic::error(format!("{what} `{text}` is not visible here")).at(name.span, "");
            context
                .report
                .add(error.at(item.name.span, format!("part of type `{owner}`")).help(help));
        }
    }

    pub(super) fn unknown_sort(&mut self, name: Name) {
        let (catalogue, view) = (self.catalogue, self.view);
        if view.incomplete {
            return;
        }
        if let Some(hidden) = catalogue.sorts_named(name.symbol).first() {
            return self.out_of_sight("sort", name, &catalogue.sorts[*hidden].item);
        }
        let types = &self.context.syntax.types;
        let same_name = types.iter().find(|(_, definition)| definition.name.symbol == name.symbol);
        let held = same_name.iter().flat_map(|(id, _)| catalogue.types[*id].view.types());
        let sorts = held.flat_map(|id| &catalogue.types[id].sorts).max();
        let advice = sorts.map(|sort| {
            format!("this is the name of a type; its sort is `{}`", self.sort_name(*sort))
        });
        let known =
            catalogue.sorts.values().filter(|sort| advice.is_none() && view.shows(&sort.item));
        let otherwise = advice.as_deref().unwrap_or("declare it under `sorts` in a type");
        self.context.unknown(
            Namespace::Sort,
            "sort",
            name,
            known.map(|sort| sort.item.name),
            otherwise,
        );
    }

    pub(super) fn ambiguous_sort(&mut self, name: Name, sorts: [SortKey; 2]) {
        if self.context.report.is_first("ambiguous sort", name.symbol) {
            let message =
                format!("two different sorts are named `{}`", self.context.text(name.span));
            let mut error = Diagnostic::error(message).at(name.span, "");
            for holder in sorts.map(|sort| self.catalogue.sorts[sort].item.holders[0]) {
                error = error.at(self.context.syntax.types[holder].name.span, "this type has one");
            }
            self.context
                .report
                .add(error.help("rename one; in a copy of a type, write `sortnames NEW for OLD`"));
        }
    }

    fn grouping_advice(&self, term: Term) -> Option<&'static str> {
        let syntax = self.context.syntax;
        let is_infix = |term| matches!(syntax.term(term).kind, TermKind::Apply { infix: true, .. });
        (is_infix(term) && syntax.operands(term).any(is_infix)).then_some(
            "infix operations all have one precedence and group to the left; add brackets",
        )
    }

    fn mismatch(&self, term: Term, readings: &[Reading], wanted: SortKey) -> Diagnostic {
        let name = self.sort_name(wanted);
        let error = Diagnostic::error(format!(
            "expected a value of sort `{name}`, found {}",
            self.sorts_of(readings)
        ));
        let error = error.at(self.span(term), "");
        match readings
            .iter()
            .find(|reading| self.sort_name(reading.sort).eq_ignore_ascii_case(name))
        {
            Some(_) => error.help(format!("two different sorts are named `{name}`; rename one")),
            None => error.help(
                self.grouping_advice(term)
                    .unwrap_or("change the value, or the sort that asks for it"),
            ),
        }
    }

    pub(super) fn wrong_sort(
        &mut self,
        term: Term,
        readings: &[Reading],
        wanted: SortKey,
        reason: Span,
    ) {
        // The overload that was meant may be among the hidden names.
        if self.view.incomplete {
            return;
        }
        let error = self.mismatch(term, readings, wanted).at(reason, "expected because of this");
        self.context.report.add(error);
    }

    pub(super) fn incomparable(&mut self, premise: Premise, left: &[Reading], right: &[Reading]) {
        let (span, sorts) = (self.span(premise.left), self.sorts_of(left));
        let error = match premise.right {
            Some(term) => Diagnostic::error("the two sides of `=` have different sorts")
                .at(span, sorts)
                .at(self.span(term), self.sorts_of(right))
                .help("compare values of one sort"),
            None if self.view.incomplete => return,
            None => Diagnostic::error(format!(
                "a condition must be Boolean, but this has sort {sorts}"
            ))
            .at(span, "")
            .help("compare it with something: a condition is `V1 = V2`, or `V` for `V = true`"),
        };
        self.context.report.add(error);
    }

    pub(super) fn ambiguous_sorts(&mut self, term: Term, readings: &[Reading]) {
        let node = self.context.syntax.term(term);
        let mut error =
            Diagnostic::error(format!("this value could have sort {}", self.sorts_of(readings)))
                .at(node.span, "");
        for reading in readings.iter().take(LISTED) {
            if let Some(Step::Apply(key)) = reading.step {
                let operation = &self.catalogue.operations[key];
                error =
                    error.at(operation.item.name.span, format!("as `{}`", self.profile(operation)));
            }
        }
        let text = match self.context.text(node.span) {
            text if text.len() > 30 || text.contains('\n') => "(...)".to_owned(),
            text if matches!(node.kind, TermKind::Apply { infix: true, .. }) => format!("({text})"),
            text => text.to_owned(),
        };
        self.context.report.add(
            error.help(format!("say which: `{text} of {}`", self.sort_name(readings[0].sort))),
        );
    }

    pub(super) fn ambiguous_operations(&mut self, term: Term, name: Name, keys: [OperationKey; 2]) {
        let operations = keys.map(|key| &self.catalogue.operations[key]);
        let message =
            format!("this use of `{}` has more than one reading", self.context.text(name.span));
        let mut error = Diagnostic::error(message).at(self.span(term), "");
        for operation in operations {
            error = error.at(operation.item.name.span, format!("as `{}`", self.profile(operation)));
        }
        let mut pairs = operations[0].parameters.iter().zip(&operations[1].parameters).enumerate();
        self.context.report.add(error.help(match pairs.find(|(_, (left, right))| left != right) {
            Some((index, (sort, _))) => format!(
                "say which: write `of {}` after argument {}",
                self.sort_name(*sort),
                index + 1
            ),
            None => "two types declare this operation; keep it in one, and import that".to_owned(),
        }));
    }

    /// Explains why a name cannot be applied to these operands.
    pub(super) fn no_reading(
        &mut self,
        term: Term,
        name: Name,
        infix: bool,
        operands: &[&[Reading]],
        variables: &Variables,
    ) {
        let (catalogue, view) = (self.catalogue, self.view);
        if view.incomplete {
            return;
        }
        let named =
            catalogue.operations_named(name.symbol).iter().map(|key| &catalogue.operations[*key]);
        let (visible, hidden): (Vec<_>, Vec<_>) =
            named.partition(|operation| view.shows(&operation.item));
        let has_shape = |operation: &&Operation| {
            operation.infix == infix && operation.parameters.len() == operands.len()
        };
        let wrong_argument = |operation: &Operation| {
            operands
                .iter()
                .zip(&operation.parameters)
                .position(|(readings, sort)| in_sort(readings, *sort).is_none())
        };
        let follows_an_error = operands.iter().any(|readings| readings.is_empty());
        let fitting = hidden
            .iter()
            .copied()
            .filter(has_shape)
            .find(|operation| wrong_argument(operation).is_none());
        let shaped: Vec<_> = visible.iter().copied().filter(has_shape).collect();
        let text = self.context.text(name.span);
        if let Some(operation) = fitting.or(hidden.first().copied().filter(|_| visible.is_empty()))
        {
            return self.out_of_sight("operation", name, &operation.item);
        }
        let profiles = |operations: &[&Operation]| {
            listed(operations.iter().map(|o| format!("`{}`", self.profile(o))), ", ")
        };
        let error = match (&visible[..], &shaped[..]) {
            ([], _) => return self.unknown_value(name, operands.len(), variables),
            ([first, ..], []) if visible.iter().all(|operation| operation.infix != infix) => {
                let (declared, example) = match infix {
                    true => ("prefix", format!("{text} (x, y)")),
                    false => ("infix", format!("x {text} y")),
                };
                Diagnostic::error(format!("`{text}` is declared as {declared}"))
                    .at(name.span, "")
                    .at(first.item.name.span, "declared here")
                    .help(format!("write `{example}`"))
            }
            ([only], []) => {
                let takes = counted(only.parameters.len(), "argument");
                Diagnostic::error(format!(
                    "`{text}` takes {takes}, but this gives {}",
                    operands.len()
                ))
                .at(self.span(term), "")
                .at(only.item.name.span, "declared here")
                .help(format!("its profile is {}", profiles(&visible)))
            }
            (_, []) => Diagnostic::error(format!(
                "no `{text}` takes {}",
                counted(operands.len(), "argument")
            ))
            .at(self.span(term), "")
            .help(format!("there are {}", profiles(&visible))),
            _ if follows_an_error => return,
            (_, [only]) if !infix => {
                let index = wrong_argument(only).unwrap_or_default();
                let operand = self
                    .context
                    .syntax
                    .operands(term)
                    .nth(operands.len() - 1 - index)
                    .unwrap_or(term);
                self.mismatch(operand, operands[index], only.parameters[index])
                    .at(only.item.name.span, "declared here")
                    .help(format!("this is argument {} of {}", index + 1, profiles(&shaped)))
            }
            _ => {
                let given = listed(operands.iter().map(|readings| self.sorts_of(readings)), ", ");
                let advice = self.grouping_advice(term).map(str::to_owned);
                Diagnostic::error(format!("no `{text}` takes arguments of sorts {given}"))
                    .at(self.span(term), "")
                    .help(
                        advice
                            .unwrap_or_else(|| format!("it is declared as {}", profiles(&shaped))),
                    )
            }
        };
        self.context.report.add(error);
    }

    fn unknown_value(&mut self, name: Name, arity: usize, variables: &Variables) {
        let (catalogue, view, text) = (self.catalogue, self.view, self.context.text(name.span));
        let is_number = text.bytes().all(|byte| byte.is_ascii_digit());
        if is_number && !matches!(text.parse(), Ok(0..=MAX_NUMBER)) {
            let error = Diagnostic::error("this number is too large").at(name.span, "");
            return self.context.report.add(error.help(format!("the largest is {MAX_NUMBER}")));
        }
        let operations = catalogue
            .operations
            .values()
            .filter(|o| o.parameters.len() == arity && view.shows(&o.item));
        let known = operations
            .map(|operation| operation.item.name)
            .chain(variables.names().filter(|_| arity == 0));
        let (what, otherwise) = match (arity, self.within) {
            (0, _) if is_number => (
                "constant",
                "numbers need a sort: import `NaturalNumber` from `library NATURAL endlib`",
            ),
            (0, Some(_)) => ("variable or constant", "declare it after `forall`, or under `opns`"),
            (0, None) => (
                "variable or constant",
                "declare it in this process: as a parameter, by `let`, or by `?` in an \
                 earlier action",
            ),
            _ => ("operation", "declare it under `opns` in a type"),
        };
        self.context.unknown(Namespace::Operation, what, name, known, otherwise);
    }
}
