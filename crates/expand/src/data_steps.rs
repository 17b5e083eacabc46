//! The steps that only compute: guards, assignments, choices of values, calls and renamings.

use std::rc::Rc;

use karri_data::{Condition, Failure, Term, VariableId};
use karri_process::{Behaviour, BehaviourId, GateId, Port};

use crate::agent::Closure;
use crate::path::{Path, Step};
use crate::rules::{Engine, Pending};
use crate::solver::Reach;

impl Engine<'_> {
    /// The ways on from a behaviour that is no action, choice or operator with running operands.
    pub fn data_step(&mut self, closure: Closure, mut path: Path) -> Result<Pending, Failure> {
        let (program, id) = (self.program, closure.behaviour);
        let renamed =
            |(inner, outer): (&GateId, &GateId)| Some((*inner, *closure.ports.get(outer)?));
        let (next, variables, terms): (_, Vec<_>, Vec<_>) = match self.behaviour(id) {
            Behaviour::Guard { condition, body } => {
                return self.branch(&closure, condition, &[*body], path);
            }
            Behaviour::If { condition, then, otherwise } => {
                return self.branch(&closure, condition, &[*then, *otherwise], path);
            }
            Behaviour::Sum { variables, body } => {
                let chosen: Vec<_> =
                    variables.iter().map(|&it| self.solver.declare(it, Reach::Open)).collect();
                path.extend(chosen.iter().copied().map(Step::Choose));
                let values = variables.iter().copied().zip(chosen.into_iter().map(Term::Variable));
                return Ok(vec![(closure.at(*body).assign(values), path)]);
            }
            Behaviour::Assign { assignments, body } => {
                let (variables, terms) = assignments.iter().map(|(to, term)| (*to, term)).unzip();
                (closure.at(*body), variables, terms)
            }
            Behaviour::Call { process, gates, arguments } => {
                let process = &program.processes[*process];
                let ports = Rc::new(process.gates.iter().zip(gates).filter_map(renamed).collect());
                let next = Closure { behaviour: process.body, values: Rc::default(), ports };
                (next, process.parameters.clone(), arguments.iter().collect())
            }
            Behaviour::Hide { gates, body } => {
                let hidden = gates.iter().map(|&gate| (gate, Port { gate, hidden: true }));
                (closure.at(*body).connect(hidden), Vec::new(), Vec::new())
            }
            Behaviour::Relabel { inner_to_outer, body } => {
                let ports = inner_to_outer.iter().filter_map(|it| renamed((&it.0, &it.1)));
                (closure.at(*body).connect(ports), Vec::new(), Vec::new())
            }
            Behaviour::Repeat(target) => (closure.at(*target), Vec::new(), Vec::new()),
            _ => return Ok(Pending::new()),
        };
        let Some(values) = self.evaluate(&closure, terms, &mut path)? else {
            return Ok(Pending::new());
        };
        let values = self.named(variables.into_iter().zip(values), &mut path);
        Ok(vec![(next.assign(values), path)])
    }

    /// `ways` has the behaviour for where the condition holds, then any for where it does not.
    fn branch(
        &mut self,
        closure: &Closure,
        condition: &Condition,
        ways: &[BehaviourId],
        mut path: Path,
    ) -> Result<Pending, Failure> {
        let (sides, mut open) = (vec![&condition.left, &condition.right], Pending::new());
        let sides = self.evaluate(closure, sides, &mut path)?;
        let Some(Ok([left, right])) = sides.map(<[Term; 2]>::try_from) else { return Ok(open) };
        let condition = Condition { left, right, sort: condition.sort };
        for (&way, holds) in ways.iter().zip([true, false]) {
            let mut path = path.clone();
            if self.assume(&mut path, &condition, holds)? {
                open.push((closure.at(way), path));
            }
        }
        Ok(open)
    }

    /// `None` if one of the terms surely fails.
    pub fn evaluate(
        &mut self,
        closure: &Closure,
        terms: Vec<&Term>,
        path: &mut Path,
    ) -> Result<Option<Vec<Term>>, Failure> {
        let (mut risks, span) = (Vec::new(), self.program.behaviours[closure.behaviour].span);
        let values = terms
            .into_iter()
            .map(|it| self.terms.evaluate(it, &|it| closure.value(it), &mut risks));
        let values: Vec<_> = values.collect::<Result<_, _>>()?;
        let guard = match (self.behaviour(closure.behaviour), &values[..]) {
            (Behaviour::Guard { condition, .. }, [left, right]) if !risks.is_empty() => {
                Some(Condition { left: left.clone(), right: right.clone(), sort: condition.sort })
            }
            _ => None,
        };
        Ok(self.survive(path, &risks, guard.as_ref(), span)?.then_some(values))
    }

    /// Gives each long term a name, so that copies of it stay short.
    pub fn named(
        &mut self,
        values: impl Iterator<Item = (VariableId, Term)>,
        path: &mut Path,
    ) -> Vec<(VariableId, Term)> {
        let mut values: Vec<_> = values.collect();
        for (variable, term) in values.iter_mut().filter(|it| self.terms.is_long(&it.1)) {
            let name = self.solver.declare(*variable, Reach::Computed);
            path.push(Step::Let(name, std::mem::replace(term, Term::Variable(name))));
        }
        values
    }
}
