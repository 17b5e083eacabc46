//! Tests from a model, after TGV (Jard and Jéron, 2005). `docs/testgen.md` is the manual.
//!
//! Three lazy layers make the graph that a tester sees. `space` numbers the model's states,
//! `members` pairs them with the state of a [`Purpose`] and with the inputs in `queues`, and
//! `automaton` makes sets of those and adds silence. `search` finds paths in it, with a `sweep` of
//! the product beside it. `selection` grows a test from them, `complete` works on the whole automaton,
//! and `cover` walks through all its edges.
//!
//! Tested against the construction from the definitions, and against naive ioco.

mod automaton;
mod complete;
mod cover;
mod first_way;
mod frontier;
mod members;
mod patterns;
mod plan;
mod purpose;
mod queues;
mod script;
mod search;
mod selection;
mod sets;
mod shorten;
mod sight;
mod space;
mod sweep;
#[cfg(test)]
mod tests;
mod tracker;

use std::num::NonZeroUsize;

use karri_explore::Counts;
use karri_labels::Relabelling;
use karri_lts::{Budget, Halt, Limit, Model};
use karri_source::Diagnostic;
use karri_testcase::{Directions, Suite};

use automaton::Automaton;
pub use cover::Covered;
pub use patterns::Vocabulary;
pub use purpose::Purpose;
pub use queues::Hindrances;
pub use script::{Cue, Script, Scripted, scripted};

/// No state, node or edge.
const NONE: u32 = u32::MAX;

/// A model, and how a tester sees it.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    /// Before `relabelling`.
    pub model: &'a dyn Model,
    /// Starts the label of a step that the model itself hides, where the model tells it.
    pub hidden_mark: &'a str,
    pub relabelling: &'a Relabelling,
    /// How the internal action is spelled after that.
    pub internal: &'a str,
    pub directions: &'a Directions,
}

/// What to make.
#[derive(Clone, Copy)]
pub enum Aim<'a> {
    /// One controllable test.
    Test(&'a Purpose),
    /// The graph that holds every test for the purpose.
    CompleteGraph(&'a Purpose),
    /// A suite that takes every transition.
    Cover,
}

/// How to make it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Options {
    /// If set, the tester talks through queues, and has at most so many inputs under way.
    pub queues: Option<NonZeroUsize>,
    /// For a purpose: how many events from the start to look.
    pub depth: Option<u32>,
    /// For one test: whether an event that would close a loop is inconclusive.
    pub has_no_loops: bool,
    /// For one test: whether to send where it could also wait.
    pub prefers_sending: bool,
    /// For a cover: whether to leave out the sends that an output may come before.
    pub has_no_races: bool,
    /// How many of the model's states to spend on the branches of one test.
    pub effort: u64,
}

impl Default for Options {
    fn default() -> Self {
        let (queues, depth, has_no_loops, prefers_sending, has_no_races) = Default::default();
        Options { queues, depth, has_no_loops, prefers_sending, has_no_races, effort: 500_000 }
    }
}

/// What came of it.
#[derive(Default)]
pub struct Generation {
    /// The part of the model that was explored.
    pub counts: Counts,
    /// Whether that is all of it.
    pub has_seen_all: bool,
    pub has_internal_steps: bool,
    pub hindrances: Hindrances,
    pub warnings: Vec<Diagnostic>,
    pub finding: Finding,
}

#[derive(Default)]
pub enum Finding {
    Made(Box<Tests>),
    /// No test exists.
    #[default]
    Unreachable,
    /// None was found within [`Options::depth`], and the model goes on past it.
    TooDeep,
    /// With the trace to the state that is to blame, if one is.
    Halted(Halt, Option<Vec<String>>),
}

pub struct Tests {
    pub suite: Suite,
    /// For a purpose, the events of one run that passes.
    pub way_to_pass: Option<Vec<String>>,
    /// Whether some branches end as inconclusive only because the effort was spent.
    pub is_abridged: bool,
    pub covered: Option<Covered>,
}

/// Why some work ended early.
enum Stop {
    /// With the number of the model's state that is to blame, if one is.
    Halted(Halt, Option<u32>),
    /// The effort that it was allowed is spent.
    Spent,
}

impl From<Halt> for Stop {
    fn from(halt: Halt) -> Self {
        Stop::Halted(halt, None)
    }
}

impl From<Limit> for Stop {
    fn from(limit: Limit) -> Self {
        Halt::Cut(limit).into()
    }
}

impl From<Diagnostic> for Stop {
    fn from(error: Diagnostic) -> Self {
        Halt::Fault(Box::new(error)).into()
    }
}

/// Makes tests. The calling thread needs a stack of [`karri_explore::STACK`] bytes.
pub fn generate(subject: Subject, aim: Aim, options: Options, budget: &Budget) -> Generation {
    let purpose = match aim {
        Aim::Test(purpose) | Aim::CompleteGraph(purpose) => purpose,
        Aim::Cover => &Purpose::endless(),
    };
    let mut automaton = match Automaton::new(subject, purpose, options.queues, budget) {
        Ok(automaton) => automaton,
        Err(halt) => {
            return Generation { finding: Finding::Halted(halt, None), ..Generation::default() };
        }
    };
    let finding = match aim {
        Aim::Test(_) => selection::test(&mut automaton, options),
        Aim::CompleteGraph(_) => complete::graph(&mut automaton, options),
        Aim::Cover => cover::suite(&mut automaton, options),
    };
    let space = &mut automaton.members.space;
    let finding = finding.unwrap_or_else(|stop| match stop {
        Stop::Halted(halt, state) => Finding::Halted(halt, state.and_then(|it| space.trace_to(it))),
        Stop::Spent => unreachable!("whoever bounds the effort handles its end"),
    });
    let warnings = std::mem::take(&mut space.sight.tracker.overlaps);
    Generation {
        counts: space.counts(),
        has_seen_all: space.has_seen_all(),
        has_internal_steps: space.sight.has_internal_steps(),
        hindrances: automaton.members.queues.map(|it| it.hindrances).unwrap_or_default(),
        warnings,
        finding,
    }
}
