//! Any model at source level, as far as [`Model::explain`] tells.

use std::sync::Arc;

use karri_lts::{Budget, ExplainedStep, Explanation, Halt, Label, Model, UnitState};

use crate::moves::distinct;
use crate::stepper::no_such_move;
use crate::{
    Event, Given, Kind, Move, Process, Refusal, SourceAction, State, Step, Stepper, Wanted,
};

/// For each step that a state explains, the units that move in it.
pub type Movers<M> = fn(&M, &[u64], &Budget) -> Result<Vec<Vec<usize>>, Halt>;

/// For each unit of a state, the labels that it is ready for. Empty if the model cannot tell.
pub type Offers<M> = fn(&M, &[u64]) -> Vec<Vec<String>>;

pub struct Explained<M> {
    pub model: M,
    /// For a model whose units have no source, and so no actions.
    pub movers: Option<Movers<M>>,
    pub offers: Offers<M>,
}

impl<M: Model> Explained<M> {
    fn all_steps(&self, state: &State, budget: &Budget) -> Result<Vec<Step>, Halt> {
        let Explanation { units, steps } = self.model.explain(state.words(), budget)?;
        let movers = self.movers.map(|movers| movers(&self.model, state.words(), budget));
        let mut movers = movers.transpose()?.into_iter().flatten();
        let mut sourced = |actions: Vec<(usize, _)>| {
            let placed = actions.into_iter().map(|(unit, span)| (unit, Some(span)));
            let all = placed.chain(movers.next().into_iter().flatten().map(|unit| (unit, None)));
            let name = |unit: usize| units.get(unit).map_or("", |unit| &unit.name).into();
            all.map(|(unit, span)| SourceAction { process: name(unit), span, unit }).collect()
        };
        let step = |ExplainedStep { label, unhidden, target, actions }| Step {
            event: Event {
                kind: if label == Label::INTERNAL { Kind::Hidden } else { Kind::Visible },
                label: self.model.labels().text(label),
                unhidden: unhidden.into(),
                actions: sourced(actions),
            },
            target: target[..].into(),
        };
        Ok(distinct(steps.into_iter().map(step).collect()))
    }
}

impl<M: Model + Send> Stepper for Explained<M> {
    fn internal(&self) -> Arc<str> {
        self.model.labels().text(Label::INTERNAL)
    }

    fn initial(&self, budget: &Budget) -> Result<State, Halt> {
        Ok(self.model.initial(budget)?[..].into())
    }

    fn moves(&self, state: &State, budget: &Budget) -> Result<Vec<Move>, Halt> {
        let steps = self.all_steps(state, budget)?.into_iter().enumerate();
        Ok(steps.map(|(id, step)| Move::closed(id, step.event)).collect())
    }

    fn take(&self, state: &State, id: usize, _: Given, budget: &Budget) -> Result<Step, Refusal> {
        self.all_steps(state, budget)?.into_iter().nth(id).ok_or_else(no_such_move)
    }

    fn take_each(
        &self,
        state: &State,
        picks: &[(usize, Vec<String>)],
        budget: &Budget,
    ) -> Result<Vec<Result<Step, Refusal>>, Halt> {
        let steps = self.all_steps(state, budget)?;
        Ok(picks.iter().map(|pick| steps.get(pick.0).cloned().ok_or_else(no_such_move)).collect())
    }

    fn steps(&self, state: &State, wanted: Wanted, budget: &Budget) -> Result<Vec<Step>, Halt> {
        let mut steps = self.all_steps(state, budget)?;
        steps.retain(|step| wanted.is(&step.event));
        Ok(steps)
    }

    fn processes(&self, state: &State, budget: &Budget) -> Result<Vec<Process>, Halt> {
        let mut processes = self.places(state, budget)?;
        for (process, offers) in processes.iter_mut().zip((self.offers)(&self.model, state.words()))
        {
            process.is_stopped = offers.is_empty();
            process.offers = offers.into_iter().map(|label| (label, None)).collect();
        }
        Ok(processes)
    }

    fn places(&self, state: &State, budget: &Budget) -> Result<Vec<Process>, Halt> {
        let process = |UnitState { name, span, variables }| Process {
            name: name.into(),
            span,
            is_stopped: false,
            variables,
            offers: Vec::new(),
        };
        Ok(self.model.explain(state.words(), budget)?.units.into_iter().map(process).collect())
    }
}
