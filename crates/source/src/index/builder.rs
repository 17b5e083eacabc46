//! Gathers definitions and uses in any order, and sorts them into an index.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::scopes::Scopes;
use super::{Definition, DefinitionId, Index, Occurrence, Role};
use crate::words::is_in_word;
use crate::{Sources, Span};

/// A definition, which may be yet to come.
#[derive(Clone, Copy, Debug)]
pub enum Target {
    /// The one whose name is there, or the one derived from it that the use spells.
    Named(Span),
    Known(DefinitionId),
}

impl From<Span> for Target {
    fn from(name: Span) -> Self {
        Target::Named(name)
    }
}

impl From<DefinitionId> for Target {
    fn from(id: DefinitionId) -> Self {
        Target::Known(id)
    }
}

/// The default one is off: it notes no use, so a run that wants no index pays nothing.
#[derive(Debug, Default)]
pub struct IndexBuilder {
    pub is_on: bool,
    definitions: Vec<Definition>,
    written: HashMap<Span, DefinitionId>,
    /// By origin and name in upper case.
    derived: HashMap<(Span, String), DefinitionId>,
    references: Vec<(Span, Target, Role)>,
    bodies: Vec<(Span, Target)>,
}

impl IndexBuilder {
    pub fn new(is_on: bool) -> Self {
        IndexBuilder { is_on, ..Self::default() }
    }

    pub fn define(&mut self, definition: Definition) -> DefinitionId {
        let (id, span) =
            (DefinitionId(self.definitions.len() as u32), definition.span.unwrap_or_default());
        if definition.is_derived {
            self.derived.entry((span, definition.name.to_ascii_uppercase())).or_insert(id);
        } else if span.start < span.end {
            self.written.insert(span, id);
            self.references.push((span, id.into(), Role::Definition));
        }
        self.definitions.push(definition);
        id
    }

    /// Defines something, and makes all in its extent part of it.
    pub fn define_body(&mut self, definition: Definition) -> DefinitionId {
        let (extent, id) = (definition.extent.unwrap_or_default(), self.define(definition));
        self.enclose(extent, id);
        id
    }

    /// Makes a name one more declaration of the same thing.
    pub fn redeclare(&mut self, name: Span, id: DefinitionId) {
        self.written.insert(name, id);
        self.refer_as(name, id, Role::Mention);
    }

    /// Makes all in a span part of a definition.
    pub fn enclose(&mut self, body: Span, owner: impl Into<Target>) {
        if self.is_on {
            self.bodies.push((body, owner.into()));
        }
    }

    pub fn refer(&mut self, usage: Span, target: impl Into<Target>) {
        self.refer_as(usage, target, Role::Use);
    }

    /// Of several that spell their name at one place, the last counts.
    pub fn refer_as(&mut self, usage: Span, target: impl Into<Target>, role: Role) {
        if self.is_on {
            self.references.push((usage, target.into(), role));
        }
    }

    /// What a text declares with the name at a span.
    pub fn written_at(&mut self, name: Span) -> Option<(DefinitionId, &mut Definition)> {
        self.written.get(&name).map(|&id| (id, &mut self.definitions[id.index()]))
    }

    /// Exports all that an importer could name.
    pub fn export_all(&mut self) {
        self.definitions.iter_mut().for_each(|it| it.is_exported |= it.scope.is_none());
    }

    fn resolve(&self, target: Target, spelling: &str) -> Option<DefinitionId> {
        let origin = match target {
            Target::Known(id) => return Some(id),
            Target::Named(origin) => origin,
        };
        let written = self.written.get(&origin).copied();
        let derived = || self.derived.get(&(origin, spelling.to_ascii_uppercase())).copied();
        let is_spelt =
            |id: &DefinitionId| self.definitions[id.index()].name.eq_ignore_ascii_case(spelling);
        written.filter(is_spelt).or_else(derived).or(written)
    }

    /// The use shrinks to the name that it starts with. If there is none, it is implied.
    fn occurrence(&self, reference: (Span, Target, Role), sources: &Sources) -> Option<Occurrence> {
        let (mut span, target, mut role) = reference;
        let text = sources.slice(span);
        let definition = self.resolve(target, text)?;
        let Definition { name, kind, .. } = &self.definitions[definition.index()];
        match text.as_bytes().split_at_checked(name.len()) {
            // A library may be imported under another name.
            _ if *kind == super::Kind::Module => {}
            Some((start, rest))
                if start.eq_ignore_ascii_case(name.as_bytes())
                    && !rest.first().copied().is_some_and(is_in_word) =>
            {
                span.end = span.start + name.len() as u32;
            }
            _ if role == Role::Mention => return None,
            _ => role = Role::Implied,
        }
        Some(Occurrence { span, definition, role, within: None })
    }

    /// Sets what each of these sorted occurrences is part of.
    fn place(&self, occurrences: &mut [Occurrence]) {
        let bodies =
            self.bodies.iter().filter_map(|&(body, it)| Some((body, self.resolve(it, "")?)));
        let mut bodies = Vec::from_iter(bodies);
        bodies.sort_by_key(|(body, _)| (body.file, body.start, Reverse(body.end)));
        let (mut bodies, mut open) = (bodies.into_iter().peekable(), Vec::<(Span, _)>::new());
        for Occurrence { span, definition, role, within } in occurrences {
            let has_begun = |it: &(Span, _)| (it.0.file, it.0.start) <= (span.file, span.start);
            while let Some(body) = bodies.next_if(has_begun) {
                while open
                    .pop_if(|it| it.0.file != body.0.file || it.0.end <= body.0.start)
                    .is_some()
                {}
                open.push(body);
            }
            let is_other = |it: &&(Span, _)| {
                it.0.contains(*span) && (*role != Role::Definition || it.1 != *definition)
            };
            *within = open.iter().rev().find(is_other).map(|it| it.1);
        }
    }

    /// If the text `has_errors`, words that no checker resolved are matched by name and scope.
    pub fn finish(mut self, sources: &Sources, comments: &[Span], has_errors: bool) -> Index {
        let references = std::mem::take(&mut self.references).into_iter().rev();
        let mut all = Vec::from_iter(references.filter_map(|it| self.occurrence(it, sources)));
        all.sort_by_key(|it| {
            (it.span.file, it.span.start, it.role == Role::Implied, it.role != Role::Definition)
        });
        all.dedup_by(|later, kept| match later.role {
            Role::Implied => later == kept,
            _ => {
                kept.role != Role::Implied
                    && kept.span.file == later.span.file
                    && later.span.start < kept.span.end
            }
        });
        let mut index = Index { comments: comments.to_vec(), ..Index::default() };
        index.comments.sort();
        index.scopes = Scopes::new(&self.definitions);
        if has_errors {
            let guesses = index.scopes.guesses(&self.definitions, &all, &index.comments, sources);
            all.extend(guesses);
            all.sort_by_key(|it| (it.span.file, it.span.start));
        }
        self.place(&mut all);

        let mut definitions = self.definitions;
        for own in all.iter().filter(|it| it.role == Role::Definition) {
            let parent = &mut definitions[own.definition.index()].parent;
            *parent = parent.or(own.within);
        }
        index.uses = all.iter().copied().filter(|it| it.role != Role::Definition).collect();
        index.uses.sort_by_key(Occurrence::group);
        all.retain(|it| it.role != Role::Implied);
        index.listed = (0..definitions.len() as u32).map(DefinitionId).collect();
        index.listed.sort_by_cached_key(|id| {
            let span = definitions[id.index()].span;
            (span.is_none(), span)
        });
        Index { definitions, occurrences: all, ..index }
    }
}
