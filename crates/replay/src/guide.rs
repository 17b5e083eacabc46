//! From a run of the compiled model to the same run at source level.
//!
//! The two are strongly bisimilar, even with nothing hidden, but their states have nothing in common.
//! So each compiled step becomes a label of its own, which the source answers with the steps of the
//! same gate and values. Where there are several, the one that is most like it comes first.

use std::sync::Arc;

use foldhash::HashSet;
use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::{
    Action, Columns, ExplainedStep, Explanation, Halt, Label, LabelTable, Limit, Model, States,
};
use karri_simulate::{State, Step, Wanted};
use karri_source::Span;

use crate::fit::fit;
use crate::run::{Fit, is_line};
use crate::silence::is_silence;
use crate::walker::{OnSource, Walker, own_halt};
use crate::{Claim, Ending, Trace};

/// A wrong choice is rare and shows soon, so more than this means that the source has no such run.
const PATIENCE: usize = 1 << 16;
/// How many steps may be tried to tell apart two that look the same.
const LOOKAHEAD: usize = 128;

struct Guided<'a> {
    source: OnSource<'a>,
    model: &'a dyn Model,
    steps: IndexSet<(&'a [u64], Label, &'a [u64]), RandomState>,
}

/// The source's state at each point of a run of `model`.
pub(crate) fn states_at_source(
    Fit { run, ending, .. }: &Fit,
    model: &dyn Model,
    source: OnSource,
) -> Result<Option<States>, Halt> {
    let mut guided = Guided { source, model, steps: IndexSet::default() };
    let mut symbols: Vec<_> =
        run.steps().map(|it| Label::from_index(guided.steps.insert_full(it).0)).collect();
    let names = || Arc::new(LabelTable::with_internal(""));
    if let Some(knot) = run.links.last().and_then(|it| it.rejoins).filter(|_| is_line(&run.links)) {
        // The source may keep what the compiler drops, and never close. A second round shows a wrong turn.
        symbols.extend_from_within(knot as usize..);
    }
    let claims: &[_] = match ending {
        Ending::DeadEnd => &[Claim::DeadEnd],
        // An input that nothing bounds is a fault only where it must be enumerated.
        Ending::Faulty(_) | Ending::Halted(_) => &[Claim::Fault, Claim::Nothing],
        _ => &[Claim::Nothing],
    };
    for &claim in claims {
        let trace = if is_line(&run.links) {
            Trace::line(names(), &symbols, None, claim)?
        } else {
            let steps = run
                .links
                .iter()
                .zip(&symbols)
                .zip(1..)
                .map(|((link, &it), to)| (link.from, it, to));
            Trace::branching(names(), Columns::from_transitions(run.states.len(), steps)?, 0)
        };
        if let Some(mut found) = fit(&trace, &mut guided, true, Some(PATIENCE), source.budget)?
            && found.ending.fits()
        {
            found.run.states.truncate(run.states.len());
            return Ok(Some(found.run.states));
        }
    }
    Ok(None)
}

/// Where a step is in the text, and which processes take it.
type Position = Vec<(usize, Option<u32>)>;

fn position(actions: impl Iterator<Item = (usize, Option<Span>)>) -> Position {
    actions.map(|(unit, span)| (unit, span.map(|it| it.start))).collect()
}

impl Guided<'_> {
    fn candidates(&self, state: &[u64], symbol: Label) -> Result<Vec<Step>, Halt> {
        let (OnSource { stepper, budget, .. }, (from, label, to)) =
            (self.source, self.steps[symbol.index()]);
        let mut rivals = self.model.explain(from, budget)?.steps;
        let text = self.source.text(label);
        let has_label = |it: &ExplainedStep| match label {
            Label::INTERNAL => it.label == label,
            _ => self.model.labels().text(it.label) == text,
        };
        let Some(own) = rivals.iter().find(|it| it.target == to && has_label(it)).cloned() else {
            return Ok(Vec::new());
        };
        let mut steps =
            stepper.steps(&State::from(state), Wanted::Unhidden(&own.unhidden), budget)?;
        let mut seen = HashSet::default();
        steps.retain(|it| it.event.label == text && seen.insert(it.target.clone()));
        if steps.len() < 2 {
            return Ok(steps);
        }

        // The compiler shares equal futures, which moves their lines but keeps their order.
        let mut seen = HashSet::default();
        rivals.retain(|it| {
            it.unhidden == own.unhidden && has_label(it) && seen.insert(it.target.clone())
        });
        let compiled =
            |it: &ExplainedStep| position(it.actions.iter().map(|it| (it.0, Some(it.1))));
        let written = |it: &Step| position(it.event.actions.iter().map(|it| (it.unit, it.span)));
        rivals.sort_by_cached_key(compiled);
        steps.sort_by_cached_key(written);
        let rank =
            rivals.iter().position(|it| it.target == to).filter(|_| rivals.len() == steps.len());
        let after = self.model.explain(to, budget).ok();
        let mut ranked: Vec<_> = steps.into_iter().enumerate().collect();
        ranked.sort_by_cached_key(|(index, step)| {
            let is_elsewhere =
                !written(step).iter().map(|it| it.1).eq(compiled(&own).iter().map(|it| it.1));
            let values = after.as_ref().map(|after| self.other_values(&step.target, after));
            (
                self.other_steps(&step.target, after.as_ref()),
                rank != Some(*index),
                is_elsewhere,
                values,
            )
        });
        let mut steps: Vec<_> = ranked.into_iter().map(|it| it.1).collect();
        // Where even the lines are the same, only what follows can tell.
        let first = written(&steps[0]);
        if steps[1..].iter().any(|it| written(it) == first) {
            let follows = |it: &Step| self.can_follow(&it.target, to, LOOKAHEAD);
            let best = steps.iter().take(LOOKAHEAD).position(follows).unwrap_or(0);
            steps[..=best].rotate_right(1);
        }
        Ok(steps)
    }

    /// False only if a state cannot do what the compiled one does. About `effort` steps are tried.
    fn can_follow(&self, state: &State, compiled: &[u64], effort: usize) -> bool {
        let OnSource { stepper, budget, .. } = self.source;
        let Some(Ok(compiled)) = (effort > 0).then(|| self.model.explain(compiled, budget)) else {
            return true;
        };
        compiled.steps.iter().take(effort).all(|step| {
            let answers =
                stepper.steps(state, Wanted::Unhidden(&step.unhidden), budget).unwrap_or_default();
            let share = effort / (compiled.steps.len() * answers.len()).max(2);
            answers.iter().any(|it| self.can_follow(&it.target, &step.target, share))
        })
    }

    /// Whether a state surely has other steps than the compiled one, which may be faulty.
    fn other_steps(&self, state: &State, compiled: Option<&Explanation>) -> bool {
        let moves = self.source.stepper.moves(state, self.source.budget).ok();
        let moves = moves.filter(|moves| moves.iter().all(|it| it.fault.is_none()));
        let (Some(moves), Some(compiled)) = (&moves, compiled) else {
            return moves.is_some() != compiled.is_some();
        };
        let (closed, open): (Vec<_>, Vec<_>) = moves.iter().partition(|it| it.inputs.is_empty());
        let closed: HashSet<_> = closed.iter().map(|it| &*it.event.unhidden).collect();
        let open: HashSet<_> =
            open.iter().map(|it| Action::first_word(&it.event.unhidden)).collect();
        let theirs: HashSet<_> = compiled.steps.iter().map(|it| &*it.unhidden).collect();
        !closed.is_subset(&theirs)
            || theirs.difference(&closed).any(|it| !open.contains(Action::first_word(it)))
    }

    /// How many variables of the compiled state are not so in this one.
    fn other_values(&self, state: &State, compiled: &Explanation) -> usize {
        let processes = self.source.stepper.places(state, self.source.budget).unwrap_or_default();
        let own: HashSet<_> = processes.iter().flat_map(|it| &it.variables).collect();
        compiled.units.iter().flat_map(|it| &it.variables).filter(|it| !own.contains(it)).count()
    }
}

impl Walker for Guided<'_> {
    fn text(&self, symbol: Label) -> Arc<str> {
        self.source.text(self.steps[symbol.index()].1)
    }

    fn initial(&mut self) -> Result<Vec<u64>, Halt> {
        self.source.initial()
    }

    fn targets(&mut self, state: &[u64], symbol: Label, targets: &mut States) -> Result<(), Limit> {
        match self.candidates(state, symbol) {
            Ok(steps) if steps.is_empty() && is_silence(&self.text(symbol)) => targets.push(state),
            Ok(steps) => steps.iter().for_each(|step| targets.push(step.target.words())),
            Err(halt) => drop(own_halt(halt)?),
        }
        Ok(())
    }

    fn doubt(&mut self, _: &[u64], _: Label) -> Option<Halt> {
        None
    }

    fn menu(&mut self, state: &[u64]) -> Result<Vec<Arc<str>>, Halt> {
        self.source.menu(state)
    }
}
