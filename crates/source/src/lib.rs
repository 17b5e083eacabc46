//! Source files, positions, diagnostics, and the index of names.

mod content;
mod damage;
mod diagnostic;
pub mod fence;
mod files;
mod imports;
pub mod index;
mod literals;
mod messages;
mod sources;
mod stack;
mod words;

pub use content::Content;
pub use damage::Damage;
pub use diagnostic::{Diagnostic, Severity};
pub use files::{
    Disk, Files, Listings, OneText, completed, find_entry, has_extension, read_text_bytes,
};
pub use imports::{Extra, ImportFolders, MAX_FILE_BYTES, Request, folder_of, read_source};
pub use literals::unquote;
pub use messages::{MAX_MESSAGES, counted, in_order};
pub use sources::{FileId, Location, Sources, Span};
pub use stack::deep;
pub use words::words;
