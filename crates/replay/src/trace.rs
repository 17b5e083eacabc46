//! What is to be followed: a path, a lasso or any graph.

use std::sync::Arc;

use karri_lts::{Columns, Graph, Label, LabelTable, Limit, Model};
use karri_testcase::Directions;

/// What a path says of its last state.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Claim {
    #[default]
    Nothing,
    /// Its file had no way to tell of a run-time error, so a run that ends in one is preferred.
    MaybeFault,
    /// The same, for a dead end too.
    MaybeEither,
    /// It has no successor.
    DeadEnd,
    /// A run-time error happens in it.
    Fault,
    /// It has no step with this label; if weak, nor has any state that internal steps reach.
    Lacks { label: Label, is_weak: bool },
    /// Whether internal steps can go on from it for ever.
    Diverges(bool),
}

impl Claim {
    pub(crate) fn is_preference(self) -> bool {
        matches!(self, Claim::MaybeFault | Claim::MaybeEither)
    }

    /// As far as the end of a run tells. `is_dead_end` is `None` for a faulty state.
    pub(crate) fn accepts(self, is_dead_end: Option<bool>) -> bool {
        match self {
            Claim::Nothing | Claim::Lacks { .. } | Claim::Diverges(_) => true,
            Claim::MaybeEither => is_dead_end != Some(false),
            Claim::DeadEnd => is_dead_end == Some(true),
            Claim::Fault | Claim::MaybeFault => is_dead_end.is_none(),
        }
    }
}

/// A graph of steps. Its states are *nodes*, to tell them from the model's.
#[derive(Clone, Debug)]
pub struct Trace {
    pub(crate) names: Arc<LabelTable>,
    pub(crate) rows: Columns,
    pub(crate) initial: u32,
    /// Set if it never branches. Step k then leaves node k.
    pub(crate) line: Option<Line>,
    /// Set if it has steps that are silences.
    pub(crate) directions: Option<Directions>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Line {
    /// The node that the last step leads back to.
    pub knot: Option<u32>,
    pub claim: Claim,
}

impl Trace {
    /// The labels from `cycle_start` on repeat for ever, if there are any.
    pub fn line(
        names: Arc<LabelTable>,
        labels: &[Label],
        cycle_start: Option<usize>,
        claim: Claim,
    ) -> Result<Self, Limit> {
        let steps = u32::try_from(labels.len() + 1).map_err(|_| Limit::States)? - 1;
        let knot = cycle_start.filter(|&start| start < labels.len()).map(|start| start as u32);
        let target = |node: u32| knot.filter(|_| node + 1 == steps).unwrap_or(node + 1);
        let edges = (0..steps).zip(labels).map(|(node, &label)| (node, label, target(node)));
        let rows = Columns::from_transitions(labels.len() + usize::from(knot.is_none()), edges)?;
        let claim = if knot.is_some() { Claim::Nothing } else { claim };
        Ok(Trace { names, rows, initial: 0, line: Some(Line { knot, claim }), directions: None })
    }

    /// The same path, with the claim that its last state lacks a label.
    pub fn lacking(mut self, label: &str, is_weak: bool) -> Self {
        let label = Arc::make_mut(&mut self.names).intern(label);
        self.line.iter_mut().for_each(|line| line.claim = Claim::Lacks { label, is_weak });
        self
    }

    pub fn of_graph(graph: &Graph) -> Result<Self, Limit> {
        let (mut labels, mut positions) = (Vec::new(), vec![None; graph.states()]);
        let (names, mut node) = (Arc::new(graph.labels().table().clone()), graph.initial_state());
        while positions[node as usize].is_none() {
            positions[node as usize] = Some(labels.len());
            let mut row = graph.successors(node);
            match (row.next(), row.next()) {
                (None, _) => return Self::line(names, &labels, None, Claim::MaybeEither),
                (Some((label, target)), None) => {
                    labels.push(label);
                    node = target;
                }
                _ => {
                    return Ok(Self::branching(names, graph.rows().clone(), graph.initial_state()));
                }
            }
        }
        Self::line(names, &labels, positions[node as usize], Claim::Nothing)
    }

    pub(crate) fn branching(names: Arc<LabelTable>, rows: Columns, initial: u32) -> Self {
        Trace { names, rows, initial, line: None, directions: None }
    }

    pub fn steps(&self) -> usize {
        self.rows.transitions()
    }

    pub fn branches(&self) -> bool {
        self.line.is_none()
    }

    pub(crate) fn claim(&self) -> Claim {
        self.line.map_or(Claim::Nothing, |line| line.claim)
    }

    pub(crate) fn knot(&self) -> Option<u32> {
        self.line?.knot
    }

    /// How many steps of a line come before its cycle or its end. Each is taken once.
    pub(crate) fn stem(&self) -> u32 {
        self.line.map_or(0, |line| line.knot.unwrap_or(self.steps() as u32))
    }

    /// By node: whether internal steps can go on from it for ever.
    pub(crate) fn divergent(&self) -> Result<Vec<bool>, Limit> {
        let is_internal = |step: &(Label, u32)| step.0 == Label::INTERNAL;
        let (nodes, sources) =
            (0..self.rows.states() as u32, self.rows.reversed(self.rows.states())?);
        let count = |node| self.rows.successors(node).filter(is_internal).count();
        let mut remaining: Vec<_> = nodes.clone().map(count).collect();
        let mut ending: Vec<_> = nodes.filter(|&node| remaining[node as usize] == 0).collect();
        while let Some(node) = ending.pop() {
            for (_, source) in sources.successors(node).filter(is_internal) {
                remaining[source as usize] -= 1;
                ending.extend((remaining[source as usize] == 0).then_some(source));
            }
        }
        Ok(remaining.into_iter().map(|count| count > 0).collect())
    }
}
