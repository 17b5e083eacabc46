//! What every check shares: the texts, the messages, and the map from uses to definitions.

use std::borrow::Cow;
use std::rc::Rc;

use foldhash::{HashMap, HashSet};
use karri_source::index::IndexBuilder;
use karri_source::{Diagnostic, Sources, Span};

use crate::built_in::{self, Namespace};
use crate::data::Reading;
use crate::report::Report;
use crate::scopes::ScopeId;
use crate::syntax::{Name, Symbol, Syntax};

pub(crate) struct Context<'a> {
    pub sources: &'a Sources,
    pub syntax: &'a Syntax,
    pub report: Report,
    pub index: IndexBuilder,
    /// The names of the derived operations that are worth declaring, if not all are.
    pub mentioned: Option<HashSet<Symbol>>,
    /// The readings that behaviours give to names that are constants of many sorts, by scope.
    pub constants: HashMap<(Symbol, ScopeId), Rc<[Reading]>>,
    /// The built-in libraries that a message has already asked for.
    advised: Vec<&'static str>,
}

impl<'a> Context<'a> {
    pub fn new(sources: &'a Sources, syntax: &'a Syntax, report: Report) -> Self {
        Context {
            sources,
            syntax,
            report,
            index: IndexBuilder::default(),
            mentioned: None,
            constants: HashMap::default(),
            advised: Vec::new(),
        }
    }

    /// The source's own spelling.
    pub fn text(&self, span: Span) -> &'a str {
        self.sources.slice(span)
    }

    /// A derived operation's name is not in the text: its span is that of what it comes from.
    pub fn spelling(&self, name: Name) -> Cow<'a, str> {
        let (text, upper) = (self.text(name.span), self.syntax.symbols.text(name.symbol));
        if text.eq_ignore_ascii_case(upper) {
            text.into()
        } else {
            upper.to_ascii_lowercase().into()
        }
    }

    pub fn duplicate(&mut self, what: &str, name: Name, first: Span) {
        let message = format!("{what} `{}` is declared twice", self.text(name.span));
        let error = Diagnostic::error(message).at(name.span, "").at(first, "first declared here");
        self.report.add(error.help("rename or remove one of them"));
    }

    /// Reports the names that one list declares twice.
    pub fn distinct(&mut self, what: &str, names: impl IntoIterator<Item = Name>) {
        let mut seen = HashMap::default();
        for name in names {
            if let Some(first) = seen.insert(name.symbol, name.span) {
                self.duplicate(what, name, first);
            }
        }
    }

    /// The one of `known` that `name` is most likely a misspelling of.
    pub fn nearest(&self, name: Name, known: impl Iterator<Item = Name>) -> Option<String> {
        let wrong = self.syntax.symbols.text(name.symbol);
        if !self.report.wants_advice() || wrong.len() > 100 {
            return None;
        }
        let allowed = wrong.len() / 3;
        let distances = known.filter_map(|known| {
            let text = self.syntax.symbols.text(known.symbol);
            (text.len().abs_diff(wrong.len()) <= allowed && text != wrong)
                .then(|| (strsim::osa_distance(wrong, text), known.span, known.symbol))
        });
        let (_, span, symbol) = distances.filter(|(distance, ..)| *distance <= allowed).min()?;
        Some(format!("did you mean `{}`?", self.spelling(Name { symbol, span })))
    }

    /// Reports a name that nothing declares, once, with the likeliest way out.
    pub fn unknown(
        &mut self,
        namespace: Namespace,
        what: &'static str,
        name: Name,
        known: impl Iterator<Item = Name>,
        otherwise: &str,
    ) {
        // What is unknown in a term may be a variable, which each definition declares anew.
        let is_first = match namespace {
            Namespace::Operation => self.report.is_first_here(what, name.symbol),
            _ => self.report.is_first(what, name.symbol),
        };
        if name.symbol == Symbol::MISSING || !is_first {
            return;
        }
        let libraries = built_in::declaring(namespace, self.syntax.symbols.text(name.symbol));
        if libraries.iter().any(|library| self.advised.contains(library)) {
            self.report.errors += 1;
            return;
        }
        let help = match libraries.first() {
            Some(library) => {
                self.advised.push(library);
                format!("add `library {library} endlib` after the specification's header")
            }
            None => self.nearest(name, known).unwrap_or_else(|| otherwise.to_owned()),
        };
        let message = format!("unknown {what} `{}`", self.text(name.span));
        self.report.add(Diagnostic::error(message).at(name.span, "").help(help));
    }
}

/// Gates or variables in scope, where inner ones hide outer ones until they are released.
pub(crate) struct Bindings<T> {
    visible: HashMap<Symbol, (Name, T)>,
    hidden: Vec<(Symbol, Option<(Name, T)>)>,
}

impl<T: Copy> Bindings<T> {
    pub fn new() -> Self {
        Bindings { visible: HashMap::default(), hidden: Vec::new() }
    }

    pub fn bind(&mut self, name: Name, meaning: T) {
        self.hidden.push((name.symbol, self.visible.insert(name.symbol, (name, meaning))));
    }

    pub fn get(&self, symbol: Symbol) -> Option<(Name, T)> {
        self.visible.get(&symbol).copied()
    }

    /// In no fixed order.
    pub fn names(&self) -> impl Iterator<Item = Name> {
        self.visible.values().map(|(name, _)| *name)
    }

    pub fn mark(&self) -> usize {
        self.hidden.len()
    }

    /// Undoes the bindings made since a mark.
    pub fn release(&mut self, mark: usize) {
        for (symbol, outer) in self.hidden.drain(mark..).rev() {
            match outer {
                Some(outer) => self.visible.insert(symbol, outer),
                None => self.visible.remove(&symbol),
            };
        }
    }
}
