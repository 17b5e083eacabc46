//! A simulation in a file: the whole session, or the path to the current point.

use std::io::{self, BufWriter, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use karri_formats::Format;
use karri_lts::{Budget, Halt, Labels};
use karri_replay::{Guide, Replayer};
use karri_simulate::{Refusal, Resumed, Wanted, is_saved_session, listed};
use karri_source::{Diagnostic, Files, Sources};

use super::{NodeId, Simulation, Step, refused};
use crate::draft::Draft;
use crate::evidence_file::EvidenceFile;
use crate::loader::extension;
use crate::replay::{Ending, Replay, Traces, fit};
use crate::stack::on_large_stack;
use crate::{End, Evidence, Outcome, Report, charts, text_file};

const MAX_FILE_BYTES: u64 = 4 << 30;

impl Simulation {
    /// Writes the tree and the current point, for [`Self::resume`]. A name such as `.seq`, `.aut`
    /// or `.svg` gets the path to the current point instead. No file of the model is ever replaced,
    /// and a session replaces only another.
    ///
    /// ```
    /// use karri::{Budget, Disk, Loader};
    ///
    /// let (folder, budget) = (tempfile::tempdir().unwrap(), Budget::default());
    /// let [model, saved] = ["clock.aut", "clock.sim"].map(|name| folder.path().join(name));
    /// std::fs::write(&model, "des (0, 2, 2)\n(0, TICK, 1)\n(1, TOCK, 0)\n").unwrap();
    /// let start = || Loader::default().simulate(&model, 0, &budget).unwrap();
    ///
    /// let mut today = start();
    /// today.random(3, &budget).unwrap();
    /// today.back(1);
    /// today.save(&saved, &budget).unwrap();
    ///
    /// let mut tomorrow = start();
    /// assert_eq!(tomorrow.resume(&saved, &Disk, &budget).unwrap().0.kept, 3);
    /// assert_eq!(tomorrow.trace().join(" "), "TICK TOCK");
    /// ```
    pub fn save(&self, path: &Path, budget: &Budget) -> Result<(), Refusal> {
        let mut taken: Vec<_> = self.inputs().iter().flat_map(|path| path.canonicalize()).collect();
        let draft = Draft::create_any(path, &mut taken)?;
        if charts::is_picture(path) {
            // The chart itself tells of any steps that it leaves out.
            charts::write(path, &[self.exhibit(usize::MAX, budget)?.into()], 1)?;
            return Ok(());
        } else if Self::holds_only_the_path(path) {
            let is_over = self.moves(budget).is_ok_and(|moves| moves.is_empty());
            let end = if is_over { End::DeadEnd } else { End::Ordinary };
            let names = Labels::with_internal(&self.stepper().internal());
            let evidence = vec![Evidence::of_trace(self.trace(), end, &names)];
            let file = EvidenceFile { path, spelling_of_i: self.rules.spelling_of_i.as_deref() };
            return Ok(file.write(&mut Report { evidence, ..Report::default() }, 0)?);
        }
        let mut start = Vec::new();
        let _ = std::fs::File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
        if !start.is_empty() && !is_saved_session(&String::from_utf8_lossy(&start)) {
            let message = format!("`{}` exists, and is not a saved simulation", path.display());
            return Err(Diagnostic::error(message).help("choose another name").into());
        }
        let mut outcome = Ok(());
        let committed = draft.commit_text(|file| {
            let mut out = BufWriter::new(file);
            outcome = self.write(&mut out, budget)?;
            if outcome.is_ok() { out.flush() } else { Err(io::ErrorKind::Interrupted.into()) }
        });
        outcome?;
        Ok(committed?)
    }

    /// Whether [`Self::save`] takes this for the name of a trace, a graph or a picture.
    pub fn holds_only_the_path(path: &Path) -> bool {
        Format::of_extension(&extension(path)).is_some() || charts::is_picture(path)
    }

    /// The files that the model was read from. No output may replace them.
    pub fn inputs(&self) -> Vec<PathBuf> {
        self.rules.inputs_with(self.sources())
    }

    /// Adds the paths of a saved session, as far as they fit the model, and goes to its current point.
    /// The report has a warning for each place where they do not.
    pub fn resume(
        &mut self,
        path: &Path,
        files: &dyn Files,
        budget: &Budget,
    ) -> Result<(Resumed, Report), Box<Report>> {
        let bytes = text_file::read(path, files, MAX_FILE_BYTES, "save a shorter session")?;
        let (name, text) = (path.display().to_string(), String::from_utf8_lossy(&bytes));
        self.resume_text((&name, &text), budget)
    }

    /// The same from a text, with the name that messages give it.
    pub fn resume_text(
        &mut self,
        named: (&str, &str),
        budget: &Budget,
    ) -> Result<(Resumed, Report), Box<Report>> {
        let mut sources = Sources::default();
        let resumed = self.session.resume(named, &mut sources, budget);
        let report = Report { sources: Arc::new(sources), ..Report::default() };
        match resumed {
            Ok((resumed, diagnostics)) => Ok((resumed, Report { diagnostics, ..report })),
            Err(refusal) => Err(Box::new(refused(report, refusal))),
        }
    }

    /// Adds the paths of some traces to the tree, from the start and as far as they fit. The current
    /// point is then the end of the first, if any step of that fits. A trace that does not fit is an
    /// error of the report.
    pub fn load(&mut self, traces: &Traces, budget: &Budget) -> Report {
        let guide = self.compiled.as_ref().map_or(Guide::None, |it| Guide::Compiled(it.model()));
        let (stepper, sources) = (self.stepper(), self.sources().clone());
        let replayer = Replayer { stepper, guide, sources, is_exact: false, budget };
        let mut report = on_large_stack(|| fit(&replayer, traces));
        let (before, mut ends) = (self.here().id, Vec::new());
        for replay in &std::mem::take(&mut report.replays) {
            match self.add(replay, budget) {
                Ok(0) if !replay.ending.fits() => ends.push(before),
                Ok(end) => ends.push(end),
                Err(halt) => return report.halted(halt),
            }
            if let Ending::Misfit(misfit) = &replay.ending {
                let possible = match listed(misfit.possible.iter()) {
                    Some(labels) => format!("possible there: {labels}"),
                    None => "nothing is possible there".into(),
                };
                report = report.failed(Diagnostic::error(misfit.to_string()).help(possible));
            } else if replay.is_weak {
                report
                    .diagnostics
                    .push(Diagnostic::warning("the trace fits only with other internal steps"));
            }
        }
        if let Some(&end) = ends.first() {
            self.go_to(end).expect("it was just reached");
        }
        let outcome = if report.outcome == Outcome::Holds { Outcome::Done } else { report.outcome };
        Report { outcome, ..report }
    }

    /// Gives the node of its last step.
    fn add(&mut self, replay: &Replay, budget: &Budget) -> Result<NodeId, Halt> {
        let mut nodes = vec![0];
        for ((step, link), target) in
            replay.steps.iter().zip(&replay.links).zip(replay.states.iter().skip(1))
        {
            self.go_to(nodes[link.from as usize]).expect("a step starts where one has ended");
            let steps =
                self.stepper().steps(self.state(), Wanted::Unhidden(&step.unhidden), budget)?;
            let same = |it: &Step| it.target.words() == target && it.event.label == step.label;
            self.follow(steps.into_iter().find(same));
            nodes.push(self.here().id);
        }
        Ok(nodes[replay.steps.len()])
    }
}
