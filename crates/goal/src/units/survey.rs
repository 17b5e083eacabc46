//! All local states of all units, and the steps between them.

use std::collections::BTreeSet;

use cranelift_entity::SecondaryMap;
use foldhash::HashSet;
use foldhash::fast::FixedState;
use indexmap::{IndexMap, IndexSet};
use karri_data::{Value, VariableId, deep};
use karri_lts::{Budget, Limit};
use karri_network::{Graph, NodeId, Step, UnitId};

use super::meetings::{Meetings, Pattern, Slot, is_part};
use super::runs::{Known, Runner, assign};

/// The work that a survey may take, about one for each step that it keeps. Every distance takes
/// time in proportion to it.
const MAX_WORK: usize = 30_000;
const WORK_PER_MOVE: usize = 16;
/// A variable with so many values is taken for the cause of too much work, wherever it is.
const MANY_VALUES: usize = 64;

/// Which values are followed.
#[derive(Clone)]
pub struct Precision {
    /// How many different values each variable may be known to have.
    values: SecondaryMap<VariableId, usize>,
    /// The rendezvous whose values are not known.
    blurred: BTreeSet<usize>,
    has_values: bool,
}

impl Precision {
    pub fn full() -> Self {
        let values = SecondaryMap::with_default(usize::MAX);
        Precision { values, blurred: BTreeSet::new(), has_values: true }
    }

    /// The survey is then about as large as the network, and always completes.
    pub fn none() -> Self {
        Precision { has_values: false, ..Self::full() }
    }
}

/// One unit's part in a rendezvous, between local states.
pub struct Firing {
    pub side: usize,
    pub source: usize,
    /// Those that it may lead to, with those of the units that they start.
    pub targets: Vec<usize>,
}

/// A way from a local state to an action or a boundary.
#[derive(Clone)]
struct Offer {
    side: usize,
    source: usize,
    end: NodeId,
    known: Known,
    pattern: Pattern,
}

pub struct Survey<'a> {
    pub locals: IndexSet<(NodeId, Known), FixedState>,
    pub meetings: Meetings,
    /// By rendezvous, the values with which it may happen.
    pub events: Vec<IndexMap<Pattern, Vec<Firing>, FixedState>>,
    offers: Vec<Vec<Offer>>,
    runner: Runner<'a>,
    precision: Precision,
    /// The values that each variable has in local states.
    values: SecondaryMap<VariableId, HashSet<Value>>,
    /// The offers and firings of each unit, and of all.
    load: SecondaryMap<UnitId, usize>,
    whole_load: usize,
    most_work: usize,
}

impl<'a> Survey<'a> {
    pub fn new(mut runner: Runner<'a>, precision: Precision) -> Self {
        let network = runner.network;
        runner.has_values = precision.has_values;
        let most_work = MAX_WORK + WORK_PER_MOVE * network.moves.len();
        Survey {
            locals: IndexSet::default(),
            meetings: Meetings::new(network),
            events: network.rendezvous.iter().map(|_| IndexMap::default()).collect(),
            offers: vec![Vec::new(); network.rendezvous.len()],
            values: SecondaryMap::new(),
            load: SecondaryMap::new(),
            whole_load: 0,
            most_work: if precision.has_values { most_work } else { usize::MAX },
            runner,
            precision,
        }
    }

    fn has_room(&self) -> bool {
        let Meetings { made, compared, .. } = self.meetings;
        self.whole_load + made + compared / 512 + self.runner.steps / 16 <= self.most_work
    }

    /// Finds everything, and tells whether it had room for that.
    pub fn complete(&mut self, budget: &Budget) -> Result<bool, Limit> {
        let network = self.runner.network;
        let graph = &network.graph;
        self.enter(graph.units[Graph::ROOT].entry, Known::new(), &mut Vec::new());
        let mut source = 0;
        while let Some((place, known)) = self.locals.get_index(source).cloned() {
            // A place is left before it can count as a boundary.
            let starts = match graph.action(place) {
                Some(_) => vec![(place, known)],
                None => self.runner.step(place, known),
            };
            for (end, known) in self.runner.run(starts, |it| network.places.ends_search(graph, it))
            {
                budget.poll()?;
                if let Some((rendezvous, side)) = self.meetings.of_move(place, end) {
                    let pattern = self.pattern(rendezvous, end, &known);
                    self.offer(rendezvous, Offer { side, source, end, known, pattern });
                }
            }
            if !self.has_room() {
                return Ok(false);
            }
            source += 1;
        }
        Ok(self.has_room())
    }

    /// Runs on from a node to the places where its unit waits, and lists those local states.
    fn enter(&mut self, node: NodeId, known: Known, entered: &mut Vec<usize>) {
        let network = self.runner.network;
        let graph = &network.graph;
        let places = self.runner.run(vec![(node, known)], |it| network.places.index(it).is_some());
        for (place, mut known) in places.into_iter().filter(|it| *graph.step(it.0) != Step::Stop) {
            // Nested composites could multiply the work.
            if !self.has_room() {
                return;
            }
            for &child in graph.children(place) {
                deep(|| self.enter(graph.units[child].entry, known.clone(), entered));
            }
            let stored = network.liveness.stored(graph, place);
            known.retain(|(variable, value)| {
                let values = &mut self.values[*variable];
                if stored.contains(variable) && values.len() < self.precision.values[*variable] {
                    values.insert(value.clone());
                }
                stored.contains(variable) && values.contains(value)
            });
            entered.push(self.locals.insert_full((place, known)).0);
        }
    }

    fn pattern(&mut self, rendezvous: usize, end: NodeId, known: &Known) -> Pattern {
        let offers = self.runner.network.graph.action(end).into_iter().flat_map(|it| &it.offers);
        let slot = |offer: &karri_network::Offer| match &offer.send {
            _ if self.precision.blurred.contains(&rendezvous) => Slot::Unknown,
            Some(term) => self.runner.value(term, known).into(),
            None => Slot::Open,
        };
        offers.map(slot).collect()
    }

    fn offer(&mut self, rendezvous: usize, offer: Offer) {
        self.charge(offer.end, 1);
        // Taken out, as firing needs the rest.
        let mut events = std::mem::take(&mut self.events[rendezvous]);
        let mut offers = std::mem::take(&mut self.offers[rendezvous]);
        self.meetings.compared += events.len();
        events.iter_mut().for_each(|(values, firings)| firings.extend(self.fire(&offer, values)));
        let agreed = self.meetings.offer(offer.side, offer.pattern.clone(), self.most_work);
        offers.push(offer);
        let sorts = &self.runner.network.rendezvous[rendezvous].sorts;
        for pattern in agreed {
            let open = pattern.iter().zip(sorts).filter(|(slot, _)| **slot == Slot::Open);
            for tuple in self.runner.tuples(open.map(|(_, &sort)| sort)) {
                let mut values = pattern.clone();
                let holes = values.iter_mut().filter(|slot| **slot == Slot::Open);
                holes.zip(tuple).for_each(|(hole, value)| *hole = value.into());
                if self.has_room() {
                    events.entry(values).or_insert_with_key(|values| {
                        self.meetings.compared += offers.len();
                        offers.iter().filter_map(|offer| self.fire(offer, values)).collect()
                    });
                }
            }
        }
        (self.events[rendezvous], self.offers[rendezvous]) = (events, offers);
    }

    fn fire(&mut self, offer: &Offer, values: &Pattern) -> Option<Firing> {
        if !is_part(&offer.pattern, values) || !self.has_room() {
            return None;
        }
        self.charge(offer.end, 1);
        let (mut next, mut known) = (offer.end, offer.known.clone());
        if let Some(action) = self.runner.network.graph.action(offer.end) {
            for (own, slot) in action.offers.iter().zip(values) {
                own.bind.iter().for_each(|&it| assign(&mut known, it, slot.value().cloned()));
            }
            if action.predicate.iter().any(|it| self.runner.holds(it, &known) == Some(false)) {
                return None;
            }
            next = action.next;
        }
        let mut targets = Vec::new();
        self.enter(next, known, &mut targets);
        self.charge(offer.end, targets.len() / 4);
        Some(Firing { side: offer.side, source: offer.source, targets })
    }

    fn charge(&mut self, node: NodeId, load: usize) {
        self.load[self.runner.network.graph.nodes[node].unit] += load;
        self.whole_load += load;
    }

    /// Gives up what seems to have taken the room, if there is anything.
    pub fn coarser(self) -> Option<Precision> {
        let Survey { mut precision, values, load, events, runner, .. } = self;
        let graph = &runner.network.graph;
        let most = values.values().map(HashSet::len).max().unwrap_or(0);
        let heaviest = load.values().max().copied().unwrap_or(0);
        let is_suspect = |variable: VariableId| {
            most >= MANY_VALUES || 2 * load[graph.variables[variable].unit] > heaviest
        };
        let suspects = || values.iter().filter(|(it, values)| is_suspect(*it) && values.len() > 1);
        if let Some(most) = suspects().map(|(_, values)| values.len()).max() {
            for (variable, values) in suspects().filter(|(_, values)| 2 * values.len() > most) {
                // The first values of a counter still tell which way it must go.
                let sort = graph.variables[variable].sort;
                let is_number = graph.signature.numeral(sort).is_some()
                    || graph.signature.scalar(sort).is_some();
                let keeps_some = is_number && values.len() >= 4 * MANY_VALUES;
                precision.values[variable] = if keeps_some { values.len() / 8 } else { 0 };
            }
            return Some(precision);
        }
        let most = events.iter().map(IndexMap::len).max().filter(|&most| most > 1)?;
        precision.blurred.extend((0..events.len()).filter(|&at| 2 * events[at].len() > most));
        Some(precision)
    }
}
