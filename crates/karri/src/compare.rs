//! Comparing two models.

use std::sync::Arc;

use karri_equiv::{Ability, Comparison, Operand, Question, Reason, Side};
use karri_labels::{Coverage, idle_patterns};
use karri_lts::{Budget, Halt, Labels};
use karri_source::Diagnostic;

use crate::merger::Merger;
use crate::outputs::OutputRules;
use crate::ready::Ready;
use crate::{Compared, End, Evidence, Opened, Outcome, Outputs, Report};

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
        let (rules, mut merger, compared) = start([&self, &other], question);
        outputs.without_graph().around(&rules, merger.report.clone(), |_| {
            if let Some(report) =
                [&self, &other].iter().find_map(|it| it.instead_of_verdict(budget))
            {
                return Ok(report);
            }
            merger.report.compared = Some(compared);
            let sides = match [self, other].map(|opened| Ready::new(opened, budget)) {
                [Ok(first), Ok(second)] => [first, second],
                [Err(halt), _] => return Ok(halted(merger, halt, Side::First)),
                [_, Err(halt)] => return Ok(halted(merger, halt, Side::Second)),
            };
            let comparison = karri_equiv::compare(sides.each_ref().map(operand), question, budget);
            merger.report.diagnostics.extend(warnings(&sides, &comparison, question));
            Ok(conclude(merger, sides.each_ref().map(|side| side.model().labels()), comparison))
        })
    }
}

/// What every comparison starts from.
pub(crate) fn start(
    [first, second]: [&Opened; 2],
    question: Question,
) -> (OutputRules, Merger, Compared) {
    let mut rules = first.rules.clone();
    rules.inputs.extend_from_slice(&second.rules.inputs);
    rules.witnesses.extend_from_slice(&second.rules.witnesses);
    let names = [(first, "the first model"), (second, "the second model")]
        .map(|(opened, unnamed)| opened.name.clone().unwrap_or(unnamed.to_string()));
    let compared = Compared { question, names, reason: None, halted: None };
    (rules, Merger::new([&first.preface, &second.preface]), compared)
}

fn operand(side: &Ready) -> Operand<'_> {
    side.graph().map_or(Operand::Implicit(side.model()), Operand::Stored)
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

fn halted(merger: Merger, halt: Halt, side: Side) -> Report {
    if side == Side::Second { merger.halted(halt) } else { merger.report.halted(halt) }
}

pub(crate) fn conclude(mut merger: Merger, tables: [&Labels; 2], comparison: Comparison) -> Report {
    let report = &mut merger.report;
    let compared = report.compared.as_mut().expect("the question is set");
    let names = |side: Side| tables[side.index()];
    match comparison {
        Comparison::Related => Report { outcome: Outcome::Holds, ..merger.report },
        Comparison::Different(reason) => {
            let evidence = reason.as_deref().ok().map(|reason| Evidence {
                is_shortest: reason.is_shortest,
                ..Evidence::of_trace(trace(reason), End::Ordinary, names(reason.able))
            });
            compared.reason = Some(reason);
            report.show(evidence);
            Report { outcome: Outcome::Fails, ..merger.report }
        }
        Comparison::Halted(halt) => {
            compared.halted = halt.side;
            let side = halt.side.unwrap_or(Side::First);
            let trace = halt.trace.map(|it| it.into_iter().map(Arc::from).collect());
            report.show(trace.map(|trace| Evidence::of_trace(trace, End::Halt, names(side))));
            halted(merger, halt.halt, side)
        }
    }
}
