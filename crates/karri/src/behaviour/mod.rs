//! Behaviours, as EXP files and scripts write them: from a tree to a model.

mod evaluator;
mod inventory;
mod operators;
mod reductions;
mod refined;
mod sets;
mod values;
mod words;

use std::path::{Path, PathBuf};

use karri_divide::Step;
use karri_exp::{Behaviour, Id};
use karri_explore::Counts;
use karri_lts::{Budget, Halt, Limit};
use karri_source::{Diagnostic, Sources};

use self::evaluator::Evaluator;
use self::inventory::Inventory;
pub use self::reductions::reduction_named;
use crate::loader::{Language, Loaded, Reading};
use crate::{Loader, Opened, Report};

/// What a script adds to a behaviour.
#[derive(Clone, Default)]
pub struct Setting<'a> {
    /// The file of a process that is called without one.
    pub process_file: Option<PathBuf>,
    /// The relation of a reduction that names none. Without it, that is `strong`.
    pub relation: Option<String>,
    /// Whether the result is a part of a larger system, and so keeps the marks of what a user's
    /// interface refused. If not, a mark that is reached is a run-time error.
    pub keeps_refusals: bool,
    /// Hears the size of each graph that an operator of the tree makes.
    pub on_result: Option<&'a (dyn Fn(Id, Counts) + Sync)>,
    /// Hears the steps of compositional reductions.
    pub on_step: Option<&'a (dyn Fn(&Step) + Sync)>,
}

/// Why a behaviour has no value.
enum Stop {
    /// The reading has the reason.
    Noted,
    Halt(Halt),
    /// An operation on an operand failed, perhaps with a trace.
    Report(Box<Report>),
}

type Evaluated<T> = Result<T, Stop>;

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Stop::Halt(Halt::Fault(Box::new(error)))
    }
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Stop::Halt(halt)
    }
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Stop::Halt(limit.into())
    }
}

impl Reading {
    fn conclude<T>(&mut self, result: Evaluated<T>) -> Option<T> {
        match result {
            Ok(value) => return Some(value),
            Err(Stop::Noted) => {}
            Err(Stop::Halt(halt)) => self.halt(halt),
            Err(Stop::Report(report)) => self.failure = Some(report),
        }
        None
    }
}

impl Loader<'_> {
    /// Makes a behaviour ready for any operation. `sources` has the text that it was parsed from.
    ///
    /// Its generations and reductions run now. Outputs may replace the files that it has read.
    ///
    /// ```
    /// use karri::{Budget, Loader, Outputs, Setting, Sources};
    ///
    /// let (mut sources, budget) = (Sources::default(), Budget::default());
    /// let file = sources.add("pair", "(fifo 1 with A, B) |[B]| (fifo 1 with B, C)");
    /// let tree = karri::exp::parse(&sources, file).unwrap();
    /// let pair = Loader::default().behaviour(&tree, sources, &Setting::default(), &budget).unwrap();
    /// assert_eq!(pair.generate(&budget, Outputs::default()).counts.unwrap().states, 4);
    /// ```
    pub fn behaviour(
        &self,
        behaviour: &Behaviour,
        sources: Sources,
        setting: &Setting,
        budget: &Budget,
    ) -> Result<Opened, Box<Report>> {
        let reading = Reading { sources, ..Reading::default() };
        let mut opened = self.open_with(Path::new(""), reading, |reading| {
            let inventory = Inventory::of_script(self, behaviour, setting, reading);
            self.evaluate(&inventory, setting, reading, budget)
        })?;
        opened.name = Some(format!("{:.80}", behaviour.to_string().replace('\n', " ")));
        opened.keep_witness(self);
        Ok(opened)
    }

    /// The files that a behaviour names and that exist, with those of the networks among them.
    pub fn files_of(
        &self,
        behaviour: &Behaviour,
        sources: Sources,
        setting: &Setting,
    ) -> Vec<PathBuf> {
        let mut reading = Reading { sources, ..Reading::default() };
        Inventory::of_script(self, behaviour, setting, &mut reading).into_files()
    }

    pub(crate) fn files_of_network(&self, path: &Path) -> Vec<PathBuf> {
        Inventory::of_file(self, path, &mut Reading::default()).into_files()
    }

    /// The specifications that a network names, each with the call that picks its process.
    pub(crate) fn specifications_of_network(&self, path: &Path) -> Vec<(PathBuf, Option<String>)> {
        let leaves = Inventory::of_file(self, path, &mut Reading::default()).leaves.into_iter();
        leaves.filter(|it| Language::has_data(&it.path)).map(|it| (it.path, it.call)).collect()
    }

    pub(crate) fn load_network(
        &self,
        path: &Path,
        reading: &mut Reading,
        budget: &Budget,
    ) -> Option<Loaded> {
        let inventory = Inventory::of_file(self, path, reading);
        self.evaluate(&inventory, &Setting::default(), reading, budget)
    }

    /// Reads and checks each file, and applies the operators that run nothing.
    pub(crate) fn check_network(&self, path: &Path, reading: &mut Reading, budget: &Budget) {
        let (inventory, setting) = (Inventory::of_file(self, path, reading), Setting::default());
        if inventory.is_whole {
            let checked = Evaluator::new(self, &inventory, &setting, reading, budget).check();
            reading.conclude(checked);
        }
    }

    fn evaluate(
        &self,
        inventory: &Inventory,
        setting: &Setting,
        reading: &mut Reading,
        budget: &Budget,
    ) -> Option<Loaded> {
        let run = || Evaluator::new(self, inventory, setting, reading, budget).run();
        let loaded = inventory.is_whole.then(run)?;
        reading.conclude(loaded)
    }
}
