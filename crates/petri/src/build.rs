//! From the compiler's network to the net.

use std::collections::{HashMap, HashSet, VecDeque};

use karri_network::{Graph, Network, NodeId, Port, Step, UnitId};

use crate::meetings::meetings;
use crate::moves::{End, Entered, Finder, Move};
use crate::{Kind, MOST_TRANSITIONS, Net, Part, Place, TooLarge, Transition, units};

/// The moves of a transition.
struct Joint<'a> {
    port: Port,
    moves: Vec<&'a Move>,
}

impl Net {
    /// A transition is left out if one of its places can never be marked, whatever the data.
    pub fn of(network: &Network) -> Result<Net, TooLarge> {
        let (graph, finder) = (&network.graph, Finder::new(network));
        let start = finder.enter(graph.units[Graph::ROOT].entry);
        let moves = finder.all(&start)?;
        let (places, joints) = reachable(&start, joints(network, &moves)?);
        if joints.len() > MOST_TRANSITIONS {
            return Err(TooLarge);
        }
        let reset = joints.iter().flat_map(|it| &it.moves).flat_map(|it| it.resets).collect();
        let (mut units, unit_of) = units::shown(graph, &places, &reset);
        for (unit, text) in &start.assignments {
            units[unit_of[unit]].initially.push(text.clone());
        }
        let place_of: HashMap<_, _> = places.iter().copied().zip(0..).collect();
        let place = |(index, &node): (usize, &NodeId)| Place {
            unit: unit_of[&graph.nodes[node].unit],
            is_marked: index < start.places.len(),
            is_stop: *graph.step(node) == Step::Stop,
            process: graph.process_names[graph.nodes[node].process].clone(),
            span: graph.nodes[node].span,
        };
        let places = places.iter().enumerate().map(place).collect();
        let transitions = joints.iter().map(|it| transition(graph, it, &place_of, &unit_of));
        Ok(Net { units, places, transitions: transitions.collect() })
    }
}

fn joints<'a>(network: &Network, moves: &'a [Move]) -> Result<Vec<Joint<'a>>, TooLarge> {
    let (mut joints, mut by_end) = (Vec::new(), HashMap::<End, Vec<&Move>>::new());
    for it in moves {
        match it.action {
            Some(end) => by_end.entry(end).or_default().push(it),
            None => joints.push(Joint { port: Port::Silent, moves: vec![it] }),
        }
    }
    let mut seen = HashSet::new();
    for rendezvous in &network.rendezvous {
        // An action that needs no partner is a rendezvous for each place that leads to it.
        let all = meetings(network, &rendezvous.partners)?;
        for ends in all.into_iter().filter(|it| seen.insert(it.clone())) {
            let ways: Vec<_> =
                ends.iter().map(|it| by_end.get(it).map_or(&[][..], |it| it)).collect();
            let count = ways.iter().fold(1usize, |count, it| count.saturating_mul(it.len()));
            if joints.len().saturating_add(count) > 4 * MOST_TRANSITIONS {
                return Err(TooLarge);
            }
            joints.extend((0..count).map(|mut rest| {
                let pick = |ways: &&[&'a Move]| {
                    let index = rest % ways.len();
                    rest /= ways.len();
                    ways[index]
                };
                Joint { port: rendezvous.port, moves: ways.iter().map(pick).collect() }
            }));
        }
    }
    Ok(joints)
}

/// The places and the transitions in the order in which tokens can first reach them.
fn reachable<'a>(start: &Entered, joints: Vec<Joint<'a>>) -> (Vec<NodeId>, Vec<Joint<'a>>) {
    let (mut waiting, mut missing) = (HashMap::<NodeId, Vec<usize>>::new(), vec![0; joints.len()]);
    for (index, joint) in joints.iter().enumerate() {
        for input in joint.moves.iter().flat_map(|it| it.input) {
            waiting.entry(input).or_default().push(index);
            missing[index] += 1;
        }
    }
    let mut joints: Vec<_> = joints.into_iter().map(Some).collect();
    let (mut places, mut kept, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
    let mut pending: VecDeque<_> = start.places.iter().copied().collect();
    while let Some(place) = pending.pop_front() {
        if !seen.insert(place) {
            continue;
        }
        places.push(place);
        for &index in waiting.get(&place).into_iter().flatten() {
            missing[index] -= 1;
            if let Some(joint) = joints[index].take_if(|_| missing[index] == 0) {
                pending.extend(joint.moves.iter().flat_map(|it| &it.entered.places));
                kept.push(joint);
            }
        }
    }
    (places, kept)
}

fn transition(
    graph: &Graph,
    Joint { port, moves }: &Joint,
    place_of: &HashMap<NodeId, usize>,
    unit_of: &HashMap<UnitId, usize>,
) -> Transition {
    let (kind, gate) = match *port {
        Port::Gate(gate) => (Kind::Visible, &*graph.gates[gate].name),
        Port::Exit => (Kind::Visible, "exit"),
        Port::Hidden(gate) => (Kind::Hidden, &*graph.gates[gate].name),
        Port::Enable => (Kind::Hidden, "exit"),
        Port::Internal => (Kind::Hidden, "i"),
        Port::Silent => (Kind::Epsilon, "ε"),
    };
    let mut parts = Vec::new();
    for Move { unit, before, offers, entered, .. } in moves {
        let (before, offers) = (before.clone(), offers.clone());
        parts.push(Part { unit: unit_of[unit], before, offers, after: Vec::new() });
        // The units that it starts have assignments of their own.
        for (unit, text) in &entered.assignments {
            let unit = unit_of[unit];
            if parts.last().is_some_and(|last| last.unit != unit) {
                parts.push(Part { unit, ..Part::default() });
            }
            parts.last_mut().into_iter().for_each(|last| last.after.push(text.clone()));
        }
    }
    Transition {
        kind,
        gate: gate.into(),
        inputs: moves.iter().flat_map(|it| it.input).map(|it| place_of[&it]).collect(),
        outputs: moves.iter().flat_map(|it| &it.entered.places).map(|it| place_of[it]).collect(),
        resets: moves.iter().flat_map(|it| it.resets).map(|it| unit_of[&it]).collect(),
        parts,
    }
}
