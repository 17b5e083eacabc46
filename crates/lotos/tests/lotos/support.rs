//! Files in memory, and what a loaded specification does.

use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};

use karri_data::{Domains, Failure, Rewriter};
use karri_lotos::{Loaded, Request, Specification, load_with};
use karri_lts::Budget;
use karri_process::Interpreter;
use karri_source::{Extra, Files, Sources};
use karri_testkit::naive::explore;

/// The first file is the main one. Libraries are also looked for in `include`.
#[derive(Clone, Default)]
pub struct Project {
    pub files: Vec<(PathBuf, Vec<u8>)>,
    pub root: Option<String>,
    pub term: Option<String>,
}

impl Files for Project {
    fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        let file = self.files.iter().find(|(name, _)| name == path);
        file.map(|(_, bytes)| bytes.clone()).ok_or(io::ErrorKind::NotFound.into())
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<PathBuf>> {
        let names = self.files.iter().map(|(name, _)| name.clone());
        Ok(names.filter(|name| name.parent() == Some(folder)).collect())
    }
}

pub fn text(text: impl AsRef<[u8]>) -> Project {
    Project::default().file("spec.lotos", text)
}

/// A specification on the gates `A`, `B` and `C` that may exit.
pub fn specification(types: &str, behaviour: &str) -> Project {
    text(format!("specification S [A, B, C] : exit\n{types}\nbehaviour\n{behaviour}\nendspec"))
}

impl Project {
    pub fn file(mut self, name: &str, text: impl AsRef<[u8]>) -> Self {
        self.files.push((name.into(), text.as_ref().into()));
        self
    }

    pub fn root(&self, root: &str) -> Self {
        Project { root: Some(root.into()), ..self.clone() }
    }

    pub fn term(&self, term: &str) -> Self {
        Project { term: Some(term.into()), ..self.clone() }
    }

    pub fn load(&self) -> (Sources, Loaded) {
        self.load_with(Extra::Nothing)
    }

    pub fn load_with_names(&self) -> Loaded {
        self.load_with(Extra::Names).1
    }

    fn load_with(&self, extra: Extra) -> (Sources, Loaded) {
        let (root, term) = (self.root.as_deref(), self.term.as_deref());
        let request = Request { path: &self.files[0].0, include: &["include".into()], root, term };
        let mut sources = Sources::default();
        let loaded = load_with(&request, self, &mut sources, extra);
        (sources, loaded)
    }

    /// Everything that a run would be told.
    pub fn messages(&self) -> String {
        let (sources, loaded) = self.load();
        let unsupported = loaded.specification.iter().flat_map(|loaded| &loaded.unsupported);
        let messages = loaded.diagnostics.iter().chain(unsupported);
        messages.map(|message| message.render(&sources, false) + "\n").collect()
    }

    #[track_caller]
    pub fn accepted(&self) -> Specification {
        let loaded = self.load().1;
        match loaded.specification {
            Some(accepted) if loaded.diagnostics.is_empty() && accepted.unsupported.is_empty() => {
                accepted
            }
            _ => panic!("{}", self.messages()),
        }
    }

    /// A term's value as labels show it, or `undefined`.
    #[track_caller]
    pub fn value(&self, term: &str) -> String {
        let Specification { program, term, .. } = self.term(term).accepted();
        let budget = Budget::default();
        let mut rewriter = Rewriter::new(&program.signature, &budget);
        match rewriter.evaluate(&term.unwrap().0, &|_| unreachable!("the term is closed")) {
            Ok(value) => value.text(&program.signature),
            Err(Failure::NoEquation(..) | Failure::Raised(..)) => "undefined".to_owned(),
            Err(failure) => panic!("{failure:?}"),
        }
    }

    /// The complete traces of a behaviour without loops, sorted, with ` | ` between them.
    #[track_caller]
    pub fn traces(&self) -> String {
        let model = Interpreter::new(self.accepted().program, Domains::default());
        let graph = explore(&model, 1000).unwrap();
        assert!(!graph.has_fault());
        let (mut traces, mut pending) = (BTreeSet::new(), vec![(0, Vec::new())]);
        while let Some((state, trace)) = pending.pop() {
            if graph.successors(state).next().is_none() {
                traces.insert(trace.join("; "));
            }
            pending.extend(
                graph.successors(state).map(|(label, to)| (to, [&trace[..], &[label]].concat())),
            );
        }
        Vec::from_iter(traces).join(" | ")
    }
}
