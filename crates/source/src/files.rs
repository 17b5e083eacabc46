//! The one door to the file system, which an editor can overlay and a server can confine.

use std::ffi::{OsStr, OsString};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::Content;
use crate::fence::{Access, admit};

/// Where models and their imports are read from.
pub trait Files {
    /// The bytes of a file.
    fn read(&self, path: &Path) -> io::Result<Vec<u8>>;

    /// A file that may be too large to read whole.
    fn open(&self, path: &Path) -> io::Result<Content> {
        self.read(path).map(Content::from)
    }

    /// The paths of a folder's entries, in any order.
    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>>;
}

/// The entry of a folder that has this name in any letter case. The exact spelling wins.
pub fn find_entry(files: &dyn Files, folder: &Path, name: impl AsRef<OsStr>) -> Option<PathBuf> {
    Listings::new(files).find(folder, name.as_ref())
}

/// Folders, each listed once however many files are looked for in it.
pub struct Listings<'a> {
    pub files: &'a dyn Files,
    /// The entries of each, by their name in lower case.
    known: HashMap<PathBuf, HashMap<OsString, Vec<PathBuf>>>,
}

impl<'a> Listings<'a> {
    pub fn new(files: &'a dyn Files) -> Self {
        Listings { files, known: HashMap::default() }
    }

    /// As [`find_entry`].
    pub fn find(&mut self, folder: &Path, name: &OsStr) -> Option<PathBuf> {
        let entries = self.known.entry(folder.into()).or_insert_with(|| {
            let mut entries = HashMap::<_, Vec<_>>::default();
            for path in self.files.list(folder).unwrap_or_default() {
                let key = path.file_name().unwrap_or_default().to_ascii_lowercase();
                entries.entry(key).or_default().push(path);
            }
            entries
        });
        let namesakes = entries.get(&name.to_ascii_lowercase())?;
        namesakes.iter().min_by_key(|path| (!path.ends_with(name), *path)).cloned()
    }
}

/// The bytes after any byte order mark. A file of more than `most` is
/// [`FileTooLarge`](io::ErrorKind::FileTooLarge), and is not read to its end.
pub fn read_text_bytes(files: &dyn Files, path: &Path, most: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    if files.open(path)?.reader(0).take(most + 1).read_to_end(&mut bytes)? as u64 > most {
        let reason = format!("it is larger than {} MiB", most >> 20);
        return Err(io::Error::new(io::ErrorKind::FileTooLarge, reason));
    }
    Ok(bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes).to_vec())
}

/// The machine's own file system, within the [fence](crate::fence) if one is raised.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        admit(path, Access::Read)?;
        std::fs::read(path)
    }

    fn open(&self, path: &Path) -> io::Result<Content> {
        admit(path, Access::Read)?;
        Content::of_file(std::fs::File::open(path)?)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        admit(folder, Access::Read)?;
        // The parent of a bare file name is the empty path.
        let entries = std::fs::read_dir(Path::new(".").join(folder))?;
        entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect()
    }
}

/// One text, whatever the path, and no other file.
pub struct OneText<'a>(pub &'a str);

impl Files for OneText<'_> {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.into())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }
}

/// Whether the path has one of these extensions, in any letter case.
pub fn has_extension(path: impl AsRef<Path>, extensions: &[&str]) -> bool {
    let own = path.as_ref().extension().unwrap_or_default();
    extensions.iter().any(|extension| own.eq_ignore_ascii_case(extension))
}

/// The path with an extension that it has left out, if there is such a file.
pub fn completed(path: impl AsRef<Path>, extension: &str) -> PathBuf {
    let (path, full) = (path.as_ref(), path.as_ref().with_added_extension(extension));
    let is_there = || full.is_file() && admit(&full, Access::Read).is_ok();
    if !has_extension(path, &[extension]) && is_there() { full } else { path.into() }
}
