//! From a model to tests, and from tests and traces to verdicts.
//!
//! [`Opened::testgen`](crate::Opened::testgen) makes tests, [`Opened::validate`](crate::Opened::validate)
//! checks their verdicts, and a [`Trial`] runs them on a program. A follower checks labels as they come:
//!
//! ```
//! use karri::testing::Directions;
//! use karri::{Budget, Loader};
//!
//! let folder = tempfile::tempdir().unwrap();
//! let path = folder.path().join("echo.lotos");
//! let text = "specification Echo [PUT, GET] : noexit library NaturalNumber endlib
//!             behaviour PUT ?n : Nat; GET !n; stop endspec";
//! std::fs::write(&path, text).unwrap();
//!
//! let (echo, budget) = (Loader::default().open(&path).unwrap(), Budget::default());
//! let mut follower = echo.follower(&Directions::default(), &budget).unwrap();
//! assert_eq!(follower.step("PUT !1000"), Ok(true));
//! assert_eq!(follower.step("GET !7"), Ok(false));
//! assert_eq!(follower.step("GET !1000"), Ok(true));
//! ```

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
