//! `draw`.
