//! The one door to the file system, which an editor can overlay and a server can confine.

use std::io;
use std::path::{Path, PathBuf};

use crate::Content;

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

/// The machine's own file system.
#[derive(Clone, Copy, Debug, Default)]
pub struct Disk;

impl Files for Disk {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        std::fs::read(path)
    }

    fn open(&self, path: &Path) -> io::Result<Content> {
        Content::of_file(std::fs::File::open(path)?)
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        // The parent of a bare file name is the empty path.
        let entries = std::fs::read_dir(Path::new(".").join(folder))?;
        entries.map(|entry| Ok(folder.join(entry?.file_name()))).collect()
    }
}
