//! Runs whose states are known: from the evidence itself, or from the search that once found it.

use karri_explore::{Ending as Found, Finding};
use karri_lts::{Budget, Graph, Halt, Label, Model, States};

use crate::run::{Fit, Run, depth_first, is_line};
use crate::walker::{OnModel, Walker};
use crate::{Claim, Ending, Trace};

/// How many states a search may meet, for what a trace claims and for what it only may end in.
const STATES_FOR_A_CLAIM: u64 = 1 << 27;
const STATES_FOR_A_PREFERENCE: u64 = 1 << 22;

/// The run with these states, if it is one of the model and has the trace's labels.
pub(crate) fn run_of(
    trace: &Trace,
    states: &States,
    model: &dyn Model,
    budget: &Budget,
) -> Result<Option<Fit>, Halt> {
    let mut walker = OnModel::new(model, &trace.names, budget);
    let mut run = Run::from(&*walker.initial()?);
    if trace.branches() || states.len() != trace.steps() + 1 || states.get(0) != run.last() {
        return Ok(None);
    }
    let mut targets = States::default();
    for ((point, &label), target) in (0..).zip(&trace.rows.labels).zip(states.iter().skip(1)) {
        targets.clear();
        walker.targets(run.last(), label, &mut targets)?;
        if !targets.iter().any(|it| it == target) {
            return Ok(None);
        }
        run.push(point, label, target);
    }
    let ending = match trace.knot() {
        Some(knot) if states.get(knot as usize) != run.last() => return Ok(None),
        Some(knot) => {
            run.links[trace.steps() - 1].rejoins = Some(knot);
            Ending::Ordinary
        }
        None => Ending::of(&mut walker, run.last())?,
    };
    let is_refuted = trace.claim() == Claim::DeadEnd && ending != Ending::DeadEnd;
    Ok((!is_refuted).then_some(Fit { run, ending, is_weak: false }))
}

/// The same for a graph. Past those that are given, a state has no steps, and any will do.
pub(crate) fn run_of_graph(
    graph: &Graph,
    states: &States,
    mut walker: OnModel,
) -> Result<Option<Fit>, Halt> {
    let known = |node: u32| ((node as usize) < states.len()).then(|| states.get(node as usize));
    let (mut run, mut targets) = (Run::from(&*walker.initial()?), States::default());
    if known(graph.initial_state()) != Some(run.last()) {
        return Ok(None);
    }
    for (link, label, node) in depth_first(graph) {
        targets.clear();
        walker.targets(run.states.get(link.from as usize), label, &mut targets)?;
        let is_wanted = |state: &&[u64]| known(node).is_none_or(|it| it == *state);
        let Some(target) = targets.iter().find(is_wanted) else { return Ok(None) };
        let point = run.push(link.from, label, target);
        run.links[point as usize - 1].rejoins = known(node).and(link.rejoins);
    }
    let is_path = is_line(&run.links) && run.links.iter().all(|it| it.rejoins.is_none());
    let ending = if is_path { Ending::of(&mut walker, run.last())? } else { Ending::Ordinary };
    Ok(Some(Fit { run, ending, is_weak: false }))
}

/// The trace may be the one that a search for a deadlock, a livelock or a fault gives. Such a search
/// meets each state once, and is many times faster than a game, so it runs again.
pub(crate) fn rediscover(
    trace: &Trace,
    model: &dyn Model,
    budget: &Budget,
) -> Result<Option<Fit>, Halt> {
    let claim = trace.claim();
    let most = if claim.is_preference() { STATES_FOR_A_PREFERENCE } else { STATES_FOR_A_CLAIM };
    let bounded = &Budget {
        max_states: budget.max_states.min(most),
        max_memory: budget.max_memory / 2,
        ..budget.clone()
    };
    let cycle = &trace.rows.labels[trace.stem() as usize..];
    let states = match claim {
        Claim::Nothing
            if trace.knot().is_some() && cycle.iter().all(|&it| it == Label::INTERNAL) =>
        {
            match karri_explore::livelock(model, bounded).finding {
                Finding::Found(evidence) => Some(evidence.states),
                _ => None,
            }
        }
        Claim::Nothing | Claim::Lacks { .. } | Claim::Diverges(_) => None,
        Claim::DeadEnd | Claim::MaybeEither => {
            way_to(karri_explore::deadlock(model, bounded).ending)
        }
        Claim::Fault | Claim::MaybeFault => way_to(karri_explore::count(model, bounded).ending),
    };
    states.map_or(Ok(None), |states| run_of(trace, &states, model, budget))
}

fn way_to(ending: Found) -> Option<States> {
    match ending {
        Found::Deadlock(path) | Found::Fault(_, Some(path)) => Some(path.states),
        _ => None,
    }
}
