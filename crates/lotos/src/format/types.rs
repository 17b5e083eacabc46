//! The layout of type definitions: a line for each section, declaration and equation.

use karri_layout::{Class, Rank};

use super::{HEADING_HANG, Rules, STEP};
use crate::syntax::{
    Declarations, EquationItem, Name, Operations, Shape, Shorthand, TypeBody, TypeCopy,
    TypeDefinition,
};

const SECTIONS: [&str; 8] =
    ["sorts", "opns", "eqns", "formalsorts", "formalopns", "formaleqns", "sortnames", "opnnames"];

impl Rules<'_> {
    /// The first token of an operation's name, which may be `_f_`.
    fn operation(&mut self, name: Name) -> usize {
        let token = self.page.first(name.span);
        if self.page.before(token) != "_" || self.page.text(token + 1) != "_" {
            return token;
        }
        self.page.join(token);
        self.page.join(token + 1);
        token - 1
    }

    /// Starts a line for an item of a section. The first stays beside `keyword` if it was there.
    fn item(&mut self, keyword: usize, first: usize, offset: usize) {
        if self.page.was_broken(keyword + 1) {
            self.page.line(first, offset + STEP);
        } else if first > keyword + 1 {
            self.page.line(first, offset + self.page.text(keyword).len() + 1);
        }
    }

    pub(super) fn type_definition(&mut self, definition: &TypeDefinition) {
        let (first, last) = self.tokens(definition.span);
        let is_section = |token: &usize| {
            self.page.is(*token, Class::Keyword)
                && SECTIONS.iter().any(|it| self.is_word(*token, it))
        };
        let mut starts: Vec<_> = (first..last).filter(is_section).collect();
        starts.extend(definition.shorthands().iter().map(|it| self.clause_start(it)).chain([last]));
        starts.sort_unstable();
        self.page.group(first, starts[0] - 1, HEADING_HANG);
        for pair in starts.windows(2) {
            self.page.line(pair[0], STEP);
            // These keep their lines in the type's own group, which a last comment then follows.
            let text = self.page.text(pair[0]).to_ascii_lowercase();
            if text.ends_with("opns") || text.ends_with("eqns") {
                self.page.force(pair[0]);
                continue;
            }
            if text.ends_with("sorts") {
                self.item(pair[0], pair[0] + 1, 0);
                self.page.list(pair[0] + 1, pair[1] - 1, false);
            }
            self.page.group(pair[0], pair[1] - 1, HEADING_HANG);
        }
        let section = |token: usize| starts[starts.partition_point(|start| *start < token) - 1];
        match &definition.body {
            TypeBody::Declarations(Declarations { shorthands, operations, equations, .. }) => {
                shorthands.iter().for_each(|shorthand| self.shorthand(shorthand));
                for operations in operations {
                    let first = self.operations(operations);
                    self.item(section(first), first, STEP);
                }
                self.equations(equations);
            }
            TypeBody::Copy(TypeCopy { sorts, operations, .. }) => {
                for replacement in sorts.iter().chain(operations) {
                    let [first, _] =
                        [replacement.new, replacement.old].map(|it| self.operation(it));
                    self.item(section(first), first, 0);
                    if first > section(first) + 1 {
                        self.set_apart(first);
                    }
                }
            }
        }
        self.page.close(last);
        self.page.group(first, last, STEP);
    }

    /// Items with no sign between them have two spaces.
    fn set_apart(&mut self, item: usize) {
        if !matches!(self.page.before(item), "," | ";") {
            self.page.spaces(item, 2);
        }
    }

    fn clause_start(&mut self, shorthand: &Shorthand) -> usize {
        match &shorthand.shape {
            Shape::Constructors(constructors) => self.operation(constructors[0].name) - 1,
            _ => self.page.first(shorthand.sort.span) - 1,
        }
    }

    fn shorthand(&mut self, shorthand: &Shorthand) {
        let Shape::Constructors(constructors) = &shorthand.shape else { return };
        let (keyword, sort) = (self.clause_start(shorthand), self.page.first(shorthand.sort.span));
        constructors.iter().for_each(|constructor| _ = self.operation(constructor.name));
        self.item(keyword, keyword + 1, 0);
        self.page.list(keyword + 1, sort - 2, constructors.iter().any(|it| !it.fields.is_empty()));
        for field in &constructors[0].fields {
            let first = self.page.first(field.names[0].span);
            if first > sort {
                self.page.line(first, STEP);
                self.set_apart(first);
            }
        }
    }

    /// Gives their first token.
    fn operations(&mut self, Operations { names, parameters, result }: &Operations) -> usize {
        let starts: Vec<_> = names.iter().map(|declared| self.operation(declared.name)).collect();
        let last = self.page.first(result.span);
        let colon = parameters.first().map_or(last - 1, |sort| self.page.first(sort.span)) - 1;
        self.page.list(starts[0], colon - 1, names.iter().any(|it| it.pragmas.constructor));
        self.page.fill(last - 1, Rank::Comma);
        self.page.group(colon, last, ": ".len());
        starts[0]
    }

    fn equations(&mut self, items: &[EquationItem]) {
        for item in items {
            match item {
                EquationItem::Section { .. } => {}
                EquationItem::Forall(variables) => {
                    let keyword = self.page.first(variables[0].names[0].span) - 1;
                    if !self.page.is(keyword - 1, Class::Keyword) || self.page.was_broken(keyword) {
                        let is_local = self.is_word(keyword - 2, "ofsort");
                        self.page.line(keyword, if is_local { 3 * STEP } else { 2 * STEP });
                    }
                    let last = self.page.last(variables[variables.len() - 1].sort.span);
                    self.page.group(keyword, last, "forall ".len());
                }
                EquationItem::OfSort(sort) => {
                    self.page.line(self.page.first(sort.span) - 1, 2 * STEP)
                }
                EquationItem::Equation(equation) => {
                    let (first, last) = self.tokens(equation.span);
                    let [left, right] = [equation.left, equation.right]
                        .map(|side| self.page.first(self.syntax.term(side).span));
                    if left > first {
                        self.page.fill(left, Rank::Clause);
                        self.page.group(first, left - 1, 0);
                    }
                    self.page.hug(right, Rank::Part);
                    self.page.group(left, last, STEP);
                    self.page.group(first, last, STEP);
                    self.page.line(first, 3 * STEP);
                }
            }
        }
    }
}
