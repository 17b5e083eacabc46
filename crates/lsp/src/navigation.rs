//! From a name to its definition, its description and its uses.

use std::collections::HashSet;
use std::path::Path;
use std::rc::Rc;

use gen_lsp_types::{
    DocumentHighlight, DocumentHighlightKind, Hover, Location, MarkupContent, MarkupKind,
    ReferenceParams, TextDocumentPositionParams,
};
use karri::Span;
use karri::index::{DefinitionId, Kind, Occurrence, Role};

use crate::language::relatives;
use crate::overlay::identity;
use crate::unit::Unit;
use crate::workspace::{Cursor, Workspace};

/// One definition, in each analysis that has it.
pub struct Sightings {
    pub all: Vec<(Rc<Unit>, DefinitionId)>,
    /// Whether every file that may use it was seen.
    pub is_complete: bool,
}

impl Workspace<'_> {
    pub fn name_at(&mut self, at: &TextDocumentPositionParams) -> Option<(Rc<Unit>, Occurrence)> {
        let Cursor { unit, file, offset } = self.cursor(at)?;
        let name = unit.index.at(file, offset)?;
        Some((unit, name))
    }

    pub fn definition(&mut self, at: &TextDocumentPositionParams) -> Option<Vec<Location>> {
        let (unit, name) = self.name_at(at)?;
        Some(self.locations(&unit, &[unit.index.definition(name.definition).span?]))
    }

    pub fn hover(&mut self, at: &TextDocumentPositionParams, has_markdown: bool) -> Option<Hover> {
        let (unit, name) = self.name_at(at)?;
        let definition = unit.index.definition(name.definition);
        let origin = match definition.span.map(|it| it.file) {
            None => Some(format!("Predefined {}", definition.noun)),
            Some(file) if file == name.span.file => None,
            Some(file) => {
                unit.identity(file).file_name().map(|it| format!("From {}", it.display()))
            }
        };
        let comment = unit.index.comment(name.definition, &unit.sources);
        let notes = comment.into_iter().chain(origin);
        let (kind, parts) = if has_markdown {
            let language = relatives(&unit.root).first().unwrap_or(&"");
            let code = format!("```{language}\n{}\n```", definition.signature);
            let notes = notes.map(|note| markdown(&note));
            (MarkupKind::Markdown, Vec::from_iter([code].into_iter().chain(notes)))
        } else {
            (
                MarkupKind::PlainText,
                [definition.signature.clone()].into_iter().chain(notes).collect(),
            )
        };
        let contents = MarkupContent { kind, value: parts.join("\n\n") }.into();
        Some(Hover { contents, range: Some(unit.range(name.span)) })
    }

    pub fn highlights(
        &mut self,
        at: &TextDocumentPositionParams,
    ) -> Option<Vec<DocumentHighlight>> {
        let (unit, name) = self.name_at(at)?;
        let all = unit.index.occurrences(name.span.file).iter();
        let highlights = all.filter(|it| it.definition == name.definition).map(|it| {
            let kind = match it.role {
                Role::Write => DocumentHighlightKind::Write,
                Role::Use => DocumentHighlightKind::Read,
                _ => DocumentHighlightKind::Text,
            };
            DocumentHighlight { range: unit.range(it.span), kind: Some(kind) }
        });
        Some(highlights.collect())
    }

    /// Uses within the built-in libraries count only for one who is reading those.
    pub fn references(&mut self, request: &ReferenceParams) -> Option<Vec<Location>> {
        let (unit, name) = self.name_at(&request.text_document_position_params)?;
        let reads_library = unit.sources.is_built_in(name.span.file);
        let mut locations = Vec::new();
        for (unit, id) in self.sightings(unit, name.definition).all {
            let own =
                unit.index.definition(id).span.filter(|_| request.context.include_declaration);
            let uses = unit.index.uses(id).iter().map(|it| it.span);
            let uses = uses.filter(|it| reads_library || !unit.sources.is_built_in(it.file));
            locations.extend(self.locations(&unit, &Vec::from_iter(own.into_iter().chain(uses))));
        }
        locations.sort_by(|a, b| (&a.uri, a.range).cmp(&(&b.uri, b.range)));
        locations.dedup();
        Some(locations)
    }

    /// Looks in the files that import its own, and for what is built in, in the open ones.
    pub fn sightings(&mut self, unit: Rc<Unit>, id: DefinitionId) -> Sightings {
        let definition = unit.index.definition(id);
        let mut found = Sightings { all: vec![(unit.clone(), id)], is_complete: true };
        let roots = match definition.span.map(|it| it.file) {
            _ if matches!(definition.kind, Kind::Variable | Kind::Loop) => Vec::new(),
            Some(file) if !unit.sources.is_built_in(file) => {
                let importers = self.importers(Path::new(unit.sources.name(file)));
                found.is_complete = importers.is_complete;
                importers.paths
            }
            _ => self.open_relatives(&unit.root).collect(),
        };
        let files = |unit: &Unit| {
            Vec::from_iter(unit.sources.files().map(|it| unit.identity(it).to_owned()))
        };
        let mut seen = HashSet::<_>::from_iter(files(&unit));
        for root in roots {
            if !seen.contains(&identity(&root)) {
                let other = self.unit(&root);
                if let Some(same) = same_definition(&unit, id, &other) {
                    seen.extend(files(&other));
                    found.all.push((other, same));
                }
            }
        }
        found
    }
}

fn same_definition(unit: &Unit, id: DefinitionId, other: &Unit) -> Option<DefinitionId> {
    let own = unit.index.definition(id);
    let span = match own.span {
        Some(span) => Some(Span { file: other.file(unit.identity(span.file))?, ..span }),
        None => None,
    };
    let mut all =
        other.index.definitions().filter(|(_, it)| it.span == span && it.kind == own.kind);
    let same = all.find(|(_, it)| {
        it.is_derived == own.is_derived && (!own.is_derived || it.signature == own.signature)
    });
    same.map(|(id, _)| id)
}

/// A text that shows as it is.
fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>#&|~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}
