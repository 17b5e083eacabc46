//! From a model to tests, and from tests and traces to verdicts.

mod directions;
mod extraction;
mod feed;
mod following;
mod lines;
mod purpose;
mod schedule;
mod sequence_file;
mod sequences;
mod tally;
mod test_draft;
mod test_file;
mod testgen;
mod tour;
mod tour_file;
mod tracing;
mod trial;
mod validating;

pub use karri_follow as follow;
pub use karri_testcase::{Dialect, Direction, Directions, Suite, Verdict};
pub use karri_tester::{Exercise, Reason, Run, Step, Timing, printable};
pub use karri_testgen::{Aim, Covered, Options as TestgenOptions, Purpose};
pub use karri_tour::Objective;

pub use directions::{Io, Split};
pub use extraction::Extracted;
pub use tally::Traced;
pub(crate) use test_draft::TestDraft;
pub use test_draft::{is_ttcn, write_no_test};
pub use test_file::OpenedTest;
pub use testgen::{Generated, TestOutput};
pub use tour::{Checks, NamedStates, TourOptions, Toured};
pub use tracing::TraceInput;
pub use trial::{Setup, Tested, Trial};
