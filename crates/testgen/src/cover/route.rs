//! One test of a cover: a run of the automaton, with detours for the other outputs.
//!
//! A program picks its own outputs. When it leaves the route, the test takes it up again at the
//! earliest later place that it can get to. Every event moves the place on, so a test has no loop.

use foldhash::fast::RandomState;
use indexmap::IndexSet;
use karri_lts::{Label, Lists};
use karri_testcase::{Edge, NodeId, Suite};

use crate::automaton::{Automaton, DELTA};
use crate::{NONE, Stop};

/// How many nodes a search for the way back looks at.
const LOOKOUT: usize = 48;
/// The routes may have so many nodes of detours, shared out by their lengths. Past that, a test goes
/// on wherever its route next meets the same node, or ends.
const DETOURS: usize = 30_000;
/// A route is taken up at once if that skips no more events than this.
const NEAR: u32 = 4;

pub struct Route {
    nodes: Vec<u32>,
    edges: Vec<u32>,
}

impl Route {
    pub fn new(automaton: &mut Automaton) -> Result<Self, Stop> {
        let start = automaton.initial()?;
        automaton.row(start)?;
        Ok(Route { nodes: vec![start], edges: Vec::new() })
    }

    fn end(&self) -> u32 {
        self.nodes[self.edges.len()]
    }

    pub fn ends_in_silence(&self, automaton: &Automaton) -> bool {
        self.edges.last().is_some_and(|&edge| automaton.label(edge) == DELTA)
    }

    pub fn may_speak(&self, automaton: &Automaton) -> bool {
        may_speak(automaton, self.end())
    }

    pub fn take(&mut self, label: Label, automaton: &mut Automaton) -> Result<(), Stop> {
        let edge = automaton.edge_with(self.end(), label).expect("the model has this run");
        let node = automaton.target(edge)?;
        automaton.row(node)?;
        self.edges.push(edge);
        self.nodes.push(node);
        automaton.spend(1, 16 * self.edges.len())
    }

    /// Adds the nodes of its test, and gives the first. All routes have about so many `steps`.
    pub fn write(
        &self,
        suite: &mut Suite,
        pass: NodeId,
        steps: usize,
        automaton: &mut Automaton,
    ) -> Result<NodeId, Stop> {
        let length = self.edges.len();
        let mut nodes = IndexSet::<u32, RandomState>::default();
        let numbers: Vec<_> = self.nodes.iter().map(|&it| nodes.insert_full(it).0 as u32).collect();
        let places = Lists::new(nodes.len(), numbers.into_iter().zip(0..))?;
        // Its last look at the program needs no node if it has just seen silence.
        let stops = length + usize::from(!self.ends_in_silence(automaton));
        let (first, room) = (suite.nodes() as u32, DETOURS * length / steps.max(length).max(1));
        let mut writer = Writer {
            automaton,
            nodes,
            places,
            detours: IndexSet::default(),
            first,
            stops: stops as u32,
            pass,
            room,
        };
        let mut edges = Vec::new();
        for index in 0.. {
            let (node, place, planned) = match writer.detours.get_index(index - index.min(stops)) {
                _ if index < stops => {
                    (self.nodes[index], index as u32, self.edges.get(index).copied())
                }
                Some(&(node, place, send)) => (node, place, send),
                None => break,
            };
            let send = planned.filter(|&edge| writer.automaton.is_send(node, edge));
            for edge in send.map_or(writer.automaton.receptions(node), |edge| edge..edge + 1) {
                let target = match index < stops && planned == Some(edge) {
                    true => writer.stop(place + 1),
                    false => writer.after(edge, place + 1)?,
                };
                edges.push(Edge { event: writer.automaton.event(node, edge), target });
            }
            writer.automaton.members.space.meter.hold(16 + size_of_val(&edges[..]))?;
            writer.automaton.spend(edges.len(), 0)?;
            suite.push_node(edges.drain(..));
        }
        Ok(first)
    }
}

fn may_speak(automaton: &Automaton, node: u32) -> bool {
    automaton.receptions(node).any(|edge| automaton.label(edge) != DELTA)
}

struct Writer<'w, 'a> {
    automaton: &'w mut Automaton<'a>,
    /// Those of the route, and the places of each.
    nodes: IndexSet<u32, RandomState>,
    places: Lists,
    /// Each with the earliest place that it may lead to, and its send unless it listens.
    detours: IndexSet<(u32, u32, Option<u32>), RandomState>,
    /// The suite's node for the first place. Those of the other `stops` follow, then the detours.
    first: NodeId,
    stops: u32,
    pass: NodeId,
    room: usize,
}

impl Writer<'_, '_> {
    fn stop(&self, place: u32) -> NodeId {
        if place < self.stops { self.first + place } else { self.pass }
    }

    /// Where the route is next at a node, or else its end.
    fn next_place(&self, node: u32, earliest: u32) -> u32 {
        let places =
            self.nodes.get_index_of(&node).map_or(&[][..], |it| self.places.get(it as u32));
        places.get(places.partition_point(|&it| it < earliest)).copied().unwrap_or(self.stops)
    }

    /// How the test goes on after an edge that is not on the route.
    fn after(&mut self, edge: u32, earliest: u32) -> Result<NodeId, Stop> {
        let has_room = self.room > 0 && earliest < self.stops;
        let node =
            if has_room { self.automaton.target(edge)? } else { self.automaton.known_target(edge) };
        let place = self.next_place(node, earliest);
        if !has_room || place < self.stops && place - earliest <= NEAR {
            return Ok(self.stop(place));
        }
        self.room -= 1;
        self.automaton.row(node)?;
        let send = match may_speak(self.automaton, node) {
            true => None,
            false => match self.way_back(node, earliest, place) {
                None => return Ok(self.stop(place)),
                send => send,
            },
        };
        Ok(self.first + self.stops + self.detours.insert_full((node, earliest, send)).0 as u32)
    }

    /// The send that starts the way to the earliest place, if that comes before `best`.
    fn way_back(&self, start: u32, earliest: u32, mut best: u32) -> Option<u32> {
        let (automaton, mut send) = (&*self.automaton, None);
        let (mut met, mut done) = (vec![(start, earliest, None)], 0);
        while let Some(&(node, place, first)) = met.get(done).filter(|it| it.1 < best) {
            done += 1;
            for edge in
                automaton.edges_of(node).take(LOOKOUT).filter(|&it| !automaton.races(node, it))
            {
                let (target, first) = (automaton.known_target(edge), first.unwrap_or(edge));
                let is_open =
                    met.len() < LOOKOUT && target != NONE && automaton.is_send(start, first);
                if is_open && met.iter().all(|it| it.0 != target) {
                    met.push((target, place + 1, Some(first)));
                    let next = self.next_place(target, place + 1);
                    if next < best {
                        (best, send) = (next, Some(first));
                    }
                }
            }
        }
        send
    }
}
