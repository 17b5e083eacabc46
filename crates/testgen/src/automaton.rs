//! The suspension automaton of the product, built on demand.
//!
//! A *node* is a set of members that is closed under internal steps. An edge at first leads to the
//! *kernel* of its target, the members just after its label, since closing a set is the dear part
//! and a test follows few edges. Kernels and nodes share one numbering.

mod closure;
mod rows;

use std::num::NonZeroUsize;
use std::ops::Range;

use karri_lts::{Budget, Halt, Label};
use karri_testcase::{Event, SILENCE};

use crate::members::Members;
use crate::queues::Queues;
use crate::sets::Sets;
use crate::space::Space;
use crate::{NONE, Purpose, Stop, Subject};

/// The node of all sets that accept.
pub const PASS: u32 = 0;
/// The node of all sets that refuse, that may jam, or in which the purpose has no way left to acceptance.
pub const LOST: u32 = 1;

/// The label of silence, as no edge is internal.
pub const DELTA: Label = Label::INTERNAL;

#[derive(Clone, Copy)]
struct Set {
    /// Its node, which may be itself, or [`NONE`] if that is not known yet.
    closed: u32,
    /// The least distance of a member.
    distance: u32,
    /// Its edges: the sends, then from `receptions` on the others. [`NONE`] until it is expanded.
    start: u32,
    receptions: u32,
    end: u32,
}

/// Where some work is to stop with [`Stop::Spent`].
#[derive(Clone, Copy)]
pub struct Bound {
    pub states: u64,
    pub sets: u64,
    pub work: u64,
}

impl Bound {
    pub const NONE: Bound = Bound { states: u64::MAX, sets: u64::MAX, work: u64::MAX };
}

pub struct Automaton<'a> {
    pub members: Members<'a>,
    contents: Sets,
    sets: Vec<Set>,
    edges: Vec<(Label, u32)>,
    /// The members and edges that were looked at so far.
    pub work: u64,
    pub bound: Bound,
    /// By member. All are false between calls.
    is_met: Vec<bool>,
    scratch: rows::Scratch,
    closure: Vec<u32>,
}

impl<'a> Automaton<'a> {
    pub fn new(
        subject: Subject<'a>,
        purpose: &'a Purpose,
        queues: Option<NonZeroUsize>,
        budget: &'a Budget,
    ) -> Result<Self, Halt> {
        let members = Members::new(Space::new(subject, purpose, budget)?, queues.map(Queues::new));
        let end = |closed, distance| Set { closed, distance, start: 0, receptions: 0, end: 0 };
        let (contents, sets) = (Sets::new(2), vec![end(PASS, 0), end(LOST, NONE)]);
        let (edges, work, is_met, scratch, closure) = Default::default();
        let bound = Bound::NONE;
        Ok(Automaton { members, contents, sets, edges, work, bound, is_met, scratch, closure })
    }

    pub fn initial(&mut self) -> Result<u32, Stop> {
        let member = self.members.initial();
        let kernel = self.intern(&[member])?;
        self.close(kernel)
    }

    /// One more than the largest number of a node.
    pub fn count(&self) -> usize {
        self.sets.len()
    }

    pub fn edge_count(&self) -> usize {
        self.edges.len()
    }

    /// Counts small steps of work, polls the budget, and keeps the bound.
    #[inline]
    pub fn spend(&mut self, steps: usize, passing_bytes: usize) -> Result<(), Stop> {
        self.work += steps as u64;
        self.members.space.meter.work(steps, passing_bytes)?;
        let Bound { states, sets, work } = self.bound;
        let is_spent = self.work > work
            || self.sets.len() as u64 > sets
            || self.members.space.states() as u64 > states;
        if is_spent { Err(Stop::Spent) } else { Ok(()) }
    }

    #[inline]
    pub fn is_expanded(&self, node: u32) -> bool {
        self.sets[node as usize].start != NONE
    }

    /// The edges of a node, which is expanded if need be.
    #[inline]
    pub fn row(&mut self, node: u32) -> Result<Range<u32>, Stop> {
        if !self.is_expanded(node) {
            self.expand(node)?;
        }
        Ok(self.edges_of(node))
    }

    /// Empty if the node is not expanded.
    #[inline]
    pub fn edges_of(&self, node: u32) -> Range<u32> {
        self.sets[node as usize].start..self.sets[node as usize].end
    }

    /// The outputs of a node, and its silence.
    #[inline]
    pub fn receptions(&self, node: u32) -> Range<u32> {
        self.sets[node as usize].receptions..self.sets[node as usize].end
    }

    #[inline]
    pub fn is_send(&self, node: u32, edge: u32) -> bool {
        edge < self.sets[node as usize].receptions
    }

    /// Whether this is a send where an output may come first.
    #[inline]
    pub fn races(&self, node: u32, edge: u32) -> bool {
        self.is_send(node, edge) && self.receptions(node).any(|it| self.label(it) != DELTA)
    }

    #[inline]
    pub fn label(&self, edge: u32) -> Label {
        self.edges[edge as usize].0
    }

    /// The edge of an expanded node with this label.
    pub fn edge_with(&self, node: u32, label: Label) -> Option<u32> {
        let receptions = self.receptions(node);
        let is_input = self.members.space.sight.is_input(label);
        let side = if is_input { self.edges_of(node).start..receptions.start } else { receptions };
        let edges = &self.edges[side.start as usize..side.end as usize];
        let found = edges.binary_search_by_key(&label.index(), |edge| edge.0.index());
        found.ok().map(|index| side.start + index as u32)
    }

    #[inline]
    pub fn event(&self, node: u32, edge: u32) -> Event {
        match self.label(edge) {
            DELTA => Event::Silence,
            label if !self.is_send(node, edge) => Event::Receive(label),
            label => Event::Send {
                label,
                races: self.members.queues.is_none() && self.races(node, edge),
            },
        }
    }

    pub fn text(&self, edge: u32) -> String {
        match self.label(edge) {
            DELTA => SILENCE.into(),
            label => self.members.space.sight.names.text(label).to_string(),
        }
    }

    /// The distance of an edge's target, as far as is known.
    #[inline]
    pub fn distance(&self, edge: u32) -> u32 {
        self.sets[self.edges[edge as usize].1 as usize].distance
    }

    /// The node that an edge leads to, or [`NONE`] if that is not known yet.
    #[inline]
    pub fn known_target(&self, edge: u32) -> u32 {
        self.sets[self.edges[edge as usize].1 as usize].closed
    }

    #[inline]
    pub fn target(&mut self, edge: u32) -> Result<u32, Stop> {
        match self.known_target(edge) {
            NONE => self.close(self.edges[edge as usize].1),
            node => Ok(node),
        }
    }

    /// Whether the model has a visible transition that none of these nodes can take.
    pub fn leaves_out_steps(&mut self, nodes: &[u32]) -> bool {
        let members = nodes.iter().flat_map(|&node| self.contents.get(node));
        !self.members.take_every_step(members.copied())
    }

    /// Expands the model's states in the kernels of all these edges together, which is faster.
    pub fn prepare(&mut self, edges: Range<u32>) -> Result<(), Stop> {
        let kernels = self.edges[edges.start as usize..edges.end as usize].iter().map(|it| it.1);
        let open = kernels.filter(|&kernel| self.sets[kernel as usize].closed == NONE);
        self.members.expand(open.flat_map(|kernel| self.contents.get(kernel)).copied())
    }
}
