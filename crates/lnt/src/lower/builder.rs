//! The program that is being built: its processes, each made on first use, and their exits.
//!
//! A process is lowered once for each set of its exceptions that some caller catches. Raising one
//! of those is another way to end.

use cranelift_entity::PrimaryMap;
use foldhash::{HashMap, HashSet};
use karri_data::{OperationId, SortId, Term, VariableId};
use karri_process::{
    self as calculus, Action, Behaviour, BehaviourId, Channel, Gate, GateId, Offer, ProcessId,
    Program, Variable,
};
use karri_source::{Diagnostic, Span};
use karri_types::Types;

use super::{processes, reach};
use crate::check::{Checked, Process, uncatchable};
use crate::flow::Step;

/// The program as far as it is built.
pub struct Builder<'a> {
    pub types: Types,
    pub variables: PrimaryMap<VariableId, Variable>,
    pub gates: PrimaryMap<GateId, Gate>,
    pub behaviours: PrimaryMap<BehaviourId, calculus::Node>,
    processes: PrimaryMap<ProcessId, calculus::Process>,
    pub sources: &'a [Process],
    instances: HashMap<(usize, Vec<usize>), Instance>,
    pending: Vec<Instance>,
    /// Shared by all that end in the same ways, so that one can end by calling another.
    outcomes: HashMap<Vec<Vec<SortId>>, Vec<OperationId>>,
    unsupported: Vec<Diagnostic>,
}

#[derive(Clone)]
pub struct Instance {
    pub id: ProcessId,
    pub source: usize,
    /// The events that the caller catches.
    pub caught: Vec<usize>,
    /// If there are any: the constructor for a plain end, then one for each.
    pub outcomes: Vec<OperationId>,
}

pub fn program(checked: Checked, is_whole: bool) -> (Program, Vec<Diagnostic>) {
    let Checked { types, variables, gates, processes: sources, root, .. } = checked;
    let reach = reach::of(&sources);
    let (behaviours, processes, instances, pending, outcomes, unsupported) = Default::default();
    let mut builder = Builder {
        types,
        variables,
        gates,
        behaviours,
        processes,
        sources: &sources,
        instances,
        pending,
        outcomes,
        unsupported,
    };
    let root = match root {
        Ok(root) => builder.instance(root, Vec::new(), Span::default()).id,
        Err(reason) => {
            builder.unsupported.extend(reason);
            let (span, body) = (Span::default(), builder.add(Behaviour::Stop, Span::default()));
            builder.processes.push(calculus::Process {
                name: "MAIN".into(),
                span,
                gates: Vec::new(),
                parameters: Vec::new(),
                body,
            })
        }
    };
    for source in (0..sources.len()).filter(|_| is_whole) {
        builder.instance(source, Vec::new(), sources[source].name.span);
    }
    while let Some(instance) = builder.pending.pop() {
        let (id, source) = (instance.id, instance.source);
        if let Ok(flow) = &sources[source].flow {
            builder.processes[id].body =
                processes::body(&mut builder, instance, flow, &reach[source]);
        }
    }
    let Builder { types, variables, gates, behaviours, processes, unsupported, .. } = builder;
    let (signature, omitted_actions) = (types.finish(), omitted_actions(&sources, &behaviours));
    (
        Program { signature, gates, variables, behaviours, processes, root, omitted_actions },
        unsupported,
    )
}

fn omitted_actions(
    sources: &[Process],
    behaviours: &PrimaryMap<BehaviourId, calculus::Node>,
) -> Vec<(Span, String)> {
    let lowered = behaviours.values().filter(|node| matches!(node.behaviour, Behaviour::Action(_)));
    let (lowered, mut omitted) = (HashSet::from_iter(lowered.map(|node| node.span)), Vec::new());
    for process in sources {
        let nodes = process.flow.iter().flat_map(|flow| flow.nodes.values());
        let actions = nodes.filter(|node| matches!(node.step, Step::Action { .. }));
        let spans = actions.map(|node| node.span).filter(|span| !lowered.contains(span));
        omitted.extend(spans.map(|span| (span, process.name.text.to_string())));
    }
    omitted
}

impl Builder<'_> {
    pub fn add(&mut self, behaviour: Behaviour, span: Span) -> BehaviourId {
        self.behaviours.push(calculus::Node { behaviour, span })
    }

    pub fn temporary(&mut self, sort: SortId, span: Span) -> VariableId {
        self.variables.push(Variable { name: "_".into(), sort, span })
    }

    pub fn sent(&self, variable: VariableId) -> Offer {
        Offer::Send(Term::Variable(variable), self.variables[variable].sort)
    }

    pub fn exit(&mut self, offers: Vec<Offer>, span: Span) -> BehaviourId {
        let next = self.add(Behaviour::Stop, span);
        self.add(
            Behaviour::Action(Action { channel: Channel::Exit, offers, predicate: None, next }),
            span,
        )
    }

    /// The offers of a behaviour that is just an exit.
    pub fn as_exit(&self, id: BehaviourId) -> Option<&[Offer]> {
        match &self.behaviours[id].behaviour {
            Behaviour::Action(Action { channel: Channel::Exit, offers, .. }) => Some(offers),
            _ => None,
        }
    }

    pub fn instance(&mut self, source: usize, caught: Vec<usize>, user: Span) -> Instance {
        if let Some(known) = self.instances.get(&(source, caught.clone())) {
            return known.clone();
        }
        let Process { name, gates, inputs, outputs, flow, .. } = &self.sources[source];
        match flow {
            Ok(flow) => {
                let stuck = flow.uncatchable.iter().filter(|it| caught.contains(&it.0));
                self.unsupported.extend(stuck.map(|&(_, span, reason)| {
                    uncatchable(reason, span).at(user, "trapped around this")
                }));
            }
            Err(absence) => self.unsupported.push(absence.refusal(user)),
        }
        let ways: Vec<_> =
            [outputs.clone()].into_iter().chain(caught.iter().map(|_| Vec::new())).collect();
        let (outcomes, body) =
            (self.outcomes(ways, name.span), self.add(Behaviour::Stop, name.span));
        let process = calculus::Process {
            name: name.text.to_string(),
            span: name.span,
            gates: gates.clone(),
            parameters: inputs.clone(),
            body,
        };
        let instance =
            Instance { id: self.processes.push(process), source, caught: caught.clone(), outcomes };
        self.pending.push(instance.clone());
        self.instances.entry((source, caught)).or_insert(instance).clone()
    }

    /// A constructor for each way to end, unless there is only one.
    pub fn outcomes(&mut self, ways: Vec<Vec<SortId>>, span: Span) -> Vec<OperationId> {
        if ways.len() < 2 {
            return Vec::new();
        }
        let signature = &mut self.types.signature;
        let declare = |ways: &Vec<Vec<SortId>>| {
            let sort = signature.add_sort("Outcome", span);
            let constructor = |(fields, way): (&Vec<_>, usize)| {
                signature.add_constructor(sort, &format!("Outcome_{way}"), span, fields.clone())
            };
            ways.iter().zip(0..).map(constructor).collect()
        };
        self.outcomes.entry(ways).or_insert_with_key(declare).clone()
    }

    pub fn exit_by(
        &mut self,
        outcomes: &[OperationId],
        way: usize,
        values: Vec<(Term, SortId)>,
        span: Span,
    ) -> BehaviourId {
        let Some(&outcome) = outcomes.get(way) else {
            return self.exit(
                values.into_iter().map(|(term, sort)| Offer::Send(term, sort)).collect(),
                span,
            );
        };
        let signature = &self.types.signature;
        let value =
            Term::apply(signature, outcome, values.into_iter().map(|value| value.0).collect());
        self.exit(vec![Offer::Send(value, signature.operations[outcome].result)], span)
    }
}
