//! The definitions of a specification and its libraries, for the index. The checks add the uses.

mod behaviours;
mod types;

use std::path::Path;

use cranelift_entity::SecondaryMap;
use karri_source::Span;
use karri_source::index::{self, DefinitionId, Kind};

use crate::context::Context;
use crate::data::{Catalogue, Compiled};
use crate::imports::Imports;
use crate::syntax::{Definition, Name, ProcessDefinition, Symbol, TypeId, Variables};

pub(crate) fn define_all(
    context: &mut Context,
    imports: &Imports,
    catalogue: &Catalogue,
    compiled: &Compiled,
) {
    let syntax = context.syntax;
    let mut definer = Definer { context, type_scopes: SecondaryMap::new() };
    let mut blocks = Vec::new();
    let modules = syntax.files.iter().map(|file| {
        blocks.push((&file.definitions, None));
        let Some(id) = file.specification else { return definer.library(file.span) };
        blocks.push((&syntax.processes[id].locals, None));
        definer.process(&syntax.processes[id], Kind::Module, None)
    });
    let modules = Vec::from_iter(modules);
    while let Some((block, scope)) = blocks.pop() {
        for definition in block {
            match *definition {
                Definition::Library(_) => {}
                Definition::Type(id) => definer.type_definition(id, scope),
                Definition::Process(id) => {
                    let process = &syntax.processes[id];
                    definer.process(process, Kind::Process, scope);
                    blocks.push((&process.locals, Some(process.span)));
                }
            }
        }
    }
    definer.made_items(catalogue);
    definer.constructors(compiled);
    for name in syntax.files.iter().flat_map(|file| &file.libraries) {
        if let Some(&file) = imports.targets.get(&name.span) {
            context.index.refer(name.span, modules[file]);
        }
    }
    if syntax.files[0].specification.is_none() {
        context.index.export_all();
    }
}

struct Definer<'d, 'a> {
    context: &'d mut Context<'a>,
    type_scopes: SecondaryMap<TypeId, Option<Span>>,
}

impl<'a> Definer<'_, 'a> {
    fn text(&self, name: Name) -> &'a str {
        if name.symbol == Symbol::MISSING { "" } else { self.context.text(name.span) }
    }

    fn list(&self, names: &[Name]) -> String {
        Vec::from_iter(names.iter().map(|name| self.text(*name))).join(", ")
    }

    /// As `x, y : S, z : T`.
    fn groups(&self, groups: &[Variables]) -> String {
        let group = |it: &Variables| format!("{} : {}", self.list(&it.names), self.text(it.sort));
        Vec::from_iter(groups.iter().map(group)).join(", ")
    }

    fn written(
        &self,
        kind: Kind,
        name: Name,
        extent: Span,
        signature: String,
        scope: Option<Span>,
    ) -> index::Definition {
        let text = self.text(name);
        let span = if text.is_empty() { Span { end: extent.start, ..extent } } else { name.span };
        index::Definition {
            scope,
            ..index::Definition::written(kind, text, span, extent, signature)
        }
    }

    fn library(&mut self, whole: Span) -> DefinitionId {
        let path = Path::new(self.context.sources.name(whole.file));
        let name = path.file_stem().unwrap_or_default().to_string_lossy();
        let (start, signature) = (Span { end: 0, ..whole }, format!("library {name}"));
        let definition = index::Definition::written(Kind::Module, &name, start, whole, signature);
        self.context.index.define_body(index::Definition { noun: "library", ..definition })
    }

    /// Or the specification, which is a module.
    fn process(
        &mut self,
        process: &ProcessDefinition,
        kind: Kind,
        scope: Option<Span>,
    ) -> DefinitionId {
        let ProcessDefinition { name, gates, parameters, exit, body, body_span, span, .. } =
            process;
        let (is_exported, noun) =
            if kind == Kind::Module { (true, "specification") } else { (false, "process") };
        let signature = format!(
            "{noun} {}{}{} : {}",
            self.text(*name),
            between(" [", self.list(gates), "]"),
            between(" (", self.groups(parameters), ")"),
            exit.as_ref()
                .map_or("noexit".into(), |it| format!("exit{}", between(" (", self.list(it), ")"))),
        );
        let definition = self.written(kind, *name, *span, signature, scope);
        let id =
            self.context.index.define_body(index::Definition { noun, is_exported, ..definition });
        self.gates(gates, *body_span);
        parameters
            .iter()
            .for_each(|group| self.variables(Kind::Parameter, group, *body_span, false));
        self.behaviour(*body, *body_span);
        id
    }

    fn gates(&mut self, names: &[Name], scope: Span) {
        for &name in names {
            let signature = format!("gate {}", self.text(name));
            let definition = self.written(Kind::Gate, name, name.span, signature, Some(scope));
            self.context.index.define(definition);
        }
    }

    /// `is_exported` if the text cannot do without their names.
    fn variables(&mut self, kind: Kind, group: &Variables, scope: Span, is_exported: bool) {
        for &name in &group.names {
            let signature = [self.text(name), " : ", self.text(group.sort)].concat();
            let definition =
                self.written(kind, name, name.span.to(group.sort.span), signature, Some(scope));
            self.context.index.define(index::Definition { is_exported, ..definition });
        }
    }
}

/// Nothing if the text is empty.
fn between(before: &str, text: String, after: &str) -> String {
    if text.is_empty() { text } else { [before, &text, after].concat() }
}
