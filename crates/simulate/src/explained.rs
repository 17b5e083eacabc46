//! Any model at source level, as far as [`Model::explain`] tells.

use std::sync::Arc;

use karri_lts::{Budget, ExplainedStep, Explanation, Halt, Label, Model, UnitState};

use crate::stepper::{distinct, no_such_move};
use crate::{
    Event, Given, Kind, Move, Process, Refusal, SourceAction, State, Step, Stepper, Wanted,
};

pub struct Explained<M>(pub M);

impl<M: Model> Explained<M> {
    fn all_steps(&self, state: &State, budget: &Budget) -> Result<Vec<Step>, Halt> {
        let Explanation { units, steps } = self.0.explain(state.words(), budget)?;
        let action = |(unit, span): (usize, _)| {
            let process = units.get(unit).map_or("", |unit| &unit.name).into();
            SourceAction { process, span: Some(span), unit }
        };
        let step = |ExplainedStep { label, unhidden, target, actions }| Step {
            event: Event {
                kind: if label == Label::INTERNAL { Kind::Hidden } else { Kind::Visible },
                label: self.0.labels().text(label),
                unhidden: unhidden.into(),
                actions: actions.into_iter().map(action).collect(),
            },
            target: target[..].into(),
        };
        Ok(distinct(steps.into_iter().map(step).collect()))
    }
}

impl<M: Model + Send> Stepper for Explained<M> {
    fn internal(&self) -> Arc<str> {
        self.0.labels().text(Label::INTERNAL)
    }

    fn initial(&self, budget: &Budget) -> Result<State, Halt> {
        Ok(self.0.initial(budget)?[..].into())
    }

    fn moves(&self, state: &State, budget: &Budget) -> Result<Vec<Move>, Halt> {
        let steps = self.all_steps(state, budget)?.into_iter().enumerate();
        Ok(steps.map(|(id, step)| Move::closed(id, step.event)).collect())
    }

    fn take(&self, state: &State, id: usize, _: Given, budget: &Budget) -> Result<Step, Refusal> {
        self.all_steps(state, budget)?.into_iter().nth(id).ok_or_else(no_such_move)
    }

    fn steps(&self, state: &State, wanted: Wanted, budget: &Budget) -> Result<Vec<Step>, Halt> {
        let mut steps = self.all_steps(state, budget)?;
        steps.retain(|step| wanted.is(&step.event));
        Ok(steps)
    }

    fn processes(&self, state: &State, budget: &Budget) -> Result<Vec<Process>, Halt> {
        let process = |UnitState { name, span, variables }| Process {
            name: name.into(),
            span,
            is_stopped: false,
            variables,
            offers: Vec::new(),
        };
        Ok(self.0.explain(state.words(), budget)?.units.into_iter().map(process).collect())
    }
}
