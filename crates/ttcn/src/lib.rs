//! Test suites in TTCN: the tables of TTCN-2, their machine form, and a TTCN-3 module.
//!
//! As in TGV, messages and constraints come from the offers of labels, and the graph is unfolded
//! into trees. Unlike a plain unfolding, each node is written once, so the text is linear in the
//! graph. Two timers stand for quiescence: `TAC` runs while an output is due, and `TNOAC` where
//! silence is allowed.
//!
//! Tested by reading the behaviour back, and comparing it with the suite.

mod behaviour;
mod messages;
mod module;
mod names;
mod sheet;
mod steps;
mod tables;
mod trees;

#[cfg(test)]
mod tests;

use std::io::{self, Write};

use karri_lts::{Budget, Halt};
use karri_testcase::Suite;

use messages::Messages;
use names::Names;
use trees::Trees;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// TTCN-2 GR, as aligned text.
    Tables,
    /// TTCN-2 MP.
    Machine,
    /// TTCN-3.
    Module,
}

impl Notation {
    /// Every extension, without its dot.
    pub const EXTENSIONS: [(&str, Notation); 5] = [
        ("ttcn", Notation::Module),
        ("ttcn3", Notation::Module),
        ("ttcn2", Notation::Tables),
        ("gr", Notation::Tables),
        ("mp", Notation::Machine),
    ];

    pub fn of_extension(extension: &str) -> Option<Self> {
        let named = Self::EXTENSIONS.iter().find(|(name, _)| name.eq_ignore_ascii_case(extension));
        named.map(|&(_, notation)| notation)
    }
}

/// A timer, and the parameter that sets it.
struct Timer {
    name: &'static str,
    parameter: &'static str,
    milliseconds: u32,
    meaning: &'static str,
}

const TAC: Timer = Timer {
    name: "TAC",
    parameter: "PX_TAC",
    milliseconds: 5000,
    meaning: "How long an output that is due may take",
};

const TNOAC: Timer = Timer {
    name: "TNOAC",
    parameter: "PX_TNOAC",
    milliseconds: 1000,
    meaning: "How long no output must come, to count as silence",
};

/// A suite with the names, messages and trees that every notation uses.
pub struct Document<'a> {
    suite: &'a Suite,
    name: String,
    /// Per test, its identifier.
    tests: Vec<String>,
    messages: Messages<'a>,
    trees: Trees,
}

impl<'a> Document<'a> {
    /// `name` may be any text. A test that may choose between sends is refused.
    pub fn new(suite: &'a Suite, name: &str, budget: &Budget) -> Result<Self, Halt> {
        let nodes = suite.reachable(budget)?;
        steps::refuse_choices(suite, &nodes)?;
        let mut names = Names::default();
        Ok(Document {
            suite,
            name: names.fresh("Suite", name),
            tests: suite.tests.iter().map(|test| names.fresh("tc", &test.name)).collect(),
            messages: Messages::of(suite, &nodes, &mut names, budget)?,
            trees: Trees::of(suite, budget)?,
        })
    }

    /// Writes ASCII only, in many small pieces.
    pub fn write(&self, notation: Notation, out: &mut dyn Write) -> io::Result<()> {
        match notation {
            Notation::Module => module::write(self, out),
            Notation::Tables | Notation::Machine => {
                let is_machine = notation == Notation::Machine;
                tables::write(self, &mut sheet::Sheet { out, is_machine })
            }
        }
    }
}
