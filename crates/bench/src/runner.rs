//! Makes the models and takes the measurements, checking the size that each run finds.

use std::collections::BTreeMap;
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, thread};

use anyhow::{Result, ensure};
use tempfile::TempDir;

use crate::family::{Instance, Text};
use crate::karri::{Karri, declared_size};
use crate::measure::{self, Cost, SHORT_RUN_REPEATS, best_of, capture};
use crate::options::Options;
use crate::size::Size;
use crate::spin::{self, Order, Pan};
use crate::{checkout, templates};

pub struct Runner {
    pub karri: Karri,
    pub has_spin: bool,
    script: PathBuf,
    pub repeats: u32,
    pub scratch: PathBuf,
    _temporary: TempDir,
    /// Counting runs by model and number of threads, which several sections share.
    counted: BTreeMap<(String, u32), (Size, Cost)>,
}

pub struct SpinRuns {
    pub size: Size,
    pub breadth_first: Cost,
    pub depth_first: Cost,
}

pub struct Writing {
    pub bytes: u64,
    pub karri: Cost,
    pub cat: Cost,
}

impl Runner {
    pub fn new(options: &Options, wants_spin: bool) -> Result<Runner> {
        let missing = spin::missing_programs();
        if wants_spin && !missing.is_empty() {
            println!("Not on PATH: {}. SPIN is left out.\n", missing.join(", "));
        }
        let temporary = TempDir::with_prefix("karri-bench-")?;
        let scratch = std::path::absolute(options.scratch.as_deref().unwrap_or(temporary.path()))?;
        fs::create_dir_all(&scratch)?;
        Ok(Runner {
            karri: options
                .karri
                .clone()
                .map_or_else(Karri::build, |binary| Ok(Karri { binary }))?,
            has_spin: missing.is_empty(),
            script: options.models.clone(),
            repeats: options.repeats(),
            scratch,
            _temporary: temporary,
            counted: BTreeMap::new(),
        })
    }

    /// karri's whole run, counting only.
    pub fn count(&mut self, instance: Instance, threads: u32) -> Result<(Size, Cost)> {
        let key = (instance.to_string(), threads);
        if let Some(&known) = self.counted.get(&key) {
            return Ok(known);
        }
        eprintln!("{instance}: karri --threads {threads}");
        let model = self.lotos_file(instance)?;
        let (size, cost) =
            best_of(self.repeats, || self.karri.explore("generate", &model, Some(threads), None))?;
        size.check_against_theory(instance)?;
        for (_, (other, _)) in self.counted.iter().filter(|((name, _), _)| *name == key.0) {
            ensure!(size == *other, "{instance}: {size} on {threads} threads, otherwise {other}");
        }
        self.counted.insert(key, (size, cost));
        Ok((size, cost))
    }

    /// The sizes and best times of two models on one thread. They run in turn, so that a slow spell
    /// of the machine falls on both.
    pub fn in_turn(&self, models: &[PathBuf; 2]) -> Result<([Size; 2], [f64; 2])> {
        let (mut sizes, mut best) = ([Size { states: 0, transitions: 0 }; 2], [f64::INFINITY; 2]);
        for side in (0..self.repeats).flat_map(|_| [0, 1]) {
            let (size, cost) = self.karri.explore("generate", &models[side], Some(1), None)?;
            (sizes[side], best[side]) = (size, best[side].min(cost.seconds));
        }
        Ok((sizes, best))
    }

    /// SPIN's searches, if it is installed. They must agree with karri's `size`.
    pub fn spin(&self, instance: Instance, size: Size) -> Result<Option<SpinRuns>> {
        if !self.has_spin {
            return Ok(None);
        }
        eprintln!("{instance}: SPIN");
        let promela = self.text(instance, "promela")?;
        let search = |order, states| {
            let (pan, _) = Pan::compile(&promela, order, &self.scratch)?;
            let (found, cost) = best_of(self.repeats, || pan.search(states))?;
            size.check_against_spin(instance, found).map(|()| (found, cost))
        };
        let (size, breadth_first) = search(Order::BreadthFirst, size.states)?;
        let (_, depth_first) = search(Order::DepthFirst, size.states)?;
        Ok(Some(SpinRuns { size, breadth_first, depth_first }))
    }

    /// karri's run that writes an `.aut` file of that `size`, and `cat`'s copy of the file.
    pub fn write(&self, instance: Instance, threads: u32, size: Size) -> Result<Writing> {
        eprintln!("{instance}: karri --threads {threads} -o graph.aut");
        let model = self.lotos_file(instance)?;
        // Each run gets a new folder, so that it does not pay for deleting the last run's file.
        let mut folder = TempDir::new_in(&self.scratch)?;
        let (written, karri) = best_of(self.repeats, || {
            folder = TempDir::new_in(&self.scratch)?;
            let graph = folder.path().join("graph.aut");
            let (_, cost) = self.karri.explore("generate", &model, Some(threads), Some(&graph))?;
            Ok((declared_size(&graph)?, cost))
        })?;
        ensure!(written == size, "{instance}: karri counted {size}, but wrote {written}");
        let graph = folder.path().join("graph.aut");
        let ((), cat) = best_of(self.repeats, || {
            let copy = tempfile::tempfile_in(&self.scratch)?;
            Ok(((), measure::run(Command::new("cat").arg(&graph).stdout(copy))?))
        })?;
        Ok(Writing { bytes: fs::metadata(&graph)?.len(), karri, cat })
    }

    /// From start to "no deadlock" on an example, and the example's length in lines.
    pub fn verdict(&self, example: &str) -> Result<(usize, Size, Cost)> {
        let model = checkout().join(example);
        let repeats = self.repeats.max(SHORT_RUN_REPEATS);
        let (size, cost) = best_of(repeats, || self.karri.explore("deadlock", &model, None, None))?;
        Ok((fs::read_to_string(model)?.lines().count(), size, cost))
    }

    /// SPIN's compile step for a model so small that no other could be much quicker.
    pub fn spin_compilation(&self) -> Result<Option<Cost>> {
        let promela = self.text("table:2".parse()?, "promela")?;
        let compile = || Ok(((), Pan::compile(&promela, Order::DepthFirst, &self.scratch)?.1));
        self.has_spin.then(|| Ok(best_of(self.repeats, compile)?.1)).transpose()
    }

    pub fn meeting(&self, processes: u32, spelling: &str) -> Result<Cost> {
        let model = self.scratch.join(format!("meeting-{spelling}.lotos"));
        fs::write(&model, templates::meeting(processes, spelling)?)?;
        let (size, cost) =
            best_of(self.repeats, || self.karri.explore("generate", &model, None, None))?;
        // Three rounds, and two ways out of each.
        let expected = Size { states: 3, transitions: 6 };
        ensure!(
            size == expected,
            "the meeting ({spelling}) has {expected}, but karri found {size}"
        );
        Ok(cost)
    }

    /// The whole run, with its steps printed to a pipe that counts them.
    pub fn random_run(&self, model: &Path, steps: u64) -> Result<Cost> {
        eprintln!("{}: karri simulate --random {steps}", model.display());
        let ((), cost) = best_of(self.repeats, || {
            let (reader, writer) = io::pipe()?;
            let counter = thread::spawn(|| {
                let mut quotes = 0;
                let mut reader = BufReader::with_capacity(1 << 16, reader);
                while let Ok(bytes @ [_, ..]) = reader.fill_buf() {
                    let length = bytes.len();
                    quotes += bytes.iter().filter(|&&byte| byte == b'"').count() as u64;
                    reader.consume(length);
                }
                quotes / 2
            });
            let cost = measure::run(self.karri.random_run(model, steps).stdout(writer))?;
            let printed = counter.join().expect("counting does not panic");
            ensure!(printed == steps, "{model:?}: karri printed {printed} steps of {steps}");
            Ok(((), cost))
        })?;
        Ok(cost)
    }

    pub fn lotos_file(&self, instance: Instance) -> Result<PathBuf> {
        self.file(instance, "lotos")
    }

    /// `language` is also the extension.
    pub fn file(&self, instance: Instance, language: &str) -> Result<PathBuf> {
        let Instance { family, size } = instance;
        let path = self.scratch.join(format!("{}-{size}.{language}", family.name));
        fs::write(&path, self.text(instance, language)?)?;
        Ok(path)
    }

    pub fn text(&self, Instance { family, size }: Instance, language: &str) -> Result<String> {
        match family.text {
            _ if language == "lnt" => templates::family(family.lnt, size, language),
            Text::Template(template) => templates::family(template, size, language),
            Text::Script => {
                let arguments = [family.name, &size.to_string(), language];
                Ok(capture(Command::new("python3").arg(&self.script).args(arguments))?.0)
            }
        }
    }
}
