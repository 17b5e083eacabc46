//! The body of a function or a process as a graph of typed steps.

mod liveness;
mod variables;

use cranelift_entity::{EntitySet, PrimaryMap, SecondaryMap, entity_impl};
use karri_data::{Condition, Pattern, SortId, Term, VariableId};
use karri_process::{Channel, GateId, Offer, received};
use karri_source::Span;
use smallvec::{SmallVec, smallvec};

pub use self::variables::Variables;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(u32);
entity_impl!(NodeId, "node");

/// The body itself, a branch of a `par`, or an operand of a `disrupt`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct RegionId(u32);
entity_impl!(RegionId, "region");

/// The node that follows, and the variables that are assigned on the way.
pub type Edge = (NodeId, SmallVec<[VariableId; 4]>);

#[derive(Default)]
pub struct Flow {
    /// The first is the entry.
    pub nodes: PrimaryMap<NodeId, Node>,
    pub regions: PrimaryMap<RegionId, Region>,
    /// The variables that may be read from each node on, before they are written.
    pub live: SecondaryMap<NodeId, Variables>,
    /// For a step that does nothing, the first after it that does something.
    landings: SecondaryMap<NodeId, Option<NodeId>>,
    /// For each formal event, its [`Step::Throw`].
    pub throws: Vec<NodeId>,
    /// Variables that only the [`Step::Hazard`]s right after their assignment read.
    pub probes: Vec<VariableId>,
    /// Formal events that are raised where no handler could take over, with the reason.
    pub uncatchable: Vec<(usize, Span, &'static str)>,
}

pub struct Node {
    pub step: Step,
    pub span: Span,
    pub region: RegionId,
}

#[derive(Default)]
pub struct Region {
    pub outer: Option<RegionId>,
    pub is_branch: bool,
    /// Those assigned within it.
    pub written: Variables,
}

pub enum Step {
    Stop,
    Goto(NodeId),
    /// The way back to the head of a loop. Every cycle has one.
    Again(NodeId),
    /// The variables have no value from here on.
    Declare(Vec<VariableId>, NodeId),
    Assign(Vec<(VariableId, Term)>, NodeId),
    If {
        test: Term,
        then: NodeId,
        otherwise: NodeId,
    },
    /// Only in functions.
    Match {
        subjects: Vec<VariableId>,
        arms: Vec<Arm>,
        otherwise: NodeId,
    },
    /// If the test holds, what follows would raise this formal event. It matters only to a caller
    /// that catches the event.
    Hazard {
        test: Term,
        event: usize,
        next: NodeId,
    },
    /// A fault, unless it is of a formal event that the caller catches.
    Raise {
        event: Option<usize>,
        message: String,
        shown: Vec<(Term, SortId)>,
    },
    /// The end by such an event.
    Throw(usize),
    /// With the result, then the `out` and `in out` parameters.
    Return(Vec<Term>),
    Action {
        channel: Channel,
        offers: Vec<Offer>,
        predicate: Option<Term>,
        next: NodeId,
    },
    Choice(Vec<NodeId>),
    Choose(VariableId, NodeId),
    Hide(Vec<GateId>, NodeId),
    Call(Call),
    Parallel {
        branches: Vec<Branch>,
        next: NodeId,
    },
    /// The end of a branch of this `par`, which then goes on at `next`.
    Join {
        parallel: NodeId,
        next: NodeId,
    },
    Disrupt {
        body: NodeId,
        disabler: NodeId,
    },
}

pub struct Arm {
    pub patterns: Vec<Pattern>,
    pub premises: Vec<Condition>,
    pub next: NodeId,
}

pub struct Call {
    pub process: usize,
    pub gates: Vec<GateId>,
    pub arguments: Vec<Term>,
    pub outputs: Vec<VariableId>,
    /// For each of the callee's events: what raising it means here.
    pub handlers: Vec<Handler>,
    pub next: NodeId,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handler {
    Fault,
    Formal(usize),
    Trap(NodeId),
}

pub struct Branch {
    pub entry: NodeId,
    /// The gates on which it meets every other branch that lists them.
    pub meets: Vec<GateId>,
    /// Gates that it uses alone, though others meet on them.
    pub alone: Vec<GateId>,
}

pub fn pattern_variables(patterns: &[Pattern]) -> Vec<VariableId> {
    patterns.iter().flat_map(Pattern::variables).collect()
}

impl Flow {
    pub const ENTRY: NodeId = NodeId(0);

    pub fn step(&self, node: NodeId) -> &Step {
        &self.nodes[node].step
    }

    /// Those assigned in the region that holds a node.
    pub fn written(&self, node: NodeId) -> &Variables {
        &self.regions[self.nodes[node].region].written
    }

    pub fn edges(&self, node: NodeId) -> SmallVec<[Edge; 2]> {
        let plain = |targets: &[NodeId]| targets.iter().map(|&next| (next, smallvec![])).collect();
        match self.step(node) {
            Step::Stop | Step::Raise { .. } | Step::Throw(_) | Step::Return(_) => smallvec![],
            Step::Goto(next)
            | Step::Again(next)
            | Step::Hazard { next, .. }
            | Step::Hide(_, next)
            | Step::Join { next, .. } => plain(&[*next]),
            Step::Declare(variables, next) => smallvec![(*next, variables[..].into())],
            Step::Assign(assignments, next) => {
                smallvec![(*next, assignments.iter().map(|it| it.0).collect())]
            }
            Step::If { then: first, otherwise: second, .. }
            | Step::Disrupt { body: first, disabler: second } => plain(&[*first, *second]),
            Step::Match { arms, otherwise, .. } => arms
                .iter()
                .map(|arm| (arm.next, pattern_variables(&arm.patterns).into()))
                .chain([(*otherwise, smallvec![])])
                .collect(),
            Step::Action { offers, next, .. } => smallvec![(*next, received(offers).collect())],
            Step::Choice(branches) => plain(branches),
            Step::Choose(variable, next) => smallvec![(*next, smallvec![*variable])],
            Step::Call(call) => {
                let traps = call.handlers.iter().filter_map(|handler| match handler {
                    Handler::Trap(handler) => Some((*handler, smallvec![])),
                    _ => None,
                });
                traps.chain([(call.next, call.outputs[..].into())]).collect()
            }
            // What a branch writes, it passes on itself.
            Step::Parallel { branches, next } => {
                let written = branches.iter().flat_map(|branch| self.written(branch.entry).iter());
                branches
                    .iter()
                    .map(|branch| (branch.entry, smallvec![]))
                    .chain([(*next, written.collect())])
                    .collect()
            }
        }
    }

    /// What the starts reach. Except on a cycle, each node comes after those that follow it.
    pub fn postorder(&self, starts: impl DoubleEndedIterator<Item = NodeId>) -> Vec<NodeId> {
        let (mut order, mut seen) = (Vec::new(), EntitySet::new());
        let mut pending: Vec<_> = starts.rev().map(|node| (node, false)).collect();
        while let Some((node, is_finished)) = pending.pop() {
            if is_finished {
                order.push(node);
            } else if seen.insert(node) {
                pending.push((node, true));
                pending.extend(self.edges(node).into_iter().map(|(next, _)| (next, false)));
            }
        }
        order
    }

    /// The first node from this one on that does something.
    pub fn past_gotos(&self, mut node: NodeId) -> NodeId {
        while let Step::Goto(next) | Step::Declare(_, next) = self.step(node) {
            node = self.landings[node].unwrap_or(*next);
        }
        node
    }
}
