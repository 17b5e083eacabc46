//! The ε-closure: what a unit can do next from each of its places.

use std::collections::BTreeSet;

use cranelift_entity::{PrimaryMap, SecondaryMap, entity_impl};
use karri_data::VariableId;

use crate::{Graph, Liveness, NodeId, Places, Step, dataflow, liveness};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct MoveId(u32);
entity_impl!(MoveId, "move");

/// All the ε-paths from a place to one action or boundary.
///
/// They run on a private copy of the variables, and commit only if the end does. Moves are listed
/// by unit, then by place.
#[derive(Debug)]
pub struct Move {
    pub place: NodeId,
    pub end: NodeId,
    /// Whether data decide if, and how often, the end is reached.
    pub guarded: bool,
    /// The variables that a path may change and the end needs.
    pub captured: Vec<VariableId>,
    /// Whether one state may reach the end with several values of those.
    pub branches: bool,
}

/// What a unit can do from one place.
#[derive(Clone, Debug, Default)]
pub struct Closure {
    pub moves: Vec<MoveId>,
    /// Whether there are data steps on the way. Even those that lead to no move can fault.
    pub evaluates: bool,
}

/// What the paths to a node have in common.
#[derive(Clone)]
struct Paths {
    always: bool,
    several: bool,
    changed: BTreeSet<VariableId>,
}

impl Places {
    /// Whether the search ends when it arrives at this node.
    pub fn ends_search(&self, graph: &Graph, node: NodeId) -> bool {
        self.is_boundary(node) || graph.action(node).is_some()
    }
}

pub fn close(
    graph: &Graph,
    places: &Places,
    liveness: &Liveness,
) -> (PrimaryMap<MoveId, Move>, SecondaryMap<NodeId, Closure>) {
    let flow = |node: NodeId, before: &Paths| -> Vec<(NodeId, Paths)> {
        let step = graph.step(node);
        let always = before.always && !matches!(step, Step::Branch { .. } | Step::Sum { .. });
        let several = before.several || matches!(step, Step::Sum { .. });
        let changed: Vec<_> = before.changed.iter().copied().chain(step.writes()).collect();
        let arriving = |next: NodeId| {
            let live = changed.iter().filter(|&variable| liveness.before(next).contains(variable));
            (next, Paths { always, several, changed: live.copied().collect() })
        };
        step.successors().into_iter().map(arriving).collect()
    };
    let (mut moves, mut closures) = (PrimaryMap::new(), SecondaryMap::<NodeId, Closure>::new());
    for &place in graph.units.keys().flat_map(|unit| places.of(unit)) {
        let start = Paths { always: true, several: false, changed: BTreeSet::new() };
        // A place is left before it can count as a boundary.
        let seeds =
            if graph.action(place).is_some() { vec![(place, start)] } else { flow(place, &start) };
        let reached = dataflow::solve(
            seeds,
            |node, paths| {
                if places.ends_search(graph, node) { Vec::new() } else { flow(node, paths) }
            },
            |known, arriving| {
                let before = (known.always, known.several);
                (known.always, known.several) = (known.always || arriving.always, true);
                liveness::union(&mut known.changed, arriving.changed)
                    || before != (known.always, true)
            },
        );
        let passed =
            reached.keys().filter(|&&node| !places.ends_search(graph, node)).chain([&place]);
        closures[place].evaluates = passed
            .map(|&node| graph.step(node))
            .any(|step| step.is_deterministic() || matches!(step, Step::Sum { .. }));
        let mut ends: Vec<_> =
            reached.into_iter().filter(|e| places.ends_search(graph, e.0)).collect();
        ends.sort_by_key(|&(end, _)| (graph.nodes[end].span, end));
        for (end, paths) in ends {
            let guarded = !paths.always || !paths.changed.is_empty();
            let branches = paths.several && !paths.changed.is_empty();
            let captured = paths.changed.into_iter().collect();
            closures[place].moves.push(moves.push(Move {
                place,
                end,
                guarded,
                captured,
                branches,
            }));
        }
    }
    (moves, closures)
}
