//! The path to the current point as a sequence chart. Its steps are known, so nothing is searched for.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use karri_lts::{Budget, Halt, States};
use karri_process::Casting;
use karri_replay::{Actor, Ending, Link, Replay, Step, Waiting};

use super::{Event, Kind, Node, NodeId, Simulation, Wanted};
use crate::charts::Exhibit;

/// Those of the last chart, by the node that each step reaches. Each costs as much as a menu, and
/// the next chart has most of the same steps.
pub(super) type Castings = Mutex<HashMap<NodeId, Option<Casting>>>;

struct Taken<'a> {
    from: Node<'a>,
    event: &'a Event,
    to: Node<'a>,
}

impl Simulation {
    /// The last `most_steps` of the path, under their own numbers. Its cost does not depend on the others.
    ///
    /// ```
    /// use karri::{Budget, Loader};
    ///
    /// let (folder, budget) = (tempfile::tempdir().unwrap(), Budget::default());
    /// let model = folder.path().join("clock.aut");
    /// std::fs::write(&model, "des (0, 2, 2)\n(0, TICK, 1)\n(1, TOCK, 0)\n").unwrap();
    /// let mut simulation = Loader::default().simulate(&model, 0, &budget).unwrap();
    /// simulation.random(9, &budget).unwrap();
    ///
    /// let chart = simulation.exhibit(2, &budget).unwrap().chart.unwrap();
    /// let steps: Vec<_> = chart.steps.iter().map(|it| (it.number, &*it.label)).collect();
    /// assert_eq!(steps, [(8, "TOCK"), (9, "TICK")]);
    /// ```
    pub fn exhibit(&self, most_steps: usize, budget: &Budget) -> Result<Exhibit, Halt> {
        let steps = self.last_steps(most_steps);
        let (replay, castings) = (self.replay(&steps, budget)?, self.castings(&steps, budget)?);
        let skipped = self.here().steps - steps.len();
        let mut exhibit =
            Exhibit::of((replay, &castings), &self.name, self.stepper(), self.compiled.as_ref());
        if let Some(chart) = &mut exhibit.chart {
            chart.length += skipped;
            chart.steps.iter_mut().for_each(|step| step.number += skipped);
            let later = |step: usize| if step == 0 { 0 } else { step.saturating_add(skipped) };
            let lives = chart.lifelines.iter_mut().flat_map(|it| &mut it.lives);
            lives.for_each(|life| *life = later(life.start)..later(life.end));
        }
        Ok(exhibit)
    }

    /// A choice is no step.
    fn last_steps(&self, most: usize) -> Vec<Taken<'_>> {
        let into = |to| self.taken_into(to);
        let all = std::iter::successors(into(self.here()), |step| into(step.from));
        let mut steps: Vec<_> = all.filter(|it| it.event.kind != Kind::Choice).take(most).collect();
        steps.reverse();
        steps
    }

    fn taken_into<'a>(&'a self, to: Node<'a>) -> Option<Taken<'a>> {
        let (parent, event) = to.from?;
        Some(Taken { from: self.node(parent)?, event, to })
    }

    fn castings(&self, steps: &[Taken], budget: &Budget) -> Result<Vec<Option<Casting>>, Halt> {
        let mut known = self.castings.lock().unwrap_or_else(PoisonError::into_inner);
        let casting = |&Taken { from, event, to }: &Taken| {
            if let Some(casting) = known.get(&to.id) {
                return Ok(casting.clone());
            }
            budget.poll()?;
            let fits = |step: &super::Step| step.event == *event && step.target == *to.state;
            self.stepper().casting(from.state, Wanted::Unhidden(&event.unhidden), &fits, budget)
        };
        let castings: Vec<_> = steps.iter().map(casting).collect::<Result<_, Halt>>()?;
        *known = steps.iter().map(|it| it.to.id).zip(castings.iter().cloned()).collect();
        Ok(castings)
    }

    fn replay(&self, steps: &[Taken], budget: &Budget) -> Result<Replay, Halt> {
        let mut states = States::default();
        let nodes = steps.iter().map(|it| it.from).chain([self.here()]);
        nodes.for_each(|node| states.push(node.state.words()));
        let ending = self.ending(budget)?;
        let processes = match ending {
            Ending::Ordinary => Vec::new(),
            _ => self.stepper().processes(self.state(), budget).unwrap_or_default(),
        };
        Ok(Replay {
            steps: steps.iter().map(|it| Arc::new(told(it.event))).collect(),
            links: (0..steps.len() as u32).map(|from| Link { from, rejoins: None }).collect(),
            states,
            is_weak: false,
            ending,
            processes: processes.into_iter().map(Waiting::from).collect(),
            sources: self.sources().clone(),
        })
    }

    fn ending(&self, budget: &Budget) -> Result<Ending, Halt> {
        Ok(match self.moves(budget) {
            Ok(moves) if moves.is_empty() => Ending::DeadEnd,
            Ok(moves) => match moves.into_iter().find_map(|it| it.fault) {
                Some(fault) => Ending::Faulty(Halt::Fault(fault.into())),
                None => Ending::Ordinary,
            },
            Err(halt) if halt.blames_state() => Ending::Faulty(halt),
            Err(halt) => return Err(halt),
        })
    }
}

fn told(Event { label, unhidden, actions, .. }: &Event) -> Step {
    let actors = actions.iter().cloned().map(Actor::from).collect();
    Step { label: label.clone(), unhidden: unhidden.clone(), actors, ..Step::default() }
}
