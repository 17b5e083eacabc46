//! The product of a network, explored on the fly.
//!
//! A state packs the parts' numbers, and a move adds to it. Rules run in one of two ways: `plain`
//! ones, among small parts, are found 64 at a time in tables; the others are `led` by the row of one
//! of their parts. Either way the work follows what is enabled, not the number of rules.
//!
//! Tested against the definition on random networks, and against the interpreter.

mod joiner;
mod layout;
mod led;
mod plain;
mod rows;

use std::sync::{Arc, OnceLock};

use karri_lts::{
    Budget, Expander, ExplainedStep, Explanation, Graph, Halt, Label, Labels, Model, UnitState,
};

use self::joiner::{Joiner, Plan};
use self::layout::Layout;
use crate::{Move, Network, Part, REFUSAL, Rule};

/// A joint step.
#[derive(Clone, Debug)]
pub struct Vector {
    /// The index of each part that moves, and its label. The other parts stay.
    pub moves: Vec<(usize, String)>,
    pub label: String,
}

/// The vector at this index has no part, has one twice, or has one that does not exist.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("vector {0} must name at least one part, each of them once")]
pub struct BadVector(pub usize);

pub struct Product {
    network: Box<Network>,
    /// The network's, with the same numbers, and then those of refusals.
    labels: Labels,
    layout: Layout,
    is_strict: bool,
    is_trimmed: bool,
    /// Made when it is first needed, as some tools only read the network.
    plan: OnceLock<Box<Plan>>,
}

impl Clone for Product {
    fn clone(&self) -> Self {
        let (network, labels) = (self.network.clone(), self.labels.clone());
        Product {
            layout: Layout::new(&network.parts),
            network,
            labels,
            plan: OnceLock::new(),
            ..*self
        }
    }
}

impl Product {
    /// A label that is in no vector is cut, `i` included.
    pub fn new(graphs: Vec<Graph>, vectors: &[Vector]) -> Result<Self, BadVector> {
        let part = |(index, graph)| Part { name: format!("part {index}"), graph: Arc::new(graph) };
        let parts = graphs.into_iter().enumerate().map(part).collect();
        let mut network = Network { parts, ..Network::default() };
        for (index, vector) in vectors.iter().enumerate() {
            let own = |&(part, ref text): &(usize, String)| {
                Some(Move { part, label: network.parts.get(part)?.graph.labels().intern(text) })
            };
            let mut moves: Vec<_> =
                vector.moves.iter().map(own).collect::<Option<_>>().ok_or(BadVector(index))?;
            moves.sort_by_key(|it| it.part);
            if moves.is_empty() || moves.windows(2).any(|pair| pair[0].part == pair[1].part) {
                return Err(BadVector(index));
            }
            network.rules.push(Rule::new(moves, network.labels.intern(&vector.label)));
        }
        Ok(Self::of(network))
    }

    /// A refusal is a loop, whose label starts with [`REFUSAL`].
    pub fn of(network: Network) -> Self {
        let product = Product { is_strict: false, ..Self::strict(network) };
        for rule in &product.network.rules {
            product.label_of(rule);
        }
        product
    }

    /// The product of a whole system: no later partner can block a refusal, so it is a fault.
    pub fn strict(network: Network) -> Self {
        let (labels, layout) = (network.labels.clone(), Layout::new(&network.parts));
        let plan = OnceLock::new();
        Product {
            network: network.into(),
            labels,
            layout,
            is_strict: true,
            is_trimmed: false,
            plan,
        }
    }

    /// Its states then lack their last words while those are zero, which makes a search faster
    /// until the last parts move. Their parts cannot be read or set.
    pub fn trimmed(self) -> Self {
        Product { is_trimmed: true, ..self }
    }

    #[inline(always)]
    fn trim<'a>(&self, state: &'a [u64]) -> &'a [u64] {
        match state {
            [.., 0] if self.is_trimmed => {
                &state[..=state.iter().rposition(|&word| word != 0).unwrap_or(0)]
            }
            _ => state,
        }
    }

    pub fn is_strict(&self) -> bool {
        self.is_strict
    }

    pub fn network(&self) -> &Network {
        &self.network
    }

    /// Where a part is, in a state of the product.
    #[inline]
    pub fn part_state(&self, state: &[u64], part: usize) -> u32 {
        self.layout.digits[part].read(state)
    }

    /// Moves a part, in a state of the product.
    #[inline]
    pub fn set_part_state(&self, state: &mut [u64], part: usize, own: u32) {
        let digit = &self.layout.digits[part];
        digit.change(digit.read(state), own).apply(state);
    }

    /// The rule of each step that [`Model::explain`] gives, in the same order.
    pub fn rules_from(&self, state: &[u64], budget: &Budget) -> Result<Vec<&Rule>, Halt> {
        let mut rules = Vec::new();
        let found = |rule, _, _: &[u64]| rules.push(&self.network.rules[rule as usize]);
        Joiner::new(self, budget).successors::<0>(&self.untrimmed(state), found)?;
        Ok(rules)
    }

    /// A state whose parts can be read and set.
    pub fn untrimmed(&self, state: &[u64]) -> Vec<u64> {
        [state, &vec![0; self.layout.words - state.len()]].concat()
    }

    /// The label of the transitions that a rule gives.
    fn label_of(&self, rule: &Rule) -> Label {
        if !rule.is_refusal || self.is_strict {
            return rule.label;
        }
        self.labels.intern(&format!("{REFUSAL}{}", self.labels.text(rule.label)))
    }

    /// A step that never had a visible label is told by what its first part does.
    fn unhidden(&self, rule: &Rule, label: Label) -> String {
        if let Some(text) = rule.unhidden.as_ref().filter(|_| label == Label::INTERNAL) {
            return text.to_string();
        }
        let (Move { part, label: own }, is_hidden) = (rule.moves[0], label == Label::INTERNAL);
        match is_hidden && own != Label::INTERNAL {
            true => self.network.parts[part].graph.labels().text(own).to_string(),
            false => self.labels.text(label).to_string(),
        }
    }
}

impl Model for Product {
    fn labels(&self) -> &Labels {
        &self.labels
    }

    fn initial(&self, _: &Budget) -> Result<Vec<u64>, Halt> {
        let mut state = vec![0; self.layout.words];
        for (index, part) in self.network.parts.iter().enumerate() {
            self.set_part_state(&mut state, index, part.graph.initial_state());
        }
        Ok(self.trim(&state).to_vec())
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        Box::new(Joiner::new(self, budget))
    }

    fn explain(&self, state: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        let state = &self.untrimmed(state);
        let units = self.network.parts.iter().enumerate().map(|(index, part)| UnitState {
            name: part.name.clone(),
            span: None,
            variables: vec![("state".to_string(), self.part_state(state, index).to_string())],
        });
        let mut steps = Vec::new();
        Joiner::new(self, budget).successors::<0>(state, |rule, label, target| {
            let unhidden = self.unhidden(&self.network.rules[rule as usize], label);
            let (target, actions) = (self.trim(target).to_vec(), Vec::new());
            steps.push(ExplainedStep { label, unhidden, target, actions });
        })?;
        Ok(Explanation { units: units.collect(), steps })
    }
}
