//! Finds the files that may import a file, open or not, without analysing any.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::path::{Path, PathBuf};

use karri::{Files, has_extension};

use crate::language::{find_word, import_name, is_fragment, relatives};
use crate::overlay::identity;
use crate::workspace::Workspace;

/// A workspace may be a whole home folder.
pub const MAX_ENTRIES: usize = 50_000;

const SKIPPED_FOLDERS: [&str; 2] = ["node_modules", "target"];

pub struct Importers {
    /// Outermost first. Each names the file, or another of these.
    pub paths: Vec<PathBuf>,
    /// Whether the whole workspace was seen.
    pub is_complete: bool,
}

impl Workspace<'_> {
    pub fn importers(&self, path: &Path) -> Importers {
        let (overlay, include) = (self.overlay(), self.include());
        let folder = path.parent().unwrap_or(path);
        let near = include.iter().map(PathBuf::as_path).chain([folder]);
        let mut entries = Vec::from_iter(near.flat_map(|it| overlay.list(it).unwrap_or_default()));
        entries.extend(self.open_relatives(path));
        // Only then can a file in another folder import it.
        let is_shared = include.iter().any(|it| identity(it) == identity(folder));
        let is_complete = !is_shared || self.walk(&mut entries);

        let candidates = entries.into_iter().filter(|it| has_extension(it, relatives(path)));
        let mut candidates = BTreeMap::from_iter(candidates.map(|it| (identity(&it), it)));
        candidates.remove(&identity(path));
        let mut texts = Vec::from_iter(candidates.into_iter().filter_map(|(key, path)| {
            let text = String::from_utf8(overlay.read(&path).ok()?).ok()?;
            Some((self.documents.get(&key).map_or(path, |it| it.path.clone()), text))
        }));
        let (mut paths, mut names) = (Vec::new(), vec![import_name(path)]);
        while let Some(name) = names.pop() {
            for (path, _) in texts.extract_if(.., |(_, text)| find_word(text, &name).is_some()) {
                names.push(import_name(&path));
                paths.push(path);
            }
        }
        paths.reverse();
        paths.sort_by_key(|path| is_fragment(path));
        Importers { paths, is_complete }
    }

    /// Adds the entries of the workspace's folders, the highest first. Tells whether all fitted.
    fn walk(&self, entries: &mut Vec<PathBuf>) -> bool {
        let (mut pending, mut seen) = (VecDeque::from(self.folders.clone()), HashSet::new());
        while let Some(folder) = pending.pop_front() {
            let Ok(listed) = self.loader.files.list(&folder) else { continue };
            if entries.len() > MAX_ENTRIES {
                return false;
            } else if seen.insert(identity(&folder)) {
                pending.extend(listed.iter().filter(|path| !is_skipped(path)).cloned());
                entries.extend(listed);
            }
        }
        true
    }
}

fn is_skipped(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with('.') || SKIPPED_FOLDERS.contains(&&*name)
}
