//! Types, with the sorts, operations and variables that they declare, derive or rename.

use foldhash::{HashMap, HashSet};
use karri_source::Span;
use karri_source::index::{Definition, Kind, Role};

use super::{Definer, between};
use crate::data::{Catalogue, Compiled, Item, usual_spelling};
use crate::syntax::{
    Constructor, Declarations, Declared, EquationItem, Name, Shape, Shorthand, TypeBody,
    TypeDefinition, TypeId,
};

fn marked(name: &str, is_infix: bool) -> String {
    if is_infix { format!("_{name}_") } else { name.to_owned() }
}

impl Definer<'_, '_> {
    pub(super) fn type_definition(&mut self, id: TypeId, scope: Option<Span>) {
        let TypeDefinition { name, imports, body, span } = &self.context.syntax.types[id];
        let copying = match body {
            TypeBody::Copy(copy) if copy.actuals.is_empty() => " renamedby ...".to_owned(),
            TypeBody::Copy(copy) => between(" actualizedby ", self.list(&copy.actuals), ""),
            TypeBody::Declarations(_) => String::new(),
        };
        let signature = format!(
            "type {}{}{copying}",
            self.text(*name),
            between(" is ", self.list(imports), "")
        );
        let definition = self.written(Kind::Type, *name, *span, signature, scope);
        self.context.index.define_body(definition);
        self.type_scopes[id] = scope;
        let TypeBody::Declarations(Declarations { shorthands, sorts, operations, equations }) =
            body
        else {
            return;
        };
        shorthands.iter().for_each(|shorthand| self.shorthand(shorthand, scope));
        for sort in sorts {
            let signature = format!("sort {}", self.text(sort.name));
            self.context.index.define(self.written(
                Kind::Sort,
                sort.name,
                sort.name.span,
                signature,
                scope,
            ));
        }
        for group in operations {
            let profile = format!(
                "{}-> {}",
                between("", self.list(&group.parameters), " "),
                self.text(group.result)
            );
            for Declared { name: own, infix, formal, pragmas } in &group.names {
                let signature = format!("{} : {profile}", marked(self.text(*own), *infix));
                let kind = if pragmas.constructor { Kind::Constructor } else { Kind::Operation };
                self.context.index.define(self.written(
                    kind,
                    *own,
                    own.span.to(group.result.span),
                    signature,
                    scope,
                ));
                if *formal {
                    self.context.index.refer_as(name.span, own.span, Role::Implied);
                }
            }
        }
        self.equation_variables(equations, *span);
    }

    fn equation_variables(&mut self, items: &[EquationItem], whole: Span) {
        // Backwards, so that each scope's end is known.
        let (mut section_end, mut group_end) = (whole.end, whole.end);
        for (at, item) in items.iter().enumerate().rev() {
            match item {
                EquationItem::Section { .. } => section_end = group_end,
                EquationItem::OfSort(name) => group_end = name.span.start,
                EquationItem::Forall(groups) => {
                    let is_of_group = matches!(items[..at].last(), Some(EquationItem::OfSort(_)));
                    let (start, end) = (
                        groups[0].names[0].span.start,
                        if is_of_group { group_end } else { section_end },
                    );
                    groups.iter().for_each(|it| {
                        self.variables(Kind::Variable, it, Span { start, end, ..whole }, false)
                    });
                    group_end = start;
                }
                EquationItem::Equation(_) => {}
            }
        }
    }

    fn constructor_text(&self, Constructor { name, infix, fields }: &Constructor) -> String {
        marked(self.text(*name), *infix) + &between(" (", self.groups(fields), ")")
    }

    fn shorthand(&mut self, Shorthand { sort, shape }: &Shorthand, scope: Option<Span>) {
        let name = self.text(*sort);
        let signature = match shape {
            Shape::Constructors(constructors) => {
                let word = if constructors.iter().all(|it| it.fields.is_empty()) {
                    "enum"
                } else {
                    "union"
                };
                let each = Vec::from_iter(constructors.iter().map(|it| self.constructor_text(it)));
                format!("{word} {} : {name}", each.join(", "))
            }
            Shape::List { item } => format!("list {name} elements {}", self.text(*item)),
            Shape::Set { item } => format!("set {name} elements {}", self.text(*item)),
            Shape::Map { key, item } => {
                format!("map {name} keys {} elements {}", self.text(*key), self.text(*item))
            }
        };
        self.context.index.define(self.written(Kind::Sort, *sort, sort.span, signature, scope));
        let Shape::Constructors(constructors) = shape else { return };
        let mut known = HashMap::default();
        for constructor in constructors {
            let (own, signature) =
                (constructor.name, format!("{} : {name}", self.constructor_text(constructor)));
            let extent = constructor.fields.last().map_or(own.span, |it| own.span.to(it.sort.span));
            let parent = Some(self.context.index.define(self.written(
                Kind::Constructor,
                own,
                extent,
                signature,
                scope,
            )));
            for (field, of) in constructor.each_field() {
                if let Some(&first) = known.get(&field.symbol) {
                    self.context.index.redeclare(field.span, first);
                    continue;
                }
                let signature = format!("{} : {name} -> {}", self.text(field), self.text(of));
                let definition =
                    self.written(Kind::Field, field, field.span.to(of.span), signature, scope);
                known.insert(
                    field.symbol,
                    self.context.index.define(Definition { parent, ..definition }),
                );
            }
        }
    }

    /// The sorts and operations that get their name from a renaming or a shorthand. A copy that keeps
    /// its name counts as its original.
    pub(super) fn made_items(&mut self, catalogue: &Catalogue) {
        let mut seen = HashSet::default();
        let mut is_new = |this: &mut Self, name: Name| {
            let is_spelt = this
                .context
                .text(name.span)
                .eq_ignore_ascii_case(this.context.syntax.symbols.text(name.symbol));
            let is_written = is_spelt && this.context.index.written_at(name.span).is_some();
            (!is_written && seen.insert((name.span, name.symbol))).then_some(is_spelt)
        };
        for sort in catalogue.sorts.values() {
            if is_new(self, sort.item.name).is_some() {
                self.made_item(
                    Kind::Sort,
                    &sort.item,
                    format!("sort {}", self.text(sort.item.name)),
                    true,
                );
            }
        }
        for operation in catalogue.operations.values().filter(|it| !it.item.holders.is_empty()) {
            if let Some(is_spelt) = is_new(self, operation.item.name) {
                let kind = if operation.item.pragmas.constructor {
                    Kind::Constructor
                } else {
                    Kind::Operation
                };
                self.made_item(
                    kind,
                    &operation.item,
                    catalogue.profile(self.context, operation),
                    is_spelt,
                );
            }
        }
    }

    fn made_item(&mut self, kind: Kind, item: &Item, signature: String, is_spelt: bool) {
        let holder = item.holders[0];
        let (name, scope) = (item.name, self.type_scopes[holder]);
        let definition = if is_spelt {
            self.written(kind, name, name.span, signature, scope)
        } else {
            let parent = self
                .context
                .index
                .written_at(self.context.syntax.types[holder].name.span)
                .map(|it| it.0);
            Definition {
                scope,
                parent,
                ..Definition::derived(
                    kind,
                    usual_spelling(&self.context.spelling(name)),
                    name.span,
                    signature,
                )
            }
        };
        self.context.index.define(definition);
    }

    /// A sort needs its constructors, named or not, as an input ranges over them all.
    pub(super) fn constructors(&mut self, Compiled { signature, .. }: &Compiled) {
        for sort in signature.sorts.values() {
            for span in sort.constructors.iter().map(|id| signature.operations[*id].span) {
                if let Some((id, definition)) =
                    self.context.index.written_at(span).filter(|it| it.1.kind != Kind::Sort)
                {
                    definition.kind = Kind::Constructor;
                    definition.noun = Kind::Constructor.noun();
                    self.context.index.refer_as(sort.span, id, Role::Implied);
                }
            }
        }
    }
}
