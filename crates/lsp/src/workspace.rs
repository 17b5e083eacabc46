//! The open documents, the settings, and the analyses that are still right.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{self, Component, Path, PathBuf};
use std::rc::Rc;

use gen_lsp_types::{Location, TextDocumentItem, TextDocumentPositionParams, Uri};
use karri::{FileId, Files, Loader, Sources, Span, has_extension};
use serde_json::Value;

use crate::document::Document;
use crate::language::{EXTENSIONS, is_fragment, relatives};
use crate::overlay::{Documents, Overlay, identity};
use crate::positions::Encoding;
use crate::unit::Unit;

pub struct Workspace<'a> {
    pub loader: Loader<'a>,
    /// Where built-in libraries are written for the editor to show.
    pub libraries: PathBuf,
    pub encoding: Encoding,
    pub folders: Vec<PathBuf>,
    pub documents: Documents,
    /// How many it has made.
    pub analyses: u64,
    /// The client's own include folders, as it gave them.
    include: Vec<PathBuf>,
    /// The key of each open document.
    keys: HashMap<Uri, PathBuf>,
    /// By the path of their root.
    units: HashMap<PathBuf, Rc<Unit>>,
    /// The roots whose readings were compared since the last message.
    verified: HashSet<PathBuf>,
    /// The files on disk that may import each fragment. Typing does not change them.
    hosts: HashMap<PathBuf, Vec<PathBuf>>,
}

/// A place in a document, with the analysis that explains it.
pub struct Cursor {
    pub unit: Rc<Unit>,
    pub file: FileId,
    pub offset: u32,
}

impl<'a> Workspace<'a> {
    pub fn new(loader: Loader<'a>, libraries: PathBuf) -> Self {
        let (encoding, folders, documents, analyses, include, keys, units, verified, hosts) =
            Default::default();
        Workspace {
            loader,
            libraries,
            encoding,
            folders,
            documents,
            analyses,
            include,
            keys,
            units,
            verified,
            hosts,
        }
    }

    /// A buffer that is no file stands in the first folder. One in no known language is ignored.
    pub fn open(&mut self, TextDocumentItem { uri, language_id, version, text }: TextDocumentItem) {
        self.close(&uri);
        let mut path = file_path(&uri).unwrap_or_else(|| {
            let name = uri.as_str().replace(['/', '\\', ':'], "-");
            self.folders.first().cloned().unwrap_or_default().join(name)
        });
        if !has_extension(&path, &EXTENSIONS) {
            let language = language_id.to_string();
            let Some(extension) = EXTENSIONS.iter().find(|it| **it == language) else { return };
            path.add_extension(extension);
        }
        let mut key = identity(&path);
        // A second name of an open file has a text of its own.
        while self.documents.contains_key(&key) {
            let name = path.file_name().unwrap_or_default().to_string_lossy();
            path.set_file_name(format!("-{name}"));
            key = identity(&path);
        }
        self.keys.insert(uri.clone(), key.clone());
        self.documents.insert(key, Document::new(uri, path, version, &text));
    }

    pub fn close(&mut self, uri: &Uri) {
        if let Some(key) = self.keys.remove(uri) {
            self.documents.remove(&key);
            self.units.retain(|root, _| self.documents.contains_key(&identity(root)));
        }
    }

    pub fn document(&self, uri: &Uri) -> Option<&Document> {
        self.documents.get(self.keys.get(uri)?)
    }

    pub fn document_mut(&mut self, uri: &Uri) -> Option<&mut Document> {
        self.documents.get_mut(self.keys.get(uri)?)
    }

    /// Takes the settings that it knows.
    pub fn configure(&mut self, settings: &Value) {
        if let Some(include) = settings["include"].as_array() {
            self.include = include.iter().filter_map(Value::as_str).map(PathBuf::from).collect();
        }
        self.units.clear();
    }

    /// The workspace's folders come last, as the current one does on the command line.
    pub fn include(&self) -> Vec<PathBuf> {
        let current = [PathBuf::new()];
        let bases = if self.folders.is_empty() { &current[..] } else { &self.folders };
        let own = self.include.iter().flat_map(|it| bases.iter().map(move |base| base.join(it)));
        own.chain(self.loader.include.iter().chain(&self.folders).cloned()).collect()
    }

    pub fn loader_of<'f>(&'f self, files: &'f dyn Files) -> Loader<'f> {
        Loader { files, include: self.include(), ..self.loader.clone() }
    }

    pub fn overlay(&self) -> Overlay<'_> {
        Overlay::new(&self.documents, self.loader.files)
    }

    /// Any file may have changed, so each analysis is verified before its next use.
    pub fn distrust_analyses(&mut self) {
        self.verified.clear();
    }

    pub fn forget_hosts(&mut self) {
        self.hosts.clear();
    }

    /// The analysis that starts at this file.
    pub fn unit(&mut self, root: &Path) -> Rc<Unit> {
        let is_verified = !self.verified.insert(root.into());
        let known = self.units.remove(root);
        let known = known.filter(|unit| is_verified || self.overlay().repeats(&unit.readings));
        self.analyses += u64::from(known.is_none());
        let unit = known.unwrap_or_else(|| Rc::new(Unit::new(self, root, &Documents::new())));
        self.units.insert(root.into(), unit.clone());
        unit
    }

    /// The analysis that explains a document: its own, or for a fragment, that of an importer.
    pub fn unit_of(&mut self, uri: &Uri) -> Option<Rc<Unit>> {
        let (key, path) = (self.keys.get(uri)?.clone(), self.document(uri)?.path.clone());
        if is_fragment(&path) {
            if !self.hosts.contains_key(&key) {
                self.hosts.insert(key.clone(), self.importers(&path).paths);
            }
            let open = self.open_relatives(&path).filter(|it| !is_fragment(it));
            for host in Vec::from_iter(open.chain(self.hosts[&key].iter().cloned())) {
                let unit = self.unit(&host);
                if unit.file(&key).is_some() {
                    return Some(unit);
                }
            }
        }
        Some(self.unit(&path))
    }

    pub fn open_relatives(&self, path: &Path) -> impl Iterator<Item = PathBuf> {
        let (open, family) = (self.documents.values().map(|it| &it.path), relatives(path));
        open.filter(move |path| has_extension(path, family)).cloned()
    }

    pub fn open_uris(&self) -> Vec<Uri> {
        self.documents.values().map(|it| it.uri.clone()).collect()
    }

    pub fn analysed(&mut self, uri: &Uri) -> Option<(Rc<Unit>, FileId)> {
        let unit = self.unit_of(uri)?;
        let file = unit.file(self.keys.get(uri)?)?;
        Some((unit, file))
    }

    pub fn cursor(&mut self, place: &TextDocumentPositionParams) -> Option<Cursor> {
        let (unit, file) = self.analysed(&place.text_document.uri)?;
        let offset = unit.positions(file).offset(unit.sources.text(file), place.position);
        Some(Cursor { unit, file, offset })
    }

    /// That of a built-in library is where it is written on demand.
    pub fn path_of(&self, sources: &Sources, file: FileId) -> PathBuf {
        let path = Path::new(sources.name(file));
        match path.file_name() {
            Some(name) if sources.is_built_in(file) => self.libraries.join(name),
            _ => path.into(),
        }
    }

    /// One that the editor can open.
    pub fn uri_of(&self, unit: &Unit, file: FileId) -> Option<Uri> {
        let path = self.path_of(&unit.sources, file);
        if unit.sources.is_built_in(file) {
            write_read_only(&path, unit.sources.text(file)).ok()?;
        }
        if let Some(document) = self.documents.get(unit.identity(file)) {
            return Some(document.uri.clone());
        }
        // The path through a link is the one that the editor knows.
        let goes_up = path.components().any(|it| it == Component::ParentDir);
        let path = if goes_up { unit.identity(file) } else { &path };
        Uri::from_file_path(path::absolute(path).ok()?).ok()
    }

    /// The spans of one file should follow each other.
    pub fn locations(&self, unit: &Unit, spans: &[Span]) -> Vec<Location> {
        let mut locations = Vec::new();
        for spans in spans.chunk_by(|left, right| left.file == right.file) {
            let Some(uri) = self.uri_of(unit, spans[0].file) else { continue };
            locations.extend(spans.iter().map(|&it| Location::new(uri.clone(), unit.range(it))));
        }
        locations
    }
}

pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    uri.to_file_path().ok().filter(|path| uri.scheme() == "file" && path.file_name().is_some())
}

fn write_read_only(path: &Path, text: &str) -> io::Result<()> {
    if fs::read(path).is_ok_and(|bytes| bytes == text.as_bytes()) {
        return Ok(());
    }
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    let file = draft.persist(path)?;
    let mut permissions = file.metadata()?.permissions();
    permissions.set_readonly(true);
    file.set_permissions(permissions)
}
