//! The options that choose how a large model is tackled. At most one way is taken.

use std::path::PathBuf;

use clap::Args;
use karri::{Bitstate, Reduction, Strategy};

use crate::units::parse_bytes;

pub const HEADING: &str = "Large models";

#[derive(Args)]
pub struct Symbolic {
    /// Use decision diagrams, on the graphs of the model's parallel parts
    #[arg(long = "symbolic", group = "way", help_heading = HEADING)]
    pub is_chosen: bool,
}

#[derive(Args)]
pub struct Generation {
    /// List the actions of the LNT or LOTOS source that never fire
    #[arg(long, group = "way")]
    pub coverage: bool,
    #[command(flatten)]
    pub symbolic: Symbolic,
    /// Reduce while exploring, by a relation or as in tau-confluence; the graph need not be minimal
    #[arg(long, value_name = "REDUCTION", group = "way", help_heading = HEADING)]
    pub on_the_fly: Option<Reduction>,
    /// Keep only the steps that this other model allows, and mark those that it refuses
    #[arg(long, value_name = "MODEL", group = "way", help_heading = HEADING)]
    pub interface: Option<PathBuf>,
    /// The labels that need a step of the interface, as for --hide; repeatable [default: all]
    #[arg(long, value_name = "PATTERN", requires = "interface", help_heading = HEADING)]
    pub sync: Vec<String>,
}

#[derive(Args)]
pub struct Minimisation {
    /// Print the states of the model that each state of the result stands for
    #[arg(long, group = "way")]
    pub classes: bool,
    /// Minimise the parallel parts, then join and minimise them step by step
    #[arg(long, group = "way", help_heading = HEADING)]
    pub compositional: bool,
    /// The order of those steps: smart, node, root-leaf, leaf or root
    #[arg(long, default_value_t, requires = "compositional", help_heading = HEADING)]
    pub strategy: Strategy,
    #[command(flatten)]
    pub pruning: Pruning,
}

// For the commands that take a relation. A doc comment would become their help.
#[derive(Args)]
pub struct Pruning {
    #[command(flatten)]
    pub symbolic: Symbolic,
    /// Leave out, while exploring, the states that the relation does not need
    #[arg(long, group = "way", help_heading = HEADING)]
    pub on_the_fly: bool,
}

#[derive(Args)]
pub struct DeadlockSearch {
    #[command(flatten)]
    pub hashing: Hashing,
    #[command(flatten)]
    pub symbolic: Symbolic,
    /// Follow only one order of independent steps; the trace need not be a shortest one
    #[arg(long, group = "way", help_heading = HEADING)]
    pub partial_order: bool,
}

#[derive(Args)]
pub struct Hashing {
    /// Remember each state as a few bits in an array of this size, as in --bitstate=1G. It reaches
    /// further, but may overlook states, so it never proves an absence
    #[arg(long, value_name = "SIZE", value_parser = parse_bytes, require_equals = true)]
    #[arg(group = "way", help_heading = HEADING)]
    bitstate: Option<Option<u64>>,
}

impl Hashing {
    pub fn bitstate(&self) -> Option<Bitstate> {
        self.bitstate.map(|bytes| Bitstate { bytes, ..Bitstate::default() })
    }
}
