//! The definitions and uses of names in a file and its imports, whatever their language.

mod builder;
mod comments;
mod definition;
mod scopes;
mod unused;

use crate::{FileId, Span};

pub use builder::{IndexBuilder, Target};
pub use definition::{Definition, DefinitionId, Kind, Occurrence, Role};
pub use unused::is_unused;

/// Every definition, and every use with its overloading resolved.
#[derive(Clone, Debug, Default)]
pub struct Index {
    definitions: Vec<Definition>,
    /// Those that [`Self::definitions`] gives.
    listed: Vec<DefinitionId>,
    /// By position. They spell their name, and none overlaps.
    occurrences: Vec<Occurrence>,
    /// By definition; then the spelt ones before the implied; then by position.
    uses: Vec<Occurrence>,
    scopes: scopes::Scopes,
    /// By position.
    comments: Vec<Span>,
}

/// The run of a sorted slice that has a key.
fn run<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let later = &sorted[sorted.partition_point(|it| key(it) < wanted)..];
    &later[..later.partition_point(|it| key(it) == wanted)]
}

impl Index {
    /// By position, and then those that have none.
    pub fn definitions(&self) -> impl Iterator<Item = (DefinitionId, &Definition)> {
        self.listed.iter().map(|&id| (id, self.definition(id)))
    }

    /// The same index, whose [`Self::definitions`] are only some.
    pub fn listing(mut self, is_kept: impl Fn(&Index, DefinitionId) -> bool) -> Index {
        self.listed = self.listed.iter().copied().filter(|&id| is_kept(&self, id)).collect();
        self
    }

    pub fn definition(&self, id: DefinitionId) -> &Definition {
        &self.definitions[id.index()]
    }

    /// The name at a byte, or just before it.
    pub fn at(&self, file: FileId, offset: u32) -> Option<Occurrence> {
        let here = self.occurrences(file);
        let before = &here[..here.partition_point(|it| it.span.start <= offset)];
        before.last().copied().filter(|it| offset <= it.span.end)
    }

    /// The definitions and uses that a file spells, by position.
    pub fn occurrences(&self, file: FileId) -> &[Occurrence] {
        run(&self.occurrences, file, |it| it.span.file)
    }

    /// The places that spell a definition's name, other than its own, by position.
    pub fn uses(&self, id: DefinitionId) -> &[Occurrence] {
        run(&self.uses, (id, false), Occurrence::group)
    }

    /// The places that use a definition without spelling its name, by position.
    pub fn implied_uses(&self, id: DefinitionId) -> &[Occurrence] {
        run(&self.uses, (id, true), Occurrence::group)
    }
}
