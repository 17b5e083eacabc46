//! Open buffers in front of the disk.
//!
//! The overlay notes all that an analysis reads. The analysis stays right for as long as reading
//! the same again gives the same, whoever changes a file, and whether or not the editor says so.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};

use karri::{Content, Files};

use crate::document::Document;

/// A larger graph, which a network names, is not read whole to see whether it changed.
const MAX_WATCHED_BYTES: u64 = 1 << 20;

/// By [`identity`].
pub type Documents = BTreeMap<PathBuf, Document>;

/// One path for all the names of a file, which need not exist.
pub fn identity(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| {
        match path.parent().zip(path.file_name()) {
            Some((folder, name)) => identity(folder).join(name),
            None => path.into(),
        }
    })
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub enum Reading {
    File(PathBuf),
    Folder(PathBuf),
}

/// The digest of what each gave.
pub type Readings = BTreeMap<Reading, u64>;

pub struct Overlay<'a> {
    documents: &'a Documents,
    disk: &'a dyn Files,
    readings: RefCell<Readings>,
}

impl<'a> Overlay<'a> {
    pub fn new(documents: &'a Documents, disk: &'a dyn Files) -> Self {
        Overlay { documents, disk, readings: RefCell::default() }
    }

    pub fn into_readings(self) -> Readings {
        self.readings.into_inner()
    }

    pub fn repeats(self, readings: &Readings) -> bool {
        for reading in readings.keys() {
            match reading {
                Reading::File(path) => drop(self.bytes(path)),
                Reading::Folder(folder) => drop(self.list(folder)),
            }
        }
        self.into_readings() == *readings
    }

    fn bytes(&self, path: &Path) -> io::Result<Vec<u8>> {
        let document = self.documents.get(&identity(path));
        let bytes = document.map_or_else(|| self.disk.read(path), |it| Ok(it.text().into()));
        // Positions in a file depend on whether the editor sent a mark.
        let has_mark = document.is_some_and(Document::has_mark);
        self.note(Reading::File(path.into()), (bytes.as_ref().ok(), has_mark));
        bytes
    }

    fn note(&self, reading: Reading, result: impl Hash) {
        let mut hasher = DefaultHasher::new();
        result.hash(&mut hasher);
        self.readings.borrow_mut().insert(reading, hasher.finish());
    }
}

impl Files for Overlay<'_> {
    /// A file that is not UTF-8, and has no mark to say so, has a character for each byte, as it
    /// will have in the editor.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let bytes = self.bytes(path)?;
        if bytes.starts_with("\u{feff}".as_bytes()) || str::from_utf8(&bytes).is_ok() {
            return Ok(bytes);
        }
        Ok(String::from_iter(bytes.into_iter().map(char::from)).into())
    }

    fn open(&self, path: &Path) -> io::Result<Content> {
        let is_large = |it: &Content| it.size().is_none_or(|size| size > MAX_WATCHED_BYTES);
        match self.disk.open(path) {
            Ok(it) if is_large(&it) && !self.documents.contains_key(&identity(path)) => Ok(it),
            _ => self.bytes(path).map(Content::from),
        }
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let own = identity(folder);
        let open = self.documents.keys().filter(|path| path.parent() == Some(&own));
        let mut entries = self.disk.list(folder).unwrap_or_default();
        entries.extend(open.filter_map(|path| Some(folder.join(path.file_name()?))));
        entries.sort_by(|left, right| left.as_os_str().cmp(right.as_os_str()));
        entries.dedup();
        self.note(Reading::Folder(folder.into()), &entries);
        Ok(entries)
    }
}
