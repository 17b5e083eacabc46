//! The definitions of a document as a tree, and those of all open ones by name.

use std::collections::{HashMap, HashSet};

use gen_lsp_types::{BaseSymbolInformation, DocumentSymbol, Location, SymbolInformation, Uri};
use karri::Span;
use karri::index::{Definition, DefinitionId};

use crate::completion::{MAX_ITEMS, abbreviates};
use crate::kinds::look;
use crate::unit::Unit;
use crate::workspace::Workspace;

/// Clients parse the tree by recursion, so deeper definitions are left out.
const MAX_DEPTH: usize = 30;

type Children = HashMap<Option<DefinitionId>, Vec<(DefinitionId, Span)>>;

impl Workspace<'_> {
    pub fn outline(&mut self, uri: &Uri) -> Option<Vec<DocumentSymbol>> {
        let (unit, file) = self.analysed(uri)?;
        let is_here = |id: &DefinitionId| {
            listed_span(unit.index.definition(*id)).is_some_and(|it| it.file == file)
        };
        let mut children = Children::new();
        for (id, span) in listed(&unit).into_iter().filter(|(_, span)| span.file == file) {
            let parent = unit.index.definition(id).parent.filter(is_here);
            children.entry(parent).or_default().push((id, span));
        }
        Some(subtree(&unit, &children, None, 0))
    }

    /// For a client that takes no tree.
    pub fn flat_outline(&mut self, uri: &Uri) -> Option<Vec<SymbolInformation>> {
        let (unit, file) = self.analysed(uri)?;
        let own = listed(&unit).into_iter().filter(|(_, span)| span.file == file);
        Some(own.map(|(id, span)| information(&unit, id, uri.clone(), span)).collect())
    }

    /// Those of the open documents and their imports, but for the built-in ones.
    pub fn symbols(&mut self, query: &str) -> Vec<SymbolInformation> {
        let (mut symbols, mut seen) = (Vec::new(), HashSet::new());
        for uri in self.open_uris() {
            let Some(unit) = self.unit_of(&uri) else { continue };
            for own in listed(&unit).chunk_by(|left, right| left.1.file == right.1.file) {
                let file = own[0].1.file;
                if !unit.sources.is_built_in(file)
                    && seen.insert(unit.identity(file).to_owned())
                    && let Some(uri) = self.uri_of(&unit, file)
                {
                    let named = own
                        .iter()
                        .filter(|it| abbreviates(query, &unit.index.definition(it.0).name));
                    symbols
                        .extend(named.map(|&(id, span)| information(&unit, id, uri.clone(), span)));
                }
            }
        }
        symbols.sort_by_key(|it| it.base_symbol_information.name.len());
        symbols.truncate(MAX_ITEMS);
        symbols
    }
}

/// In the order of the text.
fn listed(unit: &Unit) -> Vec<(DefinitionId, Span)> {
    let spans = unit.index.definitions().filter_map(|(id, it)| Some((id, listed_span(it)?)));
    let mut spans = Vec::from_iter(spans);
    spans.sort_by_key(|&(_, span)| span);
    spans
}

fn listed_span(definition: &Definition) -> Option<Span> {
    let is_listed = !definition.is_derived && !definition.kind.is_local();
    definition.span.filter(|span| is_listed && span.start < span.end && !definition.name.is_empty())
}

fn subtree(
    unit: &Unit,
    children: &Children,
    parent: Option<DefinitionId>,
    depth: usize,
) -> Vec<DocumentSymbol> {
    let own = children.get(&parent).filter(|_| depth < MAX_DEPTH).into_iter().flatten();
    let symbols = own.map(|&(id, span)| {
        let definition = unit.index.definition(id);
        let extent = definition.extent.unwrap_or(span);
        let whole = Span { start: extent.start.min(span.start), ..extent.to(span) };
        let inner = subtree(unit, children, Some(id), depth + 1);
        #[expect(deprecated, reason = "the field must be given")]
        DocumentSymbol {
            name: definition.name.clone(),
            detail: Some(definition.signature.clone()),
            kind: look(definition.kind).symbol,
            tags: None,
            deprecated: None,
            range: unit.range(whole),
            selection_range: unit.range(span),
            children: Some(inner).filter(|it| !it.is_empty()),
        }
    });
    symbols.collect()
}

fn information(unit: &Unit, id: DefinitionId, uri: Uri, span: Span) -> SymbolInformation {
    let Definition { name, kind, parent, .. } = unit.index.definition(id);
    let container = parent.map(|it| unit.index.definition(it).name.clone());
    let base = BaseSymbolInformation::new(name.clone(), look(*kind).symbol, None, container);
    SymbolInformation::new(None, Location::new(uri, unit.range(span)), base)
}
