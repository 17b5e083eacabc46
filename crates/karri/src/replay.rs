//! Evidence in the terms of the source: the lines that meet in each step, and what it changes.
//!
//! [`Loader::replay`] follows a file of [`Traces`] through a model. [`Loader::explain`] does the same
//! for the evidence in a report, along the very states that the verdict rests on.

mod parts;
mod traces;

use std::sync::Arc;

use karri_labels::Selection;
use karri_lts::{Budget, Halt, Limit};
pub use karri_replay::{Actor, Claim, Ending, Link, Misfit, Replay, Step, Unmet, Waiting};
use karri_replay::{Guide, Replayer, Trace};
use karri_simulate::Stepper;
use karri_source::Diagnostic;
use karri_testcase::{Directions, SILENCE};

pub(crate) use self::parts::Parts;
pub(crate) use self::traces::lasso;
pub use self::traces::{Dialect, Traces};
use crate::merger::Merger;
use crate::stack::on_large_stack;
use crate::{End, Evidence, Loader, Opened, Outcome, Report};

/// What a run must share with its trace.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Fitting {
    /// Every step if it can, and else the visible ones.
    #[default]
    Best,
    /// Every step.
    Exact,
}

impl Loader<'_> {
    /// Follows each trace through a model that this loader opened. It holds if all fit, and
    /// [`Report::replays`] has one for each, up to any limit.
    ///
    /// ```
    /// use karri::replay::{Ending, Fitting};
    /// use karri::{Budget, Loader, Outcome};
    ///
    /// let folder = tempfile::tempdir().unwrap();
    /// let [model, trace] = ["m.lotos", "why.seq"].map(|name| folder.path().join(name));
    /// let text = "specification M [a] : noexit
    ///             behaviour hide win, lose in win; a; stop [] lose; stop endspec";
    /// std::fs::write(&model, text).unwrap();
    /// std::fs::write(&trace, "\"i\"\n<deadlock>\n").unwrap();
    ///
    /// let (loader, budget) = (Loader::default(), Budget::default());
    /// let model = loader.open(&model).unwrap();
    /// let traces = loader.traces(&trace, &model.dialect(), &budget).unwrap();
    /// let report = loader.replay(&model, &traces, Fitting::Best, &budget);
    /// assert_eq!(report.outcome, Outcome::Holds);
    /// assert_eq!(&*report.replays[0].steps[0].unhidden, "LOSE");
    /// assert_eq!(report.replays[0].ending, Ending::DeadEnd);
    /// ```
    pub fn replay(
        &self,
        model: &Opened,
        traces: &Traces,
        fitting: Fitting,
        budget: &Budget,
    ) -> Report {
        on_large_stack(|| {
            let (stepper, mut parts) = (model.stepper(), Parts::new(self, model));
            let replayer = Replayer {
                is_exact: fitting == Fitting::Exact,
                ..model.replayer(&*stepper, budget)
            };
            let report = Merger::new([&model.preface, &traces.preface]).report;
            let mut report =
                follow_all(report, traces, &replayer, |replay| parts.named(replay, budget));
            if let Some(exhibiting) = &self.exhibiting {
                exhibiting.add_to_replays(&mut report, model, stepper.clone(), &parts);
            }
            report
        })
    }

    /// Runs an operation on a model that this loader opened, and gives each path of its report an
    /// [`Evidence::replay`]. The verdicts stay as they are: a limit only adds a warning.
    ///
    /// ```
    /// use karri::{Budget, Loader, Outputs};
    ///
    /// let folder = tempfile::tempdir().unwrap();
    /// let path = folder.path().join("m.lotos");
    /// let text = "specification M [a, b] : noexit behaviour a; b; stop || a; a; stop endspec";
    /// std::fs::write(&path, text).unwrap();
    ///
    /// let (loader, budget) = (Loader::default(), Budget::default());
    /// let model = loader.open(&path).unwrap();
    /// let report = loader.explain(model, &budget, |it| it.deadlock(&budget, Outputs::default()));
    /// let waiting = &report.evidence[0].replay.as_ref().unwrap().processes;
    /// assert_eq!([&waiting[0].offers[0].0, &waiting[1].offers[0].0], ["B", "A"]);
    /// ```
    pub fn explain(
        &self,
        model: Opened,
        budget: &Budget,
        operation: impl FnOnce(Opened) -> Report,
    ) -> Report {
        let copy = model.copy();
        let mut report = operation(model);
        on_large_stack(|| self.add_replays(&copy, &mut report, budget));
        report
    }

    fn add_replays(&self, model: &Opened, report: &mut Report, budget: &Budget) {
        let of_formulas = report.results.iter_mut().filter(|verdict| verdict.path().is_some());
        let of_formulas = of_formulas.flat_map(|verdict| verdict.evidence.iter_mut().flatten());
        let all: Vec<_> = report.evidence.iter_mut().chain(of_formulas).collect();
        if all.is_empty() {
            return;
        }
        let (stepper, mut parts) = (model.stepper(), Parts::new(self, model));
        let budget = &Budget { max_states: u64::MAX, ..budget.clone() };
        let replayer = model.replayer(&*stepper, budget);
        for evidence in all {
            match fitting(explained(evidence, &replayer), &mut parts, budget) {
                Ok(replay) => evidence.replay = Some(Arc::new(replay)),
                Err(warning) => report.diagnostics.push(warning),
            }
        }
        report.remove_repeated_diagnostics();
    }
}

/// The replay of some evidence with the names of its parts, or a warning of why there is none.
pub(crate) fn fitting(
    replay: Result<Replay, Halt>,
    parts: &mut Parts,
    budget: &Budget,
) -> Result<Replay, Diagnostic> {
    let reason = match replay.and_then(|it| parts.named(it, budget)) {
        Ok(replay) if replay.ending.fits() => return Ok(replay),
        Ok(_) => "it is no run of the whole model".into(),
        Err(Halt::Fault(error) | Halt::Cut(Limit::Step(error))) => error.message,
        Err(Halt::Cut(_)) => "a limit came first".into(),
    };
    Err(Diagnostic::warning(format!("the trace is not explained: {reason}")))
}

/// As [`Loader::replay`], for a simulation. It names no part of a network.
pub(crate) fn fit(replayer: &Replayer, traces: &Traces) -> Report {
    let report = Report { sources: replayer.sources.clone(), ..Report::default() };
    follow_all(Merger::new([&report, &traces.preface]).report, traces, replayer, Ok)
}

impl Opened {
    pub(crate) fn replayer<'a>(
        &'a self,
        stepper: &'a dyn Stepper,
        budget: &'a Budget,
    ) -> Replayer<'a> {
        let guide = match self.relabelled.inner().program() {
            Some(_) => Guide::Compiled(self.model()),
            None => Guide::Same(self.model()),
        };
        Replayer { stepper, guide, sources: self.preface.sources.clone(), is_exact: false, budget }
    }
}

/// An error comes before a misfit, and that before a limit.
fn follow_all(
    mut report: Report,
    traces: &Traces,
    replayer: &Replayer,
    mut name: impl FnMut(Replay) -> Result<Replay, Halt>,
) -> Report {
    let mut outcomes = Vec::new();
    for (trace, lines) in &traces.all {
        let replay = if claims_silence(trace, replayer) {
            let are_known =
                traces.directions.inputs.is_some() || trace.has_input(&traces.directions);
            report.diagnostics.extend((!are_known).then(unknown_inputs));
            let trace = trace.with_silence(&traces.directions, are_known);
            trace.map_err(Halt::from).and_then(|trace| replayer.replay(&trace))
        } else {
            replayer.replay(trace)
        };
        let mut replay = match replay.and_then(&mut name) {
            Ok(replay) => replay,
            Err(halt) => {
                outcomes.push(report.note(halt));
                break;
            }
        };
        outcomes.push(match &mut replay.ending {
            Ending::Halted(halt) => report.note(halt.clone()),
            Ending::Misfit(misfit) => {
                if let Unmet::Step { node, .. } = misfit.unmet {
                    misfit.line = lines.get(node as usize).copied();
                }
                misfit.limit.clone().map_or(Outcome::Fails, Outcome::Inconclusive)
            }
            _ => Outcome::Holds,
        });
        report.replays.push(replay);
    }
    if let Some((leading, outcome)) = outcomes.into_iter().enumerate().min_by_key(|it| it.1.rank())
    {
        report.outcome = outcome;
        if let Some(replay) = report.replays.get(leading).filter(|replay| replay.is_line()) {
            let mut labels: Vec<_> = replay.steps.iter().map(|step| step.label.clone()).collect();
            report.cycle = replay.cycle_start().map(|start| labels.split_off(start));
            report.trace = Some(labels);
        }
    }
    report.remove_repeated_diagnostics();
    report
}

fn claims_silence(trace: &Trace, replayer: &Replayer) -> bool {
    // The graph of a test has it as a label of its own.
    let is_label = matches!(replayer.guide, Guide::Same(it) if it.labels().find(SILENCE).is_some());
    trace.has_silence() && !is_label
}

fn unknown_inputs() -> Diagnostic {
    Diagnostic::warning("no label is known as an input, so a silence is checked only at the end")
        .help("there, every label counts as an output; name the inputs with `--io` or `--input`")
}

pub(crate) fn explained(evidence: &Evidence, replayer: &Replayer) -> Result<Replay, Halt> {
    let Evidence { trace, cycle, internal, states, end, .. } = evidence;
    let follow = |claim| {
        let trace = lasso(trace, cycle, internal, claim)?;
        if !claims_silence(&trace, replayer) {
            return replayer.follow(&trace, states);
        }
        // Its silences were judged with the verdict, so no label needs to count as an output.
        let inputs = Some(Selection { patterns: Vec::new(), is_all_but: true });
        replayer.replay(&trace.with_silence(&Directions { inputs }, true)?)
    };
    match end {
        End::Ordinary => follow(Claim::Nothing),
        End::DeadEnd => follow(Claim::DeadEnd),
        End::Halt => match follow(Claim::Fault)? {
            // The error may be that of a formula.
            replay if !replay.ending.fits() || replay.is_weak => follow(Claim::Nothing),
            replay => Ok(replay),
        },
    }
}
