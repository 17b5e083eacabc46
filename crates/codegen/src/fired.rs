//! Which moves have fired, for the coverage of source actions.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

use cranelift_entity::PrimaryMap;
use foldhash::HashMap;
use karri_network::{MoveId, Network};
use karri_source::Span;

/// Shared by all threads.
pub struct Fired {
    /// Per move that ends in an action, the index of that in `actions`.
    moves: PrimaryMap<MoveId, Option<usize>>,
    actions: Vec<(Span, AtomicBool)>,
    unfired: AtomicUsize,
}

impl Fired {
    pub(crate) fn new(network: &Network) -> Self {
        let (mut indices, mut actions) = (HashMap::default(), Vec::new());
        let moves = network.moves.values().map(|it| {
            network.graph.action(it.end)?;
            let span = network.graph.nodes[it.end].span;
            Some(*indices.entry(span).or_insert_with(|| {
                actions.push((span, AtomicBool::new(false)));
                actions.len() - 1
            }))
        });
        Fired { moves: moves.collect(), unfired: actions.len().into(), actions }
    }

    /// Whether any move of the same source action has.
    pub(crate) fn has(&self, id: MoveId) -> bool {
        self.moves[id].is_none_or(|action| self.actions[action].1.load(Relaxed))
    }

    pub(crate) fn mark(&self, id: MoveId) {
        if let Some(action) = self.moves[id].filter(|_| !self.has(id))
            && !self.actions[action].1.swap(true, Relaxed)
        {
            self.unfired.fetch_sub(1, Relaxed);
        }
    }

    /// Whether every action that the network has kept has fired.
    pub fn is_complete(&self) -> bool {
        self.unfired.load(Relaxed) == 0
    }

    pub fn actions(&self) -> impl Iterator<Item = Span> {
        self.actions.iter().filter(|(_, has_fired)| has_fired.load(Relaxed)).map(|action| action.0)
    }
}
