//! A compiled network as a [`Model`].

use karri_data::Domains;
use karri_lts::{
    Budget, Expander, Explanation, Halt, Labels, Limit, Model, States, Successors, UnitState,
};
use karri_network::Network;

use crate::compiled::Compiled;
use crate::fired::Fired;
use crate::jit::NoNativeCode;
use crate::naming::Naming;
use crate::search::Worker;

pub struct NativeModel(pub(crate) Compiled);

/// When to take the fast paths. None changes the graph; tests compare the extremes.
#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    /// The most moves, over all its transitions, that one rendezvous is merged into. Past it,
    /// offers are matched at run time.
    pub max_merged: usize,
    /// How often a thread fires a merged transition before it is compiled as a whole.
    pub fuse_after: u32,
}

impl Default for Tuning {
    fn default() -> Self {
        Self { max_merged: 8192, fuse_after: 1000 }
    }
}

impl NativeModel {
    pub fn new(network: Network, domains: Domains) -> Result<Self, NoNativeCode> {
        Self::tuned(network, domains, Tuning::default())
    }

    pub fn tuned(network: Network, domains: Domains, tuning: Tuning) -> Result<Self, NoNativeCode> {
        Compiled::new(network, domains, tuning, Naming::default(), None).map(Self)
    }

    /// A model that notes each action that fires while it is explored. For that to tell source
    /// actions apart, the network must share no places.
    pub fn noting_actions(network: Network, domains: Domains) -> Result<Self, NoNativeCode> {
        let fired = Some(Fired::new(&network));
        Compiled::new(network, domains, Tuning::default(), Naming::default(), fired).map(Self)
    }

    /// Set by [`Self::noting_actions`].
    pub fn fired(&self) -> Option<&Fired> {
        self.0.fired.as_ref()
    }

    /// Tells the variables of one state after another, far faster than [`Model::explain`]. It also
    /// gives the units that wait for a parallel to end.
    pub fn describer<'a>(
        &'a self,
        budget: &'a Budget,
    ) -> impl FnMut(&[u64]) -> Result<Vec<UnitState>, Halt> + 'a {
        let mut worker = Worker::new(&self.0, budget);
        move |state| worker.as_mut().map_err(|limit| limit.clone())?.units(state)
    }
}

impl Model for NativeModel {
    fn labels(&self) -> &Labels {
        &self.0.naming.labels
    }

    fn initial(&self, budget: &Budget) -> Result<Vec<u64>, Halt> {
        Worker::new(&self.0, budget)?.initial()
    }

    fn expander<'a>(&'a self, budget: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        expander(Worker::new(&self.0, budget))
    }

    fn explain(&self, state: &[u64], budget: &Budget) -> Result<Explanation, Halt> {
        Worker::new(&self.0, budget)?.explain(state)
    }
}

pub fn expander<'a>(worker: Result<Worker<'a>, Limit>) -> Box<dyn Expander + Send + 'a> {
    match worker {
        Ok(worker) => Box::new(worker),
        Err(limit) => Box::new(Stopped(limit)),
    }
}

/// A thread that got no heap.
struct Stopped(Limit);

impl Expander for Stopped {
    fn expand(&mut self, _: &States, _: &mut Successors) -> Result<(), Halt> {
        Err(self.0.clone().into())
    }
}
