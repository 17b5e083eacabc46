//! A compiled network that is asked for one label at a time, as when a trace is checked.

use karri_data::{Constraint, SortId, Value};
use karri_lts::{Budget, Halt, Label, Limit, Successors};
use karri_network::Network;

use crate::NativeModel;
use crate::compiled::Compiled;
use crate::naming::{channel, gate_name};
use crate::search::{Steering, Worker};

/// What becomes of a rendezvous.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// It runs only when it is wanted, and its open inputs take the wanted values.
    Steered,
    /// It always runs, as an internal step.
    Hidden,
    /// It always runs, with all its values.
    Free,
}

/// Gives some tuples for inputs or a choice that nothing bounds. The text is the wanted label.
pub type Guesser<'a> = Box<dyn Fn(&[SortId], &Constraint, &str) -> Vec<Vec<Value>> + Send + 'a>;

/// The label of a transition.
pub enum Met<'a> {
    Wanted,
    /// One of the model's table, or the internal action.
    Known(Label),
    /// A rendezvous and its values. Their text may yet be the wanted one.
    Valued(usize, &'a [Value]),
}

/// A rendezvous with positions at which nobody sends.
#[derive(Clone, Debug)]
pub struct Open {
    pub rendezvous: usize,
    pub offers: Vec<(SortId, Option<Value>)>,
    /// A variable that receives at each of those positions.
    pub names: Vec<String>,
    /// What their values must satisfy. They are its variables, from 0.
    pub constraint: Constraint,
}

/// Why some transitions of a state may have been left out.
#[derive(Default)]
pub struct Doubts {
    /// Any, be they wanted or internal.
    pub of_targets: Option<Halt>,
    /// Only some labels of a gate that has others, when all are listed.
    pub of_labels: Option<Halt>,
}

pub struct Steered<'a> {
    compiled: &'a Compiled,
    worker: Worker<'a>,
    found: Successors,
}

impl NativeModel {
    /// For each rendezvous, the sorts of its offers and, if it is visible, its gate.
    pub fn rendezvous(&self) -> impl Iterator<Item = (Option<&str>, &[SortId])> {
        let network: &Network = &self.0.network;
        let all = network.rendezvous.iter();
        all.map(|it| (channel(it).map(|_| gate_name(network, it)), &it.sorts[..]))
    }

    /// It takes a role for each of [`Self::rendezvous`]. Those without a gate must be hidden.
    pub fn steered<'a>(
        &'a self,
        roles: &[Role],
        guesser: Guesser<'a>,
        budget: &'a Budget,
    ) -> Result<Steered<'a>, Limit> {
        let steering = Steering::new(&self.0, roles, guesser);
        let worker = Worker::new(&self.0, budget)?.steered_by(steering);
        Ok(Steered { compiled: &self.0, worker, found: Successors::default() })
    }
}

impl Steered<'_> {
    pub fn initial(&mut self) -> Result<Vec<u64>, Halt> {
        self.worker.initial()
    }

    /// Starts to look for a label, which no rendezvous has until [`Self::want`] names it. Without
    /// one, all transitions are listed, and the inputs of steered ones stay [open](Self::opens).
    pub fn seek(&mut self, label: Option<&str>) {
        let steering = self.worker.steering();
        steering.restart(label.is_none());
        steering.hint.clear();
        steering.hint.push_str(label.unwrap_or_default());
    }

    /// It takes the label's value for each offer, where that is one that an input could take.
    pub fn want(&mut self, rendezvous: usize, values: &[Option<Value>]) {
        self.worker.steering().want(self.compiled, rendezvous, values);
    }

    /// Visits the transitions that may matter.
    ///
    /// A state after a fault means nothing to any other expander.
    pub fn expand(
        &mut self,
        state: &[u64],
        mut visit: impl FnMut(Met, &[u64]) -> Result<(), Halt>,
    ) -> Result<Doubts, Halt> {
        self.found.clear();
        self.worker.expand_steered(state, &mut self.found)?;
        let steering = self.worker.steering();
        for (&label, target) in self.found.labels.iter().zip(self.found.targets.iter()) {
            steering.met(label).map_or(Ok(()), |met| visit(met, target))?;
        }
        Ok(std::mem::take(&mut steering.doubts))
    }

    /// Those of the state that was last listed.
    pub fn opens(&mut self) -> impl Iterator<Item = Open> {
        self.worker.steering().opens.drain(..)
    }
}
