//! What can be called: constructors, functions, processes and the profiles of channels.

use std::rc::Rc;

use cranelift_entity::entity_impl;
use karri_data::{OperationId, SortId};
use karri_source::Span;
use smol_str::SmolStr;

use super::Checker;
use super::composites::Composite;
use crate::syntax::{Declaration, Mode, Name};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CallableId(u32);
entity_impl!(CallableId, "callable");

/// Anything that takes typed arguments.
#[derive(Clone)]
pub struct Callable {
    pub name: Name,
    pub parameters: Rc<[Parameter]>,
    pub result: SortId,
    pub meaning: Meaning,
}

#[derive(Clone)]
pub struct Parameter {
    pub name: SmolStr,
    /// That of its name, if a text declares it.
    pub span: Span,
    pub sort: SortId,
    pub mode: Mode,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Meaning {
    Constructor(OperationId),
    /// It is *asked* for if it is predefined, or in a `with` clause.
    Derived {
        function: karri_types::Function,
        sort: SortId,
        is_asked: bool,
    },
    Composite(Composite),
    Function(usize),
    Process(usize),
    /// One of a channel's.
    Profile,
}

impl Callable {
    /// One that no text declares.
    pub fn unwritten(name: &str, sorts: &[SortId], result: SortId, meaning: Meaning) -> Callable {
        let parameter = |&sort| Parameter {
            name: SmolStr::default(),
            span: Span::default(),
            sort,
            mode: Mode::In,
        };
        let name = Name { text: name.into(), span: Span::default() };
        Callable { name, parameters: sorts.iter().map(parameter).collect(), result, meaning }
    }

    pub fn outputs(&self) -> Vec<SortId> {
        self.parameters.iter().filter(|it| it.is_output()).map(|it| it.sort).collect()
    }

    pub fn has_profile_of(&self, other: &Callable) -> bool {
        let [own, theirs] = [self, other]
            .map(|callable| callable.parameters.iter().map(|it| (it.sort, it.is_output())));
        self.result == other.result && own.eq(theirs)
    }
}

impl Parameter {
    pub fn is_input(&self) -> bool {
        self.mode != Mode::Out
    }

    pub fn is_output(&self) -> bool {
        matches!(self.mode, Mode::Out | Mode::InOut)
    }
}

impl Meaning {
    pub fn derived(self) -> Option<karri_types::Function> {
        if let Meaning::Derived { function, .. } = self { Some(function) } else { None }
    }
}

impl Checker<'_> {
    pub(super) fn parameter(&mut self, mode: Mode, declaration: &Declaration) -> Parameter {
        let Name { text: name, span } = declaration.name.clone();
        Parameter { name, span, sort: self.sort(&declaration.of), mode }
    }

    /// The one that has this name and profile already, if any.
    pub(super) fn twin(&self, callable: &Callable) -> Option<CallableId> {
        let namesakes = self.functions.get(&callable.name.key())?;
        namesakes
            .like(callable)
            .iter()
            .copied()
            .find(|&other| self.callables[other].has_profile_of(callable))
    }

    pub(super) fn declare_function(&mut self, callable: Callable) -> CallableId {
        if let Some(twin) = self.twin(&callable).filter(|_| !self.is_broken(&callable)) {
            let is_constructor = matches!(callable.meaning, Meaning::Constructor(_));
            let what = if is_constructor { "constructor" } else { "function" };
            self.report_twice(what, &callable.name, self.callables[twin].name.span);
        }
        self.add_function(callable)
    }

    pub(super) fn add_function(&mut self, callable: Callable) -> CallableId {
        self.has_numeric_names |= callable.name.text.starts_with(|it: char| it.is_ascii_digit());
        self.functions
            .entry(callable.name.key())
            .or_default()
            .add(self.callables.next_key(), &callable);
        self.callables.push(callable)
    }
}
