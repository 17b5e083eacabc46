//! Writing a suite, in the form that the file's extension names.

use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};

use karri_explore::Counts;
use karri_lts::{Budget, Halt, LabelTable};
use karri_source::Diagnostic;
use karri_testcase::{Dialect, Suite};
use karri_ttcn::{Document, Notation};

use super::{Io, OpenedTest};
use crate::draft::Draft;
use crate::loader::extension;
use crate::{Loader, Report};

const GRAPHS: [&str; 5] = ["aut", "kg", "bcg", "fc2", "dot"];

/// Whether a file of this name holds TTCN.
pub fn is_ttcn(path: &Path) -> bool {
    Notation::of_extension(&extension(path)).is_some()
}

/// A file of tests in the making.
pub(crate) struct TestDraft<'a> {
    path: &'a Path,
    draft: Draft<'a>,
}

impl<'a> TestDraft<'a> {
    /// Fails now if the file could not be written, or is one of `inputs`.
    pub fn create(path: &'a Path, inputs: &[PathBuf]) -> Result<Self, Diagnostic> {
        Self::create_among(path, &[], inputs)
    }

    /// The same, where the caller writes the `others` of the formats that an error lists.
    pub fn create_among(
        path: &'a Path,
        others: &[&str],
        inputs: &[PathBuf],
    ) -> Result<Self, Diagnostic> {
        let mut taken = inputs.iter().flat_map(|path| path.canonicalize()).collect();
        let formats =
            [others, &GRAPHS, &Notation::EXTENSIONS.map(|(extension, _)| extension)].concat();
        Ok(TestDraft { path, draft: Draft::create_as(path, &formats, &mut taken)? })
    }

    /// `dialect` is that of a graph.
    pub fn commit(self, suite: &Suite, dialect: Dialect, budget: &Budget) -> Result<(), Halt> {
        let Some(notation) = Notation::of_extension(&extension(self.path)) else {
            return self.draft.commit_graph(&suite.to_graph(dialect, budget)?, budget);
        };
        let name = self.path.file_stem().unwrap_or_default().to_string_lossy();
        let document = Document::new(suite, &name, budget)?;
        commit_within(self.draft, budget, |out| document.write(notation, out))
    }
}

/// Writes a suite of no tests, which as a graph has no transition.
pub fn write_no_test(path: &Path, budget: &Budget) -> Result<(), Halt> {
    let draft = TestDraft::create(path, &[]).map_err(|error| Halt::Fault(error.into()))?;
    draft.commit(&Suite::new(LabelTable::with_internal("i")), Dialect::Karri, budget)
}

/// Commits a text, unless a limit comes while it is written.
pub(super) fn commit_within(
    draft: Draft,
    budget: &Budget,
    write: impl FnOnce(&mut BufWriter<Polled>) -> io::Result<()>,
) -> Result<(), Halt> {
    let committed = draft.commit_text(|file| {
        let mut out = BufWriter::with_capacity(1 << 16, Polled(file, budget));
        write(&mut out).and_then(|()| out.flush())
    });
    committed.map_err(|halt| budget.poll().err().map_or(halt, Halt::Cut))
}

/// A writer that fails once the run is to stop.
pub(super) struct Polled<'a>(&'a File, &'a Budget);

impl Write for Polled<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.1.poll().map_err(|_| io::Error::other("a limit was reached"))?;
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

impl Loader<'_> {
    /// Fails now if tests that are made from these files could not be written to `output`.
    pub fn check_test_output(&self, files: &[&Path], output: &Path) -> Result<(), Diagnostic> {
        let inputs: Vec<_> = files.iter().flat_map(|file| self.inputs(file)).collect();
        TestDraft::create(output, &inputs).map(drop)
    }

    /// Writes a test of any dialect as TTCN, or as a graph in karri's dialect.
    pub fn convert_test(&self, test: &Path, io: &Io, output: &Path, budget: &Budget) -> Report {
        let checked = self.check_test_output(&[test], output).map_err(Box::from);
        let OpenedTest { suite, mut report, inputs } =
            match checked.and_then(|()| self.open_test(test, io, budget)) {
                Ok(test) => test,
                Err(report) => return *report,
            };
        let mut write = || {
            report.counts = Some(Counts::of(&suite.to_graph(Dialect::Karri, budget)?));
            let draft = TestDraft::create(output, &inputs).map_err(|it| Halt::Fault(it.into()))?;
            draft.commit(&suite, Dialect::Karri, budget)
        };
        match write() {
            Ok(()) => report,
            Err(halt) => report.halted(halt),
        }
    }
}
