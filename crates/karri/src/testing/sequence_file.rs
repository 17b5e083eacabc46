//! A `.seq` file as tests, with what the comments of a tour add.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use karri_formats::{Format, ReadOptions, Runs, read_graph, read_runs};
use karri_lts::{Budget, Columns, Graph, Halt, Label, Labels, Model, Relabel};
use karri_source::{Diagnostic, Files, Sources, read_text_bytes};
use karri_testcase::{Directions, SILENCE, Suite};
use karri_testgen::{Cue, Script, Scripted, Subject, scripted};

use super::Io;
use super::tour_file::{HEAD, IO, MODEL, THEN_SILENCE};
use crate::stack::on_large_stack;
use crate::text_file::refusal;
use crate::{Loader, Opened, Report};

const MAX_BYTES: u64 = 64 << 30;

/// What the comments of a tour hold.
#[derive(Default)]
struct Notes {
    has_head: bool,
    io: String,
    /// In base 64 still.
    model: Vec<u8>,
    /// The file, line for line, with a step for each comment that stands for one.
    steps: Bytes,
}

impl Notes {
    fn of(text: &[u8]) -> Self {
        let mut notes = Notes::default();
        for whole in text.split_inclusive(|&byte| byte == b'\n') {
            let line = whole.trim_ascii();
            let after = |start: &str| {
                let (first, rest) = line.split_at_checked(start.len())?;
                first.eq_ignore_ascii_case(start.as_bytes()).then(|| rest.trim_ascii())
            };
            notes.has_head |= after(HEAD).is_some();
            notes.model.extend(after(MODEL).unwrap_or_default());
            notes.io.extend(after(IO).map(|rest| String::from_utf8_lossy(rest) + "\n"));
            match after(THEN_SILENCE) {
                Some([]) => notes.steps.0.extend(format!("\"{SILENCE}\"\n").bytes()),
                _ => notes.steps.0.extend(whole),
            }
        }
        notes
    }

    fn graph(&self, path: &Path, budget: &Budget) -> Result<Option<Graph>, Halt> {
        if !self.has_head && self.model.is_empty() {
            return Ok(None);
        }
        let damaged = || {
            let error = format!("the model at the end of `{}` is cut or changed", path.display());
            let help = "keep all its `-- karri model:` lines, or make the tour again; without them \
                        and the `-- karri tour:` line, any output that is not in a sequence fails";
            Halt::Fault(Diagnostic::error(error).help(help).into())
        };
        let bytes = Bytes(BASE64_STANDARD.decode(&self.model).map_err(|_| damaged())?);
        let (options, sources) = (&ReadOptions::default(), &mut Sources::default());
        match read_graph(path, Format::Kg, options, &bytes, sources, budget) {
            Ok((graph, _)) => Ok(Some(graph)),
            Err(Halt::Fault(_)) => Err(damaged()),
            Err(cut) => Err(cut),
        }
    }
}

/// The content of a file of any name.
#[derive(Default)]
struct Bytes(Vec<u8>);

impl Files for Bytes {
    fn read(&self, _: &Path) -> io::Result<Vec<u8>> {
        Ok(self.0.clone())
    }

    fn list(&self, _: &Path) -> io::Result<Vec<PathBuf>> {
        Ok(Vec::new())
    }
}

impl Loader<'_> {
    /// Reads each sequence as a test. `io`, if it is given, wins over the file's own directions.
    pub(super) fn test_of_sequences(
        &self,
        opened: &Opened,
        path: &Path,
        io: &Io,
        mut directions: Directions,
        mut report: Report,
        budget: &Budget,
    ) -> Result<(Suite, Report), Box<Report>> {
        let notes = match read_text_bytes(self.files, path, MAX_BYTES) {
            Ok(text) => Notes::of(&text),
            Err(error) => return Err(report.failed(refusal(path, error)).into()),
        };
        if !io.is_given() && !notes.io.is_empty() {
            let sources = Arc::make_mut(&mut report.sources);
            let file = sources.add(format!("the `{IO}` lines of {}", path.display()), &notes.io);
            directions = match Directions::parse(sources, file, io.matching) {
                Ok(directions) => directions,
                Err(errors) => return Err(errors.into_iter().fold(report, Report::failed).into()),
            };
        }
        match self.suite_of_sequences(opened, path, &notes, &directions, &mut report, budget) {
            Ok(suite) => {
                // A sequence need not use every input of its model, so no pattern is idle here.
                let mut noted = Report::default();
                noted.note_split(&directions, &suite.names.clone().into(), false);
                Ok((suite, Report { split: noted.split, ..report }))
            }
            Err(halt) => Err(report.halted(halt).into()),
        }
    }

    fn suite_of_sequences(
        &self,
        opened: &Opened,
        path: &Path,
        notes: &Notes,
        directions: &Directions,
        report: &mut Report,
        budget: &Budget,
    ) -> Result<Suite, Halt> {
        let (graph, mut options) = (notes.graph(path, budget)?, self.spelling.clone());
        if let Some(graph) = &graph {
            options.internal = Some(graph.labels().text(Label::INTERNAL).to_string());
        }
        let sources = Arc::make_mut(&mut report.sources);
        let (Runs { names: old, labels, lines, runs }, warnings) =
            read_runs(path, &options, &notes.steps, sources, budget)?;
        report.diagnostics.extend(warnings);

        let (internal, relabelling) = (&*old.text(Label::INTERNAL), opened.relabelled.function());
        let names = Labels::with_internal(internal);
        let rename = |index| relabelling.relabel(Label::from_index(index), &old, &names);
        let renamed: Result<Vec<_>, _> = (0..old.count()).map(rename).collect();
        let renamed = renamed.map_err(|error| Halt::Fault(error.into()))?;
        let cues = runs.iter().enumerate().flat_map(|(index, run)| {
            let steps = labels[run.steps.clone()].iter().map(|it| Cue::Label(renamed[it.index()]));
            let reset = (index > 0).then_some(Cue::Reset);
            reset.into_iter().chain(steps).chain(run.ends_in_deadlock.then_some(Cue::Silence))
        });
        let (has_model, names) = (graph.is_some(), &names.table().clone());
        let idle = || Columns { starts: vec![0, 0], ..Columns::default() };
        let model = &graph.unwrap_or_else(|| Graph::new(Labels::default(), 0, idle()));
        let (name, hidden_mark) = (path.file_stem().unwrap_or_default(), karri_goal::HIDDEN_MARK);
        let script =
            Script { name: &name.to_string_lossy(), names, cues, steps: labels.len(), has_model };
        let subject = Subject { model, hidden_mark, relabelling, internal, directions };
        let Scripted { suite, departure } = on_large_stack(|| scripted(subject, script, budget))?;
        report.diagnostics.extend(departure.map(|place| {
            let (label, line, path) = (old.text(labels[place]), lines[place], path.display());
            let warning = format!("the tour's model does not allow `{label}` at {path}:{line}");
            Diagnostic::warning(warning)
                .help("from there on the sequence is strict, and may fail a program that conforms")
        }));
        Ok(suite)
    }
}
