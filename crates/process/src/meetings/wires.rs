//! The ways from each action out to where its gate is hidden or visible.
//!
//! A *wire* stands for the actions of some behaviour on one gate. There is a new one only where
//! two join, so a chain of parallel operators over many gates gives a graph of linear size.

use std::collections::BTreeMap;

use cranelift_entity::{EntitySet, SecondaryMap};
use foldhash::{HashMap, HashSet};
use karri_data::{SortId, Term, Value, deep};
use karri_source::Span;
use petgraph::graph::{DiGraph, NodeIndex};

use crate::{
    Action, Behaviour, BehaviourId, Channel, GateId, Offer, ProcessId, Program, Synchronised,
    renamed,
};

/// The shape that stands in for a process that is just `stop`. Its text may be elsewhere, or it
/// blocks on purpose, so it meets every shape.
pub const ANYTHING: usize = 0;

/// What the text alone tells of an action's offers.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Shape {
    pub sorts: Vec<SortId>,
    pub constants: Vec<Option<Value>>,
}

/// The action at which a wire starts.
#[derive(Clone, Copy)]
pub struct Source {
    pub span: Span,
    pub gate: GateId,
    pub shape: usize,
}

/// A parallel operator, for one of its sides and one gate that it synchronises.
pub struct Barrier {
    pub span: Span,
    pub gate: GateId,
    /// The other side's wire, if it has the gate.
    pub other: Option<NodeIndex>,
}

#[derive(Default)]
pub struct Wires {
    /// Edges lead outward.
    pub graph: DiGraph<Option<Source>, Option<Barrier>>,
    pub shapes: Vec<Shape>,
    /// The wires past which no partner is needed.
    pub ends: Vec<NodeIndex>,
}

/// The wires that leave a behaviour.
type Bundle = BTreeMap<GateId, NodeIndex>;

struct Builder<'a> {
    program: &'a Program,
    has_constants: bool,
    wires: Wires,
    shapes: HashMap<Shape, usize>,
    constants: HashMap<&'a Term, Option<Value>>,
    /// The wire of each formal gate.
    formals: SecondaryMap<ProcessId, Vec<NodeIndex>>,
    /// Those of the bodies of relabellings, which may be shared.
    relabelled: HashMap<BehaviourId, Bundle>,
    /// Whom the process at hand calls.
    callees: Vec<ProcessId>,
}

impl Shape {
    pub fn meets(&self, other: &Shape) -> bool {
        self.sorts == other.sorts && self.clashes(other).next().is_none()
    }

    /// The positions of different constants.
    pub fn clashes(&self, other: &Shape) -> impl Iterator<Item = usize> {
        let pairs = self.constants.iter().zip(&other.constants).enumerate();
        pairs.filter(|(_, (a, b))| a.is_some() && b.is_some() && a != b).map(|(at, _)| at)
    }
}

impl Wires {
    /// Without `has_constants`, a shape is only its sorts.
    pub fn of(program: &Program, has_constants: bool) -> Wires {
        let wires = Wires { shapes: vec![Shape::default()], ..Wires::default() };
        let (shapes, constants, formals, relabelled, callees) = Default::default();
        let mut builder = Builder {
            program,
            has_constants,
            wires,
            shapes,
            constants,
            formals,
            relabelled,
            callees,
        };
        for (id, process) in &program.processes {
            let is_stop = is_stop(program, process.body);
            for &gate in &process.gates {
                let source = Source { span: process.span, gate, shape: ANYTHING };
                builder.formals[id].push(builder.wires.graph.add_node(is_stop.then_some(source)));
            }
        }
        let mut callees = SecondaryMap::new();
        for (id, process) in &program.processes {
            let mut bundle = builder.bundle(process.body);
            for (gate, &formal) in process.gates.iter().zip(&builder.formals[id]) {
                if let Some(wire) = bundle.remove(gate) {
                    builder.wires.graph.add_edge(wire, formal, None);
                }
            }
            builder.wires.ends.extend(bundle.into_values());
            callees[id] = std::mem::take(&mut builder.callees);
        }
        for entry in entries(program, &callees) {
            builder.wires.ends.extend(&builder.formals[entry]);
        }
        builder.wires
    }
}

fn is_stop(program: &Program, id: BehaviourId) -> bool {
    matches!(program.behaviours[id].behaviour, Behaviour::Stop)
}

/// The processes that a run may start from: the root, those that no other calls, and all that
/// none of these reaches.
fn entries(program: &Program, callees: &SecondaryMap<ProcessId, Vec<ProcessId>>) -> Vec<ProcessId> {
    let others = |caller: ProcessId| callees[caller].iter().filter(move |&&it| it != caller);
    let called: HashSet<_> = program.processes.keys().flat_map(others).collect();
    let uncalled = program.processes.keys().filter(|it| !called.contains(it));
    let mut entries: Vec<_> = uncalled.chain([program.root]).collect();
    let (mut reached, mut pending) = (EntitySet::new(), entries.clone());
    while let Some(process) = pending.pop() {
        if reached.insert(process) {
            pending.extend(&callees[process]);
        }
    }
    entries.extend(program.processes.keys().filter(|&it| !reached.contains(it)));
    entries
}

impl<'a> Builder<'a> {
    fn bundle(&mut self, start: BehaviourId) -> Bundle {
        let program = self.program;
        let (mut bundle, mut hidden) = (Bundle::new(), Vec::new());
        let (mut pending, mut seen) = (vec![start], HashSet::default());
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            let node = &program.behaviours[id];
            match &node.behaviour {
                Behaviour::Parallel { gates, left, right } => {
                    let sides = [*left, *right].map(|side| deep(|| self.bundle(side)));
                    // `P |[g]| stop` is the way to forbid a gate.
                    let blocks = is_stop(program, *left) || is_stop(program, *right);
                    let free = Synchronised::Gates(Vec::new());
                    let joint = self.parallel(sides, if blocks { &free } else { gates }, node.span);
                    bundle = self.united(bundle, joint);
                    continue;
                }
                Behaviour::Relabel { inner_to_outer, body } => {
                    let known = self.relabelled.get(body).cloned();
                    let inner = known.unwrap_or_else(|| deep(|| self.bundle(*body)));
                    for (&gate, &wire) in &inner {
                        self.join(&mut bundle, renamed(inner_to_outer.iter().copied(), gate), wire);
                    }
                    self.relabelled.insert(*body, inner);
                    continue;
                }
                Behaviour::Call { process, gates, .. } => {
                    self.callees.push(*process);
                    for (at, &gate) in gates.iter().enumerate() {
                        self.join(&mut bundle, gate, self.formals[*process][at]);
                    }
                }
                Behaviour::Action(Action { channel: Channel::Gate(gate), offers, .. }) => {
                    let source = Source { span: node.span, gate: *gate, shape: self.shape(offers) };
                    let wire = self.wires.graph.add_node(Some(source));
                    self.join(&mut bundle, *gate, wire);
                }
                Behaviour::Hide { gates, .. } => hidden.extend(gates),
                _ => {}
            }
            pending.extend(node.behaviour.operands());
        }
        self.wires.ends.extend(hidden.into_iter().filter_map(|gate| bundle.remove(gate)));
        bundle
    }

    fn parallel(&mut self, mut sides: [Bundle; 2], gates: &Synchronised, span: Span) -> Bundle {
        let gates = match gates {
            Synchronised::All => sides.iter().flat_map(Bundle::keys).copied().collect(),
            Synchronised::Gates(gates) => gates.clone(),
        };
        let mut joint = Bundle::new();
        for gate in gates {
            let [left, right] = sides.each_mut().map(|side| side.remove(&gate));
            for (own, other) in [(left, right), (right, left)] {
                let Some(own) = own else { continue };
                let outer = *joint.entry(gate).or_insert_with(|| self.wires.graph.add_node(None));
                self.wires.graph.add_edge(own, outer, Some(Barrier { span, gate, other }));
            }
        }
        sides.into_iter().fold(joint, |all, side| self.united(all, side))
    }

    /// Moves the smaller into the larger.
    fn united(&mut self, mut first: Bundle, mut second: Bundle) -> Bundle {
        if first.len() < second.len() {
            std::mem::swap(&mut first, &mut second);
        }
        second.into_iter().for_each(|(gate, wire)| self.join(&mut first, gate, wire));
        first
    }

    fn join(&mut self, bundle: &mut Bundle, gate: GateId, wire: NodeIndex) {
        let (known, graph) = (bundle.entry(gate).or_insert(wire), &mut self.wires.graph);
        if *known != wire {
            let both = graph.add_node(None);
            graph.extend_with_edges([(*known, both), (wire, both)]);
            *known = both;
        }
    }

    fn shape(&mut self, offers: &'a [Offer]) -> usize {
        let Builder { program, constants, has_constants, .. } = self;
        let constant = |offer: &'a Offer| match offer {
            Offer::Send(term, _) if *has_constants => {
                let folded = || term.folded(&program.signature).value().cloned();
                constants.entry(term).or_insert_with(folded).clone()
            }
            _ => None,
        };
        let constants = offers.iter().map(constant).collect();
        let sorts = offers.iter().map(|offer| program.offer_sort(offer)).collect();
        *self.shapes.entry(Shape { sorts, constants }).or_insert_with_key(|shape| {
            self.wires.shapes.push(shape.clone());
            self.wires.shapes.len() - 1
        })
    }
}
