//! An Euler path, streamed.
//!
//! If each node's last exit lies in a tree that leads to the path's end, a walk that takes the
//! exits in order uses them all (van Aardenne-Ehrenfest and de Bruijn). So no stack is needed.

use std::ops::Range;

use karri_lts::{Limit, Lists, array};

use crate::overlap::Stretches;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Move {
    /// The transition of this index.
    Step(u32),
    Reset,
}

#[derive(Clone, Copy)]
pub enum Leg {
    Step(u32),
    Stretch(u32),
    End,
    Reset,
}

#[derive(Clone, Copy)]
pub struct Exit {
    pub leg: Leg,
    pub target: u32,
    pub times: u64,
}

impl Exit {
    const SPENT: Exit = Exit { leg: Leg::End, target: 0, times: 0 };
}

/// What a walk has left of a node's exits.
#[repr(align(32))]
struct Cursor {
    exit: Exit,
    rest: Range<u32>,
}

impl Cursor {
    #[inline]
    fn advance(&mut self, exits: &[Exit]) {
        self.exit = self.rest.next().map_or(Exit::SPENT, |index| exits[index as usize]);
    }
}

pub struct Route {
    starts: Vec<u32>,
    exits: Vec<Exit>,
    first: u32,
}

impl Route {
    /// The exits, each with its source, must have an Euler path from `first` to `last`.
    pub fn new(
        nodes: usize,
        all: impl Iterator<Item = (u32, Exit)> + Clone,
        first: u32,
        last: u32,
    ) -> Result<Self, Limit> {
        let mut groups = array::Groups::count(nodes, all.clone().map(|(source, _)| source))?;
        let mut exits = array::collect(std::iter::repeat_n(Exit::SPENT, groups.total()))?;
        all.clone().for_each(|(source, exit)| exits[groups.place(source)] = exit);
        let starts = groups.into_starts();

        let sources = Lists::new(nodes, all.map(|(source, exit)| (exit.target, source)))?;
        let (mut queue, mut next) = (vec![last], 0);
        let mut is_in_tree = array::zeroed::<bool>(nodes)?;
        is_in_tree[last as usize] = true;
        while let Some(&node) = queue.get(next) {
            next += 1;
            for &source in sources.get(node) {
                if !std::mem::replace(&mut is_in_tree[source as usize], true) {
                    let row =
                        starts[source as usize] as usize..starts[source as usize + 1] as usize;
                    let row = &mut exits[row];
                    let inward = row.iter().rposition(|exit| exit.target == node);
                    row[inward.expect("it is a source of the node")..].rotate_left(1);
                    queue.push(source);
                }
            }
        }
        Ok(Route { starts, exits, first })
    }

    pub fn walk(&self, stretches: &Stretches) -> impl Iterator<Item = Move> {
        // A step waits for one place in memory only: the next exit is fetched a visit ahead.
        let cursor = |row: &[u32]| Cursor { exit: Exit::SPENT, rest: row[0]..row[1] };
        let mut cursors: Vec<_> = self.starts.windows(2).map(cursor).collect();
        cursors.iter_mut().for_each(|cursor| cursor.advance(&self.exits));
        let (mut node, mut stretch) = (self.first as usize, [].iter());
        std::iter::from_fn(move || {
            loop {
                if let Some(&step) = stretch.next() {
                    return Some(Move::Step(step));
                }
                let (exit, cursor) = (cursors[node].exit, &mut cursors[node]);
                match exit.times {
                    0 => return None,
                    1 => cursor.advance(&self.exits),
                    _ => cursor.exit.times -= 1,
                }
                node = exit.target as usize;
                match exit.leg {
                    Leg::Step(step) => return Some(Move::Step(step)),
                    Leg::Stretch(number) => stretch = stretches.get(number).iter(),
                    Leg::End => {}
                    Leg::Reset => return Some(Move::Reset),
                }
            }
        })
    }
}
