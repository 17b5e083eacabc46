//! The graphs that no model gives: chains, trees, cycles and random graphs.

use std::fmt;
use std::io::{self, BufWriter, Write};
use std::ops::RangeInclusive;
use std::str::FromStr;

use anyhow::{Context, Error, Result, bail};
use karri_lts::{Graph, Model};
use karri_testkit::naive::Relation;
use karri_testkit::shapes::{RandomGraph, Shape};

use crate::size::Size;

const SIZES: RangeInclusive<u32> = 2..=100_000_000;
const QUICK_SIZE: u32 = 1000;
const SEED: u64 = 1;

pub struct Kind {
    pub name: &'static str,
    recipe: Recipe,
    /// The size that gives about two million transitions.
    full_size: u32,
}

enum Recipe {
    Shape(Shape),
    /// With one more step, from the last state to the first.
    Closed(Shape),
    /// The size is the number of states.
    Random {
        degree: u32,
        visible_labels: u32,
        internal_percent: u32,
    },
}

const fn shape(name: &'static str, shape: Shape, full_size: u32) -> Kind {
    Kind { name, recipe: Recipe::Shape(shape), full_size }
}

const fn closed(name: &'static str, shape: Shape, full_size: u32) -> Kind {
    Kind { name, recipe: Recipe::Closed(shape), full_size }
}

const fn random(name: &'static str, degree: u32, labels: u32, internal_percent: u32) -> Kind {
    let recipe = Recipe::Random { degree, visible_labels: labels, internal_percent };
    Kind { name, recipe, full_size: 2_000_000 / degree }
}

pub static KINDS: [Kind; 18] = [
    random("random", 4, 8, 10),
    random("random-internal", 2, 2, 50),
    random("random-dense", 40, 100, 1),
    shape("long-chain", Shape::Chain, 2_000_000),
    shape("distinct-chain", Shape::DistinctChain, 2_000_000),
    shape("internal-chain", Shape::InternalChain, 2_000_000),
    shape("alternating-chain", Shape::AlternatingChain, 2_000_000),
    shape("optional-chain", Shape::OptionalChain, 1_000_000),
    shape("ladder", Shape::Ladder, 700_000),
    shape("comb", Shape::Comb, 1_000_000),
    shape("tree", Shape::Tree, 1 << 20),
    shape("internal-tree", Shape::InternalTree, 700_000),
    shape("internal-cycle", Shape::InternalCycle, 1_000_000),
    shape("star", Shape::Star, 1_000_000),
    shape("internal-star", Shape::InternalStar, 1_000_000),
    closed("ring", Shape::Chain, 2_000_000),
    closed("optional-ring", Shape::OptionalChain, 1_000_000),
    closed("looped-tree", Shape::Tree, 1 << 20),
];

impl Kind {
    pub fn named(name: &str) -> Option<&'static Kind> {
        KINDS.iter().find(|kind| kind.name == name)
    }

    pub fn usual(&'static self, is_quick: bool) -> Made {
        Made { kind: self, size: if is_quick { QUICK_SIZE } else { self.full_size } }
    }
}

/// A kind at one size, written `ladder:1000`.
#[derive(Clone, Copy)]
pub struct Made {
    pub kind: &'static Kind,
    pub size: u32,
}

impl Made {
    /// What theory says, unless the graph is random or closed.
    pub fn minimal_size(self, relation: Relation) -> Option<Size> {
        let Recipe::Shape(shape) = self.kind.recipe else { return None };
        let (states, transitions) = shape.minimal_size(self.size, relation);
        Some(Size { states: states as u64, transitions: transitions as u64 })
    }

    /// Prints the graph as `.aut`, without karri's writer: no tool under test makes its own input.
    pub fn print(self) -> io::Result<()> {
        let (graph, mut out) = (self.graph(), BufWriter::new(io::stdout().lock()));
        writeln!(out, "des (0, {}, {})", graph.transitions(), graph.states())?;
        for (source, label, target) in graph.rows().iter() {
            writeln!(out, "({source}, \"{}\", {target})", graph.labels().text(label))?;
        }
        out.flush()
    }

    fn graph(self) -> Graph {
        match self.kind.recipe {
            Recipe::Shape(shape) => shape.graph(self.size),
            Recipe::Closed(shape) => {
                let (names, initial, mut rows) = shape.graph(self.size).into_parts();
                // The last row is opened again.
                rows.starts.pop();
                rows.push(names.intern("back"), initial);
                rows.end_row().expect("a shape has fewer than 2^32 transitions");
                Graph::new(names, initial, rows)
            }
            Recipe::Random { degree, visible_labels, internal_percent } => {
                let (states, transitions) = (self.size, self.size * degree);
                RandomGraph { states, transitions, visible_labels, internal_percent }.graph(SEED)
            }
        }
    }
}

impl FromStr for Made {
    type Err = Error;

    fn from_str(text: &str) -> Result<Made> {
        let (name, size) = text.split_once(':').unwrap_or((text, ""));
        let kind = Kind::named(name).with_context(|| format!("`{name}` is not a shape"))?;
        match size.parse() {
            Ok(size) if SIZES.contains(&size) => Ok(Made { kind, size }),
            _ => bail!("`{name}` takes a size in {SIZES:?}, not `{size}`"),
        }
    }
}

impl fmt::Display for Made {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}:{}", self.kind.name, self.size)
    }
}
