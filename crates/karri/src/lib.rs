//! A verification toolbox for concurrent systems: open a model, run an operation, get a report.
//!
//! ```
//! use karri::{Budget, Loader, Outcome, Outputs};
//!
//! let folder = tempfile::tempdir().unwrap();
//! let path = folder.path().join("door.lotos");
//! let text = "specification Door [open, close] : noexit behaviour open; close; stop endspec";
//! std::fs::write(&path, text).unwrap();
//!
//! let door = Loader::default().open(&path).unwrap();
//! let report = door.deadlock(&Budget::default(), Outputs::default());
//! assert_eq!(report.outcome, Outcome::Fails);
//! assert_eq!(report.trace.unwrap().join(" "), "OPEN CLOSE");
//! ```
//!
//! Nothing here prints. A [`Report`] is data, and the command line is one view of it.
//!
//! To add a language, implement [`Model`] and pass it to [`Opened::new`]. To add a tool, take
//! [`Opened::model`] and walk it yourself, or give a [`Sink`] to [`explore::generate`].

mod engine;
mod loader;
mod opened;
mod outputs;
mod ranges;
mod report;
mod stack;

pub use karri_explore as explore;
pub use karri_lts::{
    Action, Budget, Expander, ExplainedStep, Explanation, Graph, Halt, Label, Labels, Lane, Limit,
    Model, Offer, Progress, Rows, Sink, States, Successors, UnitState,
};
pub use karri_source::{Diagnostic, Disk, FileId, Files, Location, Severity, Sources, Span};

pub use engine::Engine;
pub use loader::Loader;
pub use opened::Opened;
pub use outputs::Outputs;
pub use ranges::SortRange;
pub use report::{Outcome, Report};
