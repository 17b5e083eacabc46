//! The definitions that a text holds, for the index. The checker adds the uses.

use foldhash::HashMap;
use karri_source::index::{Definition, DefinitionId, IndexBuilder, Kind};
use karri_source::{FileId, Sources, Span};
use smol_str::SmolStr;

use crate::syntax::{
    Channel, Declaration, Mode, Module, Name, Routine, Statement, Syntax, Type, TypeShape,
    has_pragma,
};

/// How to keep a local name that is not used.
pub fn advice(Definition { kind, name, .. }: &Definition) -> Option<String> {
    match kind {
        Kind::Gate | Kind::Exception => Some(format!("remove it, or write `access {name}`")),
        _ => Some(format!("remove it, or write `use {name}`")),
    }
}

/// `imports` is the file of each imported name.
pub(crate) fn define_all(
    index: &mut IndexBuilder,
    syntax: &Syntax,
    imports: &HashMap<SmolStr, FileId>,
    sources: &Sources,
) {
    let mut definer = Definer { index, syntax, sources };
    let modules = syntax.modules.iter().map(|module| (module.span.file, definer.module(module)));
    let modules = HashMap::from_iter(modules);
    syntax.statements.values().for_each(|(statement, span)| definer.statement(statement, *span));
    for name in syntax.modules.iter().flat_map(|module| &module.imports) {
        if let Some(file) = imports.get(&name.key()) {
            index.refer(name.span, modules[file]);
        }
    }
    if !syntax.modules[0].processes.iter().any(|process| process.name.is("MAIN")) {
        index.export_all();
    }
}

fn written(kind: Kind, name: &Name, extent: Span, signature: String) -> Definition {
    Definition::written(kind, &name.text, name.span, extent, signature)
}

fn declared(kind: Kind, prefix: &str, Declaration { name, of }: &Declaration) -> Definition {
    written(kind, name, name.span.to(of.span), [prefix, &name.text, ": ", &of.text].concat())
}

fn mode_text(mode: Mode) -> &'static str {
    match mode {
        Mode::In => "",
        Mode::InVar => "in var ",
        Mode::Out => "out ",
        Mode::InOut => "in out ",
    }
}

/// As `(x, y: T, out z: U)`, after a blank. Nothing if there is none.
fn listed<'d>(brackets: [&str; 2], items: impl Iterator<Item = (Mode, &'d Declaration)>) -> String {
    let (mut text, mut items, mut is_first) = (String::new(), items.peekable(), true);
    while let Some((mode, Declaration { name, of })) = items.next() {
        text.extend(if text.is_empty() { [" ", brackets[0]] } else { [",", " "] });
        text.extend([if is_first { mode_text(mode) } else { "" }, &name.text]);
        is_first =
            name.text.is_empty() || items.peek().is_none_or(|next| next.1.of.span != of.span);
        if is_first {
            text.extend([if name.text.is_empty() { "" } else { ": " }, &of.text]);
        }
    }
    if text.is_empty() { text } else { text + brackets[1] }
}

fn fields_text(fields: &[Declaration]) -> String {
    listed(["(", ")"], fields.iter().map(|field| (Mode::In, field)))
}

struct Definer<'a> {
    index: &'a mut IndexBuilder,
    syntax: &'a Syntax,
    sources: &'a Sources,
}

impl Definer<'_> {
    fn module(&mut self, module: &Module) -> DefinitionId {
        let Module { name, span, .. } = module;
        let imports = Vec::from_iter(module.imports.iter().map(|it| it.text.as_str())).join(", ");
        let imports = if imports.is_empty() { imports } else { format!(" ({imports})") };
        let signature = format!("module {}{imports}", name.text);
        // Its pragmas hold for all modules.
        let is_exported = !module.pragmas.is_empty();
        let definition =
            Definition { is_exported, ..written(Kind::Module, name, *span, signature) };
        let id = self.index.define_body(definition);
        module.types.iter().for_each(|it| self.type_definition(it));
        module.channels.iter().for_each(|it| self.channel(it));
        module.functions.iter().for_each(|it| self.routine(it, Kind::Operation));
        module.processes.iter().for_each(|it| self.routine(it, Kind::Process));
        id
    }

    fn type_definition(&mut self, Type { name, shape, span, .. }: &Type) {
        let text = |id| {
            self.sources
                .slice(self.syntax.expressions[id].1)
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
        };
        let range = |[low, high]: [_; 2]| format!("{} .. {}", text(low), text(high));
        let body = match shape {
            TypeShape::Constructors(constructors) => {
                let each = constructors
                    .iter()
                    .map(|(name, fields)| name.text.to_string() + &fields_text(fields));
                Vec::from_iter(each).join(", ")
            }
            TypeShape::List { item, is_sorted, is_set } => {
                let (order, kind) =
                    (if *is_sorted { "sorted " } else { "" }, if *is_set { "set" } else { "list" });
                format!("{order}{kind} of {}", item.text)
            }
            TypeShape::Array { bounds, item } => {
                format!("array [{}] of {}", range(*bounds), item.text)
            }
            TypeShape::Range { bounds, base } => {
                format!("range {} of {}", range(*bounds), base.text)
            }
            TypeShape::Predicate { variable: Declaration { name, of }, test } => {
                let test = test.map(|test| format!(" where {}", text(test))).unwrap_or_default();
                format!("{}: {}{test}", name.text, of.text)
            }
        };
        self.index.define_body(written(
            Kind::Type,
            name,
            *span,
            format!("type {} is {body}", name.text),
        ));
        match shape {
            TypeShape::Constructors(constructors) => {
                let mut known = HashMap::default();
                for (constructor, fields) in constructors {
                    let extent = fields
                        .last()
                        .map_or(constructor.span, |it| constructor.span.to(it.of.span));
                    let signature =
                        format!("{}{}: {}", constructor.text, fields_text(fields), name.text);
                    let id = self.index.define(written(
                        Kind::Constructor,
                        constructor,
                        extent,
                        signature,
                    ));
                    self.fields(fields, Some(id), &mut known);
                }
            }
            TypeShape::Predicate { variable, .. } => {
                self.local(declared(Kind::Variable, "", variable), *span, true)
            }
            _ => {}
        }
    }

    /// Fields of one name are one field, within a type or a channel.
    fn fields(
        &mut self,
        fields: &[Declaration],
        parent: Option<DefinitionId>,
        known: &mut HashMap<SmolStr, DefinitionId>,
    ) {
        for field in fields.iter().filter(|field| !field.name.text.is_empty()) {
            if let Some(&first) = known.get(&field.name.key()) {
                self.index.redeclare(field.name.span, first);
            } else {
                let definition = Definition { parent, ..declared(Kind::Field, "", field) };
                known.insert(field.name.key(), self.index.define(definition));
            }
        }
    }

    fn channel(&mut self, Channel { name, profiles, span }: &Channel) {
        let each =
            profiles.iter().map(|it| if it.is_empty() { " ()".into() } else { fields_text(it) });
        let signature = format!("channel {} is{}", name.text, Vec::from_iter(each).join(","));
        self.index.define_body(written(Kind::Channel, name, *span, signature));
        let mut known = HashMap::default();
        profiles.iter().for_each(|fields| self.fields(fields, None, &mut known));
    }

    fn routine(&mut self, routine: &Routine, kind: Kind) {
        let Routine { name, events, parameters, result, pragmas, body, span, .. } = routine;
        let noun = if kind == Kind::Process { "process" } else { "function" };
        let signature = [
            noun,
            " ",
            &name.text,
            &listed(["[", "]"], events.iter().map(|event| (Mode::In, event))),
            &listed(["(", ")"], parameters.iter().map(|(mode, it)| (*mode, it))),
            if result.is_some() { ": " } else { "" },
            result.as_ref().map_or("", |result| &result.text),
        ];
        let has = |pragma| has_pragma(pragmas, pragma);
        let is_header = body.is_none() || has("external") || has("virtual");
        let is_for_c = has("implementedby") && !has("external");
        let is_exported = kind == Kind::Process && name.is("MAIN") || has("virtual") || is_for_c;
        self.index.define_body(Definition {
            noun,
            is_exported,
            ..written(kind, name, *span, signature.concat())
        });
        for event in events {
            let is_gate = kind == Kind::Process && !event.of.is("exit");
            let kind = if is_gate { Kind::Gate } else { Kind::Exception };
            self.local(declared(kind, "", event), *span, is_header);
        }
        for (mode, parameter) in parameters {
            self.local(declared(Kind::Parameter, mode_text(*mode), parameter), *span, is_header);
        }
    }

    fn local(&mut self, definition: Definition, scope: Span, is_exported: bool) {
        self.index.define(Definition { scope: Some(scope), is_exported, ..definition });
    }

    fn statement(&mut self, statement: &Statement, span: Span) {
        let (kind, prefix, declarations) = match statement {
            Statement::Var(variables, _) | Statement::Case { variables, .. } => {
                (Kind::Variable, "var ", variables)
            }
            Statement::Hide(gates, _) => (Kind::Gate, "hide ", gates),
            Statement::Trap { handlers, .. } => {
                let after =
                    handlers.last().map_or(span.start, |it| self.syntax.statements[it.1].1.end);
                for (name, _) in handlers {
                    let definition =
                        written(Kind::Exception, name, name.span, format!("trap {}", name.text));
                    self.local(definition, Span { start: after.min(span.end), ..span }, false);
                }
                return;
            }
            Statement::Loop(repetition) => {
                if let Some(label) = &repetition.label {
                    let signature = format!("loop {}", label.text);
                    self.local(written(Kind::Loop, label, label.span, signature), span, true);
                }
                return;
            }
            _ => return,
        };
        let scope = Span {
            start: declarations.first().map_or(span.start, |it| it.name.span.start),
            ..span
        };
        declarations.iter().for_each(|it| self.local(declared(kind, prefix, it), scope, false));
    }
}
