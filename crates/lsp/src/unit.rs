//! One analysis: of a file, with all that it imports.

use std::cell::OnceCell;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use gen_lsp_types::Range;
use karri::index::{Analysis, Index};
use karri::{Diagnostic, FileId, Sources, Span};

use crate::language;
use crate::overlay::{Documents, Overlay, Readings, identity};
use crate::positions::{Encoding, Positions};
use crate::workspace::Workspace;

pub struct Unit {
    pub root: PathBuf,
    pub sources: Sources,
    pub diagnostics: Vec<Diagnostic>,
    pub index: Index,
    pub readings: Readings,
    /// By [`FileId`].
    files: Vec<File>,
    encoding: Encoding,
}

struct File {
    identity: PathBuf,
    has_mark: bool,
    positions: OnceCell<Positions>,
}

impl Unit {
    /// `changed` stand in front of the workspace's own files.
    pub fn new(workspace: &Workspace, root: &Path, changed: &Documents) -> Self {
        let current = workspace.overlay();
        let overlay = Overlay::new(changed, &current);
        let files: &dyn karri::Files = if changed.is_empty() { &current } else { &overlay };
        let loader = workspace.loader_of(files);
        let analysed = catch_unwind(AssertUnwindSafe(|| language::analyse(&loader, root)));
        let Analysis { sources, diagnostics, index, .. } = analysed.unwrap_or_else(|_| {
            let error = Diagnostic::error("karri failed to analyse this text")
                .help("this is a fault in karri; please report it with the text");
            Analysis { diagnostics: vec![error], ..Analysis::default() }
        });
        let files = Vec::from_iter(sources.files().map(|file| {
            let identity = identity(&workspace.path_of(&sources, file));
            let has_mark = workspace.documents.get(&identity).is_some_and(|it| it.has_mark());
            File { identity, has_mark, positions: OnceCell::new() }
        }));
        let (root, readings, encoding) = (root.into(), current.into_readings(), workspace.encoding);
        Unit { root, sources, diagnostics, index, readings, files, encoding }
    }

    pub fn file(&self, identity: &Path) -> Option<FileId> {
        self.sources.files().find(|&file| self.identity(file) == identity)
    }

    pub fn identity(&self, file: FileId) -> &Path {
        &self.files[file.0 as usize].identity
    }

    pub fn positions(&self, file: FileId) -> &Positions {
        let File { has_mark, positions, .. } = &self.files[file.0 as usize];
        positions.get_or_init(|| {
            // The source may be an excerpt.
            let first_line = self.sources.locate(Span { file, start: 0, end: 0 }).line - 1;
            Positions::new(self.sources.text(file), *has_mark, self.encoding)
                .starting_at(first_line)
        })
    }

    pub fn range(&self, span: Span) -> Range {
        self.positions(span.file).range(span.start, span.end)
    }

    /// That of its root, for messages.
    pub fn name(&self) -> impl Display {
        self.root.file_name().unwrap_or_default().display()
    }

    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }
}
