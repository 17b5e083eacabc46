//! Reading a test purpose from any model.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use karri_goal::Gates;
use karri_lts::{Budget, Graph, Label};
use karri_reduce::{Reduction, Relation};
use karri_source::{Diagnostic, FileId, Sources, Span};
use karri_testgen::{Purpose, Vocabulary};

use crate::loader::{Language, extension, is_stream};
use crate::merger::Merger;
use crate::stack::on_large_stack;
use crate::stored::nothing;
use crate::{Loader, Opened, Outputs, Report, text_file};

/// The messages about a larger file quote its labels, but not its lines.
const MAX_QUOTED_BYTES: u64 = 1 << 20;
/// A purpose is generated whole, so one that never ends must be stopped.
const MAX_STATES: u64 = 1_000_000;

impl Loader<'_> {
    /// Reads a purpose for a model, whose reports then have the messages of both. The loader's root,
    /// hidings and renamings are the model's alone.
    ///
    /// In a graph, `i` names an internal step of the model. Those of a process are its own.
    pub fn purpose(
        &self,
        path: &Path,
        root: Option<&str>,
        model: &mut Opened,
        budget: &Budget,
    ) -> Result<Purpose, Box<Report>> {
        let graph = self.purpose_graph(path, root, model, budget)?;
        let gates = on_large_stack(|| karri_goal::gates(model.goal_source(), model.source()));
        let Gates { visible, hidden, is_partial } = &gates;
        let labels = model.is_stored().then(|| model.relabelled.inner().labels());
        let vocabulary = Vocabulary { visible: (!is_partial).then_some(visible), hidden, labels };
        let sources = Arc::make_mut(&mut model.preface.sources);
        let places = self.places(path, sources);
        let place = |label: &str| {
            places.get(label).copied().unwrap_or_else(|| {
                let file = sources.add(format!("a label of {}", path.display()), label);
                sources.whole(file)
            })
        };
        let purpose = Purpose::new(&graph, place, vocabulary).and_then(|purpose| {
            purpose.ok_or_else(|| {
                let error = format!("the purpose `{}` has no accepting state", path.display());
                Diagnostic::error(error).help(
                    "give one a loop labelled `ACCEPT`, or end a process with the gate `TESTOR_ACCEPT`",
                )
            })
        });
        purpose.map_err(|error| model.preface.clone().failed(error).into())
    }

    fn purpose_graph(
        &self,
        path: &Path,
        root: Option<&str>,
        model: &mut Opened,
        budget: &Budget,
    ) -> Result<Graph, Box<Report>> {
        let (root, changes) = (root.map(String::from), Vec::new());
        let own =
            Loader { root, changes, are_ranges_optional: true, exhibiting: None, ..self.clone() };
        let (opened, mut graph) = (own.open_within(path, budget)?, None);
        model.rules.inputs.extend(opened.rules.inputs_with(&opened.preface.sources));
        let is_process = !matches!(Language::of(path), Ok(Language::Graph(_)));
        let small = Budget { max_states: MAX_STATES, progress: Arc::default(), ..budget.clone() };
        let report = opened.on_graph(&small, Outputs::default(), nothing, |mut whole, (), _, _| {
            if is_process && whole.rows().labels.contains(&Label::INTERNAL) {
                let reduction = Reduction::Modulo(Relation::WeakTrace);
                whole = karri_reduce::reduce(whole, reduction, false, &small)?.graph;
            }
            graph = Some(whole);
            Ok(())
        });
        if report.outcome == crate::Outcome::Inconclusive(karri_lts::Limit::States) {
            let error =
                format!("the purpose `{}` has more than {MAX_STATES} states", path.display());
            let error = Diagnostic::error(error).help("bound its data, or use patterns in a graph");
            return Err(Report { counts: None, ..report }.failed(error).into());
        }
        let Some(graph) = graph else { return Err(Box::new(report)) };
        let engine = model.preface.engine.clone();
        model.preface = Report { engine, ..Merger::new([&model.preface, &report]).report };
        Ok(graph)
    }

    /// Where each label of an `.aut` file is first written.
    fn places(&self, path: &Path, sources: &mut Sources) -> HashMap<String, Span> {
        let is_text = extension(path) == "aut" && !is_stream(path);
        let bytes = is_text.then(|| text_file::read(path, self.files, MAX_QUOTED_BYTES, "").ok());
        let Some(text) = bytes.flatten().and_then(|bytes| String::from_utf8(bytes).ok()) else {
            return HashMap::new();
        };
        let file = sources.add(path.display().to_string(), text);
        labels_of_lines(sources.text(file), file).rev().collect()
    }
}

/// What each line has between its first and its last comma.
fn labels_of_lines(text: &str, file: FileId) -> impl DoubleEndedIterator<Item = (String, Span)> {
    text.lines().filter_map(move |line| {
        let label = line.split_once(',')?.1.rsplit_once(',')?.0.trim();
        let label = label.strip_prefix('"').and_then(|it| it.strip_suffix('"')).unwrap_or(label);
        let start = (label.as_ptr().addr() - text.as_ptr().addr()) as u32;
        Some((label.into(), Span { file, start, end: start + label.len() as u32 }))
    })
}
