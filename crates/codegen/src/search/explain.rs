//! A state and its successors in the terms of the source.

use karri_data::{Value, VariableId};
use karri_lts::{ExplainedStep, Explanation, Halt, Successors, UnitState};
use karri_network::{Graph, MoveId, NodeId, Step, UnitId};

use super::Worker;
use crate::plan::Transition;
use crate::runtime::Problem;

impl Worker<'_> {
    pub fn explain(&mut self, state: &[u64]) -> Result<Explanation, Halt> {
        self.explained = Some(Vec::new());
        self.expand_carefully(state, &mut Successors::default())?;
        let steps = self.explained.take().unwrap_or_default();
        self.unpack(state)?;

        let (network, graph) = (&self.compiled.network, &self.compiled.network.graph);
        // One that only holds a parallel together is no component of the source.
        let mut places = self.occupied_places();
        places.retain(|&place| graph.children(place).len() < 2);
        let steps = steps.into_iter().map(|(step, moves)| {
            // A composite's own part in a termination is no action of the source.
            let is_written = |id: &MoveId| {
                let (place, end) = (network.moves[*id].place, network.moves[*id].end);
                !matches!(graph.step(place), Step::Compose(composite) if composite.exits.contains(&end))
            };
            let actions = moves.into_iter().filter(is_written).map(|id| {
                (self.nearest(&places, self.compiled.unit(id)), graph.nodes[network.moves[id].end].span)
            });
            ExplainedStep { actions: actions.collect(), ..step }
        });
        let steps = steps.collect();
        Ok(Explanation { units: places.iter().map(|&place| self.describe(place)).collect(), steps })
    }

    /// Every active unit, without the work of finding successors.
    pub fn units(&mut self, state: &[u64]) -> Result<Vec<UnitState>, Halt> {
        self.unpack(state)?;
        Ok(self.occupied_places().into_iter().map(|place| self.describe(place)).collect())
    }

    pub(crate) fn unpack(&mut self, state: &[u64]) -> Result<(), Halt> {
        self.with_room(|worker| {
            let heap = &mut worker.context.heap.free;
            Ok(worker.world.unpack(worker.compiled, state, heap).ok_or(Problem::HeapFull)?)
        })
    }

    /// Records the successor that was last pushed.
    pub(super) fn explain_step(
        &mut self,
        transition: &Transition,
        moves: Vec<MoveId>,
        successors: &Successors,
    ) {
        let last = successors.labels.len() - 1;
        let step = ExplainedStep {
            label: successors.labels[last],
            unhidden: self.unhidden_label(transition),
            target: successors.targets.get(last).to_vec(),
            actions: Vec::new(),
        };
        self.explained.get_or_insert_default().push((step, moves));
    }

    /// The places of the active units.
    pub(crate) fn occupied_places(&self) -> Vec<NodeId> {
        let network = &self.compiled.network;
        let (mut places, mut pending) = (Vec::new(), vec![Graph::ROOT]);
        while let Some(unit) = pending.pop() {
            let index = self.compiled.layout.place_index(unit, &self.world.words);
            let place = network.places.of(unit)[index];
            places.push(place);
            pending.extend(network.graph.children(place).iter().rev());
        }
        places
    }

    /// Which of the places stands for a unit. One that an ε-step starts has none of its own.
    fn nearest(&self, places: &[NodeId], unit: UnitId) -> usize {
        let graph = &self.compiled.network.graph;
        let mut outward = std::iter::successors(Some(unit), |&unit| {
            Some(graph.nodes[graph.units[unit].parent?].unit)
        });
        let within = |unit| {
            places
                .iter()
                .position(|&place| self.compiled.layout.contains(unit, graph.nodes[place].unit))
        };
        outward.find_map(within).unwrap_or(0)
    }

    /// The variables that are stored at an occupied place, in the world that was just unpacked.
    pub(crate) fn stored(&self, place: NodeId) -> impl Iterator<Item = (VariableId, Value)> {
        let (graph, layout) = (&self.compiled.network.graph, &self.compiled.layout);
        layout.stored[place].iter().map(move |&id| {
            let word = layout.read(id, &self.world.words);
            // SAFETY: it is stored at this place, and nothing has run since the unpacking.
            (id, unsafe { self.context.value(graph.variables[id].sort, word) })
        })
    }

    fn describe(&self, place: NodeId) -> UnitState {
        let graph = &self.compiled.network.graph;
        let variables = self
            .stored(place)
            .map(|(id, value)| (graph.variables[id].name.clone(), value.text(&graph.signature)));
        let node = &graph.nodes[place];
        UnitState {
            name: graph.process_names[node.process].clone(),
            span: (node.step != Step::Stop).then_some(node.span),
            variables: variables.collect(),
        }
    }
}
