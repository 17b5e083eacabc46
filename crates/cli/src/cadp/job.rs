//! One run of a tool, from its words to its exit status.
//!
//! A refused flag does not stop the tool at once. It first names its results, so that the old ones
//! can go; [`Job::begin`], the only way to a loader, then gives the refusal.

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::path::Path;

use karri::{Budget, Diagnostic, Loader, Opened, Outcome, Report};

use super::line::Line;
use super::results::{Console, Results};
use super::settings::{Settings, words_of};
use super::tools::Tool;
use super::{listing, sources};
use crate::machine;
use crate::monitor::{Monitor, Phase};
use crate::view::{BAD_INPUT, View};

/// A report that ends a tool early.
pub type Stop = Box<Report>;

pub type Ran = Result<Report, Stop>;

pub struct Job {
    pub budget: Budget,
    pub monitor: Monitor,
    pub view: View,
    pub results: Results,
    /// For standard output. It comes after any warning, so that a verdict is last.
    pub text: String,
    /// Warnings about the command, and errors that keep it from beginning.
    pub objections: Vec<Diagnostic>,
    loader: Loader<'static>,
}

impl Job {
    pub fn run(name: &'static str, tool: impl FnOnce(&mut Job) -> Ran) -> ! {
        let (Settings { loader, budget, mut view }, objections) = match Settings::from_environment()
        {
            Ok(settings) => (settings, Vec::new()),
            Err(error) => {
                let (loader, budget, view) = Default::default();
                (Settings { loader, budget, view }, vec![error])
            }
        };
        view.tool = Some(name);
        machine::return_freed_arrays();
        machine::catch_signals(&budget.interrupt);
        let (monitor, results) = (Monitor::start(&budget, &view), Results::default());
        let loader = Loader { files: &Console, ..loader };
        let mut job =
            Job { budget, monitor, view, results, text: String::new(), objections, loader };
        let mut report = job.monitor.clone().finish(tool(&mut job).unwrap_or_else(|stop| *stop));
        if job.objections.iter().any(Diagnostic::is_error) {
            // Whatever else went wrong may only follow from that.
            report = Report { outcome: Outcome::Error, ..Report::default() };
        }
        report.diagnostics.splice(..0, job.objections);
        if !has_finished(&report) {
            report.diagnostics.extend(job.results.abandon());
            job.text.clear();
        }
        conclude(name, &job.view, &report, &job.text)
    }

    /// Reads the words of `TOOL_OPTIONS`, then these. It stops the tool for `-help` and `-version`.
    pub fn read(&mut self, tool: &'static Tool, words: &[OsString]) -> Result<Line, Stop> {
        let variable = format!("{}_OPTIONS", tool.name.to_uppercase().replace('.', "_"));
        let mut line = Line::new(tool);
        line.add(
            &words_of(&variable).map_err(|error| self.objections.push(error)).unwrap_or_default(),
        );
        if let Some(word) = std::mem::take(&mut line.operands).first() {
            let error = Diagnostic::error(format!("`{}` is not a flag", word.display()));
            line.objections.push(error.help(format!("take it out of `{variable}`")));
        }
        line.add(words);
        if line.has("-help --help -version --version") {
            let is_help = line.has("-help --help");
            self.text = if is_help { listing::help(tool) } else { sources::version_line() };
            return Err(Stop::default());
        }
        self.objections.append(&mut line.objections);
        if line.has("-silent") {
            self.monitor.hide_progress();
        }
        if let Some(root) = line.value("-root -main") {
            self.loader.root = Some(root.to_string_lossy().into_owned());
        }
        if tool.name == "exp.open" {
            (self.loader.keeps_case, self.loader.frees_rates) =
                (line.has("-case"), line.has("-rate"));
        }
        self.loader.changes.extend(line.edits().0);
        Ok(line)
    }

    /// Removes the old results, unless they are among the `inputs`, and gives the loader.
    pub fn begin(&mut self, inputs: &[&Path]) -> Result<Loader<'static>, Stop> {
        for input in inputs {
            self.results.spare(self.loader.inputs(input));
        }
        self.results.remove_all();
        match self.objections.iter().any(Diagnostic::is_error) {
            true => Err(Stop::default()),
            false => Ok(self.loader.clone()),
        }
    }

    /// Begins, loads, and tells the monitor that the search is next.
    pub fn load<T>(
        &mut self,
        inputs: &[&Path],
        load: impl FnOnce(Loader<'static>, &Budget) -> Result<T, Box<Report>>,
    ) -> Result<T, Stop> {
        let loaded = load(self.begin(inputs)?, &self.budget)?;
        let has_files = !self.results.is_empty();
        self.monitor.enter(if has_files { Phase::SearchingIntoFiles } else { Phase::Searching });
        Ok(loaded)
    }

    pub fn open(&mut self, model: &Path) -> Result<Opened, Stop> {
        self.load(&[model], |loader, budget| loader.open_within(model, budget))
    }

    /// Only the first may have a root.
    pub fn open_pair(&mut self, models: [&Path; 2]) -> Result<[Opened; 2], Stop> {
        self.load(&models, |mut loader, budget| {
            let root = loader.root.take();
            loader.open_pair(models, [root.as_deref(), None], budget)
        })
    }

    pub fn say(&mut self, line: impl AsRef<str>) {
        self.text.extend([line.as_ref(), "\n"]);
    }
}

/// Whether the operation reached its result or its verdict.
pub fn has_finished(report: &Report) -> bool {
    matches!(report.outcome, Outcome::Done | Outcome::Holds | Outcome::Fails)
}

/// Shows the messages of a report, then the text. Either verdict is a success, as in CADP.
pub fn conclude(tool: &str, view: &View, report: &Report, text: &str) -> ! {
    let mut status = match report.outcome {
        Outcome::Done | Outcome::Holds | Outcome::Fails => 0,
        Outcome::Error => BAD_INPUT,
        Outcome::Inconclusive(_) => 3,
    };
    // With standard error gone, there is nobody to tell.
    let mut messages = Vec::new();
    let _ = view.explain(report, &mut messages);
    if status != 0 && String::from_utf8_lossy(&messages).contains("`--") {
        let _ = writeln!(
            messages,
            "note: `{tool}` takes karri's ranges and limits from `KARRI_OPTIONS`"
        );
    }
    let _ = io::stderr().write_all(&messages);
    let mut out = BufWriter::new(io::stdout().lock());
    if let Err(error) = out.write_all(text.as_bytes()).and_then(|()| out.flush())
        && error.kind() != io::ErrorKind::BrokenPipe
    {
        let _ = writeln!(io::stderr(), "error: cannot write the result: {error}");
        status = BAD_INPUT;
    }
    if status != 0 {
        crate::script::tool_failed(tool, status);
    }
    std::process::exit(status)
}
