//! The files that a behaviour names. All are found, and all networks parsed, before anything runs.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use karri_exp::{Alphabet, Behaviour, Id, Kind, LabelSet, Node, Renames, Word};
use karri_source::fence::{Access, admit};
use karri_source::{Diagnostic, MAX_MESSAGES, deep, find_entry, folder_of, read_source};

use super::Setting;
use crate::Loader;
use crate::loader::{Language, Reading};

/// Tried in this order after a name that has none.
const SUFFIXES: [&str; 6] = ["bcg", "aut", "kg", "fc2", "seq", "exp"];

/// A tree's number, and a node of it.
pub type Place = (usize, Id);

#[derive(Default)]
pub struct Inventory<'a> {
    /// The outermost is first.
    pub trees: Vec<Cow<'a, Behaviour>>,
    /// Each distinct one, once.
    pub leaves: Vec<Leaf>,
    pub leaf_at: HashMap<Place, usize>,
    /// The file after a `using`.
    pub rules_at: HashMap<Place, PathBuf>,
    /// If not, the reading has errors.
    pub is_whole: bool,
}

pub struct Leaf {
    pub path: PathBuf,
    pub language: Language,
    pub call: Option<String>,
    /// Its number, if it is an EXP file.
    pub tree: Option<usize>,
    pub mentions: usize,
}

struct Finder<'a, 'b> {
    loader: &'b Loader<'b>,
    reading: &'b mut Reading,
    inventory: Inventory<'a>,
    known: HashMap<(PathBuf, Option<String>), usize>,
    /// The EXP files that are being read.
    open: HashSet<PathBuf>,
    listings: HashMap<PathBuf, HashSet<PathBuf>>,
    /// A script's files are first looked for where it runs, as its tools do.
    is_script: bool,
    errors: usize,
}

impl<'a> Inventory<'a> {
    pub fn of_file(loader: &Loader, path: &Path, reading: &mut Reading) -> Self {
        let mut finder = Finder::new(loader, reading, false);
        finder.include(path).map(drop).unwrap_or_else(|error| finder.fail(error));
        finder.finish()
    }

    pub fn of_script(
        loader: &Loader,
        tree: &'a Behaviour,
        setting: &Setting,
        reading: &mut Reading,
    ) -> Self {
        let mut finder = Finder::new(loader, reading, true);
        finder.add(Cow::Borrowed(tree), Path::new(""), setting.process_file.as_deref());
        finder.finish()
    }

    pub fn node(&self, (tree, id): Place) -> &Node {
        &self.trees[tree].nodes[id]
    }

    pub fn into_files(self) -> Vec<PathBuf> {
        let leaves = self.leaves.into_iter().map(|leaf| leaf.path);
        let mut files: Vec<_> = leaves.chain(self.rules_at.into_values()).collect();
        files.sort();
        files.dedup();
        files
    }
}

fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

impl<'a, 'b> Finder<'a, 'b> {
    fn new(loader: &'b Loader, reading: &'b mut Reading, is_script: bool) -> Self {
        let (inventory, known, open, listings) = Default::default();
        Finder { loader, reading, inventory, known, open, listings, is_script, errors: 0 }
    }

    fn finish(self) -> Inventory<'a> {
        Inventory { is_whole: self.errors == 0, ..self.inventory }
    }

    fn fail(&mut self, error: Diagnostic) {
        self.errors += 1;
        self.reading.diagnostics.push(error);
    }

    fn include(&mut self, path: &Path) -> Result<usize, Diagnostic> {
        let file = read_source(path, self.loader.files, &mut self.reading.sources)?;
        let tree = karri_exp::parse(&self.reading.sources, file)?;
        self.open.insert(identity(path));
        let number = deep(|| self.add(Cow::Owned(tree), folder_of(path), None));
        self.open.remove(&identity(path));
        Ok(number)
    }

    fn add(
        &mut self,
        tree: Cow<'a, Behaviour>,
        folder: &Path,
        process_file: Option<&Path>,
    ) -> usize {
        let number = self.inventory.trees.len();
        self.inventory.trees.push(Cow::default());
        self.reading.diagnostics.extend(tree.unbracketed.map(|span| {
            Diagnostic::warning("different parallel operators follow each other without brackets")
                .at(span, "all that comes after this is its right operand")
                .help("add brackets to say how they group")
        }));
        for (id, node) in tree.nodes.iter().enumerate() {
            if self.errors < MAX_MESSAGES
                && let Err(error) = self.visit((number, id), &node.kind, folder, process_file)
            {
                self.fail(if error.places.is_empty() { error.at(node.span, "") } else { error });
            }
        }
        self.inventory.trees[number] = tree;
        number
    }

    fn visit(
        &mut self,
        place: Place,
        kind: &Kind,
        folder: &Path,
        process_file: Option<&Path>,
    ) -> Result<(), Diagnostic> {
        if let Some((file, suffixes)) = rules_file(kind) {
            let path = self.locate(file, suffixes, folder)?;
            self.inventory.rules_at.insert(place, path);
        }
        let has_suffix = |name: &Word| Language::of(Path::new(&name.text)).is_ok();
        let (path, call) = match (kind, process_file) {
            (Kind::Process { file: Some(file), call }, _) => {
                (self.locate(file, &["lnt", "lotos"], folder)?, Some(call))
            }
            (Kind::Process { call, .. }, Some(file)) => {
                (self.default(file, call, folder)?, Some(call))
            }
            (Kind::Process { call, .. }, None) if call.text.contains(['[', '(']) => {
                return Err(Diagnostic::error("this process has no file").help(
                    "write `\"model.lnt\":` before it or, in a script, set `DEFAULT_PROCESS_FILE`",
                ));
            }
            (Kind::File(name) | Kind::Process { call: name, .. }, _) => {
                match (self.locate(name, &SUFFIXES, folder), process_file) {
                    (Err(_), Some(file)) if !has_suffix(name) => {
                        (self.default(file, name, folder)?, Some(name))
                    }
                    (found, _) => (found?, None),
                }
            }
            _ => return Ok(()),
        };
        let leaf = self.leaf(path, call.map(|call| call.text.clone()))?;
        self.inventory.leaves[leaf].mentions += 1;
        self.inventory.leaf_at.insert(place, leaf);
        Ok(())
    }

    fn default(&mut self, file: &Path, call: &Word, folder: &Path) -> Result<PathBuf, Diagnostic> {
        let name = Word { text: file.display().to_string(), ..call.clone() };
        self.locate(&name, &["lnt", "lotos"], folder)
    }

    fn leaf(&mut self, path: PathBuf, call: Option<String>) -> Result<usize, Diagnostic> {
        let (language, key) = (Language::of(&path)?, (identity(&path), call.clone()));
        if call.is_some() && !Language::has_data(&path) {
            let error = Diagnostic::error(format!("`{}` has no processes", path.display()));
            return Err(error.help("a process comes from an LNT or LOTOS file"));
        } else if self.open.contains(&key.0) {
            let error = Diagnostic::error(format!("`{}` includes itself", path.display()));
            return Err(error.help("a network is finite; write recursion in LNT or LOTOS"));
        } else if let Some(&leaf) = self.known.get(&key) {
            return Ok(leaf);
        }
        let tree = matches!(language, Language::Exp).then(|| self.include(&path)).transpose()?;
        self.inventory.leaves.push(Leaf { path, language, call, tree, mentions: 0 });
        self.known.insert(key, self.inventory.leaves.len() - 1);
        Ok(self.inventory.leaves.len() - 1)
    }

    /// `suffixes` are tried if the name has none that karri knows.
    fn locate(
        &mut self,
        name: &Word,
        suffixes: &[&str],
        own: &Path,
    ) -> Result<PathBuf, Diagnostic> {
        let written = Path::new(&name.text);
        let suffixes = if Language::of(written).is_ok() { &[] } else { suffixes };
        let suffixed = suffixes.iter().map(|suffix| format!("{}.{suffix}", name.text).into());
        let names: Vec<PathBuf> = suffixed.chain([written.into()]).collect();
        let mut folders =
            if self.is_script { vec![Path::new(""), own] } else { vec![own, Path::new("")] };
        // A generator that ran one folder up has left the network's own folder in the names.
        folders.extend(
            own.parent().filter(|_| own.file_name().is_some_and(|it| written.starts_with(it))),
        );
        folders.extend(self.loader.include.iter().map(PathBuf::as_path));
        folders.dedup();
        let paths = |folder| names.iter().map(move |name| Path::join(folder, name));
        let found: Vec<_> =
            folders.iter().map(|folder| paths(folder).find(|it| self.exists(it))).collect();
        if let [Some(first), Some(second), ..] = &found[..]
            && !own.as_os_str().is_empty()
            && identity(first) != identity(second)
        {
            let message =
                format!("this is taken for `{}`, not `{}`", first.display(), second.display());
            let warning = Diagnostic::warning(message).at(name.span, "");
            self.reading
                .diagnostics
                .push(warning.help("to be sure, run karri in the network's folder"));
        }
        let in_any_case =
            |path: PathBuf| find_entry(self.loader.files, folder_of(&path), path.file_name()?);
        let found = found.into_iter().flatten().next();
        found.or_else(|| folders.iter().flat_map(|it| paths(it)).find_map(in_any_case)).ok_or_else(
            || {
                if let Err(error) = admit(&folders[0].join(written), Access::Read) {
                    let message = format!("cannot read `{}`: {error}", name.text);
                    return Diagnostic::error(message).at(name.span, "");
                }
                let shown = folders
                    .iter()
                    .map(|it| Path::new(".").join(it).components().collect::<PathBuf>());
                let shown: Vec<_> = shown.map(|it| format!("`{}`", it.display())).collect();
                let tried = suffixes.iter().map(|it| format!(" `.{it}`")).collect::<String>();
                let tried = if tried.is_empty() { tried } else { format!(", also with{tried}") };
                Diagnostic::error(format!("cannot find `{}`", name.text)).at(name.span, "").help(
                    format!(
                        "it was looked for in {}{tried}; `-I` adds a folder",
                        shown.join(" and ")
                    ),
                )
            },
        )
    }

    fn exists(&mut self, path: &Path) -> bool {
        let list =
            |folder: &PathBuf| self.loader.files.list(folder).into_iter().flatten().collect();
        self.listings.entry(folder_of(path).into()).or_insert_with_key(list).contains(path)
    }
}

/// With the suffixes that its name may lack.
fn rules_file(kind: &Kind) -> Option<(&Word, &'static [&'static str])> {
    let (set, suffixes): (_, &[_]) = match kind {
        Kind::Rename(_, Renames::Using(file), _) => return Some((file, &["ren", "rename"])),
        Kind::Shaped(_, Alphabet::Using(file)) => return Some((file, &[])),
        Kind::Hide(set, _) => (set, &["hid", "hide"]),
        Kind::Cut(set, _) => (set, &["cut"]),
        Kind::Abstraction(it) => (it.synchronised.as_ref()?, &["sync"]),
        _ => return None,
    };
    if let LabelSet::Using { file, .. } = set { Some((file, suffixes)) } else { None }
}
