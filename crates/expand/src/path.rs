//! What is chosen, named and assumed on the way from a node to an action or an error.

use karri_data::{Condition, Failure, Term, Value, VariableId};
use karri_process::BehaviourId;
use karri_source::Span;

use crate::rules::Engine;
use crate::safety::Risk;
use crate::terms::Terms;
use crate::tree::{Edge, End};

/// The facts of its node, then its own steps in the order of evaluation.
pub type Path = Vec<Step>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Choose(VariableId),
    /// An offer that no partner sends.
    Input(VariableId),
    Let(VariableId, Term),
    /// A condition, and whether it holds.
    Test(Condition, bool),
    /// A call that may fail does not.
    Defined(Term),
    /// The conditions of a rendezvous, of which one that is false excuses another that fails. The
    /// steps after it say the same one by one, which loses only that.
    Together(Vec<Condition>),
    /// A call or a loop went here, after some other step.
    Turn(BehaviourId),
}

impl Step {
    pub fn is_fact(&self) -> bool {
        matches!(self, Step::Test(..) | Step::Defined(_))
    }

    /// The variable that it ranges over.
    pub fn opened(&self) -> Option<VariableId> {
        if let Step::Choose(variable) | Step::Input(variable) = self {
            Some(*variable)
        } else {
            None
        }
    }

    pub fn terms(&self) -> Vec<&Term> {
        match self {
            Step::Choose(_) | Step::Input(_) | Step::Turn(_) => Vec::new(),
            Step::Let(_, term) | Step::Defined(term) => vec![term],
            Step::Test(condition, _) => vec![&condition.left, &condition.right],
            Step::Together(all) => all.iter().flat_map(|it| [&it.left, &it.right]).collect(),
        }
    }

    /// Those that it reads.
    pub fn variables(&self) -> Vec<VariableId> {
        self.terms().into_iter().flat_map(Term::variables).collect()
    }

    pub fn map(&self, change: &mut dyn FnMut(&Term) -> Term) -> Step {
        let mut sides = |it: &Condition| Condition {
            left: change(&it.left),
            right: change(&it.right),
            sort: it.sort,
        };
        match self {
            Step::Test(condition, holds) => Step::Test(sides(condition), *holds),
            Step::Together(all) => Step::Together(all.iter().map(sides).collect()),
            Step::Let(variable, term) => Step::Let(*variable, change(term)),
            Step::Defined(term) => Step::Defined(change(term)),
            Step::Choose(_) | Step::Input(_) | Step::Turn(_) => self.clone(),
        }
    }
}

impl Terms<'_> {
    /// The simplest tests that say a condition holds, or that it does not. `None` if that is false.
    pub fn tests(&self, condition: &Condition, holds: bool) -> Option<Vec<Step>> {
        let signature = self.signature;
        if let Some((equation, is_equal)) = self.equation_in(condition)
            && (holds == is_equal || signature.has_finite_numbers())
        {
            return self.tests(&equation, holds == is_equal);
        }
        let Some(open) = self.differences(condition.clone()) else {
            return (!holds).then(Vec::new);
        };
        match &open[..] {
            _ if holds => Some(open.into_iter().map(|it| Step::Test(it, true)).collect()),
            [] => None,
            [only @ Condition { right: Term::Value(Value::Constant(id), sort), .. }]
                if signature.is_enumeration(*sort)
                    && let [one, other] = signature.sorts[*sort].constructors[..] =>
            {
                let right =
                    Term::apply(signature, if *id == one { other } else { one }, Vec::new());
                self.tests(&Condition { right, ..only.clone() }, true)
            }
            [only] => Some(vec![Step::Test(only.clone(), false)]),
            _ => Some(vec![Step::Test(condition.clone(), false)]),
        }
    }

    /// The two terms that a condition only compares, and whether it says that they are the same.
    fn equation_in(&self, condition: &Condition) -> Option<(Condition, bool)> {
        let Term::Apply(id, arguments) = &condition.left else { return None };
        let (signature, answer) = (self.signature, condition.right.value()?);
        let (left, sort) = (arguments.first()?.clone(), signature.operations[*id].parameters[0]);
        let (right, answers) = match (self.equality(*id), signature.equations(*id)) {
            (Some((yes, no)), _) => (arguments[1].clone(), [yes, no].map(Value::Constant)),
            // As a `case` tests a constant.
            (None, [first, other]) if signature.derived_name(*id) == Some("Test") => {
                let ([pattern], []) = (&first.patterns[..], &first.premises[..]) else {
                    return None;
                };
                let answers = [first.result.value()?.clone(), other.result.value()?.clone()];
                (Some(pattern.term(signature)).filter(|it| it.value().is_some())?, answers)
            }
            _ => return None,
        };
        let is_decisive = answers[0] != answers[1] && answers.contains(answer);
        is_decisive.then_some((Condition { left, right, sort }, answers[0] == *answer))
    }

    /// Gives a variable a value, in a term that is known to have one.
    pub fn replace(&mut self, term: &Term, variable: VariableId, value: &Term) -> Term {
        let mut meaning = |it| if it == variable { value.clone() } else { Term::Variable(it) };
        if term.variables().all(|it| it != variable) {
            return term.clone();
        }
        let simplified = self.evaluate(term, &meaning, &mut Vec::new());
        simplified.unwrap_or_else(|_| term.substitute(&mut meaning))
    }

    /// The same in a path, less the steps that this makes idle.
    pub fn replace_in(&mut self, path: &[Step], variable: VariableId, value: &Term) -> Path {
        let mut replaced = Path::new();
        for step in path {
            let steps = match step {
                Step::Together(_) => vec![step.map(&mut |term| {
                    term.substitute(&mut |it| {
                        if it == variable { value.clone() } else { Term::Variable(it) }
                    })
                })],
                _ => match step.map(&mut |term| self.replace(term, variable, value)) {
                    Step::Test(condition, holds) => (self.tests(&condition, holds))
                        .unwrap_or_else(|| vec![Step::Test(condition, holds)]),
                    Step::Defined(Term::Value(..) | Term::Variable(_)) => Vec::new(),
                    step => vec![step],
                },
            };
            for step in steps {
                replaced.extend((!replaced.contains(&step)).then_some(step));
            }
        }
        replaced
    }
}

impl Engine<'_> {
    /// Adds what is new in a condition whose sides have values. False if it is surely impossible.
    pub fn assume(
        &mut self,
        path: &mut Path,
        condition: &Condition,
        holds: bool,
    ) -> Result<bool, Failure> {
        let Some(tests) = self.terms.tests(condition, holds) else { return Ok(false) };
        for test in tests {
            let Step::Test(condition, holds) = &test else { continue };
            if is_among(&test, path) {
                continue;
            }
            // Each test is judged against those before it, so long paths cost more.
            self.forks += path.len().saturating_sub(self.known) / 2;
            self.count_fork()?;
            let opposite = self.terms.tests(condition, !holds).unwrap_or_default();
            let opposite = if let [only] = &opposite[..] { Some(only) } else { None };
            if opposite.is_some_and(|it| is_among(it, path))
                || !self.solver.is_possible(path, &test)?
            {
                return Ok(false);
            }
            let negation = Step::Test(condition.clone(), !holds);
            if self.solver.is_possible(path, opposite.unwrap_or(&negation))? {
                path.push(test);
            }
        }
        Ok(true)
    }

    /// Goes on past some calls, with an error for each that may fail. False if one surely does.
    /// `guard` is the condition that they are computed for.
    pub fn survive(
        &mut self,
        path: &mut Path,
        risks: &[Term],
        guard: Option<&Condition>,
        span: Span,
    ) -> Result<bool, Failure> {
        for call in risks {
            let Some(Risk { is_sure, example }) = self.risk(path, call)? else { continue };
            let (chosen, mut bound) = (Vec::from_iter(path.iter().filter_map(Step::opened)), None);
            for tests in [Vec::new(), Vec::from_iter(guard.map(|it| Step::Test(it.clone(), true)))]
            {
                if bound.is_none()
                    && self.solver.are_few(&[&path[..], &tests].concat(), chosen.clone())?
                {
                    bound = Some(tests);
                }
            }
            let example = example.map(|it| it.halt(self.terms.signature, span));
            let end = End::Error { call: Some(call.clone()), example, is_sure, bound };
            let error = Edge {
                steps: self.own_steps(path),
                end,
                actions: vec![span],
                arguments: Vec::new(),
            };
            self.errors.push(error);
            if is_sure {
                return Ok(false);
            }
            path.push(Step::Defined(call.clone()));
        }
        Ok(true)
    }

    pub fn own_steps(&self, path: &[Step]) -> Path {
        path[self.known..].iter().filter(|it| !matches!(it, Step::Turn(_))).cloned().collect()
    }
}

/// For a rendezvous whose offers will not be seen.
pub fn choose_inputs(path: &mut [Step]) {
    for step in path {
        if let Step::Input(variable) = *step {
            *step = Step::Choose(variable);
        }
    }
}

fn is_among(test: &Step, path: &[Step]) -> bool {
    let mut sides = test.terms();
    path.contains(test) || path.contains(&test.map(&mut |term| sides.pop().unwrap_or(term).clone()))
}

/// The most times that a path went by one call or loop.
pub fn turns(path: &[Step]) -> usize {
    let all = || path.iter().filter(|it| matches!(it, Step::Turn(_)));
    all().map(|turn| all().filter(|it| *it == turn).count()).max().unwrap_or(0)
}
