//! What a picture shows of a graph: some or all of its states, and the steps among them.

use karri_lts::{Action, Graph, Label, Model};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Plain,
    /// It has no successor, and is initial or entered by a label other than `exit`.
    Deadlock,
    /// It has no successor, and only `exit` enters it.
    Terminated,
    /// A run-time error happens in it.
    Faulty,
    /// It may have transitions that are not drawn.
    Unexplored,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct State {
    pub number: u32,
    pub kind: Kind,
    /// What is shown in place of the number.
    pub name: Option<String>,
}

impl State {
    pub fn text(&self) -> String {
        self.name.clone().unwrap_or_else(|| self.number.to_string())
    }
}

/// A transition, between two indices of [`Figure::states`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Step {
    pub from: usize,
    pub to: usize,
    pub label: String,
    pub hidden: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Figure {
    pub states: Vec<State>,
    pub steps: Vec<Step>,
    /// An index of `states`, if the initial one is among them.
    pub initial: Option<usize>,
}

impl Figure {
    /// Where a layout starts: in a part without the initial state, one that no other leads to.
    pub(crate) fn top(&self) -> usize {
        let mut is_entered = vec![false; self.states.len()];
        self.steps.iter().for_each(|step| is_entered[step.to] |= step.from != step.to);
        self.initial.or(is_entered.iter().position(|&is_entered| !is_entered)).unwrap_or(0)
    }

    /// The whole graph, with its steps in the order of its rows.
    pub fn of(graph: &Graph) -> Figure {
        let names = graph.labels().table();
        let numbers = 0..graph.states() as u32;
        let steps: Vec<Step> = (numbers.clone())
            .flat_map(|from| graph.successors(from).map(move |(label, to)| (from, label, to)))
            .map(|(from, label, to)| Step {
                from: from as usize,
                to: to as usize,
                label: names.shown(label).to_owned(),
                hidden: label == Label::INTERNAL,
            })
            .collect();
        let initial = graph.initial_state() as usize;
        let mut kinds = vec![Kind::Deadlock; graph.states()];
        let (exits, others): (Vec<&Step>, Vec<&Step>) =
            steps.iter().partition(|step| Action::read(&step.label).is_exit());
        exits.iter().for_each(|step| kinds[step.to] = Kind::Terminated);
        others.iter().for_each(|step| kinds[step.to] = Kind::Deadlock);
        kinds[initial] = Kind::Deadlock;
        steps.iter().for_each(|step| kinds[step.from] = Kind::Plain);
        let states = numbers.zip(kinds).map(|(number, kind)| State { number, kind, name: None });
        Figure { states: states.collect(), steps, initial: Some(initial) }
    }
}
