//! The explicit graph, in compressed rows with 32-bit indices.

use std::io;
use std::sync::{Mutex, PoisonError};

use crate::{
    Budget, Expander, ExplainedStep, Explanation, Halt, Label, Labels, Lane, Model, Rows, Sink,
    States, Successors,
};

/// A graph held in memory. Its states are numbered from 0, the initial one.
///
/// As a [`Model`], a state is one word: its number.
#[derive(Debug)]
pub struct Graph {
    names: Labels,
    rows: Columns,
}

#[derive(Debug, Default)]
struct Columns {
    /// Per state, the index just past its last transition.
    ends: Vec<u32>,
    labels: Vec<Label>,
    targets: Vec<u32>,
}

impl Graph {
    pub fn states(&self) -> usize {
        self.rows.ends.len()
    }

    pub fn transitions(&self) -> usize {
        self.rows.targets.len()
    }

    /// The label and target of each transition that leaves `state`.
    pub fn successors(&self, state: u32) -> impl ExactSizeIterator<Item = (Label, u32)> {
        let Columns { ends, labels, targets } = &self.rows;
        let start = state.checked_sub(1).map_or(0, |previous| ends[previous as usize]);
        let row = start as usize..ends[state as usize] as usize;
        labels[row.clone()].iter().copied().zip(targets[row].iter().copied())
    }
}

impl Model for Graph {
    fn labels(&self) -> &Labels {
        &self.names
    }

    fn initial(&self, _: &Budget) -> Result<Vec<u64>, Halt> {
        Ok(vec![0])
    }

    fn expander<'a>(&'a self, _: &'a Budget) -> Box<dyn Expander + Send + 'a> {
        Box::new(self)
    }

    fn explain(&self, state: &[u64], _: &Budget) -> Result<Explanation, Halt> {
        let steps = self.successors(state[0] as u32).map(|(label, target)| ExplainedStep {
            label,
            unhidden: self.names.text(label).to_string(),
            target: vec![target.into()],
            actions: Vec::new(),
        });
        Ok(Explanation { units: Vec::new(), steps: steps.collect() })
    }
}

impl Expander for &Graph {
    fn expand(&mut self, sources: &States, successors: &mut Successors) -> Result<(), Halt> {
        for &source in sources.heads() {
            for (label, target) in self.successors(source as u32) {
                successors.push(label, &[target.into()]);
            }
            successors.end_source();
        }
        Ok(())
    }
}

/// A [`Sink`] that collects a [`Graph`].
#[derive(Debug)]
pub struct GraphBuilder {
    rows: Mutex<Columns>,
    max_bytes: u64,
}

impl GraphBuilder {
    /// A builder that refuses to hold more than `max_bytes`.
    pub fn new(max_bytes: u64) -> Self {
        Self { rows: Mutex::default(), max_bytes }
    }

    /// The graph, once every row has come. `names` is the table that its labels belong to.
    pub fn finish(self, names: Labels) -> Graph {
        Graph { names, rows: self.rows.into_inner().unwrap_or_else(PoisonError::into_inner) }
    }
}

impl Sink for GraphBuilder {
    fn lane(&self) -> Box<dyn Lane + '_> {
        Box::new(self)
    }
}

impl Lane for &GraphBuilder {
    fn prepare(&mut self, _: Rows) {}

    fn append(&mut self, rows: Rows) -> io::Result<()> {
        let mut columns = self.rows.lock().unwrap_or_else(PoisonError::into_inner);
        let before = columns.targets.len();
        let transitions = u32::try_from(before + rows.targets.len())
            .map_err(|_| io::Error::other("a graph in memory has fewer than 2^32 transitions"))?;
        let states = columns.ends.len() + rows.ends.len();
        if 4 * states as u64 + 8 * u64::from(transitions) > self.max_bytes {
            return Err(io::ErrorKind::OutOfMemory.into());
        }
        columns.ends.try_reserve(rows.ends.len())?;
        columns.labels.try_reserve(rows.labels.len())?;
        columns.targets.try_reserve(rows.targets.len())?;
        columns.ends.extend(rows.ends.iter().map(|end| (before + end) as u32));
        columns.labels.extend_from_slice(rows.labels);
        columns.targets.extend_from_slice(rows.targets);
        Ok(())
    }
}
