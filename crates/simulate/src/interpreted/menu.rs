//! The moves of one state. Its rendezvous come first, then its open choices, then its faults.

use foldhash::{HashMap, HashSet};
use karri_data::{Constraint, Reader, SortId, Value, VariableId};
use karri_lts::{Budget, Halt, Relabel};
use karri_process::{Participant, Rendezvous, Situation, ValueChoice};
use karri_source::{Diagnostic, Span};

use super::{Interpreted, blame, input_sorts};
use crate::moves::distinct;
use crate::stepper::no_such_move;
use crate::{Event, Given, Input, Kind, Move, Refusal, State, Step, Values};

pub(super) const EXAMPLES: usize = 6;

pub(super) struct Menu<'a, Function> {
    model: &'a Interpreted<Function>,
    situation: Situation<'a>,
    rendezvous: Vec<Rendezvous>,
    choices: Vec<ValueChoice>,
    budget: &'a Budget,
}

/// The inputs of a rendezvous, or the variables of a choice.
struct Question {
    variables: Vec<VariableId>,
    sorts: Vec<SortId>,
    constraint: Constraint,
    participants: Vec<Participant>,
}

#[derive(Default)]
struct Answers {
    tuples: Vec<Vec<Value>>,
    is_all: bool,
    /// The first that some tuple met.
    fault: Option<Diagnostic>,
}

impl<'a, Function: Relabel> Menu<'a, Function> {
    pub fn new(
        model: &'a Interpreted<Function>,
        situation: Situation<'a>,
        choices: Vec<ValueChoice>,
        budget: &'a Budget,
    ) -> Self {
        Menu { model, rendezvous: situation.rendezvous().collect(), situation, choices, budget }
    }

    fn choice(&self, id: usize) -> Option<&ValueChoice> {
        self.choices.get(id.checked_sub(self.rendezvous.len())?)
    }

    fn question(&self, id: usize) -> Option<Question> {
        let Some(rendezvous) = self.rendezvous.get(id) else {
            return self.choice(id).map(|choice| Question {
                variables: choice.variables.clone(),
                sorts: self.model.choice_sorts(choice),
                constraint: choice.constraint.clone(),
                participants: vec![choice.by],
            });
        };
        Some(Question {
            variables: rendezvous.inputs.iter().map(|input| input.1).collect(),
            sorts: input_sorts(rendezvous),
            constraint: rendezvous.constraint.clone(),
            participants: rendezvous.participants.clone(),
        })
    }

    fn fits(&mut self, id: usize, tuple: &[Value]) -> Result<bool, Halt> {
        match self.choice(id) {
            Some(choice) => Ok(self.model.may_hold(&choice.constraint, tuple, self.budget)),
            None => Ok(self.situation.fill(id, tuple)?.is_some()),
        }
    }

    /// The first `most` tuples that fit, in order or by a seed.
    fn answers(&mut self, id: usize, most: usize, seed: Option<u64>) -> Result<Answers, Halt> {
        let Some(Question { sorts, constraint, .. }) = self.question(id) else {
            return Ok(Answers::default());
        };
        let candidates = self.model.candidates(&sorts, &constraint, self.budget)?;
        let mut answers = Answers { is_all: candidates.is_exhaustive(), ..Answers::default() };
        for tuple in candidates.tuples(seed) {
            match self.fits(id, &tuple) {
                Ok(true) if answers.tuples.len() == most => answers.is_all = false,
                Ok(true) => {
                    answers.tuples.push(tuple);
                    continue;
                }
                Ok(false) => continue,
                // A limit would be met again by each further tuple, at the same cost.
                Err(halt @ Halt::Cut(_)) => {
                    (answers.fault, answers.is_all) = (Some(blame(halt)?), false);
                }
                Err(halt) => {
                    answers.fault = answers.fault.or(blame(halt).ok());
                    continue;
                }
            }
            break;
        }
        Ok(answers)
    }

    fn texts(&self, Answers { tuples, is_all, .. }: &Answers) -> Values {
        let texts =
            |tuple: &Vec<Value>| tuple.iter().map(|it| it.text(self.model.signature())).collect();
        Values { tuples: distinct(tuples.iter().map(texts).collect()), is_all: *is_all }
    }

    pub fn values(&mut self, id: usize, most: usize) -> Result<Values, Halt> {
        let answers = self.answers(id, most, None)?;
        Ok(self.texts(&answers))
    }

    pub fn moves(&mut self) -> Result<Vec<Move>, Halt> {
        let (count, mut moves) = (self.rendezvous.len() + self.choices.len(), Vec::new());
        for id in 0..count {
            moves.extend(self.entry(id)?);
        }
        self.tell_apart(&mut moves)?;
        moves.extend(self.situation.faults().zip(count..).map(|((by, fault), id)| {
            let event = self.model.bare_event(Kind::Hidden, "run-time error".into(), *by);
            Move { fault: Some(fault.clone()), ..Move::closed(id, event) }
        }));
        Ok(moves)
    }

    /// `None` if no value fits. A rendezvous that only one tuple fits is closed.
    fn entry(&mut self, id: usize) -> Result<Option<Move>, Halt> {
        let (model, answers) = (self.model, self.answers(id, EXAMPLES, None)?);
        let event = match (self.rendezvous.get(id), &answers.tuples[..]) {
            (_, []) if answers.is_all && answers.fault.is_none() => return Ok(None),
            (Some(rendezvous), [only]) if answers.is_all && answers.fault.is_none() => {
                let values = self.situation.fill(id, only)?.expect("they fit");
                return Ok(Some(Move::closed(id, model.event(rendezvous, &values)?)));
            }
            (Some(rendezvous), tuples) => {
                let example = tuples.first().map(|it| self.situation.fill(id, it)).transpose()?;
                model.open_event(rendezvous, example.flatten().as_deref())?
            }
            (None, _) => model.open_choice(&self.choices[id - self.rendezvous.len()]),
        };
        let variables = self.question(id).map(|it| it.variables).unwrap_or_default();
        let inputs: Vec<_> = variables.into_iter().map(|it| model.input(it)).collect();
        let examples = self.texts(&answers);
        let is_hopeless = answers.tuples.is_empty() && (answers.is_all || inputs.is_empty());
        let fault = answers.fault.filter(|_| is_hopeless);
        Ok(Some(Move { inputs, examples, fault, ..Move::closed(id, event) }))
    }

    /// Of the rendezvous with one event, drops those that repeat another, and gives the rest the
    /// variables in which they differ.
    fn tell_apart(&mut self, moves: &mut Vec<Move>) -> Result<(), Halt> {
        let mut groups = HashMap::<&Event, Vec<(usize, usize)>>::default();
        for (index, made) in moves.iter().enumerate().filter(|it| it.1.id < self.rendezvous.len()) {
            groups.entry(&made.event).or_default().push((index, made.id));
        }
        let groups: Vec<_> = groups.into_values().filter(|group| group.len() > 1).collect();
        let mut repeated = HashSet::default();
        for group in groups {
            let (mut targets, mut kept) = (HashSet::default(), Vec::new());
            for (index, id) in group {
                let is_closed = moves[index].inputs.is_empty() && moves[index].fault.is_none();
                if is_closed && !targets.insert(self.fire(id, Given::Texts(&[])).ok()) {
                    repeated.insert(id);
                } else {
                    kept.push((index, distinct(self.situation.variables(id).cloned().collect())));
                }
            }
            let mut counts = HashMap::<_, usize>::default();
            kept.iter().flat_map(|it| &it.1).for_each(|it| *counts.entry(it).or_default() += 1);
            for (index, variables) in &kept {
                let own = variables.iter().filter(|it| counts[it] < kept.len());
                moves[*index].chosen = self.model.variables(own);
            }
        }
        moves.retain(|made| !repeated.contains(&made.id));
        Ok(self.budget.poll()?)
    }

    pub fn take(&mut self, state: &State, id: usize, given: Given) -> Result<Step, Refusal> {
        if id < self.rendezvous.len() {
            return self.fire(id, given);
        }
        let Some(index) = self.choice(id).map(|_| id - self.rendezvous.len()) else {
            let fault =
                self.situation.faults().nth(id - self.rendezvous.len() - self.choices.len());
            return Err(fault.map_or(no_such_move(), |it| Halt::Fault(it.1.clone().into()).into()));
        };
        let (values, choice, mut target) =
            (self.inputs(id, given)?, &self.choices[index], state.clone());
        let event = self.model.choice_event(choice, &values);
        target.chosen.push((choice.place.clone(), values));
        Ok(Step { event, target })
    }

    fn fire(&mut self, id: usize, given: Given) -> Result<Step, Refusal> {
        let (inputs, rendezvous) = (self.inputs(id, given)?, (id, &self.rendezvous[id]));
        let step = self.model.step(&mut self.situation, rendezvous, &inputs, |_| true)?;
        step.ok_or_else(no_such_move)
    }

    /// Values that fit.
    fn inputs(&mut self, id: usize, given: Given) -> Result<Vec<Value>, Refusal> {
        let (model, question) = (self.model, self.question(id).ok_or_else(no_such_move)?);
        let refusal = |message: String| {
            let spans = question.participants.iter().map(|it| model.span(it.behaviour));
            Refusal::from(spans.fold(Diagnostic::error(message), |error, span| error.at(span, "")))
        };
        let texts = match given {
            Given::Texts(texts) if texts.len() == question.sorts.len() => texts,
            Given::Texts([_, ..]) => {
                return Err(refusal("that is not one value for each input".into()));
            }
            Given::Texts([]) | Given::Random(_) => {
                let seed = if let Given::Random(seed) = given { Some(seed) } else { None };
                let Answers { mut tuples, is_all, fault } = self.answers(id, 1, seed)?;
                return match (tuples.pop(), fault) {
                    (Some(tuple), _) if is_all || seed.is_some() => Ok(tuple),
                    (None, Some(fault)) => Err(Halt::Fault(fault.into()).into()),
                    _ => Err(refusal("this needs a value for each input".into())),
                };
            }
        };
        let reader = std::cell::LazyCell::new(|| Reader::new(model.signature()));
        let read = |(text, &sort): (&&str, _)| model.read(&reader, sort, text, self.budget);
        let values: Vec<_> =
            texts.iter().zip(&question.sorts).map(read).collect::<Result<_, _>>()?;
        if self.fits(id, &values)? {
            return Ok(values);
        }
        let given =
            model.variables(&Vec::from_iter(question.variables.iter().copied().zip(values)));
        let given: Vec<_> = given.iter().map(|(name, value)| format!("{name} = {value}")).collect();
        let condition = model.constraint_text(&question.constraint, &question.variables);
        Err(refusal(format!("`{condition}` is false with {}", given.join(", "))))
    }

    /// What each unit offers on its own.
    pub fn offers(&self) -> Vec<(usize, String, Span)> {
        let actions =
            self.situation.offers().map(|it| (it.participants[0], self.model.pattern(&it)));
        let choices =
            self.choices.iter().map(|it| (it.by, self.model.open_choice(it).label.to_string()));
        let placed = |(by, text): (Participant, _)| (by.unit, text, self.model.span(by.behaviour));
        distinct(actions.chain(choices).map(placed).collect())
    }
}

impl<Function: Relabel> Interpreted<Function> {
    fn input(&self, variable: VariableId) -> Input {
        let variable = &self.program().variables[variable];
        Input {
            name: variable.name.clone(),
            sort: self.signature().sorts[variable.sort].name.clone(),
        }
    }
}
