//! A verification toolbox for concurrent systems: open a model, run an operation, get a report.
//!
//! ```
//! use karri::{Budget, Loader, Outcome, Outputs};
//!
//! let folder = tempfile::tempdir().unwrap();
//! let path = folder.path().join("door.lnt");
//! let text = "module door is
//!             process MAIN [OPEN, CLOSE: none] is OPEN; CLOSE; stop end process
//!             end module";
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
//! A model may be LNT, LOTOS or a graph file. [`Opened::generate`] and [`Opened::deadlock`] search it.
//! [`Opened::info`], [`Opened::convert`], [`Opened::reduce`], [`Opened::compare`],
//! [`Opened::verify`], [`Opened::find`] and [`Opened::livelock`] consume it, so that a large graph
//! is never copied. [`Loader::formulas`] and [`Loader::pattern`] compile what is asked of it.
//!
//! To add a language, implement [`Model`] and pass it to [`Opened::new`]. To add a tool, take
//! [`Opened::model`] and walk it yourself, or give a [`Sink`] to [`explore::generate`].
//!
//! Models wrap models: [`Relabelled`] hides and renames, and [`compose::Product`] joins graphs.
//!
//! ```
//! use karri::{Budget, Loader, Model, Relabelled, explore};
//!
//! let folder = tempfile::tempdir().unwrap();
//! let path = folder.path().join("coin.lotos");
//! let text = "specification Coin [heads, tails] : noexit
//!             behaviour heads; stop [] tails; stop endspec";
//! std::fs::write(&path, text).unwrap();
//!
//! let (coin, budget) = (Loader::default().open(&path).unwrap(), Budget::default());
//! let tossed = Relabelled::new(coin.model(), |_| "TOSS".to_string());
//! assert_eq!(explore::count(coin.model(), &budget).counts.transitions, 2);
//! assert_eq!(explore::count(&tossed, &budget).counts.transitions, 1);
//!
//! let step = &tossed.explain(&tossed.initial(&budget).unwrap(), &budget).unwrap().steps[0];
//! assert_eq!((&*tossed.labels().text(step.label), &*step.unhidden), ("TOSS", "HEADS"));
//! ```

mod as_written;
mod behaviour;
mod changes;
mod check;
mod compare;
mod compile;
mod compositional;
mod coverage;
mod draft;
mod editing;
mod engine;
mod evidence;
mod evidence_file;
mod evidence_graph;
mod find;
mod formulas;
mod inquiry;
mod interface;
mod landmarks;
mod lazy;
mod loader;
mod marks;
mod merger;
mod network;
mod opened;
mod outputs;
mod pair;
mod petri_net;
mod query;
mod ranges;
mod ready;
mod recorded;
mod reducible;
mod report;
mod search;
mod specification;
mod stack;
mod stored;
mod symbolic;
mod text_file;
mod verify;
mod vocabulary;
mod walk;

pub mod browsing;
pub mod charts;
pub mod drawing;
pub mod expansion;
pub mod formatting;
pub mod goal;
pub mod index;
pub mod replay;
pub mod simulation;
pub mod testing;

pub use karri_compose as compose;
pub use karri_divide as divide;
pub use karri_divide::{Step, StepOutcome, Strategy};
pub use karri_equiv::{Ability, Cause, Method, NoFormula, Question, Reason, Side};
pub use karri_exp as exp;
pub use karri_explore as explore;
pub use karri_explore::{BitCoverage, Bitstate};
pub use karri_find::{Omission, Options as FindOptions, Reading as PatternOptions, Search};
pub use karri_fly as fly;
pub use karri_fly::Preserved;
pub use karri_formats::{Format, Output as OutputFile, ReadOptions, Trace, write_traces};
pub use karri_labels::{Matching, RenameMode};
pub use karri_logic::Method as VerifyMethod;
pub use karri_ltl::Fairness;
pub use karri_lts::{
    Action, BitReader, BitWriter, Budget, Columns, Expander, ExplainedStep, Explanation, Graph,
    Halt, Label, Labels, Lane, Limit, Model, Offer, Progress, Relabel, Relabelled, Rows, Sink,
    States, Successors, UnitState,
};
pub use karri_reduce::{Classes, Reduced, Reduction, Relation};
pub use karri_source::fence;
pub use karri_source::{
    Content, Diagnostic, Disk, FileId, Files, Location, Severity, Sources, Span, completed,
    has_extension,
};
pub use karri_symbolic::{BigUint, Bisimulation, ExactCounts};

pub use behaviour::{Setting, reduction_named};
pub use changes::LabelChange;
pub use coverage::{ActionCoverage, Unfired};
pub use editing::Cut;
pub use engine::Engine;
pub use evidence::{End, Evidence};
pub use find::Pattern;
pub use formulas::{Formula, Formulas};
pub use interface::{Interface, Synchronised};
pub use landmarks::{Landmarks, Sample};
pub use loader::Loader;
pub use opened::Opened;
pub use outputs::Outputs;
pub use ranges::SortRange;
pub use recorded::Recorded;
pub use reducible::Reducible;
pub use report::{Compared, Gap, Outcome, Report, Verdict};
pub use symbolic::symbolic_bisimulation;
pub use walk::{Walk, WalkEnd, Watcher};
