//! The tree as a program of the calculus, which has the same graph as far as nothing is cut.
//!
//! A node that others fold into is a process. A cut is a call of a process that stops, and whose name
//! says why.

mod labels;

use cranelift_entity::{EntityRef, PrimaryMap};
use foldhash::HashMap;
use karri_data::{Condition, Term, VariableId};
use karri_lts::{Budget, Halt};
use karri_process::{
    Action, Behaviour, BehaviourId, CallGates, Channel, Gate, GateId, Offer, Process, ProcessId,
    Program, Synchronised, Variable,
};
use karri_source::{Diagnostic, Span};

use self::labels::Vocabulary;
use crate::path::Step;
use crate::tree::{Edge, End, Target, Tree};

struct Builder<'a> {
    tree: &'a Tree,
    program: Program,
    vocabulary: Vocabulary,
    /// By name, and by whether they are hidden.
    gates: HashMap<(String, bool), GateId>,
    /// Of the nodes that others fold into.
    processes: HashMap<usize, ProcessId>,
    marks: HashMap<String, ProcessId>,
    /// That of the branch in hand.
    span: Span,
}

impl Tree {
    /// With warnings for the labels that it spells in another way.
    pub fn program(&self, budget: &Budget) -> Result<(Program, Vec<Diagnostic>), Halt> {
        let (gates, behaviours, processes) = Default::default();
        let (signature, variables) = (self.signature.clone(), self.variables.clone());
        let program = Program {
            signature,
            gates,
            variables,
            behaviours,
            processes,
            root: ProcessId::new(0),
            omitted_actions: Vec::new(),
        };
        let (vocabulary, gates, processes, marks, span) = Default::default();
        let mut builder =
            Builder { tree: self, program, vocabulary, gates, processes, marks, span };
        // Node `n` is behaviour `n`.
        self.nodes.iter().for_each(|_| _ = builder.add(Behaviour::Stop));
        builder.process(self.name.clone(), Vec::new(), BehaviourId::new(0));
        self.gates.iter().for_each(|name| _ = builder.gate(name, false));
        let targets = self.nodes.iter().flat_map(|it| &it.branches).filter_map(|it| it.1);
        let shared: std::collections::BTreeSet<_> =
            targets.filter(|it| it.is_folded).map(|it| it.node).collect();
        for node in shared.into_iter().filter(|&it| !self.nodes[it].branches.is_empty()) {
            let parameters = self.nodes[node].parameters.clone();
            let process =
                builder.process(format!("Node_{node}"), parameters, BehaviourId::new(node));
            builder.processes.insert(node, process);
        }
        for (number, node) in self.nodes.iter().enumerate() {
            budget.poll()?;
            let branches = node.branches.iter().map(|(edge, target)| builder.branch(edge, *target));
            let mut branches: Vec<_> =
                branches.collect::<Result<_, _>>().map_err(|it| Halt::Fault(it.into()))?;
            branches.extend(node.cut.map(|cut| builder.mark(cut.process())));
            builder.program.behaviours[BehaviourId::new(number)].behaviour =
                Behaviour::Choice(branches);
        }
        builder.finish(budget)
    }
}

impl Builder<'_> {
    fn add(&mut self, behaviour: Behaviour) -> BehaviourId {
        self.program.add(behaviour, self.span)
    }

    /// It gets its gates at the end, as do its calls.
    fn process(
        &mut self,
        name: String,
        parameters: Vec<VariableId>,
        body: BehaviourId,
    ) -> ProcessId {
        self.program.processes.push(Process {
            name,
            span: self.span,
            gates: Vec::new(),
            parameters,
            body,
        })
    }

    fn mark(&mut self, name: String) -> BehaviourId {
        if !self.marks.contains_key(&name) {
            let stop = self.add(Behaviour::Stop);
            let process = self.process(name.clone(), Vec::new(), stop);
            self.marks.insert(name.clone(), process);
        }
        self.add(Behaviour::Call {
            process: self.marks[&name],
            gates: Vec::new(),
            arguments: Vec::new(),
        })
    }

    fn gate(&mut self, name: &str, is_hidden: bool) -> Channel {
        let declare = || self.program.gates.push(Gate { name: name.to_owned(), span: self.span });
        Channel::Gate(*self.gates.entry((name.to_owned(), is_hidden)).or_insert_with(declare))
    }

    fn target(&mut self, target: Option<usize>, arguments: &[(VariableId, Term)]) -> BehaviourId {
        let Some(node) = target else { return self.add(Behaviour::Stop) };
        let Some(&process) = self.processes.get(&node) else {
            let (body, is_leaf) =
                (BehaviourId::new(node), self.tree.nodes[node].branches.is_empty());
            let assignments = if is_leaf { Vec::new() } else { arguments.to_vec() };
            return self.add(Behaviour::Assign { assignments, body });
        };
        let argument = |&parameter| {
            arguments
                .iter()
                .find(|it| it.0 == parameter)
                .map_or(Term::Variable(parameter), |it| it.1.clone())
        };
        let arguments = self.tree.nodes[node].parameters.iter().map(argument).collect();
        self.add(Behaviour::Call { process, gates: Vec::new(), arguments })
    }

    fn branch(&mut self, edge: &Edge, target: Option<Target>) -> Result<BehaviourId, Diagnostic> {
        self.span = edge.actions.first().copied().unwrap_or_default();
        let mut chosen: Vec<_> = edge.steps.iter().filter_map(Step::opened).collect();
        let mut steps = evaluated(edge, &chosen);
        let last = match &edge.end {
            End::Action { gate, is_hidden, offers } => {
                let mut action = self.action(gate, *is_hidden, target, edge)?;
                let is_input = |it: &VariableId| edge.steps.contains(&Step::Input(*it));
                let reads_input = |step: &&&Step| step.variables().iter().any(is_input);
                // An action has one predicate. With more, its inputs are chosen before it.
                let receives = match steps.iter().filter(reads_input).collect::<Vec<_>>()[..] {
                    [] => true,
                    [only @ Step::Test(test, true)] if steps.last() == Some(only) => {
                        action.predicate = steps.pop().map(|_| test.clone());
                        true
                    }
                    _ => false,
                };
                chosen.retain(|it| !(receives && is_input(it)));
                action.offers.extend(offers.iter().map(|(term, sort)| match term {
                    Term::Variable(input) if receives && is_input(input) => Offer::Receive(*input),
                    _ => Offer::Send(term.clone(), *sort),
                }));
                self.add(Behaviour::Action(action))
            }
            End::Error { call, bound, .. } => {
                let call = call
                    .clone()
                    .unwrap_or_else(|| self.vocabulary.fault(&mut self.program.signature));
                // Only what is known to stop spares a choice that nothing bounds.
                let body = if bound.is_some() {
                    self.mark("No_error".into())
                } else {
                    self.add(Behaviour::Stop)
                };
                steps.extend(bound.iter().flatten());
                self.step(&Step::Defined(call), body)
            }
        };
        let body = steps.into_iter().rev().fold(last, |body, step| self.step(step, body));
        Ok(self.add(Behaviour::Sum { variables: chosen, body }))
    }

    /// With the offers that are a part of its text, if any.
    fn action(
        &mut self,
        text: &str,
        is_hidden: bool,
        target: Option<Target>,
        edge: &Edge,
    ) -> Result<Action, Diagnostic> {
        let has_offers = matches!(&edge.end, End::Action { offers, .. } if !offers.is_empty());
        let nodes = &self.tree.nodes;
        let ends = target
            .is_none_or(|it| nodes[it.node].branches.is_empty() && nodes[it.node].cut.is_none());
        let (channel, offers) = if !is_hidden {
            let (gate, offers) = self.vocabulary.read(text, &mut self.program.signature)?;
            (if gate == "exit" && ends { Channel::Exit } else { self.gate(gate, false) }, offers)
        } else if has_offers || !edge.actions.is_empty() && !matches!(text, "i" | "exit") {
            (self.gate(text, true), Vec::new())
        } else {
            (Channel::Internal, Vec::new())
        };
        let next = self.target(target.map(|it| it.node).filter(|_| !ends), &edge.arguments);
        Ok(Action { channel, offers, predicate: None, next })
    }

    fn step(&mut self, step: &Step, body: BehaviourId) -> BehaviourId {
        let behaviour = match step.clone() {
            Step::Let(variable, term) => {
                Behaviour::Assign { assignments: vec![(variable, term)], body }
            }
            Step::Defined(call @ Term::Apply(id, _)) => {
                let (name, sort) =
                    ("may_fail".to_owned(), self.program.signature.operations[id].result);
                let unused = self.program.variables.push(Variable { name, sort, span: self.span });
                Behaviour::Assign { assignments: vec![(unused, call)], body }
            }
            Step::Test(condition, true) => Behaviour::Guard { condition, body },
            Step::Test(condition, false) => {
                Behaviour::If { condition, then: self.add(Behaviour::Stop), otherwise: body }
            }
            Step::Together(conditions) => self.together(&conditions, body),
            _ => return body,
        };
        self.add(behaviour)
    }

    /// Only a rendezvous tests conditions all at once, and only that of exits can be silent.
    fn together(&mut self, conditions: &[Condition], second: BehaviourId) -> Behaviour {
        let [left, right] = [0, 1].map(|side| {
            let offer = |it: &Condition| Offer::Send([&it.left, &it.right][side].clone(), it.sort);
            let (offers, next) =
                (conditions.iter().map(offer).collect(), self.add(Behaviour::Stop));
            self.add(Behaviour::Action(Action {
                channel: Channel::Exit,
                offers,
                predicate: None,
                next,
            }))
        });
        let first = self.add(Behaviour::Parallel { gates: Synchronised::All, left, right });
        let unused =
            |it: &Condition| Variable { name: "same".into(), sort: it.sort, span: self.span };
        let accept = conditions.iter().map(|it| self.program.variables.push(unused(it))).collect();
        Behaviour::Sequence { first, accept, second, silent: true }
    }

    /// Gives the root its gates, and each process those that it uses.
    fn finish(mut self, budget: &Budget) -> Result<(Program, Vec<Diagnostic>), Halt> {
        let all: Vec<_> = self.program.gates.keys().collect();
        let is_hidden = |gate: &GateId| {
            self.gates.get(&(self.program.gates[*gate].name.clone(), true)) == Some(gate)
        };
        let (hidden, visible) = all.iter().copied().partition(is_hidden);
        let body = self.target(Some(0), &[]);
        let body = self.add(Behaviour::Hide { gates: hidden, body });
        let mut program = self.program;
        program.processes[program.root].body = body;
        let everywhere = program.processes.values().map(|_| all.clone()).collect();
        pass_gates(&mut program, everywhere);
        let usages = program.usages(CallGates::ActedOn, budget)?;
        let used = program.processes.values().map(|it| usages[it.body].gates.to_vec()).collect();
        pass_gates(&mut program, used);
        program.processes[program.root].gates = visible;
        let warnings = self.vocabulary.finish(&mut program.signature);
        Ok((program, warnings))
    }
}

fn pass_gates(program: &mut Program, used: PrimaryMap<ProcessId, Vec<GateId>>) {
    program.processes.iter_mut().for_each(|(id, process)| process.gates = used[id].clone());
    for node in program.behaviours.values_mut() {
        if let Behaviour::Call { process, gates, .. } = &mut node.behaviour {
            *gates = used[*process].clone();
        }
    }
}

/// The steps of an edge that need a place in the program. A call that may fail has a branch of its
/// own, but a choice among many values tries only those that lead to an action.
fn evaluated<'e>(edge: &'e Edge, chosen: &[VariableId]) -> Vec<&'e Step> {
    let tests = edge.steps.iter().filter(|it| !matches!(it, Step::Defined(_)));
    let mut written: Vec<_> = tests.flat_map(Step::terms).collect();
    if let End::Action { offers, .. } = &edge.end {
        written.extend(offers.iter().map(|it| &it.0));
    }
    let is_needed = |step: &&Step| match step {
        Step::Defined(call) => {
            call.variables().any(|it| chosen.contains(&it))
                && !written.iter().flat_map(|it| it.subterms()).any(|it| it == call)
        }
        _ => step.opened().is_none(),
    };
    edge.steps.iter().filter(is_needed).collect()
}
