//! A `.seq` file as tests, and the comments by which a tour stays a sound one.
//!
//! Whether another output is allowed at some step depends on the model and on which labels are
//! inputs, and those may be named only when the tour is run. So a tour of a model with choices
//! ends in its graph, as `.kg` in base 64. The first line says so, lest a cut file pass for strict.

use std::io::{self, BufWriter, Cursor, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use karri_formats::{Format, ReadOptions, Runs, WriteError, read_graph, read_runs, write_graph};
use karri_lts::{Budget, Columns, Graph, Halt, Label, Labels, Model, Relabel};
use karri_source::{Diagnostic, Files, Sources};
use karri_testcase::{Direction, Directions, Suite};
use karri_testgen::{Cue, Script, Subject, scripted};
use karri_tour::{Move, Tour};

use super::test_draft::Polled;
use super::{Io, OpenedTest};
use crate::draft::Draft;
use crate::stack::on_large_stack;
use crate::{Loader, Opened, Report, Trace, write_traces};

const HEAD: &str = "-- karri tour: the last lines tell `karri test` what else the model allows";
/// Starts each line of an `.io` file.
const IO: &str = "-- karri io:";
const MODEL: &str = "-- karri model:";
/// The bytes of the model on one line.
const WIDTH: usize = 3 << 10;

pub(super) fn commit(
    draft: Draft,
    tour: &Tour,
    graph: &Graph,
    directions: &Directions,
    budget: &Budget,
) -> Result<(), Halt> {
    let has_notes = directions.inputs.is_some() || has_choice(graph);
    let committed = draft.commit_text(|file| {
        let mut out = BufWriter::with_capacity(1 << 16, Polled(file, budget));
        if has_notes {
            writeln!(out, "{HEAD}")?;
        }
        write_steps(&mut out, tour, graph)?;
        if has_notes {
            write_notes(&mut out, graph, directions, budget)?;
        }
        out.flush()
    });
    committed.map_err(|halt| budget.poll().err().map_or(halt, Halt::Cut))
}

/// Whether a right program could leave a run of this graph, with the default directions.
fn has_choice(graph: &Graph) -> bool {
    let (rows, names) = (graph.rows(), graph.labels().table());
    let is_input = |label| Directions::default().of(names.text(label)) == Ok(Direction::Input);
    // Per label, the last state that had it.
    let mut holders = vec![None; names.count()];
    rows.iter().any(|(source, label, _)| {
        let is_twice = holders[label.index()].replace(source) == Some(source);
        label == Label::INTERNAL || is_twice || rows.row(source).len() > 1 && !is_input(label)
    })
}

fn write_steps(out: &mut impl Write, tour: &Tour, graph: &Graph) -> io::Result<()> {
    let names = graph.labels().table();
    let lines = |labels: &[&str], out: &mut dyn Write| {
        write_traces(out, &[Trace { labels, cycle: &[], ends_in_deadlock: false }])
    };
    let mut known = vec![Vec::new(); names.count()];
    for step in tour.moves() {
        let Move::Step(step) = step else {
            out.write_all(b"[]\n")?;
            continue;
        };
        let label = graph.rows().labels[step as usize];
        if known[label.index()].is_empty() {
            lines(&[names.text(label)], &mut known[label.index()])?;
        }
        out.write_all(&known[label.index()])?;
    }
    if tour.steps == 0 { lines(&[], out) } else { Ok(()) }
}

fn write_notes(
    out: &mut impl Write,
    graph: &Graph,
    directions: &Directions,
    budget: &Budget,
) -> io::Result<()> {
    if let Some(selection) = &directions.inputs {
        writeln!(out, "{IO} {}", if selection.is_all_but { "output" } else { "input" })?;
        for pattern in selection.patterns.iter().map(|pattern| pattern.source().text) {
            // Such a pattern matches no label that a file can hold.
            if !pattern.contains(['\n', '\r']) {
                writeln!(out, "{IO} \"{pattern}\"")?;
            }
        }
    }
    let mut bytes = Cursor::new(Vec::new());
    write_graph(graph, Format::Kg, None, &mut bytes, budget).map_err(|error| match error {
        WriteError::Io(error) => error,
        WriteError::Cut(_) => io::ErrorKind::OutOfMemory.into(),
    })?;
    let mut lines = bytes.get_ref().chunks(WIDTH).map(|chunk| BASE64_STANDARD.encode(chunk));
    lines.try_for_each(|line| writeln!(out, "{MODEL} {line}"))
}

/// What the comments of a tour hold.
#[derive(Default)]
struct Notes {
    has_head: bool,
    io: String,
    model: Vec<u8>,
}

impl Notes {
    /// The model is in base 64 still.
    fn of(text: &[u8]) -> Self {
        let mut notes = Notes::default();
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        for line in text.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii) {
            let after = |start: &str| {
                let (first, rest) = line.split_at_checked(start.len())?;
                first.eq_ignore_ascii_case(start.as_bytes()).then(|| rest.trim_ascii())
            };
            notes.has_head |= after(HEAD).is_some();
            notes.model.extend(after(MODEL).unwrap_or_default());
            notes.io.extend(after(IO).map(|rest| String::from_utf8_lossy(rest) + "\n"));
        }
        notes
    }

    fn graph(&self, path: &Path, budget: &Budget) -> Result<Option<Graph>, Halt> {
        if !self.has_head && self.model.is_empty() {
            return Ok(None);
        }
        let damaged = || {
            let error = format!("the model at the end of `{}` is cut or changed", path.display());
            let help = "make the tour again, or remove each line that starts with `-- karri` to \
                        fail any output that is not in its sequences";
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
        mut opened: Opened,
        path: &Path,
        io: &Io,
        budget: &Budget,
    ) -> Result<OpenedTest, Box<Report>> {
        let mut directions = self.directions(io, &mut opened)?;
        let inputs = opened.rules.inputs_with(&opened.preface.sources);
        let mut report = Report { engine: None, ..opened.preface.clone() };
        let notes = match self.files.read(path) {
            Ok(text) => Notes::of(&text),
            Err(error) => {
                let error = Diagnostic::error(format!("cannot read `{}`: {error}", path.display()));
                return Err(report.failed(error).into());
            }
        };
        if !io.is_given() && !notes.io.is_empty() {
            let sources = Arc::make_mut(&mut report.sources);
            let file = sources.add(format!("the `{IO}` lines of {}", path.display()), &notes.io);
            directions = match Directions::parse(sources, file, io.matching) {
                Ok(directions) => directions,
                Err(errors) => return Err(errors.into_iter().fold(report, Report::failed).into()),
            };
        }
        match self.suite_of_sequences(&opened, path, &notes, &directions, &mut report, budget) {
            Ok(suite) => {
                // A sequence need not use every input of its model, so no pattern is idle here.
                let mut noted = Report::default();
                noted.note_split(&directions, &suite.names.clone().into(), false);
                Ok(OpenedTest { suite, report: Report { split: noted.split, ..report }, inputs })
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
        let (Runs { names: old, labels, runs, .. }, warnings) =
            read_runs(path, &options, self.files, sources, budget)?;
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
        on_large_stack(|| scripted(subject, script, budget))
    }
}
