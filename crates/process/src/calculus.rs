//! One small calculus: LOTOS's operators, plus assignment, sequence and loops.
//!
//! It is unexpanded: calls, gate parameters and relabelling are explicit. Each declaration of a
//! gate or a variable has its own number, so no name is ever captured. Behaviours may share what
//! follows them.

use cranelift_entity::{PrimaryMap, entity_impl};
use karri_data::{Condition, Signature, SortId, Term, VariableId};
use karri_source::Span;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BehaviourId(u32);
entity_impl!(BehaviourId, "behaviour");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ProcessId(u32);
entity_impl!(ProcessId, "process");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct GateId(u32);
entity_impl!(GateId, "gate");

/// A checked program.
#[derive(Clone, Debug)]
pub struct Program {
    pub signature: Signature,
    pub gates: PrimaryMap<GateId, Gate>,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub behaviours: PrimaryMap<BehaviourId, Node>,
    pub processes: PrimaryMap<ProcessId, Process>,
    /// It has no value parameter, nothing calls it, and its gates are the visible ones.
    pub root: ProcessId,
    /// The actions of the source that are no behaviour here, as the root never leads to them. Each
    /// has the name of its process.
    pub omitted_actions: Vec<(Span, String)>,
}

#[derive(Clone, Debug)]
pub struct Gate {
    /// As labels show it.
    pub name: String,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Variable {
    pub name: String,
    pub sort: SortId,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Process {
    pub name: String,
    pub span: Span,
    pub gates: Vec<GateId>,
    pub parameters: Vec<VariableId>,
    /// It uses no gate or variable but those above and those that it binds.
    pub body: BehaviourId,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub behaviour: Behaviour,
    /// The operator's own text, such as one action without what follows it.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum Behaviour {
    Stop,
    Action(Action),
    Guard {
        condition: Condition,
        body: BehaviourId,
    },
    /// Unlike a choice between two guards, it is one deterministic step.
    If {
        condition: Condition,
        then: BehaviourId,
        otherwise: BehaviourId,
    },
    Choice(Vec<BehaviourId>),
    /// A choice over all values of the variables.
    Sum {
        variables: Vec<VariableId>,
        body: BehaviourId,
    },
    /// Simultaneous assignment, to new variables or to ones that already have a value.
    Assign {
        assignments: Vec<(VariableId, Term)>,
        body: BehaviourId,
    },
    /// Each side has its own copy of the variables. Both always meet on [`Channel::Exit`].
    Parallel {
        gates: Synchronised,
        left: BehaviourId,
        right: BehaviourId,
    },
    Hide {
        gates: Vec<GateId>,
        body: BehaviourId,
    },
    /// Binds each inner gate, and renames it to the outer one after synchronisation.
    Relabel {
        inner_to_outer: Vec<(GateId, GateId)>,
        body: BehaviourId,
    },
    /// The exit of `first` gives its values to `accept` and starts `second`.
    ///
    /// A variable that `first` assigns and `second` reads must be in `accept`.
    Sequence {
        first: BehaviourId,
        accept: Vec<VariableId>,
        second: BehaviourId,
        /// Whether the exit is no step at all, rather than an `i`. It then commits only with the
        /// first action of `second`.
        silent: bool,
    },
    /// Each side has its own copy of the variables.
    Disable {
        body: BehaviourId,
        disabler: BehaviourId,
    },
    /// The process's body, with its gates relabelled to these.
    Call {
        process: ProcessId,
        gates: Vec<GateId>,
        arguments: Vec<Term>,
    },
    /// A loop: behaves again as an enclosing behaviour, with the variables as they are now.
    ///
    /// No `Relabel` lies between the two, and this is in tail position: not in a
    /// `Parallel`, nor on the left of a `Sequence` or a `Disable`, within the loop.
    Repeat(BehaviourId),
}

#[derive(Clone, Debug)]
pub struct Action {
    pub channel: Channel,
    pub offers: Vec<Offer>,
    /// It sees the variables that the offers receive.
    pub predicate: Option<Condition>,
    /// `Stop` after an exit.
    pub next: BehaviourId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channel {
    /// `i`, which has no offer.
    Internal,
    Exit,
    Gate(GateId),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Offer {
    Send(Term, SortId),
    /// Also `any S` in an exit, with a variable that nothing reads.
    Receive(VariableId),
}

#[derive(Clone, Debug)]
pub enum Synchronised {
    All,
    Gates(Vec<GateId>),
}

impl Behaviour {
    /// The behaviours directly within this one. A call or a repeat has none.
    pub fn operands(&self) -> Vec<BehaviourId> {
        match self {
            Behaviour::Stop | Behaviour::Call { .. } | Behaviour::Repeat(_) => Vec::new(),
            Behaviour::Action(action) => vec![action.next],
            Behaviour::Choice(branches) => branches.clone(),
            Behaviour::Guard { body, .. }
            | Behaviour::Sum { body, .. }
            | Behaviour::Assign { body, .. }
            | Behaviour::Hide { body, .. }
            | Behaviour::Relabel { body, .. } => vec![*body],
            Behaviour::Parallel { left, right, .. }
            | Behaviour::If { then: left, otherwise: right, .. }
            | Behaviour::Sequence { first: left, second: right, .. }
            | Behaviour::Disable { body: left, disabler: right } => vec![*left, *right],
        }
    }
}

impl Program {
    pub fn add(&mut self, behaviour: Behaviour, span: Span) -> BehaviourId {
        self.behaviours.push(Node { behaviour, span })
    }

    /// As labels show it.
    pub fn channel_name(&self, channel: Channel) -> &str {
        match channel {
            Channel::Internal => "i",
            Channel::Exit => "exit",
            Channel::Gate(gate) => &self.gates[gate].name,
        }
    }

    pub fn offer_sort(&self, offer: &Offer) -> SortId {
        match offer {
            Offer::Send(_, sort) => *sort,
            Offer::Receive(variable) => self.variables[*variable].sort,
        }
    }
}
