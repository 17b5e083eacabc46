//! Reading a test purpose from any model.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use karri_goal::Gates;
use karri_lts::{Budget, Graph, Label};
use karri_reduce::{Reduction, Relation};
use karri_source::Diagnostic;
use karri_testgen::{Purpose, Vocabulary};

use crate::loader::Language;
use crate::merger::Merger;
use crate::stack::on_large_stack;
use crate::stored::nothing;
use crate::{Loader, Opened, Outputs, Report};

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
        let lines = self.lines(path, sources).into_iter().rev();
        let places: HashMap<_, _> = lines.map(|line| (line.label, line.span)).collect();
        let place = |label: &str| {
            places.get(label).copied().unwrap_or_else(|| {
                let file = sources.add(format!("a label of {}", path.display()), label);
                sources.whole(file)
            })
        };
        let purpose = Purpose::new(&graph, &path.display().to_string(), place, vocabulary);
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
}
