//! How often a shortest tour takes each transition.
//!
//! The network is the graph and one more node, the *end*. Any state leads there for free, and a
//! reset leads from there to the initial state. An open tour is a path from that state to the end.

use karri_lts::{Budget, Graph, Limit, array};

use crate::flow::Network;
use crate::overlap::Stretches;
use crate::walk::{Exit, Leg, Move, Route};
use crate::{Identity, UniqueSequences, rural};

/// What makes a tour the shortest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Objective {
    /// It returns to the initial state, if need be by a last reset.
    pub closed: bool,
    /// How many steps a reset is worth. Without it, the fewest resets come first.
    pub reset_cost: Option<u64>,
}

/// Why there is no tour.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Stop {
    Limit(Limit),
    /// It has more steps than were allowed: at least so many.
    TooLong(u64),
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Stop::Limit(limit)
    }
}

/// Sequences from the initial state. It takes memory for the graph, not for its own length.
pub struct Tour {
    route: Route,
    stretches: Stretches,
    pub steps: u64,
    pub sequences: u64,
    /// With the one that ends a closed tour.
    pub resets: u64,
}

/// What a tour must take, and what it adds to get from each of those to the next.
pub(crate) struct Plan<'a> {
    pub graph: &'a Graph,
    pub stretches: &'a Stretches,
    /// Per transition, how often it is taken outside the stretches.
    pub repeats: Vec<u64>,
    /// Per state, how many sequences end there.
    pub endings: Vec<u64>,
}

impl Tour {
    /// A shortest tour that takes every transition.
    pub fn shortest(
        graph: &Graph,
        objective: Objective,
        max_steps: u64,
        budget: &Budget,
    ) -> Result<Tour, Stop> {
        let stretches = Stretches::default();
        let once = array::collect(std::iter::repeat_n(1, graph.transitions()))?;
        let plan = Plan::balanced(graph, &stretches, once, objective, budget)?;
        Ok(Tour::new(plan.finish(max_steps)?, stretches, objective))
    }

    /// A short tour in which every transition is followed, once, by a unique sequence of its
    /// target, if that has one.
    pub fn checking(
        graph: &Graph,
        unique: &UniqueSequences,
        objective: Objective,
        max_steps: u64,
        budget: &Budget,
    ) -> Result<Tour, Stop> {
        // Shortest sequences are kept where all are known: a fault has less room to hide in them.
        let is_inexact = unique.identities().iter().any(|it| matches!(it, Identity::Found(_)));
        let plain = is_inexact.then(|| Tour::shortest(graph, objective, max_steps, budget));
        let stretches =
            Stretches::overlapped(graph, unique, plain.transpose()?, max_steps, budget)?;
        let none = array::zeroed(graph.transitions())?;
        let mut plan = Plan::balanced(graph, &stretches, none, objective, budget)?;
        if let Some(links) = rural::links(&plan)? {
            plan = Plan::balanced(graph, &stretches, links, objective, budget)?;
        }
        Ok(Tour::new(plan.finish(max_steps)?, stretches, objective))
    }

    fn new(totals: Totals, stretches: Stretches, objective: Objective) -> Tour {
        let Totals { route, steps, endings } = totals;
        let resets = if objective.closed { endings } else { endings - 1 };
        Tour { route, stretches, steps, sequences: endings.max(1), resets }
    }

    /// Its steps, with a reset between sequences.
    pub fn moves(&self) -> impl Iterator<Item = Move> {
        self.route.walk(&self.stretches)
    }
}

struct Totals {
    route: Route,
    steps: u64,
    endings: u64,
}

impl<'a> Plan<'a> {
    /// Adds the least to the stretches and the `repeats` so that each state is left as often as
    /// it is entered.
    fn balanced(
        graph: &'a Graph,
        stretches: &'a Stretches,
        mut repeats: Vec<u64>,
        objective: Objective,
        budget: &Budget,
    ) -> Result<Self, Limit> {
        let (initial, end) = (graph.initial_state(), graph.states() as u32);
        let mut excess = array::zeroed::<i64>(graph.states() + 1)?;
        let mut count = |from: u32, to: u32, times: u64| {
            excess[from as usize] -= times as i64;
            excess[to as usize] += times as i64;
        };
        let steps = graph.rows().iter();
        steps.zip(&repeats).for_each(|((from, _, to), &times)| count(from, to, times));
        stretches.ends().for_each(|(from, to)| count(from, to, 1));
        count(end, initial, u64::from(!objective.closed));

        let reset_cost = objective.reset_cost.unwrap_or(u64::MAX);
        let mut network = Network::new(graph.rows(), initial, reset_cost, &excess, budget)?;
        network.solve(budget)?;
        let mut flows = network.flows();
        repeats.iter_mut().zip(&mut flows).for_each(|(times, more)| *times += more);
        let mut endings: Vec<_> = flows.collect();
        // Free resets may have come with sequences of no step.
        let resets = endings.pop().expect("the reset is an arc");
        endings[initial as usize] -= resets.min(endings[initial as usize]);
        Ok(Plan { graph, stretches, repeats, endings })
    }

    fn finish(self, max_steps: u64) -> Result<Totals, Stop> {
        let steps = self.repeats.iter().sum::<u64>() + self.stretches.steps();
        if steps > max_steps {
            return Err(Stop::TooLong(steps));
        }
        let (initial, end) = (self.graph.initial_state(), self.graph.states() as u32);
        let endings: u64 = self.endings.iter().sum();
        let exit = |leg, target, times| Exit { leg, target, times };
        let repeated = (self.graph.rows().iter().zip(0..).zip(&self.repeats))
            .map(|(((from, _, to), step), &times)| (from, exit(Leg::Step(step), to, times)));
        let stretched = (self.stretches.ends().zip(0..))
            .map(|((from, to), stretch)| (from, exit(Leg::Stretch(stretch), to, 1)));
        let ended = (0..).zip(&self.endings).map(|(from, &n)| (from, exit(Leg::End, end, n)));
        let reset = (end, exit(Leg::Reset, initial, endings.saturating_sub(1)));
        let exits = stretched.chain(repeated).chain(ended).chain([reset]);
        let last = if endings > 0 { end } else { initial };
        let exits = exits.filter(|(_, exit)| exit.times > 0);
        Ok(Totals { route: Route::new(end as usize + 1, exits, initial, last)?, steps, endings })
    }
}
