//! Who can meet whom: for each gate and list of sorts, a tree of partners.
//!
//! The trees are linear in the size of the network, however many combinations they stand for.

use std::collections::BTreeSet;

use indexmap::IndexMap;
use karri_data::{SortId, deep};
use karri_process::Synchronised;

use crate::{Composite, Graph, MoveId, Network, Port, Step, UnitId};

#[derive(Debug)]
pub struct Rendezvous {
    /// As the root sees it, or as the unit that hides it does.
    pub port: Port,
    pub sorts: Vec<SortId>,
    pub partners: Partners,
}

/// In any combination, a unit's move comes after those of its descendants.
#[derive(Clone, Debug)]
pub enum Partners {
    Move(MoveId),
    All(Vec<Partners>),
    Any(Vec<Partners>),
}

impl Partners {
    /// Every move in the tree, from left to right.
    pub fn moves(&self) -> Vec<MoveId> {
        let (mut moves, mut pending) = (Vec::new(), vec![self]);
        while let Some(tree) = pending.pop() {
            match tree {
                Partners::Move(id) => moves.push(*id),
                Partners::All(parts) | Partners::Any(parts) => pending.extend(parts.iter().rev()),
            }
        }
        moves
    }

    fn any(mut alternatives: Vec<Partners>) -> Partners {
        if alternatives.len() == 1 { alternatives.remove(0) } else { Partners::Any(alternatives) }
    }

    fn both(left: Vec<Partners>, right: Vec<Partners>) -> Partners {
        let parts = [left, right].into_iter().flat_map(|side| match Partners::any(side) {
            Partners::All(parts) => parts,
            other => vec![other],
        });
        Partners::All(parts.collect())
    }
}

/// The alternatives that a subtree of units offers to its surroundings.
type Offered = IndexMap<(Port, Vec<SortId>), Vec<Partners>>;

pub fn find(network: &Network) -> Vec<Rendezvous> {
    let mut finder = Finder { network, closed: Vec::new() };
    for ((port, sorts), alternatives) in finder.unit(Graph::ROOT) {
        finder.closed.push(Rendezvous { port, sorts, partners: Partners::any(alternatives) });
    }
    finder.closed
}

struct Finder<'a> {
    network: &'a Network,
    closed: Vec<Rendezvous>,
}

impl Finder<'_> {
    fn unit(&mut self, unit: UnitId) -> Offered {
        let Network { graph, places, moves, closures, .. } = self.network;
        let mut offered = Offered::new();
        for &place in places.of(unit) {
            let (mut exits, mut terminations) = (&[][..], Offered::new());
            if let Step::Compose(composite) = graph.step(place) {
                exits = &composite.exits;
                for ((port, sorts), alternatives) in deep(|| self.children(composite)) {
                    match port {
                        Port::Gate(gate) => {
                            let port = graph.units[unit].port(&composite.relabelling, gate);
                            self.offer(&mut offered, port, sorts, alternatives);
                        }
                        _ => _ = terminations.insert((port, sorts), alternatives),
                    }
                }
            }
            for &id in &closures[place].moves {
                let end = moves[id].end;
                let action = graph.action(end);
                let (port, sorts) =
                    action.map_or((Port::Silent, Vec::new()), |a| (a.port, a.sorts()));
                let mut own = vec![Partners::Move(id)];
                if exits.contains(&end) {
                    let Some(children) = terminations.swap_remove(&(Port::Exit, sorts.clone()))
                    else {
                        continue;
                    };
                    own = vec![Partners::both(children, own)];
                }
                self.offer(&mut offered, port, sorts, own);
            }
        }
        offered
    }

    fn offer(
        &mut self,
        offered: &mut Offered,
        port: Port,
        sorts: Vec<SortId>,
        ways: Vec<Partners>,
    ) {
        match port {
            Port::Gate(_) | Port::Exit => offered.entry((port, sorts)).or_default().extend(ways),
            _ => self.closed.push(Rendezvous { port, sorts, partners: Partners::any(ways) }),
        }
    }

    fn children(&mut self, composite: &Composite) -> Offered {
        let mut offered = self.unit(composite.children[0]);
        let Some(&second) = composite.children.get(1) else { return offered };
        let listed = match &composite.synchronised {
            Synchronised::All => None,
            Synchronised::Gates(gates) => Some(gates.iter().collect::<BTreeSet<_>>()),
        };
        let meets = |port: Port| match (port, &listed) {
            (Port::Gate(gate), Some(listed)) => listed.contains(&gate),
            _ => true,
        };
        let right = self.unit(second);
        offered.retain(|key, _| !meets(key.0) || right.contains_key(key));
        for (key, alternatives) in right {
            if !meets(key.0) {
                offered.entry(key).or_default().extend(alternatives);
            } else if let Some(left) = offered.get_mut(&key) {
                *left = vec![Partners::both(std::mem::take(left), alternatives)];
            }
        }
        offered
    }
}
