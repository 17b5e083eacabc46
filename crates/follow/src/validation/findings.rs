//! What is found of a test.

use karri_lts::Halt;
use karri_testcase::{SILENCE, Verdict};

use crate::Allowed;

/// What a tester does or observes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Move {
    Send(String),
    Receive(String),
    Silence,
    /// An output that the node does not list.
    Otherwise,
}

/// What is wrong with the last move of a path.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mistake {
    /// It fails, but the model allows it. With whether the test lists it.
    FailsWhatIsAllowed {
        is_listed: bool,
    },
    /// The model does not allow it, but these further moves lead to that verdict.
    AcceptsWhatIsRefused {
        then: Vec<Move>,
        verdict: Verdict,
    },
    UnspecifiedSend,
    /// It is sent at once, but the model may give an output first.
    Race,
    /// It is sent while the queue may be full.
    Overflow,
    /// It sends an output, or receives an input.
    WrongDirection,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Flaw {
    /// The name of the test.
    pub test: String,
    /// A shortest one. It is empty only for a test that fails at once.
    pub path: Vec<Move>,
    pub mistake: Mistake,
    /// Before the last move.
    pub allowed: Allowed,
}

#[derive(Clone, Debug, Default)]
pub struct Validation {
    pub tests: usize,
    /// The nodes that were reached, and the edges of those that were checked.
    pub nodes: usize,
    pub branches: usize,
    /// The first of them, shortest first.
    pub flaws: Vec<Flaw>,
    pub flaw_count: usize,
    /// How many nodes have a send and something else, and the path to the first.
    pub uncontrollable: Option<(usize, Vec<Move>)>,
    /// Why some branches were not checked, and the path to the first of those.
    pub halt: Option<(Halt, Vec<Move>)>,
}

impl Move {
    /// As a step of a trace.
    pub fn label(&self) -> Option<&str> {
        match self {
            Move::Send(label) | Move::Receive(label) => Some(label),
            Move::Silence => Some(SILENCE),
            Move::Otherwise => None,
        }
    }
}
