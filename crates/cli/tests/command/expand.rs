//! `expand`.
