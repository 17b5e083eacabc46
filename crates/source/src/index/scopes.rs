//! What can be named at a place.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::{Definition, DefinitionId, Index, Kind, Occurrence, Role};
use crate::{FileId, Sources, Span, words};

#[derive(Clone, Debug, Default)]
pub(super) struct Scopes {
    everywhere: Vec<DefinitionId>,
    /// By start, outer ones first.
    local: Vec<Scope>,
}

#[derive(Clone, Debug)]
struct Scope {
    span: Span,
    of: DefinitionId,
    /// The last one before it that reaches its start.
    outer: Option<usize>,
}

impl Scope {
    fn reaches(&self, file: FileId, offset: u32) -> bool {
        self.span.file == file && offset <= self.span.end
    }

    fn has_begun(&self, file: FileId, offset: u32) -> bool {
        (self.span.file, self.span.start) <= (file, offset)
    }
}

impl Scopes {
    pub fn new(definitions: &[Definition]) -> Scopes {
        let (mut everywhere, mut local) = (Vec::new(), Vec::new());
        for (definition, of) in definitions.iter().zip((0..).map(DefinitionId)) {
            match definition.scope {
                Some(span) => local.push(Scope { span, of, outer: None }),
                None => everywhere.push(of),
            }
        }
        local.sort_by_key(|it| (it.span.file, it.span.start, Reverse(it.span.end)));
        let mut open = Vec::<usize>::new();
        for at in 0..local.len() {
            let Span { file, start, .. } = local[at].span;
            while open.pop_if(|outer| !local[*outer].reaches(file, start)).is_some() {}
            local[at].outer = open.last().copied();
            open.push(at);
        }
        Scopes { everywhere, local }
    }

    /// A use for each of the user's words that is none of the `known`, which are sorted, and that
    /// is the name of something in scope.
    pub fn guesses(
        &self,
        definitions: &[Definition],
        known: &[Occurrence],
        comments: &[Span],
        sources: &Sources,
    ) -> Vec<Occurrence> {
        let key = |id: DefinitionId| definitions[id.index()].name.to_ascii_uppercase();
        let mut global = HashMap::default();
        for &id in self.everywhere.iter().filter(|id| definitions[id.index()].kind != Kind::Module)
        {
            global.entry(key(id)).or_insert(id);
        }
        let (mut scopes, mut open) =
            (self.local.iter().peekable(), HashMap::<_, Vec<_>>::default());
        let mut known = known.iter().filter(|it| it.role != Role::Implied).peekable();
        let files = sources.files().filter(|&file| !sources.is_built_in(file));
        let guess = |span @ Span { file, start, end }| {
            while known.next_if(|it| (it.span.file, it.span.end) <= (file, start)).is_some() {}
            if known.peek().is_some_and(|it| it.span.file == file && it.span.start < end) {
                return None;
            }
            while let Some(scope) = scopes.next_if(|it| it.has_begun(file, start)) {
                open.entry(key(scope.of)).or_default().push(scope);
            }
            let name = sources.slice(span).to_ascii_uppercase();
            let local = open.get_mut(&name).and_then(|namesakes: &mut Vec<&Scope>| {
                while namesakes.pop_if(|it| !it.reaches(file, start)).is_some() {}
                namesakes.last().map(|it| it.of)
            });
            let definition = local.or(global.get(&name).copied())?;
            Some(Occurrence { span, definition, role: Role::Use, within: None })
        };
        files
            .flat_map(|file| words(sources, sources.whole(file), comments))
            .filter_map(guess)
            .collect()
    }
}

impl Index {
    /// What can be named at a byte, innermost first, without the local names that others hide.
    pub fn visible(&self, file: FileId, offset: u32) -> Vec<DefinitionId> {
        let Scopes { everywhere, local } = &self.scopes;
        let last = local.partition_point(|it| it.has_begun(file, offset)).checked_sub(1);
        let around = std::iter::successors(last, |&at| local[at].outer).map(|at| &local[at]);
        let (around, mut seen) = (around.filter(|it| it.reaches(file, offset)), HashSet::default());
        let is_shown = |id: &DefinitionId| {
            let Definition { kind, name, .. } = self.definition(*id);
            let namespace = match kind {
                Kind::Parameter => Kind::Variable,
                Kind::Exception => Kind::Gate,
                _ => *kind,
            };
            !kind.is_local() || seen.insert((namespace, name.to_ascii_uppercase()))
        };
        around.map(|it| it.of).filter(is_shown).chain(everywhere.iter().copied()).collect()
    }
}
