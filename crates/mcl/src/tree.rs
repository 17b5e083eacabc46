//! The parse tree, for people to read. It is of the formula with its macros expanded.

use std::path::Path;

use karri_layout::{Node, Nodes};
use karri_property::Junctor::{All, Any};
use karri_source::{FileId, Sources, Span};

use crate::syntax::{Declaration, Kind, Pattern, Place};
use crate::{Imports, parse_file};

/// That of a text that was read from `folder`, or `None` if it has a syntax error.
pub fn tree(
    sources: &mut Sources,
    file: FileId,
    folder: &Path,
    imports: Imports,
) -> Option<Vec<Node>> {
    let (expansion, terms) = parse_file(sources, file, folder, imports).ok()?;
    let mut tree = Tree { nodes: Nodes::default(), text: expansion.text() };
    for term in terms {
        let (kind, text) = tree.parts(&term.kind, term.place);
        tree.add(kind, text.map_or("", |place| place.of(expansion.text())), term.place);
    }
    let mut nodes = tree.nodes.into_tree();
    nodes.iter_mut().for_each(|node| node.span = expansion.span(node.span.start..node.span.end));
    Some(nodes)
}

struct Tree<'a> {
    /// Their spans are still in the expanded text.
    nodes: Nodes,
    text: &'a str,
}

impl Tree<'_> {
    fn add(&mut self, kind: &'static str, text: &str, Place { start, end }: Place) {
        self.nodes.add(kind, text, Span { start, end, ..Span::default() });
    }

    fn variables<'d>(&mut self, declarations: impl IntoIterator<Item = &'d Declaration>) {
        for Declaration { name, kind } in declarations {
            self.add("variable", &[name.of(self.text), kind.name()].join(":"), *name);
        }
    }

    fn patterns<'p>(&mut self, patterns: impl IntoIterator<Item = &'p Pattern>) {
        for pattern in patterns {
            match *pattern {
                Pattern::Gate(name) => self.add("gate", name.of(self.text), name),
                Pattern::Any { name: Some(name), kind: Some(kind), .. } => {
                    self.variables([&Declaration { name, kind }])
                }
                _ => {}
            }
        }
    }

    /// Adds the parts of a term that are no terms. Gives its kind, and the place of its own text.
    fn parts(&mut self, term: &Kind, whole: Place) -> (&'static str, Option<Place>) {
        match term {
            Kind::FixedPoint { parameters: all, .. } | Kind::Let(all, _) => {
                self.variables(all.iter().map(|it| &it.0))
            }
            Kind::Quantifier(_, all, _) => self.variables(all.iter().map(|it| &it.0)),
            Kind::For { counter, .. } => self.variables([counter]),
            Kind::Loop(it) => {
                self.variables(it.parameters.iter().map(|it| &it.0).chain(&it.results))
            }
            Kind::Case(_, branches) => self.patterns(branches.iter().map(|it| &it.pattern)),
            Kind::Action(action) => self.patterns(&action.offers),
            _ => {}
        }
        let kind = match term {
            Kind::Constant(_) => return ("constant", Some(whole)),
            Kind::Label { is_regex, .. } => {
                return (if *is_regex { "regex" } else { "label" }, Some(whole));
            }
            Kind::Apply(name, operands) => {
                return (if operands.is_empty() { "name" } else { "apply" }, Some(*name));
            }
            Kind::FixedPoint { is_greatest, name, .. } => {
                return (if *is_greatest { "nu" } else { "mu" }, Some(*name));
            }
            Kind::Not(_) => "not",
            Kind::Junction(All, _) => "and",
            Kind::Junction(Any, _) => "or",
            Kind::Implies(..) => "implies",
            Kind::Parity { differ: true, .. } => "xor",
            Kind::Parity { .. } => "equ",
            Kind::Of(..) => "of",
            Kind::Modality(All, ..) => "box",
            Kind::Modality(Any, ..) => "diamond",
            Kind::Looping(_) => "looping",
            Kind::Quantifier(All, ..) => "forall",
            Kind::Quantifier(Any, ..) => "exists",
            Kind::Let(..) => "let",
            Kind::If { .. } => "if",
            Kind::Case(..) => "case",
            Kind::Internal => "tau",
            Kind::Action(_) => "action",
            Kind::Nil => "nil",
            Kind::Sequence(_) => "sequence",
            Kind::Alternatives(_) => "alternatives",
            Kind::Star(_) => "star",
            Kind::Plus(_) => "plus",
            Kind::Optional(_) => "optional",
            Kind::Counted(..) => "counted",
            Kind::While(..) => "while",
            Kind::Repeat(..) => "repeat",
            Kind::For { .. } => "for",
            Kind::Loop(_) => "loop",
            Kind::Continue(_) => "continue",
            Kind::Exit(_) => "exit",
        };
        (kind, None)
    }
}
