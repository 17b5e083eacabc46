//! Where a graph comes from, the file that holds it, and what is known of its minimal sizes.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fmt};

use anyhow::{Context, Result};
use karri_testkit::naive::Relation;

use super::Made;
use crate::family::Instance;
use crate::karri::declared_size;
use crate::measure;
use crate::runner::Runner;
use crate::size::Size;

/// A graph with this many transitions is large: starting the program no longer counts.
const LARGE: u64 = 1_000_000;

/// What mCRL2 gives, modulo strong and branching bisimulation, as states and transitions.
const KNOWN_SIZES: [(&str, [(u64, u64); 2]); 10] = [
    ("scheduler:15", [(737_280, 5_898_240), (491_520, 3_932_160)]),
    ("chain:10", [(1_048_576, 3_342_336), (88_573, 177_144)]),
    ("window:3", [(11_195, 48_132), (41, 101)]),
    ("cwi_1_2", [(1132, 1432), (67, 115)]),
    ("cwi_3_14", [(62, 61), (2, 1)]),
    ("vasy_0_1", [(9, 20), (9, 20)]),
    ("vasy_1_4", [(28, 59), (4, 5)]),
    ("vasy_5_9", [(145, 284), (112, 213)]),
    ("vasy_8_24", [(416, 1193), (170, 506)]),
    ("vasy_25_25", [(25_217, 25_216), (25_217, 25_216)]),
];

#[derive(Clone)]
pub enum Source {
    Family(Instance),
    Made(Made),
    File(PathBuf),
}

/// A graph in an `.aut` file.
pub struct Stored {
    pub source: Source,
    pub path: PathBuf,
    pub size: Size,
    pub bytes: u64,
}

impl Source {
    /// A shape or a family, with its size.
    pub fn named(name: &str) -> Result<Source> {
        name.parse().map(Source::Made).or_else(|_| name.parse().map(Source::Family))
    }

    /// Without the size.
    pub fn name(&self) -> &str {
        match self {
            Source::Family(instance) => instance.family.name,
            Source::Made(made) => made.kind.name,
            Source::File(path) => path.file_stem().and_then(|stem| stem.to_str()).unwrap_or("?"),
        }
    }

    /// The same kind of graph, a few times smaller.
    pub fn smaller(&self) -> Option<Source> {
        match self {
            Source::Family(it) => {
                format!("{}:{}", self.name(), it.size - 1).parse().map(Source::Family).ok()
            }
            Source::Made(it) => {
                format!("{}:{}", self.name(), it.size / 4).parse().map(Source::Made).ok()
            }
            Source::File(_) => None,
        }
    }

    /// The size of the minimal graph, if theory or a peer has given it.
    pub fn minimal_size(&self, relation: Relation) -> Option<Size> {
        if let Source::Made(made) = self {
            return made.minimal_size(relation);
        }
        let (_, sizes) = KNOWN_SIZES.iter().find(|(name, _)| *name == self.to_string())?;
        let column = [Relation::Strong, Relation::Branching].iter().position(|&r| r == relation)?;
        Some(Size { states: sizes[column].0, transitions: sizes[column].1 })
    }

    /// Writes the graph to the scratch folder, unless it is there already.
    pub fn store(&self, runner: &Runner) -> Result<Stored> {
        let path = match self {
            Source::File(path) => path.clone(),
            Source::Family(instance) => self.cached(runner, |path| {
                let model = runner.lotos_file(*instance)?;
                let (size, _) = runner.karri.explore("generate", &model, None, Some(path))?;
                size.check_against_theory(*instance)
            })?,
            Source::Made(made) => self.cached(runner, |path| {
                let mut printer = Command::new(env::current_exe()?);
                printer.arg("--print-graph").arg(made.to_string()).stdout(File::create(path)?);
                measure::run(&mut printer).map(drop)
            })?,
        };
        let size = declared_size(&path).with_context(|| format!("cannot read {path:?}"))?;
        Ok(Stored { source: self.clone(), bytes: fs::metadata(&path)?.len(), size, path })
    }

    fn cached(&self, runner: &Runner, write: impl Fn(&Path) -> Result<()>) -> Result<PathBuf> {
        let path = runner.scratch.join(format!("{self}.aut").replace(':', "-"));
        if !path.exists() {
            eprintln!("{self}: writing the graph");
            // A run that is interrupted must not leave half a graph for the next.
            let unfinished = runner.scratch.join("unfinished.aut");
            write(&unfinished)?;
            // Otherwise the disk would be written to while other runs are timed.
            File::open(&unfinished)?.sync_all()?;
            fs::rename(unfinished, &path)?;
        }
        Ok(path)
    }
}

impl Stored {
    pub fn is_large(&self) -> bool {
        self.size.transitions >= LARGE
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Source::Family(instance) => instance.fmt(f),
            Source::Made(made) => made.fmt(f),
            Source::File(_) => f.write_str(self.name()),
        }
    }
}
