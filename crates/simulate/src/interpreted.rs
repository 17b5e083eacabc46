//! A program at source level. It runs on the interpreter, where no optimisation has merged places
//! or dropped variables.

mod choices;
mod menu;
mod outline;
mod samples;
mod texts;
mod values;

use std::cell::LazyCell;
use std::sync::Arc;

use karri_data::{Domains, Reader, Signature, SortId, Value};
use karri_lts::{Action, Budget, Halt, Label, Labels, Model, Relabel, Relabelled};
use karri_process::{Casting, Interpreter, Program, Rendezvous, Shape, Situation};
use karri_source::Diagnostic;

use self::choices::Unlisted;
use crate::moves::distinct;
use crate::{Event, Given, Move, Outline, Process, Refusal, State, Step, Stepper, Values, Wanted};

/// Gives the value of an expression in the sort of that name, as labels show it.
pub type Evaluator = Box<dyn Fn(&str, &str, &Budget) -> Result<String, Refusal> + Send + Sync>;

/// The most that a relabelling does, which says how much a label tells of the values behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    Nothing,
    Hides,
    Renames,
}

pub struct Interpreted<Function> {
    model: Relabelled<Box<Interpreter>, Function>,
    changes: Changes,
    evaluator: Option<Evaluator>,
}

impl<Function: Relabel> Interpreted<Function> {
    /// The labels that `function` gives go to `labels`, which spells the internal action.
    pub fn new(
        (program, mut domains): (Program, Domains),
        (function, changes): (Function, Changes),
        labels: Labels,
        evaluator: Option<Evaluator>,
    ) -> Self {
        // A sort's own bounds then hold for a typed value, as a range does.
        for (sort, bounds) in program.signature.numeral_bounds.iter() {
            if let (Some((low, high)), None) = (*bounds, domains.restriction(sort)) {
                let _ = domains.restrict(&program.signature, sort, low, high);
            }
        }
        let interpreter =
            Interpreter::new(program, domains).with_machine_arithmetic().with_places_of_stops();
        let model = Relabelled::into_table(Box::new(interpreter), function, labels);
        Interpreted { model, changes, evaluator }
    }

    pub fn interpreter(&self) -> &Interpreter {
        self.model.inner()
    }

    pub fn function(&self) -> &Function {
        self.model.function()
    }

    fn program(&self) -> &Program {
        self.interpreter().program()
    }

    fn signature(&self) -> &Signature {
        &self.program().signature
    }

    /// The step that a rendezvous makes with these inputs, if they fit and its event `is_wanted`.
    fn step(
        &self,
        situation: &mut Situation,
        (id, rendezvous): (usize, &Rendezvous),
        inputs: &[Value],
        is_wanted: impl FnOnce(&Event) -> bool,
    ) -> Result<Option<Step>, Halt> {
        let Some(values) = situation.fill(id, inputs)? else { return Ok(None) };
        let event = self.event(rendezvous, &values)?;
        let target = is_wanted(&event).then(|| situation.target(id, values)).transpose()?;
        Ok(target.map(|target| Step { event, target: target[..].into() }))
    }

    /// Shows each step that has a label to `pick`, with its rendezvous, until that gives something.
    fn find_step<T>(
        &self,
        state: &State,
        wanted: Wanted,
        budget: &Budget,
        mut pick: impl FnMut(Step, &Situation, usize) -> Option<T>,
    ) -> Result<Option<T>, Halt> {
        let (Wanted::Label(text) | Wanted::Unhidden(text)) = wanted;
        let chooser = &mut |choice| self.choose(state, choice, Unlisted::Guessed(text), budget);
        let mut situation = self.interpreter().situation(state.words(), chooser, budget)?;
        let reader = LazyCell::new(|| Reader::new(self.signature()));
        for (id, rendezvous) in situation.rendezvous().collect::<Vec<_>>().iter().enumerate() {
            for inputs in self.inputs_for(rendezvous, wanted, &reader, budget)? {
                let step = match self
                    .step(&mut situation, (id, rendezvous), &inputs, |it| wanted.is(it))
                {
                    Err(Halt::Fault(_)) => None,
                    step => step?,
                };
                if let Some(picked) = step.and_then(|step| pick(step, &situation, id)) {
                    return Ok(Some(picked));
                }
            }
        }
        Ok(None)
    }

    /// The inputs of a rendezvous that are worth trying for a label.
    fn inputs_for<'a>(
        &self,
        rendezvous: &Rendezvous,
        wanted: Wanted,
        reader: &LazyCell<Reader<'a>, impl FnOnce() -> Reader<'a>>,
        budget: &Budget,
    ) -> Result<Vec<Vec<Value>>, Halt> {
        let (text, is_real, is_open_to_all) = match wanted {
            Wanted::Unhidden(text) => (text, true, false),
            Wanted::Label(text) if rendezvous.is_hidden => {
                if *self.shown(None)?.1 != *text {
                    return Ok(Vec::new());
                }
                (text, false, true)
            }
            Wanted::Label(text) => match self.changes {
                Changes::Hides if *self.shown(None)?.1 == *text => (text, false, true),
                Changes::Renames => (text, false, true),
                _ => (text, true, false),
            },
        };
        if is_real && Action::first_word(text) != self.program().channel_name(rendezvous.channel) {
            return Ok(Vec::new());
        } else if rendezvous.inputs.is_empty() {
            return Ok(vec![Vec::new()]);
        }
        let (sorts, offers) = (input_sorts(rendezvous), Action::parts(text).1.collect::<Vec<_>>());
        let mut tuples = match is_open_to_all {
            true => self.all_or_some(&sorts, &rendezvous.constraint, &offers, budget)?.to_vec(),
            false => Vec::new(),
        };
        let read = |(&(at, _), &sort): (&(usize, _), &SortId)| {
            reader.read(sort, offers.get(at)?).filter(|value| self.admits(sort, value, budget))
        };
        tuples.extend(rendezvous.inputs.iter().zip(&sorts).map(read).collect::<Option<_>>());
        Ok(tuples)
    }
}

fn input_sorts(rendezvous: &Rendezvous) -> Vec<SortId> {
    rendezvous.inputs.iter().map(|&(at, _)| rendezvous.offers[at].0).collect()
}

/// The message of a halt that one move is to blame for.
fn blame(halt: Halt) -> Result<Diagnostic, Halt> {
    match halt {
        Halt::Fault(error) | Halt::Cut(karri_lts::Limit::Step(error)) => Ok(*error),
        halt => Err(halt),
    }
}

impl<Function: Relabel + Send> Stepper for Interpreted<Function> {
    fn internal(&self) -> Arc<str> {
        self.model.labels().text(Label::INTERNAL)
    }

    fn initial(&self, budget: &Budget) -> Result<State, Halt> {
        Ok(self.model.initial(budget)?[..].into())
    }

    fn moves(&self, state: &State, budget: &Budget) -> Result<Vec<Move>, Halt> {
        self.in_menu(state, budget, |menu| menu.moves())
    }

    fn take(
        &self,
        state: &State,
        id: usize,
        given: Given,
        budget: &Budget,
    ) -> Result<Step, Refusal> {
        self.in_menu(state, budget, |menu| menu.take(state, id, given))
    }

    fn take_each(
        &self,
        state: &State,
        picks: &[(usize, Vec<String>)],
        budget: &Budget,
    ) -> Result<Vec<Result<Step, Refusal>>, Halt> {
        self.in_menu(state, budget, |menu| {
            let take = |(id, tuple): &(usize, Vec<String>)| {
                budget.poll()?;
                let texts: Vec<_> = tuple.iter().map(String::as_str).collect();
                Ok(menu.take(state, *id, Given::Texts(&texts)))
            };
            picks.iter().map(take).collect()
        })
    }

    fn values(
        &self,
        state: &State,
        id: usize,
        most: usize,
        budget: &Budget,
    ) -> Result<Values, Halt> {
        self.in_menu(state, budget, |menu| menu.values(id, most))
    }

    fn steps(&self, state: &State, wanted: Wanted, budget: &Budget) -> Result<Vec<Step>, Halt> {
        let mut steps = Vec::new();
        self.find_step(state, wanted, budget, |step, _, _| {
            steps.push(step);
            None::<()>
        })?;
        Ok(distinct(steps))
    }

    fn processes(&self, state: &State, budget: &Budget) -> Result<Vec<Process>, Halt> {
        let mut processes = self.places(state, budget)?;
        // Where the processes are is worth knowing even if the state cannot be expanded.
        let offers = self.in_menu(state, budget, |menu| Ok(menu.offers()));
        for (unit, text, span) in offers.or_else(|halt| blame(halt).map(|_| Vec::new()))? {
            processes[unit].offers.push((text, Some(span)));
        }
        Ok(processes)
    }

    fn places(&self, state: &State, _: &Budget) -> Result<Vec<Process>, Halt> {
        let tree = self.interpreter().tree(state.words());
        Ok(tree.units().map(|(bound, is_stopped)| self.process(bound, is_stopped)).collect())
    }

    fn outline(&self, state: &State) -> Vec<Outline> {
        self.outline_of(&self.interpreter().tree(state.words()))
    }

    fn shape(&self, state: &State) -> Option<Shape> {
        Some(self.interpreter().tree(state.words()).shape())
    }

    fn casting(
        &self,
        state: &State,
        wanted: Wanted,
        fits: &dyn Fn(&Step) -> bool,
        budget: &Budget,
    ) -> Result<Option<Casting>, Halt> {
        self.find_step(state, wanted, budget, |step, it, id| fits(&step).then(|| it.casting(id)))
    }
}
