//! Formatting outside files.
