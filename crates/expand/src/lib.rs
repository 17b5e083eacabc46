//! The symbolic execution tree of a program, after Ottawa's SELA.
//!
//! A node is a behaviour whose variables hold terms, with the conditions that are known of them. Its
//! branches are right for all values that satisfy those. So a later node that is an instance of it,
//! and satisfies them too, folds into it exactly.
//!
//! | Module | Job |
//! |---|---|
//! | `terms`, `solver`, `orders`, `safety`, `path` | Simplify terms; judge conditions and failures; gather them |
//! | `agent`, `rules`, `data_steps`, `rendezvous` | The moves of a behaviour |
//! | `symbolic`, `settle`, `folding` | The node that a move leads to |
//! | `tree`, `plain` | Grow the tree, of a program or of any model |
//! | `shown`, `program` | The tree as text, and as a program |
//!
//! Tests run that program beside the source, and compare the graphs.

mod agent;
mod data_steps;
mod folding;
mod orders;
mod path;
mod plain;
mod program;
mod rendezvous;
mod rules;
mod safety;
mod settle;
mod shown;
mod solver;
mod symbolic;
mod terms;
mod tree;

pub use shown::{Branch, Expansion, Node, Variable};
pub use symbolic::{REST, Relabel};
pub use tree::{Cut, Extent, MAX_BRANCHES, MAX_NODES, Target, Tree};
