//! Comparing two models.

use std::collections::HashMap;
use std::sync::Arc;

use karri_equiv::{Ability, Comparison, Operand, Question, Reason, Side};
use karri_labels::{Coverage, Relabelling, idle_patterns};
use karri_lts::{Budget, Graph, Halt, Labels, Limit};
use karri_source::{Diagnostic, Sources};

use crate::opened::{Source, visible_texts};
use crate::stored::relabel;
use crate::{Compared, Engine, Opened, Outcome, Outputs, Report};

impl Opened {
    /// Whether this model is equivalent to `other`, or included in it. If not,
    /// [`Report::compared`] has the reason, and [`Outputs::evidence`] gets [`Report::trace`].
    ///
    /// ```
    /// use karri::{Ability, Budget, Loader, Method, Outcome, Outputs, Question, Relation, Side};
    ///
    /// let folder = tempfile::tempdir().unwrap();
    /// let [one, two] = ["one.aut", "two.aut"].map(|name| folder.path().join(name));
    /// std::fs::write(&one, "des (0, 2, 2)\n(0, PUT, 1)\n(1, GET, 0)\n").unwrap();
    /// std::fs::write(&two, "des (0, 3, 2)\n(0, PUT, 1)\n(1, GET, 0)\n(1, GET, 1)\n").unwrap();
    ///
    /// let budget = Budget::default();
    /// let [one, two] = Loader::default().open_pair([&one, &two], [None; 2], &budget).unwrap();
    /// let question = Question { relation: Relation::Trace, is_preorder: false, method: Method::Auto };
    /// let report = one.compare(two, question, &budget, Outputs::default());
    /// assert_eq!(report.outcome, Outcome::Fails);
    /// assert_eq!(report.trace.unwrap().join(" "), "PUT GET GET");
    ///
    /// let reason = report.compared.unwrap().reason.unwrap().unwrap();
    /// assert_eq!((reason.able, reason.ability), (Side::Second, Ability::Action("GET".into())));
    /// ```
    pub fn compare(
        self,
        other: Opened,
        question: Question,
        budget: &Budget,
        outputs: Outputs,
    ) -> Report {
        let mut rules = self.rules.clone();
        rules.inputs.extend_from_slice(&other.rules.inputs);
        let names = [(&self, "the first model"), (&other, "the second model")]
            .map(|(opened, unnamed)| opened.name.clone().unwrap_or(unnamed.to_string()));
        let compared = Compared { question, names, reason: None, halted: None };
        let mut merger = Merger::new([&self.preface, &other.preface]);
        outputs.without_graph().around(&rules, merger.report.clone(), |_| {
            merger.report.compared = Some(compared);
            let sides = match [self, other].map(|opened| Ready::new(opened, budget)) {
                [Ok(first), Ok(second)] => [first, second],
                [Err(halt), _] => return Ok(merger.halted(halt, Side::First)),
                [_, Err(halt)] => return Ok(merger.halted(halt, Side::Second)),
            };
            let comparison =
                karri_equiv::compare(sides.each_ref().map(Ready::operand), question, budget);
            merger.report.diagnostics.extend(warnings(&sides, &comparison, question));
            Ok(merger.conclude(comparison))
        })
    }
}

/// One side, with its labels changed.
enum Ready {
    /// With its labels before that.
    Stored(Box<Graph>, Relabelling, Labels),
    Implicit(Box<Opened>),
}

impl Ready {
    fn new(opened: Opened, budget: &Budget) -> Result<Self, Halt> {
        if !opened.is_stored() {
            return Ok(Ready::Implicit(Box::new(opened)));
        }
        let internal = opened.new_internal();
        let (Source::Stored(graph), relabelling) = opened.relabelled.into_parts() else {
            unreachable!("it is stored")
        };
        let (graph, old_names) = relabel(graph, &relabelling, internal, budget)?;
        Ok(Ready::Stored(Box::new(graph), relabelling, old_names))
    }

    fn operand(&self) -> Operand<'_> {
        match self {
            Ready::Stored(graph, ..) => Operand::Stored(graph),
            Ready::Implicit(opened) => Operand::Implicit(opened.model()),
        }
    }

    fn relabelling(&self) -> &Relabelling {
        match self {
            Ready::Stored(_, relabelling, _) => relabelling,
            Ready::Implicit(opened) => opened.relabelled.function(),
        }
    }

    fn old_texts(&self) -> Vec<Arc<str>> {
        match self {
            Ready::Stored(.., old_names) => visible_texts(old_names),
            Ready::Implicit(opened) => visible_texts(opened.source().labels()),
        }
    }
}

/// For the patterns that match in neither model.
fn warnings(sides: &[Ready; 2], comparison: &Comparison, question: Question) -> Vec<Diagnostic> {
    let relabellings = sides.each_ref().map(Ready::relabelling);
    let was_seen_whole = |side: Side| {
        let is_needed_whole = side == Side::First || !question.is_preorder;
        matches!(sides[side.index()], Ready::Stored(..))
            || is_needed_whole && *comparison == Comparison::Related
    };
    match comparison {
        _ if Side::BOTH.into_iter().all(was_seen_whole) => {
            let texts = || sides.iter().flat_map(Ready::old_texts).collect();
            idle_patterns(&relabellings, Coverage::Complete, texts)
        }
        Comparison::Different(Ok(reason)) => {
            // Which other labels were met may depend on the threads.
            let instead = reason.instead.iter().map(|label| label.as_str().into());
            let shown = || trace(reason).into_iter().chain(instead).collect();
            idle_patterns(&relabellings, Coverage::Partial, shown)
        }
        _ => Vec::new(),
    }
}

fn trace(reason: &Reason) -> Vec<Arc<str>> {
    let action = if let Ability::Action(label) = &reason.ability { Some(label) } else { None };
    reason.paths[reason.able.index()].iter().chain(action).map(|it| it.as_str().into()).collect()
}

/// Builds one report, whose sources are those of the first model and what is needed of the second's.
struct Merger {
    report: Report,
    second_sources: Arc<Sources>,
}

impl Merger {
    fn new([first, second]: [&Report; 2]) -> Self {
        let engines = [&first.engine, &second.engine].into_iter().flatten();
        let engine = engines.min_by_key(|engine| **engine == Engine::Compiler).cloned();
        let report = Report { engine, ..first.clone() };
        let mut merger = Merger { report, second_sources: second.sources.clone() };
        let mut diagnostics = second.diagnostics.clone();
        merger.adopt(&mut diagnostics);
        merger.report.diagnostics.extend(diagnostics);
        merger.report.remove_repeated_diagnostics();
        merger
    }

    /// Moves places in the second model's sources to the report's.
    fn adopt<'a>(&mut self, diagnostics: impl IntoIterator<Item = &'a mut Diagnostic>) {
        let (theirs, mut copies) = (&self.second_sources, HashMap::new());
        if Arc::ptr_eq(theirs, &self.report.sources) {
            return;
        }
        for (span, _) in diagnostics.into_iter().flat_map(|diagnostic| &mut diagnostic.places) {
            span.file = *copies.entry(span.file).or_insert_with_key(|&file| {
                Arc::make_mut(&mut self.report.sources).add(theirs.name(file), theirs.text(file))
            });
        }
    }

    fn halted(mut self, mut halt: Halt, side: Side) -> Report {
        if let (Halt::Fault(error) | Halt::Cut(Limit::Step(error)), Side::Second) =
            (&mut halt, side)
        {
            self.adopt([&mut **error]);
        }
        self.report.halted(halt)
    }

    fn conclude(mut self, comparison: Comparison) -> Report {
        let compared = self.report.compared.as_mut().expect("the question is set");
        match comparison {
            Comparison::Related => Report { outcome: Outcome::Holds, ..self.report },
            Comparison::Different(reason) => {
                let trace = reason.as_deref().ok().map(trace);
                compared.reason = Some(reason);
                Report { outcome: Outcome::Fails, trace, ..self.report }
            }
            Comparison::Halted(halted) => {
                compared.halted = halted.side;
                self.report.trace = halted.trace.map(|it| it.into_iter().map(Arc::from).collect());
                self.halted(halted.halt, halted.side.unwrap_or(Side::First))
            }
        }
    }
}
