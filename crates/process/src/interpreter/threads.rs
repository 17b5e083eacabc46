//! What tells a process from the others over time: the parallel operators around it.
//!
//! A unit's number changes whenever a parallel starts or ends on its left. Its thread changes only
//! where recursion has nested an operator in itself, and each such change is told as a [`Shift`].

use cranelift_entity::PrimaryMap;

use super::agent::{Agent, Agents};
use super::rules::{Frame, FrameId};
use super::tree::{Running, StateTree};
use crate::BehaviourId;

/// From the outermost operator inwards. A disabler has the thread of the behaviour that it is in.
pub type Thread = Vec<Operand>;

/// A side of a parallel operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Operand {
    pub operator: BehaviourId,
    pub is_right: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shift {
    /// This operand takes the place of its operator.
    Lifted(Thread),
    /// This operand gets one more of its operator around it, with copies that have not moved.
    Nested(Thread),
}

/// The threads of a transition.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Casting {
    /// For each participant. It may be one that the transition itself starts, or resumes.
    pub actors: Vec<Thread>,
    /// In their order. They lead from those threads to the target's.
    pub shifts: Vec<Shift>,
}

/// The operators of a state without its data, which is cheaper to compare than its threads.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Shape(Vec<Node>);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Node {
    Unit,
    Parallel(BehaviourId, [usize; 2]),
    Around([Option<usize>; 2]),
}

impl StateTree {
    pub fn shape(&self) -> Shape {
        let node = |node: &Running| match *node {
            Running::Stop(None) => Node::Around([None, None]),
            Running::Stop(Some(_)) | Running::At(_) => Node::Unit,
            Running::Parallel { operator, left, right, .. } => {
                Node::Parallel(operator, [left, right])
            }
            Running::Sequence { first, .. } => Node::Around([Some(first), None]),
            Running::Disable { body, disabler } => Node::Around([Some(body), Some(disabler)]),
        };
        Shape(self.nodes.iter().map(node).collect())
    }
}

impl Shape {
    /// One for each of [`StateTree::units`].
    pub fn threads(&self) -> Vec<Thread> {
        let mut pending = Vec::from_iter(self.0.len().checked_sub(1).map(|it| (it, Thread::new())));
        let mut threads = Vec::new();
        while let Some((node, thread)) = pending.pop() {
            match self.0[node] {
                Node::Unit => threads.push(thread),
                Node::Parallel(operator, [left, right]) => {
                    let side = |is_right| [&thread[..], &[Operand { operator, is_right }]].concat();
                    pending.extend([(right, side(true)), (left, side(false))]);
                }
                Node::Around(operands) => {
                    let operands = operands.into_iter().rev().flatten();
                    pending.extend(operands.map(|it| (it, thread.clone())));
                }
            }
        }
        threads
    }
}

/// Of what runs in a frame.
pub(super) fn thread_in(
    frame: Option<FrameId>,
    frames: &PrimaryMap<FrameId, Frame>,
    agents: &Agents,
) -> Thread {
    let outwards = std::iter::successors(frame, |&id| frames[id].outer).map(|id| frames[id]);
    let operand = |Frame { operator, is_right, .. }| match agents[operator] {
        Agent::Parallel { operator, .. } => Some(Operand { operator, is_right }),
        _ => None,
    };
    let mut thread: Thread = outwards.filter_map(operand).collect();
    thread.reverse();
    thread
}
