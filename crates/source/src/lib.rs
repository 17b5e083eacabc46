//! Source files, positions and diagnostics.

mod content;
mod diagnostic;
mod files;
mod sources;

pub use content::Content;
pub use diagnostic::{Diagnostic, Severity};
pub use files::{Disk, Files};
pub use sources::{FileId, Location, Sources, Span};
