//! Removes silent sequences, since ISO's `>>` makes an `i`.
//!
//! Each exit of the first operand becomes the second operand. A process that is called there is
//! copied for what follows it, and takes the variables and gates of that as further parameters.
//! A sequence stays where an exit must also end another behaviour, where it is recursive, and once
//! the copies have used up their allowance, as they could grow exponentially.
//!
//! The result has no repeat: its loops are cycles of operands.

use cranelift_entity::PrimaryMap;
use foldhash::HashMap;
use karri_data::{Signature, Term, VariableId};
use karri_lts::{Budget, Limit};
use karri_process::{
    Action, Behaviour, BehaviourId, CallGates, Channel, GateId, Offer, Parts, Process, ProcessId,
    Program, Table, Usage, received,
};
use karri_source::{Diagnostic, Span};

/// Nothing more is copied once the result is this many times the program, and this much more.
const MAX_GROWTH: usize = 8;
const FREE_BEHAVIOURS: usize = 4000;

#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
struct Context {
    /// The continuation that it runs before. Each has its own variables and gates, so that a copy
    /// never overwrites what it only carries along.
    frame: Option<usize>,
    /// Whether an exit goes on as that continuation.
    is_tail: bool,
}

struct Continuation {
    sequence: BehaviourId,
    outer: Context,
    accept: Vec<VariableId>,
    second: BehaviourId,
    /// What it needs from before the sequence, as do the continuations after it.
    variables: Vec<VariableId>,
    gates: Vec<GateId>,
}

struct Passing<'a> {
    source: &'a Program,
    usages: Table<Usage>,
    out: Program,
    continuations: Vec<Continuation>,
    behaviours: HashMap<(BehaviourId, Context), BehaviourId>,
    processes: HashMap<(ProcessId, Option<usize>), ProcessId>,
    variables: HashMap<(VariableId, usize), VariableId>,
    gates: HashMap<(GateId, usize), GateId>,
    pending: Vec<(BehaviourId, Context, BehaviourId)>,
    /// How many variables and gates all calls carry along.
    carried: usize,
    /// The first silent sequence that had to stay.
    kept: Option<Span>,
}

/// The result has no signature.
pub fn pass_on(
    source: &Program,
    warnings: &mut Vec<Diagnostic>,
    budget: &Budget,
) -> Result<Program, Limit> {
    let (continuations, behaviours, processes, variables, gates, pending) = Default::default();
    let mut passing = Passing {
        source,
        usages: source.usages(CallGates::Passed, budget)?,
        out: Program {
            signature: Signature::default(),
            gates: source.gates.clone(),
            variables: source.variables.clone(),
            behaviours: PrimaryMap::new(),
            processes: PrimaryMap::new(),
            root: source.root,
            omitted_actions: Vec::new(),
        },
        continuations,
        behaviours,
        processes,
        variables,
        gates,
        pending,
        carried: 0,
        kept: None,
    };
    passing.out.root = passing.process(main(source), None);
    while let Some((id, context, copy)) = passing.pending.pop() {
        budget.poll()?;
        passing.out.behaviours[copy].behaviour = passing.behaviour(id, context);
    }
    warnings.extend(passing.kept.map(|span| {
        Diagnostic::warning(
            "the output needs `>> (*! atomic *)`, which ISO 8807 takes for a comment",
        )
        .at(span, "this ends without a step")
        .help("karri and CADP read it; other tools will add an `i` at each")
    }));
    Ok(passing.out)
}

/// The root, or the process that it just calls, if that can stand for it.
fn main(source: &Program) -> ProcessId {
    let root = &source.processes[source.root];
    let Behaviour::Call { process, gates, arguments } = &source.behaviours[root.body].behaviour
    else {
        return source.root;
    };
    let names =
        |gates: &[GateId]| gates.iter().map(|&it| &source.gates[it].name).collect::<Vec<_>>();
    let is_call =
        |it: &Behaviour| matches!(it, Behaviour::Call { process: to, .. } if to == process);
    let can_stand = arguments.is_empty()
        && *gates == root.gates
        && source.processes[*process].name == root.name
        && names(&source.processes[*process].gates) == names(gates)
        && source.behaviours.values().filter(|node| is_call(&node.behaviour)).count() == 1;
    if can_stand { *process } else { source.root }
}

impl Passing<'_> {
    fn variable(&mut self, id: VariableId, frame: Option<usize>) -> VariableId {
        let Some(frame) = frame else { return id };
        let copy = || self.out.variables.push(self.source.variables[id].clone());
        *self.variables.entry((id, frame)).or_insert_with(copy)
    }

    fn gate(&mut self, id: GateId, frame: Option<usize>) -> GateId {
        let Some(frame) = frame else { return id };
        let copy = || self.out.gates.push(self.source.gates[id].clone());
        *self.gates.entry((id, frame)).or_insert_with(copy)
    }

    /// These variables and gates in a frame, and then those that a continuation needs.
    fn with_carried(
        &mut self,
        (variables, gates): (Vec<VariableId>, Vec<GateId>),
        Context { frame, is_tail }: Context,
    ) -> (Vec<VariableId>, Vec<GateId>) {
        let mut variables: Vec<_> = variables.iter().map(|&it| self.variable(it, frame)).collect();
        let mut gates: Vec<_> = gates.iter().map(|&it| self.gate(it, frame)).collect();
        if let Some(frame) = frame.filter(|_| is_tail) {
            variables.extend(&self.continuations[frame].variables);
            gates.extend(&self.continuations[frame].gates);
        }
        (variables, gates)
    }

    fn link(&mut self, id: BehaviourId, context: Context) -> BehaviourId {
        *self.behaviours.entry((id, context)).or_insert_with(|| {
            let copy = self.out.add(Behaviour::Stop, self.source.behaviours[id].span);
            self.pending.push((id, context, copy));
            copy
        })
    }

    fn process(&mut self, id: ProcessId, frame: Option<usize>) -> ProcessId {
        if let Some(&known) = self.processes.get(&(id, frame)) {
            return known;
        }
        let Process { name, span, gates, parameters, body } = self.source.processes[id].clone();
        let context = Context { frame, is_tail: frame.is_some() };
        let (parameters, gates) = self.with_carried((parameters, gates), context);
        let body = self.link(body, context);
        let copy = self.out.processes.push(Process { name, span, gates, parameters, body });
        self.processes.insert((id, frame), copy);
        copy
    }

    /// One operator, with the variables and gates of a frame.
    fn framed(&mut self, id: BehaviourId, frame: Option<usize>) -> Behaviour {
        let mut behaviour = self.source.behaviours[id].behaviour.clone();
        let Parts { gates, binders, terms, .. } = Parts::of(&mut behaviour);
        gates.into_iter().for_each(|gate| *gate = self.gate(*gate, frame));
        binders.into_iter().for_each(|variable| *variable = self.variable(*variable, frame));
        for term in terms {
            *term = term.substitute(&mut |it| Term::Variable(self.variable(it, frame)));
        }
        behaviour
    }

    fn behaviour(&mut self, id: BehaviourId, context: Context) -> Behaviour {
        let mut behaviour = self.framed(id, context.frame);
        let is_tail = context.is_tail && self.usages[id].exit.is_some();
        let (onward, inner) =
            (context.frame.filter(|_| is_tail), Context { is_tail: false, ..context });
        let mut nested = 0;
        match (&behaviour, onward) {
            (Behaviour::Action(action), Some(onward)) if action.channel == Channel::Exit => {
                return self.resume(action, onward, self.source.behaviours[id].span);
            }
            (Behaviour::Call { .. }, _) => return self.call(behaviour, onward),
            (&Behaviour::Repeat(target), _) => return jump(self.link(target, context)),
            (&Behaviour::Sequence { first, silent, second, ref accept }, _) => {
                if self.usages[first].exit.is_none() {
                    return jump(self.link(first, inner));
                }
                if silent && self.may_pass(id, first, context) {
                    let frame = self.continuation(id, accept, second, context);
                    return self.enter(first, context.frame, frame);
                }
                self.kept = self.kept.or(silent.then(|| self.source.behaviours[id].span));
                nested = 1;
            }
            (Behaviour::Parallel { .. }, _) => nested = 2,
            (Behaviour::Disable { .. }, _) => nested = 1,
            _ => {}
        }
        for (index, link) in Parts::of(&mut behaviour).links.into_iter().enumerate() {
            *link = self.link(*link, if index < nested { inner } else { context });
        }
        behaviour
    }

    fn may_pass(&self, sequence: BehaviourId, first: BehaviourId, context: Context) -> bool {
        let outer = |&frame: &usize| self.continuations[frame].outer.frame;
        let mut around = std::iter::successors(context.frame, outer);
        !self.usages[first].joins
            && self.out.behaviours.len() + self.carried
                < FREE_BEHAVIOURS + MAX_GROWTH * self.source.behaviours.len()
            && around.all(|frame| self.continuations[frame].sequence != sequence)
    }

    fn continuation(
        &mut self,
        sequence: BehaviourId,
        accept: &[VariableId],
        second: BehaviourId,
        outer: Context,
    ) -> usize {
        let Usage { variables, gates, .. } = &self.usages[second];
        let own = (variables.to_vec(), gates.to_vec());
        let (mut variables, gates) = self.with_carried(own, outer);
        variables.retain(|variable| !accept.contains(variable));
        let accept = accept.to_vec();
        self.continuations.push(Continuation { sequence, outer, accept, second, variables, gates });
        self.continuations.len() - 1
    }

    /// Starts the first operand of a sequence, from the frame around it.
    fn enter(&mut self, first: BehaviourId, from: Option<usize>, frame: usize) -> Behaviour {
        let (node, frame) = (&self.source.behaviours[first], Some(frame));
        if let Behaviour::Call { .. } = node.behaviour {
            let call = self.framed(first, from);
            return self.call(call, frame);
        }
        let Usage { variables, gates, .. } = self.usages[first].clone();
        let assignments = (variables.iter())
            .map(|&it| (self.variable(it, frame), Term::Variable(self.variable(it, from))))
            .collect();
        let inner_to_outer =
            gates.iter().map(|&it| (self.gate(it, frame), self.gate(it, from))).collect();
        let body = self.link(first, Context { frame, is_tail: true });
        let body = self.out.add(Behaviour::Relabel { inner_to_outer, body }, node.span);
        Behaviour::Assign { assignments, body }
    }

    /// Makes a call go to the copy of its process that goes on as a continuation.
    fn call(&mut self, mut call: Behaviour, onward: Option<usize>) -> Behaviour {
        if let Behaviour::Call { process, gates, arguments } = &mut call {
            *process = self.process(*process, onward);
            if let Some(carried) = onward.map(|frame| &self.continuations[frame]) {
                self.carried += carried.gates.len() + carried.variables.len();
                gates.extend(&carried.gates);
                arguments.extend(carried.variables.iter().copied().map(Term::Variable));
            }
        }
        call
    }

    /// What an exit becomes.
    fn resume(&mut self, exit: &Action, frame: usize, span: Span) -> Behaviour {
        let Continuation { ref accept, second, outer, .. } = self.continuations[frame];
        let values = exit.offers.iter().map(|offer| match offer {
            Offer::Send(term, _) => term.clone(),
            Offer::Receive(variable) => Term::Variable(*variable),
        });
        let assignments = accept.iter().copied().zip(values).collect();
        let body = self.link(second, outer);
        let mut body = self.out.add(Behaviour::Assign { assignments, body }, span);
        if let Some(condition) = exit.predicate.clone() {
            body = self.out.add(Behaviour::Guard { condition, body }, span);
        }
        Behaviour::Sum { variables: received(&exit.offers).collect(), body }
    }
}

fn jump(body: BehaviourId) -> Behaviour {
    Behaviour::Assign { assignments: Vec::new(), body }
}
