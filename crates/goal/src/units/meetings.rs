//! The values on which the partners of each rendezvous can agree, as their offers come in.
//!
//! A tree of partners becomes *sides* that meet in pairs. Each side keeps the patterns that it can
//! offer, so a new one is only matched against those of the other side.

use foldhash::HashMap;
use foldhash::fast::FixedState;
use indexmap::IndexSet;
use karri_data::Value;
use karri_network::{Network, NodeId, Partners};

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Slot {
    /// Nobody sends a value.
    Open,
    /// Nobody sends a value that is known.
    Unknown,
    Known(Value),
}

pub type Pattern = Vec<Slot>;

impl Slot {
    pub fn value(&self) -> Option<&Value> {
        if let Slot::Known(value) = self { Some(value) } else { None }
    }

    fn meet<'a>(&'a self, other: &'a Slot) -> Option<&'a Slot> {
        match (self, other) {
            (Slot::Known(ours), Slot::Known(theirs)) => (ours == theirs).then_some(self),
            (Slot::Known(_), _) | (_, Slot::Open) => Some(self),
            _ => Some(other),
        }
    }
}

impl From<Option<Value>> for Slot {
    fn from(value: Option<Value>) -> Self {
        value.map_or(Slot::Unknown, Slot::Known)
    }
}

/// Whether an offer can be part of a rendezvous with these values.
pub fn is_part(offer: &Pattern, values: &Pattern) -> bool {
    offer.iter().zip(values).all(|(own, agreed)| own.value().is_none() || own == agreed)
}

#[derive(Default)]
struct Side {
    patterns: IndexSet<Pattern, FixedState>,
    /// The side that it meets, and the one that they are together.
    partner: Option<(usize, usize)>,
}

/// The first sides are the whole rendezvous, in their order.
pub struct Meetings {
    sides: Vec<Side>,
    /// The rendezvous and side of each move, by its place and end.
    moves: HashMap<(NodeId, NodeId), (usize, usize)>,
    /// How many patterns were made, and how many pairs were compared.
    pub made: usize,
    pub compared: usize,
}

impl Meetings {
    pub fn new(network: &Network) -> Self {
        let mut sides: Vec<_> = network.rendezvous.iter().map(|_| Side::default()).collect();
        let mut moves = HashMap::default();
        for (index, rendezvous) in network.rendezvous.iter().enumerate() {
            let mut pending = vec![(std::slice::from_ref(&rendezvous.partners), index)];
            while let Some((all, side)) = pending.pop() {
                match all {
                    [Partners::Move(id)] => {
                        let own = &network.moves[*id];
                        moves.insert((own.place, own.end), (index, side));
                    }
                    [Partners::Any(ways)] => pending.extend(ways.chunks(1).map(|way| (way, side))),
                    [Partners::All(parts)] => pending.push((parts, side)),
                    _ => {
                        let (first, halves) = (sides.len(), all.split_at(all.len() / 2));
                        let half = |other| Side { partner: Some((other, side)), ..Side::default() };
                        sides.extend([half(first + 1), half(first)]);
                        pending.extend([(halves.0, first), (halves.1, first + 1)]);
                    }
                }
            }
        }
        Meetings { sides, moves, made: 0, compared: 0 }
    }

    /// The rendezvous and side of a move, if it has partners.
    pub fn of_move(&self, place: NodeId, end: NodeId) -> Option<(usize, usize)> {
        self.moves.get(&(place, end)).copied()
    }

    pub fn partner(&self, side: usize) -> Option<(usize, usize)> {
        self.sides[side].partner
    }

    /// Adds an offer, and gives the new patterns on which all partners agree. It stops early once
    /// `most` patterns have been made in all.
    pub fn offer(&mut self, side: usize, pattern: Pattern, most: usize) -> Vec<Pattern> {
        let (mut pending, mut agreed) = (vec![(side, pattern)], Vec::new());
        while let Some((side, pattern)) = pending.pop().filter(|_| self.made <= most) {
            if !self.sides[side].patterns.insert(pattern.clone()) {
                continue;
            }
            self.made += 1;
            let Some((other, joint)) = self.partner(side) else {
                agreed.push(pattern);
                continue;
            };
            self.compared += self.sides[other].patterns.len();
            for theirs in &self.sides[other].patterns {
                let met = || pattern.iter().zip(theirs).map(|(own, their)| own.meet(their));
                if met().all(|slot| slot.is_some()) {
                    pending.push((joint, met().flatten().cloned().collect()));
                }
            }
        }
        agreed
    }
}
