//! Source files, positions and diagnostics.

mod diagnostic;
mod files;
mod sources;

pub use diagnostic::{Diagnostic, Severity};
pub use files::{Disk, Files};
pub use sources::{FileId, Location, Sources, Span};
