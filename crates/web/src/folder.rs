//! The served folder. Every path that the page names is resolved here.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use karri::fence::{self, Access, Fence};
use karri::{Diagnostic, OutputFile};
use serde::Serialize;
use tempfile::TempDir;

use crate::files::most_bytes;
use crate::refusal::{Cause, Refusal, cannot};
use crate::{encoding, lock};

pub struct Folder {
    /// Like the next two, without symbolic links.
    pub root: PathBuf,
    /// For what the page and the children pass to each other.
    pub scratch: PathBuf,
    /// For the files of events. It holds the scratch folder.
    pub private: PathBuf,
    fence: Fence,
    /// Held from a look at a file to its change.
    changing: Mutex<()>,
    _removal: TempDir,
}

/// Which bytes a file has.
#[derive(Serialize)]
pub struct Saved {
    version: String,
    stamp: String,
}

#[derive(Serialize)]
pub struct Text {
    text: String,
    #[serde(flatten)]
    saved: Saved,
}

fn version(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

fn private_folder() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix(".karri-ui-").tempdir()
}

/// Without links. The page must be able to name it.
fn real_name(folder: &Path) -> io::Result<PathBuf> {
    let real = folder.canonicalize()?;
    match real.to_str() {
        Some(_) => Ok(real),
        None => Err(io::Error::other(format!("the name `{}` is not in UTF-8", real.display()))),
    }
}

impl Folder {
    pub fn open(path: &Path) -> Result<Self, Diagnostic> {
        let root = fs::read_dir(path).and_then(|_| real_name(path)).map_err(|error| {
            Diagnostic::error(format!("cannot serve `{}`: {error}", path.display()))
                .help("name a folder that you may read")
        })?;
        let furnish = || {
            let removal = private_folder()?;
            let private = real_name(removal.path())?;
            let scratch = private.join("scratch");
            fs::create_dir(&scratch)?;
            let fence = Fence::new(&[root.clone(), scratch.clone()], &[])?;
            Ok(Folder {
                root,
                scratch,
                private,
                fence,
                changing: Mutex::default(),
                _removal: removal,
            })
        };
        furnish().map_err(|error: io::Error| {
            Diagnostic::error(format!("cannot make a temporary folder: {error}"))
                .help("set TMPDIR to a folder that you may write")
        })
    }

    /// Where a path leads.
    pub fn resolve(&self, path: impl AsRef<Path>) -> Result<PathBuf, Refusal> {
        self.fence.enter(&self.root.join(&path), Access::Write).ok_or_else(|| {
            let path = path.as_ref().display();
            Cause::Outside.refusal(format!("`{path}` is outside the workbench's folder"))
        })
    }

    /// The same, but a link at the end is not followed.
    fn entry(&self, path: &str) -> Result<PathBuf, Refusal> {
        let parts = Path::new(path).parent().zip(Path::new(path).file_name());
        let nameless = || Cause::Other.refusal(format!("`{path}` is not the name of a file"));
        let (folder, name) = parts.ok_or_else(nameless)?;
        Ok(self.resolve(folder)?.join(name))
    }

    /// The page's name for a file under the root.
    pub fn name_of(&self, real: &Path) -> Option<String> {
        let name =
            real.strip_prefix(&self.root).ok().filter(|_| !real.starts_with(&self.private))?;
        Some(name.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// Never a pipe or a device, which could block for ever.
    pub fn open_file(&self, path: &str) -> Result<File, Refusal> {
        let real = self.resolve(path)?;
        let open = || match fs::metadata(&real)?.is_file() {
            true => File::open(&real),
            false => Err(io::Error::other("it is not a regular file")),
        };
        open().map_err(cannot("read", path))
    }

    pub fn read_bytes(&self, path: &str) -> Result<(Vec<u8>, Saved), Refusal> {
        let (file, mut bytes) = (self.open_file(path)?, Vec::new());
        let metadata = file.metadata().map_err(cannot("read", path))?;
        check_size(path, metadata.len())?;
        file.take(most_bytes(path) + 1).read_to_end(&mut bytes).map_err(cannot("read", path))?;
        check_size(path, bytes.len() as u64)?;
        let saved = Saved { version: version(&bytes), stamp: fence::stamp(&metadata) };
        Ok((bytes, saved))
    }

    pub fn read(&self, path: &str) -> Result<Text, Refusal> {
        let (bytes, saved) = self.read_bytes(path)?;
        let binary =
            || Cause::Binary.refusal(format!("`{path}` is a binary file, or text in UTF-16"));
        Ok(Text { text: encoding::decode(&bytes).ok_or_else(binary)?, saved })
    }

    /// Replaces the file whole, if it still has this version.
    pub fn save(&self, path: &str, text: &str, base: &str) -> Result<Saved, Refusal> {
        let _alone = lock(&self.changing);
        let current = || {
            let (bytes, saved) = self.read_bytes(path)?;
            let message = format!("`{path}` has changed on the disk since it was opened");
            (saved.version == base).then_some(bytes).ok_or(Cause::Changed.refusal(message))
        };
        let bytes = encoding::encode(text, &current()?).map_err(|letter| {
            Cause::Other.refusal(format!(
                "`{path}` is in Latin-1, which has no `{letter}`; take that out, or put the text \
                 in a new file"
            ))
        })?;
        check_size(path, bytes.len() as u64)?;
        let real = self.resolve(path)?;
        // A rename would replace it all the same.
        if real.metadata().is_ok_and(|it| it.permissions().readonly()) {
            return Err(Cause::Other.refusal(format!(
                "`{path}` is read-only; make it writable, or put the text in a new file"
            )));
        }
        let draft = OutputFile::create(&real).map_err(cannot("save", path))?;
        #[cfg(unix)]
        keep_owners(&draft);
        let saved = fill(draft.file(), &bytes).map_err(cannot("save", path))?;
        draft.file().sync_data().map_err(cannot("save", path))?;
        // Another program may have written it meanwhile.
        current()?;
        draft.commit().map_err(cannot("save", path))?;
        Ok(saved)
    }

    pub fn create(&self, path: &str, bytes: &[u8]) -> Result<Saved, Refusal> {
        check_size(path, bytes.len() as u64)?;
        let real = self.entry(path)?;
        let create = || {
            make_parent(&real)?;
            fill(&File::create_new(&real)?, bytes).inspect_err(|_| drop(fs::remove_file(&real)))
        };
        create().map_err(cannot("create", path))
    }

    pub fn create_folder(&self, path: &str) -> Result<(), Refusal> {
        let real = self.entry(path)?;
        make_parent(&real).and_then(|()| fs::create_dir(&real)).map_err(cannot("create", path))
    }

    /// Whether anything has this name, even a link to nothing.
    pub fn has(&self, path: &str) -> bool {
        self.entry(path).is_ok_and(|real| real.symlink_metadata().is_ok())
    }

    pub fn rename(&self, from: &str, to: &str) -> Result<(), Refusal> {
        let _alone = lock(&self.changing);
        let (old, new) = (self.entry(from)?, self.entry(to)?);
        if self.has(to) {
            return Err(Cause::Exists.refusal(format!("there is already a `{to}`")));
        }
        let rename = || {
            old.symlink_metadata()?;
            make_parent(&new)?;
            fs::rename(&old, &new)
        };
        rename().map_err(cannot("rename", from))
    }

    /// A folder only if it is empty, as the page does not show all that one may hold.
    pub fn delete(&self, path: &str) -> Result<(), Refusal> {
        let _alone = lock(&self.changing);
        let real = self.entry(path)?;
        let delete = || match real.symlink_metadata()?.is_dir() {
            true => fs::remove_dir(&real),
            false => fs::remove_file(&real),
        };
        delete().map_err(cannot("delete", path))
    }
}

fn check_size(path: &str, size: u64) -> Result<(), Refusal> {
    if size <= most_bytes(path) {
        return Ok(());
    }
    let most = most_bytes(path) >> 20;
    Err(Cause::TooLarge.refusal(format!("`{path}` is larger than the editor's {most} MiB")))
}

/// As far as this user may. Else the others of a file's group could lose their rights to it.
#[cfg(unix)]
fn keep_owners(draft: &OutputFile) {
    use std::os::unix::fs::{MetadataExt, fchown};
    if let Ok(old) = draft.target().metadata() {
        let _ = fchown(draft.file(), None, Some(old.gid()));
        let _ = fchown(draft.file(), Some(old.uid()), None);
    }
}

fn make_parent(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)
}

fn fill(mut file: &File, bytes: &[u8]) -> io::Result<Saved> {
    file.write_all(bytes)?;
    Ok(Saved { version: version(bytes), stamp: fence::stamp(&file.metadata()?) })
}
