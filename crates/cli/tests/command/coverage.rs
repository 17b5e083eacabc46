//! `generate --coverage`.
