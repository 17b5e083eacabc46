//! Writing a graph file of any format, from a search or from memory.

use std::io::{self, Seek, Write};
use std::sync::Mutex;

use karri_lts::{Budget, Columns, Graph, Labels, Lane, Limit, Model, Rows, Sink};

use crate::spellings::Names;
use crate::text::TextWriter;
use crate::turns::{Turns, lock};
use crate::{Format, aut, dot, fc2, kg, seq};

/// About how many states and transitions of a stored graph a thread takes at a time.
const BATCH: usize = 1 << 14;

/// What a writer must know beside the transitions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct WriteOptions<'a> {
    /// A search starts at 0.
    pub initial: u32,
    /// The spelling of the internal action, if not that of the labels' own table.
    pub internal: Option<&'a str>,
}

#[derive(Debug, thiserror::Error)]
pub enum WriteError {
    /// The file failed, or its format cannot hold the graph ([`io::ErrorKind::InvalidData`]).
    #[error(transparent)]
    Io(io::Error),
    #[error("a limit was reached")]
    Cut(Limit),
}

impl From<io::Error> for WriteError {
    fn from(error: io::Error) -> Self {
        match error.kind() {
            io::ErrorKind::OutOfMemory => WriteError::Cut(Limit::Memory),
            _ => WriteError::Io(error),
        }
    }
}

impl From<Limit> for WriteError {
    fn from(limit: Limit) -> Self {
        WriteError::Cut(limit)
    }
}

/// The error of a format that cannot hold a graph.
pub(crate) fn refusal(reason: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, reason)
}

/// The writer of one format.
pub(crate) trait FormatWriter: Sink {
    fn finish(self: Box<Self>) -> Result<(), WriteError>;
}

/// A [`Sink`] that writes a file. Its bytes depend on the graph alone, not on how the rows come.
pub struct GraphWriter<'a>(Box<dyn FormatWriter + 'a>);

impl<'a> GraphWriter<'a> {
    /// A writer to an empty, buffered file, for rows whose labels are in `labels`.
    pub fn new(
        labels: &'a Labels,
        format: Format,
        options: WriteOptions,
        file: impl Write + Seek + Send + 'a,
        budget: &'a Budget,
    ) -> Self {
        let (names, initial) = (Names::new(labels, options.internal), options.initial);
        GraphWriter(match format {
            Format::Aut => Box::new(TextWriter::<aut::Writing, _>::new(names, initial, file)),
            Format::Fc2 => Box::new(TextWriter::<fc2::Writing, _>::new(names, initial, file)),
            Format::Dot => Box::new(TextWriter::<dot::Writing, _>::new(names, initial, file)),
            Format::Seq => Box::new(seq::Writer::new(names, initial, file, budget)),
            Format::Kg => Box::new(kg::Writer::new(names, initial, file)),
        })
    }

    /// Completes and flushes the file, once every row has come.
    pub fn finish(self) -> Result<(), WriteError> {
        self.0.finish()
    }
}

impl Sink for GraphWriter<'_> {
    fn lane(&self) -> Box<dyn Lane + '_> {
        self.0.lane()
    }
}

/// Writes a graph as it is to an empty, buffered file, on the budget's threads.
///
/// `internal` is the spelling of the internal action, if not the graph's own.
pub fn write_graph(
    graph: &Graph,
    format: Format,
    internal: Option<&str>,
    file: impl Write + Seek + Send,
    budget: &Budget,
) -> Result<(), WriteError> {
    let options = WriteOptions { initial: graph.initial_state(), internal };
    let writer = GraphWriter::new(graph.labels(), format, options, file, budget);
    let columns = graph.rows();
    let threads = budget.threads.min((columns.states() + columns.transitions()) / (2 * BATCH));
    let batches = Mutex::new((0..).zip(batches(columns)));
    let next_batch = || lock(&batches).next();
    Turns::<(), WriteError>::run(threads, (), |turns| {
        let (mut lane, mut ends) = (writer.lane(), Vec::new());
        while let Some((turn, (first, starts))) = next_batch() {
            let range = starts[0] as usize..starts[starts.len() - 1] as usize;
            ends.clear();
            ends.extend(starts[1..].iter().map(|&end| end as usize - range.start));
            let (labels, targets) = (&columns.labels[range.clone()], &columns.targets[range]);
            let rows = Rows { first, ends: &ends, labels, targets };
            lane.prepare(rows);
            let append = |_: &mut ()| {
                budget.poll()?;
                Ok(lane.append(rows)?)
            };
            if !turns.take(turn, append) {
                break;
            }
        }
    })?;
    writer.finish()
}

/// Per batch its first state, and where its rows start and end.
fn batches(columns: &Columns) -> impl Iterator<Item = (u32, &[u32])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let first = next;
        let starts = &columns.starts[first..=columns.states().min(first + BATCH)];
        let fitting = starts[1..].partition_point(|end| (end - starts[0]) as usize <= BATCH);
        let starts = starts.get(..=fitting.max(1))?;
        next += starts.len() - 1;
        Some((first as u32, starts))
    })
}
