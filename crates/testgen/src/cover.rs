//! A suite that takes every transition, with no purpose.
//!
//! It tours the suspension automaton, or the model itself where that is much smaller. A race may
//! end a test early, so the first tours keep clear of races, and further ones take everything.

mod map;
mod route;

use fixedbitset::FixedBitSet;
use karri_testcase::{Suite, Test, Verdict};

use crate::automaton::{Automaton, DELTA};
use crate::complete::Whole;
use crate::{Finding, Options, Stop, Tests};
use map::{Kind, Map};
pub use route::Route;

/// The automaton is toured while it has at most so many nodes, and so many more for each state.
const SPARE_NODES: usize = 1000;
const NODES_PER_STATE: usize = 2;

/// What the tests of a suite take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Covered {
    /// Whether the transitions are those of the suspension automaton, or else of the model.
    pub is_determinised: bool,
    /// How many there are, silences among them.
    pub transitions: u64,
    pub taken: u64,
    pub silences: u64,
    /// Whether the queues keep the automaton from some transitions of the model.
    pub is_partial: bool,
}

pub fn suite(automaton: &mut Automaton, options: Options) -> Result<Finding, Stop> {
    let (mut nodes, mut is_small) = (0, true);
    let whole = Whole::explore(automaton, |automaton, _, _| {
        nodes += 1;
        is_small &= nodes <= SPARE_NODES + NODES_PER_STATE * automaton.members.space.states();
        is_small || options.queues.is_some()
    })?;
    let map = match whole.is_cut {
        true => Map::of_model(automaton)?,
        false => Map::of_automaton(automaton, &whole.nodes)?,
    };
    let meter = &mut automaton.members.space.meter;
    meter.hold(4 * map.rows.bytes())?;
    let (budget, mut taken) = (meter.budget.clone(), FixedBitSet::with_capacity(map.kinds.len()));
    let mut suite = Suite::new(automaton.members.space.sight.names.table().clone());
    let pass = suite.push_verdict(Verdict::Pass);
    let hasty = if options.queues.is_some() { "early" } else { "race" };
    let kinds = [("cover", false), (hasty, true)];
    for (name, has_races) in kinds.into_iter().filter(|kind| !(kind.1 && options.has_no_races)) {
        let mut runs = if taken.is_full() { Vec::new() } else { map.tours(has_races, &budget)? };
        runs.retain(|run| !has_races || run.iter().any(|&it| map.kinds[it as usize] == Kind::Race));
        let steps = runs.iter().map(Vec::len).sum();
        for (number, run) in (1..).zip(runs) {
            let route = route(&map, &run, &mut taken, automaton)?;
            let start = route.write(&mut suite, pass, steps, automaton)?;
            suite.tests.push(Test { name: format!("{name} {number}"), start });
        }
    }
    let steps = map.kinds.iter().zip(&map.rows.labels);
    let covered = Some(Covered {
        is_determinised: !whole.is_cut,
        transitions: map.kinds.len() as u64,
        taken: taken.count_ones(..) as u64,
        silences: steps.filter(|&step| step == (&Kind::Reception, &DELTA)).count() as u64,
        is_partial: options.queues.is_some() && automaton.leaves_out_steps(&whole.nodes),
    });
    Ok(Finding::Made(Box::new(Tests { suite, way_to_pass: None, is_abridged: false, covered })))
}

/// The events of a run. A wait for silence comes before a send if it avoids a race, or checks the
/// target of a transition that was just taken for the first time.
fn route(
    map: &Map,
    run: &[u32],
    taken: &mut FixedBitSet,
    automaton: &mut Automaton,
) -> Result<Route, Stop> {
    let (mut route, mut state, mut is_unchecked) = (Route::new(automaton)?, 0, false);
    for &step in run {
        let (kind, label) = (map.kinds[step as usize], map.rows.labels[step as usize]);
        let source = std::mem::replace(&mut state, map.rows.targets[step as usize]);
        let may_wait =
            kind == Kind::CalmSend && map.is_at_rest(source) && !route.ends_in_silence(automaton);
        if may_wait && (is_unchecked || route.may_speak(automaton)) {
            route.take(DELTA, automaton)?;
        }
        if kind != Kind::Internal {
            route.take(label, automaton)?;
            is_unchecked = false;
        }
        is_unchecked |= !taken.put(step as usize);
    }
    Ok(route)
}
