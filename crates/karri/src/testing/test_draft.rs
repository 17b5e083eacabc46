//! Writing a suite, in the form that the file's extension names.

use std::path::{Path, PathBuf};

use karri_lts::{Budget, Halt};
use karri_source::Diagnostic;
use karri_testcase::{Dialect, Suite};

use crate::Loader;
use crate::draft::Draft;

const GRAPHS: [&str; 5] = ["aut", "kg", "bcg", "fc2", "dot"];

/// A file of tests in the making.
pub(crate) struct TestDraft<'a> {
    draft: Draft<'a>,
}

impl<'a> TestDraft<'a> {
    /// Fails now if the file could not be written, or is one of `inputs`.
    pub fn create(path: &'a Path, inputs: &[PathBuf]) -> Result<Self, Diagnostic> {
        let mut taken = inputs.iter().flat_map(|path| path.canonicalize()).collect();
        Ok(TestDraft { draft: Draft::create_as(path, &GRAPHS, &mut taken)? })
    }

    /// `dialect` is that of a graph.
    pub fn commit(self, suite: &Suite, dialect: Dialect, budget: &Budget) -> Result<(), Halt> {
        self.draft.commit_graph(&suite.to_graph(dialect, budget)?, budget)
    }
}

impl Loader<'_> {
    /// Fails now if tests that are made from these files could not be written to `output`.
    pub fn check_test_output(&self, files: &[&Path], output: &Path) -> Result<(), Diagnostic> {
        let inputs: Vec<_> = files.iter().flat_map(|file| self.inputs(file)).collect();
        TestDraft::create(output, &inputs).map(drop)
    }
}
