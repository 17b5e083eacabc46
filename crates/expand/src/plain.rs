//! The tree of a model that has no data, only states and labels.

use foldhash::{HashMap, HashSet};
use karri_lts::{Budget, ExplainedStep, Halt, Label, Model};

use crate::tree::{Cut, Edge, End, Extent, Space, Tree, grow};

struct Plain<'a> {
    model: &'a dyn Model,
    budget: &'a Budget,
    states: Vec<Vec<u64>>,
    numbers: HashMap<Vec<u64>, usize>,
}

impl Tree {
    /// The tree of any model, from one of its states. A state that is met again folds.
    pub fn of_model(
        model: &dyn Model,
        state: &[u64],
        extent: Extent,
        budget: &Budget,
    ) -> Result<Tree, Halt> {
        let mut plain = Plain { model, budget, states: Vec::new(), numbers: HashMap::default() };
        plain.number(state.to_vec());
        Ok(Tree {
            nodes: grow(&mut plain, extent, budget)?,
            name: "Graph".into(),
            ..Tree::default()
        })
    }
}

impl Plain<'_> {
    fn number(&mut self, state: Vec<u64>) -> usize {
        *self.numbers.entry(state).or_insert_with_key(|state| {
            self.states.push(state.clone());
            self.states.len() - 1
        })
    }
}

impl Space for Plain<'_> {
    type Move = Result<ExplainedStep, Halt>;

    fn moves(&mut self, node: usize) -> Result<(Vec<Self::Move>, Option<Cut>), Halt> {
        let mut steps = match self.model.explain(&self.states[node], self.budget) {
            Ok(explanation) => explanation.steps,
            Err(fault @ Halt::Fault(_)) => return Ok((vec![Err(fault)], None)),
            Err(limit) => return Err(limit),
        };
        let mut seen = HashSet::default();
        steps.retain(|step| seen.insert((step.label, step.target.clone())));
        Ok((steps.into_iter().map(Ok).collect(), None))
    }

    fn follow(&mut self, _: usize, made: Self::Move) -> Result<(Edge, Option<usize>), Halt> {
        let (end, actions, target) = match made {
            Ok(ExplainedStep { label, unhidden, target, actions }) => {
                let is_hidden = label == Label::INTERNAL;
                let gate =
                    if is_hidden { unhidden } else { self.model.labels().text(label).to_string() };
                let end = End::Action { gate, is_hidden, offers: Vec::new() };
                (end, actions.into_iter().map(|it| it.1).collect(), Some(self.number(target)))
            }
            Err(fault) => (
                End::Error {
                    call: None,
                    example: Some(fault),
                    is_sure: true,
                    bound: Some(Vec::new()),
                },
                Vec::new(),
                None,
            ),
        };
        Ok((Edge { steps: Vec::new(), end, actions, arguments: Vec::new() }, target))
    }
}
