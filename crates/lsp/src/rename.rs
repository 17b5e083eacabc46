//! Renaming. It is tried on a copy first, and refused unless every name still means the same.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use gen_lsp_types::{Range, RenameParams, TextDocumentPositionParams, TextEdit, WorkspaceEdit};
use karri::Span;
use karri::index::{DefinitionId, Kind};

use crate::document::Document;
use crate::importers::MAX_ENTRIES;
use crate::language::is_fragment;
use crate::navigation::Sightings;
use crate::overlay::Documents;
use crate::unit::Unit;
use crate::workspace::Workspace;

impl Workspace<'_> {
    pub fn prepare_rename(&mut self, at: &TextDocumentPositionParams) -> Result<Range, String> {
        let (unit, name) = self.name_at(at).ok_or(NO_NAME)?;
        spellings(&unit, name.definition)?;
        Ok(unit.range(name.span))
    }

    pub fn rename(&mut self, request: &RenameParams) -> Result<WorkspaceEdit, String> {
        let (unit, name) = self.name_at(&request.text_document_position_params).ok_or(NO_NAME)?;
        let (Sightings { all, is_complete }, new) =
            (self.sightings(unit, name.definition), &request.new_name);
        if !is_complete {
            return Err(format!("the workspace has more than {MAX_ENTRIES} files to search"));
        }
        let mut files = BTreeMap::<&Path, (&Unit, _, BTreeSet<_>)>::new();
        for (unit, id) in &all {
            for Span { file, start, end } in spellings(unit, *id)? {
                let entry = files.entry(unit.identity(file));
                entry.or_insert((unit, file, BTreeSet::new())).2.insert((start, end));
            }
        }
        let (mut changes, mut changed) = (HashMap::new(), Documents::new());
        for (key, (unit, file, ranges)) in files {
            let uri = self.uri_of(unit, file).ok_or("a file has no URI")?;
            let text = replaced(unit.sources.text(file), &ranges, new);
            changed.insert(key.into(), Document::new(uri.clone(), key.into(), 0, &text));
            let edit =
                |&(start, end)| TextEdit::new(unit.range(Span { file, start, end }), new.clone());
            changes.insert(uri, ranges.iter().map(edit).collect());
        }
        // A library that changes may have another importer, which declares that name itself.
        let mut units =
            BTreeMap::from_iter(all.iter().map(|(it, _)| (it.root.clone(), it.clone())));
        for library in changed.keys().filter(|it| is_fragment(it)) {
            for root in self.importers(library).paths.into_iter().filter(|it| !is_fragment(it)) {
                let unit = self.unit(&root);
                units.extend(unit.file(library).map(|_| (root, unit)));
            }
        }
        for before in units.values() {
            let after = Unit::new(self, &before.root, &changed);
            if let Some(error) = after.diagnostics.iter().find(|it| it.is_error()) {
                return Err(format!(
                    "`{new}` would give an error in `{}`: {}",
                    before.name(),
                    error.message
                ));
            } else if !bindings(before).eq(bindings(&after)) {
                return Err(format!("`{new}` would change what another name means"));
            }
        }
        Ok(WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() })
    }
}

const NO_NAME: &str = "there is no name here";

/// Every place that spells its name, or why it cannot be renamed.
fn spellings(unit: &Unit, id: DefinitionId) -> Result<Vec<Span>, String> {
    let definition = unit.index.definition(id);
    let uses = unit.index.uses(id).iter().map(|it| it.span);
    let spans = Vec::from_iter(definition.span.into_iter().chain(uses));
    let reason = if definition.is_derived {
        "no text declares it".into()
    } else if definition.kind == Kind::Module {
        "it goes with the name of its file".into()
    } else if spans.iter().any(|it| unit.sources.is_built_in(it.file)) {
        "a built-in library names it".into()
    } else if unit.has_errors() {
        format!("the errors of `{}` may hide uses", unit.name())
    } else if definition.kind.is_local()
        && let Some(implied) = unit.index.implied_uses(id).first()
    {
        let place = unit.sources.locate(implied.span);
        format!("line {} of `{}` uses it without naming it", place.line, place.file)
    } else {
        return Ok(spans);
    };
    Err(format!("cannot rename `{}`: {reason}", definition.name))
}

fn replaced(text: &str, ranges: &BTreeSet<(u32, u32)>, new: &str) -> String {
    let (mut result, mut done) = (String::new(), 0);
    for &(start, end) in ranges {
        result.extend([&text[done..start as usize], new]);
        done = end as usize;
    }
    result + &text[done..]
}

/// The definition of each name in turn, numbered by first appearance.
fn bindings(unit: &Unit) -> impl Iterator<Item = usize> {
    let mut numbers = HashMap::new();
    unit.sources.files().flat_map(|file| unit.index.occurrences(file)).map(move |name| {
        let next = numbers.len();
        *numbers.entry(name.definition).or_insert(next)
    })
}
