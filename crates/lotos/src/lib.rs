//! The LOTOS front end: ISO 8807 as CADP's users write it, checked and lowered to the calculus.
//!
//! ```
//! let (_, loaded) = karri_lotos::load_text("specification S [A] : noexit behaviour A; stop endspec");
//! let program = loaded.specification.unwrap().program;
//! assert_eq!(program.processes[program.root].name, "S");
//! ```

mod built_in;
mod context;
mod data;
pub mod format;
mod imports;
mod index;
mod lexer;
mod load;
mod lower;
mod needs;
mod parser;
mod report;
mod scopes;
mod side_file;
mod symbols;
pub mod syntax;
pub mod tree;

use karri_data::{SortId, Term};
use karri_process::Program;
use karri_source::index::Index;
use karri_source::{Diagnostic, Span};

pub use karri_source::Request;
pub use karri_source::{MAX_FILE_BYTES, MAX_MESSAGES};
pub use load::{load, load_text, load_with};

/// How deep brackets, binders and `where` blocks may nest, and how high a term may be.
pub const MAX_NESTING: usize = 10_000;
/// How many copies of its body one `choice` or `par` over gates may stand for.
pub const MAX_GATE_COMBINATIONS: usize = 100_000;
/// How many types a run may define. Each holds one bit for every other.
pub const MAX_TYPES: usize = 20_000;
/// How many operations and equation nodes `renamedby` and `actualizedby` may go through in all.
pub const MAX_COPIED: usize = 2_000_000;

#[derive(Clone, Debug, Default)]
pub struct Loaded {
    /// Errors and warnings, by position.
    pub diagnostics: Vec<Diagnostic>,
    /// `None` if and only if there is an error.
    pub specification: Option<Specification>,
    /// Present even for broken text.
    pub syntax: syntax::Syntax,
    /// Empty, unless it is from [`load_with`] and [`karri_source::Extra::Index`].
    pub index: Index,
}

#[derive(Clone, Debug)]
pub struct Specification {
    pub program: Program,
    pub term: Option<(Term, SortId, Span)>,
    /// From the `.t` file: the first and last value that an open input of a sort takes.
    pub bounds: Vec<(SortId, i64, i64)>,
    /// Errors that stop a run but not a check: about the term if there is one, else the behaviour.
    pub unsupported: Vec<Diagnostic>,
}
