//! The graph that a cover tours, and its tours.

use karri_lts::{Budget, Columns, Graph, Label, Labels, Limit};
use karri_tour::{Move, Objective, Tour};

use crate::automaton::{Automaton, DELTA, LOST};
use crate::{NONE, Stop};

/// What a step of a tour takes at least, as a part of a test.
const BYTES_PER_STEP: u64 = 48;
/// How many steps follow the end of a tour, so that its last targets are checked as the others are.
const TAIL: usize = 4;
/// In transitions. See [`Map::part`].
const MAX_DOUBLED: usize = 20_000;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Internal,
    Reception,
    /// A send that no output can come before.
    CalmSend,
    Race,
}

/// It starts at state 0. Silence comes first in a row, so a tour takes it when it first gets there.
#[derive(Default)]
pub struct Map {
    pub rows: Columns,
    pub kinds: Vec<Kind>,
}

impl Map {
    fn push(&mut self, kind: Kind, label: Label, target: u32) {
        self.rows.push(label, target);
        self.kinds.push(kind);
    }

    pub fn of_automaton(automaton: &Automaton, nodes: &[u32]) -> Result<Self, Stop> {
        let (mut map, mut numbers) = (Map::default(), vec![NONE; automaton.count()]);
        (0..).zip(nodes).for_each(|(number, &node)| numbers[node as usize] = number);
        for &node in nodes {
            let receptions = automaton.receptions(node);
            for edge in receptions.clone().chain(automaton.edges_of(node).start..receptions.start) {
                let kind = match automaton.is_send(node, edge) {
                    true if automaton.races(node, edge) => Kind::Race,
                    true => Kind::CalmSend,
                    false => Kind::Reception,
                };
                let target = automaton.known_target(edge);
                if target != LOST {
                    map.push(kind, automaton.label(edge), numbers[target as usize]);
                }
            }
            map.rows.end_row()?;
        }
        Ok(map)
    }

    pub fn of_model(automaton: &mut Automaton) -> Result<Self, Stop> {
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
            if is_quiet {
                map.push(Kind::Reception, DELTA, state);
            }
            for &(seen, target) in &steps {
                let kind = match seen.is_input {
                    true if is_quiet => Kind::CalmSend,
                    true => Kind::Race,
                    false if seen.shown == Label::INTERNAL => Kind::Internal,
                    false => Kind::Reception,
                };
                map.push(kind, seen.shown, target);
            }
            map.rows.end_row()?;
        }
        Ok(map)
    }

    /// Whether silence is all that the state shows, and leaves it as it is.
    pub fn is_at_rest(&self, state: u32) -> bool {
        let mut row = self.rows.row(state);
        let is_loop = |it| {
            (self.kinds[it], self.rows.labels[it], self.rows.targets[it])
                == (Kind::Reception, DELTA, state)
        };
        row.next().is_some_and(is_loop)
            && row.next().is_none_or(|it| self.kinds[it] == Kind::CalmSend)
    }

    /// The part that can be reached with the steps that are `allowed`, and what each step stands for.
    ///
    /// Only listening shows an output too many. So where a tour could leave a state by a send, and
    /// cannot just wait first, each step into it comes twice: once into a copy that only listens.
    /// That makes a tour several times longer, so a large graph goes without.
    fn part(&self, allowed: impl Fn(Kind) -> bool) -> Result<(Graph, Vec<u32>), Limit> {
        let is_send = |kind| matches!(kind, Kind::CalmSend | Kind::Race);
        let needs_copy = |state| {
            let mut kinds = self.kinds[self.rows.row(state)].iter();
            self.kinds.len() <= MAX_DOUBLED
                && !self.is_at_rest(state)
                && kinds.any(|&kind| is_send(kind) && allowed(kind))
        };
        let has_copy: Vec<_> = (0..self.rows.states() as u32).map(needs_copy).collect();
        let (mut rows, mut originals) = (Columns::default(), Vec::new());
        let (mut order, mut numbers) = (vec![(0, false)], vec![[NONE; 2]; self.rows.states()]);
        numbers[0][0] = 0;
        while let Some(&(state, listens)) = order.get(rows.states()) {
            for step in self.rows.row(state) {
                let (kind, target) = (self.kinds[step], self.rows.targets[step]);
                if !allowed(kind) || listens && is_send(kind) {
                    continue;
                }
                let is_doubled = !listens && kind != Kind::Internal && has_copy[target as usize];
                for is_copy in [true, false].into_iter().skip(usize::from(!is_doubled)) {
                    let number = &mut numbers[target as usize][usize::from(is_copy)];
                    if *number == NONE {
                        *number = order.len() as u32;
                        order.push((target, is_copy));
                    }
                    rows.push(Label::INTERNAL, *number);
                    originals.push(step as u32);
                }
            }
            rows.end_row()?;
        }
        Ok((Graph::new(Labels::default(), 0, rows), originals))
    }

    /// Runs that together take each transition that can be reached with or without races.
    pub fn tours(&self, has_races: bool, budget: &Budget) -> Result<Vec<Vec<u32>>, Limit> {
        let (graph, originals) = self.part(|kind| has_races || kind != Kind::Race)?;
        let most = (budget.max_memory / BYTES_PER_STEP).min(NONE.into());
        let tour = Tour::shortest(&graph, Objective::default(), most, budget);
        let tour = tour.map_err(|stop| match stop {
            karri_tour::Stop::Limit(limit) => limit,
            karri_tour::Stop::TooLong(_) => Limit::Memory,
        })?;
        let (mut runs, mut run) = (Vec::new(), Vec::new());
        for step in tour.moves().chain([Move::Reset]) {
            match step {
                Move::Step(step) => run.push(originals[step as usize]),
                Move::Reset => {
                    self.add_tail(&mut run);
                    runs.push(std::mem::take(&mut run));
                }
            }
        }
        Ok(runs)
    }

    fn add_tail(&self, run: &mut Vec<u32>) {
        for _ in 0..TAIL {
            let state = run.last().map_or(0, |&step| self.rows.targets[step as usize]);
            let moves_on =
                |&it: &usize| self.kinds[it] != Kind::Race && self.rows.targets[it] != state;
            run.extend(self.rows.row(state).find(moves_on).map(|step| step as u32));
        }
    }
}
