//! A fence around the folders that a process may use.
//!
//! Once one is raised, [`Disk`](crate::Disk) and every writer of files ask it first. It is of the
//! whole process, so that no operation can be built without it.

use std::collections::BTreeMap;
use std::fs::{self, Metadata};
use std::io;
use std::path::{self, Component, Path, PathBuf};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::time::SystemTime;

/// How many symbolic links are followed in one path.
const MAX_LINKS: usize = 40;

static RAISED: OnceLock<Fence> = OnceLock::new();

/// What has been let through, with its stamp at the first time.
static VISITS: Mutex<BTreeMap<(PathBuf, Access), Option<String>>> = Mutex::new(BTreeMap::new());

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Read,
    Write,
}

/// Its folders are absolute, and without symbolic links.
#[derive(Clone, Debug)]
pub struct Fence {
    own: Vec<PathBuf>,
    readable: Vec<PathBuf>,
}

impl Fence {
    /// The `readable` folders may only be read, and need not exist.
    pub fn new(own: &[PathBuf], readable: &[PathBuf]) -> io::Result<Self> {
        Ok(Fence {
            own: own.iter().map(fs::canonicalize).collect::<Result<_, _>>()?,
            readable: readable.iter().flat_map(fs::canonicalize).collect(),
        })
    }

    /// Where a path leads, if that is inside. The file need not exist.
    pub fn enter(&self, path: &Path, access: Access) -> Option<PathBuf> {
        let readable = self.readable.iter().filter(|_| access == Access::Read);
        resolve(path).filter(|real| self.own.iter().chain(readable).any(|it| real.starts_with(it)))
    }

    /// Confines this process for the rest of its life. Only the first fence counts.
    pub fn raise(self) {
        let _ = RAISED.set(self);
    }

    /// The folders that this process may write, if it is confined.
    pub fn folders() -> Option<&'static [PathBuf]> {
        RAISED.get().map(|fence| &fence.own[..])
    }
}

/// Fails if a fence is raised, and the path leads outside it.
pub fn admit(path: &Path, access: Access) -> io::Result<()> {
    let Some(fence) = RAISED.get() else { return Ok(()) };
    let outside =
        || io::Error::new(io::ErrorKind::PermissionDenied, "it is outside the workbench's folder");
    let real = fence.enter(path, access).ok_or_else(outside)?;
    visits().entry((real, access)).or_insert_with_key(|(real, _)| stamp_of(real));
    Ok(())
}

/// The files that were read through the fence, with the stamps that they had. One that was sought
/// in vain has an empty stamp, as a result may depend on its absence.
pub fn files_read() -> Vec<(PathBuf, String)> {
    let visits = visits();
    let read = visits.iter().filter(|((_, access), _)| *access == Access::Read);
    let absent = |path: &Path| (!path.exists()).then(String::new);
    read.filter_map(|((path, _), it)| Some((path.clone(), it.clone().or_else(|| absent(path))?)))
        .collect()
}

/// Those that were let through for writing, and have changed since.
pub fn files_written() -> Vec<PathBuf> {
    let visits = visits();
    let written = visits.iter().filter(|((path, access), old)| {
        *access == Access::Write && stamp_of(path).is_some_and(|new| Some(new) != **old)
    });
    written.map(|((path, _), _)| path.clone()).collect()
}

/// A text that changes when a file is written.
pub fn stamp(metadata: &Metadata) -> String {
    let time =
        metadata.modified().ok().and_then(|it| it.duration_since(SystemTime::UNIX_EPOCH).ok());
    format!("{:x}-{:x}", time.unwrap_or_default().as_nanos(), metadata.len())
}

fn stamp_of(file: &Path) -> Option<String> {
    fs::metadata(file).ok().filter(Metadata::is_file).as_ref().map(stamp)
}

fn visits() -> MutexGuard<'static, BTreeMap<(PathBuf, Access), Option<String>>> {
    VISITS.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Follows links as the system does, and also those that lead to nothing yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    let mut pending = path::absolute(Path::new(".").join(path)).ok()?;
    'links: for _ in 0..=MAX_LINKS {
        let (mut real, mut rest) = (PathBuf::new(), pending.components());
        while let Some(component) = rest.next() {
            if component == Component::ParentDir {
                real.pop();
                continue;
            }
            real.push(component);
            match fs::read_link(&real) {
                Ok(target) => {
                    real.pop();
                    pending = real.join(target).join(rest.as_path());
                    continue 'links;
                }
                // The system may follow a link that is too deep to be named whole.
                Err(error) if error.kind() == io::ErrorKind::InvalidFilename => return None,
                Err(_) => {}
            }
        }
        // The system's own spelling, where it has another for the same file.
        let known = real.ancestors().find_map(|it| Some((it, it.canonicalize().ok()?)))?;
        return Some(
            known.1.components().chain(real.strip_prefix(known.0).ok()?.components()).collect(),
        );
    }
    None
}
