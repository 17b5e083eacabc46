//! The errors and warnings of all open documents and their imports, by file.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::rc::Rc;

use gen_lsp_types::{
    self as lsp, DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, Range, Uri,
};
use karri::index::{Kind, is_unused};
use karri::{Diagnostic, FileId, Span};

use crate::language::{find_word, import_name};
use crate::overlay::identity;
use crate::unit::Unit;
use crate::workspace::Workspace;

pub type ByFile = BTreeMap<Uri, Vec<lsp::Diagnostic>>;

impl Workspace<'_> {
    /// What several analyses agree on is there once.
    pub fn diagnostics(&self, units: &[Rc<Unit>]) -> ByFile {
        let (mut by_file, mut seen) = (ByFile::new(), HashSet::new());
        let (mut roots, libraries) = (HashSet::new(), identity(&self.libraries));
        for unit in units.iter().filter(|unit| roots.insert(&unit.root)) {
            let root = identity(&unit.root);
            if root.starts_with(&libraries) {
                continue;
            }
            let root_uri = self.documents.get(&root).map(|it| it.uri.clone());
            let root_uri = root_uri.or_else(|| self.uri_of(unit, unit.file(&root)?));
            let mut uris = HashMap::new();
            for diagnostic in unit.diagnostics.iter().chain(&at_imports(unit, &root)) {
                let mut uri_of = |file| {
                    Option::clone(uris.entry(file).or_insert_with(|| self.uri_of(unit, file)))
                };
                let (uri, converted) = convert(unit, diagnostic, &mut uri_of);
                if let Some(uri) = uri.or_else(|| root_uri.clone())
                    && seen.insert((uri.clone(), converted.range, diagnostic.message.clone()))
                {
                    by_file.entry(uri).or_default().push(converted);
                }
            }
        }
        by_file
    }
}

/// It stands at its first place in a user's file. One without such a place gets no URI.
fn convert(
    unit: &Unit,
    diagnostic: &Diagnostic,
    uri_of: &mut impl FnMut(FileId) -> Option<Uri>,
) -> (Option<Uri>, lsp::Diagnostic) {
    let own = own_place(unit, diagnostic);
    let others = diagnostic.places.iter().filter(|&place| Some(place) != own);
    let related = Vec::from_iter(others.filter_map(|(span, caption)| {
        let location = lsp::Location::new(uri_of(span.file)?, unit.range(*span));
        let message = if caption.is_empty() { "see here" } else { caption }.into();
        Some(DiagnosticRelatedInformation { location, message })
    }));
    let caption = own.map(|(_, caption)| caption.clone()).filter(|it| !it.is_empty());
    let help = diagnostic.help.as_ref().map(|help| format!("help: {help}"));
    let lines = Vec::from_iter([diagnostic.message.clone()].into_iter().chain(caption).chain(help));
    let converted = lsp::Diagnostic {
        range: own.map_or(Range::default(), |(span, _)| unit.range(*span)),
        severity: Some(match diagnostic.is_error() {
            true => DiagnosticSeverity::Error,
            false => DiagnosticSeverity::Warning,
        }),
        source: Some("karri".into()),
        message: lines.join("\n").into(),
        tags: is_unused(diagnostic).then(|| vec![DiagnosticTag::Unnecessary]),
        related_information: Some(related).filter(|it| !it.is_empty()),
        ..lsp::Diagnostic::default()
    };
    (own.and_then(|(span, _)| uri_of(span.file)), converted)
}

fn own_place<'a>(unit: &Unit, diagnostic: &'a Diagnostic) -> Option<&'a (Span, String)> {
    diagnostic.places.iter().find(|(span, _)| !unit.sources.is_built_in(span.file))
}

/// For each imported file with errors, an error at each import on a way from the root to it.
fn at_imports(unit: &Unit, root: &Path) -> Vec<Diagnostic> {
    let (mut errors, mut seen) = (Vec::new(), HashSet::from([root]));
    let imports = LazyCell::new(|| indexed_imports(unit));
    for error in unit.diagnostics.iter().filter(|it| it.is_error()) {
        let Some(&(place, _)) = own_place(unit, error) else { continue };
        let name = unit.identity(place.file).file_name().unwrap_or_default().display();
        let (message, mut files) =
            (format!("`{name}` has an error: {}", error.message), vec![place.file]);
        while let Some(file) = files.pop() {
            if !seen.insert(unit.identity(file)) {
                continue;
            }
            let guessed = || Vec::from_iter(guessed_import(unit, file, root));
            for import in imports.get(&file).cloned().unwrap_or_else(guessed) {
                errors.push(Diagnostic::error(&message).at(import, "").at(place, &error.message));
                files.push(import.file);
            }
        }
    }
    errors
}

/// The places in users' files that import each file.
fn indexed_imports(Unit { index, sources, .. }: &Unit) -> HashMap<FileId, Vec<Span>> {
    let modules = index.definitions().filter(|(_, it)| it.kind == Kind::Module);
    let imports = modules.filter_map(|(id, module)| {
        let (file, uses) = (module.span?.file, index.uses(id).iter().map(|it| it.span));
        let uses =
            Vec::from_iter(uses.filter(|it| it.file != file && !sources.is_built_in(it.file)));
        (!uses.is_empty()).then_some((file, uses))
    });
    imports.collect()
}

/// Where an earlier file first has its name, or at worst the start of the root.
fn guessed_import(unit: &Unit, file: FileId, root: &Path) -> Option<Span> {
    let (sources, name) = (&unit.sources, import_name(unit.identity(file)));
    let mut earlier = sources.files().filter(|&it| it < file && !sources.is_built_in(it));
    let named = earlier.find_map(|file| {
        let start = find_word(sources.text(file), &name)? as u32;
        Some(Span { file, start, end: start + name.len() as u32 })
    });
    named.or_else(|| Some(Span { file: unit.file(root)?, start: 0, end: 0 }))
}
