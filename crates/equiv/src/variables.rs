//! The variables of a [`Game`](crate::game::Game), numbered as they are met.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;
use karri_bes::MAX_VARIABLES;
use karri_lts::Limit;

use crate::NONE;
use crate::rules::{Challenge, Position};

/// A variable. Those with a challenge also have the defender's node, and say where it has no answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    Constant(Option<bool>),
    Turn(Position),
    /// Neither here, nor after internal steps.
    Search(Challenge, u32),
    /// Not here: this node no longer matches the challenger's, or its steps fail.
    Branch(Challenge, u32),
    /// Not by one step from here.
    Direct(Challenge, u32),
    /// The step is taken; not by stopping here, nor after internal steps.
    Trailing(Challenge, u32),
}

pub const WON: u32 = 0;
pub const LOST: u32 = 1;
pub const UNKNOWN: u32 = 2;

pub struct Variables {
    keys: Vec<Key>,
    /// Per node, the first turn that it leads. It is often the only one, and needs no hashing.
    first_turns: Vec<u32>,
    others: HashTable<u32>,
}

impl Variables {
    pub fn new() -> Self {
        let keys = [Some(true), Some(false), None].map(Key::Constant).into();
        Variables { keys, first_turns: Vec::new(), others: HashTable::new() }
    }

    pub fn key(&self, variable: u32) -> Key {
        self.keys[variable as usize]
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.keys[..]) + 4 * self.first_turns.len() + 8 * self.others.capacity()
    }

    pub fn find(&self, key: Key) -> Option<u32> {
        let is_same = |variable: &u32| self.key(*variable) == key;
        if let Some(node) = leader(key) {
            let first = self.first_turns.get(node).filter(|&&first| first != NONE)?;
            if is_same(first) {
                return Some(*first);
            }
        }
        self.others.find(hash(key), is_same).copied()
    }

    pub fn number(&mut self, key: Key) -> Result<u32, Limit> {
        if let Some(known) = self.find(key) {
            return Ok(known);
        }
        if self.keys.len() == MAX_VARIABLES {
            return Err(Limit::Memory);
        }
        let variable = self.keys.len() as u32;
        self.keys.push(key);
        if let Some(node) = leader(key) {
            self.first_turns.resize(self.first_turns.len().max(node + 1), NONE);
            if self.first_turns[node] == NONE {
                self.first_turns[node] = variable;
                return Ok(variable);
            }
        }
        self.others.insert_unique(hash(key), variable, |&it| hash(self.keys[it as usize]));
        Ok(variable)
    }
}

/// The node that a turn is filed under: the challenger's, or else the first.
fn leader(key: Key) -> Option<usize> {
    let Key::Turn(Position { nodes, challenger }) = key else { return None };
    Some(nodes[challenger.map_or(0, |side| side.index())] as usize)
}

fn hash(key: Key) -> u64 {
    FixedState::default().hash_one(key)
}
