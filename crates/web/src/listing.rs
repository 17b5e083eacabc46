//! The files that the page is shown.
//!
//! Each kind of file in each folder takes its turn, from the top down. So if there are too many, a
//! heap of generated files hides neither the models beside it nor the other folders.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use karri::fence;
use serde::Serialize;

use crate::folder::Folder;
use crate::refusal::NOT_UTF_8;

const MAX_ENTRIES: usize = 20_000;
const ENTRIES_PER_TURN: usize = 200;

/// How many names are read to choose them from.
const MAX_NAMES: usize = 500_000;

#[derive(Default, Serialize)]
#[serde(tag = "news", rename = "tree", rename_all = "camelCase")]
pub struct Listing {
    entries: Vec<Entry>,
    is_cut: bool,
    /// The stamps of the runs' inputs that are not entries. That of an absent file is empty.
    unlisted: BTreeMap<String, String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Entry {
    path: String,
    is_folder: bool,
    size: u64,
    stamp: String,
}

enum Turn {
    Open(PathBuf),
    /// Names of one kind in a folder, from last to first.
    Show(PathBuf, Vec<OsString>),
}

impl Listing {
    pub fn of(folder: &Folder, mut inputs: BTreeSet<String>) -> Self {
        let listing = Self::of_at_most(MAX_ENTRIES, folder);
        for entry in &listing.entries {
            inputs.remove(&entry.path);
        }
        let stamped = |path: String| {
            let stamp = fs::metadata(folder.root.join(&path)).map(|it| fence::stamp(&it));
            (path, stamp.unwrap_or_default())
        };
        Listing { unlisted: inputs.into_iter().map(stamped).collect(), ..listing }
    }

    fn of_at_most(most: usize, folder: &Folder) -> Self {
        let (mut entries, mut room) = (Vec::new(), MAX_NAMES);
        let mut turns = VecDeque::from([Turn::Open(folder.root.clone())]);
        while let Some(turn) = turns.pop_front().filter(|_| entries.len() <= most) {
            match turn {
                Turn::Open(parent) => {
                    for names in kinds(&parent, &mut room) {
                        turns.push_front(Turn::Show(parent.clone(), names));
                    }
                }
                Turn::Show(parent, mut names) => {
                    for name in names.drain(names.len().saturating_sub(ENTRIES_PER_TURN)..).rev() {
                        let real = parent.join(name);
                        let Some(entry) = Entry::of(&real, folder) else { continue };
                        turns.extend(entry.is_folder.then_some(Turn::Open(real)));
                        entries.push(entry);
                    }
                    turns.extend((!names.is_empty()).then_some(Turn::Show(parent, names)));
                }
            }
        }
        let is_cut = entries.len() > most || room == 0;
        entries.truncate(most);
        entries.sort_by(|left, right| left.path.split('/').cmp(right.path.split('/')));
        entries.dedup_by(|left, right| left.path == right.path);
        Listing { entries, is_cut, unlisted: BTreeMap::new() }
    }
}

/// The names in a folder, by their extensions, with the commonest kind first.
fn kinds(parent: &Path, room: &mut usize) -> Vec<Vec<OsString>> {
    let mut kinds = BTreeMap::<_, Vec<_>>::new();
    for entry in fs::read_dir(parent).into_iter().flatten().flatten().take(*room) {
        *room -= 1;
        let name = entry.file_name();
        if !name.as_encoded_bytes().starts_with(b".") && name != "node_modules" {
            // As in `log.1` and `log.2`, a number is no kind.
            let extension = Path::new(&name).extension().unwrap_or_default().as_encoded_bytes();
            let kind = extension.iter().copied().filter(u8::is_ascii_alphabetic);
            kinds.entry(Vec::from_iter(kind)).or_default().push(name);
        }
    }
    let mut kinds = Vec::from_iter(kinds.into_values());
    kinds.iter_mut().for_each(|names| names.sort_unstable_by(|left, right| right.cmp(left)));
    kinds.sort_by_key(|names| std::cmp::Reverse(names.len()));
    kinds
}

impl Entry {
    fn of(real: &Path, folder: &Folder) -> Option<Self> {
        let metadata = shown(real, folder)?;
        let (path, is_folder) = match real.to_str() {
            Some(_) => (folder.name_of(real)?, metadata.is_dir()),
            None => (folder.name_of(Path::new(&*real.to_string_lossy()))? + NOT_UTF_8, false),
        };
        let (size, stamp) =
            if is_folder { Default::default() } else { (metadata.len(), fence::stamp(&metadata)) };
        Some(Entry { path, is_folder, size, stamp })
    }
}

/// A link counts only if it leads to a file inside.
fn shown(real: &Path, folder: &Folder) -> Option<Metadata> {
    let metadata = real.symlink_metadata().ok()?;
    if metadata.is_symlink() {
        return fs::metadata(folder.resolve(real).ok()?).ok().filter(Metadata::is_file);
    }
    (metadata.is_file() || metadata.is_dir()).then_some(metadata)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_heap_of_one_kind_hides_no_other_file() {
        let root = tempfile::tempdir().unwrap();
        let others = ["a.lnt", "z", "z.lnt", "z/z", "z/z/z.aut"];
        fs::create_dir_all(root.path().join("z/z")).unwrap();
        let heap = (0..1000).map(|it| format!("m{it:03}.aut"));
        for name in heap.chain(others.map(String::from)).filter(|it| it.contains('.')) {
            fs::write(root.path().join(name), "").unwrap();
        }
        let folder = Folder::open(root.path()).unwrap();
        assert!(!Listing::of_at_most(1005, &folder).is_cut);
        let Listing { entries, is_cut, .. } = Listing::of_at_most(705, &folder);
        let paths: Vec<_> = entries.iter().map(|it| &*it.path).collect();
        assert!(is_cut && paths.len() == 705);
        assert!(others.iter().chain(&["m000.aut", "m699.aut"]).all(|it| paths.contains(it)));
    }
}
