//! A file that appears whole or not at all.
//!
//! It is written beside its target and renamed over it. On Linux it has no name until then, so
//! that not even a killed process leaves it behind.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use karri_source::fence::{Access, admit};
use tempfile::{Builder, TempPath};

use crate::Blocks;

/// How many symbolic links in a row are followed.
const MAX_LINKS: usize = 40;

/// An output in the making. Dropping it leaves the target as it was.
#[derive(Debug)]
pub struct Output {
    file: File,
    target: PathBuf,
    draft: Draft,
    is_new: bool,
}

#[derive(Debug)]
enum Draft {
    /// The target is the null device, and `file` is the target.
    Discarded,
    Named(TempPath),
    #[cfg(target_os = "linux")]
    Unnamed,
}

impl Output {
    /// Whether `path` names the device that discards everything.
    pub fn is_null(path: &Path) -> bool {
        fs::canonicalize(path).is_ok_and(|path| path == Path::new("/dev/null"))
    }

    /// Starts a file, failing now if it could not replace `path` later.
    pub fn create(path: &Path) -> io::Result<Self> {
        let open = || File::options().write(true).open(path);
        if Self::is_null(path) {
            return Ok(Output {
                file: open()?,
                target: path.into(),
                draft: Draft::Discarded,
                is_new: false,
            });
        }
        admit(path, Access::Write)?;
        let permissions = match fs::metadata(path) {
            Ok(existing) if existing.is_file() => open().map(|_| Some(existing.permissions()))?,
            Ok(existing) if existing.is_dir() => return Err(io::Error::other("it is a folder")),
            Ok(_) => return Err(io::Error::other("it is a pipe or a device, not a regular file")),
            Err(error) if error.kind() == io::ErrorKind::NotFound => None,
            Err(error) => return Err(error),
        };
        let target = resolve(path)?;
        let (file, draft) = start_draft(folder(&target))?;
        let is_new = permissions.is_none();
        if let Some(permissions) = permissions {
            // Some file systems have none to keep.
            let _ = file.set_permissions(permissions);
        }
        Ok(Output { file, target, draft, is_new })
    }

    /// The file that will be replaced, without symbolic links.
    pub fn target(&self) -> &Path {
        &self.target
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    /// A writer for a file that may be large.
    pub fn blocks(&self) -> Blocks<'_> {
        // ext4 guards a file that replaces another against a power cut, unless space was reserved.
        Blocks::new(&self.file, self.is_new)
    }

    /// Replaces the target with what was written.
    pub fn commit(self) -> io::Result<()> {
        let name = match self.draft {
            Draft::Discarded => return Ok(()),
            Draft::Named(name) => name,
            #[cfg(target_os = "linux")]
            Draft::Unnamed => {
                use rustix::fs::{AtFlags, CWD, linkat};
                let link = |name: &Path| {
                    Ok(linkat(CWD, descriptor(&self.file), CWD, name, AtFlags::SYMLINK_FOLLOW)?)
                };
                draft_names().make_in(folder(&self.target), link)?.into_temp_path()
            }
        };
        Ok(name.persist(&self.target)?)
    }
}

fn draft_names() -> Builder<'static, 'static> {
    let mut builder = Builder::new();
    builder.prefix(".karri-");
    builder
}

#[cfg(target_os = "linux")]
fn descriptor(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

fn start_draft(folder: &Path) -> io::Result<(File, Draft)> {
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(file) = open(folder, flags, Mode::from(0o666)).map(File::from)
            && descriptor(&file).exists()
        {
            return Ok((file, Draft::Unnamed));
        }
    }
    // Unlike the usual temporary file, this one gets the permissions of any new file.
    let (file, name) = draft_names().make_in(folder, |name| File::create_new(name))?.into_parts();
    Ok((file, Draft::Named(name)))
}

fn folder(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The absolute path without symbolic links, of a file that need not exist.
fn resolve(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_path_buf();
    for _ in 0..MAX_LINKS {
        let Ok(link) = fs::read_link(&path) else { break };
        path = folder(&path).join(link);
    }
    let name = path.file_name().ok_or_else(|| io::Error::other("it has no file name"))?;
    Ok(fs::canonicalize(folder(&path))?.join(name))
}
