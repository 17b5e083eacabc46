//! The units that are shown. The compiler's parallels are binary, and `A || B || C` is one box.

use std::collections::{HashMap, HashSet};

use karri_network::{Graph, NodeId, Step, UnitId};

use crate::Unit;

/// Gives them with the index of each of the compiler's units, which is its parent's if it has no box.
/// `places` are those of the net, and `reset` the units that a transition empties.
pub(crate) fn shown(
    graph: &Graph,
    places: &[NodeId],
    reset: &HashSet<UnitId>,
) -> (Vec<Unit>, HashMap<UnitId, usize>) {
    let parent = |unit: UnitId| graph.units[unit].parent.map(|node| graph.nodes[node].unit);
    let placed: HashSet<_> = places.iter().map(|&place| graph.nodes[place].unit).collect();
    let mut used = HashSet::from([Graph::ROOT]);
    for &unit in &placed {
        std::iter::successors(Some(unit), |&it| parent(it)).all(|it| used.insert(it));
    }
    let (mut units, mut indices) = (Vec::<Unit>::new(), HashMap::new());
    let mut sequential = Vec::new();
    for unit in graph.units.keys() {
        let outer = parent(unit).and_then(|it| indices.get(&it).copied());
        let name = name(graph, unit);
        let is_idle = |outer: usize| {
            !used.contains(&unit)
                || !placed.contains(&unit) && !reset.contains(&unit) && units[outer].name == name
        };
        if let Some(outer) = outer.filter(|&it| is_idle(it)) {
            indices.insert(unit, outer);
            continue;
        }
        indices.insert(unit, units.len());
        sequential.extend(placed.contains(&unit).then_some(units.len()));
        units.push(Unit { name: name.into(), parent: outer, initially: Vec::new() });
    }
    number(&mut units, &sequential);
    (units, indices)
}

/// The process in which it first waits.
fn name(graph: &Graph, unit: UnitId) -> &str {
    let (mut node, mut seen) = (graph.units[unit].entry, HashSet::new());
    while let Step::Assign { next, .. } = graph.step(node)
        && *graph.step(*next) != Step::Stop
        && seen.insert(node)
    {
        node = *next;
    }
    &graph.process_names[graph.nodes[node].process]
}

/// As in a replay, the innermost processes count from the left. The boxes around them come last.
fn number(units: &mut [Unit], sequential: &[usize]) {
    let outer: HashSet<_> = units.iter().flat_map(|unit| unit.parent).collect();
    let mut order: Vec<_> = (0..units.len()).collect();
    order.sort_by_key(|it| outer.contains(it) || !sequential.contains(it));
    let mut counts = HashMap::<String, usize>::new();
    units.iter().for_each(|unit| *counts.entry(unit.name.clone()).or_default() += 1);
    for (number, index) in (1..).zip(order).filter(|it| it.1 != 0) {
        if counts[&units[index].name] > 1 {
            units[index].name += &format!("#{number}");
        }
    }
}
