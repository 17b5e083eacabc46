//! Whole bodies: their parameters, and the conditions before and after them.

use karri_data::{Pattern, Term};
use karri_process::Variable;

use super::body::Ending;
use super::callables::{CallableId, Meaning};
use super::channels::ChannelId;
use super::headers::Declared;
use super::types::Predicate;
use super::{Checker, equation};
use crate::flow::{Handler, NodeId, Step};
use crate::syntax::{Mode, Name, Routine};

impl<'a> Checker<'a> {
    pub(super) fn predicate(
        &mut self,
        Predicate { module, variable, test, operation }: Predicate<'a>,
    ) {
        self.module = module;
        self.open_body(variable.name.span);
        self.body.ending =
            Some(Ending { result: self.predefined.boolean, outputs: Vec::new(), ensures: None });
        let base = self.out.types.signature.operations[operation].parameters[0];
        let own = self.declare_variable(&variable.name, base);
        let term = test.map_or(Ok(self.out.types.truth(true)), |test| self.test(test));
        if let Some(term) = self.accept(term) {
            let only = equation(
                &self.out.variables,
                vec![(Pattern::Variable(own), true)],
                &[],
                &term,
                variable.name.span,
            );
            self.out.types.signature.define(operation, vec![only]);
        }
    }

    pub(super) fn routine(
        &mut self,
        Declared { module, routine, callable, channels }: Declared<'a>,
    ) {
        let (callable, errors, end) = (self.callables[callable].clone(), self.errors, routine.end);
        self.module = module;
        let entry = self.open_body(routine.name.span);
        self.report_repeats("gate", routine.events.iter().map(|event| &event.name));
        self.report_repeats(
            "parameter",
            routine.parameters.iter().map(|parameter| &parameter.1.name),
        );
        let events = routine.events.iter().zip(channels).enumerate();
        let gates = events
            .map(|(index, (event, channel))| {
                self.declare_gate(&event.name, channel, Handler::Formal(index))
            })
            .collect();
        self.body.flow.throws =
            (0..routine.events.len()).map(|index| self.node(Step::Throw(index), end)).collect();

        let (mut inputs, mut outputs, mut unset) = (Vec::new(), Vec::new(), Vec::new());
        for (parameter, (_, declaration)) in callable.parameters.iter().zip(&routine.parameters) {
            let variable = self.declare_variable(&declaration.name, parameter.sort);
            if parameter.is_input() { &mut inputs } else { &mut unset }.push(variable);
            outputs.extend(parameter.is_output().then_some(Term::Variable(variable)));
            self.body.constants.extend((parameter.mode == Mode::In).then_some(variable));
        }
        let is_function = matches!(callable.meaning, Meaning::Function(_));
        self.body.ending = is_function.then(|| Ending {
            result: callable.result,
            outputs: outputs.clone(),
            ensures: None,
        });
        let start = self.put_before(entry, |next| Step::Declare(unset, next), routine.name.span);
        let (start, last) = self.postconditions(routine, callable.result, outputs.clone(), start);
        let start = self.sequence(&routine.requires, start);
        routine.body.into_iter().for_each(|body| self.statement(body, start, last));

        self.refer_to_writes(&outputs);
        let mut flow = std::mem::take(&mut self.body.flow);
        if self.errors == errors {
            flow.find_live();
            self.check_flow(
                &flow,
                routine,
                (callable.result != self.predefined.nothing).then_some(last),
            );
        }
        match callable.meaning {
            Meaning::Function(index) => {
                (self.out.functions[index].inputs, self.out.functions[index].flow) =
                    (inputs, Some(flow))
            }
            _ => {
                let process = self.process_of(self.processes[&routine.name.key()]).0;
                let process = &mut self.out.processes[process];
                (process.gates, process.inputs, process.flow) = (gates, inputs, Ok(flow));
            }
        }
    }

    /// Gives the node at which the rest starts, and the one at which the text of the body ends.
    fn postconditions(
        &mut self,
        routine: &Routine,
        result: karri_data::SortId,
        outputs: Vec<Term>,
        start: NodeId,
    ) -> (NodeId, NodeId) {
        let (first, has_result, span) =
            (self.blank(), result != self.predefined.nothing, routine.end);
        let (mut start, mut returned, mut names) = (start, Vec::new(), Vec::new());
        if !routine.ensures.is_empty() {
            let mut copies = Vec::new();
            for (mode, declaration) in &routine.parameters {
                let Some(variable) = self.body.variables.get(&declaration.name) else { continue };
                let suffixed = |suffix: &str| Name {
                    text: format!("{}{suffix}", declaration.name.text).into(),
                    span,
                };
                self.body.variables.enter(&suffixed(".out"), variable);
                names.push(suffixed(".out"));
                if *mode != Mode::Out {
                    let copy = self.out.variables.push(self.out.variables[variable].clone());
                    copies.push((copy, Term::Variable(variable)));
                    for name in [suffixed(".in")]
                        .into_iter()
                        .chain((*mode != Mode::InOut).then(|| suffixed("")))
                    {
                        self.body.variables.enter(&name, copy);
                        names.push(name);
                    }
                }
            }
            start = self.put_before(start, |next| Step::Assign(copies, next), routine.name.span);
            let held =
                self.out.variables.push(Variable { name: "result".into(), sort: result, span });
            if has_result {
                names.push(Name { text: "result".into(), span });
                self.body.variables.enter(&names[names.len() - 1], held);
                returned.push(Term::Variable(held));
            }
            self.body.ending.iter_mut().for_each(|ending| ending.ensures = Some((held, first)));
        }
        let last = self.sequence(&routine.ensures, first);
        self.put(last, Step::Return([returned, outputs].concat()), span);
        self.body.variables.leave(&names);
        (start, if has_result { self.blank() } else { first })
    }

    /// A process's index, and its formal events.
    pub(super) fn process_of(&self, id: CallableId) -> (usize, Vec<(Name, ChannelId)>) {
        let Meaning::Process(index) = self.callables[id].meaning else {
            unreachable!("it is in the table of processes")
        };
        (index, self.out.processes[index].events.clone())
    }
}
