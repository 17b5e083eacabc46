//! What a statement reads and does, and the clearing of its target before it starts.
//!
//! An old target goes first, so that nothing is left to be taken for a new result however the step
//! ends. One that the statement reads stays until it is replaced whole.

use std::fs;
use std::path::{Path, PathBuf};

use karri::Outputs;
use karri_exp::{Kind, Word};
use karri_source::{Diagnostic, Sources, has_extension, read_source};

use crate::job::Job;
use crate::step::Step;
use crate::variables::{Work, check_flags};
use crate::{Stop, cleaning};

pub struct Inputs {
    /// Without symbolic links.
    pub files: Vec<PathBuf>,
    pub work: Vec<Work>,
}

impl Inputs {
    pub fn has(&self, path: &Path) -> bool {
        path.canonicalize().is_ok_and(|path| self.files.contains(&path))
    }
}

impl Job<'_, '_> {
    /// Clears the target, and refuses what the step could not finish.
    pub fn prepare(&mut self, step: &Step, own_work: Option<Work>) -> Result<Inputs, Stop> {
        let (loader, setting) = (self.loader(), self.setting());
        let files = (step.models.iter())
            .flat_map(|model| loader.files_of(model, (*self.sources).clone(), &setting));
        let nodes = || step.models.iter().flat_map(|model| &model.nodes);
        // The search for files may end at an error, before it has met them all.
        let named = nodes().filter_map(|node| match &node.kind {
            Kind::File(file) | Kind::Process { file: Some(file), .. } => Some((&file.text).into()),
            _ => None,
        });
        let files: Vec<PathBuf> = files.chain(named).collect();
        let reads = |extensions| files.iter().any(|file| has_extension(file, extensions));
        let mut work: Vec<_> = own_work.into_iter().chain([Work::Reading]).collect();
        work.extend(reads(&["lnt", "lotos", "lot"]).then_some(Work::Compiling));
        work.extend(reads(&["exp"]).then_some(Work::Composing));
        for node in nodes() {
            match node.kind {
                Kind::Parallel { .. } => work.push(Work::Composing),
                Kind::Reduction(..) => work.push(Work::Reducing),
                _ => {}
            }
        }
        let real = files.iter().flat_map(|file| file.canonicalize()).collect();
        let inputs = Inputs { files: real, work };
        if let Some(target) = step.target.as_ref().filter(|it| !inputs.has(it.text.as_ref())) {
            self.clear(target, &files).map_err(|error| self.refuse(error.at(target.span, "")))?;
        }
        check_flags(&inputs.work, |name| self.variable(name)).map_err(|it| self.refuse(it))?;
        self.runner.budget.poll().map_err(|limit| self.cut(limit))?;
        Ok(inputs)
    }

    fn clear(&mut self, target: &Word, inputs: &[PathBuf]) -> Result<(), Diagnostic> {
        let path = Path::new(&target.text);
        let error = |error| Diagnostic::error(format!("cannot write `{}`: {error}", target.text));
        if has_extension(path, &["exp"]) || self.is_drawn {
            karri_formats::Output::create(path).map_err(error)?;
        } else {
            self.runner.loader.check_outputs(&[], Outputs { graph: Some(path), evidence: None })?;
        }
        // A symbolic link stays, and leads to the new file.
        if let Some(old) = path.canonicalize().ok().filter(|old| old.is_file()) {
            // A network with an error does not tell what it reads.
            match inputs.iter().any(|input| self.is_broken_network(input)) {
                true => fs::rename(&old, old.with_added_extension("old")).map_err(error)?,
                false => fs::remove_file(old).map_err(error)?,
            }
        }
        self.transcript.log(cleaning::entry(path, self.runner.options.log.as_deref()));
        Ok(())
    }

    fn is_broken_network(&self, path: &Path) -> bool {
        let mut sources = Sources::default();
        has_extension(path, &["exp"])
            && read_source(path, self.runner.loader.files, &mut sources)
                .and_then(|file| karri_exp::parse(&sources, file))
                .is_err()
    }
}
