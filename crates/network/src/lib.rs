//! Networks of sequential units: expansion and optimisation.
//!
//! This is the compiler of Garavel and Sifakis (Compilation and Verification of LOTOS
//! Specifications, 1990), with the net kept structured: a tree of units, each a control-flow graph
//! over variables of its own. [`Network::within`] shows the order of the passes.

mod closure;
mod constants;
mod dataflow;
mod expand;
mod flatten;
mod graph;
mod idle_loops;
mod liveness;
mod places;
mod rendezvous;
mod sharing;
mod static_control;
mod tidy;
mod unroll;

use cranelift_entity::{PrimaryMap, SecondaryMap};
use karri_data::Domains;
use karri_process::Program;

pub use closure::{Closure, Move, MoveId};
pub use graph::{
    Action, Composite, Graph, Node, NodeId, Offer, Port, Step, Unit, UnitId, Variable,
};
pub use liveness::Liveness;
pub use places::Places;
pub use rendezvous::{Partners, Rendezvous};

/// Removing an action can orphan its partners, so the passes repeat. Later rounds gain little.
const ROUNDS: usize = 4;

/// A program with static control, ready for code generation.
#[derive(Debug)]
pub struct Network {
    pub graph: Graph,
    pub liveness: Liveness,
    pub places: Places,
    pub moves: PrimaryMap<MoveId, Move>,
    /// By place.
    pub closures: SecondaryMap<NodeId, Closure>,
    /// Every way for moves to meet. A move is in one at most.
    pub rendezvous: Vec<Rendezvous>,
}

/// Each preserves strong bisimulation and every fault. Tests compare on with off.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Optimisations {
    /// Replace variables that are constant or copy another, decide constant guards, unroll
    /// small choices over values, and cut silent loops that change nothing.
    pub constants: bool,
    /// Remove assignments whose value nothing needs.
    pub unused_variables: bool,
    /// Keep in a state only the variables that can still be read.
    pub reset_variables: bool,
    /// Run deterministic data steps with the action before them.
    pub eager_steps: bool,
    /// Use one place for equal futures.
    pub share_places: bool,
    /// Remove actions that have no partner, and all that follows only them.
    pub dead_actions: bool,
    /// Run a sequential body within the unit that may disable it.
    pub flat_disables: bool,
}

impl Default for Optimisations {
    fn default() -> Self {
        Self {
            constants: true,
            unused_variables: true,
            reset_variables: true,
            eager_steps: true,
            share_places: true,
            dead_actions: true,
            flat_disables: true,
        }
    }
}

/// Why a program has no network, and so must be interpreted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum NoNetwork {
    #[error("process `{0}` calls itself through a parallel operator or the left of `>>` or `[>`")]
    DynamicControl(String),
    #[error("its processes expand to more than {} steps", expand::MAX_NODES)]
    TooLarge,
}

impl Network {
    /// The network must run with these same domains.
    pub fn within(
        program: &Program,
        domains: &Domains,
        optimisations: Optimisations,
    ) -> Result<Network, NoNetwork> {
        static_control::check(program)?;
        let mut graph = expand::expand(program)?;
        if optimisations.flat_disables {
            flatten::disables(&mut graph);
        }
        let mut round = 1;
        loop {
            optimise(&mut graph, optimisations, (round == 1).then_some(domains));
            let mut network = Network::close(graph, optimisations);
            if !optimisations.dead_actions || round == ROUNDS || !tidy::dead_actions(&mut network) {
                return Ok(network);
            }
            graph = network.graph;
            round += 1;
        }
    }

    /// Gives each hidden rendezvous a label: its own, after `mark`. States stay as they are.
    pub fn reveal(&mut self, mark: &str) {
        for rendezvous in &mut self.rendezvous {
            if let Port::Hidden(gate) = rendezvous.port {
                let mut marked = self.graph.gates[gate].clone();
                marked.name.insert_str(0, mark);
                rendezvous.port = Port::Gate(self.graph.gates.push(marked));
            }
        }
    }

    fn close(mut graph: Graph, optimisations: Optimisations) -> Network {
        let mut liveness = clean(&mut graph, optimisations);
        if !optimisations.reset_variables {
            liveness.keep_assigned(&graph);
        }
        let places = Places::find(&graph, optimisations.eager_steps);
        let (moves, closures) = closure::close(&graph, &places, &liveness);
        let mut network =
            Network { graph, liveness, places, moves, closures, rendezvous: Vec::new() };
        network.rendezvous = rendezvous::find(&network);
        network
    }
}

/// Choices are unrolled only if their domains are given.
fn optimise(graph: &mut Graph, optimisations: Optimisations, domains: Option<&Domains>) {
    let propagate = |graph: &mut Graph| {
        let liveness = clean(graph, optimisations);
        constants::propagate(graph, &liveness);
    };
    if optimisations.constants {
        propagate(graph);
        tidy::join_opposite_guards(graph);
        let liveness = clean(graph, optimisations);
        idle_loops::cut(graph, &liveness);
        if domains.is_some_and(|domains| unroll::small_sums(graph, &liveness, domains)) {
            propagate(graph);
            let liveness = clean(graph, optimisations);
            idle_loops::cut(graph, &liveness);
        }
    }
    if optimisations.share_places {
        let liveness = clean(graph, optimisations);
        let places = Places::find(graph, optimisations.eager_steps);
        sharing::share_places(graph, &places, &liveness);
    }
}

/// Removes what the last pass left idle, and says what is live now.
fn clean(graph: &mut Graph, optimisations: Optimisations) -> Liveness {
    let liveness = liveness::remove_dead_assignments(graph, optimisations.unused_variables);
    tidy::bypass_idle_steps(graph);
    liveness
}
