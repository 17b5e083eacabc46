//! Builds the graphs of implicit models, with a search on the fly between their rows.
//!
//! A round of that search is due each time the count of states passes a threshold. It runs inside
//! the explorer's sink, so neither has to start again, and the clock decides nothing.

use std::borrow::Cow;
use std::io;
use std::sync::{Mutex, MutexGuard, PoisonError};

use karri_explore::{Ending, generate};
use karri_lts::{Budget, Graph, GraphBuilder, Halt, Lane, Limit, Rows, Sink};

use crate::alphabet::Alphabet;
use crate::search::{OnTheFly, is_for_want_of_room};
use crate::{Comparison, Halted, Operand, Side, without};

/// How many states are generated for each unit of work on the fly.
const STATES_PER_WORK: u64 = 2;

/// The search that may make the graphs needless.
pub struct Scout<'a> {
    search: Option<OnTheFly<'a>>,
    outcome: Option<Comparison>,
    /// The states of the graph already built.
    earlier_states: u64,
}

impl<'a> Scout<'a> {
    pub fn new(search: Option<OnTheFly<'a>>) -> Self {
        let mut scout = Scout { search, outcome: None, earlier_states: 0 };
        scout.round();
        scout
    }

    fn round(&mut self) {
        let Some(mut search) = self.search.take() else { return };
        match search.round() {
            Ok(None) => self.search = Some(search),
            // The graphs have more room, and may give what it could not.
            Err(halted) if is_for_want_of_room(&halted) => {}
            Err(halted) => self.outcome = Some(Comparison::Halted(halted)),
            Ok(outcome) => self.outcome = outcome,
        }
    }

    /// Runs the rounds that are due. True if one has the outcome.
    fn catch_up(&mut self, states: u64) -> bool {
        let due = (self.earlier_states + states) / STATES_PER_WORK;
        while self.search.as_ref().is_some_and(|search| search.allowance <= due) {
            self.round();
        }
        self.outcome.is_some()
    }
}

struct Watched<'s, 'a> {
    builder: &'s GraphBuilder,
    scout: &'s Mutex<Scout<'a>>,
}

fn lock<'s, 'a>(scout: &'s Mutex<Scout<'a>>) -> MutexGuard<'s, Scout<'a>> {
    scout.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Sink for Watched<'_, '_> {
    fn lane(&self) -> Box<dyn Lane + '_> {
        Box::new(self)
    }
}

impl Lane for &Watched<'_, '_> {
    fn prepare(&mut self, _: Rows) {}

    fn append(&mut self, rows: Rows) -> io::Result<()> {
        let mut builder = self.builder;
        builder.append(rows)?;
        let is_decided = lock(self.scout).catch_up(u64::from(rows.first) + rows.ends.len() as u64);
        if is_decided { Err(io::ErrorKind::Interrupted.into()) } else { Ok(()) }
    }
}

/// Both graphs, unless the outcome comes first.
pub fn graphs<'a>(
    operands: [Operand<'a>; 2],
    mut scout: Scout,
    budget: &Budget,
) -> Result<[Cow<'a, Graph>; 2], Comparison> {
    scout.outcome.take().map_or(Ok(()), Err)?;
    let scout = Mutex::new(scout);
    let first = graph(operands, Side::First, &scout, budget)?;
    let second = graph(operands, Side::Second, &scout, &without(budget, first.rows().bytes()))?;
    Ok([first, second])
}

fn graph<'a>(
    operands: [Operand<'a>; 2],
    side: Side,
    scout: &Mutex<Scout>,
    budget: &Budget,
) -> Result<Cow<'a, Graph>, Comparison> {
    let model = match operands[side.index()] {
        Operand::Stored(graph) => return Ok(Cow::Borrowed(graph)),
        Operand::Implicit(model) => model,
    };
    let budget = Budget { max_memory: budget.max_memory / 2, ..budget.clone() };
    let builder = GraphBuilder::new(budget.max_memory);
    let exploration = generate(model, &budget, &Watched { builder: &builder, scout });
    let mut scout = lock(scout);
    if let Ok(exploration) = &exploration {
        // How many rows the sink saw before a fault depends on the threads. This count does not.
        scout.catch_up(exploration.counts.states);
        scout.earlier_states += exploration.counts.states;
    }
    scout.outcome.take().map_or(Ok(()), Err)?;
    let (halt, path) = match exploration.map(|exploration| exploration.ending) {
        Ok(Ending::Complete | Ending::Deadlock(_)) => {
            return Ok(Cow::Owned(builder.finish(model.labels().clone())));
        }
        Ok(Ending::Fault(diagnostic, path)) => (Halt::Fault(diagnostic), path),
        Ok(Ending::Cut(limit, path)) => (limit.into(), path),
        // The builder refuses only a graph that is too large for it.
        Err(_) => (Limit::Memory.into(), None),
    };
    let mut alphabet = Alphabet::new(operands.map(|operand| operand.model().labels()));
    let trace = path.map(|path| {
        let labels: Vec<_> = path.labels.iter().map(|&it| alphabet.translate(side, it)).collect();
        labels.into_iter().map(alphabet.speller()).collect()
    });
    Err(Comparison::Halted(Halted::in_model(halt, side, trace)))
}
