//! A suite that takes every transition, with no purpose.
//!
//! It tours the suspension automaton, or the model itself where that is much smaller. A race may
//! end a test early, so the first tours keep clear of races, and further ones take everything.

mod route;

use fixedbitset::FixedBitSet;
use karri_lts::{Budget, Columns, Label};
use karri_testcase::{Suite, Test, Verdict};

use crate::automaton::{Automaton, DELTA};
use crate::complete::Whole;
use crate::{Finding, NONE, Stop, Tests};
use route::Route;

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
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Internal,
    Reception,
    /// A send where the program is sure to fall silent first, if one waits.
    CalmSend,
    Race,
}

/// The graph to tour, from state 0.
#[derive(Default)]
struct Map {
    rows: Columns,
    kinds: Vec<Kind>,
}

impl Map {
    fn push(&mut self, kind: Kind, label: Label, target: u32) {
        self.rows.push(label, target);
        self.kinds.push(kind);
    }

    fn of_automaton(automaton: &Automaton, nodes: &[u32]) -> Result<Self, Stop> {
        let (mut map, mut numbers) = (Map::default(), vec![NONE; automaton.count()]);
        (0..).zip(nodes).for_each(|(number, &node)| numbers[node as usize] = number);
        for &node in nodes {
            for edge in automaton.edges_of(node) {
                let kind = match automaton.is_send(node, edge) {
                    true if automaton.races(node, edge) => Kind::Race,
                    true => Kind::CalmSend,
                    false => Kind::Reception,
                };
                map.push(
                    kind,
                    automaton.label(edge),
                    numbers[automaton.known_target(edge) as usize],
                );
            }
            map.rows.end_row()?;
        }
        Ok(map)
    }

    fn of_model(automaton: &mut Automaton) -> Result<Self, Stop> {
        let (space, mut map, mut steps) =
            (&mut automaton.members.space, Map::default(), Vec::new());
        let mut wanted = 0;
        while map.rows.states() < space.states() {
            let state = map.rows.states() as u32;
            if state == wanted {
                wanted = space.states() as u32;
                (state..wanted).for_each(|state| space.want(state));
                space.expand()?;
            }
            let all = space.internal_steps(state).chain(space.visible_steps(state));
            steps.clear();
            steps.extend(all.map(|step| space.step(step)));
            steps.sort_unstable_by_key(|(seen, target)| (seen.shown.index(), *target));
            steps.dedup_by_key(|(seen, target)| (seen.shown, *target));
            let is_quiet = steps.iter().all(|(seen, _)| seen.is_input);
            for &(seen, target) in &steps {
                let kind = match seen.is_input {
                    true if is_quiet => Kind::CalmSend,
                    true => Kind::Race,
                    false if seen.shown == Label::INTERNAL => Kind::Internal,
                    false => Kind::Reception,
                };
                map.push(kind, seen.shown, target);
            }
            if is_quiet {
                map.push(Kind::Reception, DELTA, state);
            }
            map.rows.end_row()?;
        }
        Ok(map)
    }

    /// Runs that together take each transition that can be reached with or without races.
    fn tours(&self, has_races: bool, budget: &Budget) -> Result<Vec<Vec<u32>>, Stop> {
        let (mut rows, mut originals) = (Columns::default(), Vec::new());
        for state in 0..self.rows.states() as u32 {
            for step in self.rows.row(state).filter(|&it| has_races || self.kinds[it] != Kind::Race)
            {
                rows.push(self.rows.labels[step], self.rows.targets[step]);
                originals.push(step as u32);
            }
            rows.end_row()?;
        }
        let mut tours = sequences(&rows, budget)?;
        tours.iter_mut().flatten().for_each(|step| *step = originals[*step as usize]);
        Ok(tours)
    }

    /// The events of a run. A wait for silence comes before a send if it avoids a race, or checks
    /// the target of a transition that was just taken for the first time.
    fn route(
        &self,
        run: &[u32],
        taken: &mut FixedBitSet,
        automaton: &mut Automaton,
    ) -> Result<Route, Stop> {
        let (mut route, mut is_unchecked) = (Route::new(automaton)?, false);
        for &step in run {
            let (kind, label) = (self.kinds[step as usize], self.rows.labels[step as usize]);
            if kind == Kind::CalmSend
                && !route.ends_in_silence(automaton)
                && (is_unchecked || route.may_speak(automaton))
            {
                route.take(DELTA, automaton)?;
            }
            let is_new = !taken.put(step as usize);
            if kind != Kind::Internal {
                route.take(label, automaton)?;
                is_unchecked = false;
            }
            is_unchecked |= is_new;
        }
        Ok(route)
    }
}

fn sequences(rows: &Columns, budget: &Budget) -> Result<Vec<Vec<u32>>, Stop> {
    let (mut parents, mut queue, mut done) = (vec![None; rows.states()], vec![0], 0);
    let (mut taken, mut runs) = (FixedBitSet::with_capacity(rows.transitions()), Vec::new());
    while let Some(&source) = queue.get(done) {
        done += 1;
        for step in rows.row(source) {
            let target = rows.targets[step];
            if target != 0 && parents[target as usize].is_none() {
                parents[target as usize] = Some((source, step as u32));
                queue.push(target);
            }
            if !taken.contains(step) {
                budget.poll()?;
                let back =
                    std::iter::successors(parents[source as usize], |it| parents[it.0 as usize]);
                let mut run: Vec<_> = back.map(|it| it.1).collect();
                run.reverse();
                let mut state = source;
                while let Some(next) = rows.row(state).find(|&it| !taken.put(it)) {
                    run.push(next as u32);
                    state = rows.targets[next];
                }
                runs.push(run);
            }
        }
    }
    Ok(runs)
}

pub fn suite(automaton: &mut Automaton) -> Result<Finding, Stop> {
    let (mut nodes, mut is_small) = (0, true);
    let whole = Whole::explore(automaton, |automaton, _, _| {
        nodes += 1;
        is_small &= nodes <= SPARE_NODES + NODES_PER_STATE * automaton.members.space.states();
        is_small || automaton.members.queues.is_some()
    })?;
    let map = match whole.is_cut {
        true => Map::of_model(automaton)?,
        false => Map::of_automaton(automaton, &whole.nodes)?,
    };
    let meter = &mut automaton.members.space.meter;
    meter.hold(3 * map.rows.bytes())?;
    let (budget, mut taken) = (meter.budget.clone(), FixedBitSet::with_capacity(map.kinds.len()));
    let mut suite = Suite::new(automaton.members.space.names.table().clone());
    let pass = suite.push_verdict(Verdict::Pass);
    for (name, has_races) in [("cover", false), ("race", true)] {
        if taken.is_full() {
            break;
        }
        let before = suite.tests.len();
        for run in map.tours(has_races, &budget)? {
            let Some(last) = run.iter().rposition(|&step| !taken.contains(step as usize)) else {
                continue;
            };
            let route = map.route(&run[..=last], &mut taken, automaton)?;
            let start = route.write(&mut suite, pass, map.kinds.len(), automaton)?;
            suite
                .tests
                .push(Test { name: format!("{name} {}", suite.tests.len() - before + 1), start });
        }
    }
    let steps = map.kinds.iter().zip(&map.rows.labels);
    let covered = Covered {
        is_determinised: !whole.is_cut,
        transitions: map.kinds.len() as u64,
        taken: taken.count_ones(..) as u64,
        silences: steps.filter(|&step| step == (&Kind::Reception, &DELTA)).count() as u64,
    };
    Ok(Finding::Made(Box::new(Tests {
        suite,
        way_to_pass: None,
        is_abridged: false,
        covered: Some(covered),
    })))
}
