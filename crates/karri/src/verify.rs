//! Model checking.

use std::collections::HashSet;
use std::slice;

use karri_explore::Rest;
use karri_labels::Coverage;
use karri_logic::{Answer, Options, Question, Subject, Verification};
use karri_lts::{Budget, Label, Labels, Limit, Model};
use karri_property::{Atom, idle_atoms};

use crate::evidence::texts;
use crate::evidence_file::holds_any_shape;
use crate::evidence_graph::{graph_of_paths, with_side_steps};
use crate::formulas::Compiled;
use crate::merger::Merger;
use crate::ready::Ready;
use crate::{Evidence, Formulas, Opened, Outcome, Outputs, Report, Verdict, VerifyMethod, charts};

impl Opened {
    /// Whether each formula is true of the initial state. The model is explored once for all.
    ///
    /// [`Report::results`] has a verdict for each. The outcome is an error if any is, or else
    /// fails if any is false, or else is inconclusive if any is. Evidence that branches is built
    /// only if [`Outputs::evidence`] names a file that can hold it.
    ///
    /// ```
    /// use karri::{Budget, Formula, Loader, Outcome, Outputs, VerifyMethod};
    ///
    /// let folder = tempfile::tempdir().unwrap();
    /// let path = folder.path().join("link.aut");
    /// std::fs::write(&path, "des (0, 3, 2)\n(0, PUT, 1)\n(1, i, 1)\n(1, GET, 0)\n").unwrap();
    ///
    /// let loader = Loader::default();
    /// let formulas = loader.formulas(&[
    ///     Formula::Mcl(r#"[ true* . "PUT" . (not "GET")* . "PUT" ] false"#.into()),
    ///     Formula::Ltl(r#"G ("PUT" -> F "GET")"#.into(), Vec::new()),
    /// ]).unwrap();
    /// let (link, budget) = (loader.open(&path).unwrap(), Budget::default());
    /// let report = link.verify(&formulas, VerifyMethod::Auto, &budget, Outputs::default());
    /// assert_eq!(report.results[0].outcome, Outcome::Holds);
    /// assert_eq!(report.outcome, Outcome::Fails);
    ///
    /// let lasso = report.results[1].path().unwrap();
    /// assert_eq!((&*lasso.trace[0], &*lasso.cycle[0]), ("PUT", "i"));
    /// assert_eq!(lasso.states.get(1), [1]);
    /// ```
    pub fn verify(
        self,
        formulas: &Formulas,
        method: VerifyMethod,
        budget: &Budget,
        outputs: Outputs,
    ) -> Report {
        let wants_subgraph = outputs.evidence.is_some_and(holds_any_shape);
        let mut rules = self.rules.clone();
        rules.inputs.extend_from_slice(&formulas.files);
        rules.formulas = formulas.compiled.len();
        if wants_subgraph {
            // A formula may name the internal action as the model's file does.
            rules.spelling_of_i = Some(self.model().labels().text(Label::INTERNAL).to_string());
        }
        let mut merger = Merger::new([&formulas.preface, &self.preface]);
        outputs.without_graph().around(&rules, merger.report.clone(), |_| {
            if let Some(report) = self.instead_of_verdict(budget) {
                return Ok(report);
            }
            let ready = match Ready::new(self, budget) {
                Ok(ready) => ready,
                Err(halt) => return Ok(merger.halted(halt)),
            };
            let questions: Vec<_> = formulas.compiled.iter().map(|it| it.1.question()).collect();
            let mut verify = |wants_subgraph| {
                let options = Options { method, wants_subgraph };
                merger.lend(&ready, |it| karri_logic::verify(it, &questions, options, budget))
            };
            let verification = verify(wants_subgraph);
            let whole = (charts::is_asked(&rules.witnesses) && is_cheap_to_complete(&verification))
                .then(|| verify(true));
            let names = ready.model().labels();
            let met = || texts(&verification.labels, names);
            merger.add(ready.idle_changes(verification.has_all_labels, met));
            let mut report = conclude(merger.report, formulas, verification, names);
            for (verdict, (_, compiled)) in report.results.iter_mut().zip(&formulas.compiled) {
                if let (Compiled::Ltl(_), Ok(Some(run))) = (compiled, &mut verdict.evidence)
                    && wants_subgraph
                    && verdict.outcome == Outcome::Fails
                    && let Err(limit) = complete(run, compiled.question(), ready.model(), budget)
                {
                    verdict.evidence = Err(limit);
                }
            }
            if let Some(whole) = whole {
                let whole = conclude(report.clone(), formulas, whole, names);
                if whole.results.iter().all(|verdict| verdict.evidence.is_ok()) {
                    report.untold =
                        Some(charts::Untold::of_evidence(&rules.witnesses, Some(whole)));
                }
            }
            Ok(report)
        })
    }
}

/// Whether some evidence branches, in so few states that exhibits can have all of it for free.
fn is_cheap_to_complete(Verification { answers, counts, .. }: &Verification) -> bool {
    let is_unbuilt = |answer: &Answer| match answer {
        Answer::Decided { evidence: Ok(Some(found)), .. } => matches!(found.rest, Rest::Unbuilt),
        _ => false,
    };
    counts.states <= 200 && counts.transitions <= 1000 && answers.iter().any(is_unbuilt)
}

/// A run that refutes LTL may do so by what is enabled beside it. Its graph must then show that.
fn complete(
    run: &mut Evidence,
    claim: Question,
    model: &dyn Model,
    budget: &Budget,
) -> Result<(), Limit> {
    // The verdict is in, so a limit that another formula has met must not stop this.
    let budget = Budget { max_rewrites: budget.max_rewrites, ..Budget::default() };
    let path = graph_of_paths(slice::from_ref(run), &model.labels().text(Label::INTERNAL))?;
    let again = karri_logic::verify(Subject::Stored(&path), &[claim], Options::default(), &budget);
    if !run.branches() && !matches!(again.answers[0], Answer::Decided { holds: false, .. }) {
        run.states.iter().take(path.states()).for_each(|state| run.subgraph_states.push(state));
        run.rest = Rest::Built(with_side_steps(path, run, model, &budget)?.into());
    }
    Ok(())
}

fn conclude(
    mut report: Report,
    formulas: &Formulas,
    Verification { answers, counts, labels, has_all_labels }: Verification,
    names: &Labels,
) -> Report {
    let coverage = if has_all_labels { Coverage::Complete } else { Coverage::Partial };
    let verdict = |((name, compiled), answer): (&(String, Compiled), Answer)| {
        let (outcome, evidence) = match answer {
            Answer::Decided { holds, evidence } => (
                if holds { Outcome::Holds } else { Outcome::Fails },
                evidence.map(|found| found.map(|found| Evidence::new(found, names))),
            ),
            Answer::Halted { halt, trace } => {
                (report.note(halt), Ok(trace.map(|trace| Evidence::of_halt(&trace, names))))
            }
        };
        if outcome != Outcome::Error {
            let idle = |atoms: &[_], coverage| idle_atoms(atoms, &labels, &names.table(), coverage);
            let mut atoms = compiled.atoms();
            if outcome == Outcome::Holds && !has_all_labels {
                let forbidding = compiled.forbidding_atoms();
                report.diagnostics.extend(idle(&forbidding, Coverage::PartialProof));
                let reported: HashSet<_> = forbidding.iter().map(Atom::text).collect();
                atoms.retain(|atom| !reported.contains(atom.text()));
            }
            report.diagnostics.extend(idle(&atoms, coverage));
        }
        Verdict { name: name.clone(), outcome, evidence, file: None }
    };
    let results = formulas.compiled.iter().zip(answers).map(verdict).collect();
    report.conclude(results);
    report.remove_repeated_diagnostics();
    Report { counts: Some(counts), ..report }
}
