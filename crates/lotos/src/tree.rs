//! The parse tree, for people to read.

use karri_layout::{Node, Nodes};
use karri_source::{FileId, Span};

use crate::format::{extents, parse};
use crate::syntax::{
    Declarations, EquationItem, ExitValue, ExpressionKind, Name, Offer, Operations, Operator,
    Prefix, Premise, Shape, Syntax, TermKind, TypeBody, TypeDefinition, Variables,
};

/// That of one file, or `None` if it has a syntax error.
pub fn tree(text: &str, file: FileId, is_library: bool) -> Option<Vec<Node>> {
    let syntax = parse(text, file, is_library).ok()?;
    let mut tree = Tree { nodes: Nodes::default(), syntax: &syntax, text };
    for term in &syntax.terms {
        let (kind, text) = match term.kind {
            TermKind::Apply { name, arity: 0, .. } => ("name", tree.text(name)),
            TermKind::Apply { name, infix: true, .. } => ("infix", tree.text(name)),
            TermKind::Apply { name, .. } => ("apply", tree.text(name)),
            TermKind::Of(sort) => ("of", tree.text(sort)),
            TermKind::Brackets => ("brackets", ""),
        };
        tree.nodes.add(kind, text, term.span);
    }
    for (expression, span) in syntax.expressions.values().zip(extents(&syntax).values()) {
        tree.behaviour(&expression.kind, *span);
    }
    syntax.types.values().for_each(|definition| tree.type_definition(definition));
    tree.names("library", &syntax.files[0].libraries);
    for (id, process) in &syntax.processes {
        tree.names("gate", &process.gates);
        tree.variables("parameter", &process.parameters);
        tree.names("sort", process.exit.iter().flatten());
        let functionality = if process.exit.is_some() { "exit" } else { "noexit" };
        tree.nodes.add("functionality", functionality, process.functionality_span);
        let is_whole = syntax.files[0].specification == Some(id);
        let kind = if is_whole { "specification" } else { "process" };
        tree.nodes.add(kind, tree.text(process.name), process.span);
    }
    Some(tree.nodes.into_tree())
}

struct Tree<'a> {
    nodes: Nodes,
    syntax: &'a Syntax,
    text: &'a str,
}

impl<'a> Tree<'a> {
    fn text(&self, name: Name) -> &'a str {
        &self.text[name.span.start as usize..name.span.end as usize]
    }

    fn names<'n>(&mut self, kind: &'static str, names: impl IntoIterator<Item = &'n Name>) {
        names.into_iter().for_each(|name| self.nodes.add(kind, self.text(*name), name.span));
    }

    fn variables<'v>(&mut self, kind: &'static str, all: impl IntoIterator<Item = &'v Variables>) {
        for Variables { names, sort } in all {
            for name in names {
                self.nodes.add(kind, [self.text(*name), self.text(*sort)].join(" : "), name.span);
            }
        }
    }

    fn premise(&mut self, kind: &'static str, Premise { left, right }: Premise) {
        let [left, right] = [left, right.unwrap_or(left)].map(|side| self.syntax.term(side).span);
        self.nodes.add(kind, "", left.to(right));
    }

    fn prefix(&mut self, prefix: &Prefix, span: Span) {
        let Prefix::Action { gate, offers, predicate } = prefix else {
            return self.nodes.add("guard", "", span);
        };
        for offer in offers {
            match offer {
                Offer::Send(term) => self.nodes.add("send", "", self.syntax.term(*term).span),
                Offer::Receive(variables) => self.variables("receive", [variables]),
            }
        }
        predicate.iter().for_each(|premise| self.premise("predicate", *premise));
        self.nodes.add("action", self.text(*gate), span);
    }

    /// Gives the kind of what it makes, and its sign.
    fn operator(&mut self, operator: &Operator) -> (&'static str, &'static str) {
        match operator {
            Operator::Enable { accept, .. } => {
                self.variables("variable", accept);
                ("enable", ">>")
            }
            Operator::Disable => ("disable", "[>"),
            Operator::Parallel(None) => ("parallel", "||"),
            Operator::Parallel(Some(gates)) => {
                self.names("gate", gates);
                ("parallel", if gates.is_empty() { "|||" } else { "|[ ]|" })
            }
            Operator::Choice => ("choice", "[]"),
        }
    }

    fn behaviour(&mut self, behaviour: &ExpressionKind, span: Span) {
        let (kind, text) = match behaviour {
            ExpressionKind::Missing => return,
            ExpressionKind::Stop => ("stop", ""),
            ExpressionKind::Exit(values) => {
                for value in values {
                    if let ExitValue::Any(sort) = value {
                        self.names("any", [sort]);
                    }
                }
                ("exit", "")
            }
            ExpressionKind::Call(call) => {
                self.names("gate", &call.gates);
                ("call", self.text(call.process))
            }
            ExpressionKind::Brackets(_) => ("brackets", ""),
            ExpressionKind::Prefixed(prefixes, _) => {
                prefixes.iter().for_each(|(prefix, span)| self.prefix(prefix, *span));
                ("sequence", "")
            }
            ExpressionKind::Chain(_, links) => {
                let kinds = links.iter().map(|link| {
                    let (kind, sign) = self.operator(&link.operator);
                    self.nodes.add("operator", sign, link.span);
                    kind
                });
                (kinds.fold("", |_, kind| kind), "")
            }
            ExpressionKind::Let(bindings, _) => {
                self.variables("variable", bindings.iter().map(|(variables, _)| variables));
                ("let", "")
            }
            ExpressionKind::Hide(gates, _) => {
                self.names("gate", gates);
                ("hide", "")
            }
            ExpressionKind::Sum(variables, _) => {
                self.variables("variable", variables);
                ("choice-of-values", "")
            }
            ExpressionKind::OverGates(ranges, operator, _) => {
                self.names("variable", ranges.iter().flat_map(|range| &range.names));
                self.names("among", ranges.iter().flat_map(|range| &range.range));
                match self.operator(operator) {
                    ("choice", _) => ("choice-of-gates", ""),
                    (_, sign) => ("par", sign),
                }
            }
        };
        self.nodes.add(kind, text, span);
    }

    fn type_definition(&mut self, definition: &TypeDefinition) {
        self.names("import", &definition.imports);
        match &definition.body {
            TypeBody::Declarations(declarations) => self.declarations(declarations),
            TypeBody::Copy(copy) => {
                self.names("actual", &copy.actuals);
                for (kind, all) in [("sortname", &copy.sorts), ("opnname", &copy.operations)] {
                    for replacement in all {
                        let names = [replacement.new, replacement.old].map(|name| self.text(name));
                        self.nodes.add(kind, names.join(" for "), replacement.new.span);
                    }
                }
            }
        }
        self.nodes.add("type", self.text(definition.name), definition.span);
    }

    fn declarations(&mut self, declarations: &Declarations) {
        for shorthand in &declarations.shorthands {
            self.names("sort", [&shorthand.sort]);
            match &shorthand.shape {
                Shape::Constructors(constructors) => {
                    self.names("constructor", constructors.iter().map(|it| &it.name));
                    self.variables("field", constructors.iter().flat_map(|it| &it.fields));
                }
                Shape::List { item } => self.names("list-of", [item]),
                Shape::Set { item } => self.names("set-of", [item]),
                Shape::Map { key, item } => {
                    self.names("map-from", [key]);
                    self.names("map-to", [item]);
                }
            }
        }
        for sort in &declarations.sorts {
            self.names(if sort.formal { "formal-sort" } else { "sort" }, [&sort.name]);
        }
        for Operations { names, parameters, result } in &declarations.operations {
            let sorts = Vec::from_iter(parameters.iter().map(|sort| self.text(*sort))).join(", ");
            let profile = format!("{sorts} -> {}", self.text(*result));
            for declared in names {
                let kind = match declared.pragmas.constructor {
                    _ if declared.formal => "formal-operation",
                    true => "constructor",
                    false => "operation",
                };
                let (name, mark) =
                    (self.text(declared.name), if declared.infix { "_" } else { "" });
                let text = format!("{mark}{name}{mark} : {}", profile.trim_start());
                self.nodes.add(kind, text, declared.name.span);
            }
        }
        for item in &declarations.equations {
            match item {
                EquationItem::Section { .. } => {}
                EquationItem::Forall(variables) => self.variables("variable", variables),
                EquationItem::OfSort(sort) => self.names("ofsort", [sort]),
                EquationItem::Equation(equation) => {
                    equation.premises.iter().for_each(|premise| self.premise("premise", *premise));
                    self.nodes.add("equation", "", equation.span);
                }
            }
        }
    }
}
