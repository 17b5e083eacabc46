//! Builds a graph's rows from transitions that come in any order.
//!
//! While sources come in order, the rows grow in place and nothing else is kept. From the first
//! that does not, each transition keeps its source too, and all are sorted in place at the end.

use karri_lts::{Budget, Columns, Graph, Label, Limit, array};

use crate::failure::Failure;
use crate::limits::{MAX_COUNT, max_states};
use crate::sorting::sort_by_source;
use crate::vocabulary::Vocabulary;

pub struct Assembly<'a> {
    labels: Vec<Label>,
    targets: Vec<u32>,
    sources: Sources,
    budget: &'a Budget,
}

enum Sources {
    /// Per state up to the last source, the index of its first transition.
    InOrder(Vec<u32>),
    /// Per transition.
    Listed(Vec<u32>),
}

impl<'a> Assembly<'a> {
    pub fn new(budget: &'a Budget) -> Self {
        let sources = Sources::InOrder(Vec::new());
        Assembly { labels: Vec::new(), targets: Vec::new(), sources, budget }
    }

    /// With room for a graph that the size of its file vouches for.
    pub fn with_capacity(
        states: usize,
        transitions: usize,
        budget: &'a Budget,
    ) -> Result<Self, Limit> {
        budget.afford(4 * states + 8 * transitions)?;
        Ok(Assembly {
            labels: array::with_capacity(transitions)?,
            targets: array::with_capacity(transitions)?,
            sources: Sources::InOrder(array::with_capacity(states + 1)?),
            budget,
        })
    }

    /// Adds one transition. `beside` is the memory that the reader holds otherwise.
    pub fn push(
        &mut self,
        source: u32,
        label: Label,
        target: u32,
        beside: usize,
    ) -> Result<(), Failure> {
        self.extend(&[source], &[label], &[target], beside)
    }

    #[inline]
    pub fn extend(
        &mut self,
        sources: &[u32],
        labels: &[Label],
        targets: &[u32],
        beside: usize,
    ) -> Result<(), Failure> {
        let (Some(&first), Some(&last)) = (sources.first(), sources.last()) else { return Ok(()) };
        let (before, after) = (self.labels.len(), self.labels.len() + labels.len());
        if after as u64 >= MAX_COUNT {
            return Err(Failure::too_large());
        }
        if let Sources::InOrder(starts) = &self.sources {
            // A source far ahead must not make a large array out of a few lines.
            let is_near = u64::from(last) < max_states(after as u64);
            if !(is_near && first as usize + 1 >= starts.len() && sources.is_sorted()) {
                self.budget.afford(beside + 4 * starts.len() + 12 * after)?;
                self.sources = Sources::Listed(listed(starts, before, self.labels.capacity())?);
            }
        }
        match &mut self.sources {
            Sources::InOrder(starts) => {
                self.budget.afford(beside + 4 * last as usize + 8 * after)?;
                open_rows(starts, sources, before as u32)?;
            }
            Sources::Listed(listed) => {
                self.budget.afford(beside + 12 * after)?;
                append(listed, sources)?;
            }
        }
        append(&mut self.labels, labels)?;
        Ok(append(&mut self.targets, targets)?)
    }

    /// Every source and target must be below `states`.
    pub fn into_graph(
        self,
        initial: u32,
        states: u32,
        vocabulary: Vocabulary,
    ) -> Result<Graph, Failure> {
        let Assembly { mut labels, mut targets, sources, budget } = self;
        let bytes = vocabulary.table.bytes() + 4 * states as usize + 8 * labels.len();
        let names = vocabulary.settle(&mut labels)?;
        let starts = match sources {
            Sources::InOrder(mut starts) => {
                budget.afford(bytes)?;
                let missing = states as usize + 1 - starts.len();
                starts.try_reserve_exact(missing).map_err(|_| Limit::Memory)?;
                starts.resize(states as usize + 1, labels.len() as u32);
                starts
            }
            Sources::Listed(sources) => {
                budget.afford(bytes + 4 * sources.len())?;
                sort_by_source(states as usize, sources, &mut labels, &mut targets, budget)?
            }
        };
        Ok(Graph::new(names, initial, Columns { starts, labels, targets }))
    }
}

#[inline]
fn append<T: Copy>(array: &mut Vec<T>, items: &[T]) -> Result<(), Limit> {
    array.try_reserve(items.len()).map_err(|_| Limit::Memory)?;
    array.extend_from_slice(items);
    Ok(())
}

/// Adds the starts of the rows that these sorted sources open, the first being at index `before`.
#[inline]
fn open_rows(starts: &mut Vec<u32>, sources: &[u32], before: u32) -> Result<(), Limit> {
    let (open, len) = (starts.len(), sources[sources.len() - 1] as usize + 1);
    starts.try_reserve(len - open).map_err(|_| Limit::Memory)?;
    starts.resize(len, u32::MAX);
    // Going backwards leaves each row its first index, with no branch to mispredict.
    let continued = sources.partition_point(|&source| (source as usize) < open);
    for (index, &source) in sources.iter().enumerate().skip(continued).rev() {
        starts[source as usize] = before + index as u32;
    }
    // An empty row starts where the next one does.
    let mut next = u32::MAX;
    for start in starts[open..].iter_mut().rev() {
        next = next.min(*start);
        *start = next;
    }
    Ok(())
}

/// The source of each transition so far.
fn listed(starts: &[u32], transitions: usize, capacity: usize) -> Result<Vec<u32>, Limit> {
    let mut sources = array::with_capacity(capacity)?;
    let ends = starts.iter().skip(1).map(|&end| end as usize).chain([transitions]);
    (0..).zip(ends).for_each(|(source, end)| sources.resize(end, source));
    Ok(sources)
}
